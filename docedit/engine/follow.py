"""Makes the links of a project follow an operation, whatever produced its edits, and names those that it breaks."""

import mimetypes
import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.links import fault, has_new_links, newly_broken
from docedit.engine.followed_reverts import Causes, LinkRewrite, with_rewrites
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.document import Document
from docedit.merger.validate import as_problem
from docedit.project.index import LinkIndex
from docedit.sites.address import Link
from docedit.sites.follow import Follower, Shift, Stale
from docedit.sites.mentions import Mentions
from docedit.sites.page import Page, link_keys
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.site import Form, Target
from docedit.storage.files import check_writable, real_path
from docedit.text.changeset import Edit
from docedit.text.counting import plural

PROBLEM_KIND = "link not followed"

_MOST_NAMED = 100
# In bytes: of one file that is no page, and of them all.
_LARGEST_SEARCHED = 1_000_000
_MOST_SEARCHED = 200_000_000


class FollowedLink(NamedTuple):
    # Where the file is after the operation, and the line there.
    path: Path
    line: int
    old: str
    new: str


class Followed(NamedTuple):
    # The given edits in their order, with their links rewritten, and then one for each other page that changes.
    edits: tuple[FileEdit, ...]
    links: tuple[FollowedLink, ...] = ()
    # A warning for each link or mention that breaks, or may break, and could not be rewritten.
    problems: tuple[Diagnostic, ...] = ()
    # Those of the problems that name a link which surely breaks.
    broken: tuple[Diagnostic, ...] = ()


# Why no link may be rewritten in a file, given by its real path. None if links may.
Obstacle = Callable[[Path], str | None]


def follow_links(
    edits: Sequence[FileEdit],
    index: LinkIndex,
    texts: Texts,
    may_edit: Callable[[Path], bool],
    withheld: Collection[Path] = (),
    documents: Sequence[Document] = (),
    suggest: bool = False,
) -> Followed:
    """Rewrite the links that `edits` would break: those to what is renamed or moved, and those in what is moved.

    The files of `edits` are within reach, and another page is if `may_edit` says so of its real path. No link is
    rewritten in a file that is `withheld`. If the edits are to be written as suggestions, none is rewritten in an open
    one, since they cannot nest. A text that is among the `documents` is not parsed again.

    Nothing is written. Each rewrite joins the `reverts` of the changes that caused it, so undoing one takes its links
    along. After a change is left out or amended, call this again with the edits as they were before links followed.
    """
    own, unticked = {real_path(edit.path) for edit in edits if edit}, set(map(real_path, withheld))

    def obstacle(file: Path) -> str | None:
        if file in unticked:
            return "you unticked its file"
        if file in own:
            return None
        if not may_edit(file):
            return "its file is out of reach"
        try:
            if not texts.is_open(file):
                check_writable(file)
        except DoceditError:
            return "its file is read-only"
        return None

    return _follow(edits, index, texts, obstacle, documents, suggest=suggest)


def name_broken_links(edits: Sequence[FileEdit], index: LinkIndex, texts: Texts) -> tuple[Diagnostic, ...]:
    """For edits that restore earlier text, as an undo does. Nothing is rewritten."""
    return _follow(edits, index, texts, lambda _: "only the earlier text is restored", restores=True).problems


def _follow(
    edits: Sequence[FileEdit],
    index: LinkIndex,
    texts: Texts,
    obstacle: Obstacle,
    documents: Sequence[Document] = (),
    restores: bool = False,
    suggest: bool = False,
) -> Followed:
    parsed = {(document.source.raw, document.suffix): document for document in documents}
    try:
        revisions = {number: _revision(edit, parsed) for number, edit in enumerate(edits) if edit}
        shift = Shift(list(revisions.values()))
        is_new = (revision.old is None or has_new_links(revision) for revision in revisions.values())
        if not shift.disturbed and not any(is_new):
            return Followed(tuple(edits))
        report = _Report(index.root)
        following = _Following(shift, index, texts, report, restores)
        followed = following.run(edits, revisions, obstacle, suggest)
    except DoceditError as error:
        return Followed(tuple(edits), (), (Diagnostic(PROBLEM_KIND, f"links were not followed: {error}", "warning"),))
    try:
        if shift.disturbed and (outer := index.outer):
            _Following(shift, outer, texts, report, restores).name_outside(index.root)
    except DoceditError as error:
        report.warn(f"links from the repository around this project were not checked: {error}")
    return followed._replace(problems=report.problems(), broken=tuple(report.broken[:_MOST_NAMED]))


def _revision(edit: FileEdit, parsed: Mapping[tuple[str, str], Document]) -> PageRevision:
    suffix = edit.path.suffix
    old = parsed.get((edit.before, suffix)) or Document(edit.before, suffix)

    def version(path: Path | None, document: Document) -> PageVersion | None:
        return PageVersion(real_path(path).as_posix(), document) if path else None

    new_suffix = (edit.new_path or edit.path).suffix
    new = old.revised(edit.after) if new_suffix == suffix else Document(edit.after, new_suffix)
    return PageRevision(version(edit.old_path, old), version(edit.new_path, new), edit.changes, edit.retitled)


