"""The places where a rewrite differs from its passage, and how sure the model was of each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, takewhile
from operator import eq

from docedit.harness.small.terms import terms, words
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import hunks
from docedit.text.words import WORD, tokens

# Words less likely than this are not the model's choice, even if the author's are less likely still.
_UNLIKELY = 0.2


@dataclass(frozen=True)
class Difference:
    old: Span
    new: Span
    removed: str
    inserted: str

    @property
    def both_sides(self) -> str:
        return self.removed + self.inserted

    @property
    def growth(self) -> int:
        """In words."""
        return len(words(self.inserted)) - len(words(self.removed))

    @property
    def new_terms(self) -> set[str]:
        return terms(self.inserted) - terms(self.removed)

    @property
    def changed_terms(self) -> set[str]:
        return terms(self.inserted) ^ terms(self.removed)


@dataclass(frozen=True)
class Attempt:
    old: str
    new: str
    # The likeliest next tokens, had the model's reply begun with the given text.
    odds_after: Callable[[str], Mapping[str, float]]

    def differences(self) -> list[Difference]:
        """Changes that only make sense together, such as a word that moved by one place, are one difference."""
        old, new = tokens(self.old), tokens(self.new)
        old_at, new_at = ([0, *accumulate(map(len, pieces))] for pieces in (old, new))
        found: list[Difference] = []
        for old_start, old_end, new_start, new_end in hunks(old, new):
            one = self.difference(Span(old_at[old_start], old_at[old_end]), Span(new_at[new_start], new_at[new_end]))
            if found and self._belong_together(found[-1], one):
                first = found.pop()
                one = self.difference(Span(first.old.start, one.old.end), Span(first.new.start, one.new.end))
            found.append(one)
        return found

    def difference(self, old: Span, new: Span) -> Difference:
        return Difference(old, new, old.of(self.old), new.of(self.new))

    def _belong_together(self, first: Difference, second: Difference) -> bool:
        gap = self.old[first.old.end : second.old.start]
        if len(gap) == 1 and not WORD.match(gap):
            return True
        moves = ((first.removed, second.inserted), (second.removed, first.inserted))
        return len(words(gap)) <= 3 and any({*words(removed)} & {*words(inserted)} for removed, inserted in moves)

    def keeping(self, differences: Iterable[Difference]) -> str:
        edits = sorted(Edit(*difference.old, difference.inserted) for difference in differences)
        return ChangeSet.of(self.old, edits).apply(self.old)

    def certainty(self, difference: Difference) -> float:
        """Between the new words and the author's, the share of the model's probability that goes to the new.

        Told to copy, a model is far surer of correcting a real mistake than of changing words that were right.
        """
        before = self.new[: difference.new.start]
        old, new = self.old[difference.old.start :], self.new[difference.new.start :]
        shared = len(list(takewhile(bool, map(eq, old, new))))
        # The letter after the words tells "file" from "files", and shows that a word was left out.
        new, old = (
            f"{text}\n"[: max(len(changed), shared) + 1]
            for text, changed in ((new, difference.inserted), (old, difference.removed))
        )
        theirs = self._likelihood(before, new)
        return theirs / (theirs + self._likelihood(before, old)) if theirs >= _UNLIKELY else 0

    def _likelihood(self, before: str, wanted: str) -> float:
        """That the model's reply goes on with `wanted`. A figure below `_UNLIKELY` may be too high."""
        written, likelihood = before.rstrip(" "), 1.0
        wanted = before[len(written) :] + wanted
        while likelihood >= _UNLIKELY:
            odds = {token: share for token, share in self.odds_after(written).items() if token}
            # Where only the end of a new word is left, any space or punctuation will do.
            endings = tuple(" \n,.;:") if wanted.isspace() and len(written) > len(before) else wanted
            last = sum(share for token, share in odds.items() if token.startswith(endings))
            pieces = (token for token in odds if wanted.startswith(token) and token != wanted)
            piece = max(pieces, key=odds.__getitem__, default="")
            if last >= odds.get(piece, 0):
                return likelihood * last
            written, wanted, likelihood = written + piece, wanted[len(piece) :], likelihood * odds[piece]
        return likelihood
