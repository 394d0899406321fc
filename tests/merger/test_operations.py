"""Order, conflicts, the cheap operations, and what happens to markers."""

from itertools import permutations

import pytest

from docedit.text.changeset import Span
from tests.merger.helpers import merged, op, refusal_of, reply, result_of

M = "/@puffin: do it @/"
DOC = "# T\n\n## A\n\na1\n\n### A1\n\na2\n\n## B\n\nb1\n\n```\n## A\n```\n\n## C\n\nc1\n"
B = "## B\n\nb1\n\n```\n## A\n```\n\n"


@pytest.mark.parametrize(
    ("text", "operations", "expected"),
    [
        (
            "Old line.",
            [op("replace", "Old line.", "Fresh words!"), op("insert_after", "Old line.", " More.")],
            "Fresh words! More.",
        ),
        ("One two three.", [op("replace", "One two three.", "Gone."), op("insert_after", "two", " X")], "Gone. X"),
        (
            "a",
            [op("replace", "a", "red"), op("replace", "red", "big blue"), op("insert_after", "blue", " sky")],
            "big blue sky",
        ),
        ("one two three", [op("replace", "one two", "1 two"), op("replace", "two three", "two 3")], "1 two 3"),
        ("a, c", [op("replace", "a, c", "a, b, c"), op("insert_after", "a", ", b")], "a, b, c"),
        ("x y", [op("delete", "x "), op("delete", "x "), op("replace", "absent", "absent")], "y"),
        ("p q", [op("replace", "p", "q"), op("replace", "q", "p")], "q p"),
        ("keep one two", [op("delete", " one two"), op("delete", "one")], "keep"),
        (
            "the grey\ncat sat",
            [op("replace", "the grey cat", "the grey dog"), op("insert_after", "dog", " Rex")],
            "the grey\ndog Rex sat",
        ),
    ],
)
def test_any_listing_order_gives_the_same_result(text, operations, expected):
    for listed in permutations(operations):
        assert result_of(text, *listed) == expected


@pytest.mark.parametrize(
    ("operations", "kind"),
    [
        ([op("replace", "one two", "one 2"), op("replace", "two three", "II three")], "conflict"),
        ([op("replace", "one", "one A"), op("replace", "one", "one B")], "conflict"),
        ([op("delete", "one two"), op("replace", "two", "2")], "conflict"),
        ([op("replace", "alpha", "beta"), op("replace", "beta", "alpha")], "cycle"),
    ],
)
def test_conflicts_and_cycles_name_both_operations(operations, kind):
    problem = refusal_of("one two three", *operations)
    assert (problem.kind, problem.changes) == (kind, (1, 2))


@pytest.mark.parametrize(
    ("text", "operation", "expected"),
    [
        (DOC, op("delete_section", heading="## A"), f"# T\n\n{B}## C\n\nc1\n"),
        (DOC, op("delete_section", heading="c"), DOC.removesuffix("\n## C\n\nc1\n")),
        ("A\n=\n\na\n\nB\n=\n\nb", op("delete_section", heading="B"), "A\n=\n\na"),
        (DOC, op("replace_section", content="new\n", heading="## C"), DOC.replace("c1", "new")),
        (DOC, op("replace_section", content="## D\n\nd", heading="## C"), DOC.replace("C\n\nc1", "D\n\nd")),
        ("# A\n\n# B\n", op("replace_section", content="a", heading="# A"), "# A\n\na\n\n# B\n"),
        (DOC, op("move_section", heading="## B", position="after", anchor="## C"), DOC.replace(B, "") + "\n" + B[:-1]),
        (
            DOC,
            op("move_section", heading="## C", position="before", anchor="## B"),
            DOC.replace(B, "## C\n\nc1\n\n" + B).removesuffix("\n## C\n\nc1\n"),
        ),
        ("- a\n- b\n- c\n", op("move", "- c", position="before", anchor="- a"), "- c\n- a\n- b\n"),
        ("P1\n\nP2\nend\n\nP3\n", op("move", "P1", position="after", anchor="P2"), "P2\nend\n\nP1\n\nP3\n"),
        ("One. Two. Three.", op("move", "One.", position="after", anchor="Three."), "Two. Three. One."),
        ("a\n\nfrom here\n\nto there\n\nz\n", op("delete", "from", until="there"), "a\n\nz\n"),
        ("a from x to b", op("replace_range", "from", "new", until="to"), "a new b"),
        ("a\r\n", op("append", content="b\n"), "a\r\n\r\nb\r\n"),
        ("- a", op("append", content="- b"), "- a\n- b"),
        ("", op("append", content="a"), "a\n"),
        (f"a\n\n<!-- {M} -->\n\nb\n", op("insert_at_marker", content="new\n"), "a\n\nnew\n\nb\n"),
        (
            "Hub, Hubs, `Hub`, my_Hub, [Hub](a/Hub), Data Hub\n\n    Hub\n",
            op("replace_all", "Hub", "Data Hub"),
            "Data Hub, Hubs, `Hub`, my_Hub, [Data Hub](a/Hub), Data Hub\n\n    Hub\n",
        ),
        ("Hub `Hub`", op("replace_all", "Hub", "Dock", in_code=True), "Dock `Dock`"),
        ("old name, old\nname", op("replace_all", "old name", "new name"), "new name, new\nname"),
        (
            "a <!-- docedit:lock --> a <!-- docedit:unlock --> a",
            op("replace_all", "a", "b"),
            "b <!-- docedit:lock --> a <!-- docedit:unlock --> b",
        ),
    ],
)
def test_cheap_operations(text, operation, expected):
    assert result_of(text, operation) == expected


