"""Navigation, includes and redirects follow a move, in each generator's own form."""

# Each file of a case is easier to read on one line.
# ruff: noqa: E501

from dataclasses import replace

import pytest

from docedit.engine.workspace import Workspace
from docedit.engine.workspace.links import Place
from docedit.history.edits import FileEdit
from docedit.job import Job
from tests.links.sites import edited, follow, moved, read, write

PAGE = "# Kettle\n\n## Care\n\nRinse it.\n"
MAPS = "plugins:\n  - redirects:\n      redirect_maps:"
DOCUSAURUS = "export default {url: 'https://x.org', baseUrl: '/', %s}"
REDIRECTS = DOCUSAURUS % "plugins: [['@docusaurus/plugin-client-redirects', {redirects: [%s]}]]"
VITEPRESS = "export default defineConfig({themeConfig: {sidebar: %s}})"
STARLIGHT = "export default defineConfig({base: '/k', %s})"
HUGO = {"hugo.toml": "baseURL = 'https://x.org/'\n"}


def move(root, old, new, redirects=True):
    """The warnings. One undo must bring back every byte."""
    before, workspace = read(root), Workspace()
    page, _, heading = old.partition("#")
    if heading:
        outcome = workspace.links.move_section(root / page, heading, Place(root / new), Job())
    else:
        outcome = workspace.links.move([root / page], root / new, Job(), redirects=redirects)
    assert outcome.written, outcome.error
    after = read(root)
    workspace.history.undo(root)
    assert read(root) == before
    return after, [str(problem) for problem in outcome.problems]


def sides(text):
    """A text before and after: `«old|new»` stands where they differ."""
    parts = [
        part.split("|") if index % 2 else [part, part] for index, part in enumerate(text.replace("»", "«").split("«"))
    ]
    return tuple("".join(part[side] for part in parts) for side in (0, 1))


