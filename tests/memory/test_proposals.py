import json

import pytest

from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.learn import approval
from docedit.memory.learn.extractor import plan_reading, read_sessions
from docedit.memory.sessions.queries import count_unread
from docedit.models.base import Completion, CutOffError, Usage
from docedit.project.settings import Settings
from tests.memory.conftest import entry

SAID = "Fix this. We always use British spelling."
GOOD = entry("Use British spelling", "we always use british spelling")


class Scripted:
    name = "scripted"

    def __init__(self, reply, small=False):
        self.reply, self.small, self.prompts = reply, small, []

    def window(self):
        return None

    def complete(self, request, on_progress):
        self.prompts.append(request.as_text())
        return Completion(json.dumps(self.reply), Usage())


def read_inbox(desk, model, **settings):
    settings = Settings(**settings)
    plan = desk.memory.read(plan_reading, model, settings)
    results = [result for _, result in read_sessions(desk.project, plan, model, settings, print)]
    desk.memory.refresh()
    assert plan.calls == len(model.prompts)
    return results


@pytest.mark.parametrize(
    "fault",
    [{"quote": "Switched to tabs"}, {"quote": "never said"}, {"confidence": 0.7}, {"valid_until": "x"}, {"fact": []}],
)
def test_unsound_proposals_are_dropped(desk, fault):
    assert desk.say(SAID, GOOD | fault, None, "text") == 0
    assert desk.say(SAID, GOOD) == 1


@pytest.mark.parametrize(("recalled", "reinforced"), [((), 1), (("1",), 0)])
def test_a_repeat_reinforces_unless_it_was_recalled(desk, recalled, reinforced):
    desk.add("Use British spelling.")
    assert desk.say(SAID, GOOD, recalled=recalled) == 0
    assert desk.memory.read(vault.get, "1").reinforced == reinforced


def test_secrets_are_neither_stored_nor_sent(desk):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    desk.say(f"Our token is {token}, password = hunter2xyz!", entry(f"Token: {token}", "Our token is"))
    desk.add(f"Deploy with {token}")
    read_inbox(desk, model := Scripted({"remember": []}))
    everything = desk.stored_bytes().decode("latin-1") + model.prompts[0].lower()
    assert "our token is" in everything
    assert token.lower() not in everything and "hunter2" not in everything


def test_earlier_corrections_are_shown_and_a_long_session_is_bounded(desk):
    desk.say("Change utilise to use")
    desk.say("Again, change utilise. " + "filler " * 50_000)
    assert read_inbox(desk, model := Scripted({"remember": []}))[-1].shortened
    assert "Change utilise to use" in model.prompts[1] and len(model.prompts[1]) < 10_000


def test_a_small_model_only_sorts_sentences(desk):
    desk.say("Make this shorter. We always use British spelling.")
    read_inbox(desk, Scripted({"1": {"kind": "task"}, "2": {"kind": "rule", "topic": "writing"}}, small=True))
    assert [(item.text, item.category) for item in desk.waiting()] == [(SAID[10:], "writing_style")]


def test_a_run_over_many_files_is_one_session_and_one_call(desk):
    for number in range(1, 97):
        desk.say(SAID, number=number, file=f"{number}.md", run="one")
    assert len(list(desk.folder.glob("sessions/*"))) == len(read_inbox(desk, Scripted({"remember": [GOOD]}))) == 1
    assert len(desk.recall("add a row", file="96.md")) == 1


def test_a_run_that_is_stored_in_parts_is_one_call_too(desk, monkeypatch):
    monkeypatch.setattr("docedit.memory.edits._MOST_EDITS", 2)
    for number in range(1, 6):
        desk.say(SAID, number=number, file=f"{number}.md", run="one")
    assert len(list(desk.folder.glob("sessions/*"))) == 3
    assert len(read_inbox(desk, Scripted({"remember": [GOOD]}))) == 1
    assert desk.memory.read(count_unread) == 0


