"""The footnotes, definitions and imports that some text uses: which go with it, and which the page still needs."""

import re
from collections.abc import Iterator
from itertools import count, groupby
from typing import NamedTuple

from docedit.markdown.links import Definition, Reference, definitions, label_key, references
from docedit.markdown.patterns import DEFINITION_OF_ABSOLUTE_ADDRESS, LINK_TO_OWN_PAGE
from docedit.markdown.prefixes import without_prefix
from docedit.markdown.sections import Section
from docedit.markdown.structure import Structure
from docedit.markdown.tidy import removal
from docedit.text.changeset import ChangeSet, Edit, Span, edited, holder_of, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start

_IMPORT = lazy_regex(r"^import (?P<names>[\w*{}, \n]{1,500}) from .*", re.MULTILINE)
_USE = lazy_regex(r"[<{]\s*([A-Za-z_]\w*)")


class Belongings(NamedTuple):
    """Spans and edits are over the page that the text leaves."""

    # To make within the text: new labels, and the removal of definitions that do not go along.
    edits: list[Edit]
    # Definitions from outside the text, to put after it.
    copies: list[str]
    # Definitions outside the text that nothing uses once it is gone.
    spare: list[Span]
    # Definitions and imports inside it that the page still needs.
    staying: list[str]
    # To put at the top of the page that it goes to.
    imports: list[str]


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
        own, other = going[label], known[label].span.of(destination.text)
        if own.is_abbreviation or _means_the_same(own.span.of(text), other, same_folder):
            del going[label]
        else:
            new = _free_label(own.label_span.of(text), taken, numbers)
            taken.add(label_key(new))
            new_labels[label] = new
            relabelled.append(Edit(*own.label_span, new))
    relabelling = ChangeSet.of(text, [*relabelled, *_relabelled(text, uses, new_labels)])

    def within(region: Span) -> list[Edit]:
        return [edit for edit in relabelling.near(region) if region.holds(edit.span)]

    def copied(region: Span, edits: list[Edit]) -> str:
        own = edited(region.of(text), edits, region.start)
        return without_prefix(own, text[line_start(text, region.start) : region.start])

    imports, left, shared = _imports_for(source, span, destination)
    left = sorted(left + [definition.span for definition in inside if definition.label not in going])
    shared += _shared_definitions(source, span)
    removed = removal(span.of(text), (part.shifted(-span.start) for part in left)).edits
    renamed = (edit for edit in within(span) if not holder_of(edit.span, left))
    outside = sorted(definition.span for definition in going.values() if not span.holds(definition.span))
    unneeded = _used(first, uses, [span], text).keys() - needed.keys()
    return Belongings(
        edits=[*(edit.shifted(span.start) for edit in removed), *renamed],
        copies=[copied(region, within(region)) for region in outside],
        spare=sorted(first[label].span for label in unneeded if not span.holds(first[label].span)),
        staying=[copied(region, []) for region in shared],
        imports=imports,
    )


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
    untried = numbers.setdefault(stem, count(2))
    return next(new for number in untried if label_key(new := f"{stem}{number}") not in taken)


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


def _imports_for(source: Structure, span: Span, destination: Structure) -> tuple[list[str], list[Span], list[Span]]:
    """MDX's imports: those to add, those in `span` that do not go along, and those in it that its page still needs.

    A page that imports a name twice does not build.
    """
    text, present = source.text, {name for _, names in _imports(destination) for name in names}
    used, used_elsewhere = (set(_USE.findall(part)) for part in (span.of(text), text[: span.start] + text[span.end :]))
    added, left, staying = [], [], []
    for line, names in _imports(source):
        is_inside = span.holds(own := Span(*line.span()))
        if names & used - present and (names & present or not is_inside):
            added.append(_import_without(line, present) if names & present else line[0])
        if is_inside and names & present:
            left.append(own)
        if is_inside and names & used_elsewhere:
            staying.append(own)
    return added, left, staying


def _import_without(line: re.Match[str], present: set[str]) -> str:
    default, named = (
        ", ".join(name.strip() for name in part.split(",") if name.strip() and name.split()[-1] not in present)
        for part in line["names"].replace("}", "").partition("{")[::2]
    )
    return line[0].replace(line["names"], ", ".join(filter(None, (default, named and f"{{ {named} }}"))), 1)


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


def extent(structure: Structure, section: Section) -> Span:
    """With a comment right above it, and without the definitions at its end that are the whole page's."""
    blocks, text = list(section.blocks), structure.text
    start = blocks[0].start
    for above in reversed(section.siblings[: section.first]):
        if above.kind != "comment" or text.count("\n", above.end, start) > 1 or "docedit:" in above.span.of(text):
            break
        start = above.start
    end = blocks[-1].end
    while blocks[-1].kind in ("definition", "footnote", "comment"):
        blocks.pop()
    is_last = not text[section.span.end :].strip()
    if blocks[-1].end < end and (is_last or _shared_definitions(structure, section.span)):
        end = blocks[-1].end
    return Span(start, end)


def still_needed(structure: Structure, span: Span, content: str, prefix: str) -> str:
    """The definitions in `span` that are not its own, without `prefix`."""
    text, pieces, end = structure.text, [], None
    for kept in _shared_definitions(structure, span, content):
        start = line_start(text, kept.start)
        own_prefix = text[start : kept.start]
        indent = own_prefix.removeprefix(prefix)
        indent = indent if indent in (" ", "  ", "   ") else ""
        pieces.append("" if end is None else "\n" if start == end + 1 else "\n\n")
        pieces.append(indent + without_prefix(kept.of(text), own_prefix.removesuffix(indent)))
        end = kept.end
    return "".join(pieces)


def _shared_definitions(structure: Structure, span: Span, content: str = "") -> list[Span]:
    """Those in `span`, but for the ones that only `span` uses or that `content` defines anew."""
    text, new = structure.text, Structure(content, structure.suffix)
    redefined = {definition.label for definition in definitions(new)}
    inside = [found for found in definitions(structure) if span.holds(found.span) and found.label not in redefined]
    labels = {definition.label for definition in inside}
    uses = list(references(structure, labels)) if labels else []
    needed = labels - {use.label for use in uses if span.holds(use.span)}
    needed |= {use.label for use in (*references(new, labels), *(use for use in uses if not span.holds(use.span)))}
    for found in inside:
        if found.is_abbreviation and not _is_used_elsewhere(structure, found.label_span.of(text), span, content):
            needed.discard(found.label)
    while True:
        kept = joined(definition.span for definition in inside if definition.label in needed)
        # A footnote that stays may use a link definition.
        more = {use.label for use in uses if use.label not in needed and holder_of(use.span, kept)}
        if not more:
            break
        needed |= more
    return kept


def _is_used_elsewhere(structure: Structure, abbreviation: str, span: Span, content: str) -> bool:
    uses = (found.start() for found in re.finditer(re.escape(abbreviation), structure.text))
    return abbreviation in content or any(
        not span.start <= use < span.end and not structure.in_code(use) for use in uses
    )


def joined_definitions(written: list[str]) -> str:
    """One-line definitions of one kind stand line by line. A footnote would swallow a line of another kind."""
    runs = groupby(written, key=lambda text: (text.startswith("[^"), text[0], "\n" in text and text))
    return "\n\n".join("\n".join(run) for _, run in runs)
