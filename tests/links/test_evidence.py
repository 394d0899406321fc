"""Which findings are errors in a project with a past."""

# Each file of a case is easier to read on one line.
# ruff: noqa: E501

import os
import subprocess

import pytest

from docedit.engine.workspace import Workspace
from docedit.job import Job
from tests.links.sites import write

MKDOCS = {"mkdocs.yml": "plugins: [macros]", "docs/setup.md": "# Setup\n\n## Proxies\n\n## Ports\n"}
DOCUSAURUS = {"docusaurus.config.js": "export default {i18n: {defaultLocale: 'en', locales: ['en', 'fr']}}"}
FRENCH = "i18n/fr/docusaurus-plugin-content-docs/current"
FETCHED = {"docs/a.md": "[1](api/one.md) [2](api/two.md) [3](api/three.md)"}


def commit(root, files, month):
    """None deletes a file."""
    write(root, {name: text for name, text in files.items() if text is not None})
    for name in (name for name, text in files.items() if text is None):
        (root / name).unlink()
    env = os.environ | {"GIT_COMMITTER_DATE": f"2020-{month:02}-01T12:00:00Z"}
    author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    for arguments in (["init", "-q"], ["add", "-A"], [*author, "commit", "-q", "--allow-empty", "-m", "Edit"]):
        subprocess.run(["git", *arguments], cwd=root, env=env, check=True)


def lived_with(root, *changes):
    """A month lies between the commits, and the last changes nothing."""
    for month, files in enumerate((*changes, {}), 1):
        commit(root, files, month)
    return root


def severities(root, **job):
    return " ".join(finding.severity for finding in Workspace().lint.find([root], Job(**job)).found)


