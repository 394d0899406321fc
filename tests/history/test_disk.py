import os
import stat
import subprocess

import pytest

from docedit.errors import DoceditError
from docedit.history.edits import FileEdit
from docedit.storage import files
from docedit.storage.files import check_writable, read_text
from tests.history.desk import SPEC, Desk, changes_for, exit_status, file_edit, in_child

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
STEEL = ("steel", "glass")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_bom_mixed_endings_and_a_missing_final_newline_survive(desk):
    desk.save("\ufeffcafé\r\nsteel\n猫\rend")
    assert read_text(desk.path) == "\ufeffcafé\r\nsteel\n猫\rend"
    desk.edit(STEEL)
    assert desk.text == "\ufeffcafé\r\nglass\n猫\rend"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.mkdir(), "is a folder"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path), "Cannot read"),
        (lambda path: path.write_bytes(b"one\r\ntwo\n\xe9t\xe9\n"), "line 3 has the byte 0xE9"),
        (lambda path: path.write_text("hi", encoding="utf-16"), "not UTF-8: line 1"),
        (lambda path: (path.write_bytes(b"\xff"), os.truncate(path, files.MOST_BYTES + 1)), "20 MB"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_reason(tmp_path, make, reason):
    make(tmp_path / "a.md")
    with pytest.raises(DoceditError, match=reason):
        read_text(tmp_path / "a.md")


@pytest.mark.parametrize(("place", "bits", "reason"), [("path", 0o444, "md is read-only"), ("folder", 0o555, "folder")])
def test_read_only_is_refused_even_for_root(desk, place, bits, reason):
    desk.edit(("water", "milk"))
    getattr(desk, place).chmod(bits)
    for attempt in (lambda: check_writable(desk.path), lambda: desk.edit(STEEL), desk.undo):
        with pytest.raises(DoceditError, match=reason):
            attempt()
    assert desk.text == SPEC.replace("water", "milk")
    desk.folder.chmod(0o755)


@pytest.mark.parametrize("bits", [0o640, 0o755, 0o666])
def test_mode_survives_and_the_time_moves_on(desk, bits):
    desk.path.chmod(bits)
    os.utime(desk.path, (0, 0))
    desk.edit(STEEL)
    assert mode(desk.path) == bits
    assert desk.path.stat().st_mtime > 0
    assert desk.files() == ["spec.md"]


@needs_root
def test_owner_survives(desk):
    os.chown(desk.path, 1234, 5678)
    desk.edit(STEEL)
    assert (desk.path.stat().st_uid, desk.path.stat().st_gid) == (1234, 5678)


def test_the_original_file_is_kept_where_a_copy_cannot_take_its_owner(desk, monkeypatch):
    groups = {1234} if os.geteuid() == 0 else set(os.getgroups()) - {desk.path.stat().st_gid}
    if not groups:
        pytest.skip("needs a second group")
    os.chown(desk.path, -1, group := groups.pop())

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    desk.edit(STEEL)
    assert (desk.path.stat().st_gid, desk.text) == (group, SPEC.replace(*STEEL))


def test_a_symlink_stays_and_shares_its_targets_history(desk):
    real, desk.path = desk.path, desk.folder / "link.md"
    desk.path.symlink_to("spec.md")
    desk.edit(STEEL)
    assert desk.path.is_symlink()
    assert "glass" in real.read_text()
    desk.history.undo(real, "run")
    assert desk.text == SPEC


def test_hard_links_stay_one_file(desk):
    (other := desk.folder / "other.md").hardlink_to(desk.path)
    desk.edit(("The lid is made of steel.", "Lid."))
    assert other.samefile(desk.path)
    assert desk.text == SPEC.replace("The lid is made of steel.", "Lid.")
    assert desk.files() == ["other.md", "spec.md"]


@pytest.mark.parametrize("name", ["n" * 252 + ".md", "it's [a]*; --.md", os.fsdecode(b"caf\xe9.md")])
def test_awkward_names(desk, name):
    desk.path = desk.path.rename(desk.folder / name)
    desk.edit(STEEL)
    assert desk.entries()[0].paths == [desk.path]
    assert desk.undo().after == SPEC


def test_text_that_could_not_be_read_again_is_not_written(desk, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    for new, reason in (("x" * 1000, "over the limit"), ("\ud83d", "not valid Unicode")):
        with pytest.raises(DoceditError, match=reason):
            desk.edit(("steel", new))
    assert desk.text == SPEC


def test_the_history_is_private_whatever_the_umask(desk):
    (desk.folder / ".docedit").mkdir(0o755)

    def edit():
        os.umask(0)
        desk.history.save_reply(desk.edit(STEEL).id, "reply")

    assert exit_status(in_child(edit)) == 0
    (reply,) = (desk.folder / ".docedit" / "replies").iterdir()
    assert [mode(path) for path in (desk.database.parent, desk.database, reply)] == [0o700, 0o600, 0o600]


def test_git_sees_only_settings_and_items(tmp_path):
    desk = Desk(tmp_path)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    git_state = {path: path.read_bytes() for path in (tmp_path / ".git").rglob("*") if path.is_file()}
    desk.history.save_reply(desk.edit(STEEL).id, "reply")
    desk.undo()
    desk.redo()
    assert git_state == {path: path.read_bytes() for path in (tmp_path / ".git").rglob("*") if path.is_file()}
    (tmp_path / ".docedit/memory/items").mkdir(parents=True)
    for name in ("config.toml", "memory/items/001-a.md", "memory/small.md"):
        (tmp_path / ".docedit" / name).touch()
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=tmp_path, text=True)
    assert seen.split() == [".docedit/config.toml", ".docedit/memory/items/001-a.md", "spec.md"]


@pytest.mark.parametrize("name", [".docedit", ".docedit/history.db", ".docedit/locks"])
def test_the_history_is_not_written_through_a_link(tmp_path, name):
    desk = Desk(tmp_path / "clone")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (desk.folder / name).parent.mkdir(exist_ok=True)
    (desk.folder / name).symlink_to(elsewhere / "db" if name.endswith("db") else elsewhere)
    with pytest.raises(DoceditError, match="symbolic link"):
        desk.edit(STEEL)
    assert (list(elsewhere.iterdir()), desk.text) == ([], SPEC)


@pytest.mark.parametrize("operation", ["edit", "move", "delete"])
def test_a_save_just_before_the_rename_is_kept(desk, monkeypatch, operation):
    replace, saves = os.replace, [("Kettle", "Pot")]

    def save_and_replace(source, target):
        if saves and desk.path in (source, target):
            desk.type(*saves.pop())
        replace(source, target)

    monkeypatch.setattr(os, "replace", save_and_replace)
    saved, new = SPEC.replace("Kettle", "Pot"), desk.folder / "new.md"
    if operation == "edit":
        desk.edit(STEEL)
        assert (desk.text, desk.files()) == (saved.replace(*STEEL), ["spec.md"])
    elif operation == "move":
        desk.commit(FileEdit.move(desk.path, new, SPEC))
        assert (new.read_text(), desk.files()) == (saved, ["new.md"])
    else:
        with pytest.raises(DoceditError, match="edited since"):
            desk.commit(FileEdit.delete(desk.path, SPEC))
        assert (desk.text, desk.files()) == (saved, ["spec.md"])


def test_saves_on_both_sides_of_the_rename_are_both_kept(desk, monkeypatch):
    replace, saves = os.replace, [("water", "milk"), ("Kettle", "Pot")]

    def save_and_replace(source, target):
        if saves and target == desk.path:
            desk.type(*saves.pop())
        replace(source, target)

    monkeypatch.setattr(os, "replace", save_and_replace)
    with pytest.raises(DoceditError, match="That text is kept in"):
        desk.edit(STEEL)
    (copy,) = desk.folder.glob("*conflicted copy*")
    assert ("Pot" in desk.text, "milk" in copy.read_text()) == (True, True)


def test_a_move_and_its_undo_keep_the_file_itself_and_its_private_folder(desk):
    (private := desk.folder / "private").mkdir(0o700)
    desk.path = desk.path.rename(private / "spec.md")
    (twin := desk.folder / "twin.txt").hardlink_to(desk.path)
    desk.commit(FileEdit.move(desk.path, new := desk.folder / "new.md", SPEC, changes_for(SPEC, STEEL)[0]))
    assert new.samefile(twin)
    assert twin.read_text() == SPEC.replace(*STEEL)
    desk.history.undo(new, "run")
    assert desk.path.samefile(twin)
    assert (desk.text, mode(private), desk.files()) == (SPEC, 0o700, ["private", "twin.txt"])


@needs_root
def test_a_deleted_file_comes_back_with_its_owner(desk):
    os.chown(desk.path, 1234, 5678)
    desk.commit(FileEdit.delete(desk.path, SPEC))
    desk.history.undo(desk.path, "run")
    assert (desk.path.stat().st_uid, desk.path.stat().st_gid) == (1234, 5678)


def test_a_new_file_is_as_private_as_the_page_that_its_text_comes_from(desk):
    desk.path.chmod(0o600)
    new, other, line = desk.folder / "new.md", desk.folder / "other.md", "The lid is made of steel.\n"
    desk.commit(file_edit(desk.path, SPEC, (line, "")), FileEdit.create(new, line), FileEdit.create(other, "Hello.\n"))
    assert (mode(new), mode(other)) == (0o600, files.default_mode(is_folder=False))


def test_a_history_that_git_tracks_gets_no_more_private_text(desk):
    desk.edit(("water", "milk"))
    subprocess.run("git init -q && git add -f .docedit/history.db", shell=True, cwd=desk.folder, check=True)
    with pytest.raises(DoceditError, match="git rm -r --cached history"):
        desk.edit(STEEL)
    assert desk.states() == ["applied"]


def test_a_new_file_is_as_private_as_the_folder_that_its_text_comes_from(desk):
    (private := desk.folder / "private").mkdir(0o700)
    source, line = desk.path.rename(private / "spec.md"), "The lid is made of steel.\n"
    desk.commit(file_edit(source, SPEC, (line, "")), FileEdit.create(desk.path, line))
    assert mode(desk.path) == 0o600
