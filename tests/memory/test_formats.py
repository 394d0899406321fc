"""What each released format stored still opens."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from docedit.errors import DoceditError
from docedit.memory import forget as forgetting
from docedit.memory.db import refusals
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.patterns import service as pattern_service
from docedit.memory.projects import Project, known_projects, project_at, register
from docedit.memory.recall.search import find_turns
from docedit.memory.sessions import queries
from docedit.memory.sessions.conversations import all_conversations
from docedit.project.folder import user_folder
from tests.memory.conftest import entry, git, ran

HERE = Path(__file__).parent


def restore(desk, name):
    shutil.copytree(HERE / name, desk.folder)
    with closing(sqlite3.connect(desk.folder / "state.db")) as db:
        db.executescript((HERE / name / "state.sql").read_text(encoding="utf-8"))


def test_format_1_still_opens(desk):
    restore(desk, "format-1")
    item = desk.memory.read(vault.get, "1")
    assert (item.text, item.uses) == ("Use British spelling", 1)
    with desk.store() as store:
        assert [event[:2] for event in queries.load(store, *queries.unread(store)).events] == [("undone", "by hand")]
    assert desk.say("Avoid jargon", entry("Avoid jargon", "Avoid jargon", signal="pattern", confidence=1)) == 1
    assert [item.text for item in desk.waiting()] == ["Ana owns billing"]
    assert "Use British spelling (memory 1)" in desk.tier("small")


def test_format_2_still_opens(desk):
    restore(desk, "format-2")
    with desk.store() as store:
        session = queries.load(store, "s1")
        assert (session.source, session.conversation, session.title) == ("claude-code", "c0", "Tidying")
        assert session.actions == (ran("make lint"),)
        assert queries.unread(store) == ["s1", "s2"]
    assert "Receipts print again" in desk.tier("medium")
    assert "`make lint` (3x): dismissed for good" in desk.tier("medium")
    shutil.rmtree(desk.folder / "sessions")
    for name in ("small", "medium", "large", "inbox"):
        assert ("A note by hand." in desk.tier(name), "Tidying" in desk.tier(name)) == (True, False)


def test_a_memory_that_release_3f2a046_wrote_opens_whole(desk):
    restore(desk, "release-3f2a046")
    memory = desk.memory
    assert [(item.id, item.state) for item in memory.read(vault.all_items)] == [
        ("1", "superseded"),
        *((id, "active") for id in "234"),
    ]
    assert [(old.id, new.id) for old, new in memory.read(item_service.conflicts)] == [("3", "4")]
    assert "units after numbers" in desk.recall("add a row", file="a.md")[0]
    # Its three sessions for one instruction count as one, and the plan is no longer the user's.
    conversations = memory.read(all_conversations)
    total = len(conversations)
    assert (total, [len(conversation.parts) for conversation in conversations if conversation.withdrawn]) == (4, [3])
    assert memory.read(find_turns, "squash commits")[0].speaker == "assistant"
    fact = "Zanzibar hosts the archive"
    assert (memory.read(find_turns, "zanzibar"), desk.say(fact, entry(fact, fact))) == ([], 1)
    assert (desk.add("Ana owns billing").item.id, desk.warnings) == ("6", [])


def test_a_memory_that_release_b11bdec_wrote_opens_whole(desk):
    restore(desk, "release-b11bdec")
    memory = desk.memory
    assert [(item.id, item.state, item.uses) for item in memory.read(vault.all_items)] == [
        ("1", "active", 2),
        ("2", "active", 0),
        ("3", "superseded", 0),
        ("4", "active", 0),
    ]
    assert [(old.id, new.id) for old, new in memory.read(item_service.conflicts)] == [("1", "2")]
    assert [item.text for item in desk.waiting()] == ["Give times in UTC"]
    assert [len(desk.recall("add a row", file=file)) for file in ("b.md", "c.md")] == [4, 3]
    assert [entry.status for entry in memory.read(pattern_service.settled)] == ["dismissed"]
    assert (len(memory.read(all_conversations)), "A note by hand." in desk.tier("small")) == (8, True)
    with desk.store() as store:
        # It began in format 2, whose events named no edit.
        events = queries.load(store, "edit-20261226-090403823263-1").events
    assert [(event.event, event.edits) for event in events] == [("undone", (1,)), ("rejected", (1,))]
    assert (desk.add("Ana owns billing").item.id, desk.warnings) == ("6", [])


def test_what_release_b11bdec_forgot_or_rejected_stays_so_wherever_its_sentences_end(desk):
    restore(desk, "release-b11bdec")
    assert desk.memory.read(find_turns, "zanzibar okapi") == []
    assert [(passage.text, passage.is_literal) for passage in desk.memory.read(forgetting.passages_to_erase)] == [
        ('The archive is called "Zanzibar." Prof.', True),
        ("Okapi keeps its key", True),
        ("Okapi keeps the key, see Fig.", False),
    ]
    said = 'Avoid the word "merely." It talks down to readers'
    assert desk.say(said, entry("Do not talk down", said.removesuffix(" to readers")), number=9) == 1


def test_format_3_opens(desk):
    restore(desk, "format-3")
    [run] = desk.memory.read(all_conversations)
    assert (run.title, run.outline.edited) == ("Give times in UTC.", ["a.md", "b.md"])
    assert [len(desk.recall("add a row", file=file)) for file in ("b.md", "c.md")] == [1, 0]
    assert [passage.text for passage in desk.memory.read(forgetting.passages_to_erase)] == [
        "Zanzibar hosts the archive."
    ]
    assert "Then undone in a.md" in desk.tier("large")


def test_format_4_opens(desk):
    restore(desk, "format-4")
    assert [(old.id, new.id) for old, new in desk.memory.read(item_service.conflicts)] == [("2", "1")]
    git(desk.project, "init")
    git(desk.project, "add", ".docedit/memory/items")
    assert [item.source for item in desk.memory.read(vault.all_items)] == ["user-told", "user-told"]


def test_the_list_of_projects_keeps_one_whose_folder_is_away(tmp_path):
    user_folder().mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "projects-1.json", user_folder() / "projects.json")
    register(project_at(tmp_path))
    assert known_projects() == [Project(tmp_path, tmp_path.name)]
    assert project_at(Path("/projects/kiosk"))[1:] == ("Kiosk", "work", ("ferry",), "Sells tickets.")


@pytest.mark.parametrize("text", ["{", '{"version": 2}', '{"version": 1, "projects": [{}]}'])
def test_a_list_of_projects_that_cannot_be_read_is_not_overwritten(tmp_path, text):
    user_folder().mkdir(parents=True, exist_ok=True)
    (user_folder() / "projects.json").write_text(text)
    with pytest.raises(DoceditError, match=r"projects\.json"):
        register(Project(tmp_path, "a"))
    assert (user_folder() / "projects.json").read_text() == text


@pytest.mark.parametrize("kind", ["rejected", "imported"])
def test_a_digest_of_state_format_2_still_matches(desk, kind):
    fact = "We don't retry policies in C++, says the author"
    with desk.store() as store:
        if kind == "rejected":
            store.db.execute("INSERT INTO legacy_refusals VALUES ('1ed7077f5d464a9469bbb8fadc55f3fc')")
        else:
            store.db.execute("INSERT INTO marks VALUES ('imported 1ed7077f5d464a9469bbb8fadc55f3fc', 1)")
        assert refusals.is_refused(store, fact) == (kind == "rejected")
        assert not refusals.is_first_import(store, fact) and refusals.is_first_import(store, "We retry policies")
        refusals.lift_refusals(store, [fact])
        assert not refusals.is_refused(store, fact)
