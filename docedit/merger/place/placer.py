"""Turns one operation into edits of the document."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process

from docedit.markdown.document import Document
from docedit.markdown.markers import OPENER, Marker, candidates
from docedit.merger.locate.locator import Locator, Match, Search, only_one
from docedit.merger.operations import Operation
from docedit.merger.place import fit, moves, sections
from docedit.merger.place.moves import Move
from docedit.merger.place.quoted import ANCHORED, anchored_edits
from docedit.merger.place.replace_all import replace_all
from docedit.merger.place.threeway import check_whole
from docedit.merger.problems import Refusal
from docedit.merger.rules import Rules
from docedit.text.changeset import Edit, Span
from docedit.text.source import line_start

# How like a live marker a misquoted one must be, out of 100.
_MARKER_LIKENESS = 70


class Placement(NamedTuple):
    operation: Operation
    edits: tuple[Edit, ...]
    # The text that it quoted or named.
    anchor: Span
    how: str = "exact"
    # The markers that it removes itself.
    consumed: frozenset[int] = frozenset()
    # Text beyond the anchor that its new text is meant to join.
    joins: Span | None = None
    move: Move | None = None
    # For replace_all: the places replaced, and those passed over, by reason, such as "in code".
    replaced: int = 0
    skipped: tuple[tuple[str, int], ...] = ()


class Placer:
    """Places operations in `document.text`. Quotes are sought without the markers, unless they quote one."""

    def __init__(self, document: Document, rules: Rules) -> None:
        self.document, self.rules = document, rules
        self._clean = Locator(document.clean)

    @cached_property
    def _full(self) -> Locator:
        return Locator(self.document.text)

    def place(self, operation: Operation, approximate: bool) -> Placement:
        if other := operation.to_file or operation.file:
            raise Refusal("out of reach", f"it names the file {other}; without --with, a reply only edits its own file")
        if operation.op == "insert_at_marker":
            return self._at_marker(operation)
        if operation.op in ANCHORED and self.document.markers and OPENER.search(operation.find):
            return self._quoting_markers(operation, approximate)
        try:
            placed = self._in_clean_text(operation, self.search(operation, approximate))
        except Refusal as refusal:
            refusal.near = tuple(map(self.document.span_from_clean, refusal.near))
            raise
        document = self.document
        if operation.op == "comment":
            from docedit.merger.suggest import comment_edits

            quoted = document.span_from_clean(placed.anchor)
            return placed._replace(edits=tuple(comment_edits(document, quoted, operation.content)), anchor=quoted)
        edits = tuple(map(document.edit_from_clean, placed.edits))
        consumed = frozenset() if operation.op in ANCHORED or placed.move else self._covered(edits)
        anchor, joins = document.span_from_clean(placed.anchor), placed.joins and document.span_from_clean(placed.joins)
        return placed._replace(edits=edits, anchor=anchor, consumed=consumed, joins=joins)

    def _in_clean_text(self, operation: Operation, search: Search) -> Placement:
        structure = self.document.structure
        end = Span(len(structure.text), len(structure.text))
        if operation.op in ANCHORED:
            match = self._clean.locate(operation.find, search)
            edits = fit.fitted(structure, match, anchored_edits(self._clean, operation, match))
            return Placement(operation, tuple(edits), match.span, match.how)
        if operation.op == "comment":
            match = self._clean.locate(operation.find, search)
            return Placement(operation, (), match.span, match.how)
        if operation.op == "append":
            return Placement(operation, (fit.append(structure, operation.content),), end)
        if operation.op == "replace_all":
            edits, count, skipped = replace_all(self.document, operation, search.region, self.rules)
            return Placement(operation, tuple(edits), end, replaced=count, skipped=skipped)
        return self._section(operation, search) if operation.heading else self._stretch(operation, search)

    def _section(self, operation: Operation, search: Search) -> Placement:
        structure = self.document.structure
        section, how = sections.find_section(structure, operation.heading, search)
        sections.check_undisputed(structure, section)
        anchor = Span(section.span.start, section.blocks[-1].end)
        if operation.op == "move_section":
            neighbour = structure.sections[-1]
            if operation.anchor:
                neighbour, _ = sections.find_section(structure, operation.anchor, search._replace(home=None))
            if operation.position == "after":
                sections.check_undisputed(structure, neighbour)
            return self._moved(operation, moves.move_section(structure, section, neighbour, operation.position), how)
        if operation.op == "replace_section":
            self._check_shown(anchor)
            edits = sections.replace_section(structure, section, operation.content)
        else:
            edits = sections.delete_section(structure, section)
        return Placement(operation, tuple(edits), anchor, how)

    def _stretch(self, operation: Operation, search: Search) -> Placement:
        """The operations that name their text by its two ends."""
        structure, text = self.document.structure, self.document.clean
        span, match = self.range(operation, search)
        if operation.op == "move":
            last = Span(line_start(text, len(text.rstrip())), len(text.rstrip()))
            anchor = self.whole_quote(operation.anchor, search).span if operation.anchor else last
            return self._moved(operation, moves.move_text(structure, span, anchor, operation.position), match.how)
        self._check_shown(span)
        content = fit.in_place_of(structure, span, match.reading.decode(operation.content))
        edits = sections.replace_span(text, span, content) if content else fit.delete_span(text, span)
        return Placement(operation, tuple(edits), span, match.how)

    def _moved(self, operation: Operation, move: Move, how: str) -> Placement:
        text = self.document.clean
        if move.source.holds(move.neighbour) or move.source.overlaps(Span(move.position, move.position)):
            raise Refusal("conflict", "it moves text to a place inside that text", move.source)
        between = text[min(move.source.end, move.position) : max(move.source.start, move.position)]
        is_beside = (move.source.end <= move.position) == (move.side == "before") and not between.strip("> \t\n")
        is_beside = is_beside and move.old_prefix == move.new_prefix
        if any(edit.start < move.position < edit.end for edit in move.deletion) or is_beside:
            raise Refusal("already applied", "the text already stands where it would be moved to", move.source)
        insertion = Edit(move.position, move.position, move.written(move.source.of(text)))
        joins = None if "\n\n" in move.separator or move.items else move.neighbour
        return Placement(operation, (*move.deletion, insertion), move.source, how, joins=joins, move=move)

    def range(self, operation: Operation, search: Search) -> tuple[Span, Match]:
        """The stretch from `find` through `until`, and the less exact of the two matches."""
        first = self.whole_quote(operation.find, search)
        if not operation.until or first.reading.find.endswith(operation.until):
            return first.span, first
        last = self.whole_quote(operation.until, search._replace(region=Span(first.span.end, search.region.end)))
        # However loosely an earlier passage fits, the range may have been meant to end there.
        try:
            earlier = [self._clean.locate(operation.until, Search(Span(first.span.start, last.span.start))).span]
        except Refusal as refusal:
            earlier = list(refusal.near) if refusal.kind == "ambiguous" else []
        only_one(operation.until, [*earlier, last.span], None)
        return Span(first.span.start, last.span.end), last if first.how == "exact" else first

    def whole_quote(self, quote: str, search: Search) -> Match:
        """A quote that bounds text which nobody spelt out must have every word right."""
        match = self._clean.locate(quote, search)
        check_whole(self.document.clean, match)
        return match

    def _check_shown(self, span: Span) -> None:
        if not self.rules.shows(span):
            raise Refusal("unseen", "it would replace text that was not shown; ask to read that section first", span)

    def search(self, operation: Operation, approximate: bool) -> Search:
        document, marker = self.document, self._named_marker(operation)
        region = Span(0, len(document.clean))
        if operation.lines:
            region = document.span_to_clean(document.lines.span(*operation.lines))
        return Search(region, document.section_of(marker).span if marker else self.rules.selection, approximate)

    def _named_marker(self, operation: Operation) -> Marker | None:
        markers = self.document.markers
        return markers[operation.marker - 1] if operation.marker and 0 < operation.marker <= len(markers) else None

    def _at_marker(self, operation: Operation) -> Placement:
        document = self.document
        asked = [marker for marker in document.markers if not self.rules.tasks or marker.number in self.rules.tasks]
        marker = self._named_marker(operation) or (asked[0] if len(asked) == 1 and operation.marker is None else None)
        if marker is None:
            raise Refusal("absent", "it names no marker that stands in the document; quote the place instead")
        edit, joins = fit.at_marker(document.masked, document.extent(marker), operation.content)
        return Placement(operation, (edit,), marker.span, consumed=frozenset({marker.number}), joins=joins)

    def _quoting_markers(self, operation: Operation, approximate: bool) -> Placement:
        document = self.document
        live = [marker.span.of(document.text) for marker in document.markers]
        quoted = self._with_real_markers(operation, live)
        named = self._named_marker(operation)
        home = Span(named.span.start - len(quoted.find), named.span.end) if named else None
        match = self._full.locate(quoted.find, Search(Span(0, len(document.text)), home, approximate))
        edits = [self._out_of_comment(edit, match.span) for edit in anchored_edits(self._full, quoted, match, live)]
        markers = document.markers_in(match.span)
        if len(edits) == len(markers) == 1 and edits[0].span == document.extent(markers[0]) and edits[0].text.strip():
            edit, joins = fit.at_marker(document.masked, edits[0].span, edits[0].text)
            return Placement(operation, (edit,), match.span, match.how, self._covered(edits), joins)
        edits = [fit.with_container_prefix(document.masked, match, edit) for edit in edits]
        return Placement(operation, tuple(edits), match.span, match.how, self._covered(edits))

    def _with_real_markers(self, operation: Operation, live: list[str]) -> Operation:
        """A marker is about to go anyway, so a quote that abridges it is as good as one that does not."""
        find, content = operation.find, operation.content
        if find not in self.document.text:
            for quote in {candidate.span.of(find) for candidate in candidates(find) if candidate.closed}:
                likeness = process.extract(quote, dict.fromkeys(live).keys(), scorer=fuzz.WRatio, limit=2)
                scores = [*(score for _, score, _ in likeness), 0]
                if scores[0] >= _MARKER_LIKENESS and scores[0] > scores[1]:
                    find, content = find.replace(quote, likeness[0][0]), content.replace(quote, likeness[0][0])
        return operation.copy_with(find=find, content=content)

    def _out_of_comment(self, edit: Edit, quoted: Span) -> Edit:
        """Text put at a marker must not vanish into the comment around that marker."""
        for marker in self.document.markers_in(quoted):
            if not quoted.holds(extent := self.document.extent(marker)):
                start, end = edit.span
                if edit.span.holds(marker.span):
                    start, end = min(start, extent.start), max(end, extent.end)
                elif start == end and extent.holds(edit.span):
                    start = end = extent.start if start <= marker.span.start else extent.end
                edit = Edit(start, end, edit.text)
        return edit

    def _covered(self, edits: Iterable[Edit]) -> frozenset[int]:
        return frozenset(marker.number for edit in edits for marker in self.document.markers_in(edit.span))
