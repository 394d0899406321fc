"""Which section an instruction means."""

from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import Line
from docedit.harness.small.terms import terms
from docedit.markdown.sections import Section

_MOST_LISTED = 12


def candidates(assignment: Assignment) -> dict[str, Section]:
    """By title, those whose title shares a word with the instruction and is no other section's."""
    wanted = terms(assignment.wish)
    sections = [one for one in assignment.document.structure.sections if one.level and terms(one.title) & wanted]
    titles = [one.title for one in sections]
    if len(set(titles)) < len(titles) or len(titles) > _MOST_LISTED:
        raise Declined("Several sections fit those words. Put the marker in the one you mean, and say “this section”.")
    return dict(zip(titles, sections, strict=True))


def section_meant(assignment: Assignment) -> Section:
    own = assignment.section if assignment.section and assignment.section.level else None
    sections = ({own.title: own} if own else {}) | candidates(assignment)
    title = (
        Line(assignment, "section", list(sections)).pick([*sections, "this", "none"], after="\n")
        if sections
        else "none"
    )
    section = own if title == "this" else sections.get(title)
    if section is None:
        raise Declined("It is not clear which section is meant. Put the marker in it, and say “this section”.")
    return section


def heading_line(section: Section) -> str:
    return f"{'#' * section.level} {section.title}"
