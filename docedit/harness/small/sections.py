"""Which section an instruction means."""

import re

from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import Line
from docedit.harness.small.terms import terms
from docedit.markdown.sections import Section

_MOST_LISTED = 12
_POINTS_HERE = re.compile(r"\bthis (?:\w+ )?(?:section|chapter|part)\b", re.IGNORECASE)
_UNCLEAR = "It is not clear which section is meant. Put the marker in it, and say only “this section”."


def candidates(assignment: Assignment) -> dict[str, Section]:
    """By title, those whose title shares a word with the instruction and is no other section's."""
    wanted = terms(assignment.wish)
    sections = [one for one in assignment.document.structure.sections if one.level and terms(one.title) & wanted]
    titles = [one.title for one in sections]
    if len(set(titles)) < len(titles) or len(titles) > _MOST_LISTED:
        raise Declined("Several sections fit those words. Put the marker in the one you mean, and say “this section”.")
    return dict(zip(titles, sections, strict=True))


def named_in_full(assignment: Assignment) -> list[Section]:
    wanted = terms(assignment.wish)
    return [one for one in assignment.document.structure.sections if one.level and set() < terms(one.title) <= wanted]


def section_meant(assignment: Assignment) -> Section:
    """The model copies a title out of the instruction. If it finds none, the marker's own section is meant."""
    own = assignment.section if assignment.section and assignment.section.level else None
    title = terms(Line(assignment, "section").rest())
    if not title:
        if own is None or any(one != own for one in named_in_full(assignment)):
            raise Declined(_UNCLEAR)
        return own
    fitting = [one for one in candidates(assignment).values() if title <= terms(one.title)]
    fitting = [one for one in fitting if title == terms(one.title)] or fitting
    if len(fitting) != 1 or (fitting[0] != own and _POINTS_HERE.search(assignment.wish)):
        raise Declined(_UNCLEAR)
    return fitting[0]


def heading_line(section: Section) -> str:
    return f"{'#' * section.level} {section.title}"
