import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from docedit.agents.mcp.pages import PageTools
from docedit.cli.group import docedit
from docedit.engine.workspace import Texts, Workspace
from docedit.errors import DoceditError
from docedit.job import Job
from tests.links.sites import read, write

FILES = {
    "a.md": "\ufeff# A\r\n\r\n## One\r\n\r\n### Notes\r\n\r\nFirst.\r\n\r\n## Two\r\n\r\n"
    "### Notes\r\n\r\nSee [one](#one).",
    "b.md": "# B\n\n[1](a.md#notes) [2](a.md#notes-1) [3](a.md#two)\n\n## Last\n",
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, FILES)


def run(*arguments, text=None):
    return CliRunner().invoke(docedit, arguments, input=text, catch_exceptions=False)


def test_a_twin_is_named_by_its_id_and_line_endings_are_kept(root):
    assert run("move", "a.md#notes-1", "b.md", "--before", "last").exit_code == 0
    assert read(root) == {
        "a.md": "\ufeff# A\r\n\r\n## One\r\n\r\n### Notes\r\n\r\nFirst.\r\n\r\n## Two",
        "b.md": "# B\n\n[1](a.md#notes) [2](#notes) [3](a.md#two)\n\n## Notes\n\nSee [one](a.md#one).\n\n## Last\n",
    }
    run("undo", ".")
    assert read(root) == FILES


def test_a_section_moves_within_its_page(root):
    run("move", "a.md#Two", "a.md", "--before", "One")
    assert "[1](a.md#notes-1) [2](a.md#notes) " in read(root)["b.md"]


def test_a_dry_run_lists_the_links_and_writes_nothing(root):
    report = json.loads(run("move", "a.md", "c.md", "--dry-run", "--json").stdout)
    assert report["links"][0] == {"file": "b.md", "line": 3, "old": "a.md#notes", "new": "c.md#notes", "kind": "link"}
    assert (report["status"], read(root)) == ("proposed", FILES)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (("a.md", "b.md"), 1, "exists already"),
        (("a.md", "../a.md"), 1, "outside the project"),
        (("a.md", ".git/a.md"), 1, "git's"),
        (("a.md", "a.txt"), 1, "not a Markdown file"),
        (("a.md#Notes", "b.md"), 1, "notes-1 (line 11)"),
        (("a.md#Three", "b.md"), 1, "no section has"),
        (("a.md#Two", "c.md", "--after", "Last"), 1, "c.md does not exist"),
        (("a.md#", "b.md"), 2, "Name the section"),
        (("a.md#Two", "b.md#Last"), 2, "--before or --after"),
        (("a.md", "c.md", "--after", "Last"), 2, "PAGE#HEADING"),
        (("c.md", "d.md"), 1, "does not exist"),
    ],
)
def test_a_move_that_cannot_be_made_changes_nothing(root, arguments, status, words):
    result = run("move", *arguments)
    assert (result.exit_code, read(root)) == (status, FILES)
    assert words in result.output


def test_undoing_one_change_takes_only_its_own_links_back(root):
    changes = [{"op": "replace", "find": f"## {old}", "content": f"## {old}!x"} for old in ("One", "Two")]
    run("apply", "a.md", "-", "--with", ".", text=json.dumps({"changes": changes}))
    assert "(a.md#twox)" in read(root)["b.md"]
    run("undo", "a.md", "--change", "2")
    assert read(root) == FILES | {"a.md": FILES["a.md"].replace("One", "One!x").replace("#one", "#onex")}


def test_a_heading_is_renamed_in_an_editors_buffers(root):
    texts = Texts({root / "a.md": "Typed.\n\n## Two {.wide}\n", root / "c.md": "[[a#Two]]"})
    write(root, {"c.md": ""})
    assert Workspace(texts).links.rename_heading(root / "a.md", 3, "Second", Job()).written
    assert list(texts.buffers.values()) == ["Typed.\n\n## Second {.wide}\n", "[[a#Second]]"]
    assert read(root) == FILES | {"b.md": FILES["b.md"].replace("#two", "#second"), "c.md": ""}


def test_an_agents_move_writes_only_what_an_agent_may(root, monkeypatch):
    beyond = {"README.md": "[p](docs/p.md)", "docs/AGENTS.md": "[p](p.md)"}
    write(root, beyond | {"docs/p.md": "# P\n", "docs/q.md": "[p](p.md)"})
    monkeypatch.chdir(root / "docs")
    tools, before = PageTools(Workspace()), read(root)
    for destination in ("../r.md", "CLAUDE.md", ".hidden/r.md"):
        assert tools.move("p.md", destination)["status"] == "failed"
    with pytest.raises(DoceditError, match="outside"):
        tools.move("p.md", "../b.md", heading="P", anchor="Last")
    assert read(root) == before
    report = tools.move("p.md", "r.md")
    assert (len(report["problems"]), Path("q.md").read_text()) == (2, "[p](r.md)")
    assert beyond.items() <= read(root).items()


