"""The link index: the anchors and links of all a project's pages, read again only where a file has changed."""

import json
import os
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.markdown.address import Link
from docedit.markdown.anchors import Anchor
from docedit.markdown.document import Document
from docedit.project.cores import on_every_core
from docedit.project.files import is_markdown, list_files
from docedit.project.folder import PROJECT_FOLDER
from docedit.project.git import Tracked, repository
from docedit.project.ignores import ignores_inside
from docedit.project.index_cache import CachedPage, load_entries, save_entries
from docedit.project.settings import load_settings
from docedit.sites.files import Files
from docedit.sites.generators import Generator, find_generators
from docedit.sites.page import Page, link_keys, name_key
from docedit.sites.site import Site, Target
from docedit.storage.files import check_text, explained, read_text, real_path
from docedit.text.changeset import Span
from docedit.text.digest import digest
from docedit.text.source import Source

MOST_FILES = 200_000
# Fewer are read in a moment, so a look at their links leaves nothing behind.
_FEWEST_PAGES_KEPT = 30
# Hidden files are searched for mentions if git tracks them. These are even if it does not.
_HIDDEN_NAMES = {".github", ".gitlab", ".vitepress", ".vuepress", ".pages", ".nav.yml", ".marksman.toml"}
_HIDDEN_NAMES |= {".gitattributes", ".gitmodules", ".gitbook", ".gitbook.yaml", ".gitbook.yml"}
# A file that was saved this lately may be saved again without a change to its times.
_RECENT_NANOSECONDS = 2_000_000_000

# By raw text and suffix.
_Scanned = Mapping[tuple[str, str], Document]


class Overview(NamedTuple):
    """One page, for a map of the project."""

    path: Path
    title: str
    headings: list[Anchor]
    # How many links lead here from each other page.
    inbound: dict[Path, int]


class _Listing(NamedTuple):
    files: list[str]
    symlinks: dict[str, str]
    # Why each of these folders could not be listed.
    unread: dict[str, str]