CASES = {
    "mkdocs: a heading's id has the separator of the settings": (
        "docs/a.md#hot_water docs/b.md",
        {"mkdocs.yml": "markdown_extensions:\n  - toc:\n      separator: _\n", "docs/a.md": "# A«\n\n## Hot water\n\nBoil it.|»\n", "docs/c.md": "[a](«a|b».md#hot_water)\n"},
    ),
    "mkdocs: an object and a style": (
        "docs/i.svg docs/j.svg",
        {"mkdocs.yml": "\n", "docs/index.md": '<p style="background: url(\'«i|j».svg\')" data="i.svg">url(i.svg)</p>\n\n<object data="«i|j».svg"></object>\n\n<style>\n/* url(i.svg) */\np { background: url(«i|j».svg) }\n</style>\n'},
    ),
    "mkdocs: a file that need not be there": (
        "docs/a.md docs/b.md",
        {"mkdocs.yml": "\n", "docs/x/c.md": "{% include '«a|b».md' ignore missing %}\n"},
    ),
    "mdbook: index.md stands for a README": (
        "src/g/README.md src/h/README.md",
        {"book.toml": "\n", "src/SUMMARY.md": "- [A](«g|h»/README.md)\n- [B](b.md)\n", "src/b.md": "[a](«g|h»/index.md#care)\n"},
    ),
    "docusaurus: a new redirect has no copy of a comment": (
        "docs/a.md docs/b.md",
        {"docusaurus.config.js": REDIRECTS % "\n  {\n    // why\n    from: '/o', /* old */\n    to: '/docs/', // home\n  },\n«|  {\n    from: '/docs/a',\n    to: '/docs/b',\n  },\n»"},
    ),
    "starlight: a new page joins a sidebar of links": (
        "src/content/docs/a.md#Care src/content/docs/b.md",
        {"astro.config.mjs": STARLIGHT % "integrations: [starlight({sidebar: [{label: 'A', link: '/a/'}«|, {label: 'Care', link: '/b/'}»]})]"},
    ),
    "mkdocs: the menu and a redirect follow, and one is added": (
        "docs/a.md docs/x/b.md",
        {"mkdocs.yml": f"nav:\n  - 'Ä 😀': \"«a|x/b».md\"  # first\n{MAPS}\n        z.md: «a|x/b».md#care  # old\n«|        a.md: x/b.md\n»x: !!python/name:os.abort\n"},
    ),
    "vitepress: a page that becomes its folder's": (
        "a.md a/index.md",
        {".vitepress/config.js": VITEPRESS % "[{link: '/a«|/»'}]", "c.md": '[a](./a«|/») <a href="/a«|/»">a</a>\n'},
    ),
    "vitepress: a page that ceases to be its folder's": (
        "a/index.md a.md",
        {".vitepress/config.js": "export default {cleanUrls: true, themeConfig: {nav: [{link: '/a«/|»'}]}}", "c.md": "[a](/a«/|»#care)\n"},
    ),
    "vitepress: a page that is rewritten keeps its address": (
        "p/a.md p/b.md",
        {".vitepress/config.js": "export default {rewrites: {'p/«a|b».md': 'x/a.md'}}", "c.md": "[a](/x/a) [a](./x/a.md)\n"},
    ),
    "vitepress: so does a folder": (
        "p q",
        {".vitepress/config.js": "export default {rewrites: {'«p|q»/:rest*': 'x/:rest*'}}", "p/a.md": PAGE, "c.md": "[a](/x/a)\n"},
    ),
    "vitepress: a rewrite does not pass to the page that takes the text": (
        "a.md#Kettle c.md",
        {".vitepress/config.js": "export default {rewrites: {'a.md': 'x.md'}}", "d.md": "[a](/«x|c»)\n"},
    ),
    "vitepress: nor to the folder that takes the pages": (
        "p/a.md q/a.md",
        {".vitepress/config.js": "export default {rewrites: {'p/:rest*': 'x/:rest*'}}", "q/b.md": "[a](/«x|q»/a)\n"},
    ),
    "obsidian: a canvas shows a section": (
        "a.md#Care x/b.md",
        {".obsidian/app.json": "{}", "c.canvas": '{"nodes": [{"file": "«a|x/b».md", "subpath": "#Care"}, {"file": "a.md"}]}'},
    ),
    "foam: a wikilink's definition": (
        "a.md b.md",
        {"c.md": "[[«a|b»]] [[«a|b»¦it]]\n\n[«a|b»]: «a|b».md\n[«a|b»¦it]: «a|b».md\n", "d.md": "[[«a|b»]] [it][a]\n\n[a]: «a|b».md\n"},
    ),
    "spaces around an address": (
        "a.md x/a.md",
        {"b.md": '<a href=" «|x/»a.md ">a</a>\n'},
    ),
    "mkdocs: a pattern in a page that is the menu": (
        "docs/g docs/h",
        {"mkdocs.yml": "plugins: [literate-nav]\n", "docs/g/a.md": PAGE, "docs/SUMMARY.md": "* Use\n    * «g|h»/*.md\n* z/*\n"},
    ),
    "hugo: a card gives a bare name": (
        "content/g/a.md content/g/b.md",
        HUGO | {"content/g/_index.md": '{{< card link="«a|b»" icon="a" >}}\n'},
    ),
    "docusaurus: the plugin has no list yet": (
        "docs/g docs/h",
        {
            "docusaurus.config.js": DOCUSAURUS % "plugins: [['client-redirects', {«|redirects: [{from: '/docs/g/a', to: '/docs/h/a'}, {from: '/docs/g/b', to: '/docs/h/b'}], »fromExtensions: ['html']}]]",
            "docs/g/a.md": PAGE,
            "docs/g/b.md": PAGE,
        },
    ),
    "docusaurus: the host's table comes before a new list": (
        "docs/a.md docs/b.md",
        {"docusaurus.config.js": DOCUSAURUS % "plugins: [['client-redirects', {}]]", "static/_redirects": "/y /docs/z\n«|/docs/a /docs/b\n»"},
    ),
    "vitepress: a base without a first slash": (
        "fa/g/a.md fa/a.md",
        {".vitepress/config.js": VITEPRESS % "[{base: 'fa/g/', items: [{link: '«a'|fa/a', base: '/'»}, {link: 'b'}]}]", "fa/g/b.md": PAGE},
    ),
    "hugo: a page has the name of a folder of assets": (
        "content/en/g content/en/h",
        {"hugo.toml": "contentDir = 'content/en'\n[languages.fr]\ncontentDir = 'content/fr'\n", "static/g/i.png": "\n", "content/en/g/_index.md": PAGE, "content/en/c.md": "[g](/«g|h»/) ![i](/g/i.png)\n"},
    ),
    "hugo: a bundle names the one beside it": (
        "content/g/a content/x/a",
        HUGO | {"content/g/a/index.md": PAGE, "content/g/b/index.md": '[a]({{< ref "«|../../x/»a«|/index.md»#care" >}})\n', "content/h/c.md": '[a]({{< ref "a" >}})\n'},
    ),
    "mkdocs: an empty table": ("docs/a.md docs/b.md", {"mkdocs.yml": f"{MAPS}«|\n        a.md: b.md»\n"}),
    "mkdocs: a table in braces": ("docs/a.md docs/b.md", {"mkdocs.yml": MAPS + " {«|a.md: b.md»}\n"}),
    "mkdocs: moving back makes no loop": ("docs/a.md docs/z.md", {"mkdocs.yml": MAPS + "\n        «z.md: a.md|a.md: z.md»\n"}),
    "mkdocs: the same address needs none": ("docs/a.md docs/a/index.md", {"mkdocs.yml": MAPS + " {}\n"}),
    "mkdocs: inherited settings, snippets and full addresses": (
        "docs/a.md docs/b.md",
        {
            "mkdocs.yml": "INHERIT: base.yml\nsite_url: https://x.org/k/\n",
            "base.yml": "nav: [«a|b».md]\n",
            "docs/c.md": '```\n--8<-- "docs/«a|b».md:part"\n```\n',
            "README.md": "See https://x.org/k/«a|b»/#care, <https://x.org/k/«a|b»/> or [it](https://y.org/k/a/).\n",
        },
    ),
    "mkdocs: a new page joins the menu": (
        "docs/a.md#Care docs/care.md",
        {"mkdocs.yml": "nav:\n  - Use:\n      - Kettle: a.md\n«|      - Care: care.md\n»  - z.md\n"},
    ),
    "zensical": (
        "docs/a.md#Care docs/care.md",
        {"zensical.toml": '[project]\nnav = [\n  { "Kettle" = "a.md" }«|,» # one\n«|  { "Care" = "care.md" }\n»]\n'},
    ),
    "docusaurus: ids, with the release left alone": (
        "docs/01-use/a.md docs/02-own/b.md",
        {
            "docusaurus.config.ts": REDIRECTS % "\n  {from: '/z', to: '/docs/next/«use/a|own/b»'},\n«|  {from: '/docs/next/use/a', to: '/docs/next/own/b'},\n»",
            "sidebars.js": "// 'Start'\nmodule.exports = {s: ['«use/a|own/b»', {type: 'doc', id: '«use/a|own/b»', label: 'a'}]}",
            "src/pages/index.js": "const a = '/docs/next/use/a';\n<Link to=\"/docs/next/use/a\">a</Link>",
            "versions.json": '["1"]',
            "versioned_docs/version-1/01-use/a.md": "[a](/docs/use/a)",
            "versioned_sidebars/version-1-sidebars.json": '{"s": ["use/a"]}',
        },
    ),
    "docusaurus: an empty list": (
        "docs/a.md docs/b.md",
        {"docusaurus.config.js": REDIRECTS % "«|{from: '/docs/a', to: '/docs/b'}»"},
    ),
    "docusaurus: a folder": (
        "docs/use docs/own",
        {"docusaurus.config.js": DOCUSAURUS % "", "docs/use/a.md": PAGE, "sidebars.ts": "const s: S = {s: [{type: 'autogenerated', dirName: '«use|own»'}]};\nexport default s"},
    ),
    "docusaurus: a new page": (
        "docs/a.md#Care docs/care.md",
        {"docusaurus.config.js": DOCUSAURUS % "", "sidebars.json": '{"s": [\n  "a"«|,\n  "care"»\n]}'},
    ),
    "vitepress: a base, includes and the host's redirects": (
        "docs/use/a.md docs/b.md",
        {
            "docs/.vitepress/config.ts": VITEPRESS % "[{base: '/use/', items: [{link: «'a'|'b', base: '/'»}]}, {link: '/«use/a|b»'}]",
            "docs/use/c.md": "<!--@include: «./a|../b».md{3,}-->\n\n<<< @/«use/a|b».md\n",
            "docs/d.md": "<script setup>\nimport A from './«use/a|b».md'\n</script>\n",
            "docs/public/_redirects": "/z  /«use/a|b»  301\n«|/use/a.html  /b.html  301\n»/* /404.html 404\n",
        },
    ),
    "vitepress: a folder": (
        "docs/use docs/own",
        {"docs/use/a.md": PAGE, "docs/.vitepress/config.ts": VITEPRESS % "{'/«use|own»/': {base: '/«use|own»/', items: [{link: 'a'}]}}"},
    ),
    "starlight": (
        "src/content/docs/a.md src/content/docs/Use/b.md",
        {"astro.config.mjs": STARLIGHT % "redirects: {'/z': '/k/«a|use/b»/'«|, '/a/': '/k/use/b/'»}, integrations: [starlight({sidebar: ['«a|use/b»', {slug: '«a|use/b»'}, {label: 'a', link: '/«a|use/b»/'}]})]"},
    ),
    "hugo: a menu and shortcodes": (
        "content/a.md content/Use/b.md",
        {
            "hugo.toml": "[[menus.main]]\npageRef = '/«a|Use/b»'\n[[menus.main]]\nurl = '/«a|use/b»/'\n",
            "content/c.md": '[1]({{< ref "/«a|Use/b».md" >}}#care) {{% include "/«a|Use/b».md" %}} [2](../«a|use/b»/)\n',
        },
    ),
    "jekyll: tags and data": (
        "a.md use/b.md",
        {
            "_config.yml": "permalink: pretty\nbaseurl: /k\n",
            "_data/navigation.yml": "- title: a\n  url: /«a|use/b»/\n",
            "c.md": "[1]({% link «a|use/b».md %}#care) [2]({{ site.baseurl }}/«a|use/b»/) <a href=\"{{ '/«a|use/b»/' ¦ relative_url }}\">3</a>\n",
        },
    ),
    "mdbook": (
        "src/use/a.md src/b.md",
        {
            "book.toml": '[output.html.redirect]\n"/old/z.html" = "../«use/a|b».html"\n«|"/use/a.html" = "../b.html"\n»\n[other]\n',
            "src/SUMMARY.md": "- [A](«use/a|b».md)\n",
            "src/c.md": "```md\n{{#include «use/a|b».md:2:3}}\n\\{{#include use/a.md}}\n```\n",
        },
    ),
    "mdbook: a folder's page becomes a file": (
        "src/a/README.md src/a.md",
        {"book.toml": '[output.html.redirect]«|\n"/a/index.html" = "../a.html"»\n', "src/SUMMARY.md": "[A](«a/README|a».md)", "src/c.md": "[1](«a/index|a».html)"},
    ),
    "hugo: a relative address of an asset": (
        "static/a.png static/img/a.png",
        HUGO | {"content/c.md": "![](../«|img/»a.png)"},
    ),
    "mdbook: a new page": (
        "src/a.md#Care src/care.md",
        {"book.toml": "", "src/SUMMARY.md": "- [A](./a.md)\n  - [Z](z.md)\n«|- [Care](./care.md)\n»- [Y](y.md)\n"},
    ),
    "sphinx": (
        "docs/a.md docs/use/b.md",
        {
            "docs/conf.py": "extensions = ['myst_parser']\nrediraffe_redirects = {\n    'z.md': '«a|use/b».md',\n«|    'a.md': 'use/b.md',\n»}\n",
            "docs/index.rst": ".. toctree::\n   :hidden:\n\n   A <«a|use/b»>\n",
        },
    ),
    "sphinx: a new page": (
        "docs/a.md#Care docs/care.md",
        {"docs/conf.py": "myst = 1", "docs/index.md": "```{toctree}\nKettle <a>\n«|Care <care>\n»```\n"},
    ),
    "quarto": (
        "a.qmd use/b.qmd",
        {"_quarto.yml": "book:\n  chapters:\n    - «a|use/b».qmd\n", "c.qmd": "{{< include «a|use/b».qmd >}}\n"},
    ),
    "mintlify": (
        "a.mdx use/b.mdx",
        {"docs.json": '{"$schema": "mintlify", "navigation": {"pages": ["«a|use/b»"]}, "redirects": [«|{"source": "/a", "destination": "/use/b"}»]}'},
    ),
    "mintlify: the folder of a tab": (
        "g h",
        {"mint.json": '{"navigation": [{"pages": ["«g|h»/a"]}], "tabs": [{"name": "G", "url": "«g|h»"}]}', "g/a.mdx": PAGE},
    ),
    "gitbook": ("a.md b.md", {".gitbook.yaml": "redirects:\n  z: «a|b».md\n«|  a: b.md\n»"}),
    "netlify": (
        "docs/a.md docs/b.md",
        {"mkdocs.yml": "", "netlify.toml": '[[redirects]]\nfrom = "/z/"\nto = "/y/"\n\n«|[[redirects]]\nfrom = "/a/"\nto = "/b/"\n\n»[[redirects]]\nfrom = "/*"\nto = "/"\nstatus = 200\n'},
    ),
    "mkdocs: a block of text in YAML": ("docs/a.md docs/b.md", {"mkdocs.yml": "nav:\n  - A: >-\n      «a|b».md\n  - z.md\n"}),
    "mkdocs: a plugin's menu names a folder": (
        "docs/use docs/own",
        {"mkdocs.yml": "plugins: [literate-nav]", "docs/use/a.md": PAGE, "docs/.pages": "nav: [«use|own»]", "docs/SUMMARY.md": "- [U](«use|own»/)"},
    ),
    "mkdocs: an included text links from the page that includes it": (
        "docs/a.md docs/b.md",
        {"mkdocs.yml": "", "docs/c.md": '--8<-- "parts/p.md"\n', "parts/p.md": "[a](«a|b».md)"},
    ),
    "mkdocs: the page that includes a text moves": (
        "docs/use docs/own/use",
        {"mkdocs.yml": "", "docs/a.md": PAGE, "docs/use/c.md": '--8<-- "parts/p.md"\n', "parts/p.md": "[a](«|../»../a.md)"},
    ),
    "docusaurus: imported sidebars and redirects": (
        "docs/a.md docs/b.md",
        {
            "docusaurus.config.js": "import redirects from './redirects'\n" + DOCUSAURUS % "",
            "redirects.js": "export default [\n  {from: '/z', to: '/docs/«a|b»'},\n«|  {from: '/docs/a', to: '/docs/b'},\n»]",
            "sidebars.js": "module.exports = {s: require('./docs/list.js')}",
            "docs/list.js": "module.exports = ['«a|b»']",
        },
    ),
    "docusaurus: an image": (
        "static/a.png static/b.png",
        {"docusaurus.config.js": DOCUSAURUS % "", "docs/c.mdx": "<img src={useBaseUrl('/«a|b».png')} />"},
    ),
    "starlight: an image by its alias": ("src/a.png src/b.png", {"src/content/docs/c.mdx": "import a from '~/«a|b».png'\n\n![](~/«a|b».png)"}),
    "mintlify: a snippet, and moving back": (
        "a.mdx z.mdx",
        {
            "docs.json": '{"navigation": {"pages": []}, "redirects": [\n  {"source": "/y", "destination": "/«a|z»"},\n  {"source": "/«z|a»", "destination": "/«a|z»"}\n]}',
            "c.mdx": "import A from '/«a|z».mdx'\n",
        },
    ),
    "hugo: a page takes another's alias and name": (
        "content/a.md content/b.md",
        HUGO | {"content/use/b.md": "---\naliases: [/y/«, /b/|»]\n---\n", "content/own/c.md": '{{< ref "«|/use/»b.md" >}} {{% ref `/«a|b»` %}}'},
    ),
    "jekyll: other ways to add the base": (
        "a.md b.md",
        {"_config.yml": "", "c.md": "[1]({{ site.url }}/«a|b».html) [2]({{ '/«a|b».html' ¦ prepend: site.baseurl }})"},
    ),
    "sphinx: reStructuredText and patterns": (
        "docs/use docs/own",
        {
            "docs/conf.py": "myst = 1",
            "docs/use/a.md": PAGE,
            "docs/c.rst": ":doc:`A <«use|own»/a>` ``:doc:`use/a```\n\n.. include:: «use|own»/a.md\n",
            "docs/index.md": "```{toctree}\n:glob:\n«use|own»/*\n```\n\n```{eval-rst}\n.. toctree::\n\n   «use|own»/a\n```\n",
        },
    ),
    "quarto: folders and patterns": (
        "use own",
        {"_quarto.yml": "website:\n  sidebar:\n    - auto: «use|own»\n    - contents: «use|own»/*.qmd\n", "use/a.qmd": PAGE, "c.qmd": "---\nlisting:\n  contents: «use|own»\n---\n"},
    ),
    "a host's pattern follows its folder, unless it would lead to itself": (
        "docs/use docs/own",
        {"mkdocs.yml": "", "docs/use/a.md": PAGE, "docs/_redirects": "/z/ /y/\n«|/use/a/ /own/a/\n»/old/* /«use|own»/:splat\n«/own/* /use/:splat\n|»"},
    ),
    "vitepress: a new page joins the sidebar alone, and an include follows its heading": (
        "docs/a.md#Care docs/b.md",
        {
            "docs/.vitepress/config.ts": VITEPRESS % "[{link: '/a'}«|, {link: '/b'}»], nav: [{link: '/a'}]",
            "docs/c.md": "<!--@include: ./«a|b».md#care-->\n",
        },
    ),
    "sphinx: a page in reStructuredText": ("docs/a.rst docs/b.rst", {"docs/conf.py": "myst = 1\nrediraffe_redirects = {'«b|a».rst': '«a|b».rst'}"}),
    "obsidian: a canvas": ("a.md b.md", {".obsidian/app.json": "{}", "c.canvas": '{"nodes": [{"file": "«a|b».md"}, {"text": "[[«a|b»#Care]]\\n[[«a|b»]]"}]}'}),
    "mkdocs: a dot, and a full address": (
        "docs/use docs/own/use",
        {"mkdocs.yml": "site_url: https://x.org\nnav:\n  - ./«|own/»use/a.md\n  - https://x.org/«|own/»use/a/\n", "docs/use/a.md": PAGE},
    ),
    "mkdocs: a post keeps its address": ("docs/posts/a.md docs/posts/b.md", {"mkdocs.yml": MAPS + " {}\n  - blog\n"}),
    "docusaurus: a component's properties": (
        "docs/a.md docs/b.md",
        {"docusaurus.config.js": DOCUSAURUS % "", "docs/c.mdx": "import A from '!!raw-loader!./«a|b».md'\n\n<C title=\"a.md\" link=\"/docs/«a|b»\" all={[{to: '/docs/«a|b»'}]} />"},
    ),
    "vitepress: a page becomes its folder's": ("docs/a.md docs/a/index.md", {"docs/.vitepress/config.ts": "", "docs/c.md": "[a](./a«|/»)"}),
    "jekyll: without the plugin, a new link gives a route": ("a.md#Care b.md", {"_config.yml": "", "Gemfile": "gem 'jekyll'", "a.md": "[c](«|/b.html»#care)\n«\n## Care\n|»"}),
    "tables that are known by their shape": (
        "docs/a.md docs/b.md",
        {
            "mkdocs.yml": "site_url: https://x.org/k/",
            "redirects.json": '[{"from": "/z/", "to": "/«a|b»/"}«|, {"from": "/a/", "to": "/b/"}»]',
            "firebase.json": '{"hosting": {"redirects": [{"source": "/k/y/", "destination": "/k/«a|b»/"}]}}',
        },
    ),
    "obsidian: a property, and a link to a lost heading": ("a.md b.md", {".obsidian/app.json": "{}", "c.md": '---\nup: "[a](«a|b».md)"\n---\n[[«a|b»#Gone]]'}),
    "sphinx: an image in a substitution": (
        "docs/a.png docs/b.png",
        {"docs/conf.py": "myst = 1", "docs/c.md": '---\none: <img src="«a|b».png">\ntwo: ¦\n  ```{image} «a|b».png\n  ```\n---\n'},
    ),
    "a home-made menu, but no source code": (
        "docs/a.md docs/b.md",
        {
            "docs/sidebar.json": '[{"label": "a", "slug": "docs/«a|b»"}, "«a|b»", {"to": "/docs/«a|b»#care"}]',
            "tool.js": "open('docs/a.md')",
            "tests/data.json": '["docs/a.md"]',
        },
    ),
}  # fmt: skip


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_the_sites_files_follow(tmp_path, name, ending):
    command, files = CASES[name]
    old, new = command.split()
    page = old.partition("#")[0]

    def saved(text):
        return "\ufeff" * (ending != "\n") + text.replace("¦", "|").replace("\n", ending if "\n" in text else "")

    texts = {file: tuple(map(saved, sides(text))) for file, text in files.items()}
    write(tmp_path, ({page: PAGE} if "." in page else {}) | {file: pair[0] for file, pair in texts.items()})
    after, _ = move(tmp_path, old, new)
    wanted = {file: pair[1] for file, pair in texts.items() if not file.startswith(old + "/")}
    assert {file: after[file] for file in wanted} == wanted


