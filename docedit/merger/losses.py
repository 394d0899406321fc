"""The loss guard's findings as problems, each with the change that caused it."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.checks.losses import Loss, find_losses
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start

LOSS_KINDS = ("dropped", "unsourced")
_CONTEXT = 60


class Cause(NamedTuple):
    """Changes that stand or fall together."""

    numbers: tuple[int, ...]
    # Over the old text.
    edits: ChangeSet
    # What the author asked of them.
    instruction: str


class Edited(NamedTuple):
    revision: Revision
    causes: Sequence[Cause] = ()


def loss_warnings(
    files: Sequence[Edited],
    instruction: str = "",
    sent: Collection[str] = (),
    elsewhere: Sequence[Document] = (),
    only_serious: bool = False,
) -> Mapping[int, list[Diagnostic]]:
    """By the index of the file. `instruction` stands for any change that has none of its own."""
    by_end = [_edits_by_end(file.causes) for file in files]

    def cause_at(file: int, span: Span) -> Cause | None:
        """That of the first edit which meets `span`, or else of the nearest."""
        edits = by_end[file]
        index = bisect_left(edits, span.start, key=lambda pair: pair[0].end)
        if index < len(edits) and edits[index][0].start <= span.end:
            return edits[index][1]
        beside = edits[max(0, index - 1) : index + 1]
        return (
            min(beside, key=lambda pair: abs(pair[0].start - span.start))[1]
            if beside
            else next(iter(files[file].causes), None)
        )

    def instruction_at(file: int, span: Span) -> str:
        cause = cause_at(file, span)
        return (cause and cause.instruction) or instruction

    warnings: dict[int, list[Diagnostic]] = {}
    for loss in find_losses([file.revision for file in files], instruction_at, sent, elsewhere):
        if only_serious and not loss.is_serious:
            continue
        cause = cause_at(loss.file, loss.span)
        warnings.setdefault(loss.file, []).append(_warning(files[loss.file].revision.old, loss, cause))
    return warnings


def _edits_by_end(causes: Sequence[Cause]) -> list[tuple[Edit, Cause]]:
    return sorted(((edit, cause) for cause in causes for edit in cause.edits.edits), key=lambda pair: pair[0].end)


def _warning(old: Document, loss: Loss, cause: Cause | None) -> Diagnostic:
    text, position = old.text, loss.span.start
    start, end = line_start(text, position), line_end(text, position)
    first, last = max(start, position - _CONTEXT), min(end, position + _CONTEXT)
    shown = f"{'…' if first > start else ''}{text[first:last]}{'…' if last < end else ''}"
    nearby = (Nearby(old.lines.number(position), shown),)
    return Diagnostic(loss.kind, loss.message, "warning", cause.numbers if cause else (), nearby)
