"""All that an editor points out in a text: markers, suggestions, broken links, the checks' findings and losses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from docedit.checks.diagnostic import LOSS_KINDS, Diagnostic
from docedit.checks.page import ProjectView
from docedit.checks.registry import diagnose
from docedit.engine.markers import Inspection, MarkerInfo
from docedit.engine.suggestions import Suggestion, suggestions_in
from docedit.history.edits import FileEdit
from docedit.markdown.document import Document
from docedit.merger.problems import excerpt
from docedit.proposals.outcome import Outcome
from docedit.sites.site import LinkFault, Site
from docedit.storage.files import real_path
from docedit.text.changeset import Span
from docedit.text.diff import between
from docedit.text.source import Lines, Source, line_end

_STATES = {
    "ready": "Ready to be carried out.",
    "empty": "This marker holds no instruction yet.",
    "locked": "This marker stands in locked text, so it is not carried out.",
}


def diagnostics_of(found: Inspection, site: Site | None) -> list[Diagnostic]:
    """In the order of the plain text. Without the project's `site`, no link to another page is checked."""
    document = found.document
    diagnostics = list(map(_marker, found.markers))
    for suggestion in suggestions_in(document):
        message = _describe(suggestion)
        diagnostics += (Diagnostic("suggestion", message, "warning", span=mark.span) for mark in suggestion.marks)
    project = ProjectView(real_path(found.path).as_posix(), lambda: site)
    diagnostics += (_for_editor(diagnostic, document) for diagnostic in diagnose(document, project))
    return sorted(diagnostics, key=lambda diagnostic: diagnostic.span)


def _for_editor(diagnostic: Diagnostic, document: Document) -> Diagnostic:
    if diagnostic.kind in get_args(LinkFault):
        return replace(diagnostic, message=f"Broken link to {diagnostic.subject}: {diagnostic.message}")
    # A fence that is left open reaches to the end of the text.
    start, end = diagnostic.span
    span = Span(start, min(end, line_end(document.text, start) + 1))
    return replace(diagnostic, message=str(replace(diagnostic, nearby=())), span=span)


def _marker(marker: MarkerInfo) -> Diagnostic:
    if marker.questions:
        message = f"Waiting for an answer, after `A:`. {' '.join(marker.questions)}"
    elif marker.state == "waiting":
        message = "The model has replied. Write under its reply to go on, or remove the marker."
    else:
        message = _STATES[marker.state]
    return Diagnostic(f"{marker.state} marker", message, "warning", span=marker.span)


def _describe(suggestion: Suggestion) -> str:
    if suggestion.kind == "comment":
        return f"Comment {suggestion.number}: {suggestion.reason}".removesuffix(": ")
    return f"Suggestion {suggestion.number}, {suggestion.kind}: {suggestion.reason}".removesuffix(": ")


@dataclass(frozen=True)
class LossWarnings:
    """What an edit dropped or invented. Each warning stays on its passage until that is edited."""

    # Plain.
    text: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()

    def after(self, outcome: Outcome, path: Path) -> "LossWarnings":
        """With those of another edit."""
        edit = next((edit for edit in outcome.edits if edit.path == path), None)
        if edit is None:
            return self
        losses = (problem for problem in outcome.problems if problem.kind in LOSS_KINDS)
        earlier = self.over(Source(edit.after).text)
        return LossWarnings(earlier.text, (*earlier.diagnostics, *(_on_passage(problem, edit) for problem in losses)))

    def over(self, text: str) -> "LossWarnings":
        """For a later plain text."""
        if not self.diagnostics or text == self.text:
            return replace(self, text=text)
        return LossWarnings(text, tuple(self._carried(text)))

    def _carried(self, text: str) -> Iterator[Diagnostic]:
        typed = between(self.text, text)
        for diagnostic in self.diagnostics:
            if not typed.touches(diagnostic.span):
                start, end = diagnostic.span
                span = Span(typed.map_position(start, "after"), typed.map_position(end, "before"))
                yield replace(diagnostic, span=span)


def _on_passage(problem: Diagnostic, edit: FileEdit) -> Diagnostic:
    """On the lines that have taken the place of the old line which the problem names."""
    old, new = Source(edit.base).text, Source(edit.after).text
    line = problem.nearby[0].line
    start, end = Lines(old).span(line, line)
    changes, lines = between(old, new), Lines(new)
    start = changes.map_position(start, "before")
    start, end = lines.span(*lines.range(Span(start, max(start, changes.map_position(end - 1, "after")))))
    if words := new[start:end].strip():
        start = new.index(words, start)
        end = start + len(words)
    message = f"{replace(problem, changes=(), nearby=())} Before the edit: {excerpt(problem.nearby[0].text, 130)}"
    return Diagnostic(problem.kind, message, "warning", span=Span(start, end))
