"""Makes the links of a project follow an operation, whatever produced its edits, and names those that it breaks."""

import mimetypes
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic, Severity
from docedit.checks.links import has_new_links, newly_broken
from docedit.engine.followed_reverts import Causes, LinkRewrite, with_rewrites
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import FileEdit, Texts
from docedit.markdown.document import Document
from docedit.project.files import is_markdown
from docedit.project.folder import find_project, project_name
from docedit.project.index import LinkIndex
from docedit.project.view import view_from
from docedit.proposals.file import FileProposal
from docedit.proposals.outcome import LinkOutcome
from docedit.proposals.proposal import Proposal
from docedit.sites.follow import Follower, Rewrite, Shift
from docedit.sites.revision import PageRevision, PageVersion
from docedit.sites.rewriting import LinkRewriter, Permit, SettingsError
from docedit.sites.site import Site
from docedit.sites.translations import TranslationMove, translation_moves
from docedit.storage.files import check_writable, real_path
from docedit.text.changeset import ChangeSet
from docedit.text.counting import plural
from docedit.text.source import Lines, Source

_MOST_NAMED = 100
# In bytes: of one file that is no page, and of them all.
_LARGEST_SEARCHED = 1_000_000
_MOST_SEARCHED = 200_000_000


def follow_links(proposal: Proposal, index: LinkIndex, texts: Texts, moves_translations: bool = True) -> Proposal:
    """With the links rewritten that its edits would break, and a problem for each that breaks all the same.

    Each other file that changes is added after its own. Each rewrite joins the `reverts` of the changes that caused
    it, so undoing one takes its links along. After a change is left out or amended, call this again with the proposal
    as it was before links followed. Raises if pages move in a site whose settings do not parse.
    """
    # Rejecting gives the text from before, and no other.
    restores, files = proposal.kind == "reject", proposal.files
    try:
        shift = _shift(files)
        is_new = (revision.old is None or has_new_links(revision) for revision in shift.revisions)
        if not shift.disturbed and not any(is_new):
            return proposal
        site = index.site(texts.buffers, documents=shift.documents)
        follower = Follower(site, shift, restores)
        permit = Permit(_obstacle(proposal, index.project, texts), proposal.suggest, proposal.redirects)
        moves = [
            move
            for move in (translation_moves(follower) if moves_translations else ())
            if not permit.obstacle(move.old, False) and proposal.may_change(Path(move.new).with_suffix(".md"))
        ]
        if moves:
            files = _with_translations(files, moves, site, texts)
            follower = Follower(site, shift := _shift(files))
        file_at = _reader(files, index.project, texts)
        rewriter = LinkRewriter(follower, permit, lambda path: file_at(path).edit.after, index.root)
        rewriter.run(*_other_files(index, follower, rewriter))
    except (SettingsError, UsageError):
        raise
    except DoceditError as error:
        problem = Diagnostic("link not followed", f"links were not followed: {error}", "warning")
        return proposal.copy_with(problems=(*proposal.problems, problem))
    try:
        if shift.disturbed and (outer := index.outer):
            around = Follower(outer.site(texts.buffers, documents=shift.documents), shift, restores)
            permit = permit._replace(obstacle=lambda *_: "its file is in another project")
            namer = LinkRewriter(around, permit, lambda path: "", index.root)
            namer.in_others(*_other_files(outer, around, namer, index.root + "/"))
            rewriter.warnings.unfollowed += namer.warnings.unfollowed
    except DoceditError as error:
        rewriter.warnings.warn(f"links from the repository around this project were not checked: {error}")
    problems = _problems(follower, rewriter, _name(proposal.path), proposal.strict and not restores)
    followed = proposal.copy_with(files=files, problems=(*proposal.problems, *problems))
    return _with_rewrites(followed, rewriter.rewrites, shift, file_at, index.project)


def _obstacle(proposal: Proposal, project: Path, texts: Texts) -> Callable[[str, bool], str | None]:
    own, unticked = {_name(edit.path) for edit in proposal.edits if edit}, set(map(_name, proposal.withheld))
    reaches_site = proposal.reach and proposal.reach.places

    def obstacle(path: str, is_sites: bool) -> str | None:
        file = Path(path)
        if proposal.kind == "reject":
            return "only the earlier text is restored"
        if path in unticked:
            return "you unticked its file"
        if view_from(file).is_generated:
            return "its file is generated"
        if path in own:
            return None
        is_page = is_markdown(file.name)
        if proposal.suggest and not is_page:
            return "its file cannot hold suggestions"
        # Any other file is within reach if a page beside it would be, and a site's own files if any other page is.
        is_near = proposal.may_change(file if is_page else file.with_suffix(".md"))
        if not is_near and not (is_sites and reaches_site and find_project(file) == project):
            return "its file is out of reach"
        try:
            if not texts.is_open(file):
                check_writable(file)
        except DoceditError:
            return "its file is read-only"
        return None

    return obstacle


