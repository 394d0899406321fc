"""What `lint` finds in a site, and what it knows to work."""

# Each file of a case is easier to read on one line.
# ruff: noqa: E501

import re
from pathlib import Path

import pytest

from docedit.engine.workspace import Workspace
from docedit.errors import UsageError
from docedit.job import Job
from docedit.project.settings import SiteName
from docedit.sites.generators import GENERATORS
from tests.links.sites import write
from tests.links.test_hard_to_see import commit

MAPS = "plugins:\n  - redirects:\n      redirect_maps:\n"
DOCUSAURUS = {"docusaurus.config.js": "export default {}"}


def found(root, **job):
    return [(finding.code, finding.subject) for finding in Workspace().lint.find([root], Job(**job)).found]


@pytest.mark.parametrize(
    ("files", "page", "working", "broken"),
    [
        ({"b.md": "<a id=opt-base></a> id=no"}, "README.md", "b.md#opt-base", "b.md#no"),
        ({"mkdocs.yml": "", "_redirects": "/old/* /a/\n/* /a/ 302\n"}, "docs/b.md", "/old/x/", "/gone/"),
        ({"hugo.toml": "", "content/a.md": "# A\n\n## B\n\n## {{% icon %}} Ports"}, "content/b.md", "/a/#ports", "#ports"),
        (DOCUSAURUS | {".gitignore": "static/*\n"}, "docs/b.md", "/book.pdf", "/docs/gone"),
        (DOCUSAURUS | {".gitignore": "static/api\n"}, "docs/b.md", "/api/", "/docs/gone"),
        ({".gitmodules": '[submodule "a"]\n\tpath = theme\n'}, "README.md", "theme/NOTES.md", "themes/NOTES.md"),
        ({}, "README.md", "../../issues a.md?plain=1#L3", "../../a"),
        ({"mkdocs.yml": MAPS + "        old.md: a.md\n", ".gitignore": "cli.md\n"}, "docs/b.md", "cli.md#x ../cli/ /old/", "old.md"),
        (
            DOCUSAURUS | {"blog/2030-01-02-hi.md": "", "src/pages/team.tsx": "", "src/pages/faq.md": ""},
            "docs/b.md",
            "/blog /blog/2030/01/02/hi /team /faq /docs/tags/x",
            "/blog/hi",
        ),
        (
            {"astro.config.mjs": "export default {base: '/k', redirects: {'/old/[...x]': '/k/a'}}", "src/pages/p/[id].astro": ""},
            "src/content/docs/b.md",
            "/k/a/ /k/p/1 /k/old/x/y",
            "/a/",
        ),
        (
            {"hugo.toml": "[permalinks]\nnews = '/:year/:slug/'", "content/news/x.md": "+++\ndate = '2030-01-02'\nslug = 'hi'\naliases = ['/was']\n+++\n", "content/y.md": "---\nurl: /why/\n---\n"},
            "content/b.md",
            "/2030/hi/ /was/ /why /tags/x/",
            "/y/",
        ),
        (
            {"_config.yml": "", "_posts/2030-01-02-hi.md": "", "x.md": "---\npermalink: /why/\nredirect_from: /was/index.html\n---\n"},
            "b.md",
            "/2030/01/02/hi.html /why/ /was/ x.md",
            "/x.html",
        ),
        ({"book.toml": "", "src/SUMMARY.md": "[a](a.md) [b](b.md)", "src/a.md": "{{#include ../p.md}}", "p.md": "# In\n\n[x](b.md)"}, "src/b.md", "a.html#in", "a.md#out"),
        ({"mkdocs.yml": "", "docs/a.md": "``` { .sh #run }\necho {#no}\n```\n"}, "docs/b.md", "a.md#run", "a.md#no"),
        ({"docs/.vitepress/config.ts": "export default {markdown: {anchor: {slugify}}}", "docs/a.md": "# Shared Getters"}, "docs/b.md", "a.md#Shared-Getters", "a.md#Getters"),
        ({"mkdocs.yml": "markdown_extensions:\n- toc:\n    slugify: !!python/name:own.slug\n", "docs/a.md": "# A b"}, "docs/b.md", "a.md#A_b", "a.md#b"),
        (DOCUSAURUS | {"versions.json": '["2"]', ".gitignore": "versioned_docs\n"}, "blog/b.md", "/docs/copied", "/copied"),
        ({"src/assets/x/p.png": "", ".gitignore": "cli.mdx\n"}, "src/content/docs/b.md", "@assets/x/p.png ~/assets/x/p.png /cli/ ../../../a/", "@assets/y/p.png"),
        ({"astro.config.mjs": "export default {integrations: [starlight({title, locales})]}"}, "src/content/docs/b.md", "/b/", "/fr/b/"),
        ({"astro.config.mjs": "export default {integrations: [starlight({title, locales})]}", "src/content/docs/c.md": ""}, "src/content/docs/fr/b.md", "/fr/c/", "/fr/d/"),
        (
            {"hugo.yaml": "languages: {en: {}, fr: {}}\nmodule:\n  mounts:\n  - {source: content/fr, target: content, lang: fr}\n  - {source: content/en, target: content, lang: en}\n  - {source: content/en, target: content, lang: fr}\n", "content/en/c.md": ""},
            "content/fr/b.md",
            "../c/ /fr/c/ /fr/a/",
            "/fr/d/",
        ),
        ({"_config.yml": "exclude: [notes]", "notes/c/d.txt": ""}, "notes/b.md", "c/ /notes/a.md", "e/"),
        ({"_config.yml": "", "README.md": "", "index.md": "# Home"}, "b.md", "/#home", "/#no"),
        (
            {"config/_default/hugo.toml": "", "config/_default/languages.en.toml": "contentDir = 'content/en'", "config/_default/languages.fr.toml": "contentDir = 'content/fr'", "content/en/c.md": "---\nslug: d\n---\n"},
            "content/fr/b.md",
            "/c/ /d/ /fr/a/ /fr/404.html",
            "/fr/c/",
        ),
        ({"mkdocs.yml": "", "docs/a.md": "## ::: tool\n"}, "docs/b.md", "a.md#tool.run", "#no"),
        ({"docusaurus.config.js": "export default {baseUrl: preview ? '/' : '/k/'}"}, "docs/b.md", "/k/docs/a", "/j/docs/a"),
        ({"mkdocs.yml": "", "_redirects": "/play/* /play/index.html 200\n/* /a/ 200\n"}, "docs/b.md", "/play/", "/work/"),
        ({"_config.yml": "collections: {docs: {output: true, permalink: '/guide/:title.html'}}", "_docs/x/index.md": ""}, "b.md", "/guide", "/x"),
        ({"hugo.toml": "[markup.goldmark.extensions.typographer]\ndisable = true", "content/a.md": "# --name"}, "content/b.md", "/a/#--name", "/a/#-name"),
        ({"docs/conf.py": "extensions = ['myst_parser', 'sphinx.ext.autodoc']\nextensions.append('x')", "docs/index.md": "{doc}`a` {doc}`b`"}, "docs/b.md", "Client.send #Client", "no.md"),
        ({"book.toml": "[preprocessor.own]\ncommand = 'cargo run'", "src/SUMMARY.md": "[a](a.md) [b](b.md) [c][rule]"}, "src/b.md", "items.fn", "no.md"),
        ({"book.toml": "", "src/SUMMARY.md": "[a](a.md) [b](b.md)", "src/a.md": "# --name"}, "src/b.md", "a.md#--name", "items.fn"),
        ({"mkdocs.yml": "", "docs/a.md": "{{ settings_table }}\n"}, "docs/b.md", "a.md#port", "#port"),
        (
            {"astro.config.mjs": "export default {redirects: {...more}, integrations: [log({base: 'news'})]}", "redirects.js": "export default {\n  '/old/[...rest]': '/gone',\n}"},
            "src/content/docs/b.md",
            "/old/ /news/1/",
            "/gone",
        ),
    ],
)  # fmt: skip
def test_only_the_link_that_the_built_site_lacks_is_reported(tmp_path, files, page, working, broken):
    text = "\n\n".join(f"[x]({address})" for address in (*working.split(), broken))
    write(tmp_path, {page.rpartition("/")[0] + "/" * ("/" in page) + "a.md": ""} | files | {page: text})
    assert [subject for _, subject in found(tmp_path)] == [broken]


