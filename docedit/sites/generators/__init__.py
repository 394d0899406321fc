"""One module for each tool that builds a site. `base.Generator` is what they have in common."""

import posixpath

from docedit.sites.files import Files
from docedit.sites.generators.base import Generator
from docedit.sites.generators.docusaurus import Docusaurus
from docedit.sites.generators.gitbook import GitBook
from docedit.sites.generators.github import GitHub
from docedit.sites.generators.hugo import Hugo
from docedit.sites.generators.jekyll import Jekyll
from docedit.sites.generators.mdbook import MdBook
from docedit.sites.generators.mintlify import Mintlify
from docedit.sites.generators.mkdocs import MkDocs
from docedit.sites.generators.quarto import Quarto
from docedit.sites.generators.sphinx import Sphinx
from docedit.sites.generators.starlight import Starlight
from docedit.sites.generators.vitepress import VitePress
from docedit.sites.generators.wikis import Marksman, Obsidian

__all__ = ["GENERATORS", "Generator", "find_generators"]

# Where two claim one folder, the first has it: a folder that is also opened in Obsidian is still built by the other.
GENERATORS: dict[str, type[Generator]] = {
    "mkdocs": MkDocs,
    "zensical": MkDocs,
    "docusaurus": Docusaurus,
    "vitepress": VitePress,
    "starlight": Starlight,
    "hugo": Hugo,
    "mdbook": MdBook,
    "sphinx": Sphinx,
    "quarto": Quarto,
    "mintlify": Mintlify,
    "gitbook": GitBook,
    "jekyll": Jekyll,
    "obsidian": Obsidian,
    "marksman": Marksman,
    "github": GitHub,
}


def find_generators(files: Files, name: str | None = None) -> list[Generator]:
    """Those of the project's sites, a site inside another before it. `name` is for a site that no file shows."""
    found: dict[str, Generator] = {}
    for kind in dict.fromkeys(GENERATORS.values()):
        for generator in kind.found_in(files):
            first = found.setdefault(generator.root, generator)
            if type(first) is kind and first is not generator:
                first.add_settings(generator.data_files)
    if name and not any(type(generator) is GENERATORS[name] for generator in found.values()):
        generator = GENERATORS[name](files, files.root, files.data(""))
        if not any(files.under(generator.root)):
            generator.root = files.root
        if generator.root == files.root and generator.is_site and f"{files.root}/docs/index.md" in files:
            generator.root = posixpath.join(files.root, "docs")
        found.setdefault(generator.root, generator)
    return sorted(found.values(), key=lambda generator: -len(generator.root))
