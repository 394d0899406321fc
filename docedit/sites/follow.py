"""Works out what an operation does to each link: a link that led somewhere must lead there afterwards."""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from posixpath import basename, dirname, join
from typing import NamedTuple

from docedit.markdown.address import URL_KINDS, Link
from docedit.markdown.anchors import Anchor
from docedit.markdown.patterns import DEFINED_LABEL
from docedit.sites.entries import Role
from docedit.sites.ids import IdStyle, Separated
from docedit.sites.page import ROUTE_FIELDS, Page, is_index, link_keys, name_key
from docedit.sites.pairing import Place, pair_anchors
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Site, Target
from docedit.sites.spelling import changes_slash, respelled, works
from docedit.sites.starts import Form
from docedit.text.changeset import Edit
from docedit.text.regex import lazy_regex

_DEFINITION = lazy_regex(DEFINED_LABEL)
# Between them, these tell apart any two headings that some generator does.
_ID_STYLES: tuple[IdStyle, ...] = (
    "github",
    "vitepress",
    "pandoc",
    "mintlify",
    Separated("pymdownx cased", "+"),
    "obsidian",
)


class Stale(NamedTuple):
    """A link that the operation breaks, unless it gets its new address."""

    link: Link
    # What it led to before, and what that has become. None if it is deleted.
    old: Target
    new: Target | None
    # None if no address of its kind leads there.
    address: str | None
    # It leads to an anchor that the build makes, and which may have gone to the page of `new`.
    is_doubtful: bool = False


class Rewrite(NamedTuple):
    """A change to a link, or to an entry of a menu, of a table of redirects or of front matter."""

    # Where the file is after the operation.
    path: str
    # Over the plain text that it then has. Without any, the change must be made by hand.
    edits: tuple[Edit, ...]
    role: Role
    cause: Stale
    # An entry that is added has no old value, and one that is removed no new one.
    old: str
    new: str


