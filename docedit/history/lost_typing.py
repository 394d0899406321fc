"""Follows the author's typing through a file's later texts, to tell when another program has taken it away."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA

from docedit.history.clashes import changed, merged, phrases_between, runs, with_new_words
from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit, Span, joined
from docedit.text.words import find_words

# In characters. Two writers may come upon the same short phrase, and do come upon the same short words.
_LONGEST_COINCIDENCE, _LONGEST_SHORT_WORD = 20, 3
_LONGEST_TYPO = 40


@dataclass(frozen=True)
class Typing:
    """What the author typed in a plain text."""

    text: str
    # In order. Each is a span that was typed between two saves, with the text that it replaced.
    pieces: Sequence[Edit] = ()

    @property
    def passages(self) -> list[str]:
        passages = (span.of(self.text).strip() for span in joined(piece.span for piece in self.pieces))
        return [passage for passage in passages if passage]

    def with_typed(self, later: str) -> "Typing":
        """After typing has made a later text of this one."""
        changes = phrases_between(self.text, later)
        earlier = ChangeSet(len(self.text), tuple(self.pieces))
        typed = (
            Edit(*new, changed(self.text, earlier, edit.span) or edit.span.of(self.text))
            for edit, new in zip(changes.edits, changes.new_spans, strict=True)
        )
        return Typing(later, sorted([*self._carried(changes), *typed]))

    def carried_to(self, later: str) -> "Typing":
        """What is left of it in a later text."""
        if later == self.text or not self.pieces:
            return Typing(later, self.pieces)
        return Typing(later, list(self._carried(phrases_between(self.text, later))))

    def together_with(self, other: "Typing") -> "Typing":
        """Both are of the same text."""
        own = ChangeSet(len(self.text), tuple(self.pieces))
        return Typing(
            self.text, sorted({*self.pieces, *(piece for piece in other.pieces if not own.touches(piece.span))})
        )

    def missing_from(self, later: str) -> "Typing":
        """The part of it that a later text lacks. Words that were moved, corrected or wrapped anew are not missing."""
        if later == self.text or not self.pieces:
            return Typing(self.text)
        changes, lacking = phrases_between(self.text, later), _words(self.text) - _words(later)
        lost: list[Edit] = []
        for run in runs(self.text, self.pieces):
            whole = merged(run)
            if any(edit.span.holds(whole.span) for edit in changes.touches(whole.span)):
                lost += run
            else:
                lost += (part for piece in self._joined(run) for part in self._lost_parts(piece, changes, lacking))
        before, after = _unwrapped(self.text), _unwrapped(later)

        @cache
        def is_moved(words: str) -> bool:
            return not _is_among(words, lacking) and after.count(words) >= before.count(words)

        gone = (run for run in runs(self.text, lost) if not is_moved(_unwrapped(merged(run).span.of(self.text))))
        missing = Typing(self.text, [part for run in gone for part in run])
        return missing if missing.passages else Typing(self.text)

    def put_into(self, later: str) -> str:
        """A three-way merge of the typing and a later text. Only words that the typing had replaced can go."""
        # A replaced word that the author moved elsewhere, and that does not come back there, must stay.
        spare = _words(later) + _words(" ".join(self.passages)) - _words(self.text)
        pieces = (piece if _is_among(piece.text, spare) else piece._replace(text="") for piece in self.pieces)
        taking_back = ChangeSet(len(self.text), tuple(map(merged, runs(self.text, pieces))))
        base, typed = taking_back.apply(self.text), taking_back.invert(self.text)
        theirs = phrases_between(base, later)
        if any(theirs.touches(edit.span) for edit in typed.edits):
            # The section that was typed in may have been moved.
            with suppress(TypingClashError):
                carried = Rebase(base, later).carry(typed).apply(later)
                # A word that neither text has would be two words run together.
                if _words(carried).keys() <= {*find_words(later), *find_words(self.text)}:
                    return carried
        return with_new_words(base, typed, theirs)

    def _carried(self, changes: ChangeSet) -> Iterator[Edit]:
        for piece in self.pieces:
            is_clear_deletion = piece.start == piece.end and not changes.indexes_near(piece.span)
            left = [piece.span] if is_clear_deletion else _without(piece.span, changes.touches(piece.span))
            for index, (start, end) in enumerate(left):
                new_start = changes.map_position(start, "after")
                yield Edit(new_start, new_start + end - start, "" if index else piece.text)

    def _joined(self, run: Sequence[Edit]) -> Iterator[Edit]:
        """A short word or a full stop is in any text, so it is judged with the typing beside it."""
        held = run[0]
        for piece in run[1:]:
            is_short = len(held.span.of(self.text).strip()) <= _LONGEST_SHORT_WORD
            if (is_short and not piece.text) or piece.span.of(self.text).strip() in ("", "."):
                held = merged([held, piece])
            else:
                yield held
                held = piece
        yield held

    def _lost_parts(self, piece: Edit, changes: ChangeSet, lacking: Counter[str]) -> list[Edit]:
        typed = piece.span.of(self.text)
        if not typed.strip():
            return [piece] if changes.indexes_near(piece.span) and (not typed or changes.touches(piece.span)) else []
        edits = [edit for edit in changes.touches(piece.span) if self._takes_away(edit, piece)]
        if not edits:
            return []
        kept = _without(piece.span, edits)
        long = [span for span in kept if span.end - span.start > _LONGEST_COINCIDENCE]
        is_mostly_kept = long and 2 * sum(end - start for start, end in kept) >= len(typed)
        if any(edit.text.strip() for edit in edits) and not is_mostly_kept:
            # Other writing stands in its place, and the few words that the two share are a coincidence.
            kept = long
        if not any(span.of(self.text).strip() for span in kept) or (find_words(typed) and _is_among(typed, lacking)):
            return [piece]
        return [Edit(*span, "") for span in _without(piece.span, kept)]

    def _takes_away(self, edit: Edit, piece: Edit) -> bool:
        """False for an edit that only adds, or corrects spelling or punctuation."""
        removed = self.text[max(edit.start, piece.start) : min(edit.end, piece.end)]
        if not find_words(removed):
            return removed.strip() == piece.span.of(self.text).strip()
        old, new = ("".join(find_words(text)).casefold() for text in (edit.span.of(self.text), edit.text))
        if edit.text.strip() in piece.text or len(old) > _LONGEST_TYPO or not (old + new).isalpha():
            return True
        return OSA.distance(old, new) > min(2, len(old) // 3)


def _without(span: Span, parts: Iterable[Span | Edit]) -> list[Span]:
    """The stretches of a span between some parts of the text, which are in order."""
    left, start = [], span.start
    for part in (*parts, Span(span.end, span.end)):
        if start < part.start:
            left.append(Span(start, part.start))
        start = max(start, part.end)
    return left


def _words(text: str) -> Counter[str]:
    return Counter(find_words(text))


def _is_among(text: str, words: Counter[str]) -> bool:
    """Unlike `<=` on two counters, this does not go through all of `words`."""
    return all(count <= words[word] for word, count in _words(text).items())


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
