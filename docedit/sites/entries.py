"""The strings that name a page in a site's other files: in its navigation, its redirects and its settings."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from docedit.markdown.address import Link, LinkKind
from docedit.sites.data.file import DataFile
from docedit.sites.data.tree import ABSENT, Node
from docedit.sites.files import Files

# How a redirect gives a page: by its file, with or without the suffix; by its address, with or without the site's
# base; or by the way from the old address.
Spelling = Literal["file", "short", "address", "route", "relative"]
# A "link" follows its page like the others, but need not lead anywhere.
Role = Literal["link", "include", "menu entry", "redirect"]
_KEYS = (("from", "to"), ("source", "destination"))


class SiteEntry(NamedTuple):
    file: DataFile
    node: Node
    role: Role = "menu entry"
    kind: LinkKind = "entry"
    # The folder that it starts from. Without one, it is an address on the site.
    root: str = ""
    # The strings that are put before and after it.
    base: Node = ABSENT
    fragment: Node = ABSENT

    @property
    def is_key(self) -> bool:
        return not self.node.holder

    @property
    def link(self) -> Link:
        start, address = self.file.inside(self.node).start, self.base.text + self.node.text + self.fragment.text
        return Link(self.kind, address, self.file.lines.number(start), start, root=self.root)


class Redirect(NamedTuple):
    old: Node
    new: Node
    # Its entry in the table.
    item: Node

    @property
    def leads_on(self) -> bool:
        """A host's table also holds rules that serve another page under the same address, or an error page."""
        return (self.item["status"].text or "3").startswith("3")


class Redirects(NamedTuple):
    """A table of old and new addresses, or a list of objects that have both."""

    file: DataFile
    node: Node
    old: Spelling
    new: Spelling
    # For a list: the keys of the two addresses.
    keys: tuple[str, str] | None = None
    # If the list has yet to be made: its key in `node`.
    new_key: str = ""

    @property
    def all(self) -> list[Redirect]:
        if self.keys:
            # An object may have several old addresses.
            pairs = ((item, item[self.keys[0]], item[self.keys[1]]) for item in self.node.items)
            return [Redirect(old, new, item) for item, olds, new in pairs for old in olds.strings()]
        return [Redirect(item.key, item["destination"] or item, item) for item in self.node.items if item.key]


def other_tables(files: Files, home: str, base: str, imported: Iterable[DataFile]) -> Iterator[Redirects]:
    """Those in a file of their own, and then those that the host serves. Its settings may lie above the site's."""
    beside = (files.data(f"{home}/redirects.{suffix}") for suffix in ("json", "yml", "yaml"))
    for file in dict.fromkeys((*imported, *beside)):
        yield from _tables_in(file, base) if "redirect" in posixpath.basename(file.path) else ()
    for path in files.named("_redirects", home):
        if (file := files.data(path)).root.items:
            yield Redirects(file, file.root, "address", "address")
    for path in files.named(r"netlify\.toml|(?:vercel|firebase)\.json"):
        if f"{home}/".startswith(posixpath.dirname(path) + "/"):
            tables = _tables_in(files.data(path))
            yield from (table for table in tables if table.file.error or any(one.leads_on for one in table.all))


def _tables_in(file: DataFile, base: str = "") -> Iterator[Redirects]:
    """They are known by their shape. The first redirect shows whether their addresses start with `base`."""
    if file.error:
        yield Redirects(file, ABSENT, "address", "address")
    for node in file.root.walk():
        keys = next((keys for keys in _KEYS if node.kind == "list" and all(node[key] for key in keys)), None)
        is_map = node.kind == "table" and node.items and all(item.name.startswith("/") for item in node.items)
        if (keys or is_map) and "rewrite" not in node.name.lower():
            first = next(iter(Redirects(file, node, "address", "address", keys).all), (ABSENT, ABSENT))
            spellings: list[Spelling] = ["address" if one.text.startswith(base) else "route" for one in first]
            yield Redirects(file, node, spellings[0], spellings[1], keys)


def is_pattern(address: str) -> bool:
    return Link("string", f"/{address}", 0, 0).is_pattern


def address_key(address: str) -> str:
    """What the spellings of one address on a site have in common."""
    return re.sub(r"(?:(?:/index)?\.html|/index|/)\Z", "", "/" + unquote(address).lstrip("/"))


def pattern_of(address: str) -> str:
    """As a regular expression over keys. Hosts write `*` and `:name`, and Astro `[name]` and `[...name]`."""
    parts = re.split(r"(/?(?:\*|:\w+[*+]|\[\.\.\.\w+\]|\(\.\*\)))|(:\w+|\[\w+\])", address_key(address))
    wild = (re.escape, lambda rest: "(?:/.*)?" if rest[0] == "/" else ".*", lambda _: "[^/]+")
    return "".join(wild[index % 3](part) for index, part in enumerate(parts) if part)
