"""All that the checks find in one project, weighed by what git knows of its past."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.checks.evidence import WEIGHED_KINDS, Weighing, held_by
from docedit.checks.ignoring import without_commented
from docedit.checks.page import CheckedSite, Wording, with_line
from docedit.checks.registry import CHECKS, TEXT_CHECKS, Check
from docedit.checks.site import site_findings
from docedit.conventions.wording import wording_of
from docedit.engine.findings import diagnostics_of
from docedit.engine.lint_cache import LintCache
from docedit.engine.markers import inspect
from docedit.errors import DoceditError, UsageError
from docedit.history.edits import Texts
from docedit.job import Job
from docedit.markdown.document import Document
from docedit.project.cores import on_every_core
from docedit.project.files import is_markdown, tracked_files
from docedit.project.git import EarlierCommits, GitError, changed_texts, commit_days_before, repository
from docedit.project.index import LinkIndex
from docedit.project.settings import load_settings
from docedit.project.source import SourceCode
from docedit.sites.faults import fault
from docedit.sites.page import Page
from docedit.sites.site import Site
from docedit.text.source import Source

UNREADABLE = "unreadable"
# For so long, what docedit cannot find is taken to be broken.
_DAYS_NEW = 7


@dataclass(frozen=True)
class _PageChecker:
    texts: Texts
    wording: Wording
    in_code: bool

    def of_pages(self, pages: Iterable[str], site: Site) -> list[Diagnostic]:
        found = []
        for page in pages:
            try:
                found += self._of_page(Path(page), lambda: site, CHECKS)
            except DoceditError as error:
                found.append(Diagnostic(UNREADABLE, str(error), "error", nearby=(Nearby(1, ""),), file=page))
        return found

    def of_cached_pages(self, pages: Sequence[str], cache: LintCache, only_links: bool) -> list[Diagnostic]:
        """A page is read again only if its text is new, or if the index shows that one of its links is broken."""
        unknown = ((page, record) for page in pages if (record := cache.pages[page]).found is None)
        records = {page: record for page, record in unknown if not (only_links and record.is_sound)}
        new = [page for page, record in records.items() if record.of_text is None and not only_links]
        for page, found in on_every_core(self._of_text, new).items():
            records[page].of_text = found
        asked = set[str]()
        site = cache.watched(asked)
        for page, record in records.items():
            asked.clear()
            indexed = site.page(page)
            record.is_sound = indexed is not None and not any(fault(site, page, link) for link in indexed.links)
            if record.is_sound and (record.of_text is not None or only_links):
                record.found = record.of_text
            else:
                record.found = self.of_pages([page], site)
            record.asked = list(asked)
        if records:
            cache.save(records)
        return [finding for page in pages for finding in cache.pages[page].found or ()]

    def _of_text(self, page: str) -> list[Diagnostic] | None:
        """All but a page's broken links. None if it cannot be read, or if a check needs more than its text."""
        needs_site = False

        def read_site() -> None:
            nonlocal needs_site
            needs_site = True

        with suppress(DoceditError):
            found = self._of_page(Path(page), read_site, TEXT_CHECKS)
            return None if needs_site else found
        return None

    def _of_page(self, path: Path, read_site: Callable[[], Site | None], checks: Iterable[Check]) -> list[Diagnostic]:
        document = Document(self.texts.read(path), path.suffix, self.in_code)
        return diagnostics_of(inspect(path, document, Job()), read_site, self.wording, checks)


def findings_in(index: LinkIndex, pages: Collection[str], texts: Texts, job: Job, only_links: bool) -> list[Diagnostic]:
    """Those of these pages, and those of the whole site's checks in any file, as of the index's last listing.

    With `only_links`, a page whose links all work need not be checked.
    """
    site, settings = index.site(texts.buffers, float("inf")), load_settings(index.project, job.flags)
    checker = _PageChecker(texts, wording_of(index.project, settings), job.in_code)
    # What another program reads, and what an editor holds, is beyond the cache.
    cached = [] if checker.wording.linter or texts.buffers else [page for page in pages if page in index.entries]
    found = checker.of_pages(set(pages).difference(cached), site)
    if cached:
        cache = LintCache(index, site, repr((settings.site, checker.wording, job.in_code)))
        for page, digest in () if checker.wording.terms or job.in_code else index.passed:
            if page in cache.pages and cache.pages[page].digest == digest.hex():
                cache.pages[page].of_text = []
        found += checker.of_cached_pages(cached, cache, only_links)
    now = CheckedSite(site, index.pages, index.other_files, partial(_plain_text, texts), index.links_to)
    if job.since:
        earlier, removed = _Earlier(now, job.since, index), SourceCode(index.project, settings).removed_names(job.since)
        of_site = _of_site(replace(now, before=earlier.checked, removed_names=removed))
        return list(earlier.weighing(site, found, of_site, checker).of_new())
    of_site = _of_site(now)
    weighed = [[finding for finding in own if finding.kind in WEIGHED_KINDS] for own in (found, of_site)]
    # Where git lacks that much history, each finding counts as new.
    with suppress(GitError):
        if any(weighed) and (top := repository(index.project)) and (base := commit_days_before(top, _DAYS_NEW)):
            weighing = _Earlier(now, base, index).weighing(site, weighed[0], weighed[1], checker)
            others = (finding for finding in (*found, *of_site) if finding.kind not in WEIGHED_KINDS)
            return [*others, *weighing.of_new(), *weighing.of_old(gathers=not only_links)]
    return found + of_site


