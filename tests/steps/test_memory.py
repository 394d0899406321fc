"""Steps for memory."""

import json
import signal
import threading

from pytest_bdd import given, scenarios, then, when

from tests.memory.conftest import Desk, entry, git
from tests.models.loopback import Silence
from tests.steps.world import PATIENCE, changes, replace, step

scenarios("memory.feature", "memory_corrections.feature")


@given(step("the model then proposes {fact} from my words {quote}"))
def proposes(world, fact, quote):
    world.script(json.dumps({"remember": [entry(fact, quote)]}))


@given(step("the model edits, and proposes {fact} from my words {quote}"))
def edits_and_proposes(world, fact, quote):
    world.script(changes(replace("red", "blue"), remember=[entry(fact, quote)]))


@given(step("my editor turns {old} into {new}"))
def editor(world, old, new):
    world.env["EDITOR"] = f"sed -i.bak '$s/{old}/{new}/'"


@when(step("I interrupt `(?P<command>.*)` while the model reads"))
def interrupt(world, command):
    called = threading.Event()
    world.script(lambda request: called.set() or Silence())
    world.script(json.dumps({"remember": []}))
    child = world.start(command)
    assert called.wait(PATIENCE)
    child.send_signal(signal.SIGINT)
    world.finish(child)


@given(step("the repository tracks {names}"))
def tracks(world, names):
    git(world.folder, "init")
    git(world.folder, "add", "--force", *names.split())


@then("git would add nothing private")
def nothing_private(world):
    assert (world.folder / ".docedit/history.db").exists()
    assert git(world.folder, "ls-files", "--others", "--exclude-standard", ".docedit") == ""


@then(step("no file of the memory holds {word}"))
def held_nowhere(world, word):
    assert Desk(world.folder).files_holding(word) == set()
