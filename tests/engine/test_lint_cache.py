"""Whatever changes between two runs of lint, the second finds what a run without any cache does."""

import random

import pytest

from docedit.checks.evidence import LINK_KINDS
from docedit.engine import lint
from docedit.engine.lint import _PageChecker
from docedit.engine.workspace import Texts, Workspace
from docedit.job import Job
from docedit.project import cores
from docedit.sites.faults import fault
from tests.links.sites import write

FILLER = {f"docs/filler/p{number}.md": f"# Page {number}\n" for number in range(40)}
# The texts that each file may have. None is no file.
TEXTS = {
    "docs/a.md": [
        "[1](b.md#c--d) [2](b.md#part) [3](logo.png) [4](.hidden.md#x) [5](made/x.md) [[b]] [6](/old/) [7](b.md#tab)\n",
        "Log in.\n\n::: name\n\n[1](B.md) [2](notes/) [3](../up.txt) [4](/docs/new)\n",
        "[1](more/) [2](more) [3](/blog/x) [4](index.md) [[x]] ![[logo.png]] [5](api) [6](logo.png)\n",
    ],
    "docs/b.md": [None, "# C & D\n", '--8<-- "docs/part.md"\n', "---\nslug: /new\n---\n\n```\n"],
    "docs/part.md": [None, "## Part\n\n[1](#c--d) [x][y]\n", "## Other\n"],
    "docs/more/x.md": [None, "[1](../a.md)\n"],
    "docs/more/index.md": [None, ""],
    "docs/api.rst": [None, ""],
    "docs/index.md": [None, ""],
    "src/content/docs/c.md": [None, "[1](/c/)\n"],
    "docs/logo.png": [None, ""],
    "docs/notes/x.txt": [None, ""],
    "docs/.hidden.md": [None, "# X\n", "# Y\n"],
    "up.txt": [None, ""],
    ".gitignore": [None, "made/\n", "*.png\nup.txt\npart.md\n"],
    ".gitattributes": [None, "a.md linguist-generated\n"],
    ".docedit/config.toml": [None, '[terms]\n"log in" = "sign in"\n', 'site = "docusaurus"\n'],
    "mkdocs.yml": [None, "site_name: a\n", "plugins:\n  - redirects:\n      redirect_maps:\n        old.md: a.md\n"],
}


def uncached(root, paths):
    # An open buffer keeps the cache from being used.
    return Workspace(Texts({root / "elsewhere.txt": ""}), keeps_index=False).lint.find(paths, Job()).found


@pytest.mark.parametrize("seed", range(3))
def test_no_change_leaves_a_stale_finding(tmp_path, seed):
    root, chance, seen = write(tmp_path, FILLER), random.Random(seed), set()
    write(root, {"docs/a.md": TEXTS["docs/a.md"][0]})
    (root / ".docedit").mkdir(exist_ok=True)
    for _ in range(50):
        name = chance.choice([*TEXTS, "docs/a.md", "docs/b.md"])
        if (text := chance.choice(TEXTS[name])) is None:
            (root / name).unlink(missing_ok=True)
        else:
            write(root, {name: text})
        paths = [root / chance.choice(["", "", "", "docs/filler"])]
        links = Workspace().lint.broken_links(paths).found if chance.random() < 0.3 else None
        found = Workspace().lint.find(paths, Job()).found
        assert links in (None, [finding for finding in found if finding.kind in LINK_KINDS]), (name, text)
        assert found == uncached(root, paths), (name, text)
        seen.add(tuple(found))
    assert len(seen) > 8


def test_only_a_changed_page_and_those_that_it_breaks_are_read_again(tmp_path, monkeypatch):
    root = write(tmp_path, FILLER | {"a.md": "[b](b.md#b)\n", "b.md": "# B\n", "c.md": "[b](b.md)\n", "d.md": "```\n"})
    Workspace().lint.find([root], Job())
    # Its other flags void nothing.
    Workspace().lint.broken_links([root])
    write(root, {"b.md": "# Bee\n"})
    read, check = [], _PageChecker._of_page
    monkeypatch.setattr(_PageChecker, "_of_page", lambda *given: read.append(given[1].name) or check(*given))
    assert [finding.code for finding in Workspace().lint.find([root], Job()).found] == ["missing-anchor", "open-fence"]
    assert sorted(read) == ["a.md", "b.md"]


def test_links_checks_only_the_pages_with_a_broken_one(tmp_path, monkeypatch):
    root = write(tmp_path, FILLER | {"a.md": "[b](b.md)\n", "c.md": "[a](a.md)\n\n```\n"})
    read, check = [], _PageChecker._of_page
    monkeypatch.setattr(_PageChecker, "_of_page", lambda *given: read.append(given[1].name) or check(*given))
    assert [finding.code for finding in Workspace().lint.broken_links([root]).found] == ["missing-file"]
    assert read == ["a.md"]
    assert [finding.code for finding in Workspace().lint.find([root], Job()).found] == ["missing-file", "open-fence"]


@pytest.mark.parametrize("settings", [{}, {"mkdocs.yml": "site_name: a\n"}])
def test_a_file_that_comes_or_goes_leaves_unrelated_links_alone(tmp_path, monkeypatch, settings):
    pages = {"docs/a.md": "[b](b.md)\n", "docs/b.md": "# B\n", "docs/c.md": "[a](a.md) ![](c.png)\n"}
    pages["docs/c.png"] = ""
    root, resolved = write(tmp_path, FILLER | pages | settings), []
    Workspace().lint.find([root], Job())
    (root / "docs/b.md").rename(root / "docs/d.md")
    write(root, {"docs/new.png": ""})
    monkeypatch.setattr(lint, "fault", lambda *given: resolved.append(given[2].address) or fault(*given))
    assert [finding.code for finding in Workspace().lint.find([root], Job()).found] == ["missing-file"]
    assert resolved == ["b.md"]


@pytest.mark.parametrize("text", ["", "[]", '{"rules": 1}', '{"pages": {"a": {}}}'])
def test_a_damaged_cache_is_passed_over(tmp_path, text):
    root = write(tmp_path, FILLER | {"a.md": "[b](b.md)\n", ".docedit/lint.json": text})
    assert len(Workspace().lint.find([root], Job()).found) == 1


def test_other_processes_find_the_same_and_import_nothing_of_the_projects(tmp_path, monkeypatch):
    pages = {f"p{number}.md": f"**{number} [x](gone.md)\n" for number in range(40)}
    root = write(tmp_path, pages | {"pickle.py": "raise SystemExit(1)"})
    wanted = uncached(root, [root])
    monkeypatch.chdir(root)
    monkeypatch.setattr(cores, "_FEWEST_EACH", 20)
    assert Workspace().lint.find([root], Job()).found == wanted
    assert len(wanted) == 80


def test_a_first_run_reads_only_the_pages_with_a_finding_twice(tmp_path, monkeypatch):
    root = write(tmp_path, FILLER | {"a.md": "```\n", "b.md": "/@puffin: shorten @/\n", "c.md": "{++New++}\n"})
    read, check = [], _PageChecker._of_page
    monkeypatch.setattr(_PageChecker, "_of_page", lambda *given: read.append(given[1].name) or check(*given))
    found = Workspace().lint.find([root], Job()).found
    assert [finding.code for finding in found] == ["open-fence", "ready-marker", "suggestion"]
    assert sorted(read) == ["a.md", "b.md", "c.md"]
