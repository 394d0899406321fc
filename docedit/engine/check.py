"""The structural checks and the loss guard, for edits that are already made."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import BROKEN_LINK, LOSS_KINDS, Diagnostic
from docedit.checks.ignoring import is_ignored, without_commented
from docedit.checks.links import broken_inbound, has_new_links, newly_broken
from docedit.checks.losses import citable, find_losses
from docedit.checks.losses.edited import EditedFile, EditedPassage
from docedit.checks.losses.findings import Finding
from docedit.checks.registry import new_diagnostics
from docedit.checks.revision import Revision
from docedit.conventions.wording import wording_of
from docedit.engine.log import LogEntry
from docedit.errors import DoceditError, UsageError
from docedit.markdown.document import Document
from docedit.project.files import files_in, is_markdown, tracked_files
from docedit.project.folder import find_project, project_name
from docedit.project.git import Changed, changed_texts, gone_since, is_merging, repository
from docedit.project.index import LinkIndex
from docedit.project.settings import load_settings
from docedit.project.view import view_from
from docedit.sites.follow import Follower, Shift
from docedit.sites.revision import PageRevision, PageVersion
from docedit.storage.files import read_text, real_path

# A second reading of the passages of an edit.
Reader = Callable[[Sequence[EditedPassage]], Sequence[Finding] | None]


class FileVersions(NamedTuple):
    """One file's raw text before and after an edit by any tool."""

    path: Path
    old: str
    new: str
    # Where it was before, if it has moved.
    old_path: Path | None = None


def versions_since(revision: str, paths: Sequence[Path]) -> list[FileVersions]:
    """Of the Markdown files at or under `paths` that differ from the merge base, new and deleted ones included.

    Any other file that is gone, such as an image, is there without text, since links may still lead to it.
    """
    places = {real_path(path) for path in paths}

    def is_wanted(file: Path) -> bool:
        return not file.is_symlink() and (file in places or (is_markdown(file.name) and bool(places & {*file.parents})))

    present = {real_path(file) for file in files_in(paths) if file.exists()}
    # Those of the files too, since a folder may hold submodules.
    tops = {_repository_of(path) for path in {*paths, *(file.parent for file in present)}}
    files = {file: FileVersions(file, "", _text_if_any(file)) for file in present - tracked_files(present)}
    files |= {
        changed.path: _versions(changed) for top in sorted(tops) for changed in changed_texts(top, revision, is_wanted)
    }
    gone = (path for top in tops for path in gone_since(top, revision) if not is_markdown(path.name))
    files |= {path: FileVersions(path, "", "", path) for path in gone if places & {*path.parents}}
    old_paths = [file.old_path or file.path for file in files.values()]
    for path in paths:
        if not path.exists() and not any(old.is_relative_to(real_path(path)) for old in old_paths):
            raise UsageError(f"{path} does not exist, and did not at {revision}. Check the name.")
    return sorted(files.values())


def _versions(changed: Changed) -> FileVersions:
    new = _text_if_any(changed.path) if changed.new is None else changed.new
    return FileVersions(changed.path, changed.old, new, changed.old_path)


def check_commit(
    paths: Sequence[Path], since: str, until: str, check: Callable[[Sequence[FileVersions]], list[Diagnostic]]
) -> list[Diagnostic]:
    """What `check` finds in the files that pre-commit names. One that has not changed is checked as a new page."""
    top, named = _repository_of(Path.cwd()), {real_path(path) for path in paths}

    def findings_since(revision: str) -> list[Diagnostic]:
        # pre-commit names no deleted page, though text may have moved out of one.
        changed = changed_texts(top, revision, lambda file: file in named or _is_deleted_page(file), until)
        files = list(map(_versions, changed))
        files += (FileVersions(path, "", read_text(path)) for path in named - {file.path for file in files})
        return [finding for finding in check(sorted(files)) if Path(finding.file) in named]

    if since or not is_merging(top):
        return findings_since(since or "HEAD")
    # A merge is to blame only for what is new to both of its sides.
    theirs = {(finding.file, finding.message) for finding in findings_since("MERGE_HEAD")}
    return [finding for finding in findings_since("HEAD") if (finding.file, finding.message) in theirs]


def _repository_of(path: Path) -> Path:
    if not (top := repository(path)):
        raise UsageError(f"--since needs git, and {path} is in no repository. Give two files, OLD and NEW.")
    return top


def _is_deleted_page(file: Path) -> bool:
    return is_markdown(file.name) and not file.exists()


