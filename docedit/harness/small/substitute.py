"""Putting some words in the place of others, where the instruction holds both."""

import re
from collections.abc import Iterator
from itertools import product

from rapidfuzz import fuzz

from docedit.harness.small.assignment import Assignment, Declined, Result, Unclear, replacement
from docedit.harness.small.calls import Line
from docedit.harness.small.intent import Intent
from docedit.harness.small.passages import target
from docedit.harness.small.rewrite import rewrite
from docedit.harness.small.terms import is_spelt_alike, terms
from docedit.markdown.prose import Prose
from docedit.text.changeset import Edit, Span
from docedit.text.words import QUOTED, UNSPACED, splits_word

_ARROW = r"[-=]+>|→|(?<=\w)/(?=\w)"
# The old words stand before these, or after those that are named `back`.
_LINK = re.compile(
    rf"\s*(?P<arrow>{_ARROW})\s*|,? (?:to|with|into|for|(?:but )?(?:it )?should (?:be|read|say)"
    r"|(?P<back>not|instead of|rather than)) "
)
_PIECE = re.compile(rf"{QUOTED.pattern}|\w+(?:['’.-]\w+)*")
_MOST_WORDS = 3
_IDENTIFIER = re.compile(r"\w_\w|[a-z][A-Z]")
_TERM_PIECE = re.compile(rf"[{UNSPACED}]|[^\s\"“”„«»`{UNSPACED}]+")
_MOST_PIECES = 5


def given(assignment: Assignment, intent: Intent, is_local: bool) -> Result | None:
    """To the letter. None unless it gives words of the marker's passage or, if not `is_local`, of the document."""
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
                edits.append(Edit(*place, _capital(new) if starts_sentence else new))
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
        alike = readings if is_plain else [pair for pair in meant if is_spelt_alike(*pair)]
        yield quoted or sorted(alike, key=lambda pair: -fuzz.ratio(*pair))[:1]


def _places(assignment: Assignment, passage: Span, old: str) -> list[Span]:
    """Those in prose, if there are any. The first letter may be a capital."""
    rest = re.escape(old[1:]).replace("\\ ", r"[\s>]+")
    pattern = re.compile(rf"(?<!\w)[{re.escape(old[0] + old[0].upper())}]{rest}(?!\w|[.'’]\w)")
    places = [Span(*match.span()) for match in pattern.finditer(assignment.text, *passage)]
    prose = Prose(assignment.document.structure)
    return [place for place in places if not prose.why_not(place)] or places


def rename(assignment: Assignment, intent: Intent) -> Result:
    """Replace a term everywhere. The model only picks the two terms out of the instruction.

    Without a marker, an instruction may also be a change to one passage that merely looks like this.
    """
    phrases, text = _phrases(assignment.instruction), assignment.text.casefold()
    present = [phrase for phrase in phrases if phrase.casefold() in text and _starts(text, phrase.casefold())]
    if not present or len(phrases) < 2:
        raise Declined("None of the instruction's words occurs in the document. Put a marker next to the passage.")
    line = Line(assignment, "rename")
    old = line.pick(phrases, ' "', '" becomes')
    new = line.pick([phrase for phrase in phrases if phrase != old], ' "', '"')
    reach, _ = line.label(("plain", "code", "except"))
    if intent.extent != "everywhere" and (old not in present or not _is_only_about(assignment.instruction, old, new)):
        return rewrite(assignment, intent)
    if reach == "except":
        raise Declined("A small model can replace a term everywhere or in one passage, but not with exceptions.")
    if old not in present:
        raise Declined(f"“{old}” does not occur in the document.")
    if _starts(new, old) and _starts(assignment.text, new):
        raise Declined(f"“{new}” is already in the document, and replacing the “{old}” within it would garble it.")
    in_code = reach == "code" or bool(_IDENTIFIER.search(old))
    forms = {old: new}
    if old.islower() and not _IDENTIFIER.search(old):
        if not (old.endswith(("s", "x", "y", "h")) or new.endswith(("s", "x", "y", "h"))):
            forms[old + "s"] = new + "s"
        forms |= {_capital(form): _capital(other) for form, other in forms.items()}
    operations = [
        {"op": "replace_all", "find": form, "content": other, "in_code": in_code}
        for form, other in forms.items()
        if any(in_code or not assignment.document.structure.in_code(at) for at in _starts(assignment.text, form))
    ]
    if not operations:
        raise Declined(f"“{old}” occurs only in code. Say “in the code too” to replace it there.")
    return Result(f"Replaced “{old}” with “{new}” everywhere.", operations)


def _phrases(instruction: str) -> list[str]:
    """Every short run of the instruction's words. The two terms are among them."""
    pieces = list(_TERM_PIECE.finditer(instruction))
    runs = (
        instruction[first.start() : last.end()]
        for at, first in enumerate(pieces)
        for last in pieces[at:][:_MOST_PIECES]
    )
    trimmed = (run.strip("'‘’,.;:!?()") for run in runs if not re.search(r'["“”`\n]', run))
    return [phrase for phrase in dict.fromkeys(trimmed) if phrase]


def _is_only_about(instruction: str, old: str, new: str) -> bool:
    """As in "rename A to B", where no word but the verb narrows it down."""
    return len(terms(instruction) - terms(f"{old} {new}")) <= 1


def _starts(text: str, term: str) -> list[int]:
    """Where it stands as whole words."""
    found = re.finditer(re.escape(term), text)
    return [
        match.start() for match in found if not (splits_word(text, match.start()) or splits_word(text, match.end()))
    ]


def _capital(term: str) -> str:
    return term[:1].upper() + term[1:]
