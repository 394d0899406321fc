import json
import shlex
import sys
from pathlib import Path

from pytest_bdd import given, parsers, scenarios, when

from tests.steps.world import step

scenarios("proofreading.feature")


@given(step("the embedded model would write {new} for {old} and {second_new} for {second_old}"))
def scripted_weights(world, new, old, second_new, second_old):
    world.env |= {"FIXES": json.dumps({old: new, second_old: second_new}), "PYTHONPATH": str(Path(__file__).parents[2])}


@when(parsers.re("I run `docedit (?P<arguments>.*)` with it"))
def run_with_it(world, arguments):
    world.run(f"{shlex.quote(sys.executable)} -m tests.page.small_model {arguments}")
