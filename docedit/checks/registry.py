"""The checks of a page. They are run on all of it, or on a revision, which is blamed only for what is new."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from docedit.checks import damage
from docedit.checks.diagnostic import Diagnostic
from docedit.checks.front_matter import broken_data, lost_front_matter
from docedit.checks.generated import generated_in
from docedit.checks.page import NO_PROJECT, CheckedPage, ProjectView, with_line
from docedit.checks.placeholders import placeholders
from docedit.checks.revision import Revision
from docedit.checks.structure import displaced_blocks
from docedit.checks.terms import wording_faults
from docedit.markdown.document import Document
from docedit.text.changeset import Span, holder_of, joined


class Check(NamedTuple):
    # The spans of its findings are over the page's text without markers.
    find: Callable[[CheckedPage], Iterable[Diagnostic]]
    # It is run on a revision if the lines around an edit match this, since otherwise its findings cannot change.
    # With None it is run only on whole pages.
    sign: str | None
    needs_markdown: bool = True


def _broken_links(page: CheckedPage) -> Iterable[Diagnostic]:
    # A plain edit does not pay for loading the code for sites.
    from docedit.checks.links import broken_links

    return broken_links(page)


UNCLOSED_MARKERS = Check(damage.unclosed_markers, None, needs_markdown=False)
TEXT_CHECKS = (
    UNCLOSED_MARKERS,
    Check(damage.unfinished_suggestions, None, needs_markdown=False),
    Check(damage.open_fences, ""),
    Check(damage.open_comments, "<!--|-->|%%"),
    Check(broken_data, "", needs_markdown=False),
    Check(damage.unpaired_tags, r"[<>]|:::|///|\{[{%]|[%}]\}"),
    Check(damage.unpaired_inline_marks, r"[*_~`$%\[\]{}]"),
    Check(damage.missing_imports, "import |export |from "),
    Check(damage.ragged_rows, r"\|"),
    # The merger's view has no rules of wording. An edit is held to them by `proposals.breaches`.
    Check(wording_faults, ""),
)
# An edit's links are judged by `links.newly_broken`, over all its files at once, and after they have followed.
CHECKS = (*TEXT_CHECKS, Check(_broken_links, None))


def diagnose(
    document: Document, project: ProjectView = NO_PROJECT, checks: Iterable[Check] = CHECKS
) -> list[Diagnostic]:
    """In the order of the text."""
    page = CheckedPage(document, project, [Span(0, len(document.clean))], is_whole=True)
    found = (diagnostic for check in _for(document, checks) for diagnostic in check.find(page))
    certain = [replace(own, severity="warning") if own.may_be_meant else own for own in found if own.is_certain]
    if any(diagnostic.fixes for diagnostic in certain):
        generated = joined(region.span for region in generated_in(document, project))
        certain = [replace(own, fixes=()) if holder_of(own.span, generated) else own for own in certain]
    return sorted((_in_text(document, diagnostic) for diagnostic in certain), key=lambda diagnostic: diagnostic.span)


def is_undamaged(document: Document) -> bool:
    """Whether only a link, or a project's rules of wording, could give the page a finding."""
    return not (document.markers or document.marks or diagnose(document, checks=TEXT_CHECKS))


def new_diagnostics(revision: Revision, project: ProjectView = NO_PROJECT) -> list[Diagnostic]:
    """The damage that the revision does, the likeliest cause first. Open suggestions are taken as accepted."""
    locks, revision = list(_lost_locks(revision)), revision.accepted
    found = [*placeholders(revision), *lost_front_matter(revision)]
    for check in _for(revision.old, CHECKS):
        if check.sign is not None and re.search(check.sign, revision.changed_lines):
            found += _new_findings(check, revision, project)
    if not any(diagnostic.kind in ("open fence", "open comment", "front matter") for diagnostic in found):
        found += [displaced.diagnostic for displaced in displaced_blocks(revision)][:1]
    found.sort(key=lambda diagnostic: diagnostic.severity == "warning")
    return [*locks, *(_in_text(revision.new, diagnostic) for diagnostic in found)]


def _for(document: Document, checks: Iterable[Check]) -> list[Check]:
    return [check for check in checks if document.markdown or not check.needs_markdown]


def _new_findings(check: Check, revision: Revision, project: ProjectView) -> Iterator[Diagnostic]:
    """One for each subject that the new text has more findings about than the old."""
    after = list(check.find(CheckedPage(revision.new, project, revision.forward.new_spans)))
    if not after:
        return
    before = list(check.find(CheckedPage(revision.old, project, [edit.span for edit in revision.forward.edits])))
    surplus = Counter(diagnostic.subject for diagnostic in after)
    surplus.subtract(diagnostic.subject for diagnostic in before)
    known = {diagnostic.span.start for diagnostic in before}
    # Those beside an edit come first, and those that were there before come last.
    for diagnostic in sorted(
        after, key=lambda found: (revision.origin(found.span.start) in known, not revision.is_near_edit(found.span))
    ):
        origin = revision.origin(diagnostic.span.start)
        was_sound = origin is not None and origin not in known
        # What is not certain counts only where the edit makes it of sound text.
        if surplus[diagnostic.subject] > 0 and (diagnostic.is_certain or was_sound):
            surplus[diagnostic.subject] = 0
            yield diagnostic


def _lost_locks(revision: Revision) -> Iterator[Diagnostic]:
    """A lock can also be undone from outside, by putting its comment into code."""
    old, new = revision.old.structure, revision.new.structure
    for lock in old.locks:
        if not any(lock.of(old.text).rstrip() in other.of(new.text) for other in new.locks):
            start = revision.changes.map_position(revision.old.span_from_clean(lock).start, "after")
            lost = Diagnostic("locked", "locked text would no longer be locked", span=Span(start, start))
            yield with_line(lost, revision.new)


def _in_text(document: Document, diagnostic: Diagnostic) -> Diagnostic:
    return with_line(replace(diagnostic, span=document.span_from_clean(diagnostic.span)), document)
