"""Obsidian and Marksman, which find a note by its name wherever it is."""

from collections.abc import Sequence

from docedit.markdown.address import Link
from docedit.sites.generators.base import Generator, Start
from docedit.sites.generators.github import GitHub


class Obsidian(Generator):
    settings_name = r"\.obsidian"
    is_site = False
    id_styles = ("obsidian", "github")
    lists_folders = reads_wikilinks = True

    def configure(self) -> None:
        # What marks a vault is a folder, and holds nothing that bears on links.
        self.data_files = [self.files.data("")]

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        return ("folder", "name") if path.startswith(".") else ("folder", "root", "name")


class Marksman(GitHub):
    settings_name = r"\.marksman\.toml"
    reads_titles = True
