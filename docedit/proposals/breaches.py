"""Holds a proposal's new text to the project's rules of wording."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage, Wording, with_line
from docedit.checks.terms import says, wording_faults
from docedit.markdown.document import Document
from docedit.project.view import view_from
from docedit.proposals.changes import ChangePlaces
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.text.words import one_line

WORDING_KINDS = ("term", "vale", "vale not run")
# In characters.
_LEAD = 80


def with_breaches(proposal: Proposal, wording: Wording) -> Proposal:
    """With a warning for each, or an error if the proposal is strict and `lint` would call it one."""
    found = breaches_of(proposal, wording)
    # A saved proposal may hold earlier findings.
    others = (problem for problem in proposal.problems if problem.kind not in WORDING_KINDS)
    breaches = (breach if proposal.strict else replace(breach, severity="warning") for breach in found)
    return proposal.copy_with(problems=(*others, *breaches))


def breaches_of(proposal: Proposal, wording: Wording) -> list[Diagnostic]:
    """Those in new text that no instruction names. A line that has only moved is not new, even in another file."""
    if not wording.terms and not wording.linter:
        return []
    asked = "\n".join(task.authors_words for task in proposal.tasks)
    edited = [(file, file.revision()) for file in proposal.files if file.edit and file.document.markdown]
    old = Counter(
        _likeness(fault, revision.old) for file, revision in edited for fault in _faults(file, revision.old, wording)
    )
    breaches = []
    for file, revision in edited:
        new, places = revision.new, ChangePlaces(file.edit.reverts)
        for fault in _faults(file, new, wording):
            old[key := _likeness(fault, new)] -= 1
            is_new = old[key] < 0 and revision.backward.touches(fault.span)
            if fault.kind == "vale not run" or (is_new and not (fault.subject.strip() and says(asked, fault.subject))):
                span = new.span_from_clean(fault.span)
                changes = sorted(places.touching(new.source.raw_span(span)) or places.unplaced)
                breach = with_line(replace(fault, span=span, changes=tuple(changes)), new)
                breaches.append(breach if file is proposal.files[0] else breach.in_file(file.name))
    return breaches


def _faults(file: FileProposal, document: Document, wording: Wording) -> Iterator[Diagnostic]:
    return wording_faults(CheckedPage(document, view_from(file.edit.new_path or file.path, wording=wording)))


def _likeness(fault: Diagnostic, document: Document) -> Hashable:
    """What it says, and the words that lead up to it on its line."""
    start, end = fault.span
    return fault.message, one_line(document.clean[max(0, start - _LEAD) : end].rpartition("\n")[2])
