"""Makes the links of a project follow an operation, whatever produced its edits, and names those that it breaks."""

import mimetypes
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.links import has_new_links, newly_broken
from docedit.engine.followed_reverts import Causes, LinkRewrite, with_rewrites
from docedit.errors import DoceditError
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.document import Document
from docedit.project.index import LinkIndex
from docedit.project.view import view_from
from docedit.sites.follow import Shift, Stale
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.rewriting import LinkRewriter, Unfollowed
from docedit.storage.files import check_writable, real_path
from docedit.text.counting import plural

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
        if view_from(file).is_generated:
            return "its file is generated"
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
        following = _Following(shift, index, texts, index.root, restores)
        followed = following.run(edits, revisions, obstacle, suggest)
    except DoceditError as error:
        return Followed(tuple(edits), (), (_warning(f"links were not followed: {error}"),))
    unfollowed = following.rewriter.unfollowed
    try:
        if shift.disturbed and (outer := index.outer):
            unfollowed += _Following(shift, outer, texts, index.root, restores).outside(index.root)
    except DoceditError as error:
        following.rewriter.warn(f"links from the repository around this project were not checked: {error}")
    problems = [*followed.broken, *(_warning(link.message) for link in unfollowed)]
    broken = [*followed.broken, *(_warning(link.message) for link in unfollowed if link.is_broken)]
    if (more := len(problems) - _MOST_NAMED) > 0:
        message = f"that goes for {plural(more, 'more link')}; `docedit links` lists those in pages"
        problems[_MOST_NAMED:] = [_warning(message)]
    return followed._replace(problems=tuple(problems), broken=tuple(broken[:_MOST_NAMED]))


def _warning(message: str) -> Diagnostic:
    return Diagnostic("link not followed", message, "warning")


def _revision(edit: FileEdit, parsed: Mapping[tuple[str, str], Document]) -> PageRevision:
    suffix = edit.path.suffix
    old = parsed.get((edit.before, suffix)) or Document(edit.before, suffix)

    def version(path: Path | None, document: Document) -> PageVersion | None:
        return PageVersion(real_path(path).as_posix(), document) if path else None

    new_suffix = (edit.new_path or edit.path).suffix
    new = old.revised(edit.after) if new_suffix == suffix else Document(edit.after, new_suffix)
    return PageRevision(version(edit.old_path, old), version(edit.new_path, new), edit.changes, edit.retitled)


