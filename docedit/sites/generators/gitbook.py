"""GitBook."""

import posixpath
from collections.abc import Iterator

from docedit.sites.entries import Redirects
from docedit.sites.generators.base import Generator


class GitBook(Generator):
    settings_name = r"\.gitbook\.ya?ml"
    id_styles = ("gitbook", "github")
    ending = ""
    starts_at_file = lists_folders = True
    redirects_to_anchors = False

    def configure(self) -> None:
        self.root = self.path(self.settings["root"].text)
        summary = posixpath.normpath(f"{self.root}/{self.settings['structure']['summary'].text or 'SUMMARY.md'}")
        self.menu_pages = [summary] if summary in self.files else []

    def redirect_tables(self) -> Iterator[Redirects]:
        yield Redirects(self.data_files[0], self.settings["redirects"], "short", "file")
