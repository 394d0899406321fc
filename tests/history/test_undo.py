import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from docedit.errors import DoceditError, UsageError
from docedit.history.edits import FileEdit
from docedit.history.undo import PartlyUndoableError
from docedit.text.changeset import ChangeSet, Edit
from tests.history.desk import MARKER, SPEC, Desk, changes_for


def commit(desk, changes, reverts):
    desk.commit(replace(FileEdit.of(desk.path, SPEC, changes), reverts=reverts))


def test_many_steps_back_and_forth(desk):
    steps = [(MARKER, ""), ("steel", "glass"), ("glass", "clay")]
    texts = [SPEC, *(desk.edit(step).after for step in steps)]
    assert [desk.undo().after for _ in steps] == texts[-2::-1]
    assert desk.states() == ["undone"] * 3
    with pytest.raises(DoceditError, match="nothing to undo"):
        desk.undo()
    assert [desk.redo().after for _ in steps] == texts[1:]
    with pytest.raises(DoceditError, match="nothing to redo"):
        desk.redo()
    assert [entry.kind for entry in desk.entries()] == ["process"] * 3 + ["undo"] * 3 + ["redo"] * 3


def test_later_typing_stays_and_the_marker_comes_back(desk):
    desk.edit((MARKER, ""), ("quickly", "in two minutes"))
    desk.type("It boils", "This boils")
    desk.undo()
    assert desk.text == SPEC.replace("It boils", "This boils")
    desk.type("steel", "tin")
    desk.redo()
    assert (
        desk.text == "# Kettle\n\nThis boils water in two minutes.\n\nThe lid is made of tin.\n\nIt weighs 1.5 kilos.\n"
    )


def test_typing_inside_the_edit_refuses_the_undo(desk):
    desk.edit(("quickly", "in two minutes"), ("steel", "glass"))
    desk.type("two", "three")
    typed = desk.text
    with pytest.raises(PartlyUndoableError, match=r"(?s)in three minutes.*water quickly.*docedit show 1"):
        desk.undo()
    assert (desk.text, len(desk.entries())) == (typed, 1)
    assert desk.undo(change=2).after == typed.replace("glass", "steel")


def test_an_earlier_edit_alone(desk):
    first = desk.edit(("water", "milk"))
    desk.edit(("steel", "glass"))
    assert desk.undo(first.id).after == SPEC.replace("steel", "glass")
    assert desk.states() == ["undone", "applied"]


def test_change_by_change_then_the_rest(desk):
    edited = desk.edit(("water", "milk"), (MARKER, ""), ("steel", "glass")).after
    assert desk.undo(change=3).after == edited.replace("glass", "steel")
    entry = desk.entries()[0]
    assert (entry.state, entry.changes, entry.undone_changes) == ("partly undone", (1, 2, 3), (3,))
    desk.type("steel", "tin")
    assert desk.undo().after == SPEC.replace("steel", "tin")
    desk.redo()
    assert (desk.text, desk.states()) == (edited.replace("glass", "tin"), ["partly undone"])
    desk.undo(change=1)
    desk.undo(change=2)
    assert (desk.text, desk.states()) == (SPEC.replace("steel", "tin"), ["undone"])


def test_changes_that_depend_on_each_other_go_together(desk):
    changes, reverts = changes_for(SPEC, ("water", "milk"), ("steel", "glass"))
    commit(desk, changes, reverts | {3: reverts[1]})
    assert desk.undo(change=3).changes == (1, 3)
    with pytest.raises(DoceditError, match="Change 1 of edit 1 is already undone"):
        desk.undo(change=1)


def test_a_marker_that_two_changes_bring_back_returns_once(desk):
    changes, single = changes_for(SPEC, ("water", "milk"), ("steel", "glass"), (MARKER, ""))
    reverts = {k: ChangeSet.of(changes.apply(SPEC), single[k].edits + single[3].edits) for k in (1, 2)}
    commit(desk, changes, reverts)
    assert desk.undo(change=2).after == SPEC.replace("water", "milk")
    assert desk.undo(change=1).after == SPEC


def test_neighbouring_deletions_return_in_their_order(desk):
    desk.save("a\n\nb\n\nc\n\nd\n")
    desk.edit(("c\n\n", ""), ("b\n\n", ""), ("d", "e"))
    desk.undo(change=1)
    assert desk.undo(change=2).after == "a\n\nb\n\nc\n\ne\n"


