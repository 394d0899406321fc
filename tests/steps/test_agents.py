"""Steps for coding agents. The agent is the MCP SDK's client."""

import json

import pytest
from pytest_bdd import given, parsers, scenarios, then, when

from tests.agents.conftest import connected, run_hook, snapshot, with_stand_ins, write_transcript
from tests.steps.world import changes, replace, step

scenarios("agents.feature")


@pytest.fixture(autouse=True)
def home_at_first(world, home):
    with_stand_ins(world, home)
    return snapshot(home)


@pytest.fixture
def agent(world):
    return world.enter_context(connected(world.folder, world.env))


@when("my agent lists the markers")
def lists_markers(agent):
    agent.call("list_markers")


@when(step("my agent replaces {find} with {content} in {name}"))
def replaces(agent, find, content, name):
    agent.call("apply", file=name, reply=changes(replace(find, content)))


@when(step("my agent undoes its edit of {name}"))
def undoes(agent, name):
    agent.data("undo", file=name, id=agent.result.structured_content["session"])


@when(step("my agent proposes {fact}"))
def proposes(agent, fact):
    agent.call("propose", fact=fact)


@when(step("my agent recalls {query}"))
def recalls(agent, query):
    agent.call("recall", query=query)


@then(step("my agent is (?P<verb>told|not told|refused with) {text}"))
def is_told(agent, verb, text):
    assert (agent.result.is_error, text in agent.text) == (verb == "refused with", verb != "not told"), agent.text


@then("my home is as it was")
def home_untouched(home, home_at_first):
    assert snapshot(home) == home_at_first


@when("Claude Code saves a setting")
def saves_setting(home):
    (home / ".claude.json").write_text('{"theme": "dark"}')


@then("that setting stands beside docedit's server")
def setting_stands(home):
    saved = json.loads((home / ".claude.json").read_text())
    assert (saved["theme"], list(saved["mcpServers"])) == ("dark", ["docedit"])


@when(step(r"(?P<count>\d+) Claude Code sessions end in which I said {words}"))
def sessions_end(world, home, count, words):
    for number in range(int(count)):
        transcript = write_transcript(home / ".claude", world.folder, words, name=f"session-{number}")
        run_hook(world, home, "SessionEnd", transcript_path=str(transcript))


@when("a Claude Code session starts")
def session_starts(world, home):
    run_hook(world, home, "SessionStart")


@given(step("my crontab holds {job}"), target_fixture="my_job")
def crontab_holds(home, job):
    (home / "crontab").write_text(job + "\n")
    return job


@then(parsers.parse("my crontab holds my job and {count:d} of docedit's"))
def crontab_then_holds(home, my_job, count):
    mine, *others = (home / "crontab").read_text().splitlines()
    assert (mine, ["memory import --quiet" in line for line in others]) == (my_job, [True] * count)