@pytest.mark.parametrize(
    ("files", "findings"),
    [
        (
            {"mkdocs.yml": f"nav: [a.md, no.md, 'https://x.org']\n{MAPS}        y.md: z.md\n        z.md: a.md\n", "docs/b.md": ""},
            [("orphan-page", ""), ("dead-navigation", "no.md"), ("dead-redirect", "z.md")],
        ),
        ({"docs/conf.py": "myst = 1\nrediraffe_redirects = {'x.md': 'y.md', 'y.md': 'a.md'}", "docs/index.md": "{doc}`a` {ref}`py:x`"}, []),
        ({"book.toml": '[book]\nsrc = "docs"\n[output.html.redirect]\n"x.html" = "a.html"', "docs/SUMMARY.md": "[a](a.md) [b](../std/b.html)"}, []),
        ({"mkdocs.yml": "nav: [a.md]\nplugins:\n  material/blog: {}\n", "docs/blog/posts/b.md": ""}, []),
        ({"docs/b.md": "[a][x]\n\n[x]: {% link docs/a.md %}\n"}, []),
        ({"hugo.toml": "", "content/b.md": '{{</* ref "no" */>}} {{%/* /note */%}}\n'}, []),
        ({"mkdocs.yml": "", "docs/b.md": "{% include 'no.md' ignore missing %}\n\n{% include 'gone.md' %}\n"}, [("missing-file", "gone.md")]),
        ({"mkdocs.yml": "nav: [a.md]"} | {f"docs/rules/{name}.md": "" for name in "bcdefg"}, [("orphan-page", "")]),
        ({"mkdocs.yml": "nav: [\n"}, [("syntax", "")]),
        ({"mkdocs.yml": "", "docs/_redirects": "/x /y\n/y /x\n/w /a/\n"}, [("dead-redirect", "/y")]),
        (DOCUSAURUS | {"sidebars.js": "export default {s: ['a', 'no', {type: 'autogenerated', dirName: 'x'}]}", "docs/x/b.md": ""}, [("dead-navigation", "no")]),
        ({"sidebar.json": '["docs/a.md", "docs/no.md"]'}, [("dead-navigation", "docs/no.md")]),
    ],
)  # fmt: skip
def test_navigation_and_redirects_are_checked(tmp_path, files, findings):
    assert found(write(tmp_path, {"docs/a.md": ""} | files)) == findings


