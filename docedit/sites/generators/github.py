"""Files as GitHub shows them. These rules hold wherever no generator is known."""

import posixpath
import re
from collections.abc import Sequence

from docedit.markdown.address import Link
from docedit.sites.generators.base import Generator, Start
from docedit.sites.ids import ANY_ID_STYLE
from docedit.sites.page import Page

# A file is shown at `owner/name/blob/branch/`, so these lie two folders above the project.
_OWN_PAGES = (
    "actions blob branches commit commits compare contributors discussions fork graphs issues labels milestone "
    "milestones network projects pull pulls pulse raw releases security stargazers tags tree wiki"
)


class GitHub(Generator):
    is_site = False
    lists_folders = reads_wikilinks = True

    def configure(self) -> None:
        # One page with no project may belong to any site.
        if not self.files.root:
            self.id_styles = ANY_ID_STYLE

    def starts(self, source: str, link: Link, path: str) -> Sequence[Start]:
        """A link that works only from the page's URL shows that an unknown tool builds these pages."""
        if "url" not in super().starts(source, link, path):
            return ("folder",)
        folder = posixpath.normpath(posixpath.join(posixpath.dirname(source), path))
        return ("url", "folder") if path.endswith("/") and not any(self.files.under(folder)) else ("folder", "url")

    def makes(self, source: str, address: str, place: str) -> bool:
        return address.startswith("/../../") and address.split("/")[3] in _OWN_PAGES.split()

    def makes_anchor(self, page: Page, link: Link) -> bool:
        id = link.parts.fragment
        if "plain=1" in link.parts.query and re.fullmatch(r"L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?", id):
            return True
        return id == "readme"
