"""Writes an edit as CriticMarkup, so that accepting it gives the edit's result and rejecting it the text before.

The comment operation writes its remark in the same way.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.markdown.blocks import CODE
from docedit.markdown.document import Document
from docedit.markdown.patterns import HEADING_MARKS, WHOLE_LINK
from docedit.markdown.prefixes import CONTAINER_PREFIX
from docedit.markdown.suggestions import (
    CLOSERS,
    code_elements,
    marks_around,
    reason_mark,
    remarks_in,
    span_around,
    without_comments,
)
from docedit.merger.problems import Refusal, excerpt
from docedit.text.changeset import ChangeSet, Edit, Span, edited
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import UNSPACED, WORD

# A word, with the signs inside it as in "3.5" or "can't", and a run of one emphasis mark.
_UNBROKEN = rf"[^\W{UNSPACED}]+(?:[-.,'’]?[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0df3])*|\*+|~+"
_LONGEST_WORD = 100
# How far a piece may lie from its edit: a line feed and a blank line.
MOST_SLIDE = 2
_BEFORE_WORDS = lazy_regex(CONTAINER_PREFIX.pattern + rf"(?:{HEADING_MARKS}+|\|[ \t]*)?")


class Piece(NamedTuple):
    """What becomes one mark: the text at `old` gives way to that at `new`."""

    old: Span
    new: Span


class PieceLabel(NamedTuple):
    reason: str = ""
    group: str = ""


class CannotSuggestError(DoceditError):
    def __init__(self, why: str) -> None:
        super().__init__(f"The edit cannot be written as suggestions: {why}. Nothing was changed.")


def as_suggestions(
    old: Document, changes: ChangeSet, label: Callable[[Sequence[Piece]], Sequence[PieceLabel]]
) -> tuple[ChangeSet, list[Piece]]:
    """Over `old.text`, with the piece that each of its edits belongs to. `label` gives each piece its reason and group.

    Comments, and what the model writes into a marker, are no changes to the text, and are written as they are.
    """
    old.check_suggestions()
    new = old.revised(changes.apply(old.text))
    writer = _Writer(old, new, changes)
    # A mark can make code of the text after it, or join the text beside it into another mark. Wider ones may not.
    for widen in (lambda spans: spans, writer.to_whole_lines, writer.to_one_stretch):
        pieces = writer.pieces(widen)
        labelled = zip(pieces, label(pieces), strict=True)
        written = [(edit, piece) for piece, tag in labelled for edit in writer.edits(piece, tag)]
        suggested = ChangeSet(len(old.text), tuple(edit for edit, _ in written))
        if writer.obeys_the_laws(suggested, pieces):
            return suggested, [piece for _, piece in written]
    raise CannotSuggestError(writer.obstacle() + "; run without --suggest, or make this change by hand")


class _Writer:
    def __init__(self, old: Document, new: Document, changes: ChangeSet) -> None:
        self._old, self._new = old, new
        self._changes = self._placed_well(changes.trimmed(old.text))
        self._back = self._changes.invert(old.text)

    def pieces(self, widen: Callable[[list[Span]], list[Span]]) -> list[Piece]:
        """No piece starts or ends inside a word, code or a comment, in the old text or in the new."""
        spans = widen(self._phrases())
        while True:
            pieces = [self._piece(span) for span in self._joined(spans)]
            spans = [self._widened(piece) for piece in pieces]
            if spans == [piece.old for piece in pieces]:
                return pieces

    def to_whole_lines(self, spans: list[Span]) -> list[Span]:
        """And to whole code blocks."""
        old = self._old
        lines = ((span, Span(line_start(old.text, span.start), line_end(old.text, span.end))) for span in spans)
        return [span if self._is_in_marker(span) else _whole(old, line, words=False, code=True) for span, line in lines]

    def to_one_stretch(self, spans: list[Span]) -> list[Span]:
        lines = self.to_whole_lines(spans)
        return [Span(lines[0].start, lines[-1].end)] if lines else []

    def edits(self, piece: Piece, label: PieceLabel) -> Iterator[Edit]:
        """The old text stays where it is, so that it keeps its bytes."""
        (start, end), old, new = piece.old, piece.old.of(self._old.text), piece.new.of(self._new.text)
        marks = (*self._old.marks_near(piece.old), *self._new.marks_near(piece.new))
        has_comment = any(mark.kind == "comment" for mark in marks)
        before, after = (without_comments(old), without_comments(new)) if has_comment else (old, new)
        if before == after or self._is_in_marker(piece.old):
            yield Edit(start, end, new)
            return
        opener, rest = marks_around(before, after)
        rest += reason_mark(*label, in_code=_is_inside_code(self._old, piece.old))
        if has_comment:
            # A highlight cannot hold a suggestion, so its comment follows the suggestion instead.
            yield Edit(start, end, opener + before + rest + remarks_in(new))
        else:
            yield from (Edit(start, start, opener), Edit(end, end, rest))

    def obeys_the_laws(self, suggested: ChangeSet, pieces: list[Piece]) -> bool:
        result = self._old.revised(suggested.apply(self._old.text))
        direct = (Edit(*piece.old, piece.new.of(self._new.text)) for piece in pieces if self._is_in_marker(piece.old))
        before = self._old.revised(edited(self._old.text, direct))
        return (
            not result.half_typed
            and _settled_text(result, accept=True) == _settled_text(self._new, accept=True)
            and _settled_text(result, accept=False) == _settled_text(before, accept=False)
        )

    def obstacle(self) -> str:
        for edit in self._changes.edits:
            for text in (edit.span.of(self._old.text), edit.text):
                if mark := next((mark for pair in CLOSERS.items() for mark in pair if mark in text), None):
                    return f"CriticMarkup cannot hold the `{mark}` in {excerpt(text)}"
        line = self._old.lines.number(self._changes.edits[0].start)
        return f"CriticMarkup cannot hold the text around the change at line {line}"

    def _phrases(self) -> list[Span]:
        """Edits with only spaces or signs between them read better as one. A marker's removal stays apart."""
        text, spans = self._old.text, list[Span]()
        for edit in self._changes.edits:
            gap = text[spans[-1].end : edit.start] if spans else "\n"
            is_near = len(gap) <= 3 and not re.search(r"[\n|]", gap) and not WORD.search(gap)
            if is_near and not self._old.markers_near(Span(spans[-1].start, edit.end)):
                spans[-1] = Span(spans[-1].start, edit.end)
            else:
                spans.append(edit.span)
        return spans

    def _joined(self, spans: list[Span]) -> list[Span]:
        """Those that only meet, as two code blocks do, stay apart unless an edit lies just there."""
        result: list[Span] = []
        for span in sorted(spans):
            end = result[-1].end if result else -1
            if span.start < end or (span.start == end and self._changes.indexes_near(Span(end, end))):
                result[-1] = result[-1].covering(span)
            else:
                result.append(span)
        return result

    def _piece(self, span: Span) -> Piece:
        near = self._changes.indexes_near(span)
        first, last = self._changes.edits[near[0]], self._changes.edits[near[-1]]
        old = Span(min(span.start, first.start), max(span.end, last.end))
        start, end = self._changes.new_spans[near[0]].start, self._changes.new_spans[near[-1]].end
        return Piece(old, Span(start - (first.start - old.start), end + (old.end - last.end)))

    def _widened(self, piece: Piece) -> Span:
        if self._is_in_marker(piece.old):
            return piece.old
        old, new = _unbroken(self._old, piece.old), _unbroken(self._new, piece.new)
        start = piece.old.start if new.start == piece.new.start else self._back.map_position(new.start, "before")
        end = piece.old.end if new.end == piece.new.end else self._back.map_position(new.end, "after")
        return Span(min(old.start, start), max(old.end, end))

    def _placed_well(self, changes: ChangeSet) -> ChangeSet:
        """Lines that come or go are taken a line feed earlier or later, where that keeps the marks out of code.

        A mark does least harm at the end of a line, since at the start it hides a heading or a bullet.
        """
        text, edits = self._old.text, list(changes.edits)
        for index, (edit, written) in enumerate(zip(changes.edits, changes.new_spans, strict=True)):
            low = edits[index - 1].end + 1 if index else 0
            high = edits[index + 1].start - 1 if index + 1 < len(edits) else changes.length
            choices = []
            has_lines = "\n" in edit.text + edit.span.of(text)
            for distance in sorted(range(-MOST_SLIDE, MOST_SLIDE + 1), key=abs) if has_lines else ():
                slid, new = edit.slid(text, distance), written.shifted(distance)
                is_free = slid is not None and Span(low, high).holds(slid.span)
                if (
                    slid
                    and is_free
                    and (_unbroken(self._old, slid.span), _unbroken(self._new, new)) == (slid.span, new)
                ):
                    choices.append(slid)
            edits[index] = min(choices, key=lambda choice: choice.end != line_end(text, choice.end), default=edit)
        return ChangeSet(changes.length, tuple(edits))

    def _is_in_marker(self, span: Span) -> bool:
        return any(marker.body.holds(span) for marker in self._old.markers_near(span))


