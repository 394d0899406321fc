"""Reads a built site as a browser would, with none of docedit's code."""

import os
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_OPENING = 40


class Links(NamedTuple):
    working: int
    broken: Counter[str]
    # For each link to a heading: the first words under that heading.
    aims: Counter[str]


class _Page(HTMLParser):
    """Only the links of the page's own text count, and not those of the theme or of a table of contents."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self.addresses: list[str] = []
        self.ids: set[str] = set()
        self.openings: dict[str, str] = {}
        # Sphinx gives a heading's ids to its section, and to spans before it.
        self.aliases: dict[str, str] = {}
        self._waiting: list[str] = []
        self._heading = self._under = ""
        self._divs: list[str] = []
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        classes = given.get("class", "")
        self.ids.update(filter(None, (given.get("id"), given.get("name"))))
        if tag in ("div", "article", "nav", "aside"):
            self._divs.append("main" if tag == "article" or given.get("role") == "main" else f"{tag} {classes}")
        if tag == "section":
            self._waiting = [given.get("id", "")]
        elif tag == "span" and self._waiting and "id" in given:
            self._waiting.append(given["id"])
        elif tag in _HEADINGS:
            self._heading, self._under = given.get("id") or next(iter(self._waiting), ""), ""
            self.aliases.update(dict.fromkeys(self._waiting, self._heading))
            self._waiting = []
        is_text = "main" in self._divs and not any("toc" in one or "nav" in one for one in self._divs)
        is_generated = "headerlink" in classes or "footnote" in classes or "md-content__button" in classes
        if tag in ("a", "img") and is_text and not is_generated:
            self.addresses.append(given.get("href") or given.get("src", ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in ("div", "article", "nav", "aside") and self._divs:
            self._divs.pop()
        if tag in _HEADINGS:
            self._under = self._heading
            self.openings[self._under] = ""
        elif tag in ("p", "li", "pre", "table", "article", "section"):
            self._under = ""

    def handle_data(self, data: str) -> None:
        if self._under and "main" in self._divs and not any("footnote" in one for one in self._divs):
            self.openings[self._under] += "".join(filter(str.isalpha, data))


def read_links(site: Path) -> Links:
    pages = {file: _Page(file) for file in site.rglob("*.html")}
    working, broken, aims = 0, Counter[str](), Counter[str]()
    for file, page in pages.items():
        for address in page.addresses:
            url = urlsplit(address)
            if url.scheme or url.netloc or not address:
                continue
            start = site if url.path.startswith("/") else file.parent
            target = Path(os.path.normpath(start / unquote(url.path).lstrip("/"))) if url.path else file
            target = target / "index.html" if target.is_dir() else target
            fragment = unquote(url.fragment)
            if not target.exists() or (fragment and target in pages and fragment not in pages[target].ids):
                broken[fragment or target.name] += 1
                continue
            working += 1
            found = pages.get(target) if fragment else None
            if found and (opening := found.openings.get(found.aliases.get(fragment, fragment))):
                aims[opening[:_OPENING]] += 1
    return Links(working, broken, aims)