def _of_site(checked: CheckedSite) -> list[Diagnostic]:
    found = []
    by_file = defaultdict(list)
    for finding in site_findings(checked):
        by_file[Path(finding.file)].append(finding)
    for path, own in by_file.items():
        # A page that has been deleted may have findings too.
        document = Document(checked.read(path.as_posix()), path.suffix)
        found += without_commented([with_line(finding, document) for finding in own], document)
    return found


def _plain_text(texts: Texts, file: str) -> str:
    with suppress(DoceditError):
        return Source(texts.read(Path(file))).text
    return ""


class _Earlier:
    """The project as it was at the merge base with a revision."""

    def __init__(self, now: CheckedSite, revision: str, index: LinkIndex) -> None:
        if not (top := repository(index.project)):
            raise UsageError(f"--since needs git, and {index.project} is in no repository. Leave out --since.")
        changed = changed_texts(
            top, revision, lambda file: file.is_relative_to(index.project) and not file.is_symlink()
        )
        files = [Path(name) for name in (*now.pages, *now.other_files)]
        texts: dict[Path, str | None] = dict.fromkeys({*files} - tracked_files(files))
        texts |= {file.path: None for file in changed}
        texts |= {file.old_path or file.path: file.old for file in changed if file.old or not file.path.exists()}
        pages = {
            path.as_posix(): None if text is None else Page.of(Document(text if is_markdown(path.name) else ""))
            for path, text in texts.items()
        }
        present = sorted(name for name in {*now.pages, *now.other_files, *pages} if pages.get(name, True))
        # A file that has moved can be read under either name.
        old_texts = {path: text or "" for path, text in texts.items()} | {file.path: file.old for file in changed}
        old_files, generators = index.read_sites(present, {path.as_posix(): text for path, text in old_texts.items()})
        self._top, self._texts = top, Texts(old_texts)
        self._old_names = {file.path.as_posix(): file.old_path.as_posix() for file in changed if file.old_path}
        self.checked = CheckedSite(
            replace(now.site.with_pages(pages), files=old_files, generators=generators),
            [name for name in present if is_markdown(name)],
            [name for name in present if not is_markdown(name)],
            partial(_plain_text, self._texts),
            index.links_to,
        )

    def weighing(
        self, site: Site, of_pages: list[Diagnostic], of_site: list[Diagnostic], checker: _PageChecker
    ) -> Weighing:
        before, found = self.checked.site, of_pages + of_site
        suspects = {self._old_names.get(finding.file, finding.file) for finding in of_pages} & before.changed.keys()
        then = replace(checker, texts=self._texts).of_pages(suspects.intersection(self.checked.pages), before)
        then += held_by(before, [finding for finding in of_pages if finding.file not in before.changed])
        # Orphans are slow to find, and are sought among `pages`.
        has_orphans = any(finding.kind == "orphan page" for finding in of_site)
        then += _of_site(self.checked if has_orphans else replace(self.checked, pages=())) if of_site else []
        new = _surplus(found, then, self._old_names)
        # Only what a project has lived with says anything of its build.
        old = list(_unmatched(found, new, id)) if commit_days_before(self._top, _DAYS_NEW) else []
        return Weighing(site, before, new, old, EarlierCommits(self._top))


def _surplus(found: Sequence[Diagnostic], old: Sequence[Diagnostic], old_names: Mapping[str, str]) -> list[Diagnostic]:
    """Each old finding excuses one like it in the same file: one on a line with the same text, if there is any."""

    def like(finding: Diagnostic) -> Hashable:
        return old_names.get(finding.file, finding.file), finding.kind, finding.subject

    def twin(finding: Diagnostic) -> Hashable:
        return like(finding), finding.nearby[0].text

    def respelt(finding: Diagnostic) -> Hashable:
        """A move gives a broken link another path, but keeps the name or the anchor that is missing."""
        name = finding.subject.rstrip("/").replace("#", "/").rpartition("/")[2]
        return old_names.get(finding.file, finding.file), finding.kind, name

    for key in (twin, like, respelt) if old_names else (twin, like):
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
