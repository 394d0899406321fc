"""All that the checks find in one project, and what of it is new since a git revision."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.checks.ignoring import without_commented
from docedit.checks.page import CheckedSite, Wording, with_line
from docedit.checks.registry import SITE_CHECKS
from docedit.conventions.wording import wording_of
from docedit.engine.findings import diagnostics_of
from docedit.engine.markers import inspect
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import Texts
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.project.files import is_markdown, tracked_files
from docedit.project.git import Changed, changed_texts, repository
from docedit.project.index import LinkIndex
from docedit.project.settings import load_settings
from docedit.project.source import SourceCode
from docedit.sites.page import Page
from docedit.sites.site import Site
from docedit.text.source import Source

UNREADABLE = "unreadable"


def findings_in(index: LinkIndex, pages: Collection[str], texts: Texts, job: Job) -> list[Diagnostic]:
    """Those of these pages, and those of the whole site's checks in any file. Paths are as in the index."""
    site, settings = index.site(texts.buffers), load_settings(index.project, job.flags)
    wording = wording_of(index.project, settings)
    now = CheckedSite(site, index.pages, index.other_files, partial(_plain_text, texts))
    if not job.since:
        return _findings(now, pages, wording, texts, job)
    changed = _changed_since(job.since, index)
    earlier, old_texts = _as_it_was(now, changed), Texts({file.old_path or file.path: file.old for file in changed})
    removed = SourceCode(index.project, settings).removed_names(job.since)
    found = _findings(replace(now, before=earlier, removed_names=removed), pages, wording, texts, job)
    old_names = {file.path.as_posix(): file.old_path.as_posix() for file in changed if file.old_path}
    suspects = {old_names.get(finding.file, finding.file) for finding in found}.intersection(earlier.pages)
    return _surplus(found, _findings(earlier, suspects, wording, old_texts, job), old_names)


def _findings(checked: CheckedSite, pages: Iterable[str], wording: Wording, texts: Texts, job: Job) -> list[Diagnostic]:
    found = [finding for page in pages for finding in _of_page(Path(page), checked.site, wording, texts, job)]
    by_file = defaultdict(list)
    for finding in (finding for check in SITE_CHECKS for finding in check(checked)):
        by_file[Path(finding.file)].append(finding)
    for path, own in by_file.items():
        # A page that has been deleted may have findings too.
        document = Document(checked.read(path.as_posix()), path.suffix)
        found += without_commented((with_line(finding, document) for finding in own), document)
    return found


def _plain_text(texts: Texts, file: str) -> str:
    with suppress(DoceditError):
        return Source(texts.read(Path(file))).text
    return ""


def _of_page(path: Path, site: Site, wording: Wording, texts: Texts, job: Job) -> list[Diagnostic]:
    try:
        found = inspect(path, Document(texts.read(path), path.suffix, job.in_code), job)
        return diagnostics_of(found, site, wording)
    except DoceditError as error:
        return [Diagnostic(UNREADABLE, str(error), "error", nearby=(Nearby(1, ""),), file=path.as_posix())]


def _changed_since(revision: str, index: LinkIndex) -> list[Changed]:
    if not (top := repository(index.project)):
        raise UsageError(f"--since needs git, and {index.project} is in no repository. Leave out --since.")
    return changed_texts(top, revision, lambda file: file.is_relative_to(index.project) and not file.is_symlink())


def _as_it_was(now: CheckedSite, changed: Sequence[Changed]) -> CheckedSite:
    files = [Path(name) for name in (*now.pages, *now.other_files)]
    texts: dict[Path, str | None] = dict.fromkeys({*files} - tracked_files(files))
    texts |= {file.path: None for file in changed}
    texts |= {file.old_path or file.path: file.old for file in changed if file.old}
    pages = {
        path.as_posix(): None if text is None else Page.of(Document(text if is_markdown(path.name) else ""))
        for path, text in texts.items()
    }
    present = sorted(name for name in {*now.pages, *now.other_files, *pages} if pages.get(name, True))
    # A file that has moved can be read under either name.
    old_texts = {path: text or "" for path, text in texts.items()} | {file.path: file.old for file in changed}
    return CheckedSite(
        now.site.with_pages(pages),
        [name for name in present if is_markdown(name)],
        [name for name in present if not is_markdown(name)],
        partial(_plain_text, Texts(old_texts)),
    )


def _surplus(found: Sequence[Diagnostic], old: Sequence[Diagnostic], old_names: Mapping[str, str]) -> list[Diagnostic]:
    """Each old finding excuses one like it in the same file: one on a line with the same text, if there is any."""

    def like(finding: Diagnostic) -> Hashable:
        return old_names.get(finding.file, finding.file), finding.kind, finding.subject

    def twin(finding: Diagnostic) -> Hashable:
        return like(finding), finding.nearby[0].text

    for key in (twin, like):
        found, old = list(_unmatched(found, old, key)), list(_unmatched(old, found, key))
    return list(found)


def _unmatched(
    findings: Iterable[Diagnostic], others: Iterable[Diagnostic], key: Callable[[Diagnostic], Hashable]
) -> Iterator[Diagnostic]:
    left = Counter(map(key, others))
    for finding in findings:
        left[key(finding)] -= 1
        if left[key(finding)] < 0:
            yield finding