def _unbroken(document: Document, span: Span, words: bool = True) -> Span:
    """`span`, widened to whole comments, whole words if asked, and whole code unless it is inside one block."""
    return _whole(document, span, words, code=not _is_inside_code(document, span))


def _is_inside_code(document: Document, span: Span) -> bool:
    """Whether it lies within the code of one block, clear of its fences."""
    text, block = document.text, document.masked.block_at(line_end(document.text, span.start))
    if block and block.kind == "fence":
        return line_end(text, block.start) < span.start and span.end < line_start(text, block.end)
    return block is not None and block.kind == "indented code" and block.span.holds(span)


def _whole(document: Document, span: Span, words: bool, code: bool) -> Span:
    start, end = (_whole_around(document, position, words, code) for position in span)
    return Span(start.start, end.end)


def _whole_around(document: Document, position: int, words: bool, code: bool) -> Span:
    """A code block counts with the line feed on either side, so that its fences keep their lines to themselves."""
    text, structure, point = document.text, document.masked, Span(position, position)
    wholes = [mark.span for mark in document.marks_near(point) if mark.kind == "comment"]
    block = structure.block_at(line_end(text, position))
    if code and block and block.kind in CODE:
        wholes.append(Span(max(0, line_start(text, block.start) - 1), min(len(text), block.end + 1)))
        if position in (0, len(text)):
            return wholes[-1]
    if code:
        wholes += filter(None, [span_around(code_elements(structure), position), structure.code_span_at(position)])
    if words:
        found = re.compile(_UNBROKEN).finditer(text, max(0, position - _LONGEST_WORD), position + _LONGEST_WORD)
        wholes += (Span(*word.span()) for word in found)
    return next((whole for whole in wholes if whole.overlaps(point)), point)


