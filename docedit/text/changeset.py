"""One immutable value for an edit, and its algebra."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

Side = Literal["before", "after"]


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        """Whether they share a character, or one is a point strictly inside the other."""
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)

    def covering(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))

    def trimmed(self, text: str) -> "Span":
        """Without the white space at either end."""
        inner = self.of(text)
        start = self.end - len(inner.lstrip())
        return Span(start, max(start, self.start + len(inner.rstrip())))


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap or meet made one."""
    result: list[Span] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end:
            result[-1] = result[-1].covering(span)
        else:
            result.append(span)
    return result


def holder_of(span: Span, spans: Sequence[Span]) -> Span | None:
    """The one of `spans` that holds `span`. They are in order and do not overlap."""
    index = bisect_right(spans, span.start, key=lambda other: other.start) - 1
    return spans[index] if index >= 0 and spans[index].holds(span) else None


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def shifted(self, by: int) -> "Edit":
        return Edit(self.start + by, self.end + by, self.text)

    def slid(self, text: str, distance: int) -> "Edit | None":
        """An edit `distance` further on in `text` that has the same result, if there is one."""
        moved = self.shifted(distance)
        start, end = min(self.start, moved.start), max(self.end, moved.end)
        result = text[start : self.start] + self.text + text[self.end : end]
        new = result[moved.start - start :][: len(self.text)]
        is_same = start >= 0 and text[start : moved.start] + new + text[moved.end : end] == result
        return moved._replace(text=new) if is_same else None


class ClashError(Exception):
    """Two change sets touch the same text. Both edits are over the text that they share."""

    def __init__(self, ours: Edit, theirs: Edit) -> None:
        super().__init__(f"{ours} clashes with {theirs}")
        self.ours, self.theirs = ours, theirs


