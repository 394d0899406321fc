"""A selection is the scope of an instruction, or chooses among the markers."""

import pytest

from docedit.engine.workspace import Workspace
from docedit.job import Job, Selection
from docedit.models.base import Completion, Usage
from docedit.text.changeset import Span
from tests.small.script import ScriptedModel, passage_in
from tests.steps.world import changes, replace

TEXT = "A lable. /@puffin: fix @/\n\nIt has a lable. It prints a reciept. /@puffin: fix @/\n"


class Model:
    name, small, reply = "scripted", False, ""

    def window(self, on_progress):
        return None

    def complete(self, request, on_progress):
        self.asked = request.messages[0].text
        return Completion(self.reply, Usage())


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setattr("docedit.engine.workspace.projects.choose_model", lambda spec, options: model)
    return model


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "spec.md").write_text(TEXT)
    return tmp_path / "spec.md"


def selecting(words, text=TEXT):
    start = text.rindex(words)
    return Selection(text, Span(start, start + len(words)))


def test_an_instruction_changes_the_selected_twin_and_runs_no_marker(spec, model):
    model.reply = changes(replace("lable", "label"))
    spec.write_text("Typed since.\n\n" + TEXT)
    outcome = Workspace().process([spec], Job(instruction="Proofread.", selection=selecting("as a lab")))
    assert outcome.status == "done"
    assert spec.read_text() == "Typed since.\n\n" + TEXT.replace("a lable", "a label")
    assert "\nhas a lable\n" in model.asked
    assert "the marker on line" not in model.asked


def test_a_change_outside_the_selection_is_refused(spec, model):
    model.reply = changes(replace("reciept", "receipt"))
    outcome = Workspace().process([spec], Job(instruction="Proofread.", selection=selecting("It has a lable.")))
    assert "outside the selection" in str(outcome.problems[0])
    assert spec.read_text() == TEXT


def test_a_selected_sentence_goes_with_its_space(spec, model):
    model.reply = changes({"op": "delete", "find": "It has a lable. "})
    Workspace().process([spec], Job(instruction="Shorten.", selection=selecting("It has a lable.")))
    assert spec.read_text() == TEXT.replace("It has a lable. ", "")


def test_without_an_instruction_only_the_selected_marker_runs_or_is_removed(spec, model):
    model.reply = changes(replace("reciept", "receipt", marker=2))
    job = Job(selection=selecting("/@puffin: fix @/"))
    assert Workspace().process([spec], job).written
    assert spec.read_text() == TEXT.replace("reciept. /@puffin: fix @/", "receipt.")
    spec.write_text(TEXT)
    Workspace().clean(spec, job)
    assert spec.read_text() == TEXT.replace("reciept. /@puffin: fix @/", "reciept.")


def test_a_small_model_sees_only_the_selection(spec, model):
    script = ScriptedModel("proofread", "It prints a receipt.")
    model.small, model.complete = True, lambda request, on_progress: script(request)
    Workspace().process([spec], Job(instruction="Proofread this.", selection=selecting("It prints a reciept.")))
    assert spec.read_text() == TEXT.replace("reciept", "receipt")
    assert [passage_in(request) for request in script.requests] == ["It prints a reciept."]


def test_a_long_document_is_sent_with_its_selection(spec, model):
    spec.write_text(text := "".join(f"# Part {n}\n\n{'Some words. ' * 50}\n\n" for n in range(50)) + "A reciept.\n")
    model.reply = changes(replace("reciept", "receipt"))
    job = Job({"budget": 1000}, instruction="Proofread throughout.", selection=selecting("A reciept.", text))
    assert Workspace().process([spec], job).calls == 1
    assert spec.read_text().endswith("A receipt.\n")


def test_a_selection_without_text_is_refused(spec, model):
    outcome = Workspace().process([spec], Job(instruction="Proofread.", selection=selecting("/@puffin: fix @/")))
    assert "holds no text" in outcome.error


def test_what_fits_of_an_instruction_can_be_applied(spec, model):
    model.reply = changes(replace("reciept", "receipt", marker=3), replace("Not in the text", "x", marker=3))
    workspace, job = Workspace(), Job(instruction="Proofread.", selection=selecting("It prints a reciept."))
    failed = workspace.process([spec], job)
    assert failed.remedy == "partial"
    workspace.commit(workspace.saved_proposal(spec, failed.session, Job(partial=True)), Job())
    assert spec.read_text() == TEXT.replace("reciept", "receipt")


def test_answers_go_with_the_instruction_and_its_selection(spec, model):
    model.reply = '{"type": "questions", "questions": ["Which spelling?"]}'
    workspace = Workspace()
    asked = workspace.process([spec], Job(instruction="Proofread.", selection=selecting("has a lable")))
    spec.write_text("Typed since.\n\n" + TEXT)
    model.reply = changes(replace("lable", "label"))
    assert workspace.process(*workspace.history.follow_up(spec, asked.session, ["British"], Job())).status == "done"
    assert "Proofread.\nQ: Which spelling?\nA: British" in model.asked
    assert spec.read_text() == "Typed since.\n\n" + TEXT.replace("has a lable", "has a label")


def test_a_rejected_change_does_not_return_as_its_repeat(site):
    site.write({"a.md": "Ten files.\n", "b.md": "Ten files.\n"})
    both = [replace("Ten", "Nine", file=name, marker=1) for name in ("a.md", "b.md")]
    reply = changes(*both, replace("Ten", "Nine", file="./b.md"))
    job = Job(instruction="Nine.", reach=[site.root])
    Workspace().apply([], reply, job, approve=lambda proposal: proposal.select([1]))
    assert [site.read(name) for name in ("a.md", "b.md")] == ["Nine files.\n", "Ten files.\n"]
