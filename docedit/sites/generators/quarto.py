"""Quarto."""

import posixpath
from collections.abc import Iterator, Mapping

from docedit.markdown.address import Link
from docedit.sites.entries import SiteEntry
from docedit.sites.generators.base import Generator, is_page
from docedit.sites.page import Page


class Quarto(Generator):
    settings_name = r"_quarto\.ya?ml"
    id_styles = ("pandoc",)
    index_names = ("index",)
    ending = ".html"
    starts_at_file = True
    renames_pages = shares_ids = True
    alias_key = "aliases"

    def configure(self) -> None:
        self.set_url((self.settings["website"] or self.settings["book"])["site-url"].text)
        profiles = self.files.named(r"_quarto-.*\.ya?ml", self.home)
        self.data_files += map(self.files.data, (*profiles, *map(self.path, self.settings["metadata-files"].texts())))

    def route_name(self, path: str, fields: Mapping[str, str]) -> str:
        name = self.name_of(path)
        return posixpath.join(posixpath.dirname(name), fields["output-file"]) if "output-file" in fields else name

    def publishes(self, path: str, page: Page) -> bool:
        return super().publishes(path, page) and "/_" not in path.removeprefix(self.root) and "README" not in path

    def makes_anchor(self, page: Page, link: Link) -> bool:
        # A cell of code may give itself a label, and a citation has an id.
        return link.parts.fragment.startswith(("fig-", "tbl-", "lst-", "ref-"))

    def menu(self) -> Iterator[SiteEntry]:
        for file in self.data_files:
            for menu in file.root.find("navbar", "sidebar", "chapters", "appendices", "page-footer"):
                for node in menu.strings():
                    if node.name in ("auto", "contents") or "*" in node.text:
                        yield SiteEntry(file, node, kind="string", root=self.root)
                    elif is_page(node.text) or node.name in ("href", "file"):
                        yield SiteEntry(file, node, root=self.root)

    def is_listed(self, path: str, page: Page) -> bool:
        # On a website, a listing or a pattern may lead to any page.
        return not self.settings["book"] or super().is_listed(path, page)
