"""Moves a section, or other text, from one page to another."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.revision import Revision
from docedit.markdown.anchors import headings
from docedit.markdown.blocks import Block
from docedit.markdown.document import Document
from docedit.markdown.prefixes import with_prefix, without_prefix
from docedit.markdown.sections import Section
from docedit.markdown.structure import Structure
from docedit.markdown.tidy import removal
from docedit.merger.locate.locator import Search
from docedit.merger.operations import Operation
from docedit.merger.place import moves, sections
from docedit.merger.place.belongings import belongings, lost_variables, needed_imports
from docedit.merger.place.limits import trespasses
from docedit.merger.place.lists import with_bullet
from docedit.merger.place.moves import Move
from docedit.merger.place.placer import Placement, Placer
from docedit.merger.problems import Refusal
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

_TITLE_FIELD = lazy_regex(r"^title *[:=]", re.MULTILINE)
_ANYWHERE = Rules()


class Transfer(NamedTuple):
    # Over the source's `text`, and over the destination's.
    leaving: ChangeSet
    arriving: ChangeSet
    # Where it stood, and how its heading or quote matched.
    line: int
    how: str
    # What the rules forbid and what is damaged, in the source and in the destination.
    problems: tuple[list[Diagnostic], list[Diagnostic]]


def transfer(
    source: Document,
    destination: Document,
    operation: Operation,
    same_folder: bool = False,
    rules: tuple[Rules, Rules] = (_ANYWHERE, _ANYWHERE),
) -> Transfer:
    """Carry out a `move` or `move_section` whose anchor is in `destination`. An empty anchor is its end.

    The text takes along its markers, and the footnotes, definitions and imports that it uses. Those that the source
    still needs stay there too. Its headings get the levels of their new place. Its relative links are left as they
    are: `engine.follow.follow_links` sees from the two edits where they came from, and rewrites them.

    Raises Refusal if the text or the anchor is not found.
    """
    move, level, how = _locate(Placer(source, rules[0]), Placer(destination, rules[1]), operation)
    span = _with_markers(source, move.source, is_section=bool(operation.heading))
    along = belongings(source.structure, move.source, destination.structure, same_folder)
    left_list, joined_list = _renumbering(source.structure, destination.structure, move)
    inner = [*along.edits, *_fitted_headings(source.structure, move.source, level)]
    inner += (edit for edit in left_list if move.source.holds(edit.span))
    moved = span.of(source.text)
    moved = ChangeSet.of(moved, (source.edit_from_clean(edit).shifted(-span.start) for edit in inner)).apply(moved)

    gone = [span, *map(source.span_from_clean, along.spare)]
    if along.staying:
        kept = Edit(*span, with_prefix(_joined(along.staying), move.old_prefix))
        leaving = ChangeSet.of(source.text, [kept])
        gone = [leaving.map_inner(piece) for piece in gone[1:]]
        leaving = leaving.compose(removal(leaving.apply(source.text), gone))
    else:
        leaving = removal(source.text, sorted(gone))
    renumbered = (source.edit_from_clean(edit) for edit in left_list if not move.source.holds(edit.span))
    leaving = ChangeSet.of(source.text, [*leaving.edits, *renumbered])

    imports = needed_imports(source.structure, move.source, destination.structure)
    arrival = _arrival(destination, move, moved.strip("\n"), _joined(along.copies), "\n".join(imports))
    arriving = ChangeSet.of(destination.text, [*arrival, *map(destination.edit_from_clean, joined_list)])
    joins = [] if "\n\n" in move.separator else [destination.span_from_clean(move.neighbour)]
    problems = (
        _problems(source, leaving, operation, rules[0], [span, *map(source.span_from_clean, along.spare)]),
        _problems(destination, arriving, operation, rules[1], joins),
    )
    for name in lost_variables(source.structure, move.source, destination.structure):
        message = f"the moved text uses {name} from the front matter of its old page; copy that to this one"
        problems[1].append(Diagnostic("front matter", message, "warning"))
    return Transfer(leaving, arriving, source.lines.number(span.start), how, problems)


def _locate(source: Placer, destination: Placer, operation: Operation) -> tuple[Move, int | None, str]:
    """The move, the level for its highest heading if that is to change, and how its source matched."""
    structure, into = source.document.structure, destination.document.structure
    search, everywhere = source.search(operation, approximate=True), Search(Span(0, len(into.text)), None, True)
    end = Span(len(into.text.rstrip()), len(into.text.rstrip()))
    if not operation.heading:
        span, match = source.range(operation, search)
        if operation.anchor:
            anchor = destination.whole_quote(operation.anchor, everywhere).span
            return moves.move_text(structure, span, anchor, operation.position, into), None, match.how
        # Without an anchor, only what it takes from the source is of use.
        move = moves.move_text(structure, span, span, "after")
        move = Move(
            move.source, (), _last_block(into, end), "after", "\n\n", move.old_prefix, "", move.items, move.old_list
        )
        return move, _level_at_end(into), match.how
    section, how = sections.find_section(structure, operation.heading, search)
    sections.check_undisputed(structure, section)
    span = Span(moves.extent(structure, section).start, section.blocks[-1].end)
    move = Move(span, (), _last_block(into, end), "after", "\n\n", structure.prefix_of(section.blocks[0]))
    if not operation.anchor:
        return move, _level_at_end(into), how
    neighbour, _ = sections.find_section(into, operation.anchor, everywhere)
    sections.check_undisputed(into, neighbour)
    is_under_title = operation.position == "after" and _is_title(into, neighbour)
    prefix = into.prefix_of(neighbour.blocks[0])
    move = replace(move, neighbour=moves.extent(into, neighbour), side=operation.position, new_prefix=prefix)
    return move, neighbour.level + is_under_title, how


def _last_block(structure: Structure, end: Span) -> Span:
    """The footnotes and definitions at the foot of a page stay there."""
    blocks = list(structure.root.children)
    while len(blocks) > 1 and blocks[-1].kind in ("definition", "footnote"):
        blocks.pop()
    if blocks and not blocks[-1].closed:
        raise Refusal("ambiguous", "the page that it goes to ends in a fence or comment that is never closed")
    return blocks[-1].span if blocks else end


def _is_title(structure: Structure, section: Section) -> bool:
    return [other for other in structure.sections if other.level == 1] == [section]


def _level_at_end(structure: Structure) -> int:
    """That of the page's main sections. In a page without a title, what arrives becomes the title."""
    titled = [section for section in structure.sections if section.heading]
    if titled:
        highest = min(titled, key=lambda section: section.level)
        return highest.level + _is_title(structure, highest)
    return 2 if _TITLE_FIELD.search(structure.front_matter) else 1


