"""`docedit move` of folders, several sources and files that are not Markdown."""

import json
import os
import signal
from itertools import count
from pathlib import Path

import pytest

from docedit.engine.workspace import Workspace
from docedit.engine.workspace.projects import recover
from docedit.history.edits import FileEdit
from docedit.job import Job
from docedit.storage.files import MOST_BYTES
from tests.history.desk import Desk, file_edit
from tests.history.sites import kill, stopped_at
from tests.links.sites import write
from tests.links.test_moves import run

PICTURE = b"\x89PNG\r\n\x1a\n\0\xff"
FILES = {
    "index.md": '# Home\n\n[a](pip/a.md#one) ![b](pip/img/b.png) <img src="pip/img/b.png"> [c](pip/c.pdf#page=2)\n',
    "pip/a.md": "\ufeff# A\r\n\r\n## One\r\n\r\n![b](img/b.png) [home](../index.md)\r\n",
    "pip/c.pdf": "%PDF",
    "pip/.hidden": "x",
}


def project(folder):
    folder.mkdir(exist_ok=True)
    write(folder, FILES)
    (folder / "pip/img").mkdir()
    (folder / "pip/img/b.png").write_bytes(PICTURE)
    return folder


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return project(tmp_path)


def state(folder):
    """The mode of each file and folder, and the bytes of each file."""
    paths = (path for path in folder.rglob("*") if not {".git", ".docedit"} & set(path.relative_to(folder).parts))
    return {
        path.relative_to(folder).as_posix(): (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in paths
    }


@pytest.mark.parametrize("destination", ["concepts/tools", "concepts/tools/"])
def test_a_folder_moves_whole_and_one_undo_restores_every_byte_and_mode(root, destination):
    Path("pip/drafts/later").mkdir(parents=True)
    for name, mode in (("pip/img/b.png", 0o444), ("pip/a.md", 0o600), ("pip/img", 0o700), ("pip", 0o750)):
        Path(name).chmod(mode)
    first = state(root)
    report = json.loads(run("move", "pip", destination, "--json").stdout)
    assert (report["file"], report["problems"], report["notes"]) == ("pip", [], [])
    moved = state(root)
    assert Path("index.md").read_text() == FILES["index.md"].replace("pip/", "concepts/tools/")
    assert moved["concepts/tools/a.md"] == (0o100600, FILES["pip/a.md"].replace("../", "../../").encode())
    for name in ("", "/img", "/img/b.png", "/.hidden", "/drafts/later"):
        assert moved[f"concepts/tools{name}"] == first[f"pip{name}"]
    assert "pip" not in moved
    assert run("show", "--losses", ".").exit_code == 0
    assert run("undo", "pip").exit_code == 0
    assert state(root) == first
    run("redo", ".")
    assert state(root) == moved


def test_several_sources_go_into_a_folder(root):
    assert run("move", "pip/a.md", "pip/img", "pip/a.md", "new").exit_code == 0
    assert Path("index.md").read_text() == FILES["index.md"].replace("pip/a", "new/a").replace("pip/img", "new/img")
    assert b"![b](img/b.png)" in Path("new/a.md").read_bytes()


def test_a_link_to_a_folder_follows_also_from_outside_its_site(root):
    write(root, {"mkdocs.yml": "site_name: x\ndocs_dir: pip\n", "README.md": "[Pictures](pip/img/)\n"})
    assert "1 other file moved and 4 links" in run("move", "pip/img", "pip/pictures").output
    assert Path("README.md").read_text() == "[Pictures](pip/pictures/)\n"


def test_a_large_image_moves_without_a_copy_in_the_history_and_keeps_what_was_drawn_since(root):
    os.truncate("pip/img/b.png", 2 * MOST_BYTES)
    assert run("move", "pip/img/b.png", "assets/").exit_code == 0
    assert b"![b](../assets/b.png)" in Path("pip/a.md").read_bytes()
    assert Path(".docedit/history.db").stat().st_size < 200_000
    Path("assets/b.png").write_bytes(b"\xfe")
    run("undo", "assets/b.png")
    assert (Path("pip/img/b.png").read_bytes(), Path("index.md").read_text()) == (b"\xfe", FILES["index.md"])


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("pip", "pip/img/inner"), 2, "into itself"),
        (("pip", "."), 2, "into itself"),
        (("pip", "pip/a.md", "new"), 2, "in two of the sources"),
        (("index.md", "pip/a.md", "new.md"), 2, "Several sources go into a folder"),
        (("index.md", "pip/a.md#One", "new"), 2, "A section moves alone"),
        (("pip/c.pdf", "papers"), 2, "end it with a slash"),
        (("pip/c.pdf", "pip/img/b.png"), 1, "exists already"),
        (("pip/d.pdf", "d.pdf"), 1, "does not exist"),
        (("pip", "index.md/pip"), 1, "index.md is a file"),
        (("pip", "index.md"), 1, "index.md is a file"),
        (("pip", "../pip"), 1, "outside the project"),
        (("pip/c.pdf", ".git/hooks/c.pdf"), 1, "git's"),
        ((".git", "git"), 1, "git's"),
    ],
)
def test_a_move_that_cannot_be_made_changes_nothing(root, arguments, status, words):
    first, result = state(root), run("move", *arguments)
    assert (result.exit_code, state(root)) == (status, first)
    assert words in result.output