def test_deleting_a_long_section_takes_a_short_change():
    text = "# T\n\n## 6. Future Enhancements\n\n" + "Many words. " * 300 + "\n"
    operation = op("delete_section", heading="## 6. Future Enhancements", marker=1)
    assert result_of(text, operation) == "# T\n"
    assert len(reply(operation)) < 200


@pytest.mark.parametrize(
    ("operation", "kind"),
    [
        (op("delete_section", heading="## D"), "absent"),
        (op("delete", "a1", until="##"), "ambiguous"),
        (op("delete", "c1", until="a1"), "absent"),
        (op("move_section", heading="## A", position="after", anchor="### A1"), "conflict"),
        (op("move_section", heading="## B", position="before", anchor="## C"), "already applied"),
        (op("insert_at_marker", content="x"), "absent"),
        (op("replace_all", "zebra", "x"), "absent"),
    ],
)
def test_cheap_operations_refuse(operation, kind):
    assert refusal_of(DOC, operation).kind == kind


@pytest.mark.parametrize(
    ("text", "quoting", "not_quoting", "expected"),
    [
        (f"A\n\n{M}\n\nold\n", op("replace", f"{M}\n\nold", "new"), op("replace", "old", "new"), "A\n\nnew\n"),
        (
            f"old {M} text\n",
            op("replace", f"old {M} text", "new text"),
            op("replace", "old text", "new text"),
            "new text\n",
        ),
        (f"old {M} text\n", op("replace", f"old {M}", f"new {M}"), op("replace", "old", "new"), "new text\n"),
        (f"old {M}\n", op("replace", "old /@puffin: do @/", "new"), op("replace", "old", "new"), "new\n"),
        (f"A\n\n<!-- {M} -->\n\nB\n", op("replace", M, "new"), op("insert_before", "B", "new\n\n"), "A\n\nnew\n\nB\n"),
        (f"A\n\n{M}\n\nB\n", op("insert_after", M, "\n\nnew"), op("insert_after", "A", "\n\nnew"), "A\n\nnew\n\nB\n"),
        (f"A\n\n{M}\nB\n\nC\n", op("delete", f"{M}\nB\n\n"), op("delete", "B\n\n"), "A\n\nC\n"),
    ],
)
def test_quoting_a_marker_makes_no_difference(text, quoting, not_quoting, expected):
    assert result_of(text, quoting, asked=True) == result_of(text, not_quoting, asked=True) == expected


def test_only_markers_with_a_change_of_their_own_go():
    text = f"# A\n\na {M}\n\n# B\n\nb1 {M}\n"
    assert result_of(text, op("replace", "b1", "b2"), asked=True) == f"# A\n\na {M}\n\n# B\n\nb2\n"
    assert result_of(text, op("replace", "b1", "b2", marker=1), asked=True) == f"# A\n\na\n\n# B\n\nb2 {M}\n"
    assert result_of(text, asked=True) == text
    assert result_of(text, op("replace", "b1", "b2")) == text.replace("b1", "b2")


def test_a_marker_that_stays_survives_the_deletion_of_its_section():
    text = f"# A\n\na {M}\n\n# B\n\n/@puffin: why? @/\n\nb\n\n# C\n"
    assert (
        result_of(text, op("delete_section", heading="# B", marker=1), asked=True)
        == "# A\n\na\n\n/@puffin: why? @/\n\n# C\n"
    )


def test_a_deleted_marker_leaves_no_gap_and_half_a_marker_is_never_left():
    assert result_of(f"A\n\n{M}\n\nB\n", op("delete", M)) == "A\n\nB\n"
    assert refusal_of(f"A {M}\n", op("delete", "A /@puffin: do")).kind == "marker"


def test_new_text_that_looks_like_a_list_number_is_not_tidied_away():
    text = f"One. {M}\n\nTwo. {M}\n"
    assert (
        result_of(text, op("replace", "One", "1", marker=1), op("replace", "Two", "2", marker=2), asked=True)
        == "1.\n\n2.\n"
    )


def test_scope_and_line_ranges_confine_changes():
    assert refusal_of("one\ntwo\n", op("delete", "two"), scope=(Span(0, 4),)).kind == "out of scope"
    assert result_of("a\na\n", op("replace", "a", "b", lines=[2, 2])) == "a\nb\n"


def test_a_quote_outside_its_lines_is_not_taken_for_another_changes_text():
    assert "is not in lines 2 to 2" in refusal_of("one\ntwo\n", op("delete", "one", lines=[2, 2])).message