class LinkIndex:
    """Safe for several threads. Paths that are strings are absolute, real and written with `/`."""

    def __init__(self, project: Path, is_kept: bool = True) -> None:
        self._may_be_kept = is_kept
        self.project = real_path(project)
        self.root = self.project.as_posix()
        # The pages, and the other files. Neither list holds what git ignores.
        self.pages: list[str] = []
        self.other_files: list[str] = []
        # Why each of these pages or folders could not be read.
        self.unread: dict[str, str] = {}
        # Those of `pages`, as of the last listing.
        self.entries: dict[str, CachedPage] = {}
        # A test of each text that a first listing reads, and the paths and digests of those that have passed it.
        self.test: Callable[[Document], bool] | None = None
        self.passed: set[tuple[str, bytes]] = set()
        self._symlinks: dict[str, str] = {}
        self._entries: dict[str, CachedPage] = {}
        self._saved: dict[str, CachedPage] | None = None
        self._decoded: dict[str, tuple[bytes, Page]] = {}
        self._names: dict[str, list[str]] = {}
        self._files = Files(self.root)
        self._generators: list[Generator] = []
        self._listed = float("-inf")
        self._lock = threading.Lock()

    @property
    def is_listed(self) -> bool:
        return self._listed > float("-inf")

    @property
    def is_kept(self) -> bool:
        """Whether what is found out is saved for later runs."""
        return self._may_be_kept and len(self.pages) >= _FEWEST_PAGES_KEPT

    def is_current(self, page: str) -> bool:
        """Whether a page is still as it was at the last listing."""
        with suppress(DoceditError):
            return self._entry(page, {}).digest == self.entries[page].digest
        return False

    @cached_property
    def outer(self) -> "LinkIndex | None":
        """That of the outermost repository which tracks this project, as a submodule or as a folder."""
        top = self.project
        while (above := repository(top.parent)) and above != top and Tracked(above).holds(str(top)):
            top = above
        return None if top == self.project else LinkIndex(top, is_kept=False)

    def site(
        self, buffers: Mapping[Path, str] | None = None, max_age: float = 0, documents: Iterable[Document] = ()
    ) -> Site:
        """The project as it is now, with an editor's `buffers` in place of their files.

        It is listed again unless that was done in the last `max_age` seconds. Even then, a page that a link names by
        its path is seen as it is now. A text that is among the `documents` is not scanned again.
        """
        scanned = {(document.source.raw, document.suffix): document for document in documents if not document.in_code}
        # Asked twice, so that whoever is content with the last listing does not wait for another thread's.
        if time.monotonic() - self._listed >= max_age:
            with self._lock:
                if time.monotonic() - self._listed >= max_age:
                    self._refresh(scanned)
        names = self._names
        site = Site(
            self._files,
            self._generators,
            cache(self._page),
            lambda key: names.get(key, ()),
            cache(_exists),
            self._symlinks,
        )
        opened = {}
        for path, text in (buffers or {}).items():
            if is_markdown(path.name) and path.is_relative_to(self.project):
                with suppress(DoceditError):
                    opened[path.as_posix()] = self._buffer(path, text, scanned)
        return site.with_pages(opened)

    def linking(self, site: Site, names: Collection[str]) -> list[str]:
        """The pages that may link to a page with one of these `Page.names`."""
        wanted, entries = set(names), self._entries
        found = (
            path for path in self.pages if path in entries and not wanted.isdisjoint(entries[path].keys.split(" "))
        )
        return sorted({*found, *site.changed})

    def links_to(self, site: Site, paths: Iterable[str]) -> Iterator[tuple[str, Link, Target]]:
        """Each link that leads to one of these pages, with the page that holds it."""
        pages = {path: page for path in paths if (page := site.page(path))}
        names = {"", *(key for path, page in pages.items() for key in page.names(path))}
        for source in self.linking(site, names):
            for link in page.links if (page := site.page(source)) else ():
                is_near = not link.parts.path or not names.isdisjoint(link_keys(link, source))
                if is_near and (target := site.resolve(source, link)) and target.path in pages:
                    yield source, link, target

    def overview(self, paths: Iterable[Path], buffers: Mapping[Path, str] | None = None) -> list[Overview]:
        """The title, headings and inbound links of each of these pages that can be read."""
        site = self.site(buffers)
        real = {path: real_path(path).as_posix() for path in paths}
        inbound: dict[str, Counter[str]] = defaultdict(Counter)
        for source, _, target in self.links_to(site, real.values()):
            if target.path != source:
                inbound[target.path][source] += 1
        return [
            Overview(path, page.title, page.headings, {Path(source): count for source, count in inbound[name].items()})
            for path, name in real.items()
            if (page := site.page(name))
        ]

    def _refresh(self, scanned: _Scanned) -> None:
        files, symlinks, unread = self._list()
        if self._saved is None:
            self._saved = load_entries(self.project)
            self._entries = dict(self._saved)
        pages, others, names = list[str](), list[str](), defaultdict(list)
        wanted = {path for path in files if is_markdown(path.rpartition("/")[2]) and "/." not in path[len(self.root) :]}
        # A few are left to the loop below, which knows the texts that are scanned already.
        if len(new := sorted(wanted - self._entries.keys())) > _FEWEST_PAGES_KEPT:
            read = on_every_core(partial(_first_entry, self.test), new)
            self._entries |= {path: entry for path, (entry, _) in read.items() if entry}
            self.passed |= {(path, passed) for path, (_, passed) in read.items() if passed}
        for path in files:
            entry = None
            try:
                entry = self._entry(path, scanned) if path in wanted else None
            except DoceditError as error:
                unread[path] = str(error)
            (pages if entry else others).append(path)
            for key in entry.names.split(" ") if entry else (name_key(path),):
                names[key].append(path)
        self.pages, self.other_files, self._names = pages, others, names
        self._symlinks, self.unread = symlinks, unread
        self._files, self._generators = self.read_sites(files)
        self.entries = {path: self._entries[path] for path in pages}
        if self.is_kept and save_entries(self.project, self._saved, self.entries):
            self._saved = self.entries
        self._listed = time.monotonic()

    def read_sites(self, paths: Iterable[str], texts: Mapping[str, str] = {}) -> tuple[Files, list[Generator]]:
        """The sites among these files. `texts` stand in for what some of them hold."""

        def read(path: str) -> str | None:
            with suppress(DoceditError):
                return Source(texts[path] if path in texts else read_text(Path(path))).text
            return None

        def is_ignored(path: str) -> bool:
            # Git answers only for a path in the project that leads through no symbolic link.
            with suppress(DoceditError, OSError, ValueError):
                return (
                    path.startswith(self.root + "/") and real_path(Path(path)) == Path(path) and ignores().match(path)
                )
            return False

        ignores = cache(lambda: ignores_inside(self.project, self.project))
        files = Files(self.root, paths, read, is_ignored)
        return files, find_generators(files, load_settings(self.project, {}).site)

    def list_files(self) -> list[str]:
        """All that git does not ignore, as they are now. None is read."""
        return self._list().files

    def _list(self) -> _Listing:
        files, symlinks, unread = listing = _Listing([], {}, {})
        top = repository(self.project)
        tracked = Tracked(top) if top else None

        def is_wanted(entry: os.DirEntry[str]) -> bool:
            if entry.name == ".obsidian":
                # It marks a vault, and what it holds is Obsidian's own.
                files.append(Path(entry.path).as_posix())
                return False
            if entry.name in _HIDDEN_NAMES or (entry.name[0] != "." and entry.name != "node_modules"):
                return True
            return entry.name != PROJECT_FOLDER and tracked is not None and tracked.holds(entry.path)

        def note_unlistable(error: DoceditError) -> None:
            cause = error.__cause__
            unread[Path(cause.filename if isinstance(cause, OSError) else self.root).as_posix()] = str(error)

        for entry in list_files(self.project, is_wanted, note_unlistable):
            path = entry.path.replace(os.sep, "/")
            if not entry.is_symlink():
                files.append(path)
            elif real := self._target_of(path):
                symlinks[path] = real
            if len(files) > MOST_FILES:
                raise DoceditError(
                    f"{self.project} holds over {MOST_FILES:,} files, too many to look for links in. "
                    "Make a folder `.docedit` in the folder of your pages, to mark that as the project."
                )
        return listing

    def _target_of(self, link: str) -> str | None:
        """None outside the project. A page whose only Markdown name is the link's is read under that name."""
        real = real_path(Path(link))
        is_only_name = is_markdown(Path(link).name) and not is_markdown(real.name)
        return real.as_posix() if _exists(link) and real.is_relative_to(self.project) and not is_only_name else None

    def _entry(self, path: str, scanned: _Scanned) -> CachedPage:
        """Brought up to date. Raises if the page cannot be read."""
        self._entries[path] = entry = _up_to_date(path, self._entries.get(path), scanned)
        return entry

    def _page(self, path: str) -> Page | None:
        if not path.startswith(self.root + "/") or not is_markdown(path.rpartition("/")[2]):
            return None
        try:
            entry = self._entry(path, {})
        except (ValueError, DoceditError):
            return None
        known = self._decoded.get(path)
        if known is None or known[0] != entry.digest:
            try:
                known = self._decoded[path] = entry.digest, _decoded(entry)
            except (ValueError, TypeError):
                del self._entries[path]
                return self._page(path)
        return known[1]

    def _buffer(self, path: Path, text: str, scanned: _Scanned) -> Page:
        key = f"buffer:{path}"
        known = self._decoded.get(key)
        check_text(path, text)
        if known is None or known[0] != digest(text):
            known = self._decoded[key] = digest(text), _page_of(path, text, scanned)
        return known[1]


