"""Steps for typing during a call, undo and watch."""

import json
import signal
import sqlite3
import threading
from contextlib import closing
from itertools import count
from queue import Queue

from pytest_bdd import given, scenarios, then, when

from tests.models.loopback import Refuse
from tests.steps.world import PATIENCE, changes, replace, step

scenarios("typing.feature", "undo.feature", "watch.feature")

_probes = count()


@given(step("while the model replaces {find} with {content}, I change {old} to {new}"))
def typing_during_the_call(world, find, content, old, new):
    def reply(request):
        world.type(old, new)
        return changes(replace(find, content))

    world.script(reply)


@given(step(r"while the model fixes {first} for marker 1 and {second} for marker (?P<n>\d), I change {old} to {new}"))
def typing_beside_two_changes(world, first, second, n, old, new):
    def reply(request):
        world.type(old, new)
        return changes(replace(first, "receipt", marker=1), replace(second, "nine", marker=int(n)))

    world.script(reply)


@when(step("two runs replace {first} with {one} and {second} with {two} at the same moment"))
def two_runs(world, first, one, second, two):
    both_have_read = threading.Barrier(2, timeout=PATIENCE)
    world.script(lambda request: changes(replace(*[(first, one), (second, two)][both_have_read.wait()])))
    for child in [world.start("docedit process spec.md -i edit") for _ in range(2)]:
        assert world.finish(child).returncode == 0


@given("the history has lost its copies of the text")
def lose_snapshots(world):
    with closing(sqlite3.connect(world.folder / ".docedit/history.db")) as database, database:
        database.execute("DELETE FROM texts")


def git_files(world):
    return {path: path.read_bytes() for path in (world.folder / ".git").rglob("*") if path.is_file()}


@given(step("the folder is a git repository with {name} staged"), target_fixture="git_state")
def repository(world, name):
    world.run("git init -q")
    assert world.run(f"git add {name}").returncode == 0
    return git_files(world)


@then("git's own files are unchanged, and it sees nothing of docedit")
def git_untouched(world, git_state):
    assert git_files(world) == git_state
    assert world.run("git status --porcelain").stdout == "A  spec.md\n"


@given("the model's server refuses the first request")
def refuses(world):
    world.script(Refuse(401))


@given(step("docedit is watching {folder}"))
def watching(world, folder):
    world.watcher = world.start(f"docedit watch {folder} --quiet-time 0.2 --json")
    world.watched, world.reports = folder, Queue()
    assert b"Watching" in world.watcher.stderr.readline()
    lines = world.watcher.stdout
    threading.Thread(target=lambda: [world.reports.put(json.loads(line)) for line in lines], daemon=True).start()


@when(step("the watcher reports {status}"))
def reports(world, status):
    report = world.reports.get(timeout=PATIENCE)
    assert report["status"] == status, report


@when("the watcher has caught up")
def caught_up(world):
    """Files are looked at in the order that they fell quiet, so a report on a later one covers those before it."""
    for _ in range(2):
        name = f"{world.watched}/probe-{next(_probes)}.md"
        world.write(name, b"\xff")
        assert world.reports.get(timeout=PATIENCE)["file"] == name


@when(step("my editor saves {name} by rename, changing {old} to {new}"))
def save_by_rename(world, name, old, new):
    world.write(f"{name}~", world.read(name).replace(old, new))
    (world.folder / f"{name}~").replace(world.folder / name)


@when("I stop the watcher")
def stop(world):
    world.watcher.send_signal(signal.SIGINT)
    world.ended(world.watcher.wait(PATIENCE), "", world.watcher.stderr.read().decode())
