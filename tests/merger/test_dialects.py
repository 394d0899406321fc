"""Each operation among the containers and markup of documentation sites."""

import pytest

from docedit import apply_reply
from tests.merger.helpers import merged, op, refusal_of, reply, result_of


def section(name, heading, content=None, **more):
    return op(f"{name}_section", heading=heading, content=content, **more)


@pytest.mark.parametrize(
    ("text", "operation", "expected"),
    [
        (
            "Boil[^a] it.\n\n## End\n\nOld[^b].\n\n[^a]: Kept.\n[^b]: Own.\n",
            section("replace", "## End", "New."),
            "Boil[^a] it.\n\n## End\n\nNew.\n\n[^a]: Kept.\n",
        ),
        (
            "See [pots].\n\n## End\n\nOld.\n\n[pots]: /pots\n",
            section("delete", "## End"),
            "See [pots].\n\n[pots]: /pots\n",
        ),
        (
            "An LED.\n\n## End\n\nAn USB.\n\n*[LED]: Lamp\n*[USB]: Plug\n",
            section("delete", "## End"),
            "An LED.\n\n*[LED]: Lamp\n",
        ),
        (
            "<details>\n\n## Lid\n\nOld.\n\n</details>\n\nAfter.\n",
            section("replace", "## Lid", "New."),
            "<details>\n\n## Lid\n\nNew.\n\n</details>\n\nAfter.\n",
        ),
        (
            '=== "A"\n\n    ## Lid\n\n    Old.\n\n=== "B"\n\n    Other.\n',
            section("replace", "## Lid", "One.\n\nTwo."),
            '=== "A"\n\n    ## Lid\n\n    One.\n\n    Two.\n\n=== "B"\n\n    Other.\n',
        ),
        (
            "## Lid\n\nOld.\n\n---\n\n(spout)=\n## Spout\n",
            section("replace", "## Lid", "New."),
            "## Lid\n\nNew.\n\n---\n\n(spout)=\n## Spout\n",
        ),
        (
            "(lid)=\n## Lid\n\nA.\n\n(spout)=\n## Spout\n\nB.\n",
            section("move", "## Spout", anchor="## Lid", position="before"),
            "(spout)=\n## Spout\n\nB.\n\n(lid)=\n## Lid\n\nA.\n",
        ),
        ("## Lid {#top}\n\nOld.\n", section("replace", "## Lid", "## Cap\n\nNew."), "## Cap {#top}\n\nNew.\n"),
        (
            "## Pot\n\n### Care\n\nA.\n\n## Pan\n\n### Care\n\nB.\n",
            section("replace", "## Pan > ### Care", "C."),
            "## Pot\n\n### Care\n\nA.\n\n## Pan\n\n### Care\n\nC.\n",
        ),
    ],
)
def test_sections(text, operation, expected):
    assert result_of(text, operation) == expected


def test_a_heading_must_match_in_level():
    assert refusal_of("### Lid\n\nOld.\n", section("delete", "## Lid")).kind == "absent"


def test_where_dialects_disagree_on_a_heading_the_edit_is_refused():
    text = "## Lid\n\n<div>\n## Spout\n\nKeep.\n\n</div>\n"
    assert "plain text in CommonMark" in refusal_of(text, section("delete", "## Lid")).message


def test_an_import_that_is_still_used_does_not_go_with_its_section():
    text = "## Lid\n\nimport Box from './box'\n\n## Spout\n\n<Box />\n"
    assert refusal_of(text, section("delete", "## Lid"), suffix=".mdx").kind == "missing import"


@pytest.mark.parametrize(
    ("text", "operation", "expected"),
    [
        (
            "- Fill\n  - cold\n- Boil\n",
            op("move", "- Fill", anchor="- Boil", position="after"),
            "- Boil\n- Fill\n  - cold\n",
        ),
        (
            "1. Fill\n2. Boil\n3. Pour\n",
            op("move", "3. Pour", anchor="1. Fill", position="before"),
            "1. Pour\n2. Fill\n3. Boil\n",
        ),
        ("- Fill\n  - cold\n- Boil\n", op("insert_after", "- Fill", "\n- Wait"), "- Fill\n  - cold\n- Wait\n- Boil\n"),
        ("- Fill\n- Boil\n\nDone.\n", op("delete", "- Boil"), "- Fill\n\nDone.\n"),
        ("> One.\n>\n> End.\n", op("insert_after", "One.", "\n\n- a\n- b"), "> One.\n>\n> - a\n> - b\n>\n> End.\n"),
        ("* Run\n  ```\n  go\n  ```\n", op("replace", "* Run", "1. Run"), "1. Run\n   ```\n   go\n   ```\n"),
        ("| a |\n|---|\n| 1 |\n| 2 |\n", op("delete", "| 1 |"), "| a |\n|---|\n| 2 |\n"),
        ("| a |\n|---|\n| 1 |\n", op("append", content="| 2 |"), "| a |\n|---|\n| 1 |\n| 2 |\n"),
    ],
)
def test_lists_quotes_and_tables(text, operation, expected):
    assert result_of(text, operation) == expected