def _up_to_date(path: str, entry: CachedPage | None, scanned: _Scanned) -> CachedPage:
    with explained(f"read {path}"):
        status = os.stat(path)  # noqa: PTH116
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if entry and entry.stamp == stamp:
        return entry
    is_recent, text = time.time_ns() - status.st_ctime_ns < _RECENT_NANOSECONDS, read_text(Path(path))
    if not entry or entry.digest != digest(text):
        entry = _encoded(path, _page_of(Path(path), text, scanned), text)
    return entry._replace(stamp="" if is_recent else stamp)


def _first_entry(test: Callable[[Document], bool] | None, path: str) -> tuple[CachedPage | None, bytes | None]:
    """With the digest of the text, if that passes the test."""
    with suppress(DoceditError):
        document = Document(text := read_text(Path(path)), Path(path).suffix)
        entry = _up_to_date(path, None, {(text, document.suffix): document})
        return entry, digest(text) if test and test(document) else None
    return None, None


def _page_of(path: Path, text: str, scanned: _Scanned) -> Page:
    return Page.of(scanned.get((text, path.suffix.lower())) or Document(text, path.suffix))


def _encoded(path: str, page: Page, text: str) -> CachedPage:
    keys = {key for link in page.links for key in link_keys(link, path)}
    data = json.dumps(
        [page.anchors, page.links, page.fields, page.inclusions, page.aliases, page.tabs], separators=(",", ":")
    )
    return CachedPage("", digest(text), " ".join(page.names(path)), " ".join(keys or ["-"]), data)


def _decoded(entry: CachedPage) -> Page:
    anchors, links, *others = json.loads(entry.page)
    links = [Link._make((*fields, tuple(map(Span._make, pieces)))) for *fields, pieces in links]
    return Page([Anchor(*anchor) for anchor in anchors], links, *others)


def _exists(path: str) -> bool:
    # Unlike Path.exists, this is false for a name that is too long or holds a null character.
    return os.path.exists(path)  # noqa: PTH110
