"""Reads a built site as a browser would, with none of docedit's code."""

import os
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PARTS = ("div", "main", "article", "nav", "aside")
_OPENING = 40


class Links(NamedTuple):
    working: int
    broken: Counter[str]
    # For each link to a heading: the first words under that heading.
    aims: Counter[str]


class _Page(HTMLParser):
    """`addresses` are those in the page's own text. The theme's, such as a menu's, are apart."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.addresses: list[str] = []
        self.theme_addresses: list[str] = []
        # Where the page sends its visitors instead, and its own full address.
        self.redirect = self.canonical = ""
        self.ids: set[str] = set()
        self.openings: dict[str, str] = {}
        # Sphinx gives a heading's ids to its section, and to spans before it.
        self.aliases: dict[str, str] = {}
        self._waiting: list[str] = []
        self._heading = self._under = ""
        # Starlight's link to a heading repeats its words.
        self._in_anchor = False
        self._divs: list[str] = []
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        classes = given.get("class", "")
        self.ids.update(filter(None, (given.get("id"), given.get("name"))))
        if tag in _PARTS:
            is_main = tag in ("article", "main") or given.get("role") == "main"
            self._divs.append("main" if is_main else f"{tag} {classes}")
        if given.get("http-equiv", "").lower() == "refresh":
            self.redirect = given["content"].partition("=")[2]
        if given.get("rel") == "canonical":
            self.canonical = given["href"]
        if tag == "section":
            self._waiting = [given.get("id", "")]
        elif tag == "span" and self._waiting and "id" in given:
            self._waiting.append(given["id"])
        elif tag in _HEADINGS:
            self._heading, self._under = given.get("id") or next(iter(self._waiting), ""), ""
            self.aliases.update(dict.fromkeys(self._waiting, self._heading))
            self._waiting = []
        is_text = "main" in self._divs and not any("toc" in one or "nav" in one for one in self._divs)
        is_generated = any(name in classes for name in ("headerlink", "anchor-link", "footnote", "md-content__button"))
        self._in_anchor |= tag == "a" and "anchor-link" in classes
        if tag in ("a", "img") and not is_generated:
            (self.addresses if is_text else self.theme_addresses).append(given.get("href") or given.get("src", ""))

    def handle_endtag(self, tag: str) -> None:
        self._in_anchor &= tag != "a"
        if tag in _PARTS and self._divs:
            self._divs.pop()
        if tag in _HEADINGS:
            self._under = self._heading
            self.openings[self._under] = ""
        elif tag in ("p", "li", "pre", "table", "article", "section"):
            self._under = ""

    def handle_data(self, data: str) -> None:
        is_text = "main" in self._divs and not self._in_anchor and not any("footnote" in one for one in self._divs)
        if self._under and is_text:
            self.openings[self._under] += "".join(filter(str.isalpha, data))


class BuiltSite:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pages = {file: _Page(file) for file in folder.rglob("*.html") if file.is_file()}
        # The path that the folder is served at.
        first = self.pages.get(folder / "index.html")
        self._base = urlsplit(first.canonical).path.removesuffix("index.html") if first and not first.redirect else ""

    def file_at(self, path: str, source: Path) -> Path:
        """The file that a server gives for this path in the page `source`. It may be missing."""
        start = self.folder if path.startswith("/") else source.parent
        file = Path(os.path.normpath(start / unquote(path).removeprefix(self._base).lstrip("/"))) if path else source
        return next(filter(Path.is_file, (file, file / "index.html", Path(f"{file}.html"))), file)

    def links(self, with_theme: bool = False) -> Links:
        working, broken, aims = 0, Counter[str](), Counter[str]()
        for file, page in self.pages.items():
            for address in page.addresses + (page.theme_addresses if with_theme else []):
                url = urlsplit(address)
                if url.scheme or url.netloc or not address:
                    continue
                target, fragment = self.file_at(url.path, file), unquote(url.fragment)
                found = self.pages.get(target) if fragment else None
                if not target.is_file() or (found and fragment not in found.ids):
                    broken[fragment or target.name] += 1
                    continue
                working += 1
                if found and (opening := found.openings.get(found.aliases.get(fragment, fragment))):
                    aims[opening[:_OPENING]] += 1
        return Links(working, broken, aims)


def read_links(site: Path) -> Links:
    return BuiltSite(site).links()