@pytest.mark.parametrize("text", ["Start. All\ndone.\n\nKeep.\n\nAll done.\n", "Start. All done.\n\nKeep. All done.\n"])
def test_a_range_never_runs_past_a_likely_end(text):
    assert refusal_of(text, op("delete", "Start.", until="All done.")).kind == "ambiguous"


@pytest.mark.parametrize(
    ("text", "operations", "expected"),
    [
        (DOC, [op("delete_section", heading="B"), op("delete_section", heading="C")], DOC[: DOC.index("\n## B")]),
        ("# A\n\n# B\n\nb\n", [op("delete_section", heading="B"), op("append", content="z")], "# A\n\nz\n"),
        ("a\n\nOld.\n\nb\n", [op("delete", "Old.\n\n"), op("insert_after", "Old.", "\n\nNew.")], "a\n\nNew.\n\nb\n"),
        (f"# A\n\n# B\n\ny {M}\n", [op("delete_section", heading="B")], "# A\n"),
        (
            f"# A\n\ny {M}\n\n# B\n",
            [op("move_section", heading="A", position="after", anchor="B")],
            f"{M}\n\n# B\n\n# A\n\ny\n",
        ),
        (f"- Old one.\n- {M}\n- Old two.\n", [op("replace", "- Old one.\n- Old two.", "- Fresh.")], f"- Fresh {M}.\n"),
    ],
)
def test_removed_blocks_leave_their_neighbours_in_shape(text, operations, expected):
    assert result_of(text, *operations) == expected


def test_a_replace_that_only_removes_words_may_lie_inside_a_deletion():
    operations = op("delete", " a b c d e f g"), op("replace", "b c d e f", "c d e")
    assert result_of("keep a b c d e f g", *operations) == "keep"


FENCE, TABLE = "```sh\nls\n```", "| a | b |\n|---|---|\n| 1 | 2 |"


@pytest.mark.parametrize(
    ("text", "operation", "expected"),
    [
        (f"{M}\n\nEnd.\n", op("insert_at_marker", content="Words."), f"Words.\n\n{M}\n\nEnd.\n"),
        (f"{M}\n", op("insert_at_marker", content=TABLE), f"{TABLE}\n\n{M}\n"),
        (f"{M}\n", op("replace", M, FENCE), f"{FENCE}\n\n{M}\n"),
        (f"<!-- {M} -->\n", op("insert_at_marker", content="## Head"), f"## Head\n\n<!-- {M} -->\n"),
        (f"> {M}\n", op("insert_at_marker", content="- a\n- b"), f"> - a\n> - b\n>\n> {M}\n"),
        (f"One.\n{M}\nThree.\n", op("insert_at_marker", content="Two."), f"One.\nTwo.\n{M}\nThree.\n"),
        (f"{TABLE}\n{M}\n", op("insert_at_marker", content="| 3 | 4 |"), f"{TABLE}\n| 3 | 4 |\n\n{M}\n"),
        (f"- {M}\n- c\n", op("insert_at_marker", content=FENCE), f"- ```sh\n  ls\n  ```\n  {M}\n- c\n"),
        (f"Old. {M}\n", op("append", content=FENCE), f"Old.\n\n{FENCE}\n\n{M}\n"),
        (f"Old. {M}\n", op("replace", "Old.", TABLE), f"{TABLE}\n\n{M}\n"),
        (f"{M} Old.\n", op("replace", "Old.", FENCE), f"{M}\n{FENCE}\n"),
        (f"Old. {M}\n", op("insert_at_marker", content="New."), f"Old. New. {M}\n"),
        (f"{TABLE} {M}\n", op("replace", "1", "3"), f"{TABLE.replace('1', '3')} {M}\n"),
    ],
)
def test_a_marker_that_stays_keeps_off_the_lines_of_new_blocks(text, operation, expected):
    result = merged(text, operation, asked=True, held=frozenset({1})).result
    assert result.text == expected
    assert result.clean == result_of(text, operation, asked=True)


@pytest.mark.parametrize(
    ("find", "anchor", "position", "expected"),
    [
        ("- a\n- b", "2. two", "after", "Text.\n\n1. one\n2. two\n   - deep\n\n- a\n- b\n"),
        ("- a\n- b", "2. two\n   - deep", "after", "Text.\n\n1. one\n2. two\n   - deep\n\n- a\n- b\n"),
        ("- a\n- b", "1. one", "before", "Text.\n\n- a\n- b\n\n1. one\n2. two\n   - deep\n"),
        ("1. one\n2. two", "- b", "after", "- a\n- b\n\n1. one\n2. two\n   - deep\n\nText.\n"),
        ("- a\n- b", "- deep", "after", "Text.\n\n1. one\n2. two\n   - deep\n   - a\n   - b\n"),
        ("- a", "2. two", "after", "- b\n\nText.\n\n1. one\n2. two\n   - deep\n3. a\n"),
    ],
)
def test_a_whole_list_beside_one_with_other_bullets_stays_its_own(find, anchor, position, expected):
    text = "- a\n- b\n\nText.\n\n1. one\n2. two\n   - deep\n"
    assert result_of(text, op("move", find, anchor=anchor, position=position)) == expected
