"""Findings that are not sought again at each keystroke: an edit's losses, and those of the whole site."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from docedit.checks.diagnostic import LOSS_KINDS, Diagnostic
from docedit.history.edits import FileEdit
from docedit.merger.problems import excerpt
from docedit.proposals.outcome import Outcome
from docedit.text.changeset import Span
from docedit.text.diff import between
from docedit.text.source import Lines, Source


@dataclass(frozen=True)
class PlacedFindings:
    """Each stays on its passage until that is edited."""

    # Plain.
    text: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()

    def after(self, outcome: Outcome, path: Path) -> "PlacedFindings":
        """With the losses of an edit."""
        edit = next((edit for edit in outcome.edits if edit.path == path), None)
        if edit is None:
            return self
        losses = (problem for problem in outcome.problems if problem.kind in LOSS_KINDS)
        earlier = self.over(Source(edit.after).text)
        return PlacedFindings(earlier.text, (*earlier.diagnostics, *(_on_passage(problem, edit) for problem in losses)))

    def over(self, text: str) -> "PlacedFindings":
        """For a later plain text."""
        if not self.diagnostics or text == self.text:
            return replace(self, text=text)
        return PlacedFindings(text, tuple(self._carried(text)))

    def _carried(self, text: str) -> Iterator[Diagnostic]:
        typed = between(self.text, text)
        for diagnostic in self.diagnostics:
            if not typed.touches(diagnostic.span):
                yield replace(diagnostic, span=typed.map_inner(diagnostic.span))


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