class Shift:
    """What an operation does to the paths and anchors of the pages that it edits. It needs no other page."""

    def __init__(self, revisions: Sequence[PageRevision]) -> None:
        self.revisions = revisions
        self.anchors = pair_anchors(revisions)
        self.old_pages = {revision.old.path: revision.old.page for revision in revisions if revision.old}
        self.new_pages = {revision.new.path: revision.new.page for revision in revisions if revision.new}
        # None for a page that is deleted.
        self.paths = {page.old.path: page.new.path if page.new else None for page in revisions if page.old}
        self.created = [page.new.path for page in revisions if page.new and not page.old]
        self.documents = [version.document for page in revisions for version in (page.old, page.new) if version]

    @cached_property
    def disturbed(self) -> list[str]:
        """The old paths of the pages to which some link may no longer work."""
        return [path for path, page in self.old_pages.items() if self._is_disturbed(path, page)]

    def _is_disturbed(self, path: str, page: Page) -> bool:
        if self.paths[path] != path:
            return True
        new = self.new_pages[path]
        if any(page.fields.get(key) != new.fields.get(key) for key in ROUTE_FIELDS):
            return True
        places = [self.anchors.get((path, index), ("", 0)) for index in range(len(page.anchors))]
        # The same anchors in the same order have the same ids, which take long to work out.
        if places == [(path, index) for index in range(len(new.anchors))] and _wording(page) == _wording(new):
            return False
        for index, (new_path, new_index) in enumerate(places):
            if new_path != path:
                return True
            for style in _ID_STYLES:
                id = page.id_of(index, style)
                if page.find(id, style) == index and new.find(id, style) != new_index:
                    return True
        return False

    @cached_property
    def folders(self) -> dict[str, str]:
        """Each folder that a file leaves, and the one that takes its place. It may not be left empty."""
        folders: dict[str, str] = {}
        for old, new in self.paths.items():
            while new and dirname(old) != dirname(new):
                old, new = dirname(old), dirname(new)
                folders.setdefault(old, new)
                if basename(old) != basename(new):
                    break
        return folders

    @cached_property
    def offspring(self) -> dict[str, dict[str, tuple[int, int]]]:
        """By old path: each new page that starts with text from there, and that text's anchor before and after."""
        made = set(self.created)
        found: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for (old, anchor), (new, new_anchor) in sorted(self.anchors.items(), key=lambda pair: (pair[1][1], pair[0])):
            if new in made:
                made.remove(new)
                # A page that takes the place of a deleted one has that one's entries.
                heir = None if self.paths[old] else self.new_target(Target(old, Form("name")))
                if not heir or heir.path != new:
                    found[old][new] = anchor, new_anchor
        return found

    def new_target(self, old: Target) -> Target | None:
        if old.included and old.included[0] in self.paths:
            if (moved := self.anchors.get(old.included)) is None:
                return None
            if moved[0] != self.paths[old.included[0]]:
                return old._replace(path=moved[0], anchor=moved[1], included=None)
            old = old._replace(included=moved)
        if old.path not in self.paths:
            return old
        place: Place | None
        if old.anchor is not None:
            place = self.anchors.get((old.path, old.anchor))
            return old._replace(path=place[0], anchor=place[1]) if place else None
        if path := self.paths[old.path]:
            return old._replace(path=path)
        heir = None if old.missing else self._heirs.get(old.path)
        return old._replace(path=heir[0], anchor=heir[1]) if heir else None

    @cached_property
    def _heirs(self) -> dict[str, tuple[str, int | None]]:
        """A deleted page lives on where the first of its headings went, or else in a page that gains all its text."""
        heirs: dict[str, tuple[str, int | None]] = {}
        for (old, anchor), (new, new_anchor) in sorted(self.anchors.items()):
            if not self.paths[old] and self.old_pages[old].anchors[anchor].level:
                heirs.setdefault(old, (new, None if new_anchor == _first_heading(self.new_pages[new]) else new_anchor))
        deleted = [page.old for page in self.revisions if page.old and not page.new and page.old.path not in heirs]
        gains = {page.new.path: _prose(page.new) - _prose(page.old) for page in self.revisions if deleted and page.new}
        for version in deleted:
            lines = _prose(version)
            if new_path := next((path for path, gained in gains.items() if lines and lines <= gained), None):
                heirs[version.path] = new_path, None
        return heirs

    def pages_of_generated(self, path: str, id: str) -> tuple[set[str], bool]:
        """Where an anchor that only the build makes may be afterwards, and whether that is certain.

        A plugin may make it from a heading that spells it out, as in `## <!-- setting ID -->`, or from included text.
        """
        page, own = self.old_pages.get(path), self.paths.get(path)
        if page is None:
            return set(), False
        spelt = re.compile(rf"(?<![\w.-]){re.escape(id)}(?![\w.-])")
        places = {index: self.anchors.get((path, index)) for index, anchor in enumerate(page.anchors) if anchor.level}
        templated = (index for index in places if re.search("<!--|{", page.anchors[index].written))
        naming = [index for index in templated if spelt.search(page.anchors[index].written)]
        if len(naming) == 1 and (place := places[naming[0]]):
            return {place[0]}, True
        # Included text goes where the heading above it goes.
        above = (
            max((index for index in places if page.anchors[index].start <= start), default=-1)
            for start in (*page.inclusions, *(link.start for link in page.includes if link.kind != "import"))
        )
        return {place[0] for index in above if (place := places.get(index)) and place[0] != own}, False


