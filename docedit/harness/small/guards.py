"""Checks on what a small model wrote. Each raises Declined with a reason that the author can act on."""

import re
from collections import Counter

from docedit.checks.losses import citable, find_losses
from docedit.checks.revision import Revision
from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import background
from docedit.harness.small.intent import Action
from docedit.harness.small.passages import Kind, passages
from docedit.harness.small.terms import terms, words
from docedit.markdown.patterns import ADDRESS_OR_LABEL, EMPHASIS, INLINE_CODE
from docedit.markdown.prefixes import ITEM_PREFIX
from docedit.markdown.structure import Structure
from docedit.markdown.tables import cells
from docedit.markdown.tags import HTML_TAG
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.words import QUOTED, word_count

# The loss guard watches facts. These are marks, which it leaves alone.
_MARKUP = re.compile(f"{EMPHASIS}|{HTML_TAG}")
_CHATTER = re.compile(
    r"^(?:sure\b|certainly\b|here(?: is|['’]s| are)\b|i(?:['’]m| am) sorry|i can(?:not|['’]t)|as an ai"
    r"|(?:\w+ )?(?:text|instruction|result):)|</?text>",
    re.IGNORECASE | re.MULTILINE,
)
_WORD_LIMIT = re.compile(r"(\d+) words", re.IGNORECASE)


def check_new_text(new: str, old: str, sources: str) -> None:
    """For text that replaces nothing."""
    _check_is_document_text(old, new)
    if any(address not in sources for address in _addresses(new)):
        raise Declined("The model altered a link or made one up.")


def check_rewrite(action: Action, kind: Kind, old: str, new: str, instruction: str) -> None:
    _check_is_document_text(old, new)
    command = words(instruction)
    grew = len(words(new)) - len(words(old))
    if grew >= len(command) - 1 > 1 and _has_phrase(new, command) and not QUOTED.fullmatch(instruction):
        raise Declined("The model copied the instruction into the text.")
    if kind != "code":
        _check_shape(action, kind, old, new, instruction)
    if action in ("shorten", "style", "translate") or (action == "format" and is_reshaped(kind, new)):
        _check_markup(action, old, new)
    if action == "shorten":
        _check_shortened(old, new, instruction)
    if action in ("shorten", "style") and len(terms(old) & terms(new)) * 6 < min(len(terms(old)), len(terms(new))):
        raise Declined("The model wrote about something else.")
    if action in ("style", "translate") and word_count(new) > 3 * word_count(old) + 10:
        raise Declined("The model wrote far more than was there.")


def is_reshaped(kind: Kind, new: str) -> bool:
    """Whether a passage has become another kind of block, or several."""
    return kind != "code" and [passage.kind for passage in passages(Structure(new))] != [kind]


def check_losses(assignment: Assignment, edit: Edit) -> None:
    """What would be a warning for a capable model's edit declines a small model's."""
    changes = ChangeSet(len(assignment.text), (edit,))
    revision = Revision(
        assignment.document.revised(assignment.text),
        assignment.document.revised(changes.apply(assignment.text)),
        changes,
    )
    # An address or inline code that differs only by words of the instruction, such as a port, was asked for.
    known = set(words(f"{edit.span.of(assignment.text)} {assignment.instruction}"))
    written = _addresses(edit.text) + [code[0] for code in INLINE_CODE.finditer(edit.text)]
    altered = (piece for piece in written if piece not in assignment.text and set(words(piece)) <= known)
    wanted = set(words(assignment.instruction))
    asked = " ".join([assignment.instruction, *(piece for piece in altered if wanted & set(words(piece)))])
    for loss in find_losses([revision], asked, citable(background(assignment)))[0]:
        missing = loss.span.of(assignment.text) if loss.kind == "dropped" else ""
        raise Declined(f"In the model's edit, {loss.message}.", missing)


def _addresses(text: str) -> list[str]:
    found = re.finditer(ADDRESS_OR_LABEL, text)
    return [address.rstrip(".,;") for one in found if (address := one["inline"] or one["angled"] or one["bare"])]


def _check_is_document_text(old: str, new: str) -> None:
    if not new.strip():
        raise Declined("The model wrote nothing.")
    if len(_CHATTER.findall(new)) > len(_CHATTER.findall(old)):
        raise Declined("The model talked about the edit instead of making it.")
    lines = Counter(line for line in new.split("\n") if len(words(line)) > 3)
    if any(count > max(1, old.count(line)) for line, count in lines.items()):
        raise Declined("The model repeated itself.")


def _has_phrase(text: str, phrase: list[str]) -> bool:
    return f" {' '.join(phrase)} " in f" {' '.join(words(text))} "


def _check_shape(action: Action, kind: Kind, old: str, new: str, instruction: str) -> None:
    found = passages(Structure(new))
    kinds = [passage.kind for passage in found]
    for table in (passage.span.of(new) for passage in found if passage.kind == "table"):
        if len({len(cells(row)) for row in table.split("\n")}) > 1:
            raise Declined("The model's table has rows of different lengths.")
    removes_only_marks = action == "remove" and words(old) == words(new)
    if action == "format" or removes_only_marks:
        if "</" in new and "</" not in old and "html" not in instruction.lower():
            raise Declined("The model wrote HTML, not Markdown.")
        return
    may_split = action in ("add", "write", "style") and set(kinds) == {"paragraph"} == {kind}
    if kinds != [kind] and not may_split:
        raise Declined(f"The model changed the shape of the {kind}.")
    keeps_items = kind == "list" and action in ("style", "translate")
    if keeps_items and len(ITEM_PREFIX.findall(old)) != len(ITEM_PREFIX.findall(new)):
        raise Declined("The model changed the number of items in the list.")


def _check_markup(action: Action, old: str, new: str) -> None:
    before, after = ([found[0] for found in _MARKUP.finditer(text)] for text in (old, new))
    # A bold line that becomes a heading has no more need of its marks.
    if action == "format" and before == [old]:
        return
    for markup in before:
        was_reworded = len(after) >= len(before) and markup.strip("*_") not in new
        if markup not in after and not was_reworded:
            raise Declined(f"The model lost the markup of {markup}.", markup)


def _check_shortened(old: str, new: str, instruction: str) -> None:
    limit = _WORD_LIMIT.search(instruction)
    if len(new) > len(old) * 0.9 or (limit and len(new.split()) > int(limit[1])):
        raise Declined("The model did not make it short enough.")
