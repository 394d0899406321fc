"""The versions that the page keeps, and how it tells that typing was taken away."""

import random
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from docedit.engine.workspace import Workspace
from docedit.errors import DoceditError
from docedit.history import versions as module
from docedit.history.edits import FileEdit
from docedit.history.store import History
from docedit.history.versions import Versions
from docedit.job import Job
from tests.history.desk import Desk

OLD = "# Kiosk\n\nIt prints a reciept.\n\nDogs wait outside.\n"
TYPED = OLD.replace("reciept", "receipt") + "\nCats may come in.\n"


@pytest.fixture
def versions(tmp_path):
    versions = Versions(tmp_path / "versions.db", History(tmp_path))
    versions.record("spec.md", OLD, TYPED)
    return versions


def texts(versions):
    return [versions.text("spec.md", version.id) for version in versions.of("spec.md")]


def test_an_older_buffer_loses_the_typing_and_putting_it_back_keeps_the_other_change(versions):
    stale = OLD.replace("Kiosk", "Booth")
    (lost,) = versions.losses("spec.md", stale).values()
    assert lost.passages == ["receipt", "Cats may come in."]
    restored = lost.put_into(stale)
    assert restored == TYPED.replace("Kiosk", "Booth")
    assert not versions.losses("spec.md", restored)
    assert versions.losses("spec.md", stale)


@pytest.mark.parametrize(
    "later",
    [
        TYPED.replace("Dogs", "Ferrets"),
        TYPED.replace("may come", "may\ncome"),
        TYPED.replace("may come", "may also come"),
        "Cats may come in.\n\n" + OLD.replace("reciept", "receipt"),
    ],
)
def test_changing_other_words_wrapping_adding_and_moving_lose_nothing(versions, later):
    assert not versions.losses("spec.md", later)


def test_a_loss_is_still_offered_after_more_typing_and_after_an_edit_of_docedits(versions, tmp_path):
    edited = OLD.replace("Dogs", "Ferrets")
    (tmp_path / ".docedit").mkdir()
    (tmp_path / "spec.md").write_text(OLD)
    reply = '{"type": "changes", "changes": [{"op": "replace", "find": "Dogs", "content": "Ferrets"}]}'
    assert Workspace().apply([tmp_path / "spec.md"], reply, Job()).written
    versions.record("spec.md", edited, "Draft\n" + edited)
    (lost,) = versions.losses("spec.md", "Draft\n" + edited).values()
    assert lost.passages == ["receipt", "Cats may come in."]


def test_saves_join_one_version_until_one_removes_a_passage(versions):
    longer = TYPED + "Birds may come in too, if they are quiet.\n"
    versions.record("spec.md", TYPED, longer)
    versions.record("spec.md", longer, "")
    assert texts(versions) == ["", longer, OLD]


def test_the_oldest_versions_make_room(versions, monkeypatch):
    monkeypatch.setattr(module, "MOST_PER_FILE", 4)
    noise = [random.Random(seed).randbytes(1000).hex() for seed in range(6)]
    for before, after in zip([TYPED, *noise], noise, strict=False):
        versions.record("spec.md", before, after)
    assert texts(versions) == noise[:1:-1]
    monkeypatch.setattr(module, "MOST_BYTES", 10)
    versions.record("spec.md", noise[-1], noise[0])
    assert texts(versions) == [noise[0]]


def test_versions_are_stored_as_edits_and_a_text_that_no_row_needs_is_erased(tmp_path):
    versions, text = Versions(tmp_path / "versions.db", History(tmp_path)), random.Random(0).randbytes(50_000).hex(" ")
    for number in range(20):
        versions.record("spec.md", text, text := f"{text}\nLine {number}")
        if number % 2:
            assert texts(versions)[0] == text
    with closing(sqlite3.connect(versions.database)) as db:
        count, size = db.execute("SELECT count(*), sum(length(data)) FROM texts").fetchone()
    assert count == len(texts(versions)) == 11
    assert size < len(text)


def test_a_damaged_text_names_the_file_that_holds_it(versions):
    with closing(sqlite3.connect(versions.database)) as db, db:
        db.execute("UPDATE texts SET data = X'00'")
    with pytest.raises(DoceditError, match=r"versions\.db\. If it is damaged, move it away"):
        texts(versions)


@pytest.mark.parametrize(
    ("fixture", "put_back"),
    [("versions-1.sql", TYPED.replace("receipt", "receipt reciept")), ("versions-2.sql", TYPED)],
)
def test_each_format_still_opens_and_a_newer_one_is_refused(tmp_path, monkeypatch, fixture, put_back):
    versions = Versions(tmp_path / "versions.db", History(tmp_path))
    with closing(sqlite3.connect(versions.database)) as db:
        db.executescript((Path(__file__).parent / fixture).read_text())
        (written,) = db.execute("SELECT max(time) FROM typing").fetchone()
        monkeypatch.setattr(time, "time", lambda: written + 60)
        assert texts(versions) == [TYPED, OLD]
        (lost,) = versions.losses("spec.md", OLD).values()
        assert (lost.passages, lost.put_into(OLD)) == (["receipt", "Cats may come in."], put_back)
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(DoceditError, match="Upgrade docedit"):
        versions.of("spec.md")


def test_versions_follow_a_move_though_a_later_entry_was_pruned(tmp_path):
    desk = Desk(tmp_path, TYPED)
    versions = Versions(tmp_path / "versions.db", desk.history)
    versions.record("spec.md", OLD, TYPED)
    desk.commit(FileEdit.move(desk.path, tmp_path / "kiosk.md", TYPED))
    desk.commit(FileEdit.create(tmp_path / "other.md", "One.\n"))
    desk.commit(FileEdit.delete(tmp_path / "other.md", "One.\n"))
    assert desk.history.prune(keep=1).entries == 1
    assert [versions.text("kiosk.md", version.id) for version in versions.of("kiosk.md")] == [TYPED, OLD]


def test_versions_follow_a_file_that_git_has_moved(versions, tmp_path):
    (tmp_path / "spec.md").write_text(TYPED)
    (tmp_path / "other.md").write_text("Another text.\n")
    for command in ("init", "add spec.md other.md", "commit -m Start", "mv spec.md kiosk.md"):
        author = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *author, *command.split()], cwd=tmp_path, check=True, capture_output=True)
    assert not versions.of("other.md")
    assert [versions.text("kiosk.md", version.id) for version in versions.of("kiosk.md")] == [TYPED, OLD]
