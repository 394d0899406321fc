"""Astro's Starlight."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from docedit.markdown.anchors import github_slug
from docedit.sites.entries import Redirects, SiteEntry
from docedit.sites.files import Files
from docedit.sites.generators.base import SCRIPT, Generator, route_of

_PAGES = "/src/content/docs"


class Starlight(Generator):
    id_styles = ("starlight", "starlight 5")
    index_names = ("index",)
    renames_pages = needs_title = True
    adds_base = links_files = False

    @classmethod
    def found_in(cls, files: Files) -> Iterator[Generator]:
        for home in {path.partition(_PAGES + "/")[0] for path in files.paths if _PAGES + "/" in path}:
            settings = files.named(rf"astro\.config\.{SCRIPT}", home)
            yield cls(files, home, files.data(next(iter(settings), "")))

    def configure(self) -> None:
        self.root, self.assets = self.home + _PAGES, [self.path("public")]
        self.set_url(self.settings["site"].text)
        self.set_url(self.host, self.settings["base"].text)
        codes = [locale.name for locales in self.settings.find("locales") for locale in locales.items]
        if not codes and re.search(r"\blocales\b", self.data_files[0].text):
            # They are imported or computed, so the names of the folders have to tell.
            folders = {self.name_of(path).partition("/")[0] for path in self.files.under(self.root)}
            codes = sorted(filter(re.compile(r"[a-z]{2}(?:-[a-zA-Z]{2,4})?").fullmatch, folders))
        default = next((node.text for node in self.settings.find("defaultLocale")), "")
        self.languages = sorted((code for code in codes if code and code != "root"), key=lambda code: code != default)
        # A sidebar's entries leave out the folder of the language.
        self._default_root = f"{self.root}/{default}" if default in self.languages else self.root
        if self._default_root == self.root:
            self.languages = ["", *self.languages] if self.languages else []
        self.data_files += map(self.files.data, self.files.named(rf"(?:astro\.)?sidebar\.{SCRIPT}", self.home)[:1])

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        return fields.get("slug") or "/".join(map(github_slug, self.name_of(path).split("/")))

    def generated(self) -> Iterator[str]:
        folder = self.path("src/pages")
        yield from (posixpath.splitext(path.removeprefix(folder))[0] for path in self.files.under(folder))
        if re.search("starlight-(?:blog|openapi|typedoc)", self.data_files[0].text):
            yield from ("/blog/*", "/api/*")
        # The options of other plugins say where their pages go.
        options = (node for node in self.data_files[0].root.find("base", "route") if node.holder is not self.settings)
        yield from (route_of(node.text, "*") for node in options if node.text.strip("/"))

    def menu(self) -> Iterator[SiteEntry]:
        for file in self.data_files:
            for node in (node for sidebar in file.root.find("sidebar") for node in sidebar.strings()):
                if node.name == "directory":
                    yield SiteEntry(file, node, kind="folder", root=self._default_root)
                elif node.name in ("slug", "link") or node.holder.name in ("items", "sidebar"):
                    yield SiteEntry(file, node, root=self._default_root)

    def redirect_tables(self) -> Iterator[Redirects]:
        yield Redirects(self.data_files[0], self.settings["redirects"], "route", "address")
