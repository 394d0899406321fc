"""Saves that come between reading a file and writing it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docedit.errors import DoceditError
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.diff import between
from docedit.text.source import Source
from tests.history.desk import MARKER, SPEC, changes_for, exit_status, in_child

OURS = (("quickly", "in two minutes"), (MARKER, ""), ("5 kilos", "7 kilos"))
EDITED = changes_for(SPEC, *OURS)[0].apply(SPEC)


@pytest.mark.parametrize(
    "typed",
    [
        ("# Kettle", "# Electric kettle"),
        ("It boils", "It heats"),
        ("water ", "cold water "),
        ("The lid", "Also: The lid"),
        ("The lid", "A new paragraph.\n\nThe lid"),
        ("The lid", "/@puffin: say how heavy @/\n\nThe lid"),
        ("The lid is made of steel.\n\n", ""),
        ("kilos.\n", "kilos.\n\nMore.\n"),
    ],
)
def test_typing_elsewhere_is_merged_and_outlives_the_undo(desk, typed):
    desk.type(*typed)
    done = desk.edit(*OURS, base=SPEC)
    assert desk.text == done.after == EDITED.replace(*typed)
    assert (done.before, done.merged_with_typing) == (SPEC.replace(*typed), True)
    desk.undo(change=1)
    assert desk.text == done.after.replace("in two minutes", "quickly")
    desk.undo()
    assert desk.text == done.before


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        (("quickly", "slowly"), 3),
        (("quickly", "quickly-ish"), 3),
        (("quickly", "unquickly"), 3),
        (("how fast", "how very fast"), 5),
        (("how fast", "how fast\nand loud"), 5),
        ((MARKER, ""), 5),
        (("1.5", "2.5"), 9),
        (("It boils water quickly.", "Tea is ready and quickly served, too."), 3),
    ],
)
def test_typing_in_the_same_words_is_a_clash(desk, typed, line):
    desk.type(*typed)
    with pytest.raises(TypingClashError) as clash:
        desk.edit(*OURS, base=SPEC)
    assert clash.value.line == line
    assert typed[1] in clash.value.theirs
    assert (desk.text, desk.states()) == (SPEC.replace(*typed), [])


def test_a_clash_shows_both_texts(desk):
    desk.type("quickly", "slowly")
    with pytest.raises(TypingClashError, match=r"(?s)Line 3.*water slowly\..*water in two minutes\."):
        desk.edit(*OURS, base=SPEC)


@pytest.mark.parametrize(
    ("base", "edit", "current", "merged"),
    [
        ("A\n\nM\n", Edit(1, 4, ""), "A\n\nNew\n\nM\n", "A\n\nNew\n"),
        ("A\n\nM\n\nB\n", Edit(1, 4, ""), "A\n\nM\n\nNew\n\nB\n", "A\n\nNew\n\nB\n"),
        ("One.\n", Edit(4, 4, " Two."), "One.\n\nTyped.\n", "One. Two.\n\nTyped.\n"),
        ("One.\n", Edit(4, 4, "\n\nTwo."), "One. Typed.\n", "One. Typed.\n\nTwo.\n"),
        ("One.\n", Edit(0, 0, "Zero.\n\n"), "Typed One.\n", "Zero.\n\nTyped One.\n"),
        ("猫が好きです。犬も。\n", Edit(0, 1, "鳥"), "猫が好きです。馬も。\n", "鳥が好きです。馬も。\n"),
        ("|a|b|\n", Edit(1, 2, "x"), "|a|y|\n", "|x|y|\n"),
        ("a\r\nb\nc\r\n", Edit(0, 1, "x\ny"), "a\r\nb\nd\r\n", "x\ny\r\nb\nd\r\n"),
    ],
)
def test_neighbours(base, edit, current, merged):
    assert Rebase(base, current).carry(ChangeSet.of(base, [edit])).apply(current) == merged


def test_what_the_author_already_typed_is_not_inserted_again():
    base = "a\n\nb\n\nc\n"
    with pytest.raises(TypingClashError):
        Rebase(base, "a\n\nnew\n\nb\n\nd\n").carry(ChangeSet.of(base, [Edit(1, 1, "\n\nnew")]))


def windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize(("before", "after"), [(str, windows), (windows, str)])
def test_converted_line_endings_are_no_clash(desk, before, after):
    desk.save(after(SPEC.replace("Kettle", "Pot")))
    ours = [(before(old).lstrip("\ufeff"), before(new).lstrip("\ufeff")) for old, new in (*OURS, ("steel", "a\nb"))]
    desk.edit(*ours, base=before(SPEC))
    assert desk.text == after(EDITED.replace("Kettle", "Pot").replace("steel", "a\nb"))
    desk.save(before(Source(desk.text).text))
    desk.undo()
    assert desk.text == before(SPEC.replace("Kettle", "Pot"))


texts = st.lists(st.sampled_from(["a", "b", " ", "\n", "\r\n", "\r", "\ufeff", "."]), max_size=12).map("".join)


@given(texts, texts, texts)
def test_any_merge_is_a_clash_or_a_valid_change(base, ours, current):
    try:
        carried = Rebase(base, current).carry(between(base, ours))
    except TypingClashError:
        return
    merged = carried.apply(current)
    if ours == base:
        assert merged == current
    if current == base:
        assert merged == ours


def test_no_net_change_is_no_write_and_no_undo_step(desk):
    desk.save(EDITED)
    inode = desk.path.stat().st_ino
    assert not desk.edit(*OURS, base=SPEC).written
    assert not desk.edit().written
    assert (desk.path.stat().st_ino, desk.states()) == (inode, ["not written"] * 2)
    with pytest.raises(DoceditError, match="nothing to undo"):
        desk.undo()


def test_the_check_sees_the_merge_and_can_stop_it(desk):
    def check(current, merged):
        raise LookupError(current, merged)

    desk.type("Kettle", "Pot")
    with pytest.raises(LookupError) as seen:
        desk.edit(*OURS, base=SPEC, check=check)
    assert seen.value.args == (desk.text, EDITED.replace("Kettle", "Pot"))
    assert desk.states() == []


def test_a_save_at_the_last_moment_is_merged_too(desk):
    desk.edit(*OURS, check=lambda current, merged: "Kettle" in current and desk.type("Kettle", "Pot"))
    assert desk.text == EDITED.replace("Kettle", "Pot")
    assert (desk.states(), desk.files()) == (["not written", "applied"], ["spec.md"])


def test_a_file_deleted_meanwhile_is_not_brought_back(desk):
    desk.path.unlink()
    with pytest.raises(DoceditError, match="does not exist"):
        desk.edit(*OURS, base=SPEC)
    assert desk.files() == []


def test_two_runs_on_one_marker_do_not_both_land(desk):
    desk.edit((MARKER, ""), ("quickly", "fast"))
    with pytest.raises(TypingClashError):
        desk.edit((MARKER, ""), ("steel", "steel that heats fast"), base=SPEC)


def test_threads_and_processes_at_once_lose_nothing(desk):
    desk.save(base := "".join(f"Line old{number}x.\n\n" for number in range(24)))

    def edit(number):
        desk.edit((f"old{number}x", f"new{number}x"), base=base)

    def edit_in_threads(first):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(edit, range(first, first + 8)))

    children = [in_child(lambda first=first: edit_in_threads(first)) for first in (0, 8, 16)]
    assert list(map(exit_status, children)) == [0, 0, 0]
    assert (desk.text, desk.states()) == (base.replace("old", "new"), ["applied"] * 24)
    for _ in range(24):
        desk.undo()
    assert desk.text == base