def test_the_addresses_that_died_since_a_revision(tmp_path):
    pages = {f"docs/{name}.md": f"# {name}\n" for name in "abc"}
    commit(write(tmp_path, pages | {"mkdocs.yml": f"{MAPS}        z.md: c.md\n"}))
    for name in "ab":
        (tmp_path / f"docs/{name}.md").rename(tmp_path / f"docs/new-{name}.md")
    write(tmp_path, {"mkdocs.yml": f"{MAPS}        a.md: new-a.md\n        y.md: no.md\n"})
    assert sorted(found(tmp_path, since="HEAD")) == [
        ("dead-address", "/b/"),
        ("dead-address", "/z"),
        ("dead-redirect", "no.md"),
    ]


def test_a_link_may_be_meant_for_the_place_where_a_symbolic_link_shows_its_page(tmp_path):
    write(tmp_path, {"mkdocs.yml": "", "docs/a.md": "", "CHANGELOG.md": "[x](a.md) [y](no.md)"})
    (tmp_path / "docs/news.md").symlink_to("../CHANGELOG.md")
    assert found(tmp_path) == [("missing-file", "no.md")]


def test_a_page_that_is_a_symbolic_link_has_a_route_and_an_id(tmp_path):
    sidebars = {"sidebars.js": "export default {s: ['a', 'news']}"}
    write(tmp_path, DOCUSAURUS | sidebars | {"docs/a.md": "[x](/docs/news) [y](/docs/no)", "CHANGELOG.md": ""})
    (tmp_path / "docs/news.md").symlink_to("../CHANGELOG.md")
    assert found(tmp_path) == [("missing-file", "/docs/no")]