@pytest.mark.parametrize(
    "text",
    [
        "«|---\naliases:\n  - /use/a/\n---\n\n»Text.\n",
        "---\ntitle: A\n«|aliases:\n  - /use/a/\n»---\n",
        "+++\ntitle = 'A'\n«|aliases = [\"/use/a/\"]\n»[params]\nx = 1\n+++\n",
        "---\naliases: ['/z/'«|, '/use/a/'»]\n---\n",
        "---\naliases:\n- «z/|/use/z/»\n- «/b/|/use/a/»\n---\n",
        '{\n«|  "aliases": ["/use/a/"],\n»  "title": "A"\n}\n',
        "---\nurl: /fixed/\n---\n",
    ],
)
def test_a_moved_page_lists_its_old_address_where_others_do(tmp_path, text):
    old, new = sides(text)
    write(tmp_path, HUGO | {"content/use/a.md": old, "content/c.md": "---\naliases: [/y]\n---\n"})
    after, warnings = move(tmp_path, "content/use/a.md", "content/b.md")
    assert (after["content/b.md"], warnings) == (new, [])


def test_without_redirects_the_old_address_is_named(tmp_path):
    write(tmp_path, {"mkdocs.yml": f"{MAPS}\n        z.md: a.md\n", "docs/a.md": PAGE})
    after, (warning,) = move(tmp_path, "docs/a.md", "docs/b.md", redirects=False)
    assert after["mkdocs.yml"] == f"{MAPS}\n        z.md: b.md\n"
    assert " /a/ " in warning


