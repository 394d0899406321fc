"""Steps for text that the model moves."""

from pytest_bdd import given, scenarios

from tests.steps.world import changes, step

scenarios("moving_text.feature")


@given(step("while the model moves {heading} to the end of {file}, I change {old} to {new}"))
def typing_during_a_move(world, heading, file, old, new):
    def reply(request):
        world.type(old.replace("\\n", "\n"), new.replace("\\n", "\n"))
        return changes({"op": "move_section", "heading": heading, "to_file": file, "anchor": ""})

    world.script(reply)