def test_the_list_of_links_has_dead_navigation(tmp_path):
    root = write(tmp_path, {"mkdocs.yml": "nav:\n  - no.md\n", "docs/a.md": ""})
    (link,), _ = Workspace().lint.broken_links([root / "docs"])
    assert (link.subject, link.line) == ("no.md", 2)


def test_the_setting_names_every_generator():
    assert set(SiteName.__args__) == set(GENERATORS)


COMPONENT = "import Options from '@parts/Options'\n\n# A\n\n<Options />\n"


@pytest.mark.parametrize(
    ("files", "severities"),
    [
        ({"mkdocs.yml": "", "docs/a.md": "# v1.2\n\n[x](#+toc.title) [y](#depth) [z](#v1.2)"}, "warning error error"),
        ({"a.md": "[x](#toc.title)"}, "error"),
        ({"a.md": "| a | b |\n|-|-|\n| 1 |\n| 2 |\n\nText\n\n| a | b |\n|-|-|\n| 3 |\n"}, "warning warning"),
        ({"mkdocs.yml": "plugins: [blog]", "docs/blog/posts/a.md": "[x](../../no.md)"}, "error"),
        ({"conf.py": "myst = 1", "index.md": "% See [x](no.md)\n\n5% [y](no.md)"}, "warning error"),
        ({"mkdocs.yml": "", "docs/a.md": '```python exec="1"\nprint()\n```\n\n[x](#made)'}, "warning"),
        ({"_quarto.yml": "", "a.qmd": "```{python}\n#| output: asis\n```\n\n[x](#made)"}, "warning"),
        ({"hugo.toml": "", "content/a.md": "{{< cli/flags >}}\n\n[x](#made)", "content/b.md": "{{< note >}}\n[x](#no)\n{{< /note >}}"}, "warning error"),
        ({"hugo.toml": "", "content/a.md": "[x](/support/) [y](/port/)", "get.sh": "curl -o content/support.md"}, "warning error"),
        ({"book.toml": "", "src/SUMMARY.md": "[a](a.md)", "src/a.md": "[x](no.md) [b](b.md)", "src/b.md": "[x](no.md)"}, "error warning"),
        ({".vitepress/config.ts": "export default {nav: [{link: '/a#one'}, {link: '/no'}]}", "a.md": "<Examples /> "}, "warning error"),
        ({"a.md": "::: tip\n\n::: code-group\n\nText\n\n:::\n\n::: tip\n"}, "warning error"),
        (DOCUSAURUS | {"docs/a.mdx": COMPONENT + "\n[x](#port) [y](no.md)"}, "warning error"),
        (DOCUSAURUS | {"docs/a.mdx": COMPONENT.replace("<Options", "<Image src='//a'") + "\n[x](#port)"}, "error"),
        (DOCUSAURUS | {"docs/a.mdx": "import Part from './_p.mdx'\n\n<Part />\n\n[x](#port)", "docs/_p.mdx": ""}, "error"),
        (DOCUSAURUS | {"data/a.md": "[x](/docs/b) [y](/docs/b.md)"}, "warning error"),
        ({"a.md": "Text\n$$ a\n\nb $$\n", "b.md": "Text $$a\n"}, "warning warning error"),
        (DOCUSAURUS | {"old/a.md": "---\nid: a\n---\n\n[x](b)", "old/notes.md": "[x](b)"}, "warning error"),
        ({"a.md": "[x][Used] [^1]\n\n[spare]: no.md\n[used]: no.md\n\n[^1]: [y](no.md)\n"}, "warning error error"),
    ],
)  # fmt: skip
def test_a_link_that_may_do_no_harm_is_only_a_warning(tmp_path, files, severities):
    findings = Workspace().lint.find([write(tmp_path, files)], Job()).found
    assert [finding.severity for finding in findings] == severities.split()