class _Following:
    """Takes the rewriter through a project's files."""

    def __init__(self, shift: Shift, index: LinkIndex, texts: Texts, root: str, restores: bool) -> None:
        self._shift, self._index, self._texts = shift, index, texts
        self._site = index.site(texts.buffers, documents=shift.documents)
        self.rewriter = LinkRewriter(self._site, shift, root, restores)

    def run(
        self, given: Sequence[FileEdit], revisions: Mapping[int, PageRevision], obstacle: Obstacle, suggest: bool
    ) -> Followed:
        edits = list(given)
        causes = Causes([(edits[number], revision) for number, revision in revisions.items()])
        # By the index of the file's edit.
        rewrites: dict[int, list[LinkRewrite]] = defaultdict(list)
        links: list[FollowedLink] = []

        def rewrite(number: int, version: PageVersion, stale_links: Sequence[Stale]) -> None:
            path = edits[number].new_path or edits[number].path
            for stale, change in self.rewriter.respellings(version, stale_links, suggest):
                assert stale.address
                rewrites[number].append(LinkRewrite(change, causes.of(stale, version.path, change.span)))
                links.append(FollowedLink(path, stale.link.line, stale.link.address, stale.address))

        stale_in = {number: self.rewriter.stale_in_edited(revision) for number, revision in revisions.items()}
        broken = tuple(self._newly_broken(revisions, stale_in, real_path(edits[0].path).as_posix()))
        for number, revision in revisions.items():
            if revision.new:
                if self._may_rewrite(revision.new.path, stale_in[number], obstacle, real_path(edits[number].path)):
                    rewrite(number, revision.new, stale_in[number])
                self.rewriter.name_mentions(revision.new.path)
        # A page may be among the edits with nothing to change.
        idle = {real_path(edit.path): number for number, edit in enumerate(edits) if not edit}
        for path in self._other_pages():
            self.rewriter.name_mentions(path)
            file = Path(path)
            if self._may_rewrite(path, self.rewriter.stale_in_other(path, self._site.page(path)), obstacle, file):
                number = idle.get(file, len(edits))
                if number == len(edits):
                    edits.append(FileEdit.of(file, self._texts.read(file)))
                # The index only finds a page: its text decides.
                version = PageVersion(path, Document(edits[number].after, file.suffix))
                rewrite(number, version, self.rewriter.stale_in_other(path, version.page))
        self._name_in_other_files(lambda _: True)
        followed = with_rewrites(edits, rewrites)
        return Followed((*followed[: len(given)], *filter(None, followed[len(given) :])), tuple(links), broken=broken)

    def outside(self, project: str) -> list[Unfollowed]:
        """The links that lead into `project` from the rest of the index's files."""

        def is_outside(path: str) -> bool:
            return not path.startswith(project + "/")

        for path in filter(is_outside, self._other_pages()):
            self.rewriter.name_mentions(path)
            for stale in self.rewriter.stale_in_other(path, self._site.page(path)):
                self.rewriter.name_stale(path, stale, "its file is in another project")
        self._name_in_other_files(is_outside)
        return self.rewriter.unfollowed

    def _other_pages(self) -> list[str]:
        paths = self._index.linking(self._site, self.rewriter.names) if self.rewriter.names else []
        return [path for path in paths if path not in self._shift.old_pages and path not in self._shift.new_pages]

    def _newly_broken(
        self, revisions: Mapping[int, PageRevision], stale_in: Mapping[int, Sequence[Stale]], own: str
    ) -> Iterator[Diagnostic]:
        known = {
            (new.path, stale.link)
            for number, revision in revisions.items()
            if (new := revision.new)
            for stale in stale_in[number]
        }
        follower = self.rewriter.follower
        for link in newly_broken(follower.before, follower.after, self._shift.revisions, known):
            yield link if link.file == own else link.in_file(self.rewriter.shown(link.file))

    def _may_rewrite(self, path: str, links: Sequence[Stale], obstacle: Obstacle, file: Path) -> bool:
        """If not, the links are named."""
        can_follow = any(stale.address for stale in links)
        reason = obstacle(file) if can_follow else None
        if can_follow and reason is None:
            return True
        for stale in links:
            self.rewriter.name_stale(path, stale, reason)
        return False

    def _name_in_other_files(self, is_wanted: Callable[[str], bool]) -> None:
        """In all that is no page, or cannot be read as one."""
        if not self._shift.disturbed:
            return
        rewriter = self.rewriter
        rewriter.name_symlinks(is_wanted)
        for path, text in self._other_texts(is_wanted) if rewriter.mentions.words else ():
            rewriter.name_in_text(path, text)
        for path, reason in self._index.unread.items():
            if is_wanted(path) and path not in self._shift.old_pages and path not in self._site.changed:
                rewriter.warn(f"any links in {rewriter.shown(path)} are not followed. {reason}")

    def _other_texts(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        words = [word.encode("utf-8", "surrogateescape") for word in self.rewriter.mentions.words]
        room = _MOST_SEARCHED
        # A navigation file is seldom deep in a project.
        for path in sorted(filter(is_wanted, self._index.other_files), key=lambda path: path.count("/")):
            if room < 0:
                self.rewriter.warn(
                    f"mentions were sought in the first {_MOST_SEARCHED // 10**6} MB of other files only"
                )
                return
            if (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "font/")):
                continue
            file = Path(path)
            with suppress(OSError):
                data = file.read_bytes() if file.stat().st_size <= _LARGEST_SEARCHED else b""
                room -= len(data)
                if b"\0" not in data and any(word in data for word in words) and path not in self._shift.old_pages:
                    yield path, data.decode("utf-8", "replace")
