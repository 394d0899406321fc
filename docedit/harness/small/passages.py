"""The document as passages that a small model can hold, and which of them an instruction means."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from docedit.harness.small.job import Declined, Job, Unclear
from docedit.harness.small.plan import Plan
from docedit.harness.small.terms import best_match, terms
from docedit.markdown.blocks import Block
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start

Kind = Literal["paragraph", "heading", "list", "table", "code"]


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


def target(job: Job, plan: Plan) -> Passage:
    """The passage that holds the marker or stands next to it; without a marker, the one that the words match."""
    everything = passages(job.document.structure)
    if job.position is None:
        if chosen := _by_description(job, plan, everything):
            return chosen
        raise Declined("It is not clear which passage is meant. Put a marker next to it.")
    before = [one for one in everything if one.span.start < job.position + job.inline][-1:]
    after = [one for one in everything if one.span.start >= job.position + job.inline][:1]
    if before and (job.inline or job.position <= before[0].span.end):
        return before[0]
    if not before and not after:
        raise Declined("There is no text here to work on.")
    return _neighbour(job, plan, before[0], after[0]) if before and after else (before or after)[0]


def _neighbour(job: Job, plan: Plan, before: Passage, after: Passage) -> Passage:
    if plan.place in ("above", "below"):
        return before if plan.place == "above" else after
    if (before.kind == "heading") != (after.kind == "heading"):
        if before.kind == "heading" == plan.place:
            return before
        return after if before.kind == "heading" else before
    assert job.task.marker
    source, extent = job.document.text, job.document.extent(job.task.marker)
    touches_above = bool(source[: line_start(source, extent.start)].removesuffix("\n").rpartition("\n")[2].strip())
    touches_below = bool(source[line_end(source, extent.end) + 1 :].partition("\n")[0].strip())
    if touches_above != touches_below:
        return before if touches_above else after
    if chosen := _by_description(job, plan, [before, after]):
        return chosen
    raise Unclear("Do you mean the text above this marker, or the text below it?")


def _by_description(job: Job, plan: Plan, candidates: list[Passage]) -> Passage | None:
    named = [one for one in candidates if one.kind == plan.place]
    if not named and plan.action == "sort":
        named = [one for one in candidates if one.kind in ("list", "table")]
    if not named and plan.action in ("proofread", "shorten", "style", "translate"):
        named = [one for one in candidates if one.kind != "code"]
    if len(named or candidates) == 1:
        return (named or candidates)[0]
    return best_match(terms(job.wish), [(one, one.span.of(job.text)) for one in named or candidates])
