import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from docedit.errors import DoceditError, UsageError
from docedit.history import snapshots
from docedit.history.records import Session
from tests.history.desk import SPEC

REPLY = '{"type": "changes",\n "changes": []}'


def test_reading_creates_nothing(desk):
    assert desk.entries() == []
    assert desk.history.prune(keep=0).entries == 0
    with desk.history.read() as log:
        assert log.latest_id() is log.find_entry(1) is log.find_entry(10**30) is None
    for attempt in (desk.undo, desk.redo):
        with pytest.raises(DoceditError, match="nothing to"):
            attempt()
    assert not desk.database.parent.exists()


def test_a_session_comes_back_as_it_went_in(desk):
    awkward = "'); DROP TABLE log; -- \0 \ud83d 猫"
    fields = {"model": "m", "instructions": (awkward,), "replies": (REPLY, awkward), "questions": (("Why?", "So."),)}
    desk.edit(("water", "milk"), kind="answer", outcome={"a": [1, None]}, **fields)
    session, (edit,) = desk.stored(1)
    assert session == Session(outcome={"a": [1, None]}, **fields)
    assert (desk.entries()[0].kind, edit.before, edit.after) == ("answer", SPEC, desk.text)


def test_a_reply_is_known_however_it_was_saved(desk):
    id = desk.record(desk.path, SPEC)
    assert desk.history.save_reply(id, REPLY).read_text() == REPLY
    applied = desk.edit(("water", "milk"), replies=(REPLY,))
    with desk.history.read() as log:
        assert log.ids_with_reply(f"\ufeff\n {REPLY}\n".replace("\n", "\r\n")) == {id, applied.id}
        assert not log.ids_with_reply(REPLY.replace("[]", "[1]"))


def test_prune_keeps_the_last_of_each_file_and_frees_the_rest(desk):
    bulk = random.Random(1).randbytes(50_000).hex()
    other = desk.record(desk.folder / "other.md", "other")
    old_reply = desk.history.save_reply(desk.edit(("water", bulk)).id, "old")
    desk.undo()
    desk.redo()
    desk.edit((bulk, "milk"))
    new_reply = desk.history.save_reply(desk.edit(("steel", "tin")).id, "new")
    size = desk.database.stat().st_size
    pruned = desk.history.prune(keep=1)
    assert pruned.entries == 4
    assert pruned.freed_bytes >= size - desk.database.stat().st_size > 50_000
    assert (old_reply.exists(), new_reply.exists(), desk.stored(other)[1][0].before) == (False, True, "other")
    last = desk.undo()
    assert last.after == SPEC.replace("water", "milk")
    desk.history.prune(keep=0)
    assert desk.edit(("milk", "tea")).id == last.id + 1


def test_prune_by_age(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda then=time.time() - 10 * 86_400: then)  # noqa: B008
        for step in (("water", "milk"), ("steel", "tin"), ("Kettle", "Pot")):
            desk.edit(step)
    desk.undo(2)
    assert desk.history.prune(11).entries == 0
    assert desk.history.prune(9, keep=1).entries == 1
    assert desk.history.prune(9).entries == 1
    assert "tin" in desk.redo().after


@pytest.mark.parametrize("limits", [(None, None), (-1, None), (None, -1), (float("nan"), None)])
def test_prune_needs_a_sound_limit(desk, limits):
    with pytest.raises(UsageError):
        desk.history.prune(*limits)


def test_small_edits_take_little_room_and_old_texts_are_near(desk):
    chance = random.Random(2)
    desk.save("".join(f"<{n}> {chance.randbytes(45).hex()} [{n}]\n" for n in range(2000)))
    assert len(desk.text) > 200_000
    texts = []
    for n in range(100):
        desk.type(f"<{n}>", "typed")
        texts.append(desk.edit((f"[{n}]", "edited")).after)
    # The same rate as 20 MB for a thousand.
    assert desk.database.stat().st_size < 2_000_000
    assert [desk.stored(id)[1][0].after for id in (1, 32, 33, 100)] == [texts[n] for n in (0, 31, 32, 99)]
    with closing(sqlite3.connect(desk.database)) as connection:
        assert max(snapshots.load(connection, id).chain for id in (64, 65, 200)) == 64


def test_a_newer_format_or_a_broken_file_stops_the_write(desk):
    edited = desk.edit(("water", "milk")).after
    with closing(sqlite3.connect(desk.database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(DoceditError, match="Upgrade docedit"):
        desk.edit(("steel", "tin"))
    desk.database.write_text("not a database" * 100)
    with pytest.raises(DoceditError, match="move it away"):
        desk.edit(("steel", "tin"))
    assert (desk.text, desk.files()) == (edited, ["spec.md"])


def test_format_1_opens_and_undoes(desk):
    """The fixture is what users have on disk: it is never regenerated."""
    desk.database.parent.mkdir()
    with closing(sqlite3.connect(desk.database)) as connection:
        connection.executescript(Path(__file__).with_name("format-1.sql").read_text())
    desk.save("# Café\r\n\r\nOpen at nine.\r\n\r\nTea is free.\r\n")
    assert desk.states() == ["applied", "partly undone", "not written"]
    assert desk.stored(1)[0] == Session(
        model="local", instructions=["later"], replies=["r1"], questions=[("When?", "9")]
    )
    with desk.history.read() as log:
        assert log.ids_with_reply("r1") == {1}
    assert desk.redo().after == "# Café\r\n\r\nOpen at nine.\r\n\r\nCake is free.\r\n"
    desk.undo()
    assert desk.undo().after == "# Café\r\n\r\nOpen at six.\r\n\r\nTea is cheap.\r\n"