@dataclass(frozen=True)
class ChangeSet:
    """Edits, in order and without overlap, over a text of `length` characters."""

    length: int
    edits: tuple[Edit, ...] = ()

    def __post_init__(self) -> None:
        position = 0
        for edit in self.edits:
            if not position <= edit.start <= edit.end <= self.length:
                raise ValueError(f"{edit} is out of order or out of range")
            position = edit.end

    @classmethod
    def of(cls, text: str, edits: Iterable[Edit]) -> "ChangeSet":
        """Sort `edits` and drop those that change nothing. Inserts at one point keep their order."""
        real = (edit for edit in edits if text[edit.start : edit.end] != edit.text)
        return cls(len(text), tuple(sorted(real, key=lambda edit: edit.span)))

    def __bool__(self) -> bool:
        return bool(self.edits)

    @cached_property
    def new_spans(self) -> tuple[Span, ...]:
        """Where each edit's text lies in the result."""
        spans, shift = [], 0
        for start, end, text in self.edits:
            spans.append(Span(start + shift, start + shift + len(text)))
            shift += len(text) - (end - start)
        return tuple(spans)

    @property
    def new_length(self) -> int:
        return self.length + (self.new_spans[-1].end - self.edits[-1].end if self.edits else 0)

    def apply(self, text: str) -> str:
        self._expect(len(text))
        pieces: list[str] = []
        position = 0
        for edit in self.edits:
            pieces += text[position : edit.start], edit.text
            position = edit.end
        return "".join(pieces) + text[position:]

    def invert(self, text: str) -> "ChangeSet":
        """Law: `c.invert(t).apply(c.apply(t)) == t`."""
        self._expect(len(text))
        edits = (Edit(*new, edit.span.of(text)) for edit, new in zip(self.edits, self.new_spans, strict=True))
        return ChangeSet(self.new_length, tuple(edits))

    def compose(self, later: "ChangeSet") -> "ChangeSet":
        """Law: `a.compose(b).apply(t) == b.apply(a.apply(t))`. Edits that touch become one."""
        later._expect(self.new_length)
        ours, theirs = deque(zip(self.edits, self.new_spans, strict=True)), deque(later.edits)
        # `shift` leads from a position in the middle text, between the two changes, to the original.
        edits, shift = [], 0
        for stretch in joined([*self.new_spans, *(edit.span for edit in later.edits)]):
            start, position, pieces = stretch.start + shift, stretch.start, list[str]()
            while ours and ours[0][1].end <= stretch.end:
                edit, new = ours.popleft()
                # `later` removes what these edits did not write, so spaces can stand in for it.
                pieces += " " * (new.start - position), edit.text
                position, shift = new.end, edit.end - new.end
            text, inside = "".join(pieces), []
            while theirs and theirs[0].end <= stretch.end:
                inside.append(theirs.popleft())
            if inside:
                text = edited(text.ljust(stretch.end - stretch.start), inside, stretch.start)
            edits.append(Edit(start, stretch.end + shift, text))
        return ChangeSet(self.length, tuple(edit for edit in edits if edit.start < edit.end or edit.text))

    def trimmed(self, text: str) -> "ChangeSet":
        """The same result, without the white space that an edit removes and puts back at either end."""
        edits = []
        for start, end, new in self.edits:
            while new[:1].isspace() and text.startswith(new[0], start, end):
                start, new = start + 1, new[1:]
            while new[-1:].isspace() and text.endswith(new[-1], start, end):
                end, new = end - 1, new[:-1]
            edits.append(Edit(start, end, new))
        return ChangeSet.of(text, edits)

    def map_position(self, position: int, side: Side) -> int:
        """Where `position` lies in the result. `side` decides for text inserted at it or replaced around it."""
        index = bisect_left(self.edits, position, key=lambda edit: edit.end)
        mapped = position + (self.new_spans[index - 1].end - self.edits[index - 1].end if index else 0)
        while index < len(self.edits) and self.edits[index].start <= position:
            edit, new = self.edits[index], self.new_spans[index]
            if edit.start == position < edit.end:
                return new.start
            if side == "before" and (position < edit.end or edit.start == edit.end):
                return new.start
            if side == "before" or position < edit.end:
                return new.end
            mapped, index = new.end, index + 1
        return mapped

    def map_inner(self, span: Span) -> Span:
        """Where `span` lies in the result, without the text that is inserted at its edges."""
        return Span(self.map_position(span.start, "after"), self.map_position(span.end, "before"))

    def map_outer(self, span: Span) -> Span:
        """The same, with that text."""
        return Span(self.map_position(span.start, "before"), self.map_position(span.end, "after"))

    def indexes_near(self, span: Span) -> range:
        """Of the edits that overlap `span` or meet it at either end."""
        first = bisect_left(self.edits, span.start, key=lambda edit: edit.end)
        return range(first, bisect_right(self.edits, span.end, key=lambda edit: edit.start))

    def near(self, span: Span) -> tuple[Edit, ...]:
        indexes = self.indexes_near(span)
        return self.edits[indexes.start : indexes.stop]

    def touches(self, span: Span) -> list[Edit]:
        """The edits that change something inside `span`, or around it if it is a point."""
        return [edit for edit in self.near(span) if edit.span.overlaps(span)]

    def map_over(self, other: "ChangeSet", side: Side = "after") -> "ChangeSet":
        """These edits over the result of `other`; raises ClashError where both change the same text.

        `side` places our inserts relative to theirs at the same point. Law:
        `a.map_over(b, "after").apply(b.apply(t)) == b.map_over(a, "before").apply(a.apply(t))`.
        """
        other._expect(self.length)
        edits = []
        for edit in self.edits:
            if theirs := other.touches(edit.span):
                raise ClashError(edit, theirs[0])
            start = other.map_position(edit.start, side if edit.start == edit.end else "after")
            edits.append(edit.shifted(start - edit.start))
        return ChangeSet(other.new_length, tuple(edits))

    def _expect(self, length: int) -> None:
        if length != self.length:
            raise ValueError(f"these changes are for a text of {self.length} characters, not {length}")


def edited(text: str, edits: Iterable[Edit], start: int = 0) -> str:
    """`text` with these edits made. They may be over a longer text, in which it stands at `start`."""
    return ChangeSet.of(text, (edit.shifted(-start) for edit in edits) if start else edits).apply(text)


def as_one(text: str, edits: Sequence[Edit]) -> Edit:
    """One edit in place of these, which are in order. It rewrites the text between them."""
    span = Span(edits[0].start, edits[-1].end)
    return Edit(*span, edited(span.of(text), edits, span.start))


def filled(text: str, spans: Iterable[Span], filler: str) -> str:
    """The same length, with `filler` for each character of these spans."""
    return edited(text, (Edit(start, end, filler * (end - start)) for start, end in spans))
