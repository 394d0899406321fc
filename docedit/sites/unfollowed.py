"""Names what does not follow an operation, with the reason and with what it should be."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from docedit.markdown.address import Link
from docedit.markdown.links import label_key
from docedit.sites.entries import SiteEntry, address_key
from docedit.sites.follow import Follower, Rewrite, Stale
from docedit.sites.generators.base import is_page
from docedit.sites.mentions import Mentions
from docedit.sites.menus import in_menus
from docedit.sites.site import Target
from docedit.sites.starts import Form
from docedit.sites.translations import left_behind

_MOST_LISTED = 50


class Unfollowed(NamedTuple):
    message: str
    # Whether it names a link that surely breaks.
    is_broken: bool = False
    kind: str = "link not followed"


class Warnings:
    """Collects them in `unfollowed`, with paths that start from `root`."""

    def __init__(self, follower: Follower, mentions: Mentions, root: str) -> None:
        self._follower, self._shift, self._mentions, self._root = follower, follower.shift, mentions, root
        self._before, self._after = follower.before, follower.after
        self.unfollowed: list[Unfollowed] = []

    def name_dead(self, addresses: Sequence[str]) -> None:
        if addresses:
            message = f"no redirect was added, so links from other sites to {_listed(addresses)} will lead nowhere"
            self.unfollowed.append(Unfollowed(message, kind="dead address"))

    def name_unfinished(self, joined: Collection[str]) -> None:
        """What only the author can decide about the site. The new pages in `joined` have got a menu entry."""
        for generator in self._before.generators:
            root, settings = self._follower.new_folder(generator.root), generator.data_files[0].path
            if root != generator.root and settings not in self._shift.paths:
                self.warn(f"the site's pages are now in {self.shown(root)}; say so in its settings")
        for path in self._unlisted(joined):
            self.warn(f"the page {self.shown(path)} is in no menu; add it to the site's navigation")
        if bare := list(map(self.shown, self._leaving(lambda entry: entry.is_key))):
            self.warn(f"no sidebar will be shown beside {_listed(bare)}; add one for the new folder")
        if left := list(map(self.shown, left_behind(self._before, self._shift))):
            self.warn(f"the same pages in other languages stay where they are: {_listed(left)}")

    def _unlisted(self, joined: Collection[str]) -> Iterator[str]:
        """The pages that are new, or that leave a folder which a menu lists whole, and get no entry."""
        after, shift = self._after, self._shift
        heirs = {old: shift.new_target(Target(old, Form("name"))) for old in shift.paths}
        new_pages = {*shift.created} - {*joined} - {heir.path for heir in heirs.values() if heir}
        for path in sorted(new_pages):
            generator, page = after.generator(path), shift.new_pages[path]
            needs_entry = generator.publishes(path, page) and not generator.is_listed(path, page)
            if needs_entry and not _is_under(path, in_menus(after, generator)):
                yield path
        yield from self._leaving(lambda entry: entry.role == "menu entry")

    def _leaving(self, is_wanted: Callable[[SiteEntry], bool]) -> Iterator[str]:
        """The pages that move out of all the folders which such entries name."""
        for generator in self._before.generators if self._shift.folders else ():
            entries = (entry for entry in generator.entries if entry.kind == "folder" and is_wanted(entry))
            folders = [found.path for one in entries if (found := self._before.resolve(one.file.path, one.link))]
            now = list(map(self._follower.new_folder, folders))
            moves = ((old, new) for old, new in self._shift.paths.items() if new and is_page(new))
            yield from (new for old, new in moves if _is_under(old, folders) and not _is_under(new, now))

    def name_change(self, change: Rewrite, line: int, obstacle: str | None) -> None:
        if change.old and change.cause.link.address == change.old and change.cause.old.form.start != "name":
            self.name_stale(change.path, change.cause, obstacle)
        else:
            subject = f"the {change.role} for {change.old or change.new} in {self.shown(change.path)}:{line}"
            reason = f", since {obstacle}" if obstacle else ""
            self.warn(f"{subject} must be {'added' if change.new else 'removed'} by hand{reason}")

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
        page = self._after.page(path)
        for link in page.links if page and self._shift.disturbed else ():
            if link.kind == "label":
                self._name_lost_label(path, link)
            if link.is_local or self._before.resolve(path, link):
                continue
            if target := self._mentions.stale_target(path, link.address):
                self._warn_of_mention(path, link.line, link.address, target)

    def _name_lost_label(self, path: str, link: Link) -> None:
        site, old = self._after, self._mentions.lost_labels.get(label_key(link.address))
        # A label that a page defines comes before one that is made of a heading.
        if old and (found := site.resolve(path, link)) and found.missing:
            new, label = self._follower.new_target(old), None
            if new and new.anchor is not None and (page := site.page(new.path)):
                label = site.generator(new.path).heading_label(new.path, page.anchors[new.anchor].title)
            self._warn_by_hand(f"the reference at {self.shown(path)}:{link.line} to {link.address}", old, label)

    def name_symlinks(self) -> None:
        for link, real in self._before.symlinks.items():
            if self._shift.paths.get(real, real) != real:
                subject = f"the symbolic link {self.shown(link)} to {self.shown(real)}"
                self._warn_by_hand(subject, Target(real, Form("name")))

    def name_in_text(self, path: str, text: str) -> None:
        """The mentions in a file that is no page."""
        for line, written, target in self._mentions.in_text(path, text):
            self._warn_of_mention(path, line, written, target)

    def warn(self, message: str, is_broken: bool = False) -> None:
        self.unfollowed.append(Unfollowed(message, is_broken))

    def shown(self, path: str) -> str:
        return posixpath.relpath(path, self._root)

    def _warn_of_mention(self, path: str, line: int, written: str, old: Target) -> None:
        before, after = self._before, self._after
        kind = "string" if re.search(r"\A/|[.:]", written) else before.owner(path).bare_name_kind
        stale = self._follower.judge(Link(kind, written, line, 0), path, path)
        address = stale.address if stale and stale.old.path == old.path else None
        if not address and "//" in written and (new := self._follower.new_target(old)):
            # The site's own host is not known, but the end of the address is.
            was, now = (address_key(site.address(target.path)) for site, target in ((before, old), (after, new)))
            has_same_id = old.anchor is None or written.endswith("#" + self._place(new).partition("#")[2])
            if was and was in written and has_same_id and before.generator(old.path).is_site:
                address = now.join(written.rsplit(was, 1))
        self._warn_by_hand(f"the mention at {self.shown(path)}:{line} of {written}", old, address)

    def _warn_by_hand(self, subject: str, old: Target, address: str | None = None) -> None:
        new = self._follower.new_target(old)
        fate = f"is now {address or self._place(new)}" if new else "is deleted"
        self.warn(f"{subject} must be changed by hand: that {fate}")

    def _place(self, target: Target) -> str:
        site = self._after
        page = site.page(target.path)
        if page is None or target.anchor is None:
            return self.shown(target.path)
        return f"{self.shown(target.path)}#{page.id_of(target.anchor, site.generator(target.path).id_styles[0])}"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _is_under(path: str, places: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(place + "/") for place in places)
