"""Recognises a page's path in text whose rules docedit does not know, such as a navigation file or source code.

What is found here is only ever named in a warning.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from docedit.markdown.address import REFERENCE, Link, reference_label
from docedit.markdown.links import label_key
from docedit.sites.follow import Follower
from docedit.sites.page import name_key, without_suffix
from docedit.sites.site import Site, Target
from docedit.sites.spelling import leads_to
from docedit.sites.starts import Form
from docedit.text.regex import lazy_regex
from docedit.text.source import Lines

# In these, a page's name alone stands for it.
_NAVIGATION = lazy_regex(r"(?:sidebars?[\w-]*|astro\.config|_?toc|_meta|docs|mint|navigation)\.\w+|.*\.(?:rst|canvas)")
_SEPARATORS = r"""\s"'`<>()\[\]{},;=|*\\"""
_BEFORE = lazy_regex(rf"[^{_SEPARATORS}]*\Z")
_LONGEST_PATH = 300


class Mentions:
    def __init__(self, follower: Follower) -> None:
        self._before, self._after = follower.before, follower.after
        self._shift = shift = follower.shift
        self._names = {path: self._names_of(path) for path in shift.disturbed}
        # However a mention spells a page, its last part has one of these keys.
        self._paths_by_key = defaultdict(list)
        for path, names in self._names.items():
            for key in {name_key(name) for name in (path, *names)}:
                self._paths_by_key[key].append(path)
        words = {name.rpartition("/")[2] for names in self._names.values() for name in names} - {""}
        words |= {word.replace(" ", "%20") for word in words}
        # A space would end the path, unless that is sought whole.
        words |= {name for names in self._names.values() for name in names if " " in name}
        choices = "|".join(map(re.escape, sorted(words, reverse=True))) or "(?!)"
        self._word = re.compile(f"(?:{choices})[^{_SEPARATORS}]*")
        self._references = dict(self._lost_references())
        # A text without any of these mentions nothing.
        self.words = words | self._references.keys()
        # The labels that the build makes of headings, and will no longer make.
        kept = _heading_labels(self._after, shift.new_pages)
        labels = _heading_labels(self._before, shift.disturbed)
        self.lost_labels = {label: target for label, target in labels.items() if label not in kept}
        self.link_keys = set(map(name_key, (*self._references, *self.lost_labels)))

    def in_text(self, file: str, text: str) -> Iterator[tuple[int, str, Target]]:
        """The line and the text of each mention that is stale, and what it led to."""
        lines = Lines(text)
        for found in self._word.finditer(text):
            before = _BEFORE.search(text, max(0, found.start() - _LONGEST_PATH), found.start())
            written = ((before[0] if before else "") + found[0]).rstrip(".:")
            # A bare name after another word is part of a label.
            is_word = not re.search("[./#]", written) and re.match(r"\w ", text[found.start() - 2 : found.start()])
            if not is_word and (target := self.stale_target(file, written)):
                yield lines.number(found.start()), written, target
        for found in REFERENCE.finditer(text) if self._references else ():
            if target := self.stale_target(file, found[0]):
                yield lines.number(found.start()), found[0], target

    def _lost_references(self) -> Iterator[tuple[str, Target]]:
        """With MkDocs' autorefs, `[text][id]` leads to the heading with that id, on whichever page it is."""
        for path in self._shift.disturbed:
            generator, page = self._before.generator(path), self._shift.old_pages[path]
            style = generator.id_styles[0]
            for anchor in range(len(page.anchors)) if generator.shares_references else ():
                id = page.id_of(anchor, style)
                if all(new.find(id, style) is None for new in self._shift.new_pages.values()):
                    yield id, Target(path, Form("name"), anchor)

    def stale_target(self, file: str, written: str) -> Target | None:
        if label := reference_label(written):
            return self._references.get(label)
        address, _, fragment = unquote(written).partition("#")
        address = address.partition("?")[0]
        paths = self._paths_by_key.get(name_key(address), ())
        path = next((path for path in paths if self._is_meant(path, file, address, fragment)), None)
        if path is None:
            return None
        old = _located(self._before, path, fragment)
        new = self._shift.new_target(old)
        if self._shift.paths[path] != path:
            # A page may keep its address as its file moves.
            is_kept = new and self._before.address(path) == self._after.address(new.path)
            found = self._after.resolve(file, Link("entry", written, 0, 0)) if is_kept else None
            return None if new and leads_to(found, new) else old
        if without_suffix(address) == address and self._before.route(path) != self._after.route(path):
            return old
        return None if new and leads_to(_located(self._after, path, fragment), new) else old

    def _names_of(self, path: str) -> set[str]:
        """From the root of its site, without a suffix."""
        generator = self._before.generator(path)
        is_in_docs = not generator.is_site and path.startswith(generator.root + "/docs/")
        root = generator.root + "/docs" * is_in_docs
        return {name.removeprefix(root).lstrip("/") for name in (without_suffix(path), self._before.route(path))} - {""}

    def _is_meant(self, path: str, file: str, address: str, fragment: str) -> bool:
        generator, names = self._before.generator(path), self._names[path]
        name, base = without_suffix(address).strip("/"), generator.base + generator.prefix
        if "//" in address:
            is_source = address.endswith(path.removeprefix(self._before.root)) and re.search("/(?:blob|edit)/", address)
            if is_source or generator.host:
                return bool(is_source) or name.removeprefix(f"{generator.host}{base}/") in names
            # Without the site's address, only a long likeness tells its pages from another site's.
            is_telling = generator.prefix or _located(self._before, path, fragment).anchor is not None
            return any(name.endswith(f"{generator.prefix}/{own}") for own in names if is_telling or "/" in own)
        if name == address and not fragment and "/" not in name and not _NAVIGATION.fullmatch(posixpath.basename(file)):
            return False
        folders = (posixpath.dirname(file), self._before.root, generator.root, generator.home)
        if any(posixpath.normpath(f"{folder}/{name}") == without_suffix(path) for folder in folders):
            return True
        # A docstring's links start from the page that shows it.
        if fragment and path.endswith("/" + address.lstrip("./")):
            return not any(self._before.page(posixpath.normpath(f"{folder}/{address}")) for folder in folders)
        route = f"/{name}".removeprefix(generator.base).removeprefix(generator.prefix).lstrip("/")
        return route in names or name in names


def _heading_labels(site: Site, paths: Iterable[str]) -> dict[str, Target]:
    return {
        label_key(label): Target(path, Form("label"), index)
        for path in paths
        if (page := site.page(path))
        for index, anchor in enumerate(page.anchors)
        if anchor.level and (label := site.generator(path).heading_label(path, anchor.title))
    }


def _located(site: Site, path: str, fragment: str) -> Target:
    found = site.resolve(path, Link("entry", f"#{fragment}", 0, 0))
    return Target(path, Form("name"), found.anchor if found and found.path == path else None)