@pytest.mark.parametrize(
    ("folder", "file", "text"),
    [
        ("docs", "mkdocs.yml", "nav:\n  - b.md\n«  - Old:\n      - a.md\n|»" + MAPS + "\n        z.md: «a.md|b.md#kettle»\n«|        a.md: b.md#kettle\n»"),
        ("src", "src/SUMMARY.md", "«- [A](a.md)\n|»- [B](b.md)\n"),
        ("src", "src/SUMMARY.md", "- [B](b.md)\n«- [A](a.md)\n  |»- [C]()\n«  |»  - [D]()\n"),
        ("docs", "docs/conf.py", "myst = 1\nrediraffe_redirects = {'z.md': '«a|b».md'«|, 'a.md': 'b.md'»}"),
    ],
)  # fmt: skip
def test_a_merged_page_leaves_the_menu_and_its_address_leads_to_its_text(tmp_path, folder, file, text):
    old, new = sides(text)
    root = write(tmp_path, {"book.toml": "", file: old, f"{folder}/a.md": PAGE, f"{folder}/b.md": "# B\n"})
    merged = edited(root, f"{folder}/b.md", "# B\n", "# B\n\n" + PAGE.replace("# ", "## "))
    texts, warnings = follow(root, FileEdit.delete(root / folder / "a.md", PAGE), merged)
    assert (texts[file], warnings) == (new, [])


