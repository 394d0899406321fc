"""An edit follows its section through the author's moves, and never lands in a twin."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit

NAMES = ["Oak", "Ash", "Elm", "Yew"]
BODY = "It is in stock.\n\nAsk at the desk."


def page(names, edited=None, body=BODY, top="# Timber"):
    return "\n\n".join([top, *(f"## {name}\n\n{body if name == edited else BODY}" for name in names)]) + "\n"


def carried(base, old, new, current, after=""):
    start = base.index(old, base.index(after))
    return Rebase(base, current).carry(ChangeSet.of(base, [Edit(start, start + len(old), new)])).apply(current)


@given(
    st.lists(st.sampled_from([*NAMES, "Fir"]), unique=True, max_size=5),
    st.sampled_from(NAMES),
    st.sampled_from([("in stock", "sold out"), ("\n\nAsk at the desk.", ""), ("desk.", "desk.\n\nOr ring.")]),
    st.sampled_from(["# Timber", "# Timber\n\nTyped meanwhile."]),
)
def test_among_sections_that_read_the_same(order, edited, change, top):
    def carry():
        return carried(page(NAMES), *change, page(order, top=top), after=edited)

    if edited in order:
        assert carry() == page(order, edited, BODY.replace(*change), top)
    else:
        with pytest.raises(TypingClashError):
            carry()


def test_a_section_that_was_moved_and_renamed_is_known_by_its_text():
    base, current = (
        "## A\n\nOne thing.\nOnly here.\n\n## B\n\nTwo.\n",
        "## B\n\nTwo.\n\n## C\n\nOne thing.\nOnly here.\n",
    )
    assert carried(base, "thing", "item", current) == current.replace("thing", "item")


def test_a_paragraph_put_back_at_the_end_of_a_section_goes_with_that_section():
    base, current = "## A\n\nOne.\n\n## B\n\nTwo.\n", "## B\n\nTwo.\n\n## A\n\nOne.\n"
    changes = ChangeSet.of(base, [Edit(base.index("## B"), base.index("## B"), "More.\n\n")])
    assert Rebase(base, current).carry(changes).apply(current) == current + "\nMore.\n"


def test_an_edit_across_sections_that_were_parted_is_a_clash():
    with pytest.raises(TypingClashError):
        carried(page(NAMES), "desk.\n\n## Ash", "till.", page(["Ash", "Elm", "Oak", "Yew"]))


@pytest.mark.parametrize(
    ("base", "current"),
    [
        ("- Oak\n  in stock\n- Ash\n  in stock\n", "- Ash\n  in stock\n- Oak\n  in stock\n"),
        ("Oak is in stock.\n\nSee more.\n\nAsh is in stock.\n", "Ash is in stock.\n\nSee more.\n\nOak is in stock.\n"),
        ("## Oak\nOld.\nin stock\n## Ash\nin stock\n", "## Oak\nNew.\nin stock\n"),
    ],
)
def test_the_edit_reaches_its_own_line_or_none(base, current):
    try:
        result = carried(base, "in stock", "sold out", current, after="Ash")
    except TypingClashError:
        return
    assert result.split("Ash")[1].split("Oak")[0].count("sold out") == 1
