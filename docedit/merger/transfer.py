"""Moves a section, or other text, from one page to another."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.revision import Revision
from docedit.markdown.anchors import headings
from docedit.markdown.belongings import belongings, extent, joined_definitions, lost_variables
from docedit.markdown.document import Document
from docedit.markdown.lists import with_bullet
from docedit.markdown.patterns import TITLE_FIELD
from docedit.markdown.prefixes import with_prefix, without_prefix
from docedit.markdown.sections import Section, at_level
from docedit.markdown.structure import Structure
from docedit.markdown.tidy import removal
from docedit.merger.locate.locator import Search
from docedit.merger.operations import Operation
from docedit.merger.place import moves, sections
from docedit.merger.place.moves import Move
from docedit.merger.place.placer import Placement, Placer
from docedit.merger.problems import Refusal
from docedit.merger.rules import Rules
from docedit.merger.validate import new_damage, trespasses
from docedit.text.changeset import ChangeSet, Edit, Span, edited
from docedit.text.source import line_end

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
    moved = edited(span.of(source.text), map(source.edit_from_clean, inner), span.start)

    spare = list(map(source.span_from_clean, along.spare))
    if along.staying:
        kept = Edit(*span, with_prefix(joined_definitions(along.staying), move.old_prefix))
        leaving = ChangeSet.of(source.text, [kept])
        leaving = leaving.compose(removal(leaving.apply(source.text), map(leaving.map_inner, spare)))
    else:
        leaving = removal(source.text, [span, *spare])
    renumbered = (source.edit_from_clean(edit) for edit in left_list if not move.source.holds(edit.span))
    leaving = ChangeSet.of(source.text, [*leaving.edits, *renumbered])

    arrival = _arrival(destination, move, moved.strip("\n"), joined_definitions(along.copies), "\n".join(along.imports))
    arriving = ChangeSet.of(destination.text, [*arrival, *map(destination.edit_from_clean, joined_list)])
    joins = [] if "\n\n" in move.separator else [destination.span_from_clean(move.neighbour)]
    problems = (
        _problems(source, leaving, operation, rules[0], [span, *spare]),
        _problems(destination, arriving, operation, rules[1], joins),
    )
    for name in lost_variables(source.structure, move.source, destination.structure):
        message = f"the moved text uses {name} from the front matter of its old page; copy that to this one"
        problems[1].append(Diagnostic("front matter", message, "warning"))
    return Transfer(leaving, arriving, source.lines.number(span.start), how, problems)


def _locate(source: Placer, destination: Placer, operation: Operation) -> tuple[Move, int | None, str]:
    """The move, the level for its highest heading if that is to change, and how its source matched."""
    structure, into = source.document.structure, destination.document.structure
    search, everywhere = source.search(operation, approximate=True), Search(Span(0, len(into.text)))
    if not operation.heading:
        span, match = source.range(operation, search)
        if operation.anchor:
            anchor = destination.whole_quote(operation.anchor, everywhere).span
            return moves.move_text(structure, span, anchor, operation.position, into), None, match.how
        # Without an anchor, only what it takes from the source is of use.
        move = moves.move_text(structure, span, span, "after")
        at_end = Move(move.source, (), _last_block(into), "after", "\n\n", move.old_prefix)
        return at_end._replace(items=move.items, old_list=move.old_list), _level_at_end(into), match.how
    section, how = sections.find_section(structure, operation.heading, search)
    sections.check_undisputed(structure, section)
    span = Span(extent(structure, section).start, section.blocks[-1].end)
    move = Move(span, (), _last_block(into), "after", "\n\n", structure.prefix_of(section.blocks[0]))
    if not operation.anchor:
        return move, _level_at_end(into), how
    neighbour, _ = sections.find_section(into, operation.anchor, everywhere)
    sections.check_undisputed(into, neighbour)
    is_under_title = operation.position == "after" and _is_title(into, neighbour)
    prefix = into.prefix_of(neighbour.blocks[0])
    move = move._replace(neighbour=extent(into, neighbour), side=operation.position, new_prefix=prefix)
    return move, neighbour.level + is_under_title, how


def _last_block(structure: Structure) -> Span:
    """The footnotes and definitions at the foot of a page stay there."""
    blocks = list(structure.root.children)
    while len(blocks) > 1 and blocks[-1].kind in ("definition", "footnote"):
        blocks.pop()
    if blocks and not blocks[-1].closed:
        raise Refusal("ambiguous", "the page that it goes to ends in a fence or comment that is never closed")
    end = len(structure.text.rstrip())
    return blocks[-1].span if blocks else Span(end, end)


def _is_title(structure: Structure, section: Section) -> bool:
    return [other for other in structure.sections if other.level == 1] == [section]


def _level_at_end(structure: Structure) -> int:
    """That of the page's main sections. In a page without a title, what arrives becomes the title."""
    titled = [section for section in structure.sections if section.heading]
    if titled:
        highest = min(titled, key=lambda section: section.level)
        return highest.level + _is_title(structure, highest)
    return 2 if TITLE_FIELD.search(structure.front_matter) else 1


def _fitted_headings(structure: Structure, span: Span, level: int | None) -> Iterator[Edit]:
    inside = [heading for heading in headings(structure) if span.holds(heading.span)]
    shift = level - min(heading.level for heading in inside) if inside and level else 0
    for heading in inside if shift else ():
        if heading.level + shift > 6:
            raise Refusal("conflict", "a heading in it would go below level 6; move it higher up", heading.span)
        yield at_level(structure.text, heading, heading.level + shift)


def _with_markers(document: Document, clean: Span, is_section: bool) -> Span:
    """In `text`. A section also takes the markers at its edges, since they speak of it."""
    span = document.span_from_clean(clean)
    for marker in document.markers_of_sections(clean) if is_section else ():
        span = span.covering(document.extent(marker))
    return span


def _renumbering(source: Structure, destination: Structure, move: Move) -> tuple[list[Edit], list[Edit]]:
    leaving, arriving = list[Edit](), list[Edit]()
    for _, item, bullet in moves.renumbering(source, [move]) if move.items else ():
        if move.new_list and item in move.new_list.children:
            arriving += with_bullet(destination, item, bullet)
        else:
            leaving += with_bullet(source, item, bullet)
    return leaving, arriving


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
        for marker in destination.markers_near(Span(position, position)):
            position = line_end(text, marker.span.end)
    yield Edit(position, position, move.written(moved))
    if copies:
        yield Edit(max(end, position), max(end, position), "\n\n" + copies)


def _problems(
    document: Document, changes: ChangeSet, operation: Operation, rules: Rules, named: list[Span]
) -> list[Diagnostic]:
    forbidden = trespasses(document, rules, [Placement(operation, changes.edits, Span(0, 0))])
    found = new_damage(Revision(document, document.after(changes), changes, named), rules.project)
    # Its markers are the author's own.
    damage = (problem for problem in found if problem.kind != "new marker")
    return [*forbidden, *(replace(problem, changes=(operation.number,)) for problem in damage)]