def test_a_group_leaves_the_menu_with_its_last_page(tmp_path):
    old, new = sides("nav:\n«  - Old:\n      - a.md\n      - b.md\n|»  - c.md\n")
    root = write(tmp_path, {"mkdocs.yml": old, "docs/a.md": "A.", "docs/b.md": "B.", "docs/c.md": ""})
    deleted = (FileEdit.delete(root / "docs/a.md", "A."), FileEdit.delete(root / "docs/b.md", "B."))
    assert follow(root, *deleted) == ({"mkdocs.yml": new}, [])


@pytest.mark.parametrize("text", ['{"s": [\n  "c"«,\n  "a",\n  "b"|»\n]}', '{"s": ["c"«, "a", "b"|»]}', '{"s": [«"a", "b", |»"c"]}'])  # fmt: skip
def test_neighbours_leave_a_list_with_their_commas(tmp_path, text):
    old, new = sides(text)
    files = {"docusaurus.config.js": "", "sidebars.json": old, "docs/a.md": "A.", "docs/b.md": "B.", "docs/c.md": ""}
    root = write(tmp_path, files)
    deleted = (FileEdit.delete(root / "docs/a.md", "A."), FileEdit.delete(root / "docs/b.md", "B."))
    assert follow(root, *deleted)[0] == {"sidebars.json": new}


