"""The places where a rewrite differs from its passage, and how sure the model was of each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate

from docedit.harness.small.terms import terms, words
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import Hunk, hunks
from docedit.text.words import WORD, tokens

_MOST_SHARED_TOKENS = 6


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
class Rewrite:
    old: str
    new: str
    # The likeliest next tokens, had the model's reply begun with the given text.
    odds_after: Callable[[str], Mapping[str, float]]

    def differences(self) -> list[Difference]:
        """Changes that only make sense together, such as a word that moved by one place, are one difference."""
        old, new = tokens(self.old), tokens(self.new)
        joined: list[Hunk] = []
        for hunk in hunks(old, new):
            if joined and _belong_together(joined[-1], hunk, old, new):
                joined[-1] = joined[-1]._replace(old_end=hunk.old_end, new_end=hunk.new_end)
            else:
                joined.append(hunk)
        old_at, new_at = ([0, *accumulate(map(len, pieces))] for pieces in (old, new))
        spans = (
            (Span(old_at[hunk.old_start], old_at[hunk.old_end]), Span(new_at[hunk.new_start], new_at[hunk.new_end]))
            for hunk in joined
        )
        return [Difference(before, after, before.of(self.old), after.of(self.new)) for before, after in spans]

    def keeping(self, differences: Iterable[Difference]) -> str:
        edits = sorted(Edit(*difference.old, difference.inserted) for difference in differences)
        return ChangeSet.of(self.old, edits).apply(self.old)

    def certainty(self, difference: Difference) -> float:
        """BetweenPassages the model's words and the author's, the share of its probability that went to its own.

        Told to copy, a model is far surer of correcting a real mistake than of changing words that were right.
        """
        written = self.new[: difference.new.start].rstrip(" ")
        skipped = self.new[len(written) : difference.new.start]
        ours, theirs = skipped + self.old[difference.old.start :] + "\n", self.new[len(written) :] + "\n"
        for _ in range(_MOST_SHARED_TOKENS):
            odds = {token: share for token, share in self.odds_after(written).items() if token}
            chosen = max((token for token in odds if theirs.startswith(token)), key=odds.__getitem__, default=None)
            if chosen is None:
                break
            if not ours.startswith(chosen):
                copied = sum(share for token, share in odds.items() if ours.startswith(token))
                return odds[chosen] / (odds[chosen] + copied)
            written, ours, theirs = written + chosen, ours[len(chosen) :], theirs[len(chosen) :]
        return 0


def _belong_together(first: Hunk, second: Hunk, old: list[str], new: list[str]) -> bool:
    gap = "".join(old[first.old_end : second.old_start])
    if len(gap) == 1 and not WORD.match(gap):
        return True
    removed, inserted = (
        [set(words("".join(old[hunk.old_start : hunk.old_end]))) for hunk in (first, second)],
        [set(words("".join(new[hunk.new_start : hunk.new_end]))) for hunk in (first, second)],
    )
    return len(words(gap)) <= 3 and bool(removed[0] & inserted[1] or removed[1] & inserted[0])
