"""The document as passages that a small model can hold, and which passage or section an instruction means."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from docedit.harness.small.assignment import Assignment, Declined, Unclear
from docedit.harness.small.calls import Line
from docedit.harness.small.intent import Intent
from docedit.harness.small.terms import best_match, terms
from docedit.markdown.blocks import Block
from docedit.markdown.sections import Section
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start

Kind = Literal["paragraph", "heading", "list", "table", "code"]

_SURE_OF_KIND = 0.5

_MOST_LISTED = 12
_POINTS_HERE = re.compile(r"\bthis (?:\w+ )?(?:section|chapter|part)\b", re.IGNORECASE)
_NAMES_PROSE = re.compile(r"\b(?:sent[ae]nce|para|mention|say)", re.IGNORECASE)
_UNCLEAR_SECTION = "It is not clear which section is meant. Put the marker in it, and say only “this section”."


class Passage(NamedTuple):
    kind: Kind
    span: Span
    # A list's, each with its bullet.
    items: tuple[Span, ...] = ()


class BetweenPassages(Unclear):
    def __init__(self, before: Passage, after: Passage) -> None:
        super().__init__("Do you mean the text above this marker, or the text below it?")
        self.neighbours = (before, after)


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
    before = [passage for passage in everything if passage.span.start < assignment.position + assignment.inline][-1:]
    after = [passage for passage in everything if passage.span.start >= assignment.position + assignment.inline][:1]
    if before and (assignment.inline or assignment.position <= before[0].span.end):
        return before[0]
    if not before and not after:
        raise Declined("There is no text here to work on.")
    return _neighbour(assignment, intent, before[0], after[0]) if before and after else (before or after)[0]


def with_quote_marks(assignment: Assignment, passage: Passage) -> Passage:
    """A paragraph that is all of a block quote, with the marks that an instruction may be about."""
    for block in assignment.document.structure.root.children:
        if block.kind == "quote" and len(block.children) == 1 and block.span.holds(passage.span):
            marks = assignment.text[block.start : passage.span.start]
            if passage.kind == "paragraph" and marks.strip() == ">":
                return Passage("paragraph", Span(block.start, passage.span.end))
    return passage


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
    if len(fitting) == 1:
        return fitting[0]
    # Asked which kind gains or loses something, the model says the paragraph even of an item.
    if intent.action in ("add", "remove") and before.kind in ("list", "table") and after.kind == "paragraph":
        is_for_items = intent.action == "add" and not _NAMES_PROSE.search(assignment.instruction)
        if chosen := before if is_for_items else _by_content(assignment, intent, fitting):
            return chosen
    if chosen := _by_kind(assignment, fitting) or _by_content(assignment, intent, fitting):
        return chosen
    raise BetweenPassages(before, after)


def _by_kind(assignment: Assignment, neighbours: list[Passage]) -> Passage | None:
    by_name = {"quote" if _is_quoted(assignment.text, passage) else passage.kind: passage for passage in neighbours}
    if len(by_name) == 1:
        return None
    name, certainty = Line(assignment, "neighbour", list(by_name)).label([*by_name, "either"])
    return by_name.get(name) if certainty >= _SURE_OF_KIND else None


def _is_quoted(text: str, passage: Passage) -> bool:
    return text[line_start(text, passage.span.start) : passage.span.end].lstrip().startswith(">")


def _by_content(assignment: Assignment, intent: Intent, neighbours: list[Passage]) -> Passage | None:
    if intent.action == "shorten":
        shorter, longer = sorted(neighbours, key=lambda passage: passage.span.end - passage.span.start)
        is_far_longer = len(longer.span.of(assignment.text)) >= 2 * len(shorter.span.of(assignment.text))
        return longer if is_far_longer else None
    # An instruction about the tone or the language has no cause to use the passage's words, unless it quotes them.
    wanted = " ".join(assignment.quotes) if intent.action in ("style", "translate") else assignment.instruction
    return best_match(terms(wanted), [(passage, passage.span.of(assignment.text)) for passage in neighbours])


def _by_description(assignment: Assignment, intent: Intent, candidates: list[Passage]) -> Passage | None:
    fitting = _of_fitting_kind(intent, candidates)
    if len(fitting) == 1:
        return fitting[0]
    return best_match(
        terms(assignment.instruction), [(passage, passage.span.of(assignment.text)) for passage in fitting]
    )


def _of_fitting_kind(intent: Intent, candidates: list[Passage]) -> list[Passage]:
    named = [passage for passage in candidates if passage.kind == intent.place]
    if not named and intent.action in ("sort", "move"):
        named = [passage for passage in candidates if passage.kind in ("list", "table")]
    if not named and intent.action in ("proofread", "shorten", "style", "translate"):
        named = [passage for passage in candidates if passage.kind != "code"]
    return named or candidates


def candidates(assignment: Assignment) -> dict[str, Section]:
    """By title, those whose title shares a word with the instruction and is no other section's."""
    wanted = terms(assignment.instruction)
    sections = [section for section in assignment.sections if terms(section.title) & wanted]
    titles = [section.title for section in sections]
    if len(set(titles)) < len(titles) or len(titles) > _MOST_LISTED:
        raise Declined("Several sections fit those words. Put the marker in the one you mean, and say “this section”.")
    return dict(zip(titles, sections, strict=True))


def named_in_full(assignment: Assignment) -> list[Section]:
    wanted = terms(assignment.instruction)
    return [section for section in assignment.sections if set() < terms(section.title) <= wanted]


def section_meant(assignment: Assignment) -> Section:
    """The model copies a title out of the instruction. If it finds none, the marker's own section is meant."""
    own = assignment.section if assignment.section and assignment.section.level else None
    title = terms(Line(assignment, "section").rest())
    if not title:
        if own is None or any(section != own for section in named_in_full(assignment)):
            raise Declined(_UNCLEAR_SECTION)
        return own
    fitting = [section for section in candidates(assignment).values() if title <= terms(section.title)]
    fitting = [section for section in fitting if title == terms(section.title)] or fitting
    if len(fitting) != 1 or (fitting[0] != own and _POINTS_HERE.search(assignment.instruction)):
        raise Declined(_UNCLEAR_SECTION)
    return fitting[0]


def heading_line(section: Section) -> str:
    return f"{'#' * section.level} {section.title}"
