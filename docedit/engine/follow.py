"""Makes the links of a project follow an operation, whatever produced its edits, and names those that it breaks."""

import mimetypes
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.links import has_new_links, newly_broken
from docedit.engine.followed_reverts import Causes, LinkRewrite, with_rewrites
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.document import Document
from docedit.project.files import is_markdown
from docedit.project.folder import find_project, project_name
from docedit.project.index import LinkIndex
from docedit.project.view import view_from
from docedit.proposals.outcome import LinkOutcome
from docedit.sites.follow import Follower, Shift
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.rewriting import LinkRewriter, Permit, Rewrite, SettingsError
from docedit.sites.site import Site
from docedit.sites.translations import TranslationMove, translation_moves
from docedit.storage.files import check_writable, real_path
from docedit.text.counting import plural
from docedit.text.source import Source

_MOST_NAMED = 100
# In bytes: of one file that is no page, and of them all.
_LARGEST_SEARCHED = 1_000_000
_MOST_SEARCHED = 200_000_000


class Followed(NamedTuple):
    # The given edits in their order, with their links rewritten, and then one for each other file that changes.
    edits: tuple[FileEdit, ...]
    links: tuple[LinkOutcome, ...] = ()
    # A warning for each link or mention that breaks, or may break, and could not be rewritten.
    problems: tuple[Diagnostic, ...] = ()
    # Those of the problems that name a link which surely breaks.
    broken: tuple[Diagnostic, ...] = ()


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
    moves_translations: bool = True,
) -> Followed:
    """Rewrite the links that `edits` would break: those to what is renamed or moved, and those in what is moved.

    The files of `edits` are within reach, and another page is if `may_edit` says so of its real path. No link is
    rewritten in a file that is `withheld`. If the edits are to be written as suggestions, none is rewritten in an open
    one, since they cannot nest. A text that is among the `documents` is not parsed again.

    With `reaches_site`, navigation and redirects follow wherever they are. With `redirects`, each address that would
    die gets one, where the site keeps any. With `moves_translations`, those within reach move with their pages. Raises
    if pages move in a site whose settings do not parse.

    Nothing is written. Each rewrite joins the `reverts` of the changes that caused it, so undoing one takes its links
    along. After a change is left out or amended, call this again with the edits as they were before links followed.
    """
    own, unticked = {real_path(edit.path) for edit in edits if edit}, set(map(real_path, withheld))

    def obstacle(path: str, is_sites: bool) -> str | None:
        file = Path(path)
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

    def may_move(old: str, new: str) -> bool:
        return moves_translations and not obstacle(old, False) and may_edit(Path(new).with_suffix(".md"))

    return _follow(edits, index, texts, Permit(obstacle, may_move, suggest, redirects), documents)


def name_broken_links(edits: Sequence[FileEdit], index: LinkIndex, texts: Texts) -> tuple[Diagnostic, ...]:
    """For edits that restore earlier text, as an undo does. Nothing is rewritten."""
    permit = Permit(lambda *_: "only the earlier text is restored", lambda *_: False)
    return _follow(edits, index, texts, permit, restores=True).problems


def _follow(
    given: Sequence[FileEdit],
    index: LinkIndex,
    texts: Texts,
    permit: Permit,
    documents: Sequence[Document] = (),
    restores: bool = False,
) -> Followed:
    try:
        shift = _shift(given, documents)
        is_new = (revision.old is None or has_new_links(revision) for revision in shift.revisions)
        if not shift.disturbed and not any(is_new):
            return Followed(tuple(given))
        site, edits = index.site(texts.buffers, documents=shift.documents), list(given)
        if moves := [move for move in translation_moves(site, shift) if permit.may_move(move.old, move.new)]:
            edits = _with_translations(given, moves, site, texts)
            shift = _shift(edits, [*documents, *shift.documents])
        files, follower = _Edits(edits, texts), Follower(site, shift, restores)
        rewriter = LinkRewriter(follower, permit, lambda path: files.edit_at(path).after, index.root)
        rewriter.run(*_other_files(index, follower, rewriter))
        followed = files.with_links(rewriter.rewrites, shift, index.project)
    except (SettingsError, UsageError):
        raise
    except DoceditError as error:
        return Followed(tuple(given), (), (_warning(f"links were not followed: {error}"),))
    warnings = rewriter.warnings
    try:
        if shift.disturbed and (outer := index.outer):
            around = Follower(outer.site(texts.buffers, documents=shift.documents), shift, restores)
            namer = LinkRewriter(around, permit, lambda path: "", index.root)
            namer.name_from_outside(index.root, *_other_files(outer, around, namer, index.root + "/"))
            warnings.unfollowed += namer.warnings.unfollowed
    except DoceditError as error:
        warnings.warn(f"links from the repository around this project were not checked: {error}")
    known, own = {(path, one.link) for path, links in rewriter.stale.items() for one in links}, _name(given[0].path)
    found = newly_broken(follower.before, follower.after, shift.revisions, known)
    broken = [link if link.file == own else link.in_file(warnings.shown(link.file)) for link in found]
    problems = [*broken, *(_warning(link.message, link.kind) for link in warnings.unfollowed)]
    broken += (_warning(link.message) for link in warnings.unfollowed if link.is_broken)
    if (more := len(problems) - _MOST_NAMED) > 0:
        message = f"that goes for {plural(more, 'more link')}; `docedit links` lists those in pages"
        problems[_MOST_NAMED:] = [_warning(message)]
    return followed._replace(problems=tuple(problems), broken=tuple(broken[:_MOST_NAMED]))


