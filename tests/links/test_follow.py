from dataclasses import replace

import pytest

from docedit.engine.follow import follow_links
from docedit.history.edits import FileEdit, Texts
from docedit.project.index import LinkIndex
from tests.links.sites import edited, follow, moved, proposed, write

SETUP = "# Setup\n\n## Install\n\nRun it.\n"
MKDOCS = {"mkdocs.yml": "site_name: x\nsite_url: https://example.org/tool/\n"}
DOCUSAURUS = {"docusaurus.config.js": "export default {baseUrl: '/'}"}
OBSIDIAN = {"docs/.obsidian/app.json": "{}"}


@pytest.mark.parametrize(
    ("settings", "link", "new_link"),
    [
        ({}, "[a](setup.md#install 'T')", "[a](../01-start/first%20steps.md#install 'T')"),
        ({}, "[a](<./setup.md?x=1>)", "[a](<../01-start/first steps.md?x=1>)"),
        ({}, "[a]: s%65tup.md", "[a]: ../01-start/first%20steps.md"),
        ({}, '<a href="setup.html#install">a</a>', '<a href="../01-start/first%20steps.html#install">a</a>'),
        ({}, "[a](setup)", "[a](../01-start/first%20steps)"),
        ({}, "[a](../setup/)", "[a](../../01-start/first%20steps/)"),
        ({}, "[a](/docs/guide/setup.md)", "[a](/docs/01-start/first%20steps.md)"),
        ({}, "[a](/guide/setup/#install)", "[a](/01-start/first%20steps/#install)"),
        ({}, "[[setup#Install|a]] [[guide/Setup]]", "[[first steps#Install|a]] [[01-start/first steps]]"),
        ({}, "{doc}`setup` {doc}`a </guide/setup>`", "{doc}`../01-start/first steps` {doc}`a </01-start/first steps>`"),
        (MKDOCS, "[a](/tool/guide/setup/)", "[a](/tool/01-start/first%20steps/)"),
        (MKDOCS, '<a href="../setup/">a</a>', '<a href="../../01-start/first%20steps/">a</a>'),
        (DOCUSAURUS, "[a](/docs/guide/setup#install)", "[a](/docs/start/first%20steps#install)"),
        (DOCUSAURUS, "[a](./setup) [b](guide/setup.md)", "[a](../start/first%20steps) [b](01-start/first%20steps.md)"),
        (OBSIDIAN, "[a](Setup.md#Install)", "[a](first%20steps.md#Install)"),
    ],
)
def test_a_link_to_a_moved_page_keeps_its_style(tmp_path, settings, link, new_link):
    root = write(tmp_path, settings | {"docs/guide/setup.md": SETUP, "docs/guide/other.md": link})
    texts, warnings = follow(root, moved(root, "docs/guide/setup.md", "docs/01-start/first steps.md"))
    assert (texts["docs/guide/other.md"], warnings) == (new_link, [])


def test_starlight_links_name_the_route(tmp_path):
    pages = "src/content/docs"
    root = write(tmp_path, {f"{pages}/guides/setup.md": SETUP, f"{pages}/index.mdx": "[a](/guides/setup/#install)"})
    texts, _ = follow(root, moved(root, f"{pages}/guides/setup.md", f"{pages}/Start/First Steps.md"))
    assert texts[f"{pages}/index.mdx"] == "[a](/start/first-steps/#install)"


def test_a_page_with_a_slug_keeps_its_route(tmp_path):
    files = {"docs/a.md": "---\nslug: /start\n---\n", "docs/b.md": "[a](/docs/start) [b](a.md)"}
    root = write(tmp_path, DOCUSAURUS | files)
    assert follow(root, moved(root, "docs/a.md", "docs/c.md"))[0]["docs/b.md"] == "[a](/docs/start) [b](c.md)"


@pytest.mark.parametrize(
    ("settings", "link", "new_link"),
    [
        ({}, "[a](setup.md#install)", "[a](setup.md#café--tea)"),
        (MKDOCS, "[a](setup.md#install)", "[a](setup.md#cafe-tea)"),
        ({}, "[[setup#install]]", "[[setup#Café & tea]]"),
        (OBSIDIAN, "[a](setup.md#Install)", "[a](setup.md#Café%20&%20tea)"),
    ],
)
def test_a_link_to_a_renamed_heading_gets_the_id_of_its_site(tmp_path, settings, link, new_link):
    root = write(tmp_path, settings | {"docs/setup.md": SETUP, "docs/other.md": f"\ufeff{link}\r\n\r\n{link}"})
    texts, _ = follow(root, edited(root, "docs/setup.md", "Install", "Café & tea"))
    assert texts["docs/other.md"] == f"\ufeff{new_link}\r\n\r\n{new_link}"


