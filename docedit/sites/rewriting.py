"""Makes the edits by which links, menus and redirects follow an operation."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.markdown.address import INCLUDING_KINDS, Link
from docedit.markdown.document import Document
from docedit.sites.data.file import DataFile
from docedit.sites.entries import Role, SiteEntry
from docedit.sites.faults import fault
from docedit.sites.follow import Follower, Rewrite, Stale
from docedit.sites.generators.base import is_page
from docedit.sites.mentions import Mentions
from docedit.sites.menus import MenuFollower
from docedit.sites.page import Page, link_keys
from docedit.sites.redirects import Redirector
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.strings import is_followed, is_menu_file, strings_in
from docedit.sites.unfollowed import Warnings
from docedit.text.changeset import ChangeSet, Edit, Span, holder_of, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import Lines, Source

_LABEL = lazy_regex(r"(?<!\[)\[([^\[\]|\n]+)(?:\|[^\[\]\n]*)?\](:?)")


class SettingsError(DoceditError):
    """A site's settings do not parse, so it is not known what a move would break."""


class Permit(NamedTuple):
    """What may be written."""

    # Why a file may not be, given its path before the operation and whether it is a site's own. None if it may.
    obstacle: Callable[[str, bool], str | None]
    # Whether the edits will be written as suggestions, which cannot nest.
    suggest: bool
    redirects: bool