def _settled_text(document: Document, accept: bool) -> str:
    return document.settling(accept).apply(document.text)


def comment_edits(document: Document, quoted: Span, content: str) -> list[Edit]:
    """Over `document.text`. Inline code is highlighted whole."""
    if not content.strip():
        raise Refusal("empty comment", "its comment is empty", quoted)
    span = quoted.trimmed(document.text)
    # Marks do not nest, so a remark on one goes after it.
    if marks := document.marks_near(span):
        end = max(span.end, marks[-1].span.end)
        return [Edit(end, end, reason_mark(content, in_code=_is_inside_code(document, Span(end, end))))]
    text = document.text
    # A mark before a bullet or a heading's hashes, or in a link's address, would undo them.
    if (prefix := _BEFORE_WORDS.match(text, line_start(text, span.start))) and span.start < prefix.end() < span.end:
        span = Span(prefix.end(), span.end)
    for link in WHOLE_LINK.finditer(text, line_start(text, span.start), line_end(text, span.end)):
        whole = Span(*link.span())
        if whole.overlaps(span) and not Span(*link.span("text")).holds(span):
            span = span.covering(whole)
    start, end = _unbroken(document, span, words=False)
    remark = reason_mark(content, in_code=_is_inside_code(document, Span(start, end)))
    return [Edit(start, start, "{=="), Edit(end, end, "==}" + remark)]