@pytest.mark.parametrize(
    "changes",
    [
        [MKDOCS | {"docs/a.md": "[x](setup.md)"}, {"docs/setup.md": None}],
        [MKDOCS | {"docs/a.md": "![x](a.png)", "docs/a.png": "a"}, {"docs/a.png": None}],
        [MKDOCS | {"mkdocs.yml": "nav: [setup.md]"}, {"docs/setup.md": None, "mkdocs.yml": "nav:\n- setup.md"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md#proxies)"}, {"docs/setup.md": "# Setup\n\n## Networks\n"}],
        [MKDOCS | {"docs/a.md": "[x][b]\n\n[b]: setup.md"}, {"docs/a.md": "[x][b]"}],
        [DOCUSAURUS | {"docs/a.md": "[x](/docs/start)", "docs/b.md": "---\nslug: /start\n---\n", "docs/start.md": "---\nslug: /start\n---\n"}, {"docs/b.md": None, "docs/start.md": None}],
        [MKDOCS | {"docs/a.md": "[x](setpu.md)"}],
        [MKDOCS | {".gitignore": "setup\n", "docs/a.md": "[x](setup.md)"}, {"docs/setup.md": None}],
        [{"conf.py": "myst = 1", "index.md": "![x](_static/a.png)", "_static/a.png": "a", "_static/b.png": "b"}, {"_static/a.png": None}],
        [{"_config.yml": "", "a.md": "{% include toc.html %}\n\n# A\n\n## B\n\n## Ports\n\n[x](#prots)"}],
        [DOCUSAURUS | {"docs/a.mdx": "<Options />\n\n## Ports\n\n[x](#ports)"}, {"docs/a.mdx": "<Options />\n\n## Plugs\n\n[x](#ports)"}],
        [{"hugo.toml": "", "content/a.md": "## Ports\n\n{{% note %}}\n[x](#prots)\n{{% /note %}}"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md#proxes)"}],
        [DOCUSAURUS | {"docs/a.md": "![x](/img/frery.png)", "static/img/ferry.png": "a"}],
        [MKDOCS | {"docs/guide/a.md": "[x](setup.md)"}],
        [DOCUSAURUS | {"docs/a.md": "## Ports", f"{FRENCH}/a.md": "## Les ports\n\n[x](#ports)"}],
        [{"mkdocs.yml": "plugins:\n- search:\n    lang: en", "docs/a.md": "[x](coverage.md)"}],
        [{"mkdocs.yml": "nav: [coverage.md]", "docs/index.md": ""}],
        [{"book.toml": "", "src/SUMMARY.md": "[A](a.md)", "src/a.md": "[x](#nowhere)"}],
        [{"README.md": "[x](notes.md)"}],
        [{"README.md": "[x](#nowhere)"}],
        [{".obsidian/app.json": "{}", "a.md": "---\ntitle: A\n---\n[[Nowhere]]"}],
        [{"a.md": "/@puffin: shorten this @/"}],
    ],
)  # fmt: skip
def test_an_old_fault_that_readers_meet_stays_an_error(tmp_path, changes):
    assert severities(lived_with(tmp_path, *changes)) == "error"


@pytest.mark.parametrize(
    "changes",
    [
        [MKDOCS | {"docs/a.md": "[x](coverage.md)"}],
        [MKDOCS | {"mkdocs.yml": "nav: [setup.md, coverage.md]\nhooks: [make.py]"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md#timeout)"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md#proxies2)"}],
        [MKDOCS | {"docs/a.md": "- [fix][cli] Quicker"}],
        [MKDOCS | {"docs/a.md": "> ```\n> code\n\nText"}],
        [MKDOCS, {"docs/setup.md": None}, {"docs/a.md": "[x](setup.md)"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md)"}, {"docs/setup.md": None, "fetched.csv": "SETUP,docs/setup.md"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md#proxies)"}, {"docs/setup.md": "# Setup\n\n## Ports\n\n<Options title='All' />"}],
        [MKDOCS | {"docs/a.md": "[x](setup.md#proxies)"}, {"docs/setup.md": "Written by the build."}],
        [{"docs/a.md": "---\ntitle: A\n---\n[x](b.md)"}],
        [{"README.md": "Only {==this==} matters."}],
        [MKDOCS | {"docs/a.md": "[1](add.md) [2](list.md)", "docs/b.md": "[3](run.md)"}],
        [{"book.toml": "", "src/SUMMARY.md": "[a](a.md)", "src/a.md": "[x](../../a.md)"}],
        [DOCUSAURUS | {"docs/a.md": "[x](/docs/faq/)", "docs/faq.md": "Text"}, {"docs/faq.md": None, "nginx.conf": "rewrite ^/docs/faq /help;"}],
        [{"mkdocs.yml": "docs_dir: built", "Preface.md": "[x](bundle.zip)"}],
        [{"book.toml": "", "src/SUMMARY.md": "[a](./NOTES.md)", "NOTES.md": "Text"}],
        [{"README.md": "## a.b\n\n[x](#a-b)"}],
    ],
)  # fmt: skip
def test_an_old_finding_that_the_build_may_explain_is_a_warning(tmp_path, changes):
    assert severities(lived_with(tmp_path, *changes)) == "warning"


@pytest.mark.parametrize("text", ["[x](coverage.md)", "[x](setup.md#timeout)", "```\ncode"])
def test_a_new_finding_is_an_error_before_and_after_its_commit(tmp_path, text):
    write(lived_with(tmp_path, MKDOCS), {"docs/a.md": text})
    assert severities(tmp_path) == "error"
    commit(tmp_path, {}, 3)
    assert severities(tmp_path) == "error"


def test_the_links_into_a_folder_that_the_build_fills_get_one_warning(tmp_path):
    lint = Workspace().lint
    (finding,), _ = lint.find([lived_with(tmp_path, MKDOCS | FETCHED)], Job())
    assert finding.severity == "warning"
    assert finding.message.endswith("`docedit links` lists 2 more like it")
    assert len(lint.broken_links([tmp_path]).found) == 3


def test_a_new_link_into_such_a_folder_is_a_warning_too(tmp_path):
    write(lived_with(tmp_path, MKDOCS | FETCHED), {"docs/guide/b.md": "[4](../api/four.md) [5](five.md)"})
    assert severities(tmp_path, since="HEAD") == "warning error"


def test_new_damage_of_a_kind_that_its_folder_has_long_had_is_a_warning(tmp_path):
    lived_with(tmp_path, {f"cases/{name}.md": "</div>" for name in "abc"})
    write(tmp_path, {"cases/d.md": "</div>", "cases/e.md": "```", "f.md": "</div>"})
    assert severities(tmp_path, since="HEAD") == "warning error error"


def test_a_folder_of_unseen_links_excuses_an_added_link_but_not_a_rewritten_one(tmp_path):
    lived_with(tmp_path, MKDOCS | FETCHED | {"docs/b.md": "[x](setup.md)"})
    write(tmp_path, {"docs/b.md": "[x](setup-old.md) [y](/forum/)"})
    assert severities(tmp_path, since="HEAD") == "error warning"


def test_a_copy_of_a_page_keeps_its_warnings(tmp_path):
    write(lived_with(tmp_path, MKDOCS | {"docs/a.md": "[x](/blog/)"}), {"docs/fr/a.md": "[x](/blog/)"})
    assert severities(tmp_path) == "warning warning"


def test_the_broken_links_of_a_young_project_excuse_no_new_one(tmp_path):
    commit(tmp_path, MKDOCS | FETCHED, 1)
    assert severities(write(tmp_path, {"docs/b.md": "[4](api/four.md)"}), since="HEAD") == "error"


def test_a_folder_whose_links_all_start_elsewhere_is_taken_for_an_unknown_tools(tmp_path):
    pages = {f"docs/guide/{name}.md": f"[x](guide/{name}.md)" for name in ("one", "two", "three")}
    assert severities(lived_with(tmp_path, pages)) == "warning"


def test_a_deleted_folder_is_not_taken_for_one_that_the_build_fills(tmp_path):
    pages = [f"docs/api/{name}.md" for name in ("one", "two", "three")]
    lived_with(tmp_path, MKDOCS | FETCHED | dict.fromkeys(pages, "Text"), dict.fromkeys(pages))
    assert severities(tmp_path) == "error error error"
