"""Steps for memory."""

import json

from pytest_bdd import given, scenarios

from tests.memory.conftest import entry
from tests.steps.world import changes, replace, step

scenarios("memory.feature")


@given(step("the model then proposes {fact} from my words {quote}"))
def proposes(world, fact, quote):
    world.script(json.dumps({"remember": [entry(fact, quote)]}))


@given(step("the model edits, and proposes {fact} from my words {quote}"))
def edits_and_proposes(world, fact, quote):
    world.script(changes(replace("red", "blue"), remember=[entry(fact, quote)]))


@given(step("my editor turns {old} into {new}"))
def editor(world, old, new):
    world.env["EDITOR"] = f"sed -i.bak s/{old}/{new}/"
