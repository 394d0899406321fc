"""One file of an edit, as the guard reads it: without markers, and with its old and new passages side by side."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.checks.losses.facts import Fact, Facts
from docedit.checks.losses.phrases import Phrases
from docedit.checks.revision import Revision
from docedit.markdown.anchors import ids
from docedit.markdown.document import Document
from docedit.markdown.patterns import CODE_BLOCK
from docedit.markdown.structure import Structure
from docedit.markdown.tidy import joined_over, stands_alone
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import Hunk, hunks, unique_pairs
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD, find_words

# In characters, on each side of a loss.
_CONTEXT = 60
_LIGHT_SHARE = 0.12


class EditedPassage(NamedTuple):
    """Whole blocks or table rows, before and after an edit. Either text may be empty."""

    old: str
    new: str
    # Over the texts as the guard reads them.
    old_span: Span
    new_span: Span
    # Over the old text with its markers, as a diagnostic's span is.
    span: Span
    instruction: str
    # Its blocks have gone elsewhere, or come from there, so the new text is no rewrite of the old.
    is_moved: bool = False

    @property
    def is_prose(self) -> bool:
        """Whether it is more than code blocks."""
        return any(CODE_BLOCK.sub("", text).strip() for text in (self.old, self.new))


class EditedFile:
    """The passages of one file that an edit has a part in, before and after."""

    def __init__(self, revision: Revision, instruction: str) -> None:
        self.original, self._cause_at, self._instruction = revision.old, revision.cause_at, instruction
        self.revision = revision = revision.accepted
        self.forward = revision.forward
        self.old, self.new = Facts(revision.old.structure), Facts(revision.new.structure)
        self.old_passages = self.old.passages([edit.span for edit in self.forward.edits])
        self.new_passages = self.new.passages(list(self.forward.new_spans))
        self.old_facts = _by_place(fact for passage in self.old_passages for fact in self.old.within(passage))
        self.new_facts = _by_place(fact for passage in self.new_passages for fact in self.new.within(passage))
        self._whole_lines: dict[Edit, bool] = {}

    @cached_property
    def passages(self) -> list[EditedPassage]:
        """Each changed block with what takes its place. Blocks that cannot be told apart in the edit stay together."""
        old, new, found = self.old.text, self.new.text, []
        for region in joined_over(old, self.old_passages):
            place = self.place_of(region)
            before, after = _blocks(self.old.structure, region), _blocks(self.new.structure, place)
            old_texts, new_texts = [span.of(old) for span in before], [span.of(new) for span in after]
            for hunk in _paired(old_texts, new_texts):
                was = _covering(before, hunk.old_start, hunk.old_end, region)
                now = _covering(after, hunk.new_start, hunk.new_end, place)
                found.append(
                    EditedPassage(was.of(old), now.of(new), was, now, self.to_text(was), self.instruction_at(was))
                )
        olds, news = {passage.old for passage in found}, {passage.new for passage in found}
        return [passage._replace(is_moved=passage.old in news or passage.new in olds) for passage in found]

    def facts_of(self, passage: EditedPassage) -> tuple[list[Fact], list[Fact]]:
        return _inside(self.old_facts, passage.old_span), _inside(self.new_facts, passage.new_span)

    @cached_property
    def new_phrases(self) -> Phrases:
        return Phrases(self.new.text)

    @cached_property
    def old_words(self) -> set[str]:
        return set(find_words(self.old.text))

    @cached_property
    def is_light(self) -> bool:
        """Whether its passages keep most of their words, as they do in proofreading."""
        rewritten = (passage for passage in self.passages if passage.old and passage.new)
        words = [(Counter(find_words(one.old.lower())), Counter(find_words(one.new.lower()))) for one in rewritten]
        lost = sum((old - new).total() for old, new in words)
        return lost <= max(2 * len(words), _LIGHT_SHARE * sum(old.total() for old, _ in words))

    def instruction_at(self, span: Span) -> str:
        """The author's words behind the change to a stretch of the old text."""
        cause = self._cause_at(self.to_text(span))
        return (cause and cause.instruction) or self._instruction

    def warning(
        self, kind: str, message: str, span: Span, is_certain: bool = True, subject: str = "", new: Span | None = None
    ) -> Diagnostic:
        """`span` is over the old text: what went, or where the `new` text came. That is then the one quoted."""
        span, result = self.to_text(span), self.revision.new
        nearby = _quoted(result, result.span_from_clean(new).start) if new else _quoted(self.original, span.start)
        cause = self._cause_at(span)
        changes, quoted = cause.numbers if cause else (), (nearby,)
        return Diagnostic(kind, message, "warning", changes, quoted, span=span, is_certain=is_certain, subject=subject)

    def to_text(self, span: Span) -> Span:
        """From the old text as the guard reads it, to that text with its markers and suggestions."""
        span, back = self.revision.old.span_from_clean(span), self._unsettling
        return Span(back.map_position(span.start, "after"), back.map_position(span.end, "after"))

    @cached_property
    def _unsettling(self) -> ChangeSet:
        return self.original.settling(accept=True).invert(self.original.text)

    @cached_property
    def lost_ids(self) -> set[str]:
        return ids(self.old.structure) - ids(self.new.structure)

    def place_of(self, span: Span) -> Span:
        """Where a stretch of the old text, with the edits that it meets, lies in the new."""
        near, written = self.forward.indexes_near(span), self.forward.new_spans
        start, end = self.forward.map_outer(span)
        return Span(min(start, written[near[0]].start), max(end, written[near[-1]].end)) if near else Span(start, end)

    def edit_of(self, fact: Fact) -> Edit | None:
        return next(iter(self.forward.touches(fact.span)), None)

    def is_deletion(self, edit: Edit | None) -> bool:
        return edit is not None and not WORD.search(edit.text)

    def takes_whole_lines(self, edit: Edit) -> bool:
        if edit not in self._whole_lines:
            removed = edit.span.of(self.old.text)
            start = edit.end - len(removed.lstrip())
            self._whole_lines[edit] = stands_alone(self.old.text, Span(start, start + len(removed.strip())))
        return self._whole_lines[edit]


