"""Finds the places in the source code that a text is about, and keeps what one exchange has shown of it."""

import heapq
import posixpath
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, zip_longest
from typing import NamedTuple

from docedit.harness.briefing import delimited, label, quoted
from docedit.harness.request import estimate_tokens
from docedit.harness.site_map import draw_tree
from docedit.project.files import RefusedFileError, is_markdown
from docedit.project.source import SourceCode, is_test
from docedit.text.names import NAME, is_compound, name_keys, terms_of
from docedit.text.regex import lazy_regex
from docedit.text.search import Ranking, Term, rarity
from docedit.text.words import QUOTED, STOP_WORDS

_REQUESTED = lazy_regex(r"(?s)(.*?)(?:(?::|#L?|:L)(\d{1,9})(?:[-–:]L?(\d{1,9}))?)?")
_DEFINED = lazy_regex(r"\b(?:class|def|fn|func|function|struct|enum|interface|type|const) +(\w+)")
_MAP_TOKENS, _TOKENS_PER_READ = 1000, 8000
# Code is ranked in stretches of so many lines, which end at a blank one if they can.
_FEWEST_LINES, _MOST_LINES = 10, 30
# For each text: the files whose stretches are ranked, and the stretches that are offered.
_FILES_RANKED, _MOST_PLACES = 12, 12
# A quoted or compound name says more than a word of prose, and a test says less than the code that it tests.
_NAME_WEIGHT, _TEST_WEIGHT = 4, 0.3
# A word that more files hold is too common to lead anywhere.
_MOST_HOLDERS = 500
_HITS_PER_TERM, _HITS_PER_FILE = 30, 5
_LINES_AROUND = 8
_LONGEST_LINE = 500


class SourceLines(NamedTuple):
    name: str
    first: int
    last: int


class SourceSearch:
    """One pass over the source finds the files that have any word of the `texts`. Only the best are looked into."""

    def __init__(self, source: SourceCode, texts: Sequence[str]) -> None:
        self._source, self._stretches = source, lru_cache(500)(self._cut)
        wanted = {key for text in texts for key in name_keys(text) if key.decode() not in STOP_WORDS}
        self._holders = defaultdict[bytes, list[str]](list)
        self._names: list[str] = []
        for name, text in source.texts(lambda name: not is_markdown(name)) if wanted else ():
            self._names.append(name)
            for key in wanted.intersection(name_keys(f"{name} {text}")):
                self._holders[key].append(name)
                if len(self._holders[key]) > _MOST_HOLDERS:
                    wanted.remove(key)
                    del self._holders[key]

    def places(self, text: str) -> Iterator[SourceLines]:
        """The best first. Each counts for less what those before it have, so that all of the text is covered."""
        names = " ".join((*QUOTED.findall(text), *filter(is_compound, NAME.findall(text))))
        stretches = [stretch for name in self._best_files(text, names) for stretch in self._stretches(name)]
        query = dict.fromkeys(terms_of(text), 1.0) | dict.fromkeys(terms_of(names), _NAME_WEIGHT)
        query |= dict.fromkeys(_definitions(NAME.findall(names)), _NAME_WEIGHT)
        ranking = Ranking((terms for _, terms in stretches), query)
        weights = {index: _weight(place.name) for index, (place, _) in enumerate(stretches)}
        for _ in range(_MOST_PLACES):
            scores = {index: score * weights[index] for index, score in ranking.scores().items() if index in weights}
            if not scores:
                return
            place, terms = stretches[best := max(scores, key=scores.__getitem__)]
            yield place
            del weights[best]
            ranking.discount(terms)

    def _best_files(self, text: str, names: str) -> list[str]:
        """Those with most of the rare words, and the best file for each name."""
        weights = dict.fromkeys(name_keys(text), 1) | dict.fromkeys(name_keys(names), _NAME_WEIGHT)
        scores = dict.fromkeys(self._names[:_FILES_RANKED], 0.0)
        for key, weight in weights.items():
            holders = self._holders.get(key, [])
            worth = weight * rarity(len(holders), len(self._names))
            for name in holders:
                scores[name] = scores.get(name, 0) + worth * _weight(name)
        own = (max(self._holders[key], key=scores.__getitem__) for key in name_keys(names) if key in self._holders)
        best = dict.fromkeys([*heapq.nlargest(_FILES_RANKED, scores, key=scores.__getitem__), *own])
        return list(best)[: 2 * _FILES_RANKED]

    def _cut(self, name: str) -> list[tuple[SourceLines, Counter[str]]]:
        lines, first, stretches = self._source.read(name).split("\n"), 1, []
        for number, line in enumerate(lines, 1):
            if number - first + 1 >= (_MOST_LINES if line.strip() else _FEWEST_LINES) or number == len(lines):
                text = "\n".join(lines[first - 1 : number])
                stretches.append(
                    (SourceLines(name, first, number), terms_of(text) + _definitions(_DEFINED.findall(text)))
                )
                first = number + 1
        return stretches


