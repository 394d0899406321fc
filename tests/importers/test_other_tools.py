"""Puffin's files, and the folders of Goldfish and co-cli."""

import json
from uuid import UUID

import pytest

from docedit.errors import DoceditError
from docedit.memory import ProjectMemory
from docedit.memory import forget as forgetting
from docedit.memory.importers import service
from docedit.memory.items import files
from tests.importers.conftest import KEY, Transcript, facts, imported, listed, said, stored

SMALL = """# bakery

**Orders for a village bakery**

Sessions: 2 | Last: yesterday

<!--MANIFEST
tokens:
  small: 90
-->

## Quick Context
- **Stack:** Django, SQLite

## Recent Work
- Mended the oven timer

## Key Decisions
- Prices are kept in pence,
  because floats round badly

## Workflow

### Releasing
1. Tag the commit
2. Push the tag

---
*medium.md has more*
"""
LARGE = """# bakery - Complete History

*Full session transcripts appended automatically*

---

## Session: 1a2b3c4d...
**Date:** 2026-01-05 14:30
**Messages:** 12

**First message:**
> Mend the oven timer

**Files touched:**
- `/gone/timer.py`

**Tools:** Edit, Bash

---

## Session 2026-01-06
**User:** Add rye
**Claude:** Done.

## Result
Rye is listed.
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def as_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n").rstrip()


def as_pasted(text):
    return text.replace(" ", "\u00a0").replace("\n", "  \n")


@pytest.mark.parametrize("saved", [str, as_windows, as_pasted])
def test_a_goldfish_folder_gives_facts_and_sessions(project, tmp_path, saved):
    folder = tmp_path / "Goldfish/work/bakery/goldfish"
    for name, text in (("small.md", SMALL), ("large.md", LARGE), ("medium.md", "## Monday\nFlour ran out.\n")):
        write(folder / name, saved(text))
    imported(folder.parent, project)
    assert {text: item.category for text, item in facts(project).items()} == {
        "Orders for a village bakery": "general",
        "Stack: Django, SQLite": "general",
        "Prices are kept in pence, because floats round badly": "architectural_decisions",
        "Releasing: 1. Tag the commit 2. Push the tag": "workflow",
    }
    assert sorted(said(project)) == ["Add rye", "Mend the oven timer"]
    assert sorted(said(project, "assistant")) == [
        "Done.\n\n## Result\nRye is listed.",
        "Monday: Flour ran out.",
        "Recent Work: Mended the oven timer",
    ]
    outline = next(one for one in stored(project) if one.id == "goldfish-1a2b3c4d")
    assert [action.target or action.tool for action in outline.actions] == ["/gone/timer.py", "Edit", "Bash"]
    assert f"{outline.started:%F %R}" == "2026-01-05 14:30"
    assert imported(folder, project).projects == {}


def test_the_projects_of_a_goldfish_tree_stay_apart(project, tmp_path):
    bakery = listed(tmp_path / "code/bakery")
    write(tmp_path / "Goldfish/work/bakery/goldfish/small.md", "- Bread is sold by weight\n- **Status:** Half done")
    write(tmp_path / "Goldfish/personal/diary/goldfish/small.md", "- Entries are private")
    write(tmp_path / "Goldfish/personal/diary/goldfish/large.md", "## Session 1\n**User:** I went to the bakery")
    assert imported(tmp_path / "Goldfish", project).unsorted == 2
    assert (list(facts(bakery)), facts(project)) == (["Bread is sold by weight"], {})


@pytest.mark.parametrize("order", [1, -1])
def test_a_transcript_replaces_goldfishs_outline_of_it(project, tmp_path, order):
    transcript = Transcript(project, "1a2b3c4d-0000")
    transcript.user("Mend the oven timer, please")
    for path in [transcript.path, write(tmp_path / "goldfish/large.md", LARGE)][::order]:
        imported(path, project)
    assert sorted(said(project)) == ["Add rye", "Mend the oven timer, please"]


@pytest.mark.parametrize("saved", [str, as_windows])
def test_co_cli_facts_are_kept_and_do_not_come_back(project, tmp_path, saved):
    folder = tmp_path / "elsewhere/.co-cli/knowledge"
    front = "---\nid: 7\ncreated: '2026-02-01T10:00:00+00:00'\ntags:\n- preference\n- sql\nsource: detected\n---\n\n"
    write(folder / "memories/007-joins.md", saved(f"{front}Write joins in full\n"))
    write(folder / "memories/008-key.md", saved(f"{front}Deploy with {KEY}\n"))
    write(folder / "context.md", saved("---\nversion: 1\n---\n\n## Conventions\n- Tables are singular\n"))
    assert imported(folder.parent, project).projects[project].facts == 3
    kept = facts(project)
    assert set(kept) == {"Write joins in full", "Deploy with [hidden]", "Tables are singular"}
    joins = kept["Write joins in full"]
    assert (joins.signal, joins.tags, joins.source) == ("preference", ("preference", "sql"), "detected")
    path = ProjectMemory(project).read(files.path_of, kept["Tables are singular"])
    path.write_text(path.read_text().replace("singular", "plural"))
    ProjectMemory(project).write(forgetting.forget, [joins.ref])
    imported(folder, project)
    assert set(facts(project)) == {"Deploy with [hidden]", "Tables are plural"}
    imported(folder, second := listed(tmp_path / "second"))
    assert len(facts(second)) == 3


def test_a_broken_file_is_named_and_the_rest_is_imported(project, tmp_path):
    write(tmp_path / ".co-cli/memory/001-a.md", "No front matter")
    write(tmp_path / ".co-cli/memory/002-b.md", "---\nid: 2\n---\nThe port is 8080")
    (problem,) = service.import_path(tmp_path / ".co-cli", project).problems
    assert "001-a.md: it does not start with front matter" in problem
    assert list(facts(project)) == ["The port is 8080"]


def test_each_of_puffins_threads_is_a_session(project, tmp_path):
    reply = {"content": "Added", "filesModified": [{"path": str(project / "a.js")}, "b.js"]}
    prompts = [
        {"id": "p1", "parentId": None, "content": "Add login", "timestamp": 1767607200000, "response": reply},
        {"id": "p2", "parentId": None, "content": "Add search", "timestamp": "2026-01-05T11:00:00Z", "response": None},
    ]
    write(tmp_path / ".puffin/config.json", "{}")
    for more in ([], [{"id": "p3", "parentId": "p1", "content": "With a passkey", "timestamp": 1767607300000}]):
        write(tmp_path / ".puffin/history.json", json.dumps({"branches": {"ui": {"prompts": prompts + more}}}))
        imported(tmp_path / ".puffin", project)
    login, search = sorted(stored(project), key=lambda one: one.started)
    assert login.turns == (("user", "Add login"), ("assistant", "Added"), ("user", "With a passkey"))
    assert (f"{login.started:%F %R}", [one.target for one in login.actions]) == ("2026-01-05 10:00", ["a.js", "b.js"])
    assert search.turns == (("user", "Add search"),)


def test_an_editor_session_goes_to_the_project_of_its_document(project, tmp_path):
    question = {"id": "q", "question": "Which tone?", "answer": "Formal"}
    responses = [
        {"timestamp": "2026-01-05T11:00:00Z", "prompt": "Shorten it", "summary": "Cut", "questions": [question]},
        {"timestamp": "2026-01-05T10:00:00Z", "prompt": "Add an opening", "summary": "Added"},
    ]
    session = {"documentPath": str(project / "guide.md"), "responses": responses}
    imported(write(tmp_path / "0badf00d.json", as_windows(json.dumps(session, indent=2))), listed(tmp_path / "other"))
    assert said(project) == ["Add an opening", "Shorten it", "Formal"]
    assert stored(project)[0].file == "guide.md"


@pytest.mark.parametrize("name", ["notes.txt", "empty/readme.md"])
def test_a_path_with_nothing_to_import_is_refused_every_time(project, tmp_path, name):
    write(tmp_path / name, "Just words\n")
    for _ in range(2):
        with pytest.raises(DoceditError, match="nothing to import"):
            imported(tmp_path / name.partition("/")[0], project)


@pytest.mark.parametrize("saved", [str, as_windows, lambda text: text.replace("- Works in ", "-\u00a0Works\u00a0in ")])
def test_co_clis_present_format_gives_rules_notes_a_profile_and_articles(project, tmp_path, saved):
    folder = tmp_path / "co-home"
    bodies = {"rule": "Write joins in full", "note": "The warehouse is in Hull", "article": "Ten tips on indexes"}
    for number, (kind, body) in enumerate(bodies.items()):
        front = f"created_at: '2026-05-01T10:00:00+00:00'\nid: {UUID(int=number)}\nmemory_kind: {kind}"
        write(folder / f"memory/{kind}.md", saved(f"---\n{front}\n---\n\n{body}\n"))
    write(folder / "memory/_archive/old.md", "---\nid: a\nmemory_kind: rule\n---\nRetired")
    write(folder / "USER.md", saved("- Works in data engineering\n"))
    imported(folder, project)
    assert {text: item.signal for text, item in facts(project).items()} == {
        "Write joins in full": "preference",
        "The warehouse is in Hull": "context",
        "Works in data engineering": "context",
    }
    assert (said(project), said(project, "assistant")) == ([], ["Ten tips on indexes"])