def _by_place(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: fact.span)


def _inside(facts: list[Fact], span: Span) -> list[Fact]:
    first, end = (bisect_left(facts, edge, key=lambda fact: fact.span.start) for edge in span)
    return facts[first:end]


def _blocks(structure: Structure, region: Span) -> list[Span]:
    """The region cut into its blocks and rows, each with the marks before it."""
    text, cuts = structure.text, {*region}
    for block in structure.root.leaves_near(region):
        cuts.add(line_start(text, block.start))
        if block.kind == "table":
            rows = re.compile("\n").finditer(text, max(block.start, region.start), min(block.end, region.end))
            cuts.update(row.end() for row in rows)
    pieces = pairwise(sorted(cut for cut in cuts if region.start <= cut <= region.end))
    spans = (Span(start, start + len(text[start:end].rstrip())) for start, end in pieces)
    return [span for span in spans if span.end > span.start]


def _paired(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """The blocks that differ, one by one where they keep their number and their order."""
    for hunk in hunks(old, new):
        before, after = old[hunk.old_start : hunk.old_end], new[hunk.new_start : hunk.new_end]
        if len(before) == len(after) > 1 and _keep_order(before, after):
            yield from (
                Hunk(at, at + 1, at, at + 1).shifted(hunk.old_start, hunk.new_start) for at in range(len(after))
            )
        else:
            yield hunk


def _keep_order(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether, of each block's words that stand once on both sides, no other block got more than its counterpart."""
    before, after = (
        [(word, index) for index, block in enumerate(blocks) for word in find_words(block)] for blocks in (old, new)
    )
    went: dict[int, Counter[int]] = defaultdict(Counter)
    for old_at, new_at in unique_pairs([word for word, _ in before], [word for word, _ in after]):
        went[before[old_at][1]][after[new_at][1]] += 1
    return all(max(places.values()) <= places[index] + 1 for index, places in went.items())


def _covering(blocks: Sequence[Span], first: int, end: int, region: Span) -> Span:
    """From block `first` up to block `end`. Where there is none, the empty place between its neighbours."""
    if first < end:
        return Span(blocks[first].start, blocks[end - 1].end)
    place = blocks[first - 1].end if first else region.start
    return Span(place, place)


def _quoted(document: Document, position: int) -> Nearby:
    text = document.text
    start, end = line_start(text, position), line_end(text, position)
    first, last = max(start, position - _CONTEXT), min(end, position + _CONTEXT)
    shown = f"{'…' if first > start else ''}{text[first:last]}{'…' if last < end else ''}"
    return Nearby(document.lines.number(position), shown)
