"""Reads CriticMarkup: suggested insertions, deletions and substitutions, and comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from docedit.markdown.inline import without_code
from docedit.markdown.markers import candidates
from docedit.markdown.structure import Structure
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex

MarkKind = Literal["insertion", "deletion", "substitution", "comment"]

# `x^{++}` is mathematics, and `{{--` a template's comment.
OPENER = lazy_regex(r"(?<!\{)\{(?:\+\+|--|~~|==|>>)(?!\})|\{\{(?:\+\+|~~|==|>>)(?!\})")
CLOSERS = {"{++": "++}", "{--": "--}", "{~~": "~~}", "{==": "==}", "{>>": "<<}"}
ARROW = "~>"
ACROSS_FILES = " across files"
# At the end of a reason, this ties the marks that are accepted or rejected together.
_GROUP = lazy_regex(rf" ?\(group (\w+(?:{ACROSS_FILES})?)\)\Z")
_BESIDE_FENCE = lazy_regex(r"(?:\A...|~>)(?:```|~~~)|(?:```|~~~)(?:~>|...\Z)|\A...[^\n]*\n(?:```|~~~)[^`~]*\Z")
# A deletion and an insertion of the same text are taken for a move from this many characters on.
_SHORTEST_MOVE = 12


@dataclass(frozen=True)
class Mark:
    """One piece of CriticMarkup, with the `{>>reason<<}` that follows it."""

    kind: MarkKind
    span: Span
    # The text that rejecting it keeps, and the text that accepting it keeps. For a comment, both are the highlight.
    old: Span
    new: Span
    reason: str = ""
    group: str = ""

    def settling(self, accept: bool) -> list[Edit]:
        """Only deletions, so that the text which stays keeps its bytes."""
        kept = self.new if accept else self.old
        return [Edit(self.span.start, kept.start, ""), Edit(kept.end, self.span.end, "")]


class HalfTyped(NamedTuple):
    span: Span
    # Completes "The suggestion on line N …".
    fault: str


def scan_marks(structure: Structure) -> tuple[list[Mark], list[HalfTyped], Structure]:
    """Those outside code and markers. Also gives the structure, with any mark masked that would break a fence."""
    text, position = structure.text, 0
    marks: list[Mark] = []
    faults = []
    markers = [found.span for found in candidates(text) if found.closed] if OPENER.search(text) else []
    # Openers that no closer follows, so that none is sought twice in vain.
    hopeless: set[str] = set()
    while found := OPENER.search(text, position):
        opener, position = Span(found.end() - 3, found.end()), found.end()
        while markers and markers[0].end <= opener.start:
            markers.pop(0)
        if (markers and markers[0].start < opener.start) or _is_in_code(structure, opener.start):
            continue
        end = -1 if opener.of(text) in hopeless else text.find(CLOSERS[opener.of(text)], position)
        if end < 0:
            hopeless.add(opener.of(text))
        mark = _read(text, opener, end)
        if isinstance(mark, HalfTyped):
            faults.append(mark)
            continue
        position = mark.span.end
        if _BESIDE_FENCE.search(mark.span.of(text)):
            mask = Edit(*mark.span, "x" * (mark.span.end - mark.span.start))
            structure = structure.revised(ChangeSet.of(structure.text, [mask]).apply(structure.text))
        if opener.of(text) == "{>>" and marks and marks[-1].span.end == opener.start:
            before = marks.pop()
            reason = " / ".join(filter(None, (before.reason, mark.reason)))
            mark = replace(
                before, span=Span(before.span.start, position), reason=reason, group=before.group or mark.group
            )
        marks.append(mark)
    return marks, faults, structure


def _is_in_code(structure: Structure, position: int) -> bool:
    return structure.markdown and structure.in_code(position)


def _read(text: str, opener: Span, end: int) -> Mark | HalfTyped:
    """`end` is where its closer starts, or -1."""
    written = opener.of(text)
    inner = OPENER.search(text, opener.end, max(end, 0))
    if end < 0 or (inner and _holds_opener(text, Span(opener.end, end), inner.start())):
        return HalfTyped(opener, f"opens with `{written}`, and no `{CLOSERS[written]}` closes it before the next one")
    span, body, nothing = Span(opener.start, end + 3), Span(opener.end, end), Span(end, end)
    if written == "{~~":
        arrow = text.find(ARROW, *body)
        if arrow < 0:
            return HalfTyped(opener, f"has no `{ARROW}` between its old and its new text")
        return Mark("substitution", span, Span(body.start, arrow), Span(arrow + len(ARROW), end))
    if written == "{>>":
        tie = _GROUP.search(body.of(text))
        return Mark("comment", span, nothing, nothing, _GROUP.sub("", body.of(text)).strip(), tie[1] if tie else "")
    if written == "{++":
        return Mark("insertion", span, nothing, body)
    return Mark("deletion", span, body, nothing) if written == "{--" else Mark("comment", span, body, body)


def _holds_opener(text: str, body: Span, first: int) -> bool:
    """Outside code, which a suggestion may hold whole."""
    return text.find("`", body.start, first) < 0 or bool(OPENER.search(without_code(body.of(text))))


def settled(text: str, marks: Iterable[Mark], accept: bool) -> ChangeSet:
    return ChangeSet.of(text, (edit for mark in marks for edit in mark.settling(accept)))


def reason_mark(reason: str, group: str = "") -> str:
    """On one line, and with nothing in it that could close it, or open a marker, code or a table's cell."""
    words = re.sub(
        r"<<(?=\})|\{(?=\+\+|--|~~|==|>>)|/(?=@)|@(?=/)|<(?=!--)|--(?=>)", r"\g<0> ", " ".join(reason.split())
    )
    words = words.replace("|", "\\|") if words.count("`") % 2 == 0 else words.replace("`", "'").replace("|", "\\|")
    words = " ".join(filter(None, (words, group and f"(group {group})")))
    return f"{{>>{' ' if words.startswith('}') else ''}{words}<<}}" if words else ""


def grouped(text: str, marks: Sequence[Mark]) -> list[list[Mark]]:
    """The suggestions, in order: each is the marks that depend on each other."""
    groups = {index: [index] for index in range(len(marks))}
    for one, other in _ties(text, marks):
        if groups[one] is not groups[other]:
            larger, smaller = sorted((groups[one], groups[other]), key=len, reverse=True)
            larger += smaller
            groups.update(dict.fromkeys(smaller, larger))
    distinct = {id(group): group for group in groups.values()}
    return [[marks[index] for index in sorted(group)] for group in distinct.values()]


def _ties(text: str, marks: Sequence[Mark]) -> Iterator[tuple[int, int]]:
    """Marks with one group's name, a deletion with the insertion right after it, and the two ends of a move."""
    first_of_group: dict[str, int] = {}
    ends: dict[tuple[str, MarkKind], list[int]] = {}
    for index, mark in enumerate(marks):
        if mark.group:
            yield first_of_group.setdefault(mark.group, index), index
        before = marks[index - 1]
        if (before.kind, mark.kind) == ("deletion", "insertion") and before.old.end + 3 == mark.span.start:
            yield index - 1, index
        words = " ".join((mark.old if mark.kind == "deletion" else mark.new).of(text).split())
        if len(words) >= _SHORTEST_MOVE:
            ends.setdefault((words, mark.kind), []).append(index)
    for (words, kind), indexes in ends.items():
        if kind == "deletion":
            yield from zip(indexes, ends.get((words, "insertion"), ()), strict=False)
