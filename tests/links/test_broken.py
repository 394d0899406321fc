import pytest

from docedit.engine.workspace import Texts, Workspace
from docedit.job import Job
from docedit.project import index
from tests.links.sites import write

MKDOCS = {"mkdocs.yml": "site_name: x\n"}
TARGET = "# A & b\n\n## Own { id=own }\n\n<a name='old'></a> Text. ^block\n"


@pytest.mark.parametrize(
    ("files", "text", "broken"),
    [
        ({}, "[1](a.md#a--b) [3](a#own) [4](a.md#old) [[a#^block]] [5](#top) [6](.) [7]({{x}}/y)", []),
        (
            {},
            "[1](b.md) [2](a.md#no) [[b]] [3][no] [^no] a[0][1] {ref}`no`",
            ["b.md", "a.md#no", "b", "[3][no]", "[^no]", "no"],
        ),
        (MKDOCS, "[1](a.md#a--b) [2](a.md#a-b) [[plain]]", ["a.md#a--b"]),
        (
            {"mkdocs-a.yml": "nav: [a.md]\n", "mkdocs-web.yml": "site_name: x\nplugins: [autorefs]\n"},
            "[run][tool.run] [1](b.md)",
            ["b.md"],
        ),
        (
            {"docs/conf.py": "extensions = ['myst_parser']\n", "docs/cli.rst": ".. _`Tool run`:\n"},
            "(Dry run)=\n# A\n\n{ref}`tool run` {ref}`Dry run` {ref}`wet run`",
            ["wet run"],
        ),
        (
            {"docusaurus.config.js": "", "docs/_part.mdx": ""},
            "import A from './\\_part.mdx';\nimport B from './\\_gone.mdx';\n",
            ["./\\_gone.mdx"],
        ),
        ({"docs/api.md": "::: tool.module\n"}, "[1](api.md#tool.module.run)", []),
        ({"docs/cafe\u0301.md": ""}, "[1](caf%C3%A9.md) [[Café]]", []),
        ({}, f"[1](a%00b.md) [2]({'x' * 300}.md)", ["a%00b.md", f"{'x' * 300}.md"]),
    ],
)
def test_what_counts_as_broken(tmp_path, files, text, broken):
    root = write(tmp_path, files | {"docs/a.md": TARGET, "docs/page.md": text})
    found, _ = Workspace().lint.broken_links([root / "docs/page.md"])
    assert [link.subject for link in found] == broken


def test_a_page_that_cannot_be_read_is_named(tmp_path):
    root = write(tmp_path, {"a.md": "[b](b.md#x)"})
    (root / "b.md").write_bytes(b"caf\xe9")
    (fault,), _ = Workspace().lint.broken_links([root / "a.md", root / "b.md"])
    assert "b.md is not UTF-8" in fault.message


def test_a_buffer_is_checked_against_other_buffers_without_listing_the_project_again(tmp_path, monkeypatch):
    root = write(tmp_path, {"a.md": "", "b.md": "# Saved\n", "c.md": "# C\n"})
    workspace = Workspace(Texts({root / "b.md": "# Typed\n"}))
    page = root / "a.md"
    workspace.links.recent_site(page)
    monkeypatch.setattr(index, "list_files", None)
    write(root, {"c.md": "# Renamed\n", "new.md": ""})
    text = "\ufeff[1](b.md#typed) [2](b.md#saved)\r\n/@puffin: x @/ [3](c.md#c) [4](new.md)"
    found = workspace.lint.in_page(workspace.inspect(page, Job(), text), workspace.links.recent_site(page), Job())
    plain = text[1:].replace("\r", "")
    assert [(link.line, link.span.of(plain)) for link in found if link.kind != "ready marker"] == [
        (1, "b.md#saved"),
        (2, "c.md#c"),
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_sites_settings_are_read_as_they_are_saved(tmp_path, ending):
    settings = "\ufeffdocs_dir: 'my pages' # here\nmarkdown_extensions:\n  - toc:\n      slugify: slugify_unicode\n"
    files = {"mkdocs.yml": settings.replace("\n", ending), "my pages/a.md": "# É & b\n\n[1](#é-b) [2](#é--b)"}
    found, _ = Workspace().lint.broken_links([write(tmp_path, files) / "my pages/a.md"])
    assert [link.subject for link in found] == ["#é--b"]


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        ("docs_dir: &d manual\n", "manual"),
        ("docs_dir:\n  manual\n", "manual"),
        ("extra: {pages: &d manual}\ndocs_dir: *d\nx: !!python/name:os.abort\n", "manual"),
        ("docs_dir: [\n", "docs"),
    ],
)
def test_mkdocs_settings_are_read_as_yaml(tmp_path, settings, folder):
    files = {"mkdocs.yml": settings, f"{folder}/a.md": "# A & b\n\n[1](#a-b) [2](#a--b)"}
    found, _ = Workspace().lint.broken_links([write(tmp_path, files) / folder / "a.md"])
    assert [link.subject for link in found] == ["#a--b"]