def test_changes_that_overlap_must_be_undone_whole(desk):
    changes, reverts = changes_for(SPEC, ("water", "milk"))
    start = SPEC.index("water")
    reverts = {1: ChangeSet(changes.new_length, (Edit(start, start + 2, "x"),)), 2: reverts[1]}
    commit(desk, changes, reverts)
    desk.undo(change=1)
    with pytest.raises(DoceditError, match="Undo the edit whole"):
        desk.undo(change=2)
    assert desk.undo().after == SPEC


def test_a_new_edit_ends_redo_but_a_dry_run_does_not(desk):
    desk.edit(("water", "milk"))
    desk.undo()
    desk.record(desk.path, SPEC)
    desk.redo()
    desk.undo()
    desk.edit(("steel", "glass"))
    with pytest.raises(DoceditError, match="nothing to redo"):
        desk.redo()


def test_an_undo_that_changes_nothing_is_not_used_up(desk):
    edited = desk.edit(("water", "milk")).after
    desk.save(SPEC.replace("Kettle", "Pot"))
    assert desk.undo().id is None
    assert (desk.states(), len(desk.entries())) == (["applied"], 1)
    desk.save(edited)
    assert desk.undo().after == SPEC


def test_an_undo_is_not_written_into_another_text_with_the_same_sentence(desk):
    desk.save("# Kettle\n\nIt boils watter. /@puffin: fix @/\n\nThe end.\n")
    desk.edit(("watter. /@puffin: fix @/", "water."))
    desk.save(other := "# Stove\n\nGas or wood.\n\nIt boils water.\n\nKeep it clean.\n")
    with pytest.raises(DoceditError):
        desk.undo()
    assert (desk.text, desk.states()) == (other, ["applied"])


def test_a_later_edit_that_stands_in_the_way_is_named(desk):
    desk.edit(("steel", "glass"))
    desk.edit(("water", "milk"))
    desk.edit(("glass", "clay"))
    with pytest.raises(DoceditError, match="Edit 3 has since changed the same words"):
        desk.undo(1)


def test_a_redo_says_how_much_it_restores(desk):
    edited = desk.edit(("water", "milk"), ("steel", "glass")).after
    desk.undo(change=1)
    desk.undo()
    assert (desk.redo().changes, desk.text) == ((2,), SPEC.replace("steel", "glass"))
    desk.undo()
    assert (desk.redo(1).changes, desk.text, desk.states()) == ((), edited, ["applied"])
    assert desk.undo().after == SPEC


def test_mixed_line_endings_come_back_exactly(desk):
    desk.save("a\nb\r\nc\nd\r\n\ne\n")
    desk.edit(("b\r\nc\n", ""))
    desk.type("e", "f")
    assert desk.undo().after == "a\nb\r\nc\nd\r\n\nf\n"


@pytest.mark.parametrize(
    ("id", "change", "error", "reason"),
    [
        (1, None, DoceditError, "already undone"),
        (2, None, UsageError, "undo of edit 1"),
        (3, None, DoceditError, "was not written"),
        (4, None, UsageError, "has no entry 4"),
        (5, 7, UsageError, "Its changes are 1"),
    ],
)
def test_refusals(desk, id, change, error, reason):
    desk.edit(("water", "milk"))
    desk.undo()
    desk.edit()
    desk.record(desk.folder / "other.md", "")
    edited = desk.edit(("steel", "glass")).after
    with pytest.raises(error, match=reason):
        desk.undo(id, change)
    assert desk.text == edited


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM texts",
        "DELETE FROM texts WHERE parent IS NULL",
        "UPDATE texts SET data = x''",
        "UPDATE texts SET digest = x'00'",
        "UPDATE texts SET parent = id",
        "UPDATE parts SET details = NULL",
    ],
)
def test_a_damaged_snapshot_is_an_error_and_does_not_spread(desk, damage):
    edited = desk.edit(("water", "milk")).after
    with closing(sqlite3.connect(desk.database)) as connection, connection:
        connection.execute(damage)
    with pytest.raises(DoceditError, match="missing or damaged"):
        desk.undo()
    assert desk.text == edited
    desk.edit(("steel", "glass"))
    assert desk.undo().after == edited
    with pytest.raises(DoceditError, match="missing or damaged"):
        desk.undo()


def test_the_project_can_move(tmp_path):
    edited = Desk(tmp_path / "old").edit(("water", "milk")).after
    assert Desk((tmp_path / "old").rename(tmp_path / "new"), edited).undo().after == SPEC


def test_a_look_alike_does_not_inherit_a_removed_files_history(desk):
    twin = desk.folder / "twin.md"
    twin.write_text(SPEC.replace(MARKER, "") + "Older.\n")
    desk.edit((MARKER, ""))
    desk.path.unlink()
    twin.touch()
    assert desk.history.entries(twin) == []