class _Report:
    def __init__(self, root: str) -> None:
        self._root, self._problems = root, list[Diagnostic]()
        self.broken: list[Diagnostic] = []

    def add(self, problem: Diagnostic, is_broken: bool) -> None:
        self._problems.append(problem)
        if is_broken:
            self.broken.append(problem)

    def warn(self, message: str, is_broken: bool = False) -> None:
        self.add(Diagnostic(PROBLEM_KIND, message, "warning"), is_broken)

    def shown(self, path: str) -> str:
        return posixpath.relpath(path, self._root)

    def problems(self) -> tuple[Diagnostic, ...]:
        named = self._problems[:_MOST_NAMED]
        if more := len(self._problems) - len(named):
            message = f"that goes for {plural(more, 'more link')}; `docedit links` lists those in pages"
            named.append(Diagnostic(PROBLEM_KIND, message, "warning"))
        return tuple(named)


class _Following:
    def __init__(self, shift: Shift, index: LinkIndex, texts: Texts, report: _Report, restores: bool) -> None:
        self._shift, self._index, self._texts, self._report = shift, index, texts, report
        self._site = index.site(texts.buffers)
        self._follower = Follower(self._site, shift, restores)
        self._mentions = Mentions(self._follower, shift)
        self._names = self._follower.names() | self._mentions.link_keys

    def run(
        self, given: Sequence[FileEdit], revisions: Mapping[int, PageRevision], obstacle: Obstacle, suggest: bool
    ) -> Followed:
        edits = list(given)
        causes = Causes([(edits[number], revision) for number, revision in revisions.items()])
        # By the index of the file's edit.
        rewrites: dict[int, list[LinkRewrite]] = defaultdict(list)
        links: list[FollowedLink] = []

        def rewrite(number: int, version: PageVersion, stale: Sequence[Stale]) -> None:
            edit = edits[number]
            for one, change in self._respellings(version, stale, suggest):
                assert one.address
                rewrites[number].append(LinkRewrite(change, causes.of(one, version.path, change.span)))
                links.append(FollowedLink(edit.new_path or edit.path, one.link.line, one.link.address, one.address))

        stale_in = {number: self._stale_in_edited(revision) for number, revision in revisions.items()}
        self._name_newly_broken(revisions, stale_in, real_path(edits[0].path).as_posix())
        for number, revision in revisions.items():
            if revision.new:
                if self._may_rewrite(revision.new.path, stale_in[number], obstacle, real_path(edits[number].path)):
                    rewrite(number, revision.new, stale_in[number])
                self._name_mentions(revision.new.path)
        # A page may be among the edits with nothing to change.
        idle = {real_path(edit.path): number for number, edit in enumerate(edits) if not edit}
        for path in self._other_pages():
            self._name_mentions(path)
            file = Path(path)
            if self._may_rewrite(path, self._stale_in_other(path, self._site.page(path)), obstacle, file):
                number = idle.get(file, len(edits))
                if number == len(edits):
                    edits.append(FileEdit.of(file, self._texts.read(file)))
                # The index only finds a page: its text decides.
                version = PageVersion(path, Document(edits[number].after, file.suffix))
                rewrite(number, version, self._stale_in_other(path, version.page))
        self._name_in_other_files(lambda _: True)
        followed = with_rewrites(edits, rewrites)
        return Followed((*followed[: len(given)], *filter(None, followed[len(given) :])), tuple(links))

    def name_outside(self, project: str) -> None:
        """Name the links that lead into `project` from the rest of the index's files."""

        def is_outside(path: str) -> bool:
            return not path.startswith(project + "/")

        for path in filter(is_outside, self._other_pages()):
            self._name_mentions(path)
            for stale in self._stale_in_other(path, self._site.page(path)):
                self._warn(path, stale, "its file is in another project")
        self._name_in_other_files(is_outside)

    def _other_pages(self) -> list[str]:
        paths = self._index.linking(self._site, self._names) if self._names else []
        return [path for path in paths if path not in self._shift.old_pages and path not in self._shift.new_pages]

    def _stale_in_edited(self, revision: PageRevision) -> list[Stale]:
        """A link that now leads nowhere, and has no new place to lead to, is left to the checker."""
        if revision.new is None:
            return []
        after, path = self._follower.after, revision.new.path
        return [one for one in self._follower.in_edited_page(revision) if one.new or not fault(after, path, one.link)]

    def _stale_in_other(self, path: str, page: Page | None) -> list[Stale]:
        links = [link for link in page.links if not self._names.isdisjoint(link_keys(link, path))] if page else []
        return list(self._follower.in_other_page(path, links))

    def _name_newly_broken(
        self, revisions: Mapping[int, PageRevision], stale_in: Mapping[int, Sequence[Stale]], own: str
    ) -> None:
        known: set[tuple[str, Link]] = {
            (new.path, one.link)
            for number, stale in stale_in.items()
            if (new := revisions[number].new)
            for one in stale
        }
        for version, found in newly_broken(self._follower.before, self._follower.after, self._shift.revisions, known):
            problem = as_problem(version.document, found)
            self._report.add(
                problem if version.path == own else problem.in_file(self._report.shown(version.path)), True
            )

    def _may_rewrite(self, path: str, stale: Sequence[Stale], obstacle: Obstacle, file: Path) -> bool:
        """If not, the links are named."""
        can_follow = any(one.address for one in stale)
        reason = obstacle(file) if can_follow else None
        if can_follow and reason is None:
            return True
        for one in stale:
            self._warn(path, one, reason)
        return False

    def _respellings(self, version: PageVersion, stale: Sequence[Stale], suggest: bool) -> Iterator[tuple[Stale, Edit]]:
        """Over the stored text. The links that cannot be rewritten are named."""
        document, addresses, made = version.document, {one.link: one.address for one in stale}, set[Edit]()
        for one in stale:
            span = one.link.span
            if one.address is None:
                self._warn(version.path, one, None)
            elif any(lock.overlaps(span) for lock in document.structure.locks):
                self._warn(version.path, one, "it is locked")
            elif document.markers_near(document.span_from_clean(span)):
                self._warn(version.path, one, "a marker stands in it")
            elif suggest and document.marks_near(document.span_from_clean(span)):
                self._warn(version.path, one, "it is part of an open suggestion")
            elif (edit := version.respelling(one.link, addresses)) is None:
                self._warn(version.path, one, "an open suggestion stands in it")
            elif edit not in made:
                made.add(edit)
                yield one, Edit(*version.raw_span(edit.span), edit.text)

    def _warn(self, path: str, stale: Stale, obstacle: str | None) -> None:
        if stale.new is None:
            fate = "leads to what is deleted; remove it, or point it elsewhere"
        elif stale.is_doubtful:
            fate = f"leads to what the site's build makes, which may now be in {self._place(stale.new)}; check it"
        elif stale.address is None:
            fate = f"cannot be written anew; point it to {self._place(stale.new)} by hand"
        else:
            fate = f"is not followed, since {obstacle}; it should be {stale.address}"
        link = f"the link at {self._report.shown(path)}:{stale.link.line} to {stale.link.address}"
        self._report.warn(f"{link} {fate}", is_broken=not stale.old.missing)

    def _name_mentions(self, path: str) -> None:
        page = self._follower.after.page(path)
        for link in page.links if page and self._shift.disturbed else ():
            if not link.is_local and (target := self._mentions.stale_target(path, link.address)):
                self._warn_of_mention(path, link.line, link.address, target)

    def _name_in_other_files(self, is_wanted: Callable[[str], bool]) -> None:
        """In all that is no page, or cannot be read as one."""
        if not self._shift.disturbed:
            return
        for link, real in self._site.symlinks.items():
            if is_wanted(link) and self._shift.paths.get(real, real) != real:
                shown = self._report.shown(link)
                self._warn_by_hand(
                    f"the symbolic link {shown} to {self._report.shown(real)}", Target(real, Form("name"))
                )
        for path, text in self._other_texts(is_wanted) if self._mentions.words else ():
            for line, written, target in self._mentions.in_text(path, text):
                self._warn_of_mention(path, line, written, target)
        for path, reason in self._index.unread.items():
            if is_wanted(path) and path not in self._shift.old_pages and path not in self._site.changed:
                self._report.warn(f"any links in {self._report.shown(path)} are not followed. {reason}")

    def _other_texts(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        words = [word.encode("utf-8", "surrogateescape") for word in self._mentions.words]
        room = _MOST_SEARCHED
        # A navigation file is seldom deep in a project.
        for path in sorted(filter(is_wanted, self._index.other_files), key=lambda path: path.count("/")):
            if room < 0:
                self._report.warn(f"mentions were sought in the first {_MOST_SEARCHED // 10**6} MB of other files only")
                return
            if (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "font/")):
                continue
            file = Path(path)
            with suppress(OSError):
                data = file.read_bytes() if file.stat().st_size <= _LARGEST_SEARCHED else b""
                room -= len(data)
                if b"\0" not in data and any(word in data for word in words) and path not in self._shift.old_pages:
                    yield path, data.decode("utf-8", "replace")

    def _warn_of_mention(self, path: str, line: int, written: str, old: Target) -> None:
        self._warn_by_hand(f"the mention at {self._report.shown(path)}:{line} of {written}", old)

    def _warn_by_hand(self, subject: str, old: Target) -> None:
        new = self._shift.new_target(old)
        fate = f"is now {self._place(new)}" if new else "is deleted"
        self._report.warn(f"{subject} must be changed by hand: that {fate}")

    def _place(self, target: Target) -> str:
        site = self._follower.after
        page = site.page(target.path)
        if page is None or target.anchor is None:
            return self._report.shown(target.path)
        return (
            f"{self._report.shown(target.path)}#{page.id_of(target.anchor, site.generator(target.path).id_styles[0])}"
        )