@pytest.mark.parametrize(
    ("made", "menu"),
    [
        ({"n.md": "# N\n\n## A\n\n### One\n\nFirst.\n\n### Two\n\nSecond.\n\n## B\n\nThird.\n"}, "[n.md]"),
        ({"n.md": "# One\n\nFirst.\n", "o.md": "# Two\n\nSecond.\n"}, "[n.md, o.md]"),
        ({"n.md": "Before.\n\nThird.\n"}, "[n.md]"),
    ],
    ids=["merged", "split", "without its heading"],
)
def test_a_deleted_pages_entry_goes_where_its_text_went(tmp_path, made, menu):
    pages = {"docs/a.md": "# A\n\n## One\n\nFirst.\n\n## Two\n\nSecond.\n", "docs/b.md": "# B\n\nThird.\n"}
    root = write(tmp_path, pages | {"mkdocs.yml": "nav: [a.md, b.md]"})
    edits = [FileEdit.delete(root / name, text) for name, text in pages.items()]
    edits += (FileEdit.create(root / "docs" / name, text) for name, text in made.items())
    assert follow(root, *edits)[0]["mkdocs.yml"] == f"nav: {menu}"


def test_a_path_in_front_matter_keeps_starting_from_its_page(tmp_path):
    write(tmp_path, {"_quarto.yml": "", "a.qmd": "---\nbibliography: r.bib\n---\n", "r.bib": ""})
    assert move(tmp_path, "a.qmd", "use/a.qmd")[0]["use/a.qmd"] == "---\nbibliography: ../r.bib\n---\n"


def test_a_wikilink_keeps_its_way_of_naming_a_heading(tmp_path):
    old, new = sides("[[a#«daily-care|own-care»]] [[a#«Daily|Own» care#Rinse]]")
    root = write(tmp_path, {"a.md": "## Daily care\n\n### Rinse\n", "b.md": old})
    assert follow(root, edited(root, "a.md", "Daily", "Own"))[0]["b.md"] == new


def test_a_page_that_leaves_a_listed_folder_is_named(tmp_path):
    sidebars = '{"s": [{"type": "autogenerated", "dirName": "use"}]}'
    write(tmp_path, {"docusaurus.config.js": "", "sidebars.json": sidebars, "docs/use/a.md": PAGE, "docs/use/b.md": ""})
    assert "The page docs/a.md is in no menu" in " ".join(move(tmp_path, "docs/use/a.md", "docs/a.md")[1])
    assert "no menu" not in " ".join(move(tmp_path, "docs/use", "docs/own")[1])


def test_another_sites_page_of_the_same_name_is_not_named(tmp_path):
    write(tmp_path, {"docs/a.md": PAGE, "tool.py": "# https://y.org/a.html#other\n# https://x.org/a.html#care\n"})
    (warning,) = move(tmp_path, "docs/a.md", "docs/b.md")[1]
    assert "tool.py:2" in warning


def test_a_relative_route_still_starts_from_its_pages_url(tmp_path):
    write(tmp_path, {"mkdocs.yml": "", "docs/a.md": "[c](../c/)", "docs/c.md": PAGE})
    assert move(tmp_path, "docs/a.md", "docs/use/a.md")[0]["docs/use/a.md"] == "[c](../../c/)"


def test_a_word_in_a_label_is_no_mention(tmp_path):
    write(tmp_path, {"docs/kettle.md": PAGE, "sidebars.js": "export default [{label: 'Your kettle'}]"})
    assert move(tmp_path, "docs/kettle.md", "docs/pot.md")[1] == []


def test_a_string_that_a_script_computes_with_is_named_with_what_it_should_be(tmp_path):
    sidebars = "module.exports = {s: [pick('use/a')]}"
    files = {"docusaurus.config.js": "export default {url: process.env.URL}", "sidebars.js": sidebars}
    write(tmp_path, files | {"docs/use/a.md": PAGE, "README.md": "[a](https://x.org/docs/use/a)"})
    after, warnings = move(tmp_path, "docs/use/a.md", "docs/01-own/b.md")
    assert after["sidebars.js"] == sidebars
    assert "The mention at sidebars.js:1 of use/a must be changed by hand: that is now own/b." in warnings
    assert any("README.md:1" in warning and warning.endswith("https://x.org/docs/own/b.") for warning in warnings)


@pytest.mark.parametrize(
    ("file", "text"),
    [("mkdocs.yml", "nav:\n  - a: b: c\n"), ("zensical.toml", "[project]\nnav = = 1\n"), ("docusaurus.config.js", "x = {\n  a: ]}")],
)  # fmt: skip
def test_settings_that_do_not_parse_stop_a_move(tmp_path, file, text):
    before = read(write(tmp_path, {file: text, "docs/a.md": PAGE}))
    outcome = Workspace().links.move([tmp_path / "docs/a.md"], tmp_path / "docs/b.md", Job())
    assert outcome.error.startswith(f"{file}:2 does not parse")
    assert read(tmp_path) == before


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        ({"docs/.vitepress/config.js": ""}, "setup", "_2-node-js-use"),
        ({"docs/_quarto.yml": ""}, "setup", "node.js-use"),
        ({"zensical.toml": ""}, "setup", "2-nodejs-use"),
        ({".docedit/config.toml": 'site = "vitepress"'}, "setup", "_2-node-js-use"),
        ({}, "setup", "2-nodejs--use"),
        ({}, "user-content-setup", "2-nodejs--use"),
    ],
)
def test_a_link_gets_its_generators_id_also_through_an_include(tmp_path, files, old, new):
    pages = {"docs/part.md": "## Setup\n", "docs/a.md": "{{#include part.md}}\n", "docs/b.md": f"[x](a.md#{old})"}
    root = write(tmp_path, files | pages)
    assert follow(root, edited(root, "docs/part.md", "Setup", "2. Node.js & use"))[0]["docs/b.md"] == f"[x](a.md#{new})"