def _name(path: Path) -> str:
    """As a site has it."""
    return real_path(path).as_posix()


def _shift(files: Iterable[FileProposal]) -> Shift:
    revisions = []
    for edit, document in ((file.edit, file.document) for file in files if file.edit):
        old = document if document.source.raw == edit.before else document.revised(edit.before)
        suffix = (edit.new_path or edit.path).suffix
        new = old.revised(edit.after) if suffix == edit.path.suffix else Document(edit.after, suffix)
        before = PageVersion(_name(edit.old_path), old) if edit.old_path else None
        after = PageVersion(_name(edit.new_path), new) if edit.new_path else None
        revisions.append(PageRevision(before, after, edit.changes, edit.retitled))
    return Shift(revisions)


def _with_translations(
    given: Iterable[FileProposal], moves: Iterable[TranslationMove], site: Site, texts: Texts
) -> tuple[FileProposal, ...]:
    """Each moves as part of the changes to its original."""
    files = {_name(file.path): file for file in given}
    for old, new, original in moves:
        if old not in files:
            edit = FileEdit.of(Path(old), texts.read(Path(old)) if site.page(old) else "")
            files[old] = FileProposal.of(edit, old.removeprefix(site.root + "/"))
        reverts = dict.fromkeys((*files[old].edit.reverts, *files[original].edit.reverts))
        files[old] = files[old].copy_with(edit=replace(files[old].edit, new_path=Path(new), reverts=reverts))
    return tuple(files.values())


def _reader(files: Iterable[FileProposal], project: Path, texts: Texts) -> Callable[[str], FileProposal]:
    """Gives the file that has a path after the operation, with its text."""
    own = {_name(file.edit.new_path): file for file in files if file.edit.new_path}

    @cache
    def file_at(path: str) -> FileProposal:
        if path not in own:
            return FileProposal.of(FileEdit.of(Path(path), texts.read(Path(path))), project_name(Path(path), project))
        file, edit = own[path], own[path].edit
        if edit.is_unread:
            edit = replace(FileEdit.move(edit.path, Path(path), texts.read(edit.path)), reverts=edit.reverts)
        return file.copy_with(edit=edit)

    return file_at


def _with_rewrites(
    proposal: Proposal,
    rewrites: Mapping[str, Sequence[Rewrite]],
    shift: Shift,
    file_at: Callable[[str], FileProposal],
    project: Path,
) -> Proposal:
    files, causes = {file.path: file for file in proposal.files}, Causes(filter(None, proposal.edits), shift.revisions)
    pieces, links = defaultdict[Path, list[LinkRewrite]](list), []
    for path, own in rewrites.items():
        file, name = file_at(path), project_name(Path(path), project)
        files[file.path], source = file, Source(file.edit.after)
        lines = Lines(source.text)
        for one in own:
            edits = source.to_raw(ChangeSet.of(source.text, one.edits)).edits
            pieces[file.path] += [LinkRewrite(edit, causes.of(one.cause, path, edit.span)) for edit in edits]
            if one.old or one.new:
                line = lines.number(one.edits[0].start)
                links.append(LinkOutcome(file=name, line=line, old=one.old, new=one.new, kind=one.role))
    followed = with_rewrites([file.edit for file in files.values()], dict(enumerate(pieces[path] for path in files)))
    changed = (file.copy_with(edit=edit) for file, edit in zip(files.values(), followed, strict=True))
    return proposal.copy_with(files=tuple(changed), links=tuple(links))


def _problems(follower: Follower, rewriter: LinkRewriter, own: str, strict: bool) -> list[Diagnostic]:
    """With `strict`, each link that surely breaks is an error."""
    severity: Severity = "error" if strict else "warning"
    problems = [
        replace(link if link.file == own else link.in_file(rewriter.warnings.shown(link.file)), severity=severity)
        for link in newly_broken(follower.before, follower.after, follower.shift.revisions, rewriter.known)
    ]
    for message, is_broken, kind in dict.fromkeys(rewriter.warnings.unfollowed):
        problems.append(Diagnostic(kind, message, severity if is_broken else "warning"))
    problems.sort(key=lambda problem: problem.severity != "error")
    if (more := len(problems) - _MOST_NAMED) > 0:
        message = f"that goes for {plural(more, 'more link')}; `docedit links` lists those in pages"
        problems[_MOST_NAMED:] = [Diagnostic("link not followed", message, "warning")]
    return problems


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
