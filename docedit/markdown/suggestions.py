"""Reads CriticMarkup: suggested insertions, deletions and substitutions, and comments."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from docedit.markdown.inline import without_code
from docedit.markdown.markers import candidates
from docedit.markdown.structure import Structure
from docedit.text.changeset import ChangeSet, Edit, Span, filled
from docedit.text.groups import connected
from docedit.text.regex import lazy_regex

MarkKind = Literal["insertion", "deletion", "substitution", "comment"]

# `x^{++}` is mathematics, `{++i}` and `{--flag}` are code, and `{{--` is a template's comment.
_NO_CODE = r"(?!\})(?![\w.-]*\w\}(?!\+\+\}|--\}|~>|==\}|<<\}))"
OPENER = lazy_regex(rf"\{{(?:(?<!\{{\{{)(?:\+\+|--|~~|==|>>)|\{{(?:\+\+|~~|==|>>)){_NO_CODE}")
CLOSERS = {"{++": "++}", "{--": "--}", "{~~": "~~}", "{==": "==}", "{>>": "<<}"}
CLOSER = lazy_regex(r"(?:\+\+|--|~~|==|<<)\}")
_ARROW = "~>"
ACROSS_FILES = " across files"
# At the end of a reason, this ties the marks that are accepted or rejected together.
_GROUP = lazy_regex(rf" ?\(group (\w+(?:{ACROSS_FILES})?)(?:, (\d{{1,9}}) of (\d{{1,9}}))?\)\Z")
# Code may show CriticMarkup, so a mark in a code block counts only if its reason says this.
_IN_CODE = "(in code)"
_REASON_IN_CODE = lazy_regex(r"\{>>(?:(?!<<\}).){0,5000}?\(in code\)(?: \(group [^()]*\))?<<\}")
# Obsidian's Commentator starts a mark's text with its author and time.
_METADATA = lazy_regex(r'\{"[^\n]{0,1000}?\}@@')
_COMMENT = lazy_regex(r"\{==.*?==\}|\{>>.*?<<\}", re.DOTALL)
_COMMENT_MARKS = lazy_regex(r"\{==|==\}|\{>>.*?<<\}", re.DOTALL)
# Elements that hold code, and the tags by which Hugo and Jekyll show it.
_CODE_OPENING = lazy_regex(
    r"<(pre|code|script|style|textarea|kbd|samp)\b|\{(?:\{<|%-?) *(highlight)\b",
    re.IGNORECASE,
)
_BESIDE_FENCE = lazy_regex(r"(?:\A...|~>)(?:```|~~~)|(?:```|~~~)(?:~>|...\Z)|\A...[^\n]*\n(?:```|~~~)[^`~]*\Z")
# A deletion and an insertion of the same text are taken for a move from this many characters on.
_SHORTEST_MOVE = 12


class Mark(NamedTuple):
    """One piece of CriticMarkup, with the `{>>reason<<}` that follows it."""

    kind: MarkKind
    span: Span
    # The text that rejecting it keeps, and the text that accepting it keeps. For a comment, both are the highlight.
    old: Span
    new: Span
    reason: str = ""
    group: str = ""
    # In a group that spans files: which of them this is, and how many there are. Not every such group says.
    part: tuple[int, int] | None = None
    # The markup and the remarks of the comments inside it.
    inner: tuple[Span, ...] = ()

    def settling(self, accept: bool) -> list[Edit]:
        """Only deletions, so that the text which stays keeps its bytes."""
        kept = self.new if accept else self.old
        comments = (Edit(*span, "") for span in self.inner if kept.holds(span))
        return [Edit(self.span.start, kept.start, ""), *comments, Edit(kept.end, self.span.end, "")]


class HalfTyped(NamedTuple):
    span: Span
    # Completes "The suggestion on line N …".
    fault: str


def scan_marks(structure: Structure) -> tuple[list[Mark], list[HalfTyped], Structure]:
    """Those outside markers and plain code. Also the structure, with any mark masked that would break a fence."""
    text, position = structure.text, 0
    if not OPENER.search(text):
        return [], [], structure
    marks: list[Mark] = []
    faults = []
    markers, elements = [found.span for found in candidates(text) if found.closed], code_elements(structure)
    # Openers that no closer follows, so that none is sought twice in vain.
    hopeless: set[str] = set()
    has_marks_in_code = _IN_CODE in text
    while found := OPENER.search(text, position):
        opener, position = Span(found.end() - 3, found.end()), found.end()
        if span_around(markers, opener.start) or span_around(elements, opener.start):
            continue
        is_reason = opener.of(text) == "{>>"
        is_in_code = structure.in_code(opener.start)
        if is_in_code and not (has_marks_in_code and structure.in_code_block(opener.start)):
            continue
        end = -1 if opener.of(text) in hopeless else text.find(CLOSERS[opener.of(text)], position)
        if end < 0:
            hopeless.add(opener.of(text))
        if is_in_code and (end < 0 or not _REASON_IN_CODE.match(text, opener.start if is_reason else end + 3)):
            continue
        mark = _read(text, opener, end)
        if isinstance(mark, HalfTyped):
            faults += [] if is_in_code else [mark]
            continue
        position = mark.span.end
        if _BESIDE_FENCE.search(mark.span.of(text)):
            structure = structure.revised(filled(structure.text, [mark.span], "x"))
        if is_reason and marks and marks[-1].span.end == opener.start:
            before = marks.pop()
            reason = joined_reasons((before.reason, mark.reason))
            tied = before if before.group else mark
            mark = before._replace(
                span=Span(before.span.start, position), reason=reason, group=tied.group, part=tied.part
            )
        marks.append(mark)
    return marks, faults, structure


@lru_cache(maxsize=2)
def code_elements(structure: Structure) -> list[Span]:
    """The stretches, such as `<pre>` elements, that hold code though Markdown does not take them for it."""
    text, position, spans = structure.text, 0, []
    # Names that no closing follows, so that none is sought twice in vain.
    unclosed: set[str] = set()
    while found := _CODE_OPENING.search(text, position):
        name, position = (found[1] or found[2]).lower(), found.end()
        if name in unclosed or structure.in_code(found.start()):
            continue
        closing = re.compile(rf"</{name} *>|(?:\{{\{{< */ *|\{{%-? *end){name}[^}}]*\}}+", re.IGNORECASE)
        if closed := closing.search(text, position):
            spans.append(Span(found.start(), position := closed.end()))
        else:
            unclosed.add(name)
    return spans


def span_around(spans: Sequence[Span], position: int) -> Span | None:
    """The one of these sorted spans that has `position` strictly inside it."""
    index = bisect_right(spans, position, key=lambda span: span.end)
    return spans[index] if index < len(spans) and spans[index].start < position else None


def _read(text: str, opener: Span, end: int) -> Mark | HalfTyped:
    """`end` is where its closer starts, or -1."""
    written = opener.of(text)
    metadata = _METADATA.match(text, opener.end, max(end, 0))
    body = Span(metadata.end() if metadata else opener.end, max(end, opener.end))
    # Code inside a suggestion is plain text, and a comment inside one remarks on it.
    prose = without_code(body.of(text)) if OPENER.search(text, *body) else ""
    comments = list(_COMMENT.finditer(prose)) if written in ("{++", "{--", "{~~") else []
    if end < 0 or OPENER.search(_COMMENT.sub("", prose) if comments else prose):
        return HalfTyped(opener, f"opens with `{written}`, and no `{CLOSERS[written]}` closes it before the next one")
    span, nothing = Span(opener.start, end + 3), Span(end, end)
    if written == "{>>":
        tie = _GROUP.search(body.of(text))
        part = (int(tie[2]), int(tie[3])) if tie and tie[2] else None
        reason = _GROUP.sub("", body.of(text)).removesuffix(_IN_CODE).strip()
        return Mark("comment", span, nothing, nothing, reason, tie[1] if tie else "", part)
    if written == "{~~":
        arrow = text.find(_ARROW, *body)
        if arrow < 0:
            return HalfTyped(opener, f"has no `{_ARROW}` between its old and its new text")
        mark = Mark("substitution", span, Span(body.start, arrow), Span(arrow + len(_ARROW), end))
    elif written == "{++":
        mark = Mark("insertion", span, nothing, body)
    else:
        mark = Mark("deletion", span, body, nothing) if written == "{--" else Mark("comment", span, body, body)
    for comment in comments:
        start, stop = body.start + comment.start(), body.start + comment.end()
        inner = _read(text, Span(start, start + 3), stop - 3)
        if isinstance(inner, HalfTyped):
            return inner
        reason = joined_reasons((mark.reason, inner.reason))
        mark = mark._replace(reason=reason, inner=(*mark.inner, *(edit.span for edit in inner.settling(accept=True))))
    return mark


def settled(text: str, marks: Iterable[Mark], accept: bool) -> ChangeSet:
    return ChangeSet.of(text, (edit for mark in marks for edit in mark.settling(accept)))


def joined_reasons(reasons: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(filter(None, reasons)))


def reason_mark(reason: str, group: str = "", in_code: bool = False) -> str:
    """On one line, and with nothing in it that could close it, or open a marker, code or a table's cell."""
    words = re.sub(
        r"<<(?=\})|\{(?=\+\+|--|~~|==|>>)|/(?=@)|@(?=/)|<(?=!--)|--(?=>)", r"\g<0> ", " ".join(reason.split())
    )
    words = words.replace("|", "\\|") if words.count("`") % 2 == 0 else words.replace("`", "'").replace("|", "\\|")
    words = " ".join(filter(None, (words, _IN_CODE if in_code else "", group and f"(group {group})")))
    return f"{{>>{' ' if words.startswith('}') else ''}{words}<<}}" if words else ""


def grouped(text: str, marks: Sequence[Mark]) -> list[list[Mark]]:
    """The suggestions, in order: each is the marks that depend on each other."""
    groups = connected([*([index] for index in range(len(marks))), *_ties(text, marks)])
    return [[marks[index] for index in sorted(group)] for group in groups]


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


def marks_around(old: str, new: str) -> tuple[str, str]:
    """What goes before the old text, and what after it."""
    if not old:
        return "", f"{{++{new}++}}"
    if not new:
        return "{--", "--}"
    if _ARROW in old + new or "~~}" in old + new:
        return "{--", f"--}}{{++{new}++}}"
    return "{~~", f"{_ARROW}{new}~~}}"


def without_comments(text: str) -> str:
    """What they highlight stays."""
    return _COMMENT_MARKS.sub("", text)


def remarks_in(text: str) -> str:
    """Its `{>>remarks<<}`, one after another."""
    return "".join(mark for mark in _COMMENT_MARKS.findall(text) if mark.startswith("{>>"))