@pytest.mark.parametrize("file", ["redirects.json", "vercel.json"])
def test_redirects_that_do_not_parse_stop_a_move(tmp_path, file):
    write(tmp_path, {"mkdocs.yml": "", file: "[\n,]", "docs/a.md": PAGE})
    outcome = Workspace().links.move([tmp_path / "docs/a.md"], tmp_path / "docs/b.md", Job())
    assert outcome.error.startswith(f"{file}:2 does not parse")


def test_settings_that_cannot_be_read_stop_a_move(tmp_path):
    (write(tmp_path, {"docs/a.md": PAGE}) / "mkdocs.yml").write_text("nav: [a.md]", encoding="utf-16")
    assert "UTF-8" in Workspace().links.move([tmp_path / "docs/a.md"], tmp_path / "docs/b.md", Job()).error


def test_a_new_page_gets_the_title_that_its_generator_needs(tmp_path):
    write(tmp_path, {"src/content/docs/a.md": "---\ntitle: A\n---\n\n## Care: daily\n\nRinse it.\n"})
    after, _ = move(tmp_path, "src/content/docs/a.md#Care: daily", "src/content/docs/b.md")
    assert after["src/content/docs/b.md"].startswith('---\ntitle: "Care: daily"\n---\n\n#')


LOCALES = {".vitepress/config.js": "export default {locales: {root: {}, fr: {}}}"}
I18N = "plugins:\n  - i18n:\n      docs_structure: %s\n      languages: [{locale: fr}, {locale: en, default: true}]\n"
FRENCH = "i18n/fr/docusaurus-plugin-content-docs"
TRANSLATED = {
    "vitepress": ("a.md x/b.md", LOCALES, "«a|x/b».md fr/«a|x/b».md de/a.md"),
    "a folder takes what only a translation has": ("g h", LOCALES, "«g|h»/a.md fr/«g|h»/a.md fr/«g|h»/c.md fr/«g|h»/i.png"),
    "a folder's last page does not": ("g/a.md h/a.md", LOCALES, "«g|h»/a.md h/z.md fr/«g|h»/a.md fr/g/c.md"),
    "docusaurus": (
        "docs/a.md docs/b.mdx",
        {"docusaurus.config.js": DOCUSAURUS % "i18n: {defaultLocale: 'en', locales: ['en', 'fr']}", "versions.json": '["1"]'},
        f"docs/«a.md|b.mdx» {FRENCH}/current/«a.md|b.mdx» versioned_docs/version-1/a.md {FRENCH}/version-1/a.md",
    ),
    "starlight, with another suffix": (
        "src/content/docs/en/a.md src/content/docs/en/b.md",
        {"astro.config.mjs": STARLIGHT % "integrations: [starlight({defaultLocale: 'en', locales: {fr: {}, en: {}}})]"},
        "src/content/docs/en/«a|b».md src/content/docs/fr/«a|b».mdx",
    ),
    "hugo, by suffix and by folder": (
        "content/a.md content/b.md",
        {"hugo.toml": "[languages.en]\n[languages.fr]\n[languages.de]\ncontentDir = 'german'\n"},
        "content/«a|b».md content/«a|b».fr.md german/«a|b».md",
    ),
    "mkdocs, by suffix": ("docs/a.en.md docs/x/b.en.md", {"mkdocs.yml": I18N % "suffix"}, "docs/«a|x/b».en.md docs/«a|x/b».fr.md"),
    "mkdocs, a picture": ("docs/i.png docs/j.png", {"mkdocs.yml": I18N % "suffix"}, "docs/«i|j».png docs/«i|j».fr.png"),
    "mkdocs, by folder": ("docs/en/a.md docs/en/b.md", {"mkdocs.yml": I18N % "folder"}, "docs/en/«a|b».md docs/fr/«a|b».md"),
    "a page that only gets its language's suffix": ("docs/a.md docs/a.en.md", {"mkdocs.yml": I18N % "suffix"}, "docs/a«|.en».md docs/a.fr.md"),
}  # fmt: skip


@pytest.mark.parametrize("name", TRANSLATED)
def test_translations_move_with_their_original(tmp_path, name):
    command, settings, paths = TRANSLATED[name]
    old, new = (side.split() for side in sides(paths))
    after, warnings = move(write(tmp_path, settings | {path: f"# {path}\n" for path in old}), *command.split())
    assert after == settings | {path: f"# {was}\n" for was, path in zip(old, new, strict=True)}
    assert not any("other languages" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("command", "left"),
    [("fr/a.md fr/b.md", "a.md"), ("a.md taken.md", "fr/a.md"), ("a.md fr/b.md", "fr/a.md"), ("a.md#Kettle z.md", "fr/a.md")],
)  # fmt: skip
def test_a_page_that_stays_behind_in_another_language_is_named(tmp_path, command, left):
    write(tmp_path, LOCALES | {"a.md": PAGE, "fr/a.md": PAGE, "fr/taken.md": "Pris.\n"})
    after, warnings = move(tmp_path, *command.split())
    assert (after[left], after["fr/taken.md"]) == (PAGE, "Pris.\n")
    assert f"The same pages in other languages stay where they are: {left}." in warnings


