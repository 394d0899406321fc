"""Sphinx with MyST, and Jupyter Book, which is built on it."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatch

from docedit.markdown.address import Link, LinkKind
from docedit.sites.entries import Redirects, SiteEntry
from docedit.sites.files import Files
from docedit.sites.generators.base import Generator
from docedit.sites.ids import MYST_STYLES
from docedit.sites.page import Page

_OTHER_SOURCES = r"\.(?:rst|ipynb)\Z"


class Sphinx(Generator):
    settings_name = r"conf\.py|_toc\.yml"
    index_names = ("index",)
    ending = ".html"
    starts_at_file = True
    redirects_to_anchors = False
    shares_ids = lists_folders = has_menu = True

    @classmethod
    def home_of(cls, path: str, files: Files) -> str | None:
        is_sphinxs = re.search(r"myst|recommonmark|(?m:^root:)", files.text(path))
        has_settings = path.endswith(".py") or f"{posixpath.dirname(path)}/conf.py" not in files
        return posixpath.dirname(path) if is_sphinxs and has_settings else None

    def configure(self) -> None:
        depth = self.settings["myst_heading_anchors"].text
        self.id_styles = (MYST_STYLES[int(depth) - 1 if re.fullmatch("[1-6]", depth) else -1],)
        self.set_url(self.settings["html_baseurl"].text)
        self.looks_names_up = bool(re.search(r"""(?m)^[^#\n]*["'][\w.]*auto(?:doc|api)""", self.data_files[0].text))
        self._labels_headings = "sphinx.ext.autosectionlabel" in self.data_files[0].text
        self._contents = self.files.data(self.path(self.settings["external_toc_path"].text or "_toc.yml"))
        self.data_files.append(self._contents)

    def name_of(self, path: str) -> str:
        return re.sub(_OTHER_SOURCES, "", super().name_of(path))

    def publishes(self, path: str, page: Page) -> bool:
        return super().publishes(path, page) or bool(re.search(_OTHER_SOURCES, path))

    def generated(self) -> Iterator[str]:
        yield from ("/genindex", "/modindex", "/py-modindex", "/search", "/_static/*", "/_images/*")
        # The folders that autodoc's extensions fill.
        yield from (f"*/{name}/*" for name in ("apidocs", "autoapi", "_autosummary", "generated"))

    def makes_anchor(self, page: Page, link: Link) -> bool:
        """It may be an object of a program, a term of the glossary, or the id that the built page has."""
        id = link.parts.fragment
        if self.looks_names_up and not link.parts.path and re.search("[A-Z_]", id):
            return True
        return bool(not link.parts.path and re.search("[.: ]", id)) or page.find(id, "docutils") is not None

    def makes_label(self, label: str) -> bool:
        # It may be another site's, or a heading's words.
        if ":" in label or self._labels_headings:
            return True
        definition = re.compile(rf"\.\. _`?{re.escape(label)}`?:", re.IGNORECASE)
        defined = (definition.search(self.files.text(path)) for path in self.files.named(r".*\.rst", self.root))
        return label in ("genindex", "modindex", "search") or any(defined)

    def heading_label(self, path: str, title: str) -> str:
        prefix = f"{self.name_of(path)}:" if self.settings["autosectionlabel_prefix_document"].is_true else ""
        return prefix + title if self._labels_headings else ""

    def menu(self) -> Iterator[SiteEntry]:
        for node in self._contents.root.strings():
            if node.name in ("root", "file", "glob"):
                yield SiteEntry(
                    self._contents, node, kind="string" if node.name == "glob" else "document", root=self.root
                )
        for file in map(self.files.data, self.files.named(r".*\.rst", self.root)):
            for node in file.root.strings():
                kind: LinkKind = "string" if "*" in node.text else "file" if node.name == "file" else "document"
                yield SiteEntry(file, node, "link" if node.key else "menu entry", kind)

    def is_listed(self, path: str, page: Page) -> bool:
        # A table of contents may take in pages by a pattern.
        folders = (path[: slash.start()] for slash in re.finditer("/", path) if slash.start() >= len(self.root))
        tables = (f"{folder}/{name}" for folder in folders for name in ("index.md", "index.rst", "_toc.yml"))
        patterns = self.settings["exclude_patterns"].texts()
        is_excluded = any(fnmatch(f"{path.removeprefix(self.root)}/", f"/{pattern}/*") for pattern in patterns)
        return is_excluded or "orphan" in page.fields or any("glob:" in self.files.text(table) for table in tables)

    def redirect_tables(self) -> Iterator[Redirects]:
        table = self.settings["rediraffe_redirects"]
        file = self.files.data(self.path(table.text)) if table.text else self.data_files[0]
        if table.kind == "table" or (file.path in self.files and table.text):
            yield Redirects(file, file.root if table.text else table, "file", "file")
        # sphinx-reredirects.
        yield Redirects(self.data_files[0], self.settings["redirects"], "short", "relative")