def test_the_links_in_a_moved_page_keep_their_aim(tmp_path):
    text = "# A\n\n[b](b.md) ![c](img/made.png) [d](#a) [e](a.md#a) [f](/b.md) [g](https://example.org/b.md) [h](./)"
    root = write(tmp_path, {"a.md": text, "b.md": "", "README.md": ""})
    assert follow(root, moved(root, "a.md", "x/y.md"))[0] == {
        "x/y.md": "# A\n\n[b](../b.md) ![c](../img/made.png) [d](#a) [e](y.md#a) [f](/b.md) "
        "[g](https://example.org/b.md) [h](../)"
    }


TWINS = "# A\n\n## One\n\n### Notes\n\nFirst.\n\n## Two\n\n### Notes\n\nSecond.\n"


@pytest.mark.parametrize(
    ("old", "new", "links", "warned"),
    [
        ("## One", "## Notes\n\nNew.\n\n## One", "[1](a.md#notes-1) [2](a.md#notes-2)", 0),
        ("### Notes\n\nFirst.\n\n", "", "[1](a.md#notes) [2](a.md#notes)", 1),
        ("### Notes\n\nFirst.", "### Hints\n\nRewritten.", "[1](a.md#hints) [2](a.md#notes)", 0),
        (
            TWINS,
            "# A\n\n## Two\n\n### Notes\n\nSecond.\n\n## One\n\n### Notes\n\nFirst.\n",
            "[1](a.md#notes-1) [2](a.md#notes)",
            0,
        ),
    ],
)
def test_ids_shift_with_their_twins(tmp_path, old, new, links, warned):
    root = write(tmp_path, {"a.md": TWINS, "b.md": "[1](a.md#notes) [2](a.md#notes-1)"})
    texts, warnings = follow(root, edited(root, "a.md", old, new))
    assert (texts["b.md"], len(warnings)) == (links, warned)


def test_a_page_that_comes_takes_no_wikilink_from_another(tmp_path):
    root = write(tmp_path, {"far/Note.md": "", "near/a.md": "[[Note]]", "b.md": ""})
    assert follow(root, moved(root, "b.md", "near/Note.md"))[0]["near/a.md"] == "[[far/Note]]"


def test_a_renamed_label_is_followed(tmp_path):
    root = write(tmp_path, {"a.md": "(old)=\n# A\n", "b.md": "{ref}`old` [](old) [x](#old) [y](a.md#old)"})
    assert follow(root, edited(root, "a.md", "old", "new"))[0]["b.md"] == "{ref}`new` [](new) [x](#new) [y](a.md#new)"


def test_links_to_a_merged_page_lead_to_its_text(tmp_path):
    root = write(tmp_path, {"x/a.md": "# A\n\nSee [c](../c.md).\n", "b.md": "# B\n", "c.md": "[a](x/a.md)"})
    merged = edited(root, "b.md", "# B\n", "# B\n\n## A\n\nSee [c](../c.md).\n")
    texts, _ = follow(root, FileEdit.delete(root / "x/a.md", "# A\n\nSee [c](../c.md).\n"), merged)
    assert texts == {"b.md": "# B\n\n## A\n\nSee [c](c.md).\n", "c.md": "[a](b.md#a)"}


def test_what_cannot_be_followed_is_named_with_its_line(tmp_path):
    files = {
        "mkdocs.yml": MKDOCS["mkdocs.yml"] + "nav:\n  - guide/setup.md\n  - setup.md\n",
        "tool.py": "def setup(): ...\nHELP = 'https://example.org/tool/guide/setup/#install'\n",
        "README.md": "\n[a](docs/guide/setup.md)",
        "docs/guide/setup.md": SETUP,
        "docs/locked.md": "<!-- docedit:lock -->\n\n[a](guide/setup.md)\n",
        "docs/snippet.md": '--8<-- "docs/guide/setup.md"\n\n[a](https://other.org/guide/setup/)',
    }
    root = write(tmp_path, files)
    move = moved(root, "docs/guide/setup.md", "docs/start.md")
    texts, warnings = follow(root, move, reach="docs")
    assert texts["docs/start.md"] == SETUP
    places = [warning.split()[3] for warning in warnings]
    assert places == ["README.md:2", "docs/locked.md:3", "tool.py:2"]
    assert warnings[-1].endswith("that is now https://example.org/tool/start/#install.")


