"""Makes the edits by which links follow an operation, and says why any link or mention does not follow."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docedit.sites.follow import Follower, Shift, Stale
from docedit.sites.mentions import Mentions
from docedit.sites.page import Page, link_keys
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Form, Site, Target
from docedit.text.changeset import Edit


class Unfollowed(NamedTuple):
    message: str
    # Whether it names a link that surely breaks.
    is_broken: bool


class LinkRewriter:
    """Collects in `unfollowed` what it is told to name, with paths that start from `root`."""

    def __init__(self, site: Site, shift: Shift, root: str, restores: bool) -> None:
        self._shift, self._root = shift, root
        self.follower = Follower(site, shift, restores)
        self.mentions = Mentions(self.follower, shift)
        # The keys of the links that may be stale.
        self.names = self.follower.names() | self.mentions.link_keys
        self.unfollowed: list[Unfollowed] = []

    def stale_in_edited(self, revision: PageRevision) -> list[Stale]:
        """A link that now leads nowhere, and has no new place to lead to, is left to the checker."""
        if revision.new is None:
            return []
        after, path = self.follower.after, revision.new.path
        return [
            stale for stale in self.follower.in_edited_page(revision) if stale.new or not after.fault(path, stale.link)
        ]

    def stale_in_other(self, path: str, page: Page | None) -> list[Stale]:
        links = [link for link in page.links if not self.names.isdisjoint(link_keys(link, path))] if page else []
        return list(self.follower.in_other_page(path, links))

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
            if not link.is_local and (target := self.mentions.stale_target(path, link.address)):
                self._warn_of_mention(path, link.line, link.address, target)

    def name_symlinks(self, is_wanted: Callable[[str], bool]) -> None:
        for link, real in self.follower.before.symlinks.items():
            if is_wanted(link) and self._shift.paths.get(real, real) != real:
                subject = f"the symbolic link {self.shown(link)} to {self.shown(real)}"
                self._warn_by_hand(subject, Target(real, Form("name")))

    def name_in_text(self, path: str, text: str) -> None:
        """The mentions in a file that is no page."""
        for line, written, target in self.mentions.in_text(path, text):
            self._warn_of_mention(path, line, written, target)

    def warn(self, message: str, is_broken: bool = False) -> None:
        self.unfollowed.append(Unfollowed(message, is_broken))

    def shown(self, path: str) -> str:
        return posixpath.relpath(path, self._root)

    def _warn_of_mention(self, path: str, line: int, written: str, old: Target) -> None:
        self._warn_by_hand(f"the mention at {self.shown(path)}:{line} of {written}", old)

    def _warn_by_hand(self, subject: str, old: Target) -> None:
        new = self._shift.new_target(old)
        fate = f"is now {self._place(new)}" if new else "is deleted"
        self.warn(f"{subject} must be changed by hand: that {fate}")

    def _place(self, target: Target) -> str:
        site = self.follower.after
        page = site.page(target.path)
        if page is None or target.anchor is None:
            return self.shown(target.path)
        return f"{self.shown(target.path)}#{page.id_of(target.anchor, site.generator(target.path).id_styles[0])}"
