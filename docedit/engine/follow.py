"""Makes the links of a project follow an operation, whatever produced its edits, and names those that it breaks."""

import mimetypes
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.links import has_new_links, newly_broken
from docedit.engine.followed_reverts import Causes, LinkRewrite, with_rewrites
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.address import INCLUDING_KINDS
from docedit.markdown.document import Document
from docedit.project.files import is_markdown
from docedit.project.folder import find_project, project_name
from docedit.project.index import LinkIndex
from docedit.project.view import view_from
from docedit.proposals.outcome import LinkKind, LinkOutcome
from docedit.sites.entry_change import EntryChange, still_parses, without_superseded
from docedit.sites.follow import Shift, Stale
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.rewriting import LinkRewriter, SettingsError, Unfollowed
from docedit.storage.files import check_writable, real_path
from docedit.text.changeset import ChangeSet
from docedit.text.counting import plural
from docedit.text.source import Lines, Source

_MOST_NAMED = 100
# In bytes: of one file that is no page, and of them all.
_LARGEST_SEARCHED = 1_000_000
_MOST_SEARCHED = 200_000_000


class Followed(NamedTuple):
    # The given edits in their order, with their links rewritten, and then one for each other page that changes.
    edits: tuple[FileEdit, ...]
    links: tuple[LinkOutcome, ...] = ()
    # A warning for each link or mention that breaks, or may break, and could not be rewritten.
    problems: tuple[Diagnostic, ...] = ()
    # Those of the problems that name a link which surely breaks.
    broken: tuple[Diagnostic, ...] = ()


# Why no link may be rewritten in a file, given by its real path and by whether it holds a site's navigation or
# redirects. None if links may.
Obstacle = Callable[[Path, bool], str | None]


def follow_links(
    edits: Sequence[FileEdit],
    index: LinkIndex,
    texts: Texts,
    may_edit: Callable[[Path], bool],
    withheld: Collection[Path] = (),
    documents: Sequence[Document] = (),
    suggest: bool = False,
    reaches_site: bool = True,
    redirects: bool = True,
) -> Followed:
    """Rewrite the links that `edits` would break: those to what is renamed or moved, and those in what is moved.

    The files of `edits` are within reach, and another page is if `may_edit` says so of its real path. No link is
    rewritten in a file that is `withheld`. If the edits are to be written as suggestions, none is rewritten in an open
    one, since they cannot nest. A text that is among the `documents` is not parsed again.

    With `reaches_site`, navigation and redirects follow wherever they are. With `redirects`, each address that would
    die gets one, where the site keeps any. Raises if pages move in a site whose settings do not parse.

    Nothing is written. Each rewrite joins the `reverts` of the changes that caused it, so undoing one takes its links
    along. After a change is left out or amended, call this again with the edits as they were before links followed.
    """
    own, unticked = {real_path(edit.path) for edit in edits if edit}, set(map(real_path, withheld))

    def obstacle(file: Path, is_sites: bool) -> str | None:
        if file in unticked:
            return "you unticked its file"
        if view_from(file).is_generated:
            return "its file is generated"
        if file in own:
            return None
        is_page = is_markdown(file.name)
        if suggest and not is_page:
            return "its file cannot hold suggestions"
        # Any other file is within reach if a page beside it would be.
        is_near = may_edit(file if is_page else file.with_suffix(".md"))
        if not is_near and not (is_sites and reaches_site and find_project(file) == index.project):
            return "its file is out of reach"
        try:
            if not texts.is_open(file):
                check_writable(file)
        except DoceditError:
            return "its file is read-only"
        return None

    return _follow(edits, index, texts, obstacle, documents, suggest=suggest, redirects=redirects)


def name_broken_links(edits: Sequence[FileEdit], index: LinkIndex, texts: Texts) -> tuple[Diagnostic, ...]:
    """For edits that restore earlier text, as an undo does. Nothing is rewritten."""
    return _follow(edits, index, texts, lambda *_: "only the earlier text is restored", restores=True).problems


def _follow(
    edits: Sequence[FileEdit],
    index: LinkIndex,
    texts: Texts,
    obstacle: Obstacle,
    documents: Sequence[Document] = (),
    restores: bool = False,
    suggest: bool = False,
    redirects: bool = False,
) -> Followed:
    parsed = {(document.source.raw, document.suffix): document for document in documents}
    try:
        shift = Shift([_revision(edit, parsed) for edit in edits if edit])
        is_new = (revision.old is None or has_new_links(revision) for revision in shift.revisions)
        if not shift.disturbed and not any(is_new):
            return Followed(tuple(edits))
        following = _Following(shift, index, texts, index.root, restores)
        followed = following.run(edits, obstacle, suggest, redirects)
    except (SettingsError, UsageError):
        raise
    except DoceditError as error:
        return Followed(tuple(edits), (), (_warning(f"links were not followed: {error}"),))
    unfollowed = following.rewriter.unfollowed
    try:
        if shift.disturbed and (outer := index.outer):
            unfollowed += _Following(shift, outer, texts, index.root, restores).outside(index.root)
    except DoceditError as error:
        following.rewriter.warn(f"links from the repository around this project were not checked: {error}")
    problems = [*followed.broken, *(_warning(link.message, link.kind) for link in unfollowed)]
    broken = [*followed.broken, *(_warning(link.message) for link in unfollowed if link.is_broken)]
    if (more := len(problems) - _MOST_NAMED) > 0:
        message = f"that goes for {plural(more, 'more link')}; `docedit links` lists those in pages"
        problems[_MOST_NAMED:] = [_warning(message)]
    return followed._replace(problems=tuple(problems), broken=tuple(broken[:_MOST_NAMED]))


