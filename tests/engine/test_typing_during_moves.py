"""Whatever is typed while a section moves ends up under its own heading, or the edit is refused."""

import itertools
import re

import pytest

from docedit.engine.workspace import Workspace
from docedit.job import Job
from tests.merger.helpers import op, reply

GUIDE = "# Guide\n\n## Setup\n\nInstall it.\n\n## Limits\n\nTen files.\n\n## Help\n\n- Ask us\n- Call us\n"
OTHER = "# Other\n\n## Costs\n\nIt is free.\n\n## Terms\n\nBe kind.\n"
LAST_LINES = {
    "Setup": "Install it.",
    "Limits": "Ten files.",
    "Help": "Call us",
    "Costs": "is free.",
    "Terms": "Be kind.",
}
TYPING = [" Typed.", "\nTyped.", "\n\nTyped.", "\n\n### Sub\n\nTyped.", "\n\n- Typed.", "\n\n/@puffin: Typed. @/"]
MOVES = [
    op("move_section", heading="## Limits", anchor="", to_file="other.md"),
    op("move_section", heading="## Help", anchor="## Costs", position="after", to_file="other.md"),
    op("move_section", heading="## Setup", anchor="## Terms", position="before", to_file="other.md"),
    op("move_section", heading="## Help", anchor="", to_file="new.md"),
    op("move_section", heading="## Setup", anchor="## Help", position="after"),
    op("move_section", heading="## Setup", anchor="## Limits", position="after"),
    op("move_section", heading="## Help", anchor="## Limits", position="before"),
    op("move", "## Limits", until="Ten files.", anchor="Be kind.", position="after", to_file="other.md"),
    op("delete_section", heading="## Help"),
]


def after_typing(folder, change, old, new, ending="\n", guide=GUIDE):
    """The outcome, and each file's text."""
    for name, text in (("guide.md", guide), ("other.md", OTHER)):
        (folder / name).write_text(text, newline=ending)
    (folder / ".docedit").mkdir()
    workspace, job = Workspace(), Job(reach=[folder])

    def type_meanwhile(proposal):
        assert not proposal.refused
        for name, text in (("guide.md", guide), ("other.md", OTHER)):
            (folder / name).write_text(text.replace(old, new), newline=ending)
        return proposal

    outcome = workspace.apply([folder / "guide.md"], reply(change), job, approve=type_meanwhile)
    return outcome, {path.name: path.read_text() for path in folder.glob("*.md")}


@pytest.mark.parametrize("move", MOVES)
def test_typing_at_the_end_of_any_section_keeps_its_heading(tmp_path, move):
    endings = itertools.cycle(["\n", "\r\n", "\n", "\n", "\r\n"])
    for number, (title, typed) in enumerate(itertools.product(LAST_LINES, TYPING)):
        (folder := tmp_path / str(number)).mkdir()
        last = LAST_LINES[title]
        outcome, texts = after_typing(folder, move, last, last + typed, next(endings))
        if f"## {title}" in (move.get("heading"), move.get("find")):
            assert not outcome.written, (title, typed, texts)
            assert texts == {"guide.md": GUIDE.replace(last, last + typed), "other.md": OTHER}
        else:
            assert outcome.written, (title, typed, outcome.problems)
            (above,) = [text.partition("Typed.")[0] for text in texts.values() if "Typed." in text]
            assert re.findall(r"^## (.*)", above, re.MULTILINE)[-1] == title, (typed, texts)


@pytest.mark.parametrize("space", [" ", "\n", "\n\n"])
@pytest.mark.parametrize(("title", "move"), [("Help", MOVES[4]), ("Limits", MOVES[5]), ("Setup", MOVES[6])])
def test_typing_below_the_marker_where_a_section_arrives_keeps_its_heading(tmp_path, space, title, move):
    last, marker = LAST_LINES[title], "/@puffin: put it here @/"
    guide = GUIDE.replace(last, last + space + marker)
    outcome, texts = after_typing(tmp_path, move, marker, f"{marker}\n\nTyped.", guide=guide)
    assert outcome.written
    assert f"{last}\n\nTyped.\n\n{move['heading']}\n" in texts["guide.md"]


def test_an_underlined_heading_arrives_below_typing_too(tmp_path):
    guide = GUIDE.replace("## Setup", "Setup\n-----")
    _, texts = after_typing(tmp_path, MOVES[4], "Call us", "Call us\n\nTyped.", guide=guide)
    assert "Call us\n\nTyped.\n\nSetup\n-----\n" in texts["guide.md"]


def test_a_new_section_typed_below_the_one_that_moves_stays(tmp_path):
    outcome, texts = after_typing(tmp_path, MOVES[3], "Call us\n", "Call us\n\n## News\n\nTyped.\n")
    assert outcome.written
    assert texts["guide.md"].endswith("Ten files.\n\n## News\n\nTyped.\n")


@pytest.mark.parametrize(
    ("find", "old", "new"),
    [
        ("Ten files.", "Ten files.", "Ten files.\nOr so."),
        ("- Call us", "Call us", "Call us\n  - at noon"),
        ("- Ask us\n- Call us", "Call us", "Call us\n- Write"),
    ],
)
def test_typing_that_extends_a_moved_block_is_not_left_behind(tmp_path, find, old, new):
    move = op("move", find, anchor="Be kind.", position="after", to_file="other.md")
    outcome, texts = after_typing(tmp_path, move, old, new)
    assert not outcome.written
    assert texts == {"guide.md": GUIDE.replace(old, new), "other.md": OTHER}
