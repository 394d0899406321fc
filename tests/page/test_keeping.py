"""What the page's routes keep when another editor writes the same file, or docedit moves it."""

import os
import shutil
from collections import Counter
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from docedit.engine.workspace import Workspace
from docedit.job import Job
from docedit.web.app import build_app
from docedit.web.launch import Launch
from tests.page.two_writers import Tab, TwoWriters


@contextmanager
def served(folder):
    (folder / ".docedit").mkdir(parents=True, exist_ok=True)
    app = build_app(Launch(folder, {}, in_code=False), 8000, "token")
    # The guard in front of the routes takes only requests, and the client also announces its start and end.
    with TestClient(app.app, base_url="http://127.0.0.1:8000/token/") as client:
        yield client


@pytest.fixture
def client(tmp_path):
    with served(tmp_path) as client:
        yield client


def test_no_mix_of_saves_clashes_versions_and_putting_back_loses_or_doubles_a_word(tmp_path):
    """PYTEST_RUNS sets the number of runs."""
    counts = Counter()
    for seed in range(int(os.environ.get("PYTEST_RUNS", "25"))):
        folder = tmp_path / str(seed)
        try:
            with served(folder) as client:
                counts += TwoWriters(client, folder / "spec.md", seed).run(steps=16)
        except AssertionError as error:
            error.add_note(f"Seed {seed}")
            raise
        shutil.rmtree(folder)
    print(dict(counts))
    assert min(counts[name] for name in ("fresh", "stale", "ours", "theirs", "both", "put back", "restored")) > 0


@pytest.mark.parametrize(
    ("saves", "other", "wanted"),
    [
        (["Top.\n", "Top.\nMy line.\n"], "Top.\n\n## A\n\nOne line.\n", "Top.\nMy line.\n\n## A\n\nOne line.\n"),
        (["Top.\n", "Top.\nMine"], "Top.\n## A\n", "Top.\nMine\n## A\n"),
        (["Top.\n", "Top.\nMine"], "Top.\nTheirs", "Top.\nMine\nTheirs"),
        (["- a\n", "- a\n- item 5\n"], "- a\n- item 6\n", "- a\n- item 5\n- item 6\n"),
        (["Go.\n", "Go. The cats sleep.\n"], "Go. The dogs bark.\n", "Go. The cats sleep. The dogs bark.\n"),
        (["Dogs wait out.\n", "Dogs wait in. Dogs wait out.\n"], "Dogs wait out.\n", "Dogs wait in. Dogs wait out.\n"),
        (
            ["Go.\n", "Go. Feed", "Go. Feed the", "Go. Feed the cat"],
            "Go. Walk the dog",
            "Go. Feed the cat Walk the dog",
        ),
        (["Go.\n", "Go. Cats.\n", "Go. Cats. Birds.\n"], "Go. Cats. Fish.\n", "Go. Cats. Birds. Fish.\n"),
        (["Go.\n", "Go. All wel\n", "Go. All welcome\n"], "Do go. All wel\n", "Do go. All welcome\n"),
        (["A.\n", "A.\n\nMine.\n"], "A.\n\n## B\n\nTwo.\n", "A.\n\nMine.\n\n## B\n\nTwo.\n"),
        (
            ["# A\n\nOne.\n\n# B\n\nTwo.\n", "# A\n\nOne. Me.\n\n# B\n\nTwo. Too.\n"],
            "# B\n\nTwo.\n\n# A\n\nOne.\n",
            "# B\n\nTwo. Too.\n\n# A\n\nOne. Me.\n",
        ),
        (["At six.\n", "At ten.\n"], "At nine.\n", "At ten nine.\n"),
        (["A red car.\n", "A  car.\n", "A blue car.\n"], "A red car. New.\n", "A blue car. New.\n"),
        (["上。\n", "上。\n我的一行。\n"], "上。\n他们的字。\n", "上。\n我的一行。\n他们的字。\n"),
    ],
)
def test_putting_back_keeps_both_texts_whole(client, tmp_path, saves, other, wanted):
    path = tmp_path / "spec.md"
    path.write_text(saves[0])
    tab = Tab(client)
    for text in saves[1:]:
        tab.save(text)
    path.write_text(other)
    tab.save()
    tab.put_back()
    assert (path.read_text(), tab.lost) == (wanted, {})


