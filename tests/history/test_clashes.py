"""Merging a page's typing with the disk's, around what clashes."""

from hypothesis import given
from hypothesis import strategies as st

from docedit.history.clashes import Clash, merge_around_clashes, phrases_between

texts = st.lists(st.sampled_from(["tea", "pot", "lid", " ", "\n", "\n\n", "🐧"]), max_size=14).map("".join)


def shown(base, ours, theirs):
    pieces = merge_around_clashes(base, ours, theirs)
    return "".join(f"<{one.ours}|{one.theirs}>" if isinstance(one, Clash) else one for one in pieces)


def with_both(base, ours, theirs):
    return "".join(one.both if isinstance(one, Clash) else one for one in merge_around_clashes(base, ours, theirs))


def test_keeping_both_does_not_repeat_the_words_that_neither_side_changed():
    assert with_both("It opens early.", "It now opens at six.", "It opens late.") == "It now opens at six late."


def test_only_what_clashes_is_left_to_choose():
    base = "one two three\n\nfour\n\nfive\n"
    merged = shown(base, "ONE two three\n\nmine\n\nfive\n", "one two THREE\n\ntheirs\n\nfive\nsix\n")
    assert merged == "ONE two THREE\n\n<mine|theirs>\n\nfive\nsix\n"


def test_the_rest_of_a_paragraph_is_merged():
    base = "It opens early. Tea is sold there. It is cheap, and people like it."
    ours, theirs = base.replace("early", "at six") + " Do come.", base.replace("early", "late").replace("cheap", "£2")
    assert (
        shown(base, ours, theirs) == "It opens <at six|late>. Tea is sold there. It is £2, and people like it. Do come."
    )


def test_a_paragraph_that_one_side_removed_is_one_choice():
    base = "Keep.\n\nIt opens early. Tea is sold there. It is cheap.\n\nEnd.\n"
    ours = base.replace("early", "late").replace("cheap", "dear")
    assert shown(base, ours, "Keep.\n\nEnd.\n").count("|") == 1


@given(texts, texts)
def test_the_phrases_between_two_texts_turn_one_into_the_other(old, new):
    assert phrases_between(old, new).apply(old) == new


@given(texts, texts)
def test_a_change_on_one_side_or_the_same_on_both_is_the_result(base, changed):
    for ours, theirs in ((changed, base), (base, changed), (changed, changed)):
        assert "".join(merge_around_clashes(base, ours, theirs)) == changed


@given(texts, texts, texts, texts, texts)
def test_new_words_from_both_sides_are_all_kept(base, a, b, c, d):
    sides = base, f"{a} mine {b}", f"{c} theirs {d}"
    for merged in (shown(*sides), with_both(*sides)):
        assert (merged.count("mine"), merged.count("theirs")) == (1, 1)
