import json

from pytest_bdd import given, scenarios, then, when

from tests.steps.world import step

scenarios("losses.feature")


@given(step("the model (?:then )?finds that {old} has become {new}"))
def finds(world, old, new):
    world.script(json.dumps({"findings": [{"number": 1, "kind": "changed", "old": old, "new": new, "why": "Not so"}]}))


@given(step("the model then corrects the passage to {text}"))
def corrects(world, text):
    world.script(json.dumps({"passages": [{"number": 1, "text": text, "reason": ""}]}))


@when(step("I check {new} against {old} strictly, naming the model"))
def check(world, new, old):
    world.run(f"docedit check {old} {new} --strict --model {world.server.spec}")


@then(step(r"the model (?P<verb>was|was not) sent {text} in call (?P<call>\d)"))
def was_sent(world, verb, text, call):
    assert (text in world.requests[int(call) - 1].prompt) == (verb == "was")
