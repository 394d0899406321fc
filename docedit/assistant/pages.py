"""The pages that a run may send, the search for passages in them, and the choice that one request shows."""

import math
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from docedit.errors import DoceditError
from docedit.harness.briefing import ShownPage
from docedit.harness.excerpt import around_hits, split, whole_lines
from docedit.harness.request import estimate_tokens
from docedit.history.edits import Texts
from docedit.markdown.anchors import heading_id
from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.markdown.patterns import HEADING_MARKS
from docedit.merger.locate.locator import Search
from docedit.merger.place.sections import find_section
from docedit.merger.problems import Refusal
from docedit.text.changeset import Span, joined
from docedit.text.regex import lazy_regex
from docedit.text.search import Term, folded, rank
from docedit.text.source import Source

# Ranking cuts a page at lines like these, without parsing it, and cuts long stretches again.
_HEADING = lazy_regex(f"^{HEADING_MARKS}", re.MULTILINE)
_LONGEST_STRETCH = 2000
# The lines around a page or a part of it.
_FRAME_TOKENS = 30

# By name: stretches of a page, or None for all of it.
Chosen = dict[str, list[Span] | None]


class Pages:
    """By name. A page is read when it is needed, and kept only once it is shown."""

    def __init__(self, paths: Mapping[str, Path], texts: Texts, in_code: bool = False) -> None:
        self.paths, self._texts, self._in_code = paths, texts, in_code
        self.documents: dict[str, Document] = {}
        # Why each of some pages cannot be read. It counts as empty.
        self.faults: dict[str, str] = {}

    def text(self, name: str) -> str:
        return self.documents[name].text if name in self.documents else Source(self._raw(name)).text

    def document(self, name: str) -> Document:
        if name not in self.documents:
            try:
                document = Document(self._raw(name), self.paths[name].suffix, self._in_code)
                document.structure.sections  # noqa: B018
            except TooDeepError as error:
                self.faults[name], document = f"{name}: {error}", Document("")
            self.documents.setdefault(name, document)
        return self.documents[name]

    def tokens(self) -> int:
        return sum(estimate_tokens(self.text(name)) for name in self.paths)

    def named_in(self, words: str) -> list[str]:
        """Those whose path, or the end of it, is spelt out. An end that several share names them all."""
        words, found = folded(words), dict[str, list[str]]()
        for name in self.paths:
            if folded(posixpath.basename(name)) in words:
                parts = folded(name).split("/")
                endings = ("/".join(parts[index:]) for index in range(len(parts)))
                spelt = (end for end in endings if re.search(rf"(?<![\w-])(?<!\w/){re.escape(end)}(?!\w)", words))
                if ending := next(spelt, None):
                    found.setdefault(ending, []).append(name)
        return [name for names in found.values() for name in names]

    def containing(self, terms: Sequence[Term]) -> dict[str, list[Span]]:
        """Every hit, by page."""
        each = self.containing_each(terms).values()
        return {name: hits for name in self.paths if (hits := [hit for own in each for hit in own.get(name, ())])}

    def containing_each(self, terms: Sequence[Term]) -> dict[Term, dict[str, list[Span]]]:
        """A term in a page's file name alone is a hit at its start."""
        found: dict[Term, dict[str, list[Span]]] = {term: {} for term in terms}
        for name in self.paths if terms else ():
            text = self.text(name)
            everything = folded(f"{name} {text}")
            for term in (term for term in terms if term.key in everything):
                hits = term.spans_in(text)
                if hits or term.pattern.search(Path(name).stem):
                    found[term][name] = hits or [Span(0, 0)]
        return found

    def ranked(self, words: str) -> list[tuple[str, Span]]:
        """The stretches that best fit these words, the best first."""
        places: list[tuple[str, Span]] = []

        def texts() -> Iterator[tuple[str, str]]:
            for name in self.paths:
                text = self.text(name)
                for span in stretches(text):
                    places.append((name, span))
                    yield name, span.of(text)

        return [places[index] for index in rank(words, texts())]

    def requested(self, place: str) -> tuple[str, list[list[Span] | None]] | None:
        """The page that a model names, as `path` or `path#heading`, and what to show of it, the best choice first.

        If there is only one page, a heading alone will do.
        """
        path, _, heading = (place, "", "") if place in self.paths else place.partition("#")
        name = posixpath.normpath(path.strip())
        is_bare = name not in self.paths
        if is_bare and len(self.paths) > 1:
            return None
        name = next(iter(self.paths)) if is_bare else name
        document = self.document(name)
        titles = {heading_id(section.title): section.title for section in document.structure.sections}
        if not heading and not is_bare:
            return name, [None]
        title = place if is_bare else titles.get(heading, heading.lstrip("# "))
        try:
            section, _ = find_section(document.structure, title, Search(Span(0, len(document.clean))))
        except Refusal:
            return None if is_bare else (name, [None])
        spans = section.span, Span(section.span.start, section.own_end)
        return name, [[whole_lines(document.text, document.span_from_clean(span))] for span in spans]

    def _raw(self, name: str) -> str:
        try:
            return self._texts.read(self.paths[name])
        except DoceditError as error:
            self.faults[name] = str(error)
            return ""


