"""The structural checks and the loss guard, for edits that are already made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses import citable
from docedit.checks.revision import Revision
from docedit.engine.broken_links import broken_by
from docedit.engine.log import LogEntry
from docedit.errors import UsageError
from docedit.markdown.document import Document
from docedit.merger.losses import LOSS_KINDS, Edited, loss_warnings
from docedit.merger.validate import BROKEN_LINK, new_damage
from docedit.project.files import files_in, is_markdown, tracked_files
from docedit.project.git import changed_texts, is_merging, repository
from docedit.storage.files import read_text, real_path
from docedit.text.diff import between

# These concern only what a model may write.
_ONLY_FOR_REPLIES = ("new marker", "escaping", "suggestion")


class FileVersions(NamedTuple):
    """One file's raw text before and after an edit by any tool."""

    path: Path
    old: str
    new: str


class Finding(NamedTuple):
    path: Path
    problem: Diagnostic
    # The id of the edit in the history that it comes from.
    entry: int | None = None

    def to_json(self) -> dict[str, object]:
        problem = self.problem
        line = problem.nearby[0].line if problem.nearby else None
        fields = {"kind": problem.kind, "severity": problem.severity, "line": line, "message": problem.message}
        return {"file": str(self.path), **fields, **({"id": self.entry} if self.entry else {})}


def versions_since(revision: str, paths: Sequence[Path]) -> list[FileVersions]:
    """Of the Markdown files at or under `paths` that differ from the merge base, new and deleted ones included."""
    places = {real_path(path) for path in paths}

    def is_wanted(file: Path) -> bool:
        return not file.is_symlink() and (file in places or (is_markdown(file.name) and bool(places & {*file.parents})))

    present = {real_path(file) for file in files_in(paths) if file.exists()}
    # Those of the files too, since a folder may hold submodules.
    tops = {_repository_of(path) for path in {*paths, *(file.parent for file in present)}}
    old = dict.fromkeys(present - tracked_files(present), "")
    old |= {changed.path: changed.old for top in sorted(tops) for changed in changed_texts(top, revision, is_wanted)}
    for path in paths:
        if not path.exists() and not any(file.is_relative_to(real_path(path)) for file in old):
            raise UsageError(f"{path} does not exist, and did not at {revision}. Check the name.")
    return [FileVersions(file, old[file], _text_if_any(file)) for file in sorted(old)]


def check_commit(
    paths: Sequence[Path], since: str, until: str, check: Callable[[Sequence[FileVersions]], list[Finding]]
) -> list[Finding]:
    """What `check` finds in the files that pre-commit names. One that has not changed is checked as a new page."""
    top, named = _repository_of(Path.cwd()), {real_path(path) for path in paths}

    def findings_since(revision: str) -> list[Finding]:
        # pre-commit names no deleted page, though text may have moved out of one.
        changed = changed_texts(top, revision, lambda file: file in named or _is_deleted_page(file), until)
        files = [FileVersions(path, old, _text_if_any(path) if new is None else new) for path, old, new in changed]
        files += (FileVersions(path, "", read_text(path)) for path in named - {file.path for file in files})
        return [finding for finding in check(sorted(files)) if finding.path in named]

    if since or not is_merging(top):
        return findings_since(since or "HEAD")
    # A merge is to blame only for what is new to both of its sides.
    theirs = {(path, problem.message) for path, problem, _ in findings_since("MERGE_HEAD")}
    return [finding for finding in findings_since("HEAD") if (finding.path, finding.problem.message) in theirs]


def _repository_of(path: Path) -> Path:
    if not (top := repository(path)):
        raise UsageError(f"--since needs git, and {path} is in no repository. Give two files, OLD and NEW.")
    return top


def _is_deleted_page(file: Path) -> bool:
    return is_markdown(file.name) and not file.exists()


def _text_if_any(file: Path) -> str:
    return read_text(file) if file.exists() else ""


def check_versions(
    files: Sequence[FileVersions], instruction: str, sources: Sequence[str], strict: bool
) -> list[Finding]:
    """The files count as one edit, so a fact that moved among them is not lost."""
    revisions = [_revision(Document(old, path.suffix), Document(new, path.suffix)) for path, old, new in files]
    sent = {key for source in sources for key in citable(source)}
    losses = loss_warnings([Edited(revision) for revision in revisions], instruction, sent)
    links = broken_by(zip((file.path for file in files), revisions, strict=True))
    findings = []
    for index, (file, revision) in enumerate(zip(files, revisions, strict=True)):
        damage = new_damage(revision.old, revision.new, revision.changes, links=False) if file.new else []
        for problem in (*damage, *links.get(real_path(file.path), ()), *losses.get(index, ())):
            if problem.severity == "refusal" or (strict and problem.kind in (*LOSS_KINDS, BROKEN_LINK)):
                problem = replace(problem, severity="error")
            # A new page has no old text to take its facts from.
            if problem.kind not in _ONLY_FOR_REPLIES and (file.old or problem.kind != "unsourced"):
                findings.append(Finding(file.path, problem))
    return findings


def losses_over(entries: Sequence[LogEntry], present: Sequence[Document]) -> Iterator[Finding]:
    """What these edits dropped, oldest first, that none of the `present` documents has."""
    told = set()
    for logged in entries:
        if logged.entry.target or not logged.entry.in_force:
            continue
        # An open suggestion has lost nothing yet.
        files = [
            Edited(
                _revision(
                    *(Document(text, edit.path.suffix).settled(accept=False) for text in (edit.before, edit.after))
                )
            )
            for edit in logged.edits
        ]
        for index, problems in loss_warnings(files, "\n".join(logged.session.instructions), elsewhere=present).items():
            for problem in problems:
                if problem.kind == "dropped" and problem.message not in told:
                    told.add(problem.message)
                    yield Finding(logged.edits[index].path, problem, logged.entry.id)


def _revision(old: Document, new: Document) -> Revision:
    return Revision(old, new, between(old.text, new.text))
