"""Makes a site's navigation, and the other strings in its data files, follow an operation."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from docedit.markdown.address import Link
from docedit.sites.data.file import DataFile, end_of_nested
from docedit.sites.data.tree import ABSENT
from docedit.sites.entries import SiteEntry
from docedit.sites.follow import Follower, Rewrite, Stale
from docedit.sites.generators.base import Generator, is_page
from docedit.sites.revision import PageVersion
from docedit.sites.site import Site, Target
from docedit.sites.spelling import respelled
from docedit.sites.starts import Form
from docedit.sites.strings import ADDRESS_KEYS, LABEL_KEYS
from docedit.text.changeset import Edit, Span
from docedit.text.source import line_end, line_start


class MenuFollower:
    def __init__(self, follower: Follower) -> None:
        self._follower, self._shift = follower, follower.shift
        self._before, self._after = follower.before, follower.after
        # The new pages that have joined a menu.
        self.joined: set[str] = set()

    def in_data(self, entries: Sequence[SiteEntry]) -> Iterator[Rewrite]:
        """For the entries of one file."""
        source = entries[0].file.path
        path, generator = self._shift.paths.get(source) or source, self._before.owner(source)
        listed = [(entry, self._before.resolve(source, entry.link)) for entry in entries]
        # Pages come and go in a sidebar, if there is one, and not in the bar at the top.
        menu = {entry for entry in entries if entry.role == "menu entry"}
        menu = {entry for entry in menu if any(above.name == "sidebar" for above in entry.node.above())} or menu
        pages = [target.path for entry, target in listed if target and entry in menu]
        leaving: dict[SiteEntry, Target] = {}
        for entry, target in listed:
            if target is None or target.missing == "file":
                continue
            # A bare word that only happens to be the name of a folder.
            is_word = entry.kind == "string" and not entry.root and not re.search("[./]", entry.node.text)
            if is_word and not is_page(target.path):
                continue
            if entry in menu and self._leaves(target, pages):
                leaving[entry] = target
            elif stale := self._follower.judge(entry.link, source, path):
                # What a key sets for a page or folder is not meant for one that it is merged into.
                if entry.is_key and entry.kind == "string" and self._follower.renamed(target.path) == target.path:
                    stale = stale._replace(new=None, address=None)
                is_whole = entry in menu or (entry.role == "redirect" and not generator.redirects_to_anchors)
                if is_whole and stale.address and not entry.link.parts.fragment:
                    stale = stale._replace(address=stale.address.partition("#")[0])
                edits = tuple(self._respelling(entry, stale))
                yield Rewrite(path, edits, entry.role, stale, entry.link.address, stale.address or "")
            if entry in menu and not entry.link.parts.fragment:
                yield from self._joining(entry, target, path, pages)
        staying = {above for entry, _ in listed if entry not in leaving for above in entry.node.above()}
        # A group goes with its last entry. An entry that is itself a group stays, and is named.
        members = {
            entry: [above for above in entry.node.above() if above.holder.kind == "list" and above not in staying][-1:]
            for entry in leaving
        }
        removed = {member for own in members.values() for member in own}
        for entry, target in leaving.items():
            edits = tuple(entry.file.removal(member, removed) for member in members[entry])
            yield Rewrite(path, edits, entry.role, Stale(entry.link, target, None, None), entry.node.text, "")

    def _leaves(self, target: Target, listed: Sequence[str]) -> bool:
        """Whether a page is deleted, or is merged into one for which the same menu keeps another entry."""
        shift = self._shift
        if shift.paths.get(target.path, target.path) or not is_page(target.path):
            return False
        new = shift.new_target(target)
        heirs = ((path, shift.new_target(Target(path, target.form))) for path in listed)
        sharing = (path for path, heir in heirs if new and heir and heir.path == new.path)
        return min(sharing, key=lambda path: not shift.paths.get(path, path), default=None) != target.path

    def _respelling(self, entry: SiteEntry, stale: Stale) -> list[Edit]:
        file, node, address = entry.file, entry.node, stale.address
        if address and entry.fragment:
            path, sign, fragment = address.partition("#")
            return [file.respelling(node, path), file.respelling(entry.fragment, sign + fragment)]
        if address is None or not entry.base:
            return [] if address is None else [file.respelling(node, address)]
        source = file.path
        moved = self._follower.judge(Link("folder", entry.base.text, 0, 0), source, source)
        base = moved.address if moved and moved.address else entry.base.text
        if address.startswith(base):
            return [file.respelling(node, address.removeprefix(base))]
        if node.holder["items"] or node.holder["base"]:
            # Its base also holds for others.
            way = posixpath.relpath(address, base) + "/" * address.endswith("/")
            return [file.respelling(node, way)] if base.endswith("/") else []
        key = (entry.base.key or node).span.of(file.text)
        own = f"{file.written(address.removeprefix('/'), node)}, {key}: {file.written('/', node)}"
        return [Edit(*node.span, own)]

    def _joining(self, entry: SiteEntry, target: Target, path: str, listed: Sequence[str]) -> Iterator[Rewrite]:
        """Each new page that came from this entry's page gets an entry like it."""
        for number, cause in enumerate(self._new_pages_from(entry.file.path, entry.link, target, listed)):
            assert cause.new and cause.address
            if edits := _entry_beside(entry, cause.address, self._title(cause.new.path), number):
                self.joined.add(cause.new.path)
                yield Rewrite(path, tuple(edits), entry.role, cause, "", cause.address)

    def _new_pages_from(self, source: str, link: Link, target: Target, listed: Sequence[str]) -> Iterator[Stale]:
        for page, (anchor, new_anchor) in self._shift.offspring.get(target.path, {}).items():
            new = Target(page, target.form)
            if page not in listed and (address := respelled(self._after, source, link, new)):
                yield Stale(link, target._replace(anchor=anchor), new._replace(anchor=new_anchor), address)

    def _title(self, path: str) -> str:
        return self._shift.new_pages[path].title or posixpath.splitext(posixpath.basename(path))[0]

    def titles(self) -> Iterator[Rewrite]:
        """A new page gets a title in its front matter, if it needs one and the page that it came from has one."""
        for origin, pages in self._shift.offspring.items():
            for path, (anchor, new_anchor) in pages.items():
                is_needed = self._after.generator(path).needs_title and "title" in self._shift.old_pages[origin].fields
                if is_needed and not self._shift.new_pages[path].fields:
                    old, new = Target(origin, Form("name"), anchor), Target(path, Form("name"), new_anchor)
                    edit = Edit(0, 0, f"---\ntitle: {DataFile('', '').written(self._title(path))}\n---\n\n")
                    yield Rewrite(path, (edit,), "link", Stale(Link("entry", "", 1, 0), old, new, None), "", "")

    def patterns(self, path: str, text: str) -> Iterator[Rewrite]:
        """An entry of a page that is a menu may be no link, but a pattern such as `guide/*.md`."""
        for found in re.finditer(r"(?m)^[ \t]*[-+*] +([^\s\[*]+/\S*\*\S*) *$", text):
            link = Link("string", found[1], text.count("\n", 0, found.start()) + 1, found.start(1))
            if (stale := self._follower.judge(link, path, path)) and stale.address:
                edit = Edit(*found.span(1), stale.address)
                yield Rewrite(path, (edit,), "menu entry", stale, link.address, stale.address)

    def in_page(self, version: PageVersion) -> Iterator[Rewrite]:
        """Where a page is itself a menu, with an entry on each line, its links follow as any do. Lines come and go."""
        source, document = version.path, version.document
        if source not in self._shift.old_pages and source in self._shift.new_pages:
            return
        listed = [(link, line, self._before.resolve(source, link)) for link, line in menu_lines(self._after, version)]
        now = (self._after.resolve(source, link) for link, _, _ in listed)
        pages = [target.path for target in (*now, *(target for _, _, target in listed)) if target]
        for link, line, target in listed:
            if target is None or target.missing:
                continue
            text, end = line.of(document.text), document.span_from_clean(link.span).end - line.start
            if self._leaves(target, pages):
                edits = _line_removal(document.text, line)
                yield Rewrite(source, edits, "menu entry", Stale(link, target, None, None), link.address, "")
            for cause in self._new_pages_from(source, link, target, pages) if not link.parts.fragment else ():
                assert cause.new and cause.address
                title, head = self._title(cause.new.path), text[: end - len(link.address)]
                label = re.sub(r"[\[\]]", r"\\\g<0>", title)
                head = re.sub(r"(?<=\[).*(?=\]\()|[^\s\[].*(?= <\Z)", lambda _: label, head, count=1)  # noqa: B023
                place = end_of_nested(document.text, line)
                addition = Edit(place, place, f"\n{head}{cause.address}{text[end:]}")
                self.joined.add(cause.new.path)
                yield Rewrite(source, (addition,), "menu entry", cause, "", cause.address)