def _text_if_any(file: Path) -> str:
    return read_text(file) if file.exists() else ""


def check_versions(
    files: Sequence[FileVersions], instruction: str, sources: Sequence[str], strict: bool, read: Reader | None = None
) -> list[Diagnostic]:
    """The files count as one edit, so a fact that moved among them is not lost."""
    revisions = [
        Revision.between(Document(old, (old_path or path).suffix), Document(new, path.suffix))
        for path, old, new, old_path in files
    ]
    edited = (EditedFile(revision, instruction) for revision in revisions)
    found = read([passage for file in edited for passage in file.passages]) if read else None
    losses = find_losses(revisions, instruction, {key for source in sources for key in citable(source)}, findings=found)
    links = _broken_links(files, revisions)
    settings_of = cache(lambda project: load_settings(project, {}))
    findings, wording_in = [], cache(lambda project: wording_of(project, settings_of(project)))
    for file, revision, lost in zip(files, revisions, losses, strict=True):
        project = find_project(file.path)
        view = view_from(file.path, wording=wording_in(project))
        damage = new_diagnostics(revision, view) if file.new else []
        name, ignore = project_name(file.path, project), settings_of(project).ignore
        ignorable = [finding for finding in (*damage, *links[file.path]) if finding.severity != "refusal"]
        shown = [own for own in without_commented(ignorable, revision.new) if not is_ignored(own, name, ignore)]
        for finding in (*(finding for finding in damage if finding.severity == "refusal"), *shown, *lost):
            if finding.severity == "refusal" or (strict and finding.kind in (*LOSS_KINDS, BROKEN_LINK)):
                finding = replace(finding, severity="error")
            # A new page has no old text to take its facts from.
            if file.old or finding.kind != "unsourced":
                findings.append(replace(finding, file=str(file.path)))
    return findings


def _broken_links(files: Sequence[FileVersions], revisions: Sequence[Revision]) -> dict[Path, list[Diagnostic]]:
    """Those that the edit has broken, by the path of the changed page at fault."""
    by_project: dict[Path, list[PageRevision]] = defaultdict(list)
    # By a page's name in its site, before or after the edit.
    paths: dict[str, Path] = {}
    for file, revision in zip(files, revisions, strict=True):
        old, new = revision.old, revision.new
        if old.markdown or new.markdown or file.old_path:
            old_name, name = real_path(file.old_path or file.path).as_posix(), real_path(file.path).as_posix()
            before = PageVersion(old_name, old) if old.text or file.old_path else None
            after = PageVersion(name, new) if new.text or file.path.exists() else None
            by_project[find_project(file.path)].append(PageRevision(before, after, old.source.to_raw(revision.changes)))
            paths.setdefault(old_name, file.path)
            paths[name] = file.path
    found = defaultdict(list)
    for project, pages in by_project.items():
        for link in _broken_in_project(LinkIndex(project, is_kept=False), Shift(pages)):
            found[paths.get(link.file, Path(link.file))].append(link)
    return found


def _broken_in_project(index: LinkIndex, shift: Shift) -> Iterator[Diagnostic]:
    if not shift.disturbed and not any(map(has_new_links, shift.revisions)):
        return
    try:
        site = index.site(documents=shift.documents)
    except DoceditError as error:
        first = min(shift.old_pages | shift.new_pages)
        yield Diagnostic("links not checked", f"links were not checked: {error}", "warning", file=first)
        return
    follower = Follower(site, shift)
    yield from newly_broken(follower.before, follower.after, shift.revisions)
    others = (source for source in index.linking(site, follower.names()) if source not in shift.new_pages)
    yield from broken_inbound(follower.before, follower.after, others)


def losses_over(entries: Sequence[LogEntry], present: Sequence[Document]) -> Iterator[tuple[int, Diagnostic]]:
    """What these edits dropped, oldest first, that none of the `present` documents has. Each has its edit's id."""
    told = set()
    for logged in entries:
        if logged.entry.target or not logged.entry.in_force:
            continue
        # An open suggestion has lost nothing yet.
        revisions = [
            Revision.between(
                *(Document(text, edit.path.suffix).settled(accept=False) for text in (edit.before, edit.after))
            )
            for edit in logged.edits
        ]
        losses = find_losses(revisions, "\n".join(logged.session.instructions), elsewhere=present)
        for edit, lost in zip(logged.edits, losses, strict=True):
            for loss in lost:
                if loss.kind == "dropped" and loss.message not in told:
                    told.add(loss.message)
                    yield logged.entry.id, replace(loss, file=str(edit.path))
