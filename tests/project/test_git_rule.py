"""Git decides which files count."""

import os
import shutil

import pytest

from docedit.errors import DoceditError, UsageError
from docedit.project.files import RefusedFileError, list_files, markdown_files, project_file, tracked_files
from docedit.project.git import GitError, changed_since
from docedit.project.reach import Reach
from docedit.project.settings import load_settings
from tests.steps.world import World, changes, replace


def names(folder):
    return [path.relative_to(folder).as_posix() for path in markdown_files(folder)]


@pytest.fixture
def git_calls(tmp_path, monkeypatch):
    """Counts the git processes that are started from now on."""
    shim, log = tmp_path / "bin" / "git", tmp_path / "calls"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\necho >> "{log}"\nexec "{shutil.which("git")}" "$@"\n')
    shim.chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda: len(log.read_text())


@pytest.mark.parametrize("file", [".config/git/ignore", "named"])
def test_the_users_own_ignore_file_is_honoured(project, write, git, home, file):
    (home / file).parent.mkdir(parents=True, exist_ok=True)
    (home / file).write_text("*.private.md\n")
    if file == "named":
        git("config", "--global", "core.excludesFile", "~/named")
    write("a.md")
    write("docs/pay.private.md")
    assert names(project) == ["a.md"]
    assert not Reach.of(project, [project]).holds(project / "docs/new.private.md")
    with pytest.raises(RefusedFileError, match="ignored by git"):
        project_file(project, "docs/pay.private.md", project)


def test_a_tracked_file_counts_though_a_rule_matches_it(project, write, git):
    write(".gitignore", "build/\n*.gen.md")
    kept = [write("api.gen.md"), write("build/deep/kept.md")]
    gone, loose = write("gone.md"), write("build/deep/loose.md")
    git("add", "--force", *kept, gone)
    gone.unlink()
    assert names(project) == ["api.gen.md", "build/deep/kept.md"]
    assert names(project / "build") == ["deep/kept.md", "deep/loose.md"]
    assert project_file(project, "build/deep/kept.md", project) == kept[1]
    assert [Reach.of(project, [project]).holds(file) for file in (*kept, loose)] == [True, True, False]
    assert tracked_files([*kept, loose, write("../outside.md")]) == set(kept)


def test_a_submodule_has_its_own_rules(project, write, git):
    source = write("../source/a.md").parent
    write("../source/.gitignore", "b.md")
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(*command, cwd=source)
    git("submodule", "add", source, "sub")
    write(".gitignore", "sub\nc.md")
    write("sub/b.md")
    assert names(project) == ["sub/a.md"]
    write("sub/c.md")
    assert names(project) == ["sub/a.md", "sub/c.md"]
    assert tracked_files([project / "sub/a.md", project / "sub/c.md"]) == {project / "sub/a.md"}


def test_a_gitignore_holds_without_a_repository(project, write):
    shutil.rmtree(project / ".git")
    write("docs/.gitignore", "b.md\nsub/")
    for name in ("b.md", "docs/a.md", "docs/b.md", "docs/sub/a.md"):
        write(name)
    assert names(project) == ["b.md", "docs/a.md"]
    assert sorted(path.name for path in project.rglob(".*")) == [".gitignore"]


def test_files_of_any_kind_and_name_are_listed(project, write):
    counted = [".github/a.yml", ".gitignore", ":(top)b.md", "a\nb.md", "é *.png"]
    for name in (*counted, ":c.log", "line\nbreak.log"):
        write(name, "*.log")
    listed = list_files(project, lambda entry: entry.name != ".git")
    assert [os.path.relpath(entry.path, project) for entry in listed] == counted


def test_git_is_needed_only_where_something_may_be_ignored(project, write, monkeypatch):
    monkeypatch.setenv("PATH", "")
    write("a.md")
    with pytest.raises(GitError, match="Install git"):
        names(project)
    shutil.rmtree(project / ".git")
    assert names(project) == ["a.md"]


@pytest.mark.parametrize("broken", [".git/HEAD", ".git/config", ".git/index"])
def test_nothing_counts_where_git_refuses(project, write, git, broken):
    git("init", "..")
    write("a.md")
    write(broken, "[broken")
    with pytest.raises(GitError, match="Git was asked"):
        names(project)
    with pytest.raises(GitError):
        project_file(project, "a.md", project)


def test_an_ignore_file_that_git_cannot_read_is_not_taken_for_empty(project, write):
    write("a.md")
    (project / ".gitignore").symlink_to(write("rules", "a.md"))
    with pytest.raises(DoceditError, match="gitignore"):
        names(project)


def test_a_repositorys_settings_run_nothing_and_move_nothing(project, write, git, monkeypatch):
    write(".gitignore", "b.md")
    git("add", write("a.md"))
    write("b.md")
    git("config", "core.fsmonitor", f"touch {project}/ran")
    git("config", "core.worktree", write("../other/c.md").parent)
    monkeypatch.setenv("GIT_DIR", "nowhere")
    assert names(project) == ["a.md"]
    assert not (project / "ran").exists()


def test_the_number_of_git_processes_does_not_grow_with_the_files(project, write, git_calls):
    files = [write(f"{number}/a.md") for number in range(30)]
    reach = Reach.of(project, [project])
    assert len(reach.pages) == 30
    assert all(reach.holds(file) and reach.holds(file.with_name("new.md")) for file in files)
    assert git_calls() == 3


@pytest.mark.parametrize("name", ["keys.json", "link.md", "inner/keys.json"])
@pytest.mark.parametrize("settings", [".docedit/config.toml", "elsewhere/config.toml"])
def test_tracked_settings_name_only_tracked_files(project, write, git, name, settings):
    write(settings, f'context = ["{name}"]')
    if settings.startswith("elsewhere"):
        (project / ".docedit").symlink_to("elsewhere")
    (project / "link.md").symlink_to("keys.json")
    git("add", ".")
    write("keys.json")
    inner = write("inner/keys.json").parent
    git("init", cwd=inner)
    git("add", ".", cwd=inner)
    with pytest.raises(UsageError, match="git tracks these settings and not"):
        load_settings(project, {})
    git("rm", "--cached", "--force", settings)
    assert load_settings(project, {}).context == ((project / name).resolve(),)


def test_settings_cost_no_git_process_for_each_file(project, write, git, git_calls):
    git("add", write(".docedit/config.toml", 'context = ["style.md"]'), write("style.md"))
    before = git_calls()
    assert {load_settings(project, {}).context for _ in range(10)} == {(project / "style.md",)}
    assert git_calls() == before + 1


def test_a_comparison_runs_no_filter_of_the_repositorys(project, write, git):
    write(".gitattributes", "*.md filter=x diff=x")
    write("a.md", "One.")
    git("add", ".")
    git("commit", "-m", "First")
    for key in ("filter.x.clean", "filter.x.process", "diff.x.textconv", "diff.x.command"):
        git("config", key, "touch ran")
    git("config", "filter.x.required", "true")
    assert changed_since("HEAD", [write("a.md", "Two.")]) == [project / "a.md"]
    assert not (project / "ran").exists()


def test_a_plain_edit_asks_git_only_whether_it_tracks_the_private_data(project, write, git_calls):
    write(".gitignore", "build")
    write("README.md", "About this project.\n")
    page = write("a.md", "The door is red. /@puffin: paint it @/\n")
    with World(project) as world:
        world.script(changes(replace("red", "blue")))
        world.run("docedit process a.md")
    assert (page.read_text(), git_calls()) == ("The door is blue.\n", 1)