def in_menus(site: Site, generator: Generator) -> set[str]:
    """The pages and folders that a site's menus name. Of the toctrees in pages, only changed ones count."""
    links = [(entry.file.path, entry.link) for entry in generator.entries if entry.role == "menu entry"]
    for source in (*generator.menu_pages, *site.changed):
        own = page.links if (page := site.page(source)) else ()
        links += ((source, link) for link in own if source in generator.menu_pages or link.kind == "document")
    targets = (site.resolve(source, link) for source, link in links)
    return {target.path for target in targets if target and not target.missing}


def menu_lines(site: Site, version: PageVersion) -> Iterator[tuple[Link, Span]]:
    """The links of a page that are entries of a menu, each with its line."""
    document, is_menu = version.document, version.path in site.generator(version.path).menu_pages
    for link in version.page.links:
        if is_menu or link.kind == "document":
            start = document.span_from_clean(link.span).start
            line = Span(line_start(document.text, start), line_end(document.text, start))
            shape = r"[ \t]*(?:[-+*] +|\d+\. +)?\[.*\]\(<?{}>?\)" if is_menu else r"[ \t]*(?:[^`]*<{0}>|{0})"
            if re.fullmatch(shape.format(re.escape(link.address)), line.of(document.text).rstrip()):
                yield link, line


