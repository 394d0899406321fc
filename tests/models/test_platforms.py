"""What docedit does differently on Windows and macOS, with those systems' behaviour simulated."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from docedit.agents.install import claude_code
from docedit.errors import DoceditError
from docedit.models import programs
from docedit.storage import files, platforms


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(platforms, "WINDOWS", True)


@pytest.fixture
def macos(monkeypatch):
    monkeypatch.setattr(platforms, "MACOS", True)


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "spec.md").write_text("old")
    return tmp_path / "spec.md"


def test_backslashes_survive_on_windows(windows):
    line = r'"C:\Program Files\a.exe" C:\new\b.gguf --tools "" #1'
    assert programs.split(line) == [r"C:\Program Files\a.exe", r"C:\new\b.gguf", "--tools", "", "#1"]


def test_windows_finds_npms_shim_on_the_path_and_not_in_the_working_folder(windows, tmp_path, monkeypatch):
    for name in ("npm/tool", "npm/tool.cmd", "clone/tool.exe"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "clone")
    monkeypatch.setenv("PATH", f"{os.pathsep}{tmp_path / 'npm'}")
    assert programs.find("tool") == programs.find("tool.cmd") == str(tmp_path / "npm/tool.cmd")
    assert programs.find("./tool") == str(tmp_path / "clone/tool.exe")
    assert programs.find("other") is None


def test_windows_ends_the_whole_tree_of_processes(windows, tmp_path, monkeypatch):
    taskkill = tmp_path / "System32/taskkill.exe"
    taskkill.parent.mkdir()
    taskkill.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/called')
    taskkill.chmod(0o700)
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    process = subprocess.Popen(["sleep", "60"])
    programs.kill_with_children(process)
    assert (tmp_path / "called").read_text() == f"/F /T /PID {process.pid}\n"
    assert process.returncode < 0


def test_windows_hooks_need_no_shell_and_replace_those_that_did(monkeypatch):
    with_shell = claude_code.hooks(None, {}, False).text
    monkeypatch.setattr(platforms, "WINDOWS", True)
    for before in (None, with_shell):
        installed = claude_code.hooks(before, {}, False).text
        ((hook,),) = (group["hooks"] for group in json.loads(installed)["hooks"]["SessionEnd"])
        assert (hook["command"], hook["args"][-3:]) == (sys.executable, ["docedit", "hook", "session-end"])
        assert claude_code.hooks(installed, {}, False).text == installed
        assert claude_code.hooks(installed, {}, True).text is None


def hold_open(monkeypatch, times, meanwhile=lambda: None):
    rename, refusals = Path.replace, iter(range(times))

    def replace(source, target):
        if next(refusals, None) is None:
            return rename(source, target)
        error = PermissionError(13, "The process cannot access the file")
        error.winerror = 32
        raise error

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(platforms, "sleep", lambda _: meanwhile())


def test_a_rename_waits_for_a_scanner(spec, monkeypatch):
    hold_open(monkeypatch, 3)
    files.Replacement(spec, "old", "new").write()
    assert spec.read_text() == "new"


def test_a_file_that_stays_held_is_reported_and_left_whole(spec, monkeypatch):
    hold_open(monkeypatch, 99)
    with pytest.raises(DoceditError, match="cannot access"):
        files.Replacement(spec, "old", "new").write()
    assert [file.read_text() for file in spec.parent.iterdir()] == ["old"]


def test_a_save_during_the_wait_is_not_overwritten(spec, monkeypatch):
    hold_open(monkeypatch, 1, lambda: spec.write_text("typed"))
    with pytest.raises(files.FileChangedError):
        files.Replacement(spec, "old", "new").write()
    assert spec.read_text() == "typed"


def test_a_path_gets_the_spelling_that_its_folders_list(tmp_path):
    stored = tmp_path / "Docs" / "Cafe\u0301.md"
    stored.parent.mkdir()
    stored.touch()
    assert platforms.as_stored(tmp_path / "docs/CAFÉ.md", lambda _: True) == stored
    assert platforms.as_stored(tmp_path / "docs/New.md", lambda _: True) == tmp_path / "Docs/New.md"
    # A volume that tells the spellings apart.
    assert platforms.as_stored(tmp_path / "docs/CAFÉ.md") == tmp_path / "docs/CAFÉ.md"


def test_on_macos_the_file_itself_is_kept_and_with_it_its_tags(macos, spec):
    with spec.open() as original:
        files.Replacement(spec, "old", "new").write()
        assert os.path.samestat(os.fstat(original.fileno()), spec.stat())
    assert [file.read_text() for file in spec.parent.iterdir()] == ["new"]


def test_on_macos_a_drive_without_hard_links_is_still_written(macos, spec, monkeypatch):
    def link(*_):
        raise OSError(45, "Operation not supported")

    monkeypatch.setattr(os, "link", link)
    files.Replacement(spec, "old", "new").write()
    assert spec.read_text() == "new"
