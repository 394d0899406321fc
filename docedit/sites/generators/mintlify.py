"""Mintlify."""

import posixpath
from collections.abc import Iterator

from docedit.sites.entries import Redirects, SiteEntry
from docedit.sites.files import Files
from docedit.sites.generators.base import Generator
from docedit.sites.page import Page


class Mintlify(Generator):
    settings_name = r"(?:docs|mint)\.json"
    id_styles = ("mintlify",)
    index_names = ("index",)
    ending = ""
    starts_at_file = True
    links_files = False

    @classmethod
    def home_of(cls, path: str, files: Files) -> str | None:
        text = files.text(path)
        is_own = "mintlify" in text or ('"navigation"' in text and ('"colors"' in text or '"pages"' in text))
        return posixpath.dirname(path) if is_own else None

    def publishes(self, path: str, page: Page) -> bool:
        return super().publishes(path, page) and not self.name_of(path).startswith(("snippets/", "README"))

    def generated(self) -> Iterator[str]:
        yield "/"
        for description in self.settings.find("openapi"):
            yield f"/{description['directory'].text or 'api-reference'}/*"

    def menu(self) -> Iterator[SiteEntry]:
        for node in self.settings.strings():
            # An operation of an API, such as "GET /users", is no file.
            if (node.holder.name == "pages" or node.name == "root") and " /" not in node.text:
                yield SiteEntry(self.data_files[0], node, kind="document", root=self.root)
            elif node.name == "url" and node.holder.holder.name in ("tabs", "anchors"):
                yield SiteEntry(self.data_files[0], node, "link", "string", self.root)
            elif node.name == "href":
                yield SiteEntry(self.data_files[0], node, "link")

    def redirect_tables(self) -> Iterator[Redirects]:
        yield Redirects(self.data_files[0], self.settings["redirects"], "route", "route", ("source", "destination"))