@pytest.mark.parametrize(
    ("structure", "path"), [("suffix", "docs/{name}.{code}.md"), ("folder", "docs/{code}/{name}.md")]
)
def test_mkdocs_redirects_each_language_by_its_address(tmp_path, structure, path):
    settings = f"{I18N % structure}  - redirects: {{redirect_maps: {{}}}}\n"
    write(tmp_path, {"mkdocs.yml": settings} | {path.format(name="a", code=code): PAGE for code in ("en", "fr")})
    ends = [path.format(name=name, code="en") for name in "ab"]
    after, (warning,) = move(tmp_path, *ends)
    assert (after["mkdocs.yml"], "/a/, /fr/a/ will lead nowhere" in warning) == (settings, True)
    after, _ = move(write(tmp_path, {"mkdocs.yml": f"{settings}site_url: https://x.org/k/\n"}), *ends)
    assert '{a.md: "https://x.org/k/b/", fr/a.md: "https://x.org/k/fr/b/"}' in after["mkdocs.yml"]


def test_a_translations_alias_starts_from_its_page(tmp_path):
    pages = {"content/a.md": "---\naliases: [/z/]\n---\n", "content/a.fr.md": "---\naliases: [y/]\n---\n"}
    write(tmp_path, pages | {"hugo.toml": "[languages.en]\n[languages.fr]\n"})
    after, _ = move(tmp_path, "content/a.md", "content/x/b.md")
    assert after["content/x/b.md"] == "---\naliases: [/z/, /a/]\n---\n"
    assert after["content/x/b.fr.md"] == "---\naliases: [../y/, ../a/]\n---\n"


def test_a_translation_out_of_reach_or_renamed_in_an_editor_stays(tmp_path):
    root = write(tmp_path, LOCALES | {"a.md": PAGE, "fr/a.md": PAGE, "fr/c.md": "[a](a.md)"})
    warning = "The same pages in other languages stay where they are: fr/a.md."
    assert follow(root, moved(root, "a.md", "b.md"), reach="a.md") == ({"b.md": PAGE}, [warning])
    edits, problems = Workspace().links.follow_moves({root / "a.md": root / "b.md"})
    assert (edits, warning in map(str, problems)) == ([], True)


def test_a_translation_that_the_operation_edits_moves_too(tmp_path):
    root = write(tmp_path, LOCALES | {"a.md": PAGE, "fr/a.md": PAGE, "fr/c.md": "[a](a.md#care)"})
    texts, _ = follow(root, edited(root, "fr/a.md", "Care", "Soin"), moved(root, "a.md", "b.md"))
    assert texts == {"b.md": PAGE, "fr/b.md": PAGE.replace("Care", "Soin"), "fr/c.md": "[a](b.md#soin)"}


def test_a_canvas_follows_a_heading_that_is_renamed(tmp_path):
    canvas = '{"nodes": [{"file": "a.md", "subpath": "#%s"}]}'
    root = write(tmp_path, {".obsidian/app.json": "{}", "a.md": PAGE, "c.canvas": canvas % "Care"})
    texts, warnings = follow(root, edited(root, "a.md", "Care", "Daily care"))
    assert (texts["c.canvas"], warnings) == (canvas % "Daily care", [])


def test_another_sites_address_after_a_space_is_left_alone(tmp_path):
    text = '<a href=" https://x.org">x</a>\n'
    assert move(write(tmp_path, {"a.md": text}), "a.md", "x/a.md")[0] == {"x/a.md": text}


def test_a_route_that_a_moved_page_keeps_is_not_named(tmp_path):
    files = {"docusaurus.config.js": DOCUSAURUS % "", "docs/a.md": "---\nslug: /a\n---\n"}
    write(tmp_path, files | {"src/x.js": "go('/docs/a')\nread('docs/a.md')"})
    _, (warning,) = move(tmp_path, "docs/a.md", "docs/b.md")
    assert "src/x.js:2" in warning


@pytest.mark.parametrize(("new", "is_named"), [("x/a.md", True), ("g/x/a.md", False), ("h/a.md", False)])
def test_a_page_that_leaves_the_folders_with_a_sidebar_is_named(tmp_path, new, is_named):
    settings = VITEPRESS % "{'/g/': [{link: '/g/a'}], '/h/': []}"
    write(tmp_path, {".vitepress/config.js": settings} | dict.fromkeys(("g/a.md", "g/b.md", "h/c.md"), PAGE))
    _, warnings = move(tmp_path, "g/a.md", new)
    assert any(f"No sidebar will be shown beside {new}" in warning for warning in warnings) == is_named


def test_no_wikilink_is_written_that_nothing_reads(tmp_path):
    write(tmp_path, {"p.md": PAGE, "q.md": "[[p]]"})
    after, (warning,) = move(tmp_path, "p.md", "p [draft].md")
    assert (after["q.md"], "cannot be written anew" in warning) == ("[[p]]", True)


def test_a_link_in_a_sites_own_component_is_named_and_not_rewritten(tmp_path):
    component = '<Link to="/docs/a#care">Care</Link>'
    write(tmp_path, {"docusaurus.config.js": DOCUSAURUS % "", "docs/a.md": PAGE, "src/pages/index.js": component})
    after, warnings = move(tmp_path, "docs/a.md", "docs/b.md")
    assert after["src/pages/index.js"] == component
    assert any("src/pages/index.js:1" in warning and "now /docs/b#care" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("prefixes", "label", "new_path", "new_label"),
    [(True, "a:care", "b.md", "b:Cleaning"), (False, "Care", "a.md", "Cleaning")],
)
def test_a_reference_to_a_label_that_sphinx_makes_of_a_heading_is_named(tmp_path, prefixes, label, new_path, new_label):
    conf = f"extensions = ['myst_parser', 'sphinx.ext.autosectionlabel']\nautosectionlabel_prefix_document = {prefixes}"
    write(tmp_path, {"conf.py": conf, "a.md": PAGE, "c.md": f"{{ref}}`{label}` {{ref}}`Kettle`\n"})
    edit = replace(edited(tmp_path, "a.md", "Care", "Cleaning"), new_path=tmp_path / new_path)
    warning = f"The reference at c.md:1 to {label} must be changed by hand: that is now {new_label}."
    assert follow(tmp_path, edit)[1] == [warning]
