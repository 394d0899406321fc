"""Projects that earlier releases left behind, with what their `docedit show --json` said. Never regenerated."""

import json

import pytest

from tests.history.test_migration import apply_saved, load_fixture, restored, without_partly
from tests.steps.world import holds


@pytest.fixture(params=[2, 3])
def stored(request):
    return load_fixture(f"format-{request.param}-project.json")


@pytest.fixture
def world(tmp_path, home, stored):
    with restored(stored, tmp_path) as world:
        yield world


def test_every_entry_is_shown_as_it_was_under_its_id(world, stored):
    for shown in map(json.loads, stored["shown"]):
        now = world.run(f"docedit show {shown['id']} --json").stdout.replace(f"{world.folder}/", "")
        assert holds(json.loads(now.replace("/project/", "")), without_partly(shown)), now


def test_its_moves_are_undone(world):
    for id in (8, 4, 3):
        assert world.run(f"docedit undo docs --id {id}").returncode == 0, world.output
    assert world.read("docs/old.md") == "# Old\n\nKeep me.\n"
    assert world.read("docs/b.md") == "# B\n\nSee [the cord](a.md#cord).\n"


def test_its_saved_replies_are_applied(world):
    assert apply_saved(world, "docs/hours.md", 5) == 0
    assert apply_saved(world, "", 7, "--with docs") == 0
    assert [world.read(f"docs/{name}.md") for name in ("hours", "c", "d")] == [
        "Open at ten.\n",
        "# C\n\nDear.\n",
        "# D\n",
    ]


def test_its_suggested_move_is_accepted_in_both_files(world):
    world.run("docedit accept docs/a.md 1")
    assert world.read("docs/a.md") == "# A\n\n## Plug\n\nThree pins.\n"
    assert world.read("docs/new.md") == "# Old\n\nKeep me.\n\n## Lid\n\nThe lid is tin.\n"


def test_half_of_its_suggested_move_is_not_accepted(world):
    world.write("docs/new.md", "# Old\n")
    assert world.run("docedit accept docs/a.md 1").returncode == 1


@pytest.mark.parametrize("stored", [2], indirect=True)
def test_a_file_that_is_renamed_after_the_upgrade_keeps_its_history(world):
    world.run("docedit log spec.md")
    (world.folder / "spec.md").rename(world.folder / "kiosk.md")
    world.run("docedit undo kiosk.md")
    assert "reciept" in world.read("kiosk.md")
