"""Carrying changes over whatever was typed since the text that they were made for."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise

from docedit.errors import DoceditError
from docedit.merger.rebase.moved_sections import Reordering
from docedit.merger.rebase.new_sections import past_typing, with_sections_last
from docedit.merger.rebase.twins import Twins
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import between
from docedit.text.source import Lines, Source, line_end, line_start, with_line_feeds
from docedit.text.words import UNSPACED, find_words

# Two places with only this between them are in one word, as the digits of "3.5" are.
# Slow to compile, and most runs meet no typing.
_WITHIN_WORD = rf"[^\s|{UNSPACED}]*"
_MOST_SHOWN = 600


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
        ours = self._reordered(self._plain(changes, result))
        if set(ours.edits) <= set(self._typed.edits):
            return ChangeSet(len(current.raw))
        typed = self._clear_of(ours)
        ours = with_sections_last(self._reordering.text, ours, typed)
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
                end = self._typed.map_position(edit.end, "before")
                located.append(Edit(min(self._typed.map_position(edit.start, "after"), end), end, edit.text))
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

    def _plain(self, changes: ChangeSet, result: str) -> ChangeSet:
        """The same changes over the text with plain line feeds."""
        text = self._base.text
        plain = self._base.to_plain(changes)
        # An edit of half a CRLF, or of the BOM, has no counterpart there.
        return plain if plain.apply(text) == result else between(text, result)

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
            room = Span(
                edits[index - 1].end if index else 0, edits[index + 1].start if index + 1 < len(edits) else len(text)
            )
            if hit := next((near for near in _around(ours, edit) if near.span.overlaps(edit.span)), None):
                for distance in (hit.end - edit.start, hit.start - edit.end):
                    slid = edit.slid(text, distance) if room.holds(edit.shifted(distance).span) else None
                    if slid and not any(_clash(text, near, slid) for near in _around(ours, slid)):
                        edits[index] = slid
                        break
        return ChangeSet(len(text), tuple(_joined(text, edits)))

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
                first = first and not any(near.start == near.end == edit.start for near in _others(ours, edit))
        moved = edit.shifted(typed.map_position(edit.start, "before" if first else "after") - edit.start)
        # The blank lines that an edit starts with belong to no line.
        lead = len(edit.span.of(text)) - len(edit.span.of(text).lstrip()) if edit.span.of(text).strip() else 0
        if self._twins.are_confused(edit.start + lead, moved.start + lead):
            raise self._clash_error(edit, edit, ours, typed)
        return moved.shifted(past_typing(text, self._current.text, edit, moved.start, ours, typed))

    def _clash_error(self, edit: Edit, theirs: Edit, ours: ChangeSet, typed: ChangeSet) -> TypingClashError:
        text, current = self._reordering.text, self._current.text
        start = line_start(text, min(edit.start, theirs.start))
        end = line_end(text, max(edit.end, theirs.end))

        def passage(changes: ChangeSet) -> Span:
            return changes.map_outer(Span(start, end))

        found = passage(typed)
        shown = found.of(current)
        line = Lines(current).number(found.start + (len(shown) - len(shown.lstrip("\n")) if shown.strip() else 0))
        return TypingClashError(line, passage(ours).of(ours.apply(text)).strip("\n"), shown.strip("\n"))


def _around(changes: ChangeSet, edit: Edit) -> tuple[Edit, ...]:
    """Those of `changes` that meet `edit`, and the nearest on each side."""
    first = bisect_left(changes.edits, edit.start, key=lambda other: other.end)
    last = bisect_left(changes.edits, edit.end + 1, key=lambda other: other.start)
    return changes.edits[max(first - 1, 0) : last + 1]


def _others(changes: ChangeSet, edit: Edit) -> list[Edit]:
    return [near for near in _around(changes, edit) if near is not edit]


def _joined(text: str, edits: list[Edit]) -> list[Edit]:
    """A rewritten phrase as one edit: a space or a stray word that it shares with the old one is no safe ground."""
    joined: list[Edit] = []
    for edit in edits:
        gap = text[joined[-1].end : edit.start] if joined else "\n"
        if "\n" not in gap and len(find_words(gap)) < 2:
            joined[-1] = Edit(joined[-1].start, edit.end, joined[-1].text + gap + edit.text)
        else:
            joined.append(edit)
    return joined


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