def test_each_link_to_a_deleted_section_is_named_once(root):
    reply = json.dumps({"changes": [{"op": "delete_section", "heading": "## One"}]})
    problems = json.loads(run("apply", "a.md", "-", "--json", text=reply).stdout)["problems"]
    assert [problem["kind"] for problem in problems] == ["broken link", "link not followed", "link not followed"]
    assert "b.md:3 to a.md#notes leads to what is deleted" in problems[1]["message"]
    assert read(root)["b.md"] == FILES["b.md"]


def test_links_to_an_anchor_that_a_plugin_makes_of_a_heading_follow_it(root):
    moved = "## Cache\n\n### <!-- setting config.cache -->\n\n[own](#config.cache) [other](#config.log)\n"
    kept = "# S\n\n[cache](#config.cache)\n\n## <!-- setting config.log -->\n"
    write(root, {"s.md": f"{kept}\n{moved}", "t.md": "# T\n\n[c](s.md#config.cache) [l](s.md#config.log)\n"})
    assert json.loads(run("move", "s.md#cache", "t.md", "--json").stdout)["problems"] == []
    assert read(root)["s.md"] == kept.replace("(#", "(t.md#")
    assert "[c](#config.cache) [l](s.md#config.log)" in read(root)["t.md"]
    assert "[own](#config.cache) [other](s.md#config.log)" in read(root)["t.md"]


@pytest.mark.parametrize(("section", "warnings"), [("api", 1), ("prose", 0)])
def test_a_link_into_included_text_is_named_when_that_text_moves(root, section, warnings):
    write(root, {"s.md": "# S\n\n## API\n\n--8<-- 'api.txt'\n\n## Prose\n\nText.\n", "u.md": "[run](s.md#pkg.run)\n"})
    problems = json.loads(run("move", f"s.md#{section}", "t.md", "--json").stdout)["problems"]
    assert (
        sum("u.md:1" in problem["message"] and "may now be in t.md" in problem["message"] for problem in problems)
        == warnings
    )
    assert read(root)["u.md"] == "[run](s.md#pkg.run)\n"


def test_a_link_into_included_text_that_stays_keeps_its_aim(root):
    included = "--8<-- 'api.txt'\n"
    write(root, {"s.md": f"# S\n\n{included}\n## Prose\n\n[run](#pkg.run)\n", "t.md": f"# T\n\n{included}"})
    assert json.loads(run("move", "s.md#prose", "t.md", "--json").stdout)["problems"] == []
    assert "[run](s.md#pkg.run)" in read(root)["t.md"]


def test_a_link_to_a_footnote_follows_it(root):
    write(root, {"s.md": "# S\n\n## N\n\nSo[^1]. [Jump](#fn:1)\n\n[^1]: Note.\n", "u.md": "[n](s.md#fn:1)\n"})
    run("move", "s.md#n", "t.md")
    assert "[Jump](#fn:1)" in read(root)["t.md"]
    assert read(root)["u.md"] == "[n](t.md#fn:1)\n"


def test_a_section_keeps_its_own_definition_of_a_label_that_is_defined_twice(root):
    section = "N\n\n[x]\n\n[x]: https://new.example\n"
    write(root, {"s.md": f"# S\n\n[x]\n\n[x]: https://old.example\n\n## {section}"})
    run("move", "s.md#n", "t.md")
    assert read(root)["t.md"] == f"# {section}"
    assert read(root)["s.md"].startswith("# S\n\n[x]\n\n[x]: https://old.example\n")


def test_html_in_mkdocs_is_followed_though_its_old_address_names_the_file_from_the_new_folder(root):
    write(root, {"mkdocs.yml": "site_name: s\n", "docs/i.png": "", "docs/x/p.md": '<img src="../../i.png">\n'})
    run("move", "docs/x/p.md", "docs/x/y/p.md")
    assert read(root)["docs/x/y/p.md"] == '<img src="../../../i.png">\n'


@pytest.mark.parametrize("rest", ["", " all of them"])
def test_a_wrapped_line_that_begins_with_a_link_and_a_colon_is_no_definition(root, rest):
    kept = f"# S\n\nSee the list of\n[languages]:{rest}\n\n[languages]: https://a.example\n"
    write(root, {"s.md": f"{kept}\n## N\n\nOur [languages].\n"})
    run("move", "s.md#n", "t.md")
    assert read(root)["s.md"] == kept
    assert read(root)["t.md"] == "# N\n\nOur [languages].\n\n[languages]: https://a.example\n"


def test_sphinx_counts_only_headings_that_have_ids_and_knows_no_folder_pages(root):
    conf = "extensions = ['myst_parser']\nmyst_heading_anchors = 2\n"
    write(root, {"conf.py": conf, "s.md": "# S\n\n### Twin\n\n## Old\n", "u.md": "[o](s.md#old) [s](s)\n"})
    assert Workspace().links.rename_heading(root / "s.md", 5, "Twin", Job()).written
    run("move", "s.md", "x/index.md")
    assert read(root)["u.md"] == "[o](x/index.md#twin) [s](x/index)\n"
