"""Merging a page's typing with the disk's, around what clashes."""

from hypothesis import given
from hypothesis import strategies as st

from docedit.history.clashes import Clash, merge_around_clashes

texts = st.lists(st.sampled_from(["tea", "pot", "lid", " ", "\n", "\n\n", "🐧"]), max_size=14).map("".join)


def test_only_the_lines_that_clash_are_left_to_choose():
    base = "one two three\n\nfour\n\nfive\n"
    pieces = merge_around_clashes(base, "ONE two three\n\nmine\n\nfive\n", "one two THREE\n\ntheirs\n\nfive\nsix\n")
    assert [piece for piece in pieces if piece] == [
        "ONE two THREE\n",
        "\n",
        Clash("mine\n", "theirs\n"),
        "\nfive\n",
        "six\n",
    ]


@given(texts, texts)
def test_a_change_on_one_side_or_the_same_on_both_is_the_result(base, changed):
    for ours, theirs in ((changed, base), (base, changed), (changed, changed)):
        assert "".join(merge_around_clashes(base, ours, theirs)) == changed


@given(texts, texts, texts, texts, texts)
def test_new_words_from_both_sides_are_all_kept(base, a, b, c, d):
    merged = "".join("".join(piece) for piece in merge_around_clashes(base, f"{a} mine {b}", f"{c} theirs {d}"))
    assert (merged.count("mine"), merged.count("theirs")) == (1, 1)