def test_a_folder_with_a_symbolic_link_or_a_project_in_it_stays(root):
    Path("pip/home.md").symlink_to("../index.md")
    assert "pip/home.md is a symbolic link" in run("move", "pip", "new").output
    Path("pip/home.md").unlink()
    Path("pip/img/.git").mkdir()
    assert "pip/img is another project" in run("move", "pip", "new").output


def test_a_read_only_page_is_the_one_that_is_blamed(root):
    Path("index.md").chmod(0o444)
    assert "index.md is read-only" in run("move", "index.md", "home.md").output


def test_an_undo_says_what_stands_in_the_way_of_moving_back(root):
    run("move", "index.md", "home.md")
    Path("index.md").write_text("Other.\n")
    assert "home.md cannot go back to index.md, where another file now is" in run("undo", ".").output
    Path("home.md").unlink()
    assert "as on another git branch" in run("undo", ".").output


def test_a_move_that_is_killed_at_each_step_lands_whole_or_not_at_all(tmp_path):
    def prepared(name):
        desk = Desk(tmp_path / name)
        (desk.folder / "img").mkdir()
        for picture in ("a.png", "b.png"):
            (desk.folder / "img" / picture).write_bytes(PICTURE + picture.encode())
        (desk.folder / ".git").mkdir()
        return desk

    def move(desk):
        moves = (FileEdit.move(old, desk.folder / "new" / old.name, "") for old in (desk.folder / "img").iterdir())
        desk.commit(file_edit(desk.path, desk.text, ("steel", "tin")), *moves)

    first = state((model := prepared("model")).folder)
    move(model)
    seen = set()
    for step in count(1):
        desk = prepared(str(step))
        if (status := stopped_at(step, kill, lambda desk=desk: move(desk))) == 0:
            break
        assert status == -signal.SIGKILL
        recover([desk.folder])
        seen.add(landed := desk.states() == ["applied"])
        assert state(desk.folder) == (state(model.folder) if landed else first)
        if landed:
            Workspace().history.undo(desk.folder)
            assert state(desk.folder) == first
    assert seen == {False, True}


def test_a_picture_that_cannot_move_takes_the_whole_move_back(root, monkeypatch):
    first, rename = state(root), Path.rename

    def refusing(path, target):
        if path.name == "b.png":
            raise PermissionError(13, "Permission denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refusing)
    assert "Permission denied" in Workspace().links.move([Path("pip")], Path("new"), Job()).error
    assert state(root) == first
