"""Links that are easily missed: each follows, or is named."""

import json
import subprocess

import pytest

from docedit import apply_reply
from docedit.engine.suggestions import Decisions
from docedit.engine.workspace import Workspace
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.storage import files
from tests.links.sites import edited, follow, moved, read, write

SETUP = "# Setup\n\n## Install\n\nRun it.\n"


def git(folder, *arguments):
    identity = ("-c", "user.name=a", "-c", "user.email=a@example.org")
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit(folder):
    for arguments in (("init",), ("add", "-A"), ("commit", "-m", "all")):
        git(folder, *arguments)


def reply(find, content):
    return json.dumps({"changes": [{"op": "replace", "find": find, "content": content}]})


def settle(path, accept, numbers=(1,)):
    decisions = Decisions(path, Document(path.read_bytes().decode()), dict.fromkeys(numbers, accept))
    (outcome,) = Workspace().suggestions.settle([decisions], Job())
    return [str(problem) for problem in outcome.problems]


def test_what_git_tracks_is_searched_though_it_is_ignored_or_hidden(tmp_path):
    root = write(tmp_path, {"a.md": SETUP, "b.md": "[a](a.md)", ".notes/c.md": "[a](../a.md)"})
    commit(root)
    write(root, {".gitignore": "b.md\nbuilt.md\n", "built.md": "[a](a.md)", ".trash/d.md": "[a](../a.md)"})
    texts, warnings = follow(root, moved(root, "a.md", "z.md"))
    assert texts == {"z.md": SETUP, "b.md": "[a](z.md)"}
    assert [warning.split()[3] for warning in warnings] == [".notes/c.md:1"]


def test_links_from_the_parents_of_a_submodule_are_named(tmp_path):
    inner = tmp_path / "middle/inner"
    write(tmp_path, {"top.md": "[a](middle/inner/a.md)", "middle/b.md": "[a](inner/a.md#install)"})
    write(tmp_path, {"middle/inner/a.md": SETUP, "middle/inner/c.md": "[a](a.md)"})
    for folder in (inner, inner.parent, tmp_path):
        commit(folder)
    texts, warnings = follow(inner, moved(inner, "a.md", "z.md"))
    assert texts == {"z.md": SETUP, "c.md": "[a](z.md)"}
    assert [(warning.split()[3], warning.split()[-1]) for warning in warnings] == [
        ("../b.md:1", "inner/z.md#install."),
        ("../../top.md:1", "middle/inner/z.md."),
    ]


def test_a_page_that_cannot_be_read_is_named(tmp_path):
    root = write(tmp_path, {"a.md": SETUP})
    (root / "wide.md").write_text("[a](a.md)", encoding="utf-16")
    _, (warning,) = follow(root, moved(root, "a.md", "z.md"))
    assert warning.startswith("Any links in wide.md are not followed.")
    assert follow(root, edited(root, "a.md", "it", "[it](#install)"))[1] == []


def test_links_through_a_symbolic_link_follow(tmp_path):
    root = write(tmp_path, {"docs/a.md": SETUP, "b.md": "[1](alias.md#install) [2](latest/a.md#install)"})
    (root / "alias.md").symlink_to("docs/a.md")
    (root / "latest").symlink_to("docs")
    texts, warnings = follow(root, edited(root, "docs/a.md", "Install", "Run"))
    assert (texts["b.md"], warnings) == ("[1](alias.md#run) [2](latest/a.md#run)", [])
    texts, (warning,) = follow(root, moved(root, "docs/a.md", "docs/z.md"))
    assert texts["b.md"] == "[1](docs/z.md#install) [2](latest/z.md#install)"
    assert warning == "The symbolic link alias.md to docs/a.md must be changed by hand: that is now docs/z.md."


def test_a_link_through_a_symbolic_link_is_not_led_out_of_its_site(tmp_path):
    root = write(tmp_path, {"mkdocs.yml": "", "README.md": SETUP, "docs/b.md": "[a](index.md)"})
    (root / "docs/index.md").symlink_to("../README.md")
    texts, warnings = follow(root, moved(root, "README.md", "START.md"))
    assert list(texts) == ["START.md"]
    assert [warning.split()[3] for warning in warnings] == ["docs/b.md:1", "docs/index.md"]


@pytest.mark.parametrize(
    ("link", "followed"),
    [
        ("[x]({~~c.md~>a.md~~}{>>why<<})", "[x]({~~c.md~>new/z.md~~}{>>why<<})"),
        ("[x]({~~a~>c~~}.md)", "[x]({~~new/z~>c~~}.md)"),
        ("[x](a.md{++#install++})", "[x](new/z.md{++#install++})"),
        ("[x](a.md#{~~setup~>install~~})", "[x](new/z.md#{~~setup~>install~~})"),
        ("\ufeff# B\r\n\r\n{++[x]: a.md++}\r\n", "\ufeff# B\r\n\r\n{++[x]: new/z.md++}\r\n"),
        ("/@puffin: y @/ {--[[c]]--}{++[[a]]++}", "/@puffin: y @/ {--[[c]]--}{++[[z]]++}"),
    ],
)
def test_a_link_in_an_open_suggestion_follows(tmp_path, link, followed):
    root = write(tmp_path, {"a.md": SETUP, "b.md": link, "c.md": ""})
    assert follow(root, moved(root, "a.md", "new/z.md")) == ({"new/z.md": SETUP, "b.md": followed}, [])


