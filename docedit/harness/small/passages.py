"""The document as passages that a small model can hold, and which of them an instruction means."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from docedit.harness.small.assignment import Assignment, Declined, Unclear
from docedit.harness.small.calls import Line
from docedit.harness.small.intent import Intent
from docedit.harness.small.terms import best_match, plain, terms
from docedit.markdown.blocks import Block
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start

Kind = Literal["paragraph", "heading", "list", "table", "code"]

_CHARACTERS_SHOWN = 200
_SURE_OF_NEIGHBOUR = 0.6


class Passage(NamedTuple):
    kind: Kind
    span: Span
    # A list's, each with its bullet.
    items: tuple[Span, ...] = ()


def passages(structure: Structure) -> list[Passage]:
    """A whole list is one passage. What is neither prose nor table counts as code, and keeps its layout."""
    text = structure.text
    if not structure.markdown:
        return [Passage("code", Span(*run.span())) for run in re.finditer(r"(?:.*\S.*\n)*.*\S.*", text)]
    return list(_passages_in(structure.root, text))


def _passages_in(container: Block, text: str) -> Iterator[Passage]:
    for block in container.children:
        end = block.start + len(block.span.of(text).rstrip())
        if block.kind == "list":
            yield Passage("list", Span(line_start(text, block.start), end), tuple(item.span for item in block.children))
        elif not block.is_leaf:
            yield from _passages_in(block, text)
        elif block.kind == "paragraph" or block.kind == "heading" or block.kind == "table":
            yield Passage(block.kind, Span(block.start, end))
        elif block.kind not in ("rule", "opening", "closing", "options", "label"):
            yield Passage("code", Span(block.start, end))


def target(assignment: Assignment, intent: Intent) -> Passage:
    """The passage that holds the marker or stands next to it; without a marker, the one that the words match."""
    everything = passages(assignment.document.structure)
    if assignment.position is None:
        if chosen := _by_description(assignment, intent, everything):
            return chosen
        raise Declined("It is not clear which passage is meant. Put a marker next to it.")
    before = [one for one in everything if one.span.start < assignment.position + assignment.inline][-1:]
    after = [one for one in everything if one.span.start >= assignment.position + assignment.inline][:1]
    if before and (assignment.inline or assignment.position <= before[0].span.end):
        return before[0]
    if not before and not after:
        raise Declined("There is no text here to work on.")
    return _neighbour(assignment, intent, before[0], after[0]) if before and after else (before or after)[0]


def _neighbour(assignment: Assignment, intent: Intent, before: Passage, after: Passage) -> Passage:
    if intent.place in ("above", "below"):
        return before if intent.place == "above" else after
    if (before.kind == "heading") != (after.kind == "heading"):
        if before.kind == "heading" == intent.place:
            return before
        return after if before.kind == "heading" else before
    assert assignment.task.marker
    source, extent = assignment.document.text, assignment.document.extent(assignment.task.marker)
    touches_above = bool(source[: line_start(source, extent.start)].removesuffix("\n").rpartition("\n")[2].strip())
    touches_below = bool(source[line_end(source, extent.end) + 1 :].partition("\n")[0].strip())
    if touches_above != touches_below:
        return before if touches_above else after
    fitting = _of_fitting_kind(intent, [before, after])
    return fitting[0] if len(fitting) == 1 else _in_need(assignment, before, after)


def _in_need(assignment: Assignment, before: Passage, after: Passage) -> Passage:
    """The model sees the two in both orders, since it leans to one position whatever stands there."""
    share = 0.0
    for pair in ((before, after), (after, before)):
        # Letters, since a digit and the space before it are two tokens.
        by_letter = dict(zip("AB", pair, strict=True))
        shown = [
            f"{letter}: ({one.kind}) {plain(one.span.of(assignment.text))[:_CHARACTERS_SHOWN]}"
            for letter, one in by_letter.items()
        ]
        letter, certainty = Line(assignment, "neighbour", shown).label(list(by_letter))
        share += (certainty if by_letter[letter] == before else -certainty) / 2
    if abs(share) < _SURE_OF_NEIGHBOUR:
        raise Unclear("Do you mean the text above this marker, or the text below it?")
    return before if share > 0 else after


def _by_description(assignment: Assignment, intent: Intent, candidates: list[Passage]) -> Passage | None:
    fitting = _of_fitting_kind(intent, candidates)
    if len(fitting) == 1:
        return fitting[0]
    return best_match(terms(assignment.wish), [(one, one.span.of(assignment.text)) for one in fitting])


def _of_fitting_kind(intent: Intent, candidates: list[Passage]) -> list[Passage]:
    named = [one for one in candidates if one.kind == intent.place]
    if not named and intent.action == "sort":
        named = [one for one in candidates if one.kind in ("list", "table")]
    if not named and intent.action in ("proofread", "shorten", "style", "translate"):
        named = [one for one in candidates if one.kind != "code"]
    return named or candidates
