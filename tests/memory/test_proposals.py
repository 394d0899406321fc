import json

import pytest

from docedit.models.base import Completion, Usage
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
    proposals, settings = desk.memory.proposals, Settings(**settings)
    plan = proposals.plan_reading(model, settings)
    results = [result for _, result in proposals.read_sessions(plan, model, settings, print)]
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
    assert desk.memory.items.get("1").reinforced == reinforced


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
