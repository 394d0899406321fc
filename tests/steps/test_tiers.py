"""Steps for tiers, patterns and vaults."""

import json

from pytest_bdd import given, scenarios, when

from tests.memory.conftest import Desk, ran
from tests.steps.world import step

scenarios("tiers.feature")


@given(step(r"I have worked (?P<count>\d+) sessions? in which the agent ran {command}"))
def worked(world, count, command):
    desk = Desk(world.folder)
    for number in range(1, int(count) + 1):
        desk.session(f"Tidy the kiosk {number}", ran(command))


@given(step("the model sums each session up as {summary} about {topic}"))
def sums_up(world, summary, topic):
    world.script(json.dumps({"remember": [], "summary": summary, "topics": [topic]}))


@given(step("the projects {first} and {second} in the vault {shared}, and {third} in the vault {other}"))
def projects(world, first, second, shared, third, other):
    for name, vault in ((first, shared), (second, shared), (third, other)):
        world.write(f"{name}/a.md", "The colour is red.\n")
        run_in(world, f"docedit memory init --vault {vault}", name)
        assert world.result.returncode == 0, world.output


@when(step("I run `(?P<command>.*)` in the project {name}"))
def run_in(world, command, name):
    top = world.folder
    world.folder = top / name
    world.run(command)
    world.folder = top