class LinkRewriter:
    """`read` gives the stored text that a file has after the operation. Warnings give paths from `root`."""

    def __init__(self, follower: Follower, permit: Permit, read: Callable[[str], str], root: str) -> None:
        self._follower, self._shift, self._permit, self._read = follower, follower.shift, permit, read
        self._mentions, self._menus = Mentions(follower), MenuFollower(follower)
        self.warnings = Warnings(follower, self._mentions, root)
        # A page matters only if a link in it has one of these keys, and another file only if it has one of these words.
        self.names, self.words = follower.names() | self._mentions.link_keys, self._mentions.words
        # By the path that each file has after the operation.
        self.rewrites: dict[str, list[Rewrite]] = defaultdict(list)
        # The stale links of the pages that the operation edits, and those that go with their entries of a menu.
        self.known, self._removed = set[tuple[str, Link]](), set[tuple[str, Link]]()
        self._old_paths = {new: old for old, new in self._shift.paths.items()}
        self._deletes = None in self._old_paths
        # By file, the strings that were read as entries, and so are no mentions.
        self._understood: dict[str, set[Span]] = defaultdict(set)

    def run(self, pages: Sequence[str], texts: Mapping[str, str]) -> None:
        """Through the operation's own files, these other `pages`, and the plain `texts` of files that are no pages."""
        if not self._follower.restores:
            self._check_settings()
        changes = defaultdict(list)
        for change in self._entry_changes(pages, texts):
            changes[change.path].append(change)
            if not change.new:
                self._removed.add((change.path, change.cause.link))
        for path, own in changes.items():
            self._change_entries(path, list(_without_superseded(own)))
        for revision in self._shift.revisions:
            if revision.new:
                self._in_edited(revision, revision.new)
        self.in_others(pages, texts)
        if not self._follower.restores:
            self.warnings.name_unfinished(self._menus.joined)

    def in_others(self, pages: Sequence[str], texts: Mapping[str, str]) -> None:
        """The part of `run` that also serves for the files around the operation's project."""
        for path in pages:
            self.warnings.name_mentions(path)
            if self._may_rewrite(path, self._stale_in_other(path, self._follower.before.page(path))):
                # The index only finds a page: its text decides.
                version = self._version(path)
                self._rewrite(version, self._stale_in_other(path, version.page))
        self.warnings.name_symlinks()
        for path, text in texts.items():
            blanks = (Edit(*span, re.sub(".", " ", span.of(text))) for span in joined(self._understood[path]))
            self.warnings.name_in_text(path, ChangeSet.of(text, blanks).apply(text))

    def _check_settings(self) -> None:
        shift = self._shift
        moving = [path for path, new in shift.paths.items() if new != path]
        moving += (old for (old, _), (new, _) in shift.anchors.items() if new != old)
        for generator in self._follower.before.generators:
            if any(path.startswith((generator.home + "/", generator.root + "/")) for path in moving):
                for file in (*generator.data_files, *(table.file for table in generator.tables)):
                    if file.error:
                        place = f"{self.warnings.shown(file.path)}:{file.error.line}"
                        raise SettingsError(f"{place} does not parse: {file.error}. Correct it, and run again.")

    # Entries of menus, redirects and front matter

    def _entry_changes(self, pages: Sequence[str], texts: Mapping[str, str]) -> Iterator[Rewrite]:
        shift = self._shift
        # An undo restores the site's files itself, and so does an edit of such a file.
        edited = {revision.old.path for revision in shift.revisions if revision.old and revision.changes}
        yield from (change for change in self._in_data_files(texts) if change.path not in edited)
        if self._follower.restores:
            return
        redirector = Redirector(self._follower, self._permit.redirects)
        yield from redirector.changes()
        self.warnings.name_dead([dead.address for dead in redirector.dead])
        yield from self._menus.titles()
        for generator in self._follower.before.generators if shift.folders else ():
            for path in filter(self._follower.after.page, generator.menu_pages):
                yield from self._menus.patterns(path, Source(self._read(path)).text)
        if shift.offspring or self._deletes:
            versions = [revision.new for revision in shift.revisions if revision.new]
            for path in pages:
                page = self._follower.before.page(path)
                if page and (self._is_menu(path) or any(link.kind == "document" for link in page.links)):
                    versions.append(self._version(path))
            yield from (change for version in versions for change in self._menus.in_page(version))

    def _in_data_files(self, texts: Mapping[str, str]) -> Iterator[Rewrite]:
        """In the generators' own files, and in those of these other files that are data."""
        site, entries = self._follower.before, defaultdict[DataFile, dict[Span, SiteEntry]](dict)
        for generator in site.generators:
            for entry in generator.entries:
                entries[entry.file].setdefault(entry.node.span, entry)
            for table in generator.tables:
                self._understood[table.file.path].update(redirect.old.span for redirect in table.all)
        own = [file for generator in site.generators for file in generator.data_files]
        naming = (
            path
            for path, text in texts.items()
            if is_followed(site, path)
            and (is_menu_file(site, path) or path.endswith(".canvas") or any(self._mentions.in_text(path, text)))
        )
        read_whole = dict.fromkeys((*own, *map(site.files.data, naming)))
        for file in {**entries, **read_whole}:
            is_menu = not entries[file] and is_menu_file(site, file.path)
            understood, found = self._understood[file.path], entries[file]
            for entry in strings_in(site, file, is_menu) if file in read_whole else ():
                if entry.node.span not in understood:
                    found.setdefault(entry.node.span, entry)
            changing = filter(self._may_change, found.values())
            links = [entry for entry in changing if site.resolve(file.path, entry.link)]
            understood.update(entry.node.span for entry in links)
            if links and self._shift.paths.get(file.path, file.path):
                yield from self._menus.in_data(links)

    def _may_change(self, entry: SiteEntry) -> bool:
        """When a page is deleted, all of a menu counts, since a group goes with its last entry."""
        if self._deletes or entry.file.path in self._shift.paths:
            return True
        return not self.names.isdisjoint(link_keys(entry.link, entry.file.path))

    def _change_entries(self, path: str, changes: Sequence[Rewrite]) -> None:
        """All of one file's are made, or else each is named."""
        site, text, old_path = self._follower.before, Source(self._read(path)).text, self._old_paths.get(path, path)
        is_sites = any(change.role != "link" for change in changes) or site.owner(path).is_site
        reason = self._permit.obstacle(old_path, is_sites)
        if not is_page(path) and text != site.files.text(old_path):
            reason = reason or "its file has changes that are not saved"
        elif not _still_parses(path, text, changes):
            reason = reason or "its file is laid out in an unusual way"
        lines = Lines(text)
        for change in changes:
            if reason or not change.edits:
                line = lines.number(change.edits[0].start) if change.edits else change.cause.link.line
                self.warnings.name_change(change, line, reason)
            else:
                self.rewrites[path].append(change)

    # Links in pages

    def _in_edited(self, revision: PageRevision, version: PageVersion) -> None:
        path, found = version.path, self._follower.in_edited_page(revision)
        # A link that now leads nowhere, and has no new place to lead to, is left to the checker.
        links = [stale for stale in found if stale.new or not fault(self._follower.after, path, stale.link)]
        self.known.update((path, stale.link) for stale in links)
        if self._may_rewrite(path, links := [stale for stale in links if (path, stale.link) not in self._removed]):
            self._rewrite(version, links)
        self.warnings.name_mentions(path)

    def _stale_in_other(self, path: str, page: Page | None) -> list[Stale]:
        links = [link for link in page.links if not self.names.isdisjoint(link_keys(link, path))] if page else []
        kept = (link for link in links if (path, link) not in self._removed)
        return [stale for link in kept if (stale := self._follower.judge(link, path, path))]

    def _may_rewrite(self, path: str, links: Sequence[Stale]) -> bool:
        """If not, the links are named."""
        can_follow = any(stale.address for stale in links)
        reason = self._permit.obstacle(self._old_paths.get(path, path), self._is_menu(path)) if can_follow else None
        if can_follow and reason is None:
            return True
        for stale in links:
            self.warnings.name_stale(path, stale, reason)
        return False

    def _rewrite(self, version: PageVersion, links: Sequence[Stale]) -> None:
        """The links that cannot be rewritten are named."""
        path, document = version.path, version.document
        addresses, made = {stale.link: stale.address for stale in links}, set[Edit]()
        entries = [edit.span for rewrite in self.rewrites.get(path, ()) for edit in rewrite.edits]
        labels = _wikilink_labels(document) if any(stale.link.kind == "wiki" for stale in links) else {}
        for stale in links:
            link, reason = stale.link, self._guard_on(document, stale.link.span)
            if stale.address is None or reason:
                self.warnings.name_stale(path, stale, reason)
            elif (edit := version.respelling(link, addresses)) is None:
                self.warnings.name_stale(path, stale, "an open suggestion stands in it")
            elif edit not in made and not any(map((span := document.span_from_clean(edit.span)).overlaps, entries)):
                made.add(edit)
                kind: Role = "include" if link.kind in INCLUDING_KINDS else "link"
                kind = "menu entry" if self._is_menu(path) else kind
                defined = labels.pop(link.address, []) if link.kind == "wiki" else []
                edits = Edit(*span, edit.text), *(Edit(label.start, label.end, stale.address) for label in defined)
                self.rewrites[path].append(Rewrite(path, edits, kind, stale, link.address, stale.address))

    def _guard_on(self, document: Document, span: Span) -> str | None:
        if any(lock.overlaps(span) for lock in document.structure.locks):
            return "it is locked"
        if any(region.span.overlaps(span) for region in document.generated):
            return "it is in generated text"
        if document.markers_near(document.span_from_clean(span)):
            return "a marker stands in it"
        if self._permit.suggest and document.marks_near(document.span_from_clean(span)):
            return "it is part of an open suggestion"
        return None

    def _version(self, path: str) -> PageVersion:
        return PageVersion(path, Document(self._read(path), posixpath.splitext(path)[1]))

    def _is_menu(self, path: str) -> bool:
        return path in self._follower.before.generator(path).menu_pages