TYPED = "Cats may come in on weekdyas, if teh door is is open.\n\nBirds stay out.\n"


@pytest.mark.parametrize(
    ("old", "new", "quoted"),
    [
        ("weekdyas", "weekdays", []),
        ("teh", "the", []),
        ("Birds", "birds", []),
        (",", "", []),
        ("is is", "is", ["is"]),
        ("weekdyas", "Sundays", ["weekdyas"]),
        ("Birds stay out.\n", "", ["Birds stay out."]),
    ],
)
def test_a_correction_is_no_loss_and_only_words_that_went_are_quoted(client, tmp_path, old, new, quoted):
    path = tmp_path / "spec.md"
    path.write_text("")
    tab = Tab(client)
    tab.save(TYPED)
    path.write_text(TYPED.replace(old, new))
    tab.save()
    assert [passage for passages in tab.lost.values() for passage in passages] == quoted


@pytest.mark.parametrize("raw", ["\ufeffone\r\ntwo\r\n", "one\rtwo\r", "one\r\ntwo\nthree\r\n"])
@pytest.mark.parametrize("typed", ["x", ""])
def test_line_endings_outlast_a_text_without_any_and_a_restart(client, tmp_path, raw, typed):
    path = tmp_path / "spec.md"
    path.write_bytes(raw.encode())
    Tab(client).save(typed)
    with served(tmp_path) as restarted:
        tab = Tab(restarted)
        tab.save(tab.versions()[-1])
    assert path.read_bytes() == raw.encode()


def test_a_draft_of_a_deleted_file_keeps_its_line_endings(client, tmp_path):
    (tmp_path / "spec.md").write_bytes("\ufeffone\r\n".encode())
    tab = Tab(client)
    (tmp_path / "spec.md").unlink()
    assert tab.save("one\ntwo\n")["drafted"]
    assert tab.call("open", owner="later")["endings"] == {"bom": True, "runs": [["\r\n", 1]]}


def test_discarded_typing_is_a_version(client, tmp_path):
    (tmp_path / "spec.md").write_text("one\n")
    tab = Tab(client)
    (tmp_path / "spec.md").unlink()
    tab.save("one two\n")
    tab.call("discard", owner=tab.owner)
    assert tab.versions() == ["one two\n"]


def test_versions_and_typing_follow_moves_and_undos_that_no_tab_saw(client, tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text(f"{name}\n")
        Tab(client, name).save(f"{name}\nTyped in {name}\n")
    workspace = Workspace()
    workspace.links.move([tmp_path / "a.md"], tmp_path / "c.md", Job())
    assert Tab(client, "c.md").versions() == ["a.md\nTyped in a.md\n", "a.md\n"]
    workspace.history.undo(tmp_path / "c.md")
    assert workspace.links.move([tmp_path / "b.md"], tmp_path / "c.md", Job()).written
    for name, first_name in (("a.md", "a.md"), ("c.md", "b.md")):
        tab = Tab(client, name)
        assert tab.versions() == [f"{first_name}\nTyped in {first_name}\n", f"{first_name}\n"]
        (tmp_path / name).write_text(f"{first_name}\n")
        assert list(tab.save()["lost"].values()) == [[f"Typed in {first_name}"]]


def test_a_verdict_is_for_the_text_that_was_shown_whatever_was_saved_since(client, tmp_path):
    path = tmp_path / "spec.md"
    path.write_text("A {~~a~>b~~}\n\nB {~~a~>b~~}\n\nEnd")
    tab = Tab(client)
    shown = tab.revision
    tab.save("{++New++}\n\n" + tab.text + "s.")
    tab.call("settle", revision=shown, places=[[2, 12]], accept=True)
    assert path.read_text() == "{++New++}\n\nA b\n\nB {~~a~>b~~}\n\nEnds."


def test_words_that_both_sides_add_at_one_place_stay_apart(client, tmp_path):
    path = tmp_path / "spec.md"
    path.write_text("Hello \n")
    tab = Tab(client)
    path.write_text("Hello there\n")
    tab.save("Hello you \n")
    assert path.read_text() == "Hello you there\n"