def test_a_reply_has_no_cap_of_ours_and_one_that_was_cut_off_is_not_paid_for_again(desk):
    class CutOff(Scripted):
        def complete(self, request, on_progress):
            assert request.max_tokens is None
            raise CutOffError("cut off", super().complete(request, on_progress))

    desk.say(SAID)
    assert "cut off" in read_inbox(desk, CutOff({}))[0].problem
    assert read_inbox(desk, CutOff({})) == []
    assert read_inbox(desk, Scripted({"remember": [GOOD]}), max_output_tokens=9000)[0].proposed == 1


def test_a_models_verdict_on_a_repeat_or_a_conflict_is_only_shown(desk):
    desk.add("Spell as in London")
    desk.add("Follow Webster")
    desk.say(SAID)
    read_inbox(desk, Scripted({"remember": [GOOD | {"repeats": "1", "contradicts": "2"}]}))
    [proposal] = desk.memory.read(approval.waiting)
    assert ([item.id for item in proposal.repeats], [item.id for item in proposal.contradicts]) == (["1"], ["2"])
    desk.memory.write(approval.approve, proposal.id)
    assert (len(desk.memory.read(vault.in_force)), len(desk.memory.read(item_service.conflicts))) == (3, 1)


TWO_RULES = "From now on please put the units after every number, and avoid jargon."


@pytest.mark.parametrize("verdict", ["reject", "forget"])
@pytest.mark.parametrize(
    ("said", "quote", "returns"),
    [
        (TWO_RULES, "the units after", False),
        (TWO_RULES, "now on please put the units", False),
        (f"Fix the table. {TWO_RULES.upper()}", "units after every number and", False),
        ("Fix it and put the units after every number", "units after every number", False),
        (TWO_RULES, "avoid jargon", True),
        ("Never put the units after every number", "Never put the units after every number", True),
    ],
)
def test_refused_words_do_not_return_in_another_cut(desk, verdict, said, quote, returns):
    desk.say(TWO_RULES, entry("Units follow numbers", "put the units after every number"))
    if verdict == "reject":
        desk.memory.write(approval.reject, 1)
    else:
        desk.forget(desk.memory.write(approval.approve, 1).item)
    assert desk.say(said, entry("Worded in another way", quote), number=2) == returns
    assert any("another way" in note for note in desk.recall("edit", file="a.md")) == returns


def test_a_statement_holds_only_on_the_files_whose_edit_stands(desk):
    for number, file in enumerate(("a.md", "b.md"), 1):
        desk.say(TWO_RULES, entry("Avoid jargon", "avoid jargon"), number=number, file=file, run="one")

    def standing():
        [proposal] = desk.memory.read(approval.waiting)
        return [file for file in ("a.md", "b.md") if desk.recall("edit", file=file)], proposal.withdrawn

    desk.undo("1")
    assert standing() == (["b.md"], False)
    desk.undo("2", "rejected")
    assert standing() == ([], True)
    desk.undo("1", "redone")
    assert standing() == (["a.md"], False)


@pytest.mark.parametrize("then", ["nothing", "undo", "say the old fact again"])
def test_a_waiting_correction_goes_with_the_fact_while_it_is_the_users_last_word(desk, then):
    desk.add("Ana owns billing")
    desk.say("No, Bo took that over", entry("Bo took over the invoices", "Bo took that over", contradicts="1"))
    if then == "undo":
        desk.undo("1")
    elif then != "nothing":
        desk.add("Ana owns billing")
    [note] = desk.recall("edit", file="other.md")
    assert ("Bo took over" in note) == (then == "nothing")


def test_an_agents_correction_is_not_sent_as_the_users(desk):
    desk.add("The refund window is 30 days")
    desk.memory.create(approval.add_from_agent, entry("The refund window is 14 days", ""), 0.5)
    assert desk.recall("edit", file="a.md") == ["The refund window is 30 days"]
