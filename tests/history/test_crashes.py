"""Real kills and real write failures, in child processes."""

import os
import random
import resource
import signal
from itertools import count

import pytest

from docedit.errors import DoceditError
from tests.history.desk import SPEC, Desk, exit_status, file_edit, in_child
from tests.history.sites import kill, killed_after_renames, stopped_at
from tests.steps.world import World

EDIT = ("made of steel", "tin")
EDITED = SPEC.replace(*EDIT)


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("stop", "linked", "typed"), [(kill, False, True), (kill, True, False), (interrupt, True, True)]
)
def test_an_edit_stopped_at_each_step(tmp_path, stop, linked, typed):
    seen = set()
    for step in count(1):
        desk = Desk(tmp_path / str(step))
        if linked:
            (desk.folder / "twin.md").hardlink_to(desk.path)
        status = stopped_at(step, stop, lambda desk=desk: desk.edit(EDIT))
        if status == 0:
            break
        assert status in (-signal.SIGKILL, 130)
        assert desk.text in (SPEC, EDITED)
        landed = desk.text == EDITED
        if typed:
            desk.type("Kettle", "Pot")
        seen.add((landed, *desk.states()))
        if landed:
            desk.undo()
        assert desk.text == (SPEC.replace("Kettle", "Pot") if typed else SPEC)
        desk.edit(("water", "milk"))
        assert desk.files() == ["spec.md", "twin.md"][: 1 + linked]
        assert not linked or desk.path.samefile(desk.folder / "twin.md")
    assert seen == {(False,), (False, "not written"), (True, "applied")}


def test_an_undo_killed_at_each_step(tmp_path):
    seen = set()
    for step in count(1):
        desk = Desk(tmp_path / str(step))
        desk.edit(EDIT)
        if stopped_at(step, kill, desk.undo) == 0:
            break
        seen.add((desk.text, *desk.states()))
        assert desk.redo().after == EDITED if desk.text == SPEC else desk.undo().after == SPEC
    assert seen == {(EDITED, "applied"), (SPEC, "undone")}


@pytest.mark.parametrize("room", ["none", "half the file", "the file but not its entry", "enough"])
def test_a_full_disk(desk, room):
    desk.edit(("water", "milk"))
    desk.undo()
    new = random.Random(1).randbytes(100_000).hex()
    limit = {"none": 0, "half the file": 100_000, "the file but not its entry": 201_000}.get(room, 1_000_000)

    def edit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        try:
            desk.edit(("steel", new), replies=(new[::-1],))
        except DoceditError as error:
            return 1 if "free space" in str(error) and ("history.db" in str(error)) == ("half" not in room) else 70

    assert exit_status(in_child(edit)) == (room != "enough")
    assert desk.states() == ["undone", "applied"][: 1 + (room == "enough")]
    if room == "enough":
        desk.undo()
    assert (desk.text, desk.files()) == (SPEC, ["spec.md"])


def test_a_disk_that_fills_right_after_the_rename(desk):
    desk.edit()

    def edit():
        replace = os.replace
        os.replace = lambda *paths: (replace(*paths), resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        assert desk.edit(EDIT).written
        assert desk.states() == ["not written", "applied"]

    assert exit_status(in_child(edit)) == 0
    assert desk.undo().after == SPEC


def killed_in_a_move(desk):
    """Between the two renames. Returns the destination."""
    line, other = "The lid is made of steel.\n\n", desk.folder / "z.md"
    other.write_text(text := "# Other\n\nEnd.\n")
    edits = file_edit(desk.path, SPEC, (line, "")), file_edit(other, text, ("End.", line + "End."))
    assert killed_after_renames(1, lambda: desk.commit(*edits)) == -signal.SIGKILL
    assert line in other.read_text()
    return other


@pytest.mark.parametrize("command", ["links .", "markers z.md", "check spec.md z.md", "prompt z.md -i go"])
def test_every_command_first_settles_a_move_that_was_killed(desk, command):
    other = killed_in_a_move(desk)
    with World(desk.folder) as world:
        world.run(f"docedit {command}")
    assert (desk.text, other.read_text()) == (SPEC, "# Other\n\nEnd.\n")


def test_a_move_that_was_killed_is_taken_back_after_its_staged_file_is_cleaned_away(desk):
    other = killed_in_a_move(desk)
    next(desk.folder.glob(".docedit-*.new")).unlink()
    desk.type("Kettle", "Pot")
    assert desk.states() == ["not written"]
    assert (desk.text, other.read_text()) == (SPEC.replace("Kettle", "Pot"), "# Other\n\nEnd.\n")