def _prose(version: PageVersion | None) -> set[str]:
    text = version.document.clean.removeprefix(version.document.structure.front_matter) if version else ""
    return {line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")}


def _wording(page: Page) -> list[Anchor]:
    return [anchor._replace(line=0, start=0) for anchor in page.anchors]


def _first_heading(page: Page) -> int:
    return next((index for index, anchor in enumerate(page.anchors) if anchor.kind == "heading"), -1)


class Follower:
    def __init__(self, site: Site, shift: Shift, restores: bool = False) -> None:
        """An operation that `restores` earlier text means each link that it writes as it stands."""
        self.shift, self.restores = shift, restores
        self.before = site.with_pages(dict.fromkeys(shift.new_pages) | shift.old_pages)
        self.after = site.with_pages(dict.fromkeys(shift.old_pages) | shift.new_pages)
        self._origins = _Origins(shift.revisions)
        self._folders = {old: new for old, new in shift.folders.items() if not self.after.is_folder(old)}
        self.after = replace(self.after, generators=[one.moved(self.renamed) for one in site.generators])

    def new_folder(self, folder: str) -> str:
        return self._folders.get(folder, folder)

    def renamed(self, path: str) -> str:
        """The new path of a file or folder, unless it is deleted or merged into another."""
        new = self.shift.paths.get(path) or self.new_folder(path)
        return path if self.before.is_folder(new) else new

    def new_target(self, old: Target) -> Target | None:
        if old.path in self._folders:
            return old._replace(path=self._folders[old.path])
        return self.shift.new_target(old)

    def names(self) -> set[str]:
        """The keys of the links that may be stale. A page that comes may take a name from one that stays."""
        shift, aliases = self.shift, defaultdict(list)
        for link, real in self.before.symlinks.items():
            aliases[real].append(link)
        arrivals = shift.new_pages.keys() - shift.old_pages.keys()
        names = {name for path in arrivals for name in shift.new_pages[path].names(path)}
        for path in shift.disturbed:
            names.add(name_key(self.before.route(path)))
            in_folders = (join(folder, basename(path)) for folder in aliases[dirname(path)])
            for name in (path, *aliases[path], *in_folders):
                names |= shift.old_pages[path].names(name) | ({""} if is_index(name) else set())
            for _, part in [*self.before.with_included(path)][1:]:
                names.update(key for link in part.links for key in link_keys(link, path))
            for includer in self.before.includers(path):
                names |= page.names(includer) if (page := self.before.page(includer)) else set()
        return names | set(map(name_key, self._folders))

    def in_edited_page(self, revision: PageRevision) -> Iterator[Stale]:
        new = revision.new
        assert new
        for link in new.page.links:
            origin, is_sure = self._origins.of(revision, link)
            if self.restores and not self._origins.is_kept(revision, link):
                is_sure = False
            # A link that was just written is meant as it stands, if it works.
            if not is_sure and (found := self.after.resolve(new.path, link)) and not found.missing:
                continue
            if origin and (stale := self.judge(link, origin, new.path, is_sure)):
                yield stale

    def judge(self, link: Link, old_source: str, source: str, was_there: bool = True) -> Stale | None:
        """None if the link needs no change. One in an included text may be meant for the pages that include it."""
        readers = self._readers(old_source, link)
        if not readers:
            return self._judge(link, old_source, source, was_there)
        verdicts = [self._judge(link, path, self.shift.paths.get(path) or path, was_there) for path in readers]
        stale = next(filter(None, verdicts), None)
        is_agreed = len({verdict and verdict.address for verdict in verdicts}) == 1
        return stale._replace(address=None) if stale and not is_agreed else stale

    def _readers(self, source: str, link: Link) -> list[str]:
        """The pages from which a link works, if it does not from its own, or if that is only ever included."""
        site, generator, page = self.before, self.before.generator(source), self.before.page(source)
        includers = site.includers(source) if link.kind in URL_KINDS and link.parts.path else []
        if not includers or not page or not (own := site.resolve(source, link)):
            return []
        # What MDX imports is built apart, with its own links.
        is_imported = any(other.kind == "import" for path in includers for other in (site.page(path) or page).includes)
        if own.missing != "file" and (not generator.is_site or generator.publishes(source, page) or is_imported):
            return []
        return [path for path in includers if (found := site.resolve(path, link)) and found.missing != "file"]

    def _judge(self, link: Link, old_source: str, source: str, was_there: bool) -> Stale | None:
        old = self.before.resolve(old_source, link)
        if old is None:
            return None
        is_unknown_name = old.form.start == "name" and old.missing == "file"
        # One that was broken keeps its aim if its page moves, for it may lead to something that the build makes.
        if old.missing and (not was_there or old.form.start == "label" or is_unknown_name):
            return None
        # An id that its page lacks may be sought in the whole project, among things that docedit does not know.
        if old.missing and old.form.start == "page" and self.before.generator(old_source).shares_ids:
            return None
        new = self.new_target(old)
        if old.missing == "anchor":
            pages, is_certain = self.shift.pages_of_generated(old.path, link.decoded(link.parts.fragment))
            if pages and not is_certain:
                return Stale(link, old, old._replace(path=min(pages)), None, is_doubtful=True)
            new = old._replace(path=min(pages)) if pages else new
        if new is None:
            return None if old.missing else Stale(link, old, None, None)
        if new.anchor is not None and old.anchor is None:
            # A menu lists whole pages.
            is_whole = link.kind in ("id", "document") or source in self.after.generator(source).menu_pages
            style = self.after.id_styles(source, link, new)[0]
            new = new._replace(anchor=None if is_whole else new.anchor, id_style=style)
        # The folder that an entry starts from may move along with its file, or with its whole site.
        is_moving = link.root in (dirname(old_source), self.before.generator(link.root + "/").root)
        written = link._replace(root=self.new_folder(link.root)) if link.root and is_moving else link
        was_index = self.before.generator(old.path).is_index(old.path)
        wanted = new._replace(form=new.form._replace(is_index=was_index, root=written.root or new.form.root))
        if works(self.after, source, written, new) and not changes_slash(self.after, link, wanted):
            return None
        if old.missing == "file" and old_source == source:
            return None
        has_anchor = new.anchor is not None or new.missing == "anchor"
        has_joined = has_anchor and source == new.path and old_source != old.path and link.parts.fragment
        if has_joined and link.is_local and not link.parts.query:
            written = link._replace(address=str(link.parts._replace(path="")))
        address = respelled(self.after, source, written, wanted)
        return None if old.missing and address is None else Stale(link, old, new, address)


class _Origins:
    """The page in which each link of an edited page stood before. Text that moves takes its links along."""

    def __init__(self, revisions: Sequence[PageRevision]) -> None:
        self._kept: set[Hashable] = set()
        self._removed: dict[Hashable, deque[str]] = defaultdict(deque)
        self._staying: dict[Hashable, str] = {}
        for revision in revisions:
            old = revision.old
            for link in old.page.links if old else ():
                assert old
                position = revision.kept_at(link.span)
                if position is not None:
                    self._kept.add((revision, position, link.address, link.reading))
                for key in _likenesses(old, link):
                    if position is None:
                        self._removed[key].append(old.path)
                    else:
                        self._staying.setdefault(key, old.path)

    def is_kept(self, revision: PageRevision, link: Link) -> bool:
        assert revision.new
        return (revision, revision.new.raw_span(link.span).start, link.address, link.reading) in self._kept

    def of(self, revision: PageRevision, link: Link) -> tuple[str | None, bool]:
        """The page's old path, and whether the link surely stood there. Ask for a page's links in order."""
        new = revision.new
        assert new
        own = revision.old.path if revision.old else None
        if self.is_kept(revision, link):
            return own, True
        in_section, in_line, anywhere = _likenesses(new, link)
        for key in (in_section, in_line):
            if paths := self._removed.get(key):
                paths.rotate(-1)
                return paths[-1], True
        if own in self._removed.get(anywhere, ()):
            return own, True
        # A definition or an import that two pages now need is copied.
        if in_line in self._staying and (link.kind == "import" or _DEFINITION.match(new.line_at(link.start))):
            return self._staying[in_line], True
        return next(iter(self._removed.get(anywhere, ())), self._staying.get(anywhere, own)), False


def _likenesses(version: PageVersion, link: Link) -> tuple[Hashable, Hashable, Hashable]:
    # A link whose suggestion is settled counts as newly written.
    address, line = (link.address, link.reading), version.line_at(link.start)
    return (address, line, version.title_above(link.start)), (address, line), address
