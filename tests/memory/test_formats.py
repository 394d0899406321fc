"""What each released format stored still opens."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from docedit.errors import DoceditError
from docedit.memory.projects import Project, known_projects, project_at, register
from docedit.memory.sessions import queries
from docedit.project.folder import user_folder
from tests.memory.conftest import entry, git, ran

HERE = Path(__file__).parent


def restore(desk, name):
    shutil.copytree(HERE / name, desk.folder)
    with closing(sqlite3.connect(desk.folder / "state.db")) as db:
        db.executescript((HERE / name / "state.sql").read_text(encoding="utf-8"))


def test_format_1_still_opens(desk):
    restore(desk, "format-1")
    item = desk.memory.items.get("1")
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
    assert [(item.id, item.state) for item in memory.items.all()] == [
        ("1", "superseded"),
        *((id, "active") for id in "234"),
    ]
    assert [(old.id, new.id) for old, new in memory.items.conflicts()] == [("3", "4")]
    assert "units after numbers" in desk.recall("add a row", file="a.md")[0]
    # Its three sessions for one instruction count as one, and the plan is no longer the user's.
    conversations, total = memory.sessions.latest(0, 9)
    assert (total, [len(conversation.parts) for conversation in conversations if conversation.withdrawn]) == (4, [3])
    assert memory.search.turns("squash commits")[0].speaker == "assistant"
    fact = "Zanzibar hosts the archive"
    assert (memory.search.turns("zanzibar"), desk.say(fact, entry(fact, fact))) == ([], 1)
    assert (desk.add("Ana owns billing").item.id, desk.warnings) == ("6", [])


def test_format_3_opens(desk):
    restore(desk, "format-3")
    [run], _ = desk.memory.sessions.latest(0, 9)
    assert (run.title, run.outline.edited) == ("Give times in UTC.", ["a.md", "b.md"])
    assert [len(desk.recall("add a row", file=file)) for file in ("b.md", "c.md")] == [1, 0]
    assert [passage.text for passage in desk.memory.forgetting.passages()] == ["Zanzibar hosts the archive."]
    assert "Then undone in a.md" in desk.tier("large")


def test_format_4_opens(desk):
    restore(desk, "format-4")
    assert [(old.id, new.id) for old, new in desk.memory.items.conflicts()] == [("2", "1")]
    git(desk.project, "init")
    git(desk.project, "add", ".docedit/memory/items")
    assert [item.source for item in desk.memory.items.all()] == ["user-told", "user-told"]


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
