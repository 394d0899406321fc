import subprocess

import pytest

from docedit.errors import DoceditError
from docedit.project.files import MissingFileError, RefusedFileError, markdown_files, project_file


def names(folder):
    return [path.relative_to(folder).as_posix() for path in markdown_files(folder)]


def test_a_name_is_looked_for_beside_the_document_first(project, write):
    document, top = write("docs/doc.md"), write("notes/api.md")
    assert project_file(project, "notes/api.md", document) == top
    near = write("docs/notes/api.md")
    assert project_file(project, "notes/api.md", document) == near
    assert project_file(project, "../notes/api.md", document) == top


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../outside.md", "outside the project"),
        ("out.md", "outside the project"),
        ("up/outside.md", "outside the project"),
        (".env", "hidden"),
        (".private/a.md", "hidden"),
        ("to-env.md", "hidden"),
        ("build/a.md", "ignored by git"),
        ("to-build.md", "ignored by git"),
        ("docs/a.key", "ignored by git"),
        ("excluded.md", "ignored by git"),
    ],
)
def test_private_files_are_refused(project, write, name, reason):
    for file in ("../outside.md", ".env", ".private/a.md", "build/a.md", "docs/a.key", "excluded.md"):
        write(file)
    for link, target in {
        "out.md": "../outside.md",
        "up": "..",
        "to-env.md": ".env",
        "to-build.md": "build/a.md",
    }.items():
        (project / link).symlink_to(target)
    write(".gitignore", "build/\n!build/a.md")
    write("docs/.gitignore", "*.key")
    write(".git/info/exclude", "excluded.md")
    with pytest.raises(RefusedFileError, match=reason) as refusal:
        project_file(project, name, write("doc.md"))
    assert not isinstance(refusal.value, MissingFileError)


@pytest.mark.parametrize("name", ["alice", "", "docs", "a\0b", "n" * 5000])
def test_missing(project, write, name):
    with pytest.raises(MissingFileError):
        project_file(project, name, write("docs/doc.md"))


def test_the_walk_gives_each_markdown_file_once_in_order(project, write):
    for name in ("b.MD", "a/z.markdown", "a.mdx", "c.txt", ".d.md", ".e/f.md", "g.md/h.md", "../outside/i.md"):
        write(name)
    links = {"out.md": "../outside/i.md", "out": "../outside", "loop": ".", "twin.md": "b.MD", "dead.md": "none"}
    for link, target in (links | {"text.md": "c.txt"}).items():
        (project / link).symlink_to(target)
    assert names(project) == ["a/z.markdown", "a.mdx", "b.MD", "g.md/h.md", "text.md"]


@pytest.mark.parametrize(
    ("top", "nested"),
    [
        ("a.md", "!a.md"),
        ("/a.md\nsub/", ""),
        ("docs/**\n!docs/a.md", ""),
        ("docs/*\n!docs/sub", "b.md"),
        ("*\n!*/\n!a.md", ""),
        ("*.md\n!docs", "!/b.md"),
        ("**/sub/a.md", "sub\n!sub/b.md"),
        ("a.md/\n[b].md", "# a.md"),
        ("\ufeffa.md\r\nsub/  \r\n", "!\n\\\n/\n[\n"),
        ("docs/**/", ""),
        ("docs/*/", "!sub/"),
    ],
)
def test_the_walk_agrees_with_git(project, write, top, nested):
    for folder in (".", "docs", "docs/sub", "docs/sub/deep", "sub"):
        for name in ("a.md", "b.md", "local.md"):
            write(f"{folder}/{name}")
    write(".gitignore", top)
    write("docs/.gitignore", nested)
    write(".git/info/exclude", "local.md")
    for folder in (project, project / "docs"):
        command = ["git", "ls-files", "--others", "--exclude-standard", "*.md"]
        assert sorted(names(folder)) == subprocess.check_output(command, cwd=folder, text=True).split()


def test_an_ignored_folder_is_walked_when_named(project, write):
    write(".gitignore", "drafts")
    write("drafts/a.md")
    assert (names(project), names(project / "drafts")) == ([], ["a.md"])


def test_a_worktree_uses_its_repositorys_excludes(project, write, git):
    write(".git/info/exclude", "a.md")
    git("commit", "--allow-empty", "-m", "First")
    git("worktree", "add", "../tree")
    write("../tree/a.md")
    assert names(write("../tree/b.md").parent) == ["b.md"]


def test_a_folder_that_cannot_be_listed(project):
    with pytest.raises(DoceditError, match="Cannot list"):
        names(project / "gone")
