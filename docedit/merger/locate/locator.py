"""Finds where a quote stands, by named steps. The first step with a hit decides."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from docedit.markdown.patterns import PART_OF_ADDRESS
from docedit.merger.locate import approximate
from docedit.merger.locate.alignment import Alignment, Pair, align
from docedit.merger.locate.escapes import Reading, readings
from docedit.merger.locate.folding import FOLDS, FoldedText, core, fold, without_link_targets
from docedit.merger.problems import Refusal, excerpt
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.source import occurrences
from docedit.text.words import splits_character, splits_word

_MOST_HITS = 10_000
_INSIDE_NUMBER = lazy_regex(r"(?<=\d)[.,]?\d|(?<=\d[.,])\d")
# A runner-up within this cost of the best is as good: it takes a whole word to tell them apart.
_CLEAR_LEAD = 1


class Match(NamedTuple):
    reading: Reading
    alignment: Alignment
    step: str
    # The text that was matched against, where link addresses had to be hidden in it.
    view: str | None = None
    # Roughly, the number of words that the quote got wrong.
    cost: float = 0

    @property
    def span(self) -> Span:
        return self.alignment.span

    @property
    def how(self) -> str:
        return f"{self.step}, unescaped" if self.reading.unescaped else self.step


class Search(NamedTuple):
    """Where to look. Of several equal hits, the only one in `home` wins."""

    region: Span
    home: Span | None = None
    approximate: bool = True


class Locator:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _folded(self) -> FoldedText:
        return FoldedText(self.text)

    @cached_property
    def _unlinked(self) -> "Locator":
        return Locator(without_link_targets(self.text))

    def locate(self, find: str, search: Search) -> Match:
        check_not_blank(find)
        options = list(readings(find))
        if match := self._exact(options, search):
            return match
        if "](" in self.text and not PART_OF_ADDRESS.search(find):
            return self._unlinked._inexact(options, search)._replace(view=self._unlinked.text)
        return self._inexact(options, search)

    def closer_elsewhere(self, quote: str, match: Match) -> Span | None:
        """Another place that fits `quote` at least as well as `match` fits its own."""
        found = approximate.candidates(quote, self.text, self._folded, Span(0, len(self.text)))
        spans = (hit.alignment.span for hit in found if not hit.objection and hit.cost <= match.cost)
        return next((span for span in spans if not span.overlaps(match.span)), None)

    def _inexact(self, options: list[Reading], search: Search) -> Match:
        if match := self._folded_match(options, search):
            return match
        if not search.approximate:
            raise Refusal("absent", f"{excerpt(options[0].find)} is not in the document")
        return self._approximate(options, search)

    def _exact(self, options: list[Reading], search: Search) -> Match | None:
        for reading in options:
            starts = islice(occurrences(self.text, reading.find, *search.region), _MOST_HITS)
            spans = [Span(start, start + len(reading.find)) for start in starts]
            # `## Setup` is not what `### Setup` says.
            spans = [span for span in spans if not (span.start and self.text.startswith("##", span.start - 1))]
            spans = [span for span in spans if not any(splits_character(self.text, edge) for edge in span)]
            if spans:
                best = [span for span in spans if self._whole_words(span)] or spans
                return Match(reading, Alignment(best[only_one(reading.find, best, search.home)]), "exact")
        return None

    def _folded_match(self, options: list[Reading], search: Search) -> Match | None:
        for reading in options:
            needle, inner = fold(reading.find), core(reading.find)
            starts = islice(occurrences(self._folded.text, needle), _MOST_HITS) if needle else ()
            spans = [self._folded.real_span(start, start + len(needle)) for start in starts]
            spans = [span for span in spans if search.region.holds(span) and self._whole_words(span)]
            for name, rule in FOLDS.items():
                wanted = rule(inner.of(reading.find))
                if best := [span for span in spans if rule(span.of(self.text)) == wanted]:
                    chosen = best[only_one(reading.find, best, search.home)]
                    alignment = align(reading.find, self.text, Pair(inner, chosen))
                    if any(slip.kind not in ("form", "spelling") for slip in alignment.slips):
                        break
                    whole = alignment.span.of(self.text)
                    name = next((name for name, rule in FOLDS.items() if rule(whole) == rule(reading.find)), name)
                    return Match(reading, alignment, name)
        return None

    def _approximate(self, options: list[Reading], search: Search) -> Match:
        attempts = [
            (reading, found)
            for reading in options
            if (found := approximate.candidates(reading.find, self.text, self._folded, search.region))
        ]
        if not attempts:
            find = options[0].find
            raise Refusal("absent", f"{excerpt(find)} is not in the document", *self._nearest(find))

        def misfit(attempt: tuple[Reading, list[approximate.ApproximateHit]]) -> tuple[int, float]:
            reading, (best, *_) = attempt
            return abs(reading.find.count("\\") - best.alignment.span.of(self.text).count("\\")), best.cost

        reading, found = min(attempts, key=misfit)
        rivals = [hit for hit in found if hit.cost < found[0].cost + _CLEAR_LEAD]
        spans = [hit.alignment.span for hit in rivals]
        are_look_alikes = all(hit.objection for hit in rivals)
        chosen = rivals[0 if are_look_alikes else only_one(reading.find, spans, search.home)]
        if chosen.objection:
            raise Refusal("look-alike", f"its quote only resembles the document: {chosen.objection}", *spans)
        return Match(reading, chosen.alignment, "approximate", cost=chosen.cost)

    def _whole_words(self, span: Span) -> bool:
        return not any(splits_word(self.text, position) for position in span)

    def _nearest(self, find: str) -> Iterable[Span]:
        """Something to show when nothing is close: the best likeness of the quote's opening."""
        needle = fold(find)[:64]
        likeness = fuzz.partial_ratio_alignment(needle, self._folded.text, score_cutoff=40)
        if likeness and likeness.dest_start < likeness.dest_end:
            yield self._folded.real_span(likeness.dest_start, likeness.dest_end)


def check_not_blank(quote: str) -> None:
    if not quote.strip():
        raise Refusal("empty anchor", "its quote is empty, so it could stand anywhere")


def only_one(quote: str, spans: Sequence[Span], home: Span | None) -> int:
    """The index of the single hit, or of the single one in the section of the marker that the change names."""
    at_home = [index for index, span in enumerate(spans) if home and home.start <= span.start < home.end]
    if len(spans) == 1 or len(at_home) == 1:
        return at_home[0] if at_home else 0
    message = f"{excerpt(quote)} fits {len(spans)} places; quote more of the text around the one that is meant"
    raise Refusal("ambiguous", message, *spans)


def cuts_number(text: str, position: int) -> bool:
    return bool(_INSIDE_NUMBER.match(text, position))
