"""Steps for importing."""

from pathlib import Path

from pytest_bdd import given, scenarios, then

from tests.importers.conftest import Transcript
from tests.steps.world import step

scenarios("capture.feature")


@given("Claude Code keeps its files in a folder of my choice")
def chosen_folder(world, home):
    world.env["CLAUDE_CONFIG_DIR"] = str(home / "chosen")


@given(step("I told Claude Code (?P<where>here|elsewhere) {words}"), target_fixture="transcript")
def told(world, home, where, words):
    path = Path(world.env.get("CLAUDE_CONFIG_DIR", home / ".claude"), "projects/any/first.jsonl")
    transcript = Transcript(world.folder if where == "here" else home, path=path)
    transcript.user(words)
    transcript.says("Understood")
    return transcript


@given("the transcript has a damaged line")
def damaged(transcript):
    transcript.write('{"type": "us\n')


@then("it succeeds without a word")
def silent(world):
    assert (world.result.returncode, world.output) == (0, "")