class View:
    """What one request shows of the pages, in the order in which they were added."""

    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self.parts: Chosen = {}
        self._sizes: dict[str, int] = {}
        self.tokens = 0

    def add(self, name: str, spans: Iterable[Span] | None, budget: float = math.inf) -> bool:
        """Nothing is added if that would take the view over the budget."""
        text, earlier = self.pages.document(name).text, self.parts.get(name, [])
        if name in self.pages.faults:
            return True
        parts = None if spans is None or earlier is None else joined([*earlier, *spans])
        parts = None if parts == [(0, len(text))] else parts
        size = sum(estimate_tokens(part.of(text)) + _FRAME_TOKENS for part in parts or [Span(0, len(text))])
        tokens = self.tokens - self._sizes.get(name, 0) + size
        if tokens > max(budget, self.tokens):
            return False
        self.parts[name], self._sizes[name], self.tokens = parts, size, tokens
        return True

    def add_around(self, name: str, hits: Iterable[Span], budget: float = math.inf) -> bool:
        return self.add(name, around_hits(self.pages.document(name), hits), budget)

    def add_lines(self, name: str, span: Span, budget: float) -> bool:
        return self.add(name, [whole_lines(self.pages.text(name), span)], budget)

    def add_requested(self, place: str, budget: int) -> bool:
        """Add a page or a section that a model asks to read. False if it cannot be shown, or not in full."""
        name, choices = self.pages.requested(place) or ("", [])
        if any(self.add(name, spans, budget) for spans in choices):
            return True
        # Its start comes with its outline, from which the model can choose sections.
        if name and name not in self.parts:
            self.add_around(name, [Span(0, 0)], budget)
        return False

    def shows(self, name: str, position: int) -> bool:
        parts = self.parts.get(name, [])
        return parts is None or any(part.start <= position < part.end for part in parts)

    @property
    def is_everything(self) -> bool:
        return all(self.parts.get(name, []) is None or name in self.pages.faults for name in self.pages.paths)

    def shown(self) -> list[ShownPage]:
        return [ShownPage(name, self.pages.document(name), parts) for name, parts in self.parts.items()]

    def shown_since(self, earlier: Chosen) -> Iterator[ShownPage]:
        """What it shows beyond what it did."""
        for page in self.shown():
            known = earlier.get(page.name, [])
            if known == []:
                yield page
            elif known is not None and known != page.parts:
                edges = [0, *(edge for span in known for edge in span), len(page.document.text)]
                gaps = map(Span, edges[::2], edges[1::2])
                yield page._replace(parts=list(_overlaps(page.spans, list(gaps))))


def in_batches(pages: Pages, chosen: Chosen, budget: float) -> list[View]:
    """All that is chosen, in views that each fit. A page is cut only if it would not fit in a view of its own."""
    views = [View(pages)]
    for name, spans in chosen.items():
        if views[-1].add(name, spans, budget):
            continue
        alone = View(pages)
        if alone.add(name, spans, budget):
            views.append(alone)
            continue
        document = pages.document(name)
        size = max(1, int(budget) - _FRAME_TOKENS)
        cuts = [whole_lines(document.text, cut) for cut in split(document, size)]
        for piece in _overlaps(spans or [Span(0, len(document.text))], cuts):
            if not views[-1].add(name, [piece], budget):
                views.append(View(pages))
                views[-1].add(name, [piece])
    return [view for view in views if view.parts] or views


def _overlaps(spans: Sequence[Span], others: Sequence[Span]) -> Iterator[Span]:
    shared = (Span(max(span.start, other.start), min(span.end, other.end)) for span in spans for other in others)
    return (span for span in shared if span.start < span.end)


def stretches(text: str) -> Iterator[Span]:
    for start, end in pairwise([0, *(heading.start() for heading in _HEADING.finditer(text)), len(text)]):
        while end - start > _LONGEST_STRETCH:
            cut = text.rfind("\n", start + 1, start + _LONGEST_STRETCH) + 1 or start + _LONGEST_STRETCH
            yield Span(start, cut)
            start = cut
        if start < end:
            yield Span(start, end)


def passage_texts(pages: Iterable[ShownPage]) -> Iterator[str]:
    """What is shown of the pages, in stretches of a section at most."""
    for text in (part.of(page.document.text) for page in pages for part in page.spans):
        yield from (span.of(text) for span in stretches(text))
