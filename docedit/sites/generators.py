"""What the tool that builds a site decides: the routes of pages, and the ids of headings."""

import posixpath
import re
from dataclasses import dataclass
from typing import Literal

from docedit.markdown.anchors import github_slug
from docedit.sites.ids import IdStyle
from docedit.sites.page import NUMBER_PREFIX, Page, is_index, without_suffix

Name = Literal["mkdocs", "docusaurus", "starlight", "sphinx", "obsidian", "unknown"]
ANY_ID_STYLE: tuple[IdStyle, ...] = ("github", "mkdocs", "pymdownx", "obsidian")


@dataclass(frozen=True)
class Generator:
    name: Name
    # The folder of its pages.
    root: str
    # The folder of its settings.
    home: str = ""
    # The route of `root`, without a slash at its end.
    base: str = ""
    # The site's address, without `base`.
    host: str = ""
    # The likeliest first.
    id_styles: tuple[IdStyle, ...] = ANY_ID_STYLE
    # Whether `a/b.md` is served as the folder `a/b/`, so that a relative URL in it starts from there.
    folder_urls: bool = False
    # Whether `[text][label]` may be defined by another file or by a plugin.
    shares_references: bool = False

    @property
    def renames_pages(self) -> bool:
        """Whether a page's route may differ from its path, so that a link without a suffix must name the route."""
        return self.name in ("docusaurus", "starlight")

    def route(self, path: str, page: Page | None) -> str:
        """The page's URL, written as a path under `root`."""
        *folders, name = without_suffix(path.removeprefix(self.root + "/")).split("/")
        fields = page.fields if page and self.name != "mkdocs" else {}
        slug = fields.get("slug", "")
        stands_for_folder = is_index(path) or (self.name == "docusaurus" and [name] == folders[-1:])
        if self.name == "starlight":
            *folders, name = map(github_slug, (*folders, name))
        elif self.name != "mkdocs":
            *folders, name = (NUMBER_PREFIX.sub("", part) for part in (*folders, name))
        if slug.startswith("/") or (slug and self.name == "starlight"):
            folders, name = [], re.sub(r"\A/+|(?:\A|/)index\Z", "", slug)
        else:
            name = slug or ("" if stands_for_folder else fields.get("id", name))
        return posixpath.normpath("/".join((self.root, *folders, name)))
