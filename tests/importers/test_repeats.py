"""A later import takes only what is new, whatever happened in between."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from docedit.memory.db.store import open_store
from docedit.memory.importers import delivery, ledger, queue, service
from docedit.memory.importers.ledger import list_unsorted
from docedit.memory.projects import memory_folder
from docedit.memory.sessions import queries
from docedit.memory.terms import index_terms, terms
from tests.importers.conftest import Transcript, imported, said, stored


def test_new_material_extends_a_waiting_part_but_not_one_that_was_read(project, transcript):
    transcript.user("One")
    imported()
    assert imported().projects == {}
    transcript.user("Two")
    call = transcript.uses("Bash", command="make")
    assert imported().projects[project].messages == 1
    with open_store(project, "write") as store:
        queries.mark_read(store, "first")
    transcript.result(call, "TypeError: late")
    transcript.user("Three")
    imported()
    early, late = stored(project)
    assert (early.turns, early.actions[0].error) == ((("user", "One"), ("user", "Two")), "TypeError: late")
    assert (late.turns, late.conversation) == ((("user", "Three"),), "first")
    with open_store(project) as store:
        assert queries.unread(store) == [late.id]


def test_a_long_or_resumed_conversation_is_stored_in_parts(project, transcript):
    texts = [f"{number} " + "word " * 999 + "end" for number in range(7)]
    for text in texts:
        transcript.user(text)
    transcript.user("Next week", timestamp="2026-03-09T09:00:00Z")
    assert imported().projects[project].sessions == 1
    assert [len(one.turns) for one in stored(project)] == [3, 3, 1, 1]
    assert said(project) == [*texts, "Next week"]


def test_a_half_written_line_is_taken_once_complete(project, transcript):
    transcript.user("One")
    line = transcript.line("user", "Zwölf").encode()
    cut = line.index("ö".encode()) + 1
    transcript.write(line[:cut])
    report = imported()
    assert (report.unfinished_lines, report.bad_lines) == (1, 0)
    for piece in (line[cut:-1], b"\n"):
        transcript.write(piece)
        assert imported().bad_lines == 0
        assert said(project) == ["One", "Zwölf"]


@pytest.mark.parametrize("change", ["copied", "forked", "truncated", "rewritten", "ledger lost", "index lost"])
def test_nothing_is_doubled(project, transcript, change):
    for text in ("yes", "no", "yes"):
        transcript.user(text)
    imported()
    text = transcript.path.read_text()
    if change in ("copied", "forked"):
        copy = text.replace('"first"', '"fork"') if change == "forked" else text
        transcript.path.with_name("copy.jsonl").write_text(copy)
    elif change == "truncated":
        transcript.path.write_text(text.splitlines(keepends=True)[1])
    elif change == "ledger lost":
        shutil.rmtree(queue.capture_folder())
    else:
        transcript.path.write_text(text.replace('": ', '":'))
    if change == "index lost":
        (memory_folder(project) / "index.db").unlink()
    transcript.user("new")
    imported()
    assert said(project) == ["yes", "no", "yes", "new"]


def test_sessions_that_only_share_short_ids_are_both_kept(project):
    for name in ("a", "b"):
        Transcript(project, name).user("Run the tests", uuid="1")
    imported()
    assert said(project) == ["Run the tests"] * 2


def test_a_rewind_after_an_import_disowns_the_turns_and_keeps_their_numbers(project, transcript):
    fork = transcript.says("Ready")
    transcript.user("Use tabs")
    imported()
    transcript.user("Use spaces", parentUuid=fork)
    imported()
    transcript.path.with_name("copy.jsonl").write_text(transcript.path.read_text())
    imported()
    assert stored(project)[0].turns == (("assistant", "Ready"), ("rewound", "Use tabs"), ("user", "Use spaces"))


def test_a_deleted_memory_is_imported_again(project, transcript):
    transcript.user("One")
    imported()
    shutil.rmtree(memory_folder(project))
    imported()
    assert said(project) == ["One"]


@pytest.mark.parametrize("survived", range(3))
@pytest.mark.parametrize(
    ("owner", "step"),
    [(ledger.Ledger, "advance"), (ledger.Ledger, "remove"), (queries, "save"), (queries, "_index_session")],
)
def test_an_interrupted_import_loses_and_doubles_nothing(project, monkeypatch, owner, step, survived):
    for name in "abc":
        transcript = Transcript(project, name)
        for number in range(3):
            transcript.user(f"{name}{number}")
    real, calls = getattr(owner, step), iter(range(survived))

    def failing(*given):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return real(*given)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(delivery, "MOST_TYPED", 4)
        patched.setattr(owner, step, failing)
        imported()
    imported()
    assert said(project) == [f"{name}{number}" for name in "abc" for number in range(3)]
    assert "c2" in (memory_folder(project) / "large.md").read_text()


def test_batches_of_one_entry_give_the_same_session(project, transcript, monkeypatch):
    monkeypatch.setattr(delivery, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(delivery, "_PAUSE_SECONDS", 0)
    transcript.add("custom-title", customTitle="Building")
    transcript.user("One")
    transcript.result(transcript.uses("Bash", command="make"), "TypeError: no")
    transcript.says("Two")
    imported()
    (session,) = stored(project)
    assert (session.title, len(session.turns), session.actions[0].error) == ("Building", 2, "TypeError: no")


def test_imports_at_once_double_nothing(project):
    for number in range(20):
        Transcript(project, f"s{number:02}").user(f"Task {number}")
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: imported(), range(3)))
    assert sum(counts.sessions for report in reports for counts in report.projects.values()) == 20
    assert said(project) == [f"Task {number}" for number in range(20)]


def test_an_import_leaves_nothing_to_index(project, transcript):
    transcript.user("One")
    imported()
    with open_store(project) as store:
        queries.SESSIONS.sync(store)
        assert not store.db.total_changes


@pytest.mark.parametrize("text", ["Don't re-run the_Tests, it's v2.1", "Café “naïve” won’t—ＡＢ", "用户 认证 API"])
def test_quick_indexing_keeps_every_term(text):
    assert set(index_terms(text).split()) >= set(terms(text)) - {"户认"}


def test_only_queued_transcripts_are_captured(project, transcript, tmp_path):
    transcript.user("Not queued")
    elsewhere = Transcript(project, "queued", tmp_path / "elsewhere.jsonl")
    elsewhere.user("Queued")
    for path in (elsewhere.path, elsewhere.path, tmp_path / "gone.jsonl"):
        queue.enqueue(path)
    with ledger.lock_ledger(print):
        service.import_queued()
    assert said(project) == []
    service.import_queued()
    assert (said(project), queue.notes()) == (["Queued"], [])


def test_the_first_formats_still_open(project, tmp_path):
    folder = queue.capture_folder()
    (folder / "queue").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "ledger.db")) as db:
        db.executescript(Path(__file__).with_name("ledger-1.sql").read_text())
    Transcript(project, "queued", path := tmp_path / "queued.jsonl").user("Queued")
    (folder / "queue/0123456789abcdef-01234567.v1").write_bytes(bytes(path))
    assert [(one.id, one.folder) for one in list_unsorted()] == [("old", "/gone")]
    service.assign(("old",), project)
    imported()
    assert said(project) == ["Run make", "Queued"]
    assert stored(project)[0].actions[0].error == "TypeError: no"
