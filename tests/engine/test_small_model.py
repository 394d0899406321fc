"""A small model's edits wait for a yes."""

import pytest

from docedit.engine.workspace import Workspace
from docedit.job import Job
from docedit.models.base import CutOffError
from tests.memory.conftest import Desk
from tests.small.script import ScriptedModel

MARKED = "It prints a reciept. /@puffin: fix the typo @/\n"


class SmallModel:
    name, small, cut_off, reading = "local", True, False, "proofread"

    def __init__(self):
        self._script = ScriptedModel(self.reading, "It prints a receipt.")

    def complete(self, request, on_progress):
        completion = self._script(request)
        if self.cut_off:
            raise CutOffError("Cut off.", completion)
        return completion


@pytest.fixture
def spec(tmp_path, monkeypatch):
    monkeypatch.setattr("docedit.engine.workspace.projects.choose_model", lambda spec, options: SmallModel())
    (tmp_path / "spec.md").write_text(MARKED)
    return tmp_path / "spec.md"


@pytest.mark.parametrize(
    ("yes", "status", "text"), [(True, "done", "It prints a receipt.\n"), (False, "rejected", MARKED)]
)
def test_the_edit_is_shown_and_written_only_on_a_yes(spec, yes, status, text):
    shown, progress = [], []

    def confirm(proposal):
        assert proposal.needs_review
        shown.append((proposal.edits[0].before, proposal.edits[0].after))
        return proposal.select(proposal.numbers if yes else ())

    assert Workspace().process([spec], Job(on_event=progress.append), confirm).status == status
    assert shown == [(MARKED, "It prints a receipt.\n")]
    assert spec.read_text() == text
    assert ["--model" in one.activity for one in progress if one.notice] == [True]


def test_a_folder_shares_its_jargon_and_a_word_is_asked_about_once(spec):
    pages = {"a.md": "A lable on the kiosc.\n", "b.md": "The kiosc has a tabel.\n", "c.md": "Run `tabel` now.\n"}
    spec.unlink()
    (spec.parent / ".docedit").mkdir()
    for name, text in pages.items():
        (spec.parent / name).write_text(text)
    workspace, job = Workspace(), Job(instruction="fix the typos")
    script = ScriptedModel("proofread", lambda text: text.replace("lable", "label").replace("tabel", "table"))
    workspace.model(workspace.settings(spec, job))._script = script
    workspace.process_all(workspace.plan([spec.parent], job), job, 1, lambda outcome: None)
    assert {name: (spec.parent / name).read_text() for name in pages} == pages | {"a.md": "A label on the kiosc.\n"}
    assert script.weighed == {"A lable on the kiosc."}


def test_a_cut_off_declines_the_marker(spec, monkeypatch):
    monkeypatch.setattr(SmallModel, "cut_off", True)
    assert [marker.status for marker in Workspace().process([spec], Job()).markers] == ["declined"]
    assert spec.read_text() == MARKED


@pytest.mark.parametrize(
    ("text", "reading", "is_read"),
    [
        ("It prints a reciept. /@puffin: Remember: fix the typo @/\n", "style", True),
        ("- b\n- a\n/@puffin: sort the list @/\n", "sort; name; ascending", False),
    ],
)
def test_a_memory_is_reported_as_used_only_if_the_model_read_it(spec, monkeypatch, text, reading, is_read):
    monkeypatch.setattr(SmallModel, "reading", reading)
    asked, complete = [], SmallModel.complete
    monkeypatch.setattr(SmallModel, "complete", lambda *given: asked.append(given[1].as_text()) or complete(*given))
    Desk(spec.parent).add("Use British spelling", category="writing_style")
    spec.write_text(text)
    outcome = Workspace().process([spec], Job())
    assert outcome.status == "done"
    assert ("1: Use British spelling" in outcome.memories) == is_read
    assert any("Use British spelling" in request and "Note: fix" in request for request in asked) == is_read