def test_a_link_that_a_change_breaks_is_an_error_though_a_component_may_make_anchors(tmp_path):
    commit(write(tmp_path, DOCUSAURUS | {"docs/a.mdx": COMPONENT + "\n[x](#a)"}))
    write(tmp_path, {"docs/a.mdx": COMPONENT.replace("# A", "# B") + "\n[x](#a) [y](#port)"})
    findings = Workspace().lint.find([tmp_path], Job(since="HEAD")).found
    assert [(finding.subject, finding.severity) for finding in findings] == [("#a", "error"), ("#port", "warning")]


def test_test_data_is_checked_only_where_it_is_named(tmp_path):
    samples = ["tests/book/a.md", "lib/__fixtures__/a.md", "vendor/x/README.md"]
    pages = ["site/src/templates/a.md", "tests/README.md"]
    settings = {
        "site/mkdocs.yml": "docs_dir: src",
        "tests/site/mkdocs.yml": "nav: [no.md]",
        "tests/site/docs/index.md": "",
    }
    write(tmp_path, dict.fromkeys(samples + pages, "[x](no.md)") | settings)
    findings = Workspace().lint.find([tmp_path], Job()).found
    assert [finding.file for finding in findings if finding.severity == "error"] == [
        (tmp_path / page).as_posix() for page in pages
    ]
    write(tmp_path, {"docs/tests/a.md": "[x](no.md)"})
    (tmp_path / "site/mkdocs.yml").unlink()
    (tmp_path / "tests/site/mkdocs.yml").unlink()
    assert found(tmp_path / "docs") == [("missing-file", "no.md")]
    assert found(tmp_path / "tests/book") == [("missing-file", "no.md")]


@pytest.mark.parametrize(
    "text",
    [
        '```python\nreply = """```json\n[]\n```"""\n```\n',
        "Match src/**/*.md, or **.png.\n\nPass **kwargs.\n\nIt is 2**8.\n",
        '**"기여자"**는\n',
        '---\npagination_next: null\n---\n\n<Teleport to="body"></Teleport>\n',
        "```{table} Sizes\n---\nname: sizes\n---\n```\n\n[x](#sizes)\n",
        '<!-- ALL-CONTRIBUTORS-LIST:START -->\n<a href="#design-ann">Ann</a>\n<!-- ALL-CONTRIBUTORS-LIST:END -->\n',
        '<Code code={`<a href="b.html">B</a>`} />\n\n<a href="{{ "/" | own }}">Home</a>\n',
        '```{table}\n:name: "sizes"\n```\n\n[x](#sizes)\n',
        '{{</* figure src="a.png" */>}}\n',
        "The '**' syntax, \\[^note\\] and [^\\s:@].\n\n<pre>[a][b]</pre>\n",
        "[Get it][zip]\n\n[zip]: https://example.org/{{< param tag >}}.zip\n",
        '<Fragment set:html={"<a href=\\"a\\">img src=&quot;b&quot;</a>"} />\n',
    ],
)
def test_signs_that_are_meant_as_they_stand_are_no_damage(tmp_path, text):
    assert found(write(tmp_path, {"a.md": text})) == []


def test_each_code_in_the_manual_can_be_ignored_and_a_misspelt_one_is_refused(tmp_path):
    table = (Path(__file__).parents[2] / "docs/lint.md").read_text().partition("## What it finds")[2]
    codes = re.findall(r"`([a-z-]+)`", "".join(re.findall(r"(?m)^\| `[^|]*", table)))
    settings = "[ignore]\n'dead-*' = []\n" + "".join(f"{code} = ['*']\n" for code in codes)
    assert found(write(tmp_path, {".docedit/config.toml": settings, "a.md": "[a](no.md)"})) == []
    with pytest.raises(UsageError, match=r"'missing-files'.* Did you mean missing-file\?"):
        found(write(tmp_path, {".docedit/config.toml": "[ignore]\nmissing-files = ['*']"}))
