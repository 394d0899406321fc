"""Only new damage is blamed."""

import pytest

from docedit import apply_reply
from docedit.checks.diagnostic import LOSS_KINDS
from tests.merger.helpers import merged, op, refusal_of, reply

FRONT = "---\ntitle: A\n---\n\n# A\n"
PROSE = "Intro.\n\nSet the port and the data folder first.\n\nStop the service before any upgrade.\n"
BLOCKS = "```py\na\n```\n\nProse.\n\n```py\nb\n```\n"


@pytest.mark.parametrize(
    ("text", "operation", "kind"),
    [
        ("a\n\nb\n", op("insert_after", "a", "\n~~~\nx\n```"), "open fence"),
        ("a\n\nb\n", op("insert_after", "a", "\n````\nx\n```"), "open fence"),
        ("- a\n- b\n", op("insert_after", "- a", "\n  ```\n  x"), "open fence"),
        ("> a\n\nb\n", op("insert_after", "> a", "\n> ```\n> x"), "open fence"),
        ("- a\n\n  ```\n  x\n  y\n  ```\n", op("replace", "  x", "x"), "open fence"),
        ("a\n\nProse.\n\n```py\nb\n```\n", op("insert_before", "Prose.", "```sh\nx\n\n"), "open fence"),
        (BLOCKS, op("replace", "a\n```", "a"), "open fence"),
        ("a\n\nb\n", op("insert_after", "a", "\n\n<!-- note"), "open comment"),
        (FRONT, op("insert_before", "---\ntitle", "Hello\n"), "front matter"),
        (FRONT, op("replace", "title: A", "title: [A"), "front matter"),
        (FRONT, op("replace", "A\n---\n", "A\n"), "front matter"),
        ("+++\na = 1\n+++\n", op("replace", "1", "one"), "front matter"),
        (PROSE, op("replace", PROSE, "New.\n\n(rest unchanged)\n"), "placeholder"),
        (PROSE, op("replace", PROSE, "New.\n\n<!-- existing content -->\n"), "placeholder"),
        (PROSE, op("replace", PROSE, "New.\n\n[… resten av teksten …]\n"), "placeholder"),
        (PROSE, op("replace", PROSE, "New.\n\n（以下省略）\n"), "placeholder"),
        (PROSE, op("replace", PROSE, "New.\n\n...\n"), "placeholder"),
        (PROSE, op("replace", PROSE, "New.\n\n[Keep the original paragraphs here]\n"), "placeholder"),
        (f"```\n{PROSE}```\n", op("replace", PROSE, "New.\n// ... rest unchanged\n"), "placeholder"),
        ("a\n", op("replace", "a", "/@puffin: again @/"), "new marker"),
        ("a\n", op("replace", "a", "/@puffin: half"), "new marker"),
        ("`/@puffin: shown @/`\n", op("replace", "`/@puffin: shown @/`", "/@puffin: shown @/"), "new marker"),
    ],
)
def test_errors_stop_a_merge_unless_forced(text, operation, kind):
    problem = refusal_of(text, operation)
    assert (problem.kind, problem.changes) == (kind, (1,))
    forced = merged(text, operation, force=True)
    assert forced.accepted
    assert forced.problems[0].kind == kind


@pytest.mark.parametrize(
    ("text", "operations"),
    [
        ("a\n\n```\nnever closed\n", [op("replace", "a", "b")]),
        ("```py\na\n\nProse.\n\n```py\nb\n```\n", [op("insert_after", "a", "\n```")]),
        ("Run:\n\nmake all\n\nDone.\n", [op("insert_before", "make", "```\n"), op("insert_after", "all", "\n```")]),
        (BLOCKS, [op("replace", BLOCKS, f"````md\n{BLOCKS}````\n")]),
        ("```\na\n```\nb\n\nc\n", [op("replace", "```\nb", "b\n```")]),
        (FRONT, [op("delete", "---\ntitle: A\n---\n\n")]),
        ("---\ntitle: [A\n---\nx\n", [op("replace", "A", "B")]),
        (PROSE, [op("insert_after", "Intro.", "\n\n```\n// ... rest unchanged\n/@puffin: x @/\n[a](#b)\n```")]),
        (PROSE, [op("replace", PROSE, "The rest of the API is unchanged.\nPrices (unchanged) apply.\n")]),
        ("Total: 30 (up 4 from May)\n", [op("replace", "30 (up 4 from May)", "30 (unchanged from May)")]),
        ("[a](#gone) x\n\n| a |\n|---|\n| 1 | 2 |\n", [op("replace", "x", "y"), op("replace", "1", "3")]),
    ],
)
def test_sound_edits_and_old_damage_pass(text, operations):
    result = merged(text, *operations)
    assert result.changes
    assert not result.problems


@pytest.mark.parametrize(
    ("text", "operation", "kind"),
    [
        ("See [it](#set-up).\n\n## Set up\n", op("replace", "## Set up", "## Install"), "broken link"),
        ("See [it].\n\n[it]: a.md\n", op("delete", "[it]: a.md\n"), "broken link"),
        ("| a | b |\n|---|---|\n| 1 | 2 |\n", op("append", content="| 3 |"), "ragged table"),
        ("a\n", op("replace", "a", "b\\n\\nc"), "escaping"),
    ],
)
def test_warnings_do_not_stop_a_merge(text, operation, kind):
    result = apply_reply(text, reply(operation))
    assert result.applied
    found = [problem for problem in result.problems if problem.kind not in LOSS_KINDS]
    assert [(problem.kind, problem.severity) for problem in found] == [(kind, "warning")]


@pytest.mark.parametrize(
    ("suffix", "text"), [(".json", '{"a": 1}'), (".YAML", "a: !Ref 1"), (".toml", "a = 1"), (".xml", "<a>1</a>")]
)
def test_data_files_must_still_parse(suffix, text):
    assert refusal_of(text, op("replace", "1", '"<'), suffix=suffix).kind == "syntax"
    assert not merged(text, op("replace", "1", "2"), suffix=suffix).problems


def test_other_text_files_get_no_markdown_checks():
    assert merged("a\n", op("replace", "a", "```"), suffix=".txt").result.text == "```\n"


@pytest.mark.parametrize(
    "operation",
    [
        op("replace", "law", "x"),
        op("delete", "<!-- docedit:unlock -->"),
        op("delete_section", heading="# A"),
        op("replace", "free", "```"),
    ],
)
def test_a_lock_holds_even_against_force(operation):
    text = "# A\n\nfree\n\n<!-- docedit:lock -->\nlaw\n<!-- docedit:unlock -->\n"
    assert refusal_of(text, operation, force=True).kind == "locked"