class SourceView:
    """What one exchange shows of the source. No line is sent twice."""

    def __init__(self, source: SourceCode, budget: int, pages: Container[str]) -> None:
        """`budget` is for the whole exchange. The `pages` are not searched, since they are shown as pages."""
        self._source, self._budget, self._room, self._pages = source, budget, budget, pages
        self._map_tokens = min(_MAP_TOKENS, budget // 8)
        self._lines: dict[str, list[str]] = {}
        # By file: the lines that are shown, and those of them that have yet to be sent.
        self._shown = defaultdict[str, set[int]](set)
        self._unsent = defaultdict[str, set[int]](set)

    @property
    def texts(self) -> dict[str, str]:
        """By file, all that is shown."""
        shown = ((name, self._lines[name], sorted(numbers)) for name, numbers in self._shown.items() if numbers)
        return {name: "\n".join(lines[number - 1] for number in numbers) for name, lines, numbers in shown}

    def afresh(self) -> "SourceView":
        """For another exchange, which has not seen what this one asked for."""
        return SourceView(self._source, self._budget, self._pages)

    def add_best(self, search: SourceSearch, texts: Sequence[str], tokens: int) -> None:
        """Each text's best place, then each one's second best, and so on."""
        floor = max(0, self._room - tokens)
        for places in zip_longest(*map(search.places, texts)):
            if not any([self._add(place, floor) for place in places if place]):  # noqa: C419
                return

    def opening(self) -> list[str]:
        """The paragraphs for a first request: a map, and what has been added."""
        tree = draw_tree(self._source.names, self._map_tokens)
        return [delimited(label("source_map"), tree), *self._paragraphs()]

    def answer(self, read: Sequence[str], search: Sequence[Term]) -> tuple[list[str], list[Term]]:
        """The paragraphs that answer a model's requests, and the terms that were found."""
        remarks = [remark for place in read if (remark := self._read(place))]
        hits = self._hits(search)
        for margin in (0, _LINES_AROUND):
            floor = max(0, self._room - _TOKENS_PER_READ // 2)
            for name, line, _ in filter(None, (hit for row in zip_longest(*hits.values()) for hit in row)):
                self._add(SourceLines(name, line - margin, line + margin), floor)
        for term, places in hits.items():
            if len(places) >= _HITS_PER_TERM or any(line not in self._shown[name] for name, line, _ in places):
                remarks.append(label("source_more_hits", term=quoted(term.text)))
        return [*self._paragraphs(), *remarks], [term for term, places in hits.items() if places]

    def _read(self, requested: str) -> str | None:
        """Add a file, or some of its lines. Returns what the model must be told besides."""
        parts = _REQUESTED.fullmatch(requested)
        assert parts
        name = requested if requested in self._source.names else posixpath.normpath(parts[1].partition("#")[0])
        if inner := [other for other in self._source.names if name == "." or other.startswith(f"{name}/")]:
            tree = draw_tree(inner, self._map_tokens)
            self._room -= estimate_tokens(tree)
            return (
                delimited(label("source_folder", name=quoted(name)), tree) if self._room > 0 else label("source_full")
            )
        try:
            count = len(self._lines_of(name))
        except RefusedFileError as error:
            return label("source_refused", reason=error)
        first = max(1, int(parts[2] or 1))
        last = int(parts[3]) if parts[3] else first + _MOST_LINES if parts[2] else count
        floor = max(0, self._room - _TOKENS_PER_READ)
        for line in range(first, min(last, count) + 1):
            if not self._add(SourceLines(name, line, line), floor):
                return label("source_cut", name=quoted(name), line=line, count=count) if floor else label("source_full")
        return None

    def _hits(self, terms: Sequence[Term]) -> dict[Term, list[SourceLines]]:
        """A few lines of each file. Tests and Markdown come last."""
        hits: dict[Term, list[SourceLines]] = {term: [] for term in terms}
        for name, text in self._source.texts(lambda name: name not in self._pages) if terms else ():
            lowered = text.casefold()
            for term in (term for term in terms if term.key in lowered):
                lines = (text.count("\n", 0, hit.start) + 1 for hit in term.spans_in(text)[:_HITS_PER_FILE])
                hits[term] += (SourceLines(name, line, line) for line in lines)
        return {
            term: sorted(places, key=lambda hit: (is_markdown(hit.name), is_test(hit.name)))[:_HITS_PER_TERM]
            for term, places in hits.items()
        }

    def _add(self, place: SourceLines, floor: int) -> bool:
        """Nothing is added if that would leave less room than `floor`."""
        name, lines = place.name, self._lines_of(place.name)
        new = set(range(max(1, place.first), min(place.last, len(lines)) + 1)) - self._shown[name]
        tokens = sum(estimate_tokens(_numbered(lines, number)) for number in new)
        if new and name not in self._unsent:
            tokens += estimate_tokens(delimited(label("source", name=quoted(name), count=len(lines)), ""))
        if self._room - tokens < floor:
            return False
        self._room -= tokens
        if new:
            self._shown[name] |= new
            self._unsent[name] |= new
        return True

    def _paragraphs(self) -> Iterator[str]:
        for name in sorted(self._unsent):
            lines, numbers = self._lines[name], sorted(self._unsent.pop(name))
            runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
            text = "\n…\n".join("\n".join(_numbered(lines, number) for _, number in run) for _, run in runs)
            yield delimited(label("source", name=quoted(name), count=len(lines)), text)

    def _lines_of(self, name: str) -> list[str]:
        if name not in self._lines:
            self._lines[name] = self._source.read(name).removesuffix("\n").split("\n")
        return self._lines[name]


def _definitions(names: Iterable[str]) -> Counter[str]:
    """Terms of their own, so that the place which defines a name ranks above those that use it."""
    return Counter(f"defines {name.lower()}" for name in names)


def _numbered(lines: Sequence[str], number: int) -> str:
    line = lines[number - 1]
    return f"{number}|{line[:_LONGEST_LINE]}{'…' if len(line) > _LONGEST_LINE else ''}"


@lru_cache(50_000)
def _weight(name: str) -> float:
    return _TEST_WEIGHT if is_test(name) else 1