def _fitted_headings(structure: Structure, span: Span, level: int | None) -> Iterator[Edit]:
    inside = [heading for heading in headings(structure) if span.holds(heading.span)]
    shift = level - min(heading.level for heading in inside) if inside and level else 0
    for heading in inside if shift else ():
        if heading.level + shift > 6:
            raise Refusal("conflict", "a heading in it would go below level 6; move it higher up", heading.span)
        yield _at_level(structure.text, heading, heading.level + shift)


def _at_level(text: str, heading: Block, level: int) -> Edit:
    if "\n" not in heading.span.of(text):
        return Edit(heading.start, heading.start + heading.level, "#" * level)
    if level > 2:
        return Edit(*heading.span, f"{'#' * level} {' '.join(heading.name.split())}")
    underline = Span(line_start(text, heading.end), heading.end)
    return Edit(*underline, re.sub("[=-]", "=-"[level - 1], underline.of(text)))


def _with_markers(document: Document, clean: Span, is_section: bool) -> Span:
    """In `text`. A section also takes the markers at its edges, since they speak of it."""
    span = document.span_from_clean(clean)
    for marker in document.markers if is_section else ():
        heading = document.section_of(marker).heading
        if heading and clean.holds(heading.span):
            extent = document.extent(marker)
            span = Span(min(span.start, extent.start), max(span.end, extent.end))
    return span


def _renumbering(source: Structure, destination: Structure, move: Move) -> tuple[list[Edit], list[Edit]]:
    leaving, arriving = list[Edit](), list[Edit]()
    for _, item, bullet in moves.renumbering(source, [move]) if move.items else ():
        if move.new_list and item in move.new_list.children:
            arriving += with_bullet(destination, item, bullet)
        else:
            leaving += with_bullet(source, item, bullet)
    return leaving, arriving


def _joined(definitions: list[str]) -> str:
    """One-line definitions of one kind stand line by line. A footnote would swallow a line of another kind."""
    runs = groupby(
        definitions,
        key=lambda definition: (definition.startswith("[^"), definition[0], "\n" in definition and definition),
    )
    return "\n\n".join("\n".join(run) for _, run in runs)


def _arrival(destination: Document, move: Move, moved: str, copies: str, imports: str) -> Iterator[Edit]:
    """Imports go to the top of the page, and definitions to its foot."""
    text, structure = destination.text, destination.structure
    end = len(text.rstrip("\n"))
    if not destination.clean.strip():
        blocks = "\n\n".join(filter(None, (imports, without_prefix(moved, move.old_prefix), copies)))
        yield Edit(end, len(text), "\n\n" * bool(end) + blocks + "\n")
        return
    first = structure.root.children[0]
    if imports and first.kind == "front matter":
        yield Edit(first.end, first.end, "\n\n" + imports)
    elif imports:
        yield Edit(0, 0, imports + "\n\n")
    position = destination.span_from_clean(move.neighbour)[move.side == "after"]
    if "\n" in move.separator and move.side == "after":
        # A marker at the end of that line stays on it.
        position = line_end(text, position)
        position = max(
            [
                position,
                *(line_end(text, marker.span.end) for marker in destination.markers_near(Span(position, position))),
            ]
        )
    yield Edit(position, position, move.written(moved))
    if copies:
        yield Edit(max(end, position), max(end, position), "\n\n" + copies)


def _problems(
    document: Document, changes: ChangeSet, operation: Operation, rules: Rules, named: list[Span]
) -> list[Diagnostic]:
    forbidden = trespasses(document, rules, [Placement(operation, changes.edits, Span(0, 0))])
    result = document.revised(document.source.to_raw(changes).apply(document.source.raw))
    found = new_damage(Revision(document, result, changes, named), rules.project)
    # Its markers are the author's own.
    damage = (problem for problem in found if problem.kind != "new marker")
    return [*forbidden, *(replace(problem, changes=(operation.number,)) for problem in damage)]