def _warning(message: str, kind: str = "link not followed") -> Diagnostic:
    return Diagnostic(kind, message, "warning")


def _name(path: Path) -> str:
    """As a site has it."""
    return real_path(path).as_posix()


def _shift(edits: Sequence[FileEdit], documents: Sequence[Document]) -> Shift:
    parsed, revisions = {(document.source.raw, document.suffix): document for document in documents}, []
    for edit in filter(None, edits):
        suffix, new_suffix = edit.path.suffix, (edit.new_path or edit.path).suffix
        old = parsed.get((edit.before, suffix)) or Document(edit.before, suffix)
        new = old.revised(edit.after) if new_suffix == suffix else Document(edit.after, new_suffix)
        before = PageVersion(_name(edit.old_path), old) if edit.old_path else None
        after = PageVersion(_name(edit.new_path), new) if edit.new_path else None
        revisions.append(PageRevision(before, after, edit.changes, edit.retitled))
    return Shift(revisions)


def _with_translations(
    given: Sequence[FileEdit], moves: Sequence[TranslationMove], site: Site, texts: Texts
) -> list[FileEdit]:
    """Each moves as part of the changes to its original."""
    edits = {_name(edit.path): edit for edit in given}
    for old, new, original in moves:
        edit = edits[old] if old in edits else FileEdit.of(Path(old), texts.read(Path(old)) if site.page(old) else "")
        reverts = dict.fromkeys((*edit.reverts, *edits[original].reverts))
        edits[old] = replace(edit, new_path=Path(new), reverts=reverts)
    return list(edits.values())


class _Edits:
    """Those of an operation, and of the other files that links are rewritten in."""

    def __init__(self, edits: Sequence[FileEdit], texts: Texts) -> None:
        self._edits, self._read = edits, cache(texts.read)
        self._numbers = {_name(edit.new_path): number for number, edit in enumerate(edits) if edit.new_path}

    def edit_at(self, path: str) -> FileEdit:
        """That of the file which has this path afterwards, with its text."""
        if path not in self._numbers:
            return FileEdit.of(Path(path), self._read(Path(path)))
        edit = self._edits[self._numbers[path]]
        if edit.is_unread:
            return replace(FileEdit.move(edit.path, Path(path), self._read(edit.path)), reverts=edit.reverts)
        return edit

    def with_links(self, rewrites: Mapping[str, Sequence[Rewrite]], shift: Shift, project: Path) -> Followed:
        edits, causes = dict(enumerate(self._edits)), Causes(filter(None, self._edits), shift.revisions)
        pieces, links = defaultdict[int, list[LinkRewrite]](list), []
        for path, own in rewrites.items():
            number, name = self._numbers.get(path, len(edits)), project_name(Path(path), project)
            edits[number] = self.edit_at(path)
            for one in own:
                pieces[number] += [LinkRewrite(piece, causes.of(one.cause, path, piece.span)) for piece in one.edits]
                if one.old or one.new:
                    links.append(LinkOutcome(file=name, line=one.line, old=one.old, new=one.new, kind=one.kind))
        return Followed(with_rewrites(list(edits.values()), pieces), tuple(links))


def _other_files(
    index: LinkIndex, follower: Follower, rewriter: LinkRewriter, outside: str | tuple[()] = ()
) -> tuple[list[str], dict[str, str]]:
    """Those that may name what changes: the pages, and the texts of the rest. None starts with `outside`."""
    shift, site, warnings = follower.shift, follower.before, rewriter.warnings

    def others(paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path not in shift.old_pages and not path.startswith(outside)]

    linking = others(index.linking(site, rewriter.names)) if rewriter.names else []
    for path in others(index.unread) if shift.disturbed else ():
        if not site.changed.get(path):
            warnings.warn(f"any links in {warnings.shown(path)} are not followed. {index.unread[path]}")
    words = [word.encode("utf-8", "surrogateescape") for word in rewriter.words]
    texts, room = {}, _MOST_SEARCHED
    # A navigation file is seldom deep in a project.
    for path in sorted(others(index.other_files), key=lambda path: path.count("/")) if words else ():
        if room < 0:
            warnings.warn(f"mentions were sought in only {_MOST_SEARCHED // 10**6} MB of other files")
            break
        if not (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "font/")):
            with suppress(OSError):
                data = Path(path).read_bytes() if Path(path).stat().st_size <= _LARGEST_SEARCHED else b""
                room -= len(data)
                if b"\0" not in data and any(word in data for word in words):
                    texts[path] = Source(data.decode("utf-8", "replace")).text
    return [path for path in linking if path not in shift.new_pages], texts
