"""Steps that every feature shares. They run the real `docedit` command against a scripted server."""

import io
import json
import re
import time

import pexpect
import pytest
from pytest_bdd import given, parsers, then, when

from tests.steps.world import PATIENCE, World, changes, holds, replace, step


@pytest.fixture
def world(tmp_path, home):
    with World(tmp_path) as world:
        yield world


@given(step("a file {name}:"))
@when(step("I save {name}:"))
def a_file(world, name, docstring):
    world.write(name, docstring + "\n")


@given("the model replies:")
@given("the model then replies:")
def model_replies(world, docstring):
    world.script(docstring)


@given(step("the model (?:then )?replaces {find} with {content}"))
def model_replaces(world, find, content):
    world.script(changes(replace(find, content)))


@given(step("the model (?:then )?says {words}"))
def model_says(world, words):
    world.script(words)


@given(step("the model (?:then )?asks {question}"))
def model_asks(world, question):
    world.script(json.dumps({"type": "questions", "questions": [question]}))


@given(parsers.re("I have run `(?P<command>.*)`"))
def have_run(world, command):
    assert world.run(command).returncode in (0, 3), world.output


@when(parsers.re("I run `(?P<command>.*)`"))
def run(world, command):
    world.run(command)


@given(step("I change {old} to {new} in {name}"))
@when(step("I change {old} to {new} in {name}"))
def typing(world, old, new, name):
    world.type(old.replace("\\n", "\n"), new.replace("\\n", "\n"), name)


@when(step("I run the command that it suggests(?: on {file})?(?: with {flag})?"))
def run_suggestion(world, file, flag):
    if suggestion := re.search(r"docedit apply (\S+) (.*)", world.output):
        world.suggestion = suggestion
    world.run(f"docedit apply {file or world.suggestion[1]} {world.suggestion[2]} {flag or ''}")


@then(parsers.parse("the exit status is {status:d}"))
def exit_status(world, status):
    assert world.result.returncode == status, world.output


@then(step("{name} reads:"))
def reads(world, name, docstring):
    assert world.read(name) == docstring + "\n", world.output


@then(step("{name} (?P<verb>contains|does not contain) {text}"))
def contains(world, name, verb, text):
    assert (text in world.read(name)) == (verb == "contains"), world.read(name)


@then(step("{name} is as I left it"))
def untouched(world, name):
    assert (world.folder / name).read_bytes() == world.written[name]


@then(step("the output (?P<verb>says|does not say) {text}"))
def output_says(world, verb, text):
    assert (text in world.output) == (verb == "says"), world.output


@then(step("the output says {text} once"))
def says_once(world, text):
    assert world.output.count(text) == 1, world.output


@then(step("the output says {first} before {second}"))
def says_before(world, first, second):
    assert world.output.index(first) < world.output.index(second), world.output


@then(parsers.re(r"the model was called (?P<count>\d+) times?"))
def calls(world, count):
    assert len(world.requests) == int(count)


@then(step("the model (?P<verb>was|was not) told {text}"))
def was_told(world, verb, text):
    assert (text in world.requests[-1].prompt) == (verb == "was")


@then("the JSON holds:")
def json_holds(world, docstring):
    assert holds(json.loads(world.result.stdout), json.loads(docstring)), world.result.stdout


@when(parsers.re("I run `(?P<command>.*)` in a terminal"))
def run_in_terminal(world, command):
    env = world.env | {"TERM": "xterm"}
    child = pexpect.spawn(command, cwd=world.folder, env=env, encoding="utf-8", timeout=PATIENCE, dimensions=(40, 200))
    child.logfile_read = io.StringIO()
    world.terminal = world.enter_context(child)


@when(parsers.re(r'I see "(?P<shown>[^"]*)"(?: and type "(?P<typed>.*)")?'))
def see(world, shown, typed):
    world.terminal.expect_exact(shown)
    if typed:
        world.terminal.sendline(typed)


@when(step("I type {typed}"))
def type_line(world, typed):
    world.terminal.sendline(typed)


@when("I press Ctrl-C")
def press_ctrl_c(world):
    # Python misses a signal that comes between printing a prompt and starting to read.
    time.sleep(0.2)
    world.terminal.sendintr()


@when("the command ends")
def command_ends(world):
    world.terminal.expect(pexpect.EOF)
    world.ended(world.terminal.wait(), world.terminal.logfile_read.getvalue(), "")
