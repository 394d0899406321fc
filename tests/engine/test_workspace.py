"""The workspace as a front end uses it: over buffers, over several files, and when things go wrong around it."""

import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from docedit.engine.stored import load_proposal
from docedit.engine.workspace import Texts, Workspace
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit
from docedit.history.store import History
from docedit.job import Job
from docedit.models.base import Completion, Usage
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.storage.files import Replacement
from tests.history.desk import file_edit
from tests.merger.helpers import op, reply
from tests.steps.world import changes, replace

MARKED = "A lable. /@puffin: fix @/\n\nA reciept. /@puffin: and this @/\n"
FIXED = "A label.\n\nA receipt.\n"


class Model:
    name, small = "scripted", False

    def window(self, on_progress):
        return None

    def complete(self, request, on_progress):
        return Completion(
            changes(replace("lable", "label", marker=1), replace("reciept", "receipt", marker=2)), Usage()
        )


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setattr("docedit.engine.workspace.projects.choose_model", lambda spec, options: Model())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.md").write_text(MARKED)
    return tmp_path / "spec.md"


def test_an_open_buffer_is_edited_beside_its_typing_and_the_disk_is_not(spec):
    texts = Texts({spec: MARKED + "\nUnsaved.\n"})
    workspace = Workspace(texts)
    proposal = workspace.propose([spec], Job())
    texts.buffers[spec] += "More.\n"
    assert workspace.commit(proposal, Job()).written
    assert (texts.read(spec), spec.read_text()) == (FIXED + "\nUnsaved.\nMore.\n", MARKED)
    workspace.history.undo(spec)
    assert texts.read(spec) == MARKED + "\nUnsaved.\nMore.\n"


def test_a_stored_proposal_comes_back_as_itself_and_can_be_chosen_from(spec):
    workspace, job = Workspace(), Job({"scope": "section"}, dry_run=True)
    proposal = workspace.propose([spec], job)
    id = workspace.commit(proposal, job).session
    stored = load_proposal(History(spec.parent), id, spec)
    assert (stored.model_dump(), stored.edits) == (proposal.model_dump(), proposal.edits)
    assert stored.files[0].rules.scope
    workspace.commit(stored.select([2]), Job())
    assert spec.read_text() == "A lable. /@puffin: fix @/\n\nA receipt.\n"


def test_one_operation_edits_creates_moves_and_deletes_and_any_of_its_files_undoes_it(spec):
    old, gone, new, moved = map(Path, ("old.md", "gone.md", "guide/new.md", "guide/moved.md"))
    old.write_text("Old.\n")
    gone.write_bytes(b"\xef\xbb\xbfGone.\r\n")
    gone.chmod(0o640)
    edits = [file_edit(spec, MARKED, ("lable", "label")), FileEdit.create(new, "New.\n")]
    edits += [FileEdit.move(old, moved, "Old.\n"), FileEdit.delete(gone, "\ufeffGone.\r\n")]
    workspace = Workspace()
    assert workspace.commit(Proposal(kind="apply", files=tuple(map(FileProposal.of, edits))), Job()).written
    assert (new.read_text(), moved.read_text(), old.exists(), gone.exists()) == ("New.\n", "Old.\n", False, False)
    moved.write_text("Old. Typed.\n")
    workspace.history.undo(new)
    assert (spec.read_text(), old.read_text(), Path("guide").exists()) == (MARKED, "Old. Typed.\n", False)
    assert (gone.read_bytes(), gone.stat().st_mode & 0o777) == (b"\xef\xbb\xbfGone.\r\n", 0o640)


def test_a_clash_in_one_file_leaves_them_all(spec):
    other = Path("other.md")
    other.write_text("A ticket.\n")
    edits = [file_edit(spec, MARKED, ("lable", "label")), file_edit(other, "A reciept.\n", ("reciept", "receipt"))]
    outcome = Workspace().commit(Proposal(kind="apply", files=tuple(map(FileProposal.of, edits))), Job())
    assert (outcome.status, spec.read_text(), other.read_text()) == ("failed", MARKED, "A ticket.\n")


def test_an_edit_that_an_editor_saves_on_top_of_is_reported_as_written(spec, monkeypatch):
    rename = os.replace

    def rename_then_save(source, target):
        rename(source, target)
        if Path(target) == spec:
            spec.write_text(spec.read_text() + "\nTyped.\n")

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", rename_then_save)
        outcome = Workspace().process([spec], Job())
    assert (outcome.status, outcome.written) == ("done", True)
    assert "Another program saved" in outcome.notes[0]
    Workspace().history.undo(spec)
    assert spec.read_text() == MARKED + "\nTyped.\n"


def test_a_fault_of_docedits_own_is_not_logged_as_a_cancel(spec, monkeypatch):
    monkeypatch.setattr(Model, "complete", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        Workspace().process([spec], Job())
    (logged,) = Workspace().history.log(spec)
    assert (logged.state, "ZeroDivisionError" in logged.outcome.error) == ("failed", True)


def test_a_cloned_history_reaches_nothing_outside_its_project(spec, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "spec.md"
    outside.write_text(FIXED)
    workspace = Workspace()
    workspace.process([spec], Job())
    staged = outside.with_name(staged_name(spec))
    staged.write_text("Another run's.")
    name = os.fsencode(os.path.relpath(outside))
    with closing(sqlite3.connect(".docedit/history.db")) as database, database:
        database.execute("UPDATE documents SET path = ?", (name,))
        database.execute("UPDATE parts SET old_path = ?1, new_path = ?1", (name,))
        database.execute("INSERT INTO journal SELECT new_path, before, after, NULL, 1, 1 FROM parts")
    with pytest.raises(DoceditError, match="outside the project"):
        workspace.history.entry(spec, 1)
    with pytest.raises(DoceditError, match="outside the project"):
        workspace.history.undo(spec.parent)
    workspace.history.prune(spec, None, 0)
    assert (outside.read_text(), staged.exists()) == (FIXED, True)


def staged_name(path):
    return Replacement(path, "", "")._staged.name


def test_partial_keeps_what_fits_and_says_what_does_not(spec):
    spec.write_text("one\n\ntwo\n\nthree\n")
    changes = op("replace", "one", "1"), op("delete", "zebra"), op("replace", "two", "```"), op("replace", "three", "3")
    outcome = Workspace().apply([spec], reply(*changes), Job(partial=True))
    assert spec.read_text() == "1\n\ntwo\n\n3\n"
    refusals = [(problem.kind, problem.changes) for problem in outcome.problems if problem.severity != "warning"]
    assert refusals == [("absent", (2,)), ("open fence", (3,))]


def test_a_reply_that_names_its_prompt_is_numbered_as_that_prompt_was(spec):
    workspace = Workspace()
    spec.write_text("A lable.\n\nA reciept.\n")
    first, _ = workspace.prompt([spec], Job(instruction="fix the label"))
    workspace.prompt([spec], Job(instruction="fix the receipt"))
    answer = {"request": re.search(r'"request": "(\w+)"', first)[1], "changes": [op("replace", "lable", "label")]}
    outcome = workspace.apply([spec], json.dumps(answer), Job())
    assert [(marker.instruction, marker.status) for marker in outcome.markers] == [("fix the label", "done")]
