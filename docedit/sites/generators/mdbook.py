"""mdBook."""

from collections.abc import Iterator

from docedit.markdown.address import Link
from docedit.sites.entries import Redirects
from docedit.sites.generators.base import Generator
from docedit.sites.page import Page


class MdBook(Generator):
    settings_name = r"book\.toml"
    id_styles = ("mdbook",)
    ending = ".html"
    starts_at_file = swaps_suffix = True

    def configure(self) -> None:
        self.root = self.path(self.settings["book"]["src"].text or "src")
        self.set_url(self.settings["output"]["html"]["site-url"].text)
        self.menu_pages = [f"{self.root}/SUMMARY.md"]
        # A preprocessor of the project's own may do anything with a link.
        commands = (own["command"].text for own in self.settings["preprocessor"].items)
        is_own = any(command and not command.startswith("mdbook-") for command in commands)
        self.shares_references = self.looks_names_up = is_own
        self.is_bare = not self.settings["preprocessor"]

    def publishes(self, path: str, page: Page) -> bool:
        name = path.removeprefix(self.root + "/")
        summary = self.files.text(self.menu_pages[0]).replace("%20", " ").replace("(./", "(").replace("(<", "(")
        return super().publishes(path, page) and (f"({name}" in summary or path not in self.files)

    def makes_anchor(self, page: Page, link: Link) -> bool:
        id = link.decoded(link.parts.fragment)
        # Before version 0.5, two hyphens stay as they are.
        return page.has_tab(id, "mdbook") or ("--" in id and page.find(id, "github") is not None)

    def generated(self) -> Iterator[str]:
        yield from ("/", "/print.html", "/toc.html")

    def redirect_tables(self) -> Iterator[Redirects]:
        yield Redirects(self.data_files[0], self.settings["output"]["html"]["redirect"], "route", "relative")
