"""A project that release 3f2a046 left behind, with what its `docedit show --json` said. It is never regenerated."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.steps.world import World, holds


def load_fixture(name):
    return json.loads(Path(__file__).with_name(name).read_text())


FIXTURE = load_fixture("format-1-project.json")
MARKER = "/@puffin: fix the typos @/\r\n\r\n"


def restored(fixture, folder):
    world = World(folder)
    for name, text in fixture["files"].items():
        world.write(name, text)
    with closing(sqlite3.connect(folder / ".docedit/history.db")) as connection:
        connection.executescript("\n".join(fixture["sql"]))
    return world


@pytest.fixture
def world(tmp_path, home):
    with restored(FIXTURE, tmp_path) as world:
        yield world


def without_partly(shown):
    """The key has since become a status."""
    outcome = shown["outcome"] or {}
    outcome.pop("partly", None)
    for marker in outcome.get("markers", ()):
        if marker.pop("partly", False) and marker["status"] == "not done":
            marker["status"] = "partly done"
    return shown


def apply_saved(world, name, id, flags=""):
    (reply,) = (world.folder / ".docedit/replies").glob(f"{id}-*")
    return world.run(f"docedit apply {name} {reply} {flags}").returncode


def test_every_entry_is_shown_as_it_was_under_its_id(world):
    for shown in map(json.loads, FIXTURE["shown"]):
        now = json.loads(world.run(f"docedit show {shown['id']} --json").stdout)
        now["file"] = Path(now["file"]).relative_to(world.folder).as_posix()
        if shown["id"] == 1:
            # That release still called the marker done, though one of its two changes was undone.
            shown["outcome"]["markers"][0]["status"] = "partly done"
        assert holds(now, without_partly(shown)), now


def test_a_partly_undone_edit_is_undone_further_and_redone(world):
    world.run("docedit undo spec.md --change 1")
    assert world.read() == FIXTURE["files"]["spec.md"].replace("It scans the label", f"{MARKER}It scans the lable")
    # Id 9 was given out, and is not given again.
    assert json.loads(world.run("docedit redo spec.md --id 1 --json").stdout)["session"] == 11
    assert world.read() == FIXTURE["files"]["spec.md"].replace("reciept", "receipt")


def test_each_old_edit_is_a_run_of_its_own(world):
    world.run("docedit undo .")
    assert world.read("docs/dogs.md") == "Dogs wait. /@puffin: say where @/\n"
    assert world.read() == FIXTURE["files"]["spec.md"]


def test_saved_replies_keep_their_text_and_their_rules(world):
    world.type("Open", "We are open", "docs/hours.md")
    assert apply_saved(world, "docs/hours.md", 3) == 0
    assert world.read("docs/hours.md") == "We are open at ten.\n"
    assert apply_saved(world, "docs/prices.md", 4) == 1
    assert apply_saved(world, "docs/manual.md", 5) == 1
    assert "not shown" in world.output
