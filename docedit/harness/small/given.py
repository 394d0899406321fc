"""An instruction that gives both the old words and the new is carried out to the letter, without a rewrite."""

import re
from collections.abc import Iterator
from itertools import product

from rapidfuzz import fuzz

from docedit.harness.small.assignment import Assignment, Result, Unclear, replacement
from docedit.harness.small.intent import Intent
from docedit.harness.small.passages import target
from docedit.harness.small.terms import is_respelling, terms
from docedit.markdown.prose import Prose
from docedit.text.changeset import Edit, Span
from docedit.text.words import QUOTED

_ARROW = r"[-=]+>|→|(?<=\w)/(?=\w)"
# The old words stand before these, or after those that are named `back`.
_LINK = re.compile(
    rf"\s*(?P<arrow>{_ARROW})\s*|,? (?:to|with|into|for|(?:but )?(?:it )?should (?:be|read|say)"
    r"|(?P<back>not|instead of|rather than)) "
)
_PIECE = re.compile(rf"{QUOTED.pattern}|\w+(?:['’.-]\w+)*")
_MOST_WORDS = 3


def given(assignment: Assignment, intent: Intent, is_local: bool) -> Result | None:
    """None if the instruction gives no such words for the marker's passage or, unless it `is_local`, the document."""
    pairs = list(_pairs(assignment.instruction, intent.action == "proofread"))
    if not any(pairs):
        return None
    try:
        whole = None if is_local else Span(0, len(assignment.text))
        passage = assignment.task.selection or whole or target(assignment, intent).span
    except Unclear:
        return None
    edits: list[Edit] = []
    said = []
    for readings in pairs:
        old, new = next(((old, new) for old, new in readings if _places(assignment, passage, old)), ("", ""))
        places = _places(assignment, passage, old) if old else []
        # Which of several uses of a small word is wrong is for the model to say.
        if len(places) > 1 and not terms(old):
            return None
        if places and not any(place.overlaps(edit.span) for place in places for edit in edits):
            said.append(f"“{old}” with “{new}”")
            for place in places:
                starts_sentence = assignment.text[place.start].isupper() and old[0].islower()
                edits.append(Edit(*place, new[0].upper() + new[1:] if starts_sentence else new))
    return Result(f"Replaced {', '.join(said)}.", [replacement(assignment.text, *edits)]) if edits else None


def _pairs(instruction: str, is_typo: bool) -> Iterator[list[tuple[str, str]]]:
    """For each link between words, what the old and the new ones may be, the likeliest first.

    In "port -> 8080" the first word names what is to change. So words count only if they are quoted or spelt alike,
    or if an arrow joins them in a note about a typo.
    """
    for link in _LINK.finditer(instruction):
        before, after = instruction[: link.start()], instruction[link.end() :]
        left = [before[piece.start() :] for piece in _PIECE.finditer(before)][-_MOST_WORDS:]
        right = [after[: piece.end()] for piece in _PIECE.finditer(after)][:_MOST_WORDS]
        readings = [(new, old) if link["back"] else (old, new) for old, new in product(left, right) if old != new]
        quoted = [(old[1:-1], new[1:-1]) for old, new in readings if QUOTED.fullmatch(old) and QUOTED.fullmatch(new)]
        is_plain = is_typo and link["arrow"] not in (None, "/")
        # "10 to 18" may be a range, and "3/4" a fraction.
        meant = (pair for pair in readings if any(term.isalpha() for term in terms(" ".join(pair))))
        alike = readings if is_plain else [pair for pair in meant if is_respelling(*pair)]
        yield quoted or sorted(alike, key=lambda pair: -fuzz.ratio(*pair))[:1]


def _places(assignment: Assignment, passage: Span, old: str) -> list[Span]:
    """Those in prose, if there are any. The first letter may be a capital."""
    rest = re.escape(old[1:]).replace("\\ ", r"[\s>]+")
    pattern = re.compile(rf"(?<!\w)[{re.escape(old[0] + old[0].upper())}]{rest}(?!\w|[.'’]\w)")
    places = [Span(*match.span()) for match in pattern.finditer(assignment.text, *passage)]
    prose = Prose(assignment.document.structure)
    return [place for place in places if not prose.why_not(place)] or places
