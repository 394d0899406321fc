"""All that is found in one page: its markers, its suggestions and what the checks say."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import get_args

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.ignoring import without_commented
from docedit.checks.page import Wording, with_line
from docedit.checks.registry import CHECKS, Check, diagnose
from docedit.engine.markers import Inspection, MarkerInfo
from docedit.engine.suggestions import Suggestion, suggestions_in
from docedit.project.view import view_from
from docedit.sites.faults import LinkFault
from docedit.sites.site import Site

_STATES = {
    "ready": "This marker is ready to be carried out.",
    "empty": "This marker holds no instruction yet.",
    "locked": "This marker stands in locked text, so it is not carried out.",
}


def diagnostics_of(
    found: Inspection, read_site: Callable[[], Site | None], wording: Wording, checks: Iterable[Check] = CHECKS
) -> list[Diagnostic]:
    """In the order of the plain text. Without the project's site, no link to another page is checked."""
    document = found.document
    diagnostics = list(map(_marker, found.markers))
    for suggestion in suggestions_in(document):
        message = _describe(suggestion)
        diagnostics += (Diagnostic("suggestion", message, "error", span=mark.span) for mark in suggestion.marks)
    diagnostics = [with_line(diagnostic, document) for diagnostic in diagnostics]
    diagnostics += diagnose(document, view_from(found.path, read_site, wording), checks)
    shown = sorted(without_commented(diagnostics, document), key=lambda diagnostic: diagnostic.span)
    return [replace(diagnostic, file=found.path.as_posix()) for diagnostic in shown]


def sentence(finding: Diagnostic) -> str:
    """What to say beside a finding's place."""
    if finding.kind in get_args(LinkFault):
        return f"Broken link to {finding.subject}: {finding.message}"
    return finding.message[0].upper() + finding.message[1:]


def _marker(marker: MarkerInfo) -> Diagnostic:
    if marker.questions:
        message = f"Waiting for an answer, after `A:`. {' '.join(marker.questions)}"
    elif marker.state == "waiting":
        message = "The model has replied. Write under its reply to go on, or remove the marker."
    else:
        message = _STATES[marker.state]
    return Diagnostic(f"{marker.state} marker", message, "error", span=marker.span, subject=marker.instruction)


def _describe(suggestion: Suggestion) -> str:
    if suggestion.kind == "comment":
        return f"Comment {suggestion.number}: {suggestion.reason}".removesuffix(": ")
    return f"Suggestion {suggestion.number}, {suggestion.kind}: {suggestion.reason}".removesuffix(": ")