def _wikilink_labels(document: Document) -> dict[str, list[Span]]:
    """Foam defines `[a]: a.md` for each `[[a]]`, so that other tools read it. No label that has another use counts."""
    labels, used = defaultdict(list), set()
    for label in _LABEL.finditer(document.clean):
        if not label[2]:
            used.add(label[1])
        elif not any(lock.overlaps(Span(*label.span())) for lock in document.structure.locks):
            labels[label[1]].append(document.span_from_clean(Span(*label.span(1))))
    return {label: spans for label, spans in labels.items() if label not in used}


def _without_superseded(changes: Sequence[Rewrite]) -> Iterator[Rewrite]:
    """What is removed needs no new address, and is removed once."""
    removals = {edit for change in changes for edit in change.edits if not edit.text}
    removed, seen = joined(sorted(edit.span for edit in removals)), set[tuple[Edit, ...]]()
    for change in changes:
        is_inside = any(edit.text and edit.start < edit.end and holder_of(edit.span, removed) for edit in change.edits)
        if not is_inside and change.edits not in seen:
            seen.update([change.edits] if change.edits else ())
            yield change


def _still_parses(path: str, text: str, changes: Sequence[Rewrite]) -> bool:
    try:
        new = ChangeSet.of(text, (edit for change in changes for edit in change.edits)).apply(text)
    except ValueError:
        return False
    if is_page(path):
        return not DataFile.of_front_matter(new).error or bool(DataFile.of_front_matter(text).error)
    return not DataFile(path, new).error