def _warning(message: str, kind: str = "link not followed") -> Diagnostic:
    return Diagnostic(kind, message, "warning")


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
        self.rewriter, self._restores = LinkRewriter(self._site, shift, root, restores), restores
        self._edits: list[FileEdit] = []
        # The index of each file's edit, by the real path that the file has after it.
        self._numbers: dict[str, int] = {}
        # By the index of the file's edit.
        self._rewrites: dict[int, list[LinkRewrite]] = defaultdict(list)
        self._links: list[LinkOutcome] = []

    def run(self, given: Sequence[FileEdit], obstacle: Obstacle, suggest: bool, redirects: bool) -> Followed:
        rewriter, self._edits = self.rewriter, list(given)
        revisions = list(zip(filter(None, given), self._shift.revisions, strict=True))
        self._numbers = {real_path(edit.new_path).as_posix(): n for n, edit in enumerate(given) if edit.new_path}
        causes = Causes(revisions)
        if not self._restores:
            rewriter.check_settings()
        others, texts = self._other_pages(), dict(self._other_texts(lambda _: True))
        by_path = defaultdict(list)
        for change in self._entry_changes(others, texts, redirects):
            by_path[change.path].append(change)
        for path, changes in by_path.items():
            self._change_entries(path, changes, causes, obstacle)

        def rewrite(version: PageVersion, stale_links: Sequence[Stale]) -> None:
            number, is_menu = self._number(version.path), self._is_menu(version.path)
            taken = [own.edit.span for own in self._rewrites[number]]
            for stale, change in rewriter.respellings(version, stale_links, suggest):
                assert stale.address
                if not any(span.overlaps(change.span) for span in taken):
                    self._rewrites[number].append(LinkRewrite(change, causes.of(stale, version.path, change.span)))
                    kind: LinkKind = "include" if stale.link.kind in INCLUDING_KINDS else "link"
                    role: LinkKind = "menu entry" if is_menu else kind
                    self._note(number, stale.link.line, stale.link.address, stale.address, role)

        def unremoved(path: str, links: Sequence[Stale]) -> list[Stale]:
            removed = {change.cause.link for change in by_path.get(path, ()) if not change.new}
            return [stale for stale in links if stale.link not in removed]

        stale_in = {revision: rewriter.stale_in_edited(revision) for _, revision in revisions}
        broken = tuple(self._newly_broken(stale_in, real_path(given[0].path).as_posix()))
        for edit, revision in revisions:
            if revision.new:
                links = unremoved(revision.new.path, stale_in[revision])
                if self._may_rewrite(revision.new.path, links, obstacle, real_path(edit.path)):
                    rewrite(revision.new, links)
                rewriter.name_mentions(revision.new.path)
        for path in others:
            rewriter.name_mentions(path)
            links = unremoved(path, rewriter.stale_in_other(path, self._site.page(path)))
            if self._may_rewrite(path, links, obstacle, Path(path)):
                # The index only finds a page: its text decides.
                version = self._version(path)
                rewrite(version, unremoved(path, rewriter.stale_in_other(path, version.page)))
        self._name_in_other_files(lambda _: True, texts)
        if not self._restores:
            rewriter.name_unfinished()
        followed = with_rewrites(self._edits, self._rewrites)
        edits = (*followed[: len(given)], *filter(None, followed[len(given) :]))
        return Followed(edits, tuple(self._links), broken=broken)

    def _entry_changes(self, others: Sequence[str], texts: Mapping[str, str], redirects: bool) -> Iterator[EntryChange]:
        rewriter, shift = self.rewriter, self._shift
        # An undo restores the site's files itself, and so does an edit of such a file.
        edited = {revision.old.path for revision in shift.revisions if revision.old and revision.changes}
        yield from (change for change in rewriter.in_data_files(texts) if change.path not in edited)
        if self._restores:
            return
        yield from rewriter.redirects(redirects)
        yield from rewriter.menus.titles()
        if shift.offspring or None in shift.paths.values():
            versions = [revision.new for revision in shift.revisions if revision.new]
            for path in others:
                page = self._site.page(path)
                if page and (self._is_menu(path) or any(link.kind == "document" for link in page.links)):
                    versions.append(self._version(path))
            yield from (change for version in versions for change in rewriter.menus.in_page(version))

    def _change_entries(self, path: str, changes: Sequence[EntryChange], causes: Causes, obstacle: Obstacle) -> None:
        """All of one file's are made, or else each is named."""
        number = self._number(path)
        edit = self._edits[number]
        file = real_path(edit.path)
        if edit.is_unread:
            edit = replace(FileEdit.move(edit.path, Path(path), self._texts.read(file)), reverts=edit.reverts)
        source, is_page = Source(edit.after), is_markdown(file.name)
        changes = list(without_superseded(changes))
        reason = obstacle(file, any(change.role != "link" for change in changes) or self._site.owner(path).is_site)
        if not is_page and source.text != self._site.files.text(file.as_posix()):
            reason = reason or "its file has changes that are not saved"
        elif not still_parses(path, source.text, changes):
            reason = reason or "its file is laid out in an unusual way"
        lines = Lines(source.text)
        for change in changes:
            line = lines.number(change.edits[0].start) if change.edits else change.cause.link.line
            if reason or not change.edits:
                self.rewriter.name_change(change, line, reason)
                continue
            self._edits[number] = edit
            for piece in source.to_raw(ChangeSet.of(source.text, change.edits)).edits:
                self._rewrites[number].append(LinkRewrite(piece, causes.of(change.cause, path, piece.span)))
            if change.old or change.new:
                self._note(number, line, change.old, change.new, change.role)

    def _number(self, path: str) -> int:
        """That of a file's edit, which is added if the operation has none."""
        if path not in self._numbers:
            self._numbers[path] = len(self._edits)
            self._edits.append(FileEdit.of(Path(path), self._texts.read(Path(path))))
        return self._numbers[path]

    def _version(self, path: str) -> PageVersion:
        return PageVersion(path, Document(self._edits[self._number(path)].after, Path(path).suffix))

    def _is_menu(self, path: str) -> bool:
        return path in self._site.generator(path).menu_pages

    def _note(self, number: int, line: int, old: str, new: str, kind: LinkKind) -> None:
        edit = self._edits[number]
        name = project_name(edit.new_path or edit.path, self._index.project)
        self._links.append(LinkOutcome(file=name, line=line, old=old, new=new, kind=kind))

    def outside(self, project: str) -> list[Unfollowed]:
        """The links that lead into `project` from the rest of the index's files."""

        def is_outside(path: str) -> bool:
            return not path.startswith(project + "/")

        for path in filter(is_outside, self._other_pages()):
            self.rewriter.name_mentions(path)
            for stale in self.rewriter.stale_in_other(path, self._site.page(path)):
                self.rewriter.name_stale(path, stale, "its file is in another project")
        self._name_in_other_files(is_outside, dict(self._other_texts(is_outside)))
        return self.rewriter.unfollowed

    def _other_pages(self) -> list[str]:
        paths = self._index.linking(self._site, self.rewriter.names) if self.rewriter.names else []
        return [path for path in paths if path not in self._shift.old_pages and path not in self._shift.new_pages]

    def _newly_broken(self, stale_in: Mapping[PageRevision, Sequence[Stale]], own: str) -> Iterator[Diagnostic]:
        known = {(page.new.path, stale.link) for page, links in stale_in.items() if page.new for stale in links}
        follower = self.rewriter.follower
        for link in newly_broken(follower.before, follower.after, self._shift.revisions, known):
            yield link if link.file == own else link.in_file(self.rewriter.shown(link.file))

    def _may_rewrite(self, path: str, links: Sequence[Stale], obstacle: Obstacle, file: Path) -> bool:
        """If not, the links are named."""
        can_follow = any(stale.address for stale in links)
        reason = obstacle(file, self._is_menu(path)) if can_follow else None
        if can_follow and reason is None:
            return True
        for stale in links:
            self.rewriter.name_stale(path, stale, reason)
        return False

    def _name_in_other_files(self, is_wanted: Callable[[str], bool], texts: Mapping[str, str]) -> None:
        """In all that is no page, or cannot be read as one."""
        if not self._shift.disturbed:
            return
        rewriter = self.rewriter
        rewriter.name_symlinks(is_wanted)
        for path, text in texts.items():
            rewriter.name_in_text(path, text)
        for path, reason in self._index.unread.items():
            if is_wanted(path) and path not in self._shift.old_pages and path not in self._site.changed:
                rewriter.warn(f"any links in {rewriter.shown(path)} are not followed. {reason}")

    def _other_texts(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        words = [word.encode("utf-8", "surrogateescape") for word in self.rewriter.mentions.words]
        room = _MOST_SEARCHED
        # A navigation file is seldom deep in a project.
        paths = sorted(filter(is_wanted, self._index.other_files), key=lambda path: path.count("/")) if words else ()
        for path in paths:
            if room < 0:
                self.rewriter.warn(f"mentions were sought in only {_MOST_SEARCHED // 10**6} MB of other files")
                return
            if (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "font/")):
                continue
            file = Path(path)
            with suppress(OSError):
                data = file.read_bytes() if file.stat().st_size <= _LARGEST_SEARCHED else b""
                room -= len(data)
                if b"\0" not in data and any(word in data for word in words) and path not in self._shift.old_pages:
                    yield path, Source(data.decode("utf-8", "replace")).text
