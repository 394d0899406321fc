"""The laws of ChangeSet, on seeded random edits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit.text import diff
from docedit.text.changeset import ChangeSet, ClashError, Edit
from docedit.text.diff import between, differing_parts
from docedit.text.source import Source
from docedit.text.words import tokens

texts = st.text("ab \né語", max_size=30)


@st.composite
def changes_over(draw, text):
    cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    spans = zip(cuts[::2], cuts[1::2], strict=False)
    return ChangeSet.of(text, [Edit(start, end, draw(st.text("XY\n", max_size=3))) for start, end in spans])


@given(texts, st.data())
def test_a_change_set_then_its_inverse_is_the_identity(text, data):
    changes = data.draw(changes_over(text))
    assert changes.invert(text).apply(changes.apply(text)) == text


@given(texts, st.data())
def test_composing_equals_applying_in_turn(text, data):
    first = data.draw(changes_over(text))
    second = data.draw(changes_over(first.apply(text)))
    assert first.compose(second).apply(text) == second.apply(first.apply(text))


@given(texts, st.data())
def test_mapping_converges_or_clashes_from_both_sides(text, data):
    ours, theirs = data.draw(changes_over(text)), data.draw(changes_over(text))
    if any(a.span.overlaps(b.span) for a in ours.edits for b in theirs.edits):
        for first, second in ((ours, theirs), (theirs, ours)):
            with pytest.raises(ClashError):
                first.map_over(second)
    else:
        one_way = ours.map_over(theirs, "after").apply(theirs.apply(text))
        assert one_way == theirs.map_over(ours, "before").apply(ours.apply(text))


@given(texts, texts)
def test_a_diff_leads_from_one_text_to_the_other(old, new):
    assert "".join(tokens(old)) == old
    assert diff.between(old, new).apply(old) == new


def test_a_diff_of_long_texts_stays_small():
    old = "".join(f"line {number}\n\n" for number in range(30_000))
    new = old.replace("line 5\n", "line five\n").replace("line 29990\n", "row 29990\n")
    assert [(edit.span.of(old), edit.text) for edit in diff.between(old, new).edits] == [("5", "five"), ("line", "row")]


@given(texts, st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n", "\r"]), st.data())
def test_changes_come_back_in_the_files_own_form(text, bom, ending, data):
    text += "\n"
    source = Source(bom + text.replace("\n", ending))
    changes = data.draw(changes_over(source.text))
    assert source.to_raw(changes).apply(source.raw) == bom + changes.apply(text).replace("\n", ending)


def test_changes_refuse_a_text_of_another_length():
    with pytest.raises(ValueError, match="3 characters, not 4"):
        ChangeSet.of("abc", [Edit(0, 1, "x")]).apply("abcd")


def test_an_enormous_line_is_compared_only_where_it_differs():
    old = " ".join(f"word{number}" for number in range(60_000))
    new = old.replace("word7 ", "seven ").replace("word30500 ", "").replace("word59990", "last words")
    assert sum(part.end - part.start for part in differing_parts(old, new)) < 60_000
    assert [edit.span.of(old).strip() for edit in between(old, new).edits] == ["word7", "word30500", "word59990"]
    assert between(old, new).apply(old) == new