def test_a_piece_of_an_address_that_the_other_reading_needs_stays(tmp_path):
    root = write(tmp_path, {"a.md": SETUP, "old/a.md": SETUP, "b.md": "[x]({--old/--}a.md)"})
    texts, (warning,) = follow(root, moved(root, "a.md", "z.md"))
    assert "b.md" not in texts
    assert warning.endswith("since an open suggestion stands in it; it should be z.md.")


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("[x](#a)\n\n## {~~A~>B~~}\n", "[x](#b)\n\n## B\n"),
        ("[x](#a)\n\n{~~## A~>### B~~}\n", "[x](#b)\n\n### B\n"),
        ("[x](#a)\n\n## A{++ b++}\n", "[x](#a-b)\n\n## A b\n"),
        ("[x](#a)\n\n{++## A\n\nNew.\n\n++}## A\n\nOld.\n", "[x](#a-1)\n\n## A\n\nNew.\n\n## A\n\nOld.\n"),
        (
            "[x](#{~~a-1~>a~~}{>>(group g)<<}) [y](#a)\n\n## {~~A~>B~~}{>>(group g)<<}\n\n## A\n",
            "[x](#a) [y](#b)\n\n## B\n\n## A\n",
        ),
    ],
)
def test_links_follow_an_accepted_heading(tmp_path, text, accepted):
    page = write(tmp_path, {"a.md": text}) / "a.md"
    assert (settle(page, accept=True), page.read_text()) == ([], accepted)


def test_a_suggested_rename_names_a_link_in_an_open_suggestion_which_follows_on_accepting(tmp_path):
    page = write(tmp_path, {"a.md": "See {++[x](#install)++}.\n\n## Install\n"}) / "a.md"
    (problem,) = Workspace().apply([page], reply("## Install", "## Run"), Job({"suggest": True})).problems
    assert problem.message.endswith("since it is part of an open suggestion; it should be #run")
    assert settle(page, accept=True, numbers=(1, 2)) == []
    assert page.read_text() == "See [x](#run).\n\n## Run\n"


def test_rejecting_gives_the_text_from_before_and_names_what_that_breaks(tmp_path):
    page = write(tmp_path, {"a.md": "[x](#b)\n\n## {~~A~>B~~}\n"}) / "a.md"
    (warning,) = settle(page, accept=False)
    assert page.read_text() == "[x](#b)\n\n## A\n"
    assert warning.endswith("it should be #a.")


def test_an_undo_does_not_blame_the_links_that_it_restores(tmp_path):
    twins = "# A\n\n[1](#notes) [2](#notes-1)\n\n## Notes\n\nOne.\n\n## Notes\n\nTwo.\n"
    page, workspace = write(tmp_path, {"a.md": twins}) / "a.md", Workspace()
    workspace.apply([page], reply("# A\n", "# A\n\n## Notes\n\nNew.\n"), Job())
    assert "[1](#notes-1) [2](#notes-2)" in page.read_text()
    assert workspace.history.undo(page)[1] == []
    assert workspace.history.redo(page)[1] == []


@pytest.mark.parametrize(
    ("settings", "links", "broken"),
    [
        ({}, "[1](#cafe) [2](#notes_1) [3](#notes-1) [4](#no)", ["#cafe", "#notes_1", "#no"]),
        ({"mkdocs.yml": ""}, "[1](#cafe) [2](#notes_1) [3](#notes-1) [4](#café)", ["#notes-1", "#café"]),
        ({"docusaurus.config.js": ""}, "[1](#cafe) [2](#notes_1) [3](#notes-1) [4](#café)", ["#cafe", "#notes_1"]),
        ({"mkdocs.yml": "plugins: [autorefs]"}, "[1][tool.run] ![2](no.png) [3](b.md#no)", ["no.png", "b.md#no"]),
        ({"docs/conf.py": "myst_parser"}, "[1](#elsewhere) {ref}`elsewhere` {ref}`no`", ["no"]),
    ],
)
def test_an_edit_and_the_list_of_links_agree(tmp_path, settings, links, broken):
    text = "# A\n\nHere.\n\n## Café\n\n## Notes\n\n## Notes\n"
    page = write(tmp_path, settings | {"docs/a.md": text, "docs/b.md": "(elsewhere)=\n# B\n"}) / "docs/a.md"
    workspace = Workspace()
    problems = workspace.apply([page], reply("Here.", links), Job()).problems
    messages = [f"a link to {address} leads nowhere" for address in broken]
    assert [problem.message for problem in problems if problem.kind == "broken link"] == messages
    assert [link.subject for link in workspace.lint.broken_links([page])[0]] == broken
    # With no project, the ids of any generator count.
    if not settings:
        problems = apply_reply(text, reply("Here.", links)).problems
        assert [problem.message for problem in problems if problem.kind == "broken link"] == messages[-1:]


def test_a_link_that_was_broken_already_is_not_blamed_on_an_edit_or_a_move(tmp_path):
    page, workspace = write(tmp_path, {"a.md": "See [x](no.md), [y](#no) and [^no].\n"}) / "a.md", Workspace()
    reordered = reply("See [x](no.md), [y](#no) and [^no].", "[^no], [z](#no) or [x](no.md), then.")
    assert workspace.apply([page], reordered, Job({"strict": True})).problems == ()
    assert workspace.links.move([page], tmp_path / "sub/z.md", Job()).problems == ()
    assert "[x](../no.md)" in read(tmp_path)["sub/z.md"]


def test_a_move_resolves_each_linking_page_a_fixed_number_of_times(tmp_path, monkeypatch):
    def calls(pages):
        root = tmp_path / str(pages)
        root.mkdir()
        write(root, {"a.md": SETUP} | {f"p{number}.md": "[a](a.md)" for number in range(pages)})
        resolved, realpath = [], files.os.path.realpath
        with monkeypatch.context() as patch:
            patch.setattr(files.os.path, "realpath", lambda path: resolved.append(path) or realpath(path))
            assert len(follow(root, moved(root, "a.md", "z.md"))[0]) == pages + 1
        return len(resolved)

    assert calls(100) <= 12 * calls(10)