def test_a_change_inside_moved_text_applies_where_it_lands():
    move = section("move", "## B", anchor="## A", position="before")
    assert result_of("## A\n\nx\n\n## B\n\nold\n", move, op("replace", "old", "new")) == "## B\n\nnew\n\n## A\n\nx\n"


@pytest.mark.parametrize(
    "not_prose",
    [
        "`kettle`",
        "[link](/kettle/care)",
        '<img alt="x" src="kettle">',
        "[[kettle|pot]]",
        "[@kettle]",
        "{{ kettle }}",
        "{% include kettle %}",
        "$a + kettle$",
        "kettle.md",
        "<!-- kettle -->",
        "\n\n(kettle)=\n# Title",
        "\n\n:::{math}\nkettle\n:::",
    ],
)
def test_replace_all_reaches_all_prose_and_nothing_else(not_prose):
    page = '---\ntitle: A {0}\nslug: kettle\n---\n\n!!! tip "The {0}"\n\n    A [{0}](/x) boils.\n\nOne {0} {1}\n'
    result = apply_reply(page.format("kettle", not_prose), reply(op("replace_all", "kettle", "urn")))
    assert result.text == page.format("urn", not_prose)
    (change,) = result.changes
    assert (change.count, sum(count for _, count in change.skipped)) == (4, 2)


@pytest.mark.parametrize(
    ("text", "operation", "kind"),
    [
        (":::tip\nOne.\n:::\n\nTwo.\n", op("replace", "One.\n:::", "One."), "half pair"),
        ("<Box>\n\nOne.\n\n</Box>\n", op("delete", "<Box>\n\n"), "half pair"),
        ("A **very bold** claim.\n", op("replace", "bold** claim", "claim"), "half pair"),
        ("$$\nx\n$$\n\nText.\n", op("replace", "x\n$$", "y"), "half pair"),
        ("!!! note\n\n    Prose.\n", op("delete", "!!! note\n\n"), "structure"),
        ("- Fill\n  - cold\n- Boil\n  - hard\n", op("delete", "- Boil\n"), "structure"),
    ],
)
def test_damage_to_the_structure_is_an_error_that_force_overrides(text, operation, kind):
    problem = refusal_of(text, operation)
    assert (problem.kind, problem.severity) == (kind, "error")
    assert merged(text, operation, force=True).accepted


def test_a_wrapper_may_be_opened_and_closed_around_other_blocks():
    opening, closing = op("insert_before", "One.", "<details>\n\n"), op("insert_after", "Three.", "\n\n</details>")
    expected = "<details>\n\nOne.\n\n- Two.\n\nThree.\n\n</details>\n"
    assert result_of("One.\n\n- Two.\n\nThree.\n", opening, closing) == expected


def test_a_near_twin_is_not_edited_in_place_of_a_line_that_is_gone():
    text = "To stop the pump, hold the red button on the left of the panel for a while.\n"
    gone = text.replace("stop", "start").strip()
    assert refusal_of(text, op("replace", gone, gone.replace("a while", "a minute"))).kind == "look-alike"


@pytest.mark.parametrize(
    "wrap",
    [
        '<think>Perhaps {{"changes": [{{"op": "delete", "find": "Boil"}}]}}.</think>\n{}',
        "Let me see.</think>\n{}",
        "> ```json\n> {}\n> ```",
    ],
)
def test_reasoning_and_quote_marks_around_a_reply_are_passed_over(wrap):
    assert apply_reply("Boil it.\n", wrap.format(reply(op("replace", "it", "water")))).text == "Boil water.\n"
