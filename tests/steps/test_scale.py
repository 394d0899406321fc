"""Steps for long documents, references and folders."""

import json
import re
import signal
import threading

from pytest_bdd import given, parsers, scenarios, then, when

from docedit.project.folder import user_folder
from tests.models.loopback import Say, Silence
from tests.steps.world import PATIENCE, changes, replace, step, unescaped

scenarios("long_documents.feature", "projects.feature", "folders.feature", "several_files.feature")

CHAPTERS = [f"## Chapter {number}\n\n" + " ".join([f"Rule {number} applies."] * 260) for number in range(10)]


@given(step(r"{name} has (?P<count>\d+) sections, and {marker} in section (?P<home>\d+)"))
def long_file(world, name, count, marker, home):
    filler = "Plain words fill the rest of this line.\n" * 26
    sections = (
        f"## Topic {number}\n\nFact {number}. Its color is red.{f' {marker}' * (number == int(home))}\n{filler}"
        for number in range(int(count))
    )
    world.write(name, "# Manual\n\n" + "\n".join(sections))


@given(step(r"{name} is one section of (?P<count>\d+) paragraphs, with {marker}"))
def long_section(world, name, count, marker):
    paragraphs = (f"Fact {number}. Its color is red, and plain words fill the rest.\n" for number in range(int(count)))
    world.write(name, f"# Manual\n\n{marker}\n\n" + "\n".join(paragraphs))


@given(step(r"(?P<count>\d+) more pages in {folder}"))
def more_pages(world, count, folder):
    for number in range(int(count)):
        world.write(f"{folder}/page-{number}.md", f"# Page {number}\n\nPlain words.\n")


@given(step("a file {name} of 500,000 characters on uploads"))
def huge_file(world, name):
    world.write(name, "".join(f"## Upload {number}\n\n{'It uploads. ' * 40}\n\n" for number in range(1000)))


@then(step("there is no file {name}"))
def absent(world, name):
    assert not (world.folder / name).exists()


@given(step("the model finds nothing to do in (?:files|parts) without {word}"))
def declines_elsewhere(world, word):
    usual = world.replies.pop()
    declined = changes(markers=[{"marker": 1, "status": "declined", "reply": "Nothing of the kind is here."}])
    world.script(lambda request: usual if f"]\n{word}" in request.turns[1].rpartition("BEGIN DOC")[2] else declined)


@then(step("the request is under 5% of {name}"))
def small_request(world, name):
    (request,) = world.requests
    assert len(world.written[name]) > 2_000_000
    assert len(json.dumps(request.body)) < 0.05 * len(world.written[name])


@given(step("the model asks for a sweep, and turns {old} into {new} in each part"))
def sweeps(world, old, new):
    def reply(request):
        if "BEGIN OUTLINE" in request.prompt:
            return changes(markers=[{"marker": 1, "status": "sweep"}])
        quotes = re.findall(rf"Fact \d+\. Its {old}", request.prompt)
        return changes(*(replace(quote, quote.replace(old, new)) for quote in quotes))

    world.script(reply)


@given("every later reply runs into the output limit")
@given("the first reply of the model runs into the output limit")
def cut_off_once(world):
    world.script(Say('{"changes": [', ending="cut off"))


@given("the model runs into its output limit unless it writes ten chapters one at a time")
def writes_in_parts(world):
    cut_off_once(world)
    for chapter in CHAPTERS:
        status = {"marker": 1, "status": "done" if chapter == CHAPTERS[-1] else "more"}
        world.script(changes({"op": "insert_at_marker", "content": chapter, "marker": 1}, markers=[status]))


@then(step("{name} holds the ten chapters in order"))
def chapters(world, name):
    assert world.read(name) == "\n\n".join(CHAPTERS) + "\n"
    assert len(world.read(name)) > 40_000


@given(step("a project {name} with a hidden file, an ignored file and a link that leads out"))
def project(world, name):
    for file, text in {".git/HEAD": "", ".env": "KEY=1", ".gitignore": "ignored.md", "ignored.md": "x"}.items():
        world.write(f"{name}/{file}", text)
    (world.folder / name / "link.md").symlink_to("../notes/api.md")


@given(parsers.parse("{count:d} files with a marker, and a model that {manner}"), target_fixture="called")
def many_files(world, count, manner):
    everyone, called = threading.Barrier(count, timeout=PATIENCE), threading.Event()
    for number in range(count):
        world.write(f"many/{number}.md", "old /@puffin: update @/\n")

    def reply(request):
        called.set()
        if manner == "never answers":
            return Silence()
        everyone.wait()
        return changes(replace("old", "new"))

    world.replies[:] = [reply]
    return called


@when(parsers.re("I interrupt `(?P<command>.*)` during the calls"))
def interrupt(world, command, called):
    child = world.start(command)
    assert called.wait(PATIENCE)
    child.send_signal(signal.SIGINT)
    world.finish(child)


@when(step("I pipe {text} through `(?P<command>.*)`"))
def pipe(world, text, command):
    world.run(command, unescaped(text))


@given("the pipe's log cannot be written")
def unwritable_log():
    (user_folder() / "pipe.log").mkdir(parents=True)


@then(step("the pipe's log says {text}"))
def log_says(text):
    assert text in (user_folder() / "pipe.log").read_text()


@then(step("standard output is exactly {text}"))
def exactly(world, text):
    assert world.result.stdout.encode(errors="surrogateescape") == unescaped(text)
