"""Replacing a term everywhere. The model only picks the two terms out of the instruction."""

import re

from docedit.harness.small.assignment import Assignment, Declined, Result
from docedit.harness.small.calls import Line
from docedit.harness.small.intent import Intent
from docedit.harness.small.rewrite import rewrite
from docedit.harness.small.terms import terms
from docedit.text.words import UNSPACED, splits_word

_IDENTIFIER = re.compile(r"\w_\w|[a-z][A-Z]")
_PIECE = re.compile(rf"[{UNSPACED}]|[^\s\"“”„«»`{UNSPACED}]+")
_MOST_PIECES = 5


def rename(assignment: Assignment, intent: Intent) -> Result:
    """Without a marker, an instruction may also be a change to one passage that merely looks like this."""
    phrases, text = _phrases(assignment.instruction), assignment.text.casefold()
    present = [phrase for phrase in phrases if phrase.casefold() in text and _places(text, phrase.casefold())]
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
    if _places(new, old) and _places(assignment.text, new):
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
        if any(in_code or not assignment.document.structure.in_code(at) for at in _places(assignment.text, form))
    ]
    if not operations:
        raise Declined(f"“{old}” occurs only in code. Say “in the code too” to replace it there.")
    return Result(f"Replaced “{old}” with “{new}” everywhere.", operations)


def _phrases(instruction: str) -> list[str]:
    """Every short run of the instruction's words. The two terms are among them."""
    pieces = list(_PIECE.finditer(instruction))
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


def _places(text: str, term: str) -> list[int]:
    found = re.finditer(re.escape(term), text)
    return [
        match.start() for match in found if not (splits_word(text, match.start()) or splits_word(text, match.end()))
    ]


def _capital(term: str) -> str:
    return term[:1].upper() + term[1:]
