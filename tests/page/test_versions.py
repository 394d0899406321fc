"""The versions that the page keeps, and how it tells that typing was taken away."""

import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from docedit.errors import DoceditError
from docedit.web import versions as module
from docedit.web.versions import Versions

OLD = "# Kiosk\n\nIt prints a reciept.\n\nDogs wait outside.\n"
TYPED = OLD.replace("reciept", "receipt") + "\nCats may come in.\n"


def no_edits(moment):
    return []


def no_moves(moment):
    return moment, []


@pytest.fixture
def versions(tmp_path):
    versions = Versions(tmp_path / "versions.db", no_moves)
    versions.record("spec.md", OLD, TYPED, no_edits)
    return versions


def texts(versions):
    return [versions.text("spec.md", version["id"]) for version in versions.of("spec.md")]


def test_an_older_buffer_loses_the_typing_and_putting_it_back_keeps_the_other_change(versions):
    stale = OLD.replace("Kiosk", "Booth")
    (lost,) = versions.losses("spec.md", stale, no_edits).values()
    assert lost.passages == ["receipt", "Cats may come in."]
    restored = lost.put_into(stale)
    assert restored == TYPED.replace("Kiosk", "Booth")
    assert not versions.losses("spec.md", restored, no_edits)
    assert versions.losses("spec.md", stale, no_edits)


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
    assert not versions.losses("spec.md", later, no_edits)


def test_a_loss_is_still_offered_after_more_typing_and_after_an_edit_of_docedits(versions):
    edited = OLD.replace("Dogs", "Ferrets")
    versions.record("spec.md", edited, "Draft\n" + edited, lambda moment: [(OLD, edited)])
    (lost,) = versions.losses("spec.md", "Draft\n" + edited, no_edits).values()
    assert lost.passages == ["receipt", "Cats may come in."]


def test_saves_join_one_version_until_one_removes_a_passage(versions):
    longer = TYPED + "Birds may come in too, if they are quiet.\n"
    versions.record("spec.md", TYPED, longer, no_edits)
    versions.record("spec.md", longer, "", no_edits)
    assert texts(versions) == ["", longer, OLD]


def test_the_oldest_versions_make_room(versions, monkeypatch):
    monkeypatch.setattr(module, "MOST_PER_FILE", 4)
    noise = [random.Random(seed).randbytes(1000).hex() for seed in range(6)]
    for before, after in zip([TYPED, *noise], noise, strict=False):
        versions.record("spec.md", before, after, no_edits)
    assert texts(versions) == noise[:1:-1]
    monkeypatch.setattr(module, "MOST_BYTES", 10)
    versions.record("spec.md", noise[-1], noise[0], no_edits)
    assert texts(versions) == [noise[0]]


@pytest.mark.parametrize(
    ("folder", "put_back"), [("format-1", TYPED.replace("receipt", "receipt reciept")), ("format-2", TYPED)]
)
def test_each_format_still_opens_and_a_newer_one_is_refused(tmp_path, monkeypatch, folder, put_back):
    versions = Versions(tmp_path / "versions.db", no_moves)
    with closing(sqlite3.connect(versions.database)) as db:
        db.executescript((Path(__file__).parent / folder / "versions.sql").read_text())
        (written,) = db.execute("SELECT max(time) FROM typing").fetchone()
        monkeypatch.setattr(time, "time", lambda: written + 60)
        assert texts(versions) == [TYPED, OLD]
        (lost,) = versions.losses("spec.md", OLD, no_edits).values()
        assert (lost.passages, lost.put_into(OLD)) == (["receipt", "Cats may come in."], put_back)
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(DoceditError, match="Upgrade docedit"):
        versions.of("spec.md")
