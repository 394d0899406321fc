"""The places where a rewrite differs from its passage, and how sure the model was of each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate

from docedit.harness.small.terms import words
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import Hunk, hunks
from docedit.text.words import WORD, tokens

_MOST_SHARED_TOKENS = 6


@dataclass(frozen=True)
class Difference:
    old: Span
    new: Span
    gone: str
    come: str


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
            (Span(old_at[one.old_start], old_at[one.old_end]), Span(new_at[one.new_start], new_at[one.new_end]))
            for one in joined
        )
        return [Difference(gone, come, gone.of(self.old), come.of(self.new)) for gone, come in spans]

    def keeping(self, differences: Iterable[Difference]) -> str:
        return ChangeSet.of(self.old, sorted(Edit(*one.old, one.come) for one in differences)).apply(self.old)

    def certainty(self, difference: Difference) -> float:
        """Between the model's words and the author's, the share of its probability that went to its own.

        Told to copy, a model departs firmly from a real mistake, and narrowly from words that it merely dislikes.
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
    gone, come = (
        [set(words("".join(old[one.old_start : one.old_end]))) for one in (first, second)],
        [set(words("".join(new[one.new_start : one.new_end]))) for one in (first, second)],
    )
    return len(words(gap)) <= 3 and bool(gone[0] & come[1] or gone[1] & come[0])