def _line_removal(text: str, line: Span) -> tuple[Edit, ...]:
    """The entries under it move up a level."""
    first, *nested = re.compile(r"(?m)^[ \t]*").finditer(text, line.start, end_of_nested(text, line))
    extra = min((len(indent[0]) - len(first[0]) for indent in nested), default=0)
    removal = Edit(line.start, min(line.end + 1, len(text)), "")
    return removal, *(Edit(indent.start(), indent.start() + extra, "") for indent in nested)


def _entry_beside(entry: SiteEntry, address: str, title: str, number: int) -> list[Edit]:
    """Adds a copy of the list's member that holds `entry`. Empty if that cannot be copied."""
    file, node = entry.file, entry.node
    item = next((above for above in node.above() if above.holder.kind == "list"), ABSENT)
    if not item or not address.startswith(entry.base.text):
        return []
    if group := next((inner for inner in item.walk() if inner.kind == "list"), None):
        # The entry is the page of a group, so the new one comes first in the group.
        can_be_bare = entry.kind == "id" and file.language != "yaml"
        return [file.filling(group, file.written(address, node), not group.items)] if can_be_bare else []
    labels = [label for label in item.items if label.name in LABEL_KEYS and label.kind == "text"]
    if not labels and node.key and node.name not in ADDRESS_KEYS:
        labels = [node.key]
    values = {node: address.removeprefix(entry.base.text)} | dict.fromkeys(labels, title)
    # A variable's string stands elsewhere in the script.
    is_whole = all(item.entry.holds(value.span) for value in values)
    return file.insertion(item, file.copy(item, values), number) if is_whole else []
