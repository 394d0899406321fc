import re

from pytest_bdd import scenarios, then

from tests.steps.world import step

scenarios("help.feature")


@then(step("the help's first commands are {names}, under {heading}"))
def first_commands(world, names, heading):
    first = world.result.stdout.partition("Options:")[2].split("\n\n")[1]
    assert first.startswith(f"{heading}:\n")
    assert re.findall(r"(?m)^  (\w+)", first) == names.split(", ")
