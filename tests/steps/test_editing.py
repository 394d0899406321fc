"""Steps for processing, files, markers, questions and review."""

import os
import re
import shlex
import stat
import sys

from pytest_bdd import given, parsers, scenarios, then, when

from tests.models.loopback import Say
from tests.steps.world import changes, replace, step, unescaped

scenarios("processing.feature", "files.feature", "markers.feature")
scenarios("questions.feature", "review.feature", "reports.feature")


def python(code):
    return shlex.join([sys.executable, "-c", code])


@given(step("a model from {provider} that replaces {find} with {content}"))
def provider_replaces(world, provider, find, content):
    reply = changes(replace(find, content))
    if provider == "command":
        world.env["DOCEDIT_MODEL"] = "command:" + python(
            f"import sys; assert {find!r} in sys.stdin.read(); print({reply!r})"
        )
    else:
        world.script(reply, provider)


@given("every reply of the model runs into the output limit")
def always_cut_off(world):
    world.script(Say(changes(replace("reciept", "receipt")), ending="cut off"))


@given("no model is named any more")
def no_model(world):
    del world.env["DOCEDIT_MODEL"]


@given(step("my editor turns {old} into {new}"))
def editor(world, old, new):
    edit = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    world.env["EDITOR"] = python(edit)


@given(step("{name} holds the bytes {text}"))
def write_bytes(world, name, text):
    world.write(name, unescaped(text))


@then(step("{name} holds the bytes {text}"))
def has_bytes(world, name, text):
    assert (world.folder / name).read_bytes() == unescaped(text), world.output


@given(step("{name} has the mode 640, a hard link {hard} and a symbolic link {soft}"))
def links(world, name, hard, soft):
    (world.folder / name).chmod(0o640)
    (world.folder / hard).hardlink_to(world.folder / name)
    (world.folder / soft).symlink_to(name)


@then(step("{name} still has the mode 640 and the symbolic link {soft}"))
def links_survive(world, name, soft):
    assert stat.S_IMODE((world.folder / name).stat().st_mode) == 0o640
    assert str((world.folder / soft).readlink()) == name


@given(step("a file {name} that is (?P<fault>.*)"))
def faulty_file(world, name, fault):
    if fault != "missing":
        more = {"read-only": b"", "Latin-1": b"caf\xe9", "too large": b"x" * 21_000_000}[fault]
        world.write(name, b"/@puffin: edit @/\n" + more)
    if fault == "read-only":
        (world.folder / name).chmod(0o444)


@when(step("I process {name} into a closed pipe"))
def closed_pipe(world, name):
    reading, writing = os.pipe()
    os.close(reading)
    child = world.start(f"docedit process {name}", stdout=writing)
    os.close(writing)
    world.finish(child)


@when(step("I ask bash to complete {line}"))
def complete(world, line):
    script = f'eval "$(docedit completion bash)"; COMP_WORDS=({line}); COMP_CWORD=1; _docedit_completion docedit'
    world.run(shlex.join(["bash", "-c", script + '; echo "${COMPREPLY[@]}"']))


@when("I set NO_COLOR")
def no_colour(world):
    world.env["NO_COLOR"] = "1"


@then("the diff is in colour")
def in_colour(world):
    assert re.search(r"\x1b\[31m\S*reciept\S*\x1b\[32m\S*receipt", world.output), world.output


@then("the output holds no escape character")
def no_escape(world):
    assert "\x1b" not in world.output


@then(parsers.parse('"{name}" went to the model whole, between lines that it does not hold'))
def delimited(world, name):
    sent = re.search(rf'BEGIN REFERENCE "{name}" (\[\w+\])\n(.*?)END \1', world.requests[0].prompt, re.DOTALL)
    assert sent[2] == world.read(name)
