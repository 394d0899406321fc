"""Makes the edits by which links follow an operation, and says why any link or mention does not follow."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.markdown.address import Link
from docedit.markdown.links import label_key
from docedit.sites.data.file import DataFile
from docedit.sites.entries import SiteEntry, address_key
from docedit.sites.entry_change import EntryChange
from docedit.sites.faults import fault
from docedit.sites.follow import Follower, Shift, Stale
from docedit.sites.generators.base import is_page
from docedit.sites.mentions import Mentions
from docedit.sites.menus import MenuFollower, in_menus
from docedit.sites.page import Page, link_keys
from docedit.sites.redirects import Redirector
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Site, Target
from docedit.sites.starts import Form
from docedit.sites.strings import is_followed, is_menu_file, strings_in
from docedit.text.changeset import ChangeSet, Edit, Span, joined

_MOST_LISTED = 50


class SettingsError(DoceditError):
    """A site's settings do not parse, so it is not known what a move would break."""


class Unfollowed(NamedTuple):
    message: str
    # Whether it names a link that surely breaks.
    is_broken: bool
    kind: str = "link not followed"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _is_under(path: str, places: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(place + "/") for place in places)


class LinkRewriter:
    """Collects in `unfollowed` what it is told to name, with paths that start from `root`."""

    def __init__(self, site: Site, shift: Shift, root: str, restores: bool) -> None:
        self._shift, self._root = shift, root
        self.follower = Follower(site, shift, restores)
        self.mentions = Mentions(self.follower, shift)
        # The keys of the links that may be stale.
        self.names = self.follower.names() | self.mentions.link_keys
        self.unfollowed: list[Unfollowed] = []
        self._deletes = None in shift.paths.values()
        self.menus = MenuFollower(self.follower)
        # By file, the strings that were read as entries, and so are no mentions.
        self._understood: dict[str, set[Span]] = defaultdict(set)

    def check_settings(self) -> None:
        shift = self._shift
        moving = [path for path, new in shift.paths.items() if new != path]
        moving += (old for (old, _), (new, _) in shift.anchors.items() if new != old)
        for generator in self.follower.before.generators:
            if any(path.startswith((generator.home + "/", generator.root + "/")) for path in moving):
                for file in (*generator.data_files, *(table.file for table in generator.tables)):
                    if file.error:
                        place = f"{self.shown(file.path)}:{file.error.line}"
                        raise SettingsError(f"{place} does not parse: {file.error}. Correct it, and run again.")

    def in_data_files(self, texts: Mapping[str, str]) -> Iterator[EntryChange]:
        """In the generators' own files, and in those of these other files that are data."""
        site, entries = self.follower.before, defaultdict[DataFile, dict[Span, SiteEntry]](dict)
        for generator in site.generators:
            for entry in generator.entries:
                entries[entry.file].setdefault(entry.node.span, entry)
            for table in generator.tables:
                self._understood[table.file.path].update(redirect.old.span for redirect in table.all)
        own = [file for generator in site.generators for file in generator.data_files]
        data = (path for path in texts if is_followed(site, path))
        naming = (path for path in data if is_menu_file(site, path) or any(self.mentions.in_text(path, texts[path])))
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
                yield from self.menus.in_data(links)

    def _may_change(self, entry: SiteEntry) -> bool:
        """When a page is deleted, all of a menu counts, since a group goes with its last entry."""
        if self._deletes or entry.file.path in self._shift.paths:
            return True
        return not self.names.isdisjoint(link_keys(entry.link, entry.file.path))

    def redirects(self, adds: bool) -> Iterator[EntryChange]:
        redirector = Redirector(self.follower, adds)
        yield from redirector.changes()
        if dead := redirector.dead:
            addresses = _listed([one.address for one in dead])
            message = f"no redirect was added, so links from other sites to {addresses} will lead nowhere"
            self.unfollowed.append(Unfollowed(message, False, "dead address"))

    def name_unfinished(self) -> None:
        """What only the author can decide about the site."""
        before, shift = self.follower.before, self._shift
        for generator in before.generators:
            root, settings = self.follower.new_folder(generator.root), generator.data_files[0].path
            if root != generator.root and settings not in shift.paths:
                self.warn(f"the site's pages are now in {self.shown(root)}; say so in its settings")
        for path in self._unlisted():
            self.warn(f"the page {self.shown(path)} is in no menu; add it to the site's navigation")
        left: list[str] = []
        for old, new in shift.paths.items():
            generator = before.generator(old)
            others = (generator.in_language(old, code) for code in generator.languages if new != old)
            left += (self.shown(other) for other in others if other not in shift.paths and before.page(other))
        if left:
            self.warn(f"the same pages in other languages stay where they are: {_listed(left)}")

    def _unlisted(self) -> Iterator[str]:
        """The pages that are new, or that leave a folder which a menu lists whole, and get no entry."""
        before, after, shift = self.follower.before, self.follower.after, self._shift
        heirs = {old: shift.new_target(Target(old, Form("name"))) for old in shift.paths}
        new_pages = {*shift.created} - self.menus.joined - {heir.path for heir in heirs.values() if heir}
        for path in sorted(new_pages):
            generator, page = after.generator(path), shift.new_pages[path]
            needs_entry = generator.publishes(path, page) and not generator.is_listed(path, page)
            if needs_entry and not _is_under(path, in_menus(after, generator)):
                yield path
        for generator in before.generators if shift.folders else ():
            entries = (entry for entry in generator.entries if entry.role == "menu entry" and entry.kind == "folder")
            folders = [posixpath.normpath(f"{entry.root}/{entry.node.text}") for entry in entries]
            now = list(map(self.follower.new_folder, folders))
            moves = ((old, new) for old, new in shift.paths.items() if new and is_page(new))
            yield from (new for old, new in moves if _is_under(old, folders) and not _is_under(new, now))

    def name_change(self, change: EntryChange, line: int, obstacle: str | None) -> None:
        if change.old and change.cause.link.address == change.old and change.cause.old.form.start != "name":
            self.name_stale(change.path, change.cause, obstacle)
        else:
            subject = f"the {change.role} for {change.old or change.new} in {self.shown(change.path)}:{line}"
            reason = f", since {obstacle}" if obstacle else ""
            self.warn(f"{subject} must be {'added' if change.new else 'removed'} by hand{reason}")

    def stale_in_edited(self, revision: PageRevision) -> list[Stale]:
        """A link that now leads nowhere, and has no new place to lead to, is left to the checker."""
        if revision.new is None:
            return []
        after, path = self.follower.after, revision.new.path
        links = self.follower.in_edited_page(revision)
        return [stale for stale in links if stale.new or not fault(after, path, stale.link)]

    def stale_in_other(self, path: str, page: Page | None) -> list[Stale]:
        links = [link for link in page.links if not self.names.isdisjoint(link_keys(link, path))] if page else []
        return [stale for link in links if (stale := self.follower.judge(link, path, path))]

    def respellings(self, version: PageVersion, links: Sequence[Stale], suggest: bool) -> Iterator[tuple[Stale, Edit]]:
        """Over the stored text. The links that cannot be rewritten are named."""
        document, addresses, made = version.document, {stale.link: stale.address for stale in links}, set[Edit]()
        for stale in links:
            span = stale.link.span
            if stale.address is None:
                self.name_stale(version.path, stale, None)
            elif any(lock.overlaps(span) for lock in document.structure.locks):
                self.name_stale(version.path, stale, "it is locked")
            elif any(region.span.overlaps(span) for region in document.generated):
                self.name_stale(version.path, stale, "it is in generated text")
            elif document.markers_near(document.span_from_clean(span)):
                self.name_stale(version.path, stale, "a marker stands in it")
            elif suggest and document.marks_near(document.span_from_clean(span)):
                self.name_stale(version.path, stale, "it is part of an open suggestion")
            elif (edit := version.respelling(stale.link, addresses)) is None:
                self.name_stale(version.path, stale, "an open suggestion stands in it")
            elif edit not in made:
                made.add(edit)
                yield stale, Edit(*version.raw_span(edit.span), edit.text)

    def name_stale(self, path: str, stale: Stale, obstacle: str | None) -> None:
        if stale.new is None:
            fate = "leads to what is deleted; remove it, or point it elsewhere"
        elif stale.is_doubtful:
            fate = f"leads to what the site's build makes, which may now be in {self._place(stale.new)}; check it"
        elif stale.address is None:
            fate = f"cannot be written anew; point it to {self._place(stale.new)} by hand"
        else:
            fate = f"is not followed, since {obstacle}; it should be {stale.address}"
        link = f"the link at {self.shown(path)}:{stale.link.line} to {stale.link.address}"
        self.warn(f"{link} {fate}", is_broken=not stale.old.missing)

    def name_mentions(self, path: str) -> None:
        page = self.follower.after.page(path)
        for link in page.links if page and self._shift.disturbed else ():
            if link.kind == "label":
                self._name_lost_label(path, link)
            if link.is_local or self.follower.before.resolve(path, link):
                continue
            if target := self.mentions.stale_target(path, link.address):
                self._warn_of_mention(path, link.line, link.address, target)

    def _name_lost_label(self, path: str, link: Link) -> None:
        site, old = self.follower.after, self.mentions.lost_labels.get(label_key(link.address))
        # A label that a page defines comes before one that is made of a heading.
        if old and (found := site.resolve(path, link)) and found.missing:
            new, label = self.follower.new_target(old), None
            if new and new.anchor is not None and (page := site.page(new.path)):
                label = site.generator(new.path).heading_label(new.path, page.anchors[new.anchor].title)
            self._warn_by_hand(f"the reference at {self.shown(path)}:{link.line} to {link.address}", old, label)

    def name_symlinks(self, is_wanted: Callable[[str], bool]) -> None:
        for link, real in self.follower.before.symlinks.items():
            if is_wanted(link) and self._shift.paths.get(real, real) != real:
                subject = f"the symbolic link {self.shown(link)} to {self.shown(real)}"
                self._warn_by_hand(subject, Target(real, Form("name")))

    def name_in_text(self, path: str, text: str) -> None:
        """The mentions in a file that is no page."""
        blanks = (Edit(*span, re.sub(".", " ", span.of(text))) for span in joined(self._understood.get(path, ())))
        for line, written, target in self.mentions.in_text(path, ChangeSet.of(text, blanks).apply(text)):
            self._warn_of_mention(path, line, written, target)

    def warn(self, message: str, is_broken: bool = False) -> None:
        self.unfollowed.append(Unfollowed(message, is_broken))

    def shown(self, path: str) -> str:
        return posixpath.relpath(path, self._root)

    def _warn_of_mention(self, path: str, line: int, written: str, old: Target) -> None:
        before, after = self.follower.before, self.follower.after
        kind = "string" if re.search(r"\A/|[.:]", written) else before.owner(path).bare_name_kind
        stale = self.follower.judge(Link(kind, written, line, 0), path, path)
        address = stale.address if stale and stale.old.path == old.path else None
        if not address and "//" in written and (new := self.follower.new_target(old)) and old.anchor is None:
            # The site's own host is not known, but the end of the address is.
            was, now = (address_key(site.address(target.path)) for site, target in ((before, old), (after, new)))
            if was and was in written and before.generator(old.path).is_site:
                address = now.join(written.rsplit(was, 1))
        self._warn_by_hand(f"the mention at {self.shown(path)}:{line} of {written}", old, address)

    def _warn_by_hand(self, subject: str, old: Target, address: str | None = None) -> None:
        new = self.follower.new_target(old)
        fate = f"is now {address or self._place(new)}" if new else "is deleted"
        self.warn(f"{subject} must be changed by hand: that {fate}")

    def _place(self, target: Target) -> str:
        site = self.follower.after
        page = site.page(target.path)
        if page is None or target.anchor is None:
            return self.shown(target.path)
        return f"{self.shown(target.path)}#{page.id_of(target.anchor, site.generator(target.path).id_styles[0])}"
