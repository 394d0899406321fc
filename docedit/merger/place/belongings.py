"""What text takes along to another page: the footnotes, definitions and imports that it uses."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from docedit.markdown.links import Definition, Reference, definitions, label_key, references
from docedit.markdown.patterns import DEFINITION_OF_ABSOLUTE_ADDRESS, LINK_TO_OWN_PAGE
from docedit.markdown.prefixes import without_prefix
from docedit.markdown.structure import Structure
from docedit.markdown.tidy import removal
from docedit.merger.place.sections import shared_definitions
from docedit.text.changeset import ChangeSet, Edit, Span, holder_of
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start

_IMPORT = lazy_regex(r"^import (?P<names>[\w*{}, \n]{1,500}) from .*", re.MULTILINE)


class Belongings(NamedTuple):
    """Spans and edits are over the page that the text leaves."""

    # To make within the text: new labels, and the removal of definitions that do not go along.
    edits: list[Edit]
    # Definitions from outside the text, to put after it.
    copies: list[str]
    # Definitions outside the text that nothing uses once it is gone.
    spare: list[Span]
    # Definitions inside it that the page still needs.
    staying: list[str]


def belongings(source: Structure, span: Span, destination: Structure, same_folder: bool) -> Belongings:
    """A label that the destination gives another meaning is replaced by a free one."""
    text, defined = source.text, definitions(source)
    # Of two definitions with one label, the first counts.
    first = {definition.label: definition for definition in reversed(defined)}
    uses = list(references(source, set(first)))
    inside = [definition for definition in defined if span.holds(definition.span)]
    # But the text keeps one of its own, since in Python-Markdown the last counts.
    going = _used(first | {definition.label: definition for definition in reversed(inside)}, uses, [span], text)
    elsewhere = [Span(0, span.start), Span(span.end, len(text))]
    needed = _used(first, uses, elsewhere, text)
    known = {definition.label: definition for definition in reversed(definitions(destination))}
    relabelled, taken, new_labels = list[Edit](), {*known, *first}, dict[str, str]()
    numbers: dict[str, Iterator[int]] = {}
    for label in [label for label in going if label in known]:
        own = going[label]
        if own.is_abbreviation or _means_the_same(
            own.span.of(text), known[label].span.of(destination.text), same_folder
        ):
            del going[label]
        else:
            new = _free_label(own.label_span.of(text), taken, numbers)
            taken.add(label_key(new))
            new_labels[label] = new
            relabelled.append(Edit(*own.label_span, new))
    relabelling = ChangeSet.of(text, [*relabelled, *_relabelled(text, uses, new_labels)])

    def within(region: Span) -> list[Edit]:
        near = (relabelling.edits[index] for index in relabelling.indexes_near(region))
        return [edit for edit in near if region.holds(edit.span)]

    def copied(region: Span, edits: list[Edit]) -> str:
        own = region.of(text)
        own = ChangeSet.of(own, (edit.shifted(-region.start) for edit in edits)).apply(own)
        return without_prefix(own, text[line_start(text, region.start) : region.start])

    left = [definition.span for definition in inside if definition.label not in going]
    shared = shared_definitions(source, span)
    removed = [edit.shifted(span.start) for edit in _removal(span, left, text).edits]
    outside = sorted(definition.span for definition in going.values() if not span.holds(definition.span))
    unneeded = _used(first, uses, [span], text).keys() - needed.keys()
    return Belongings(
        edits=[*removed, *(edit for edit in within(span) if not holder_of(edit.span, left))],
        copies=[copied(region, within(region)) for region in outside],
        spare=sorted(first[label].span for label in unneeded if not span.holds(first[label].span)),
        staying=[copied(region, []) for region in shared],
    )


def _removal(span: Span, parts: list[Span], text: str) -> ChangeSet:
    return removal(span.of(text), (Span(part.start - span.start, part.end - span.start) for part in parts))


def _used(first: dict[str, Definition], uses: list[Reference], regions: list[Span], text: str) -> dict[str, Definition]:
    """The definitions that these regions use, also by way of a footnote."""
    notes = {definition.span: label for label, definition in first.items() if label.startswith("^")}
    spans = sorted(notes)
    in_notes = {use: notes[note] for use in uses if (note := holder_of(use.span, spans))}
    labels = {use.label for use in uses if use not in in_notes and any(region.holds(use.span) for region in regions)}
    while more := {use.label for use, note in in_notes.items() if note in labels} - labels:
        labels |= more
    for label, definition in first.items():
        if definition.is_abbreviation:
            words = re.finditer(rf"(?<![\w\[]){re.escape(definition.label_span.of(text))}(?!\w)", text)
            if any(region.start <= word.start() < region.end for word in words for region in regions):
                labels.add(label)
    return {label: definition for label, definition in reversed(first.items()) if label in labels}


def _means_the_same(own: str, other: str, same_folder: bool) -> bool:
    if own.partition("]:")[2].split() != other.partition("]:")[2].split() or LINK_TO_OWN_PAGE.search(own):
        return False
    return same_folder or bool(DEFINITION_OF_ABSOLUTE_ADDRESS.search(own)) or (own.startswith("[^") and "](" not in own)


def _free_label(label: str, taken: set[str], numbers: dict[str, Iterator[int]]) -> str:
    """`numbers` holds, by stem, those that are not tried yet."""
    stem = label.rstrip("0123456789") if label.lstrip("^").isdigit() else f"{label}-"
    return next(
        new for number in numbers.setdefault(stem, count(2)) if label_key(new := f"{stem}{number}") not in taken
    )


def _relabelled(text: str, uses: list[Reference], new_labels: dict[str, str]) -> Iterator[Edit]:
    """What the reader sees of a link stays as it is."""
    for use in uses:
        after, new = use.span.end + 1, new_labels.get(use.label)
        if not new:
            continue
        if use.label.startswith("^") or not use.is_shown:
            yield Edit(*use.span, new)
        elif text.startswith("[]", after):
            yield Edit(after + 1, after + 1, new)
        elif not text.startswith("[", after):
            yield Edit(after, after, f"[{new}]")


def needed_imports(source: Structure, span: Span, destination: Structure) -> list[str]:
    """MDX's imports of the components and values that `span` uses, and that the destination lacks."""
    present = {name for _, names in _imports(destination) for name in names}
    used = set(re.findall(r"[<{]\s*([A-Za-z_]\w*)", span.of(source.text))) - present
    return [line[0] for line, names in _imports(source) if names & used and not span.holds(Span(*line.span()))]


def lost_variables(source: Structure, span: Span, destination: Structure) -> list[str]:
    """The names of the `{{ variables }}` in `span` that only the source's front matter gives a value."""
    used = dict.fromkeys(re.findall(r"\{\{ *(?:[\w.]+\.)?(\w+)", span.of(source.text)))
    lost = _keys(source) - _keys(destination)
    return [name for name in used if name in lost]


def _keys(structure: Structure) -> set[str]:
    return set(re.findall(r"^ *(\w+) *[:=]", structure.front_matter, re.MULTILINE))


def _imports(structure: Structure) -> Iterator[tuple[re.Match[str], set[str]]]:
    for line in _IMPORT.finditer(structure.text):
        block = structure.block_at(line.start())
        if block and block.kind == "script":
            yield line, set(re.findall(r"(\w+)\b(?!\s+as\b)", line["names"])) - {"as"}
