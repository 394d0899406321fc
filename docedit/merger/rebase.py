"""Carries changes over whatever was typed since the text that they were made for."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from docedit.errors import DoceditError
from docedit.markdown.belongings import extent
from docedit.markdown.document import Document
from docedit.markdown.patterns import HEADING_MARKS, UNDERLINED_HEADING
from docedit.merger.typed import Reordering, Twins
from docedit.text.changeset import ChangeSet, Edit, Span, as_one, joined
from docedit.text.diff import between
from docedit.text.regex import lazy_regex
from docedit.text.source import Lines, Source, line_end, line_start, with_line_feeds
from docedit.text.words import UNSPACED, find_words

# Two places with only this between them are in one word, as the digits of "3.5" are.
# Slow to compile, and most runs meet no typing.
_WITHIN_WORD = rf"[^\s|{UNSPACED}]*"
_MOST_SHOWN = 600
_LINE_FEEDS = lazy_regex(r"\n*")
# With the blank lines above it.
_HEADING = lazy_regex(rf"(?:\A|(?<!\n)\n)\n*+(?:(?P<marks>{HEADING_MARKS}).*\n|{UNDERLINED_HEADING})")


class TypingClashError(DoceditError):
    """`theirs` is what the file holds from `line` on, and `ours` what docedit would have made of that passage."""

    def __init__(self, line: int, ours: str, theirs: str, next_step: str = "") -> None:
        self.line, self.ours, self.theirs = line, ours, theirs
        parts = (
            f"Line {line} has been edited since, in the same words, so nothing was changed.",
            f"The file has:\n{_quoted(theirs)}",
            f"docedit would write:\n{_quoted(ours)}",
            next_step,
        )
        super().__init__("\n".join(parts).rstrip())


class Rebase:
    """How the raw text `base` became `current`. Converted line endings and a BOM do not count.

    An edit follows its section to wherever that was moved, and never passes to a line that only looks like its own.
    """

    def __init__(self, base: str, current: str) -> None:
        self._base, self._current = Source(base), Source(current)

    def carry(self, changes: ChangeSet) -> ChangeSet:
        """`changes` over `base` as changes over `current`, or TypingClashError."""
        base, current = self._base, self._current
        if base.raw == current.raw:
            return changes
        result = Source(changes.apply(base.raw)).text
        if result == current.text:
            return ChangeSet(len(current.raw))
        plain = base.to_plain(changes)
        # An edit of half a CRLF, or of the BOM, has no counterpart in the plain text.
        ours = self._reordered(plain if plain.apply(base.text) == result else between(base.text, result))
        if set(ours.edits) <= set(self._typed.edits):
            return ChangeSet(len(current.raw))
        typed = self._clear_of(ours)
        ours = _with_sections_last(self._reordering.text, ours, typed)
        moved = ChangeSet(typed.new_length, tuple(self._moved(edit, ours, typed) for edit in ours.edits))
        carried = current.to_raw(moved)
        texts = [edit.text for edit in changes.edits]
        if self._same_endings and [edit.text for edit in ours.edits] == list(map(with_line_feeds, texts)):
            # Nothing was converted, so mixed line endings come back exactly as they were.
            edits = (edit._replace(text=text) for edit, text in zip(carried.edits, texts, strict=True))
            return ChangeSet(carried.length, tuple(edits))
        return carried

    def locate(self, changes: ChangeSet) -> list[Edit]:
        """Where the edits lie in the plain `current`, to show them. Those that were typed over are left out."""
        located = []
        for edit in sorted(filter(None, map(self._reordering.follow, self._base.to_plain(changes).edits))):
            if not any(theirs.span.holds(edit.span) for theirs in self._typed.touches(edit.span)):
                start, end = self._typed.map_inner(edit.span)
                located.append(Edit(min(start, end), end, edit.text))
        return located

    @cached_property
    def _reordering(self) -> Reordering:
        return Reordering(self._base.text, self._current.text)

    @property
    def _typed(self) -> ChangeSet:
        return self._reordering.typed

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self._reordering.text, self._current.text)

    @cached_property
    def _same_endings(self) -> bool:
        return _endings(self._base.raw) == _endings(self._current.raw)

    def _reordered(self, ours: ChangeSet) -> ChangeSet:
        """The same changes over the base with its sections in their current order."""
        edits = []
        for edit in ours.edits:
            followed = self._reordering.follow(edit)
            if followed is None:
                raise self._parted_error(edit)
            edits.append((followed, edit))
        edits.sort(key=lambda pair: pair[0].span)
        for (earlier, _), (later, edit) in pairwise(edits):
            if later.start < earlier.end:
                raise self._parted_error(edit)
        return ChangeSet(ours.length, tuple(followed for followed, _ in edits))

    def _parted_error(self, edit: Edit) -> TypingClashError:
        """For an edit that spans sections which no longer stand together. It shows the first of them."""
        first = self._reordering.follow(Edit(edit.start, edit.start, ""))
        assert first
        current = self._current.text
        position = self._typed.map_position(first.start, "after")
        line = current[line_start(current, position) : line_end(current, position)]
        return TypingClashError(Lines(current).number(position), edit.text.strip("\n"), line)

    def _clear_of(self, ours: ChangeSet) -> ChangeSet:
        """The typing, read so as to keep out of `ours` where repeated text leaves the choice open."""
        text, edits = self._reordering.text, list(self._typed.edits)
        for index, edit in enumerate(edits):
            low = edits[index - 1].end if index else 0
            room = Span(low, edits[index + 1].start if index + 1 < len(edits) else len(text))
            for hit in ours.touches(edit.span)[:1]:
                for distance in (hit.end - edit.start, hit.start - edit.end):
                    slid = edit.slid(text, distance) if room.holds(edit.shifted(distance).span) else None
                    if slid and not any(_clash(text, near, slid) for near in _around(ours, slid)):
                        edits[index] = slid
                        break
        return ChangeSet(len(text), tuple(_as_phrases(text, edits)))

    def _moved(self, edit: Edit, ours: ChangeSet, typed: ChangeSet) -> Edit:
        text = self._reordering.text
        first = False
        for theirs in _around(typed, edit):
            if _clash(text, edit, theirs):
                raise self._clash_error(edit, theirs, ours, typed)
            if theirs.start == theirs.end == edit.start == edit.end:
                # Words stay with the line that they were typed in, and whole lines go outside them.
                if edit.start == line_start(text, edit.start):
                    first = not theirs.text.endswith("\n")
                else:
                    first = theirs.text.startswith("\n")
                if _one_word(text, theirs, edit) != _one_word(text, edit, theirs):
                    # Only one order keeps the two from running together.
                    first = _one_word(text, theirs, edit)
                first = first and not any(near.span == edit.span and near is not edit for near in ours.near(edit.span))
        moved = edit.shifted(typed.map_position(edit.start, "before" if first else "after") - edit.start)
        # The blank lines that an edit starts with belong to no line.
        lead = len(edit.span.of(text)) - len(edit.span.of(text).lstrip()) if edit.span.of(text).strip() else 0
        if self._twins.are_confused(edit.start + lead, moved.start + lead):
            raise self._clash_error(edit, edit, ours, typed)
        return moved.shifted(_past_typing(text, self._current.text, edit, moved.start, ours, typed))

    def _clash_error(self, edit: Edit, theirs: Edit, ours: ChangeSet, typed: ChangeSet) -> TypingClashError:
        text, current = self._reordering.text, self._current.text
        start = line_start(text, min(edit.start, theirs.start))
        end = line_end(text, max(edit.end, theirs.end))
        found, passage = typed.map_outer(Span(start, end)), ours.map_outer(Span(start, end))
        shown = found.of(current)
        line = Lines(current).number(found.start + (len(shown) - len(shown.lstrip("\n")) if shown.strip() else 0))
        return TypingClashError(line, passage.of(ours.apply(text)).strip("\n"), shown.strip("\n"))


def _around(changes: ChangeSet, edit: Edit) -> tuple[Edit, ...]:
    """Those of `changes` that meet `edit`, and the nearest on each side."""
    near = changes.indexes_near(edit.span)
    return changes.edits[max(near.start - 1, 0) : near.stop + 1]


def _as_phrases(text: str, edits: list[Edit]) -> list[Edit]:
    """A rewritten phrase as one edit: a space or a stray word that it shares with the old one is no safe ground."""
    phrases: list[list[Edit]] = []
    for edit in edits:
        gap = text[phrases[-1][-1].end : edit.start] if phrases else "\n"
        if "\n" in gap or len(find_words(gap)) >= 2:
            phrases.append([])
        phrases[-1].append(edit)
    return [as_one(text, phrase) for phrase in phrases]


def _clash(text: str, ours: Edit, theirs: Edit) -> bool:
    if ours.span.overlaps(theirs.span):
        return True
    like_inserts = ours.start == ours.end and theirs.start == theirs.end and len(ours.text) == len(theirs.text)
    if like_inserts and theirs.slid(text, ours.start - theirs.start) == ours:
        return True  # It is there already, and would be there twice.
    if ours.span == theirs.span:
        return _one_word(text, theirs, ours) and _one_word(text, ours, theirs)
    return _one_word(text, *sorted((ours, theirs)))


def _one_word(text: str, left: Edit, right: Edit) -> bool:
    """Whether no white space parts the two edits, in their old text or their new."""
    return bool(
        re.compile(_WITHIN_WORD).fullmatch(text, left.end, right.start)
        and (left.span.of(text)[-1:] + left.text[-1:]).strip()
        and (right.span.of(text)[:1] + right.text[:1]).strip()
    )


def _endings(raw: str) -> set[str]:
    return set(re.findall(r"\r\n?|\n", raw))


def _quoted(text: str) -> str:
    shown = text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}…"
    return "\n".join(f"    {line}" for line in shown.split("\n")) if text else "    (nothing)"


def _with_sections_last(base: str, ours: ChangeSet, typed: ChangeSet) -> ChangeSet:
    """The same result. Where typing follows text that goes, such as a marker, a section there is put in after that."""
    edits: list[Edit] = []
    for edit in ours.edits:
        is_followed = edit.start < edit.end and typed.indexes_near(_gap(base, edit.end))
        if not is_followed or _HEADING.search(edit.span.of(base) + "\n"):
            edits.append(edit)
        elif heading := _HEADING.search(edit.text):
            cut = heading.start()
            edits += edit._replace(text=edit.text[:cut]), Edit(edit.end, edit.end, edit.text[cut:])
        elif edits and not edit.text and (section := _section_above(base, edits[-1], edit.start)):
            edits[-1:] = edit, Edit(edit.end, edit.end, section)
        else:
            edits.append(edit)
    return ChangeSet(ours.length, tuple(edits))


def _section_above(base: str, edit: Edit, position: int) -> str:
    """If `edit` inserts a section with only line feeds from there to `position`: its text, as an insert there."""
    if edit.start < edit.end or _gap(base, edit.end).end < position or not _HEADING.search(edit.text):
        return ""
    slid = edit.slid(base, position - edit.start)
    return slid.text if slid else ""


def _past_typing(base: str, current: str, edit: Edit, position: int, ours: ChangeSet, typed: ChangeSet) -> int:
    """How far `edit`, one of `ours`, goes on from its `position` in `current`. Inserts at one point stay together.

    A new section must not land between typing and the heading that it was typed under.
    """
    gap = _gap(base, edit.start)
    if edit.start < edit.end or not typed.indexes_near(gap):
        return 0
    beside = [other for other in ours.near(gap) if other.start == gap.start or gap.start < other.start < gap.end]
    heading = _HEADING.search("".join(other.text for other in beside) + "\n")
    if not heading or any(other.span != edit.span for other in beside):
        return 0
    end = typed.map_position(gap.end, "after")
    below = current[position : end if gap.end == len(base) else line_start(current, end)]
    own = _HEADING.match(below)
    if not below.strip() or (own and _level(own) <= _level(heading)):
        return 0
    # It keeps its distance from the last line above it.
    feeds = edit.start - len(base[: edit.start].rstrip("\n"))
    return min(len(below), len(below.rstrip("\n")) + feeds)


def _gap(text: str, position: int) -> Span:
    """The line feeds from `position` on."""
    feeds = _LINE_FEEDS.match(text, position)
    assert feeds
    return Span(*feeds.span())


def _level(heading: re.Match[str]) -> int:
    if heading["marks"]:
        return heading["marks"].count("#")
    return 1 if heading["underline"] == "===" else 2


class LeftBehind:
    """Notices typing that extends a section or block which an edit takes away, and so would be left behind.

    `current` is `base` with typing. A diff sees no clash in typing at the very end of the text that goes.
    """

    def __init__(self, base: Document, current: Document) -> None:
        self._base, self._current = base, current

    def check(self, changes: ChangeSet, is_move: bool) -> None:
        """`changes` are over `base.text`. A deletion counts only if it takes a whole section."""
        base, current = self._base, self._current
        removals = (edit for edit in changes.edits if is_move or not edit.text.strip())
        for removed in joined(base.span_to_clean(edit.span) for edit in removals):
            for kind, old in self._last_parts(removed.trimmed(base.clean), is_move):
                new = self._now(kind, old)
                if new and _words(current, new, kind) - _words(base, old, kind):
                    span = current.span_from_clean(new)
                    raise TypingClashError(current.lines.number(span.start), "", span.of(current.text))

    def _last_parts(self, removed: Span, with_blocks: bool) -> Iterator[tuple[str, Span]]:
        """The sections in `removed`, and the blocks at its end, each with its kind."""
        structure = self._base.structure
        for section in structure.sections_in(removed):
            if section.heading and removed.holds(span := extent(structure, section)):
                yield "section", Span(section.heading.start, span.end)
        for block in structure.path_at(removed.end)[1:] if with_blocks else ():
            if removed.holds(block.span):
                yield block.kind, block.span

    def _now(self, kind: str, old: Span) -> Span | None:
        """None if its start was typed over, which is a clash of its own."""
        structure = self._current.structure
        located = self._typing.locate(ChangeSet(len(self._base.clean), (Edit(old.start, old.start + 1, ""),)))
        if not located:
            return None
        start = located[0].start
        if kind == "section":
            section = structure.section_at(start)
            return Span(start, extent(structure, section).end) if section.heading else None
        blocks = (block for block in reversed(structure.path_at(start)) if block.kind == kind)
        return next((Span(start, block.end) for block in blocks), None)

    @cached_property
    def _typing(self) -> Rebase:
        return Rebase(self._base.clean, self._current.clean)


def _words(document: Document, clean: Span, kind: str) -> Counter[str]:
    """A section's include those of its markers."""
    markers = document.markers_of_sections(clean) if kind == "section" else []
    return Counter(" ".join([clean.of(document.clean), *(marker.instruction for marker in markers)]).split())
