"""The strings that may name a page in a data file that no generator reads, such as a home-made `sidebar.json`."""

import posixpath
from collections.abc import Iterator

from docedit.markdown.scan import WIKILINK
from docedit.sites.data.file import DataFile, language_of
from docedit.sites.data.tree import ABSENT, Node
from docedit.sites.entries import Role, SiteEntry
from docedit.sites.site import Site
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

_MENU_DATA = lazy_regex(
    r"(?i)(?:\b|_)(?:side_?bars?|nav(?:bar|igation)?|menus?|toc(?:tree)?|contents|summary|redirects|meta|docs)(?:\b|_)[^/]*\Z"
    r"|/(?:sidebars?|menus?|nav)/[^/]+\Z"
)
_MENU_SCRIPT = lazy_regex(r"(?:/sidebars?[\w.-]*|[.-]sidebars?|/sidebars/[^/]+|/nav|/navigation)\.[cm]?[jt]s\Z")
_NOT_FOLLOWED = lazy_regex(r"/(?:\.|node_modules/|_*tests?_*/|fixtures/|testdata/|versioned_)|lock\.\w+\Z")
_FILE_PATH = lazy_regex(r"[^\n]*\.[A-Za-z]\w{1,7}(?:#\S+)?")
LABEL_KEYS = ("label", "text", "title", "name")
ADDRESS_KEYS = ("id", "slug", "link", "href", "to", "url", "path", "file", "page", "doc", "local", "route")
# These hold addresses that must not follow a page.
_SOURCE_KEYS = ("from", "source", "old", "rewrites")


def is_menu_file(site: Site, path: str) -> bool:
    """Whether its name says that it is navigation, so that a page's route or bare name in it stands for the page."""
    name = path.removeprefix(site.root)
    if language_of(path) in ("yaml", "json", "toml") or name.endswith("/_redirects"):
        return bool(_MENU_DATA.search(name))
    return bool(_MENU_SCRIPT.search(name))


def is_followed(site: Site, path: str) -> bool:
    """Whether paths may be rewritten in a file that no generator reads. Source code and test data are only named."""
    is_data = language_of(path) in ("yaml", "json", "toml") or is_menu_file(site, path)
    return is_data and not _NOT_FOLLOWED.search(path.removeprefix(site.root))


def strings_in(site: Site, file: DataFile, is_menu: bool) -> Iterator[SiteEntry]:
    """Those that certainly name a page if they lead to one, though no generator says so."""
    role: Role = "menu entry" if is_menu else "link"
    # A card of Obsidian's canvas holds Markdown, or shows a file, perhaps from a heading on.
    is_canvas = file.path.endswith(".canvas")
    for node in file.root.strings():
        for link in WIKILINK.finditer(file.text, *node.span) if is_canvas else ():
            yield SiteEntry(file, Node("text", Span(*link.span(1)), link[1], parent=node), "link", "wiki")
        if node.name in (*LABEL_KEYS, *_SOURCE_KEYS) or node.holder.name in _SOURCE_KEYS or "\n" in node.text:
            continue
        if _FILE_PATH.fullmatch(node.text) or (is_menu and node.text.startswith(("/", "http"))):
            own: Role = "redirect" if "redirect" in posixpath.basename(file.path) else role
            yield SiteEntry(file, node, own, "string", fragment=node.holder["subpath"] if is_canvas else ABSENT)
        elif is_menu and ("/" in node.text or node.name in ADDRESS_KEYS or node.holder.kind == "list"):
            yield SiteEntry(file, node, role, site.owner(file.path).bare_name_kind)