def test_an_edit_that_changes_no_id_reads_no_other_page(tmp_path):
    root = write(tmp_path, {"a.md": SETUP})
    for old, new in (("Run it.", "Run it twice."), ("Run it.", "Run it.\n\n## More"), ("## Install", "### *Install*")):
        edit = edited(root, "a.md", old, new)
        assert follow_links(proposed(root, edit), None, Texts()).edits == (edit,)


def test_a_followed_link_is_taken_back_with_its_change(tmp_path):
    root = write(tmp_path, {"a.md": "# A\n\n[c](#c)\n\n# C\n", "b.md": "[a](a.md#a) [c](a.md#c)"})
    edit = edited(root, "a.md", "# A\n\n[c](#c)\n\n# C", "# Aa\n\n[c](#c)\n\n# Cc")
    inverse = edit.changes.invert(edit.before)
    edit = replace(
        edit, reverts={number: replace(inverse, edits=(one,)) for number, one in enumerate(inverse.edits, 1)}
    )
    own, other = follow_links(proposed(root, edit), LinkIndex(root), Texts()).edits
    assert [own.reverts[number].apply(own.after) for number in (1, 2)] == [
        "# A\n\n[c](#cc)\n\n# Cc\n",
        "# Aa\n\n[c](#c)\n\n# C\n",
    ]
    assert other.reverts[2].apply(other.after) == "[a](a.md#aa) [c](a.md#c)"


def test_a_reference_that_autorefs_resolves_is_named(tmp_path):
    files = {"docs/a.md": SETUP, "docs/b.md": "[how][install] [setup][]", "tool.py": '\n"""See [install][]."""'}
    root = write(tmp_path, files | {"mkdocs.yml": "plugins:\n  - autorefs\n"})
    _, warnings = follow(root, edited(root, "docs/a.md", "Install", "Get it"))
    assert [warning.split()[3] for warning in warnings] == ["docs/b.md:1", "tool.py:2"]


def test_a_path_in_front_matter_and_one_with_a_space_follow(tmp_path):
    files = {"docs/my guide/a.md": "---\nimage: img/a.png\n---\n", "docs/my guide/img/a.png": ""}
    root = write(tmp_path, files | {"mkdocs.yml": "nav:\n  - A: my guide/a.md\n"})
    texts = {"docs/a.md": "---\nimage: my guide/img/a.png\n---\n", "mkdocs.yml": "nav:\n  - A: a.md\n"}
    assert follow(root, moved(root, "docs/my guide/a.md", "docs/a.md")) == (texts, [])


def test_an_id_that_sphinx_seeks_in_the_whole_project_is_left_alone(tmp_path):
    section = "## B\n\n[term](<#a term>) [a](#a)\n"
    root = write(tmp_path, {"conf.py": "extensions = ['myst_parser']", "a.md": f"# A\n\n{section}"})
    texts, _ = follow(root, edited(root, "a.md", section, ""), FileEdit.create(root / "b.md", section))
    assert texts["b.md"] == "## B\n\n[term](<#a term>) [a](a.md#a)\n"


def test_a_path_in_an_included_file_is_named(tmp_path):
    root = write(tmp_path, {"syntax/page.md": "", "syntax/examples/part.txt": "[a](../page.md)"})
    _, (warning,) = follow(root, moved(root, "syntax/page.md", "page.md"))
    assert "syntax/examples/part.txt:1" in warning


def test_a_withheld_file_is_not_written_and_its_link_is_named(tmp_path):
    root = write(tmp_path, {"a.md": "# A\n", "b.md": "[a](a.md)\n", "c.md": "[a](a.md)\n"})
    edit = FileEdit.move(root / "a.md", root / "z.md", "# A\n")
    followed = follow_links(proposed(root, edit, withheld=[root / "b.md"]), LinkIndex(root), Texts())
    assert [edit.path.name for edit in followed.edits[1:]] == ["c.md"]
    assert [problem.message for problem in followed.problems] == [
        "the link at b.md:1 to a.md is not followed, since you unticked its file; it should be z.md"
    ]
