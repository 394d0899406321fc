"""Checks on what a small model wrote. What its instruction did not ask for is taken back.

Where that cannot be done, they raise Declined with a reason that the author can act on.
"""

import re
from collections import Counter
from collections.abc import Sequence

from docedit.checks.losses import citable, find_losses
from docedit.checks.revision import Revision
from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.calls import background
from docedit.harness.small.differences import Attempt, Difference
from docedit.harness.small.intent import Action
from docedit.harness.small.parts import parts, refill
from docedit.harness.small.passages import Kind, passages
from docedit.harness.small.terms import terms, words
from docedit.markdown.patterns import ADDRESS_OR_LABEL, EMPHASIS, INLINE_CODE
from docedit.markdown.prefixes import ITEM_PREFIX
from docedit.markdown.structure import Structure
from docedit.markdown.tables import cells
from docedit.markdown.tags import HTML_TAG
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.words import QUOTED, word_count

# How sure the model must be of a change that shares no word with the instruction.
_SURE = 0.8
# An edit may need a few words of its own, such as the titles of columns.
_MOST_NEW_TERMS = 2
_MARKS = re.compile(r"[*_`~\[\]()<>#|-]")
# The loss guard watches facts. These are marks, which it leaves alone.
_MARKUP = re.compile(f"{EMPHASIS}|{HTML_TAG}")
_CHATTER = re.compile(
    r"^(?:sure\b|certainly\b|here(?: is|['’]s| are)\b|i(?:['’]m| am) sorry|i can(?:not|['’]t)|as an ai"
    r"|(?:\w+ )?(?:text|instruction|result):)|</?text>",
    re.IGNORECASE | re.MULTILINE,
)
_WORD_LIMIT = re.compile(r"(\d+) words", re.IGNORECASE)


def edited(draft: Attempt, action: Action, kind: Kind, instruction: str, background: str) -> str:
    if draft.new == draft.old:
        return draft.old
    match action:
        case "format" if is_reshaped(kind, draft.new):
            return _reshaped(draft, instruction)
        case "remove":
            return _removed(draft, instruction)
        case "format":
            new = _formatted(draft, instruction)
        case "add" | "write":
            new = _without_extras(draft.old, _added(draft), f"{instruction}\n{background}")
        case _:
            new = _changed(draft, kind, f"{instruction}\n{background}")
    for quote in QUOTED.findall(instruction):
        if new != draft.old and quote[1:-1].casefold() not in f"{draft.old}\n{new}".casefold():
            raise Declined(f"The model did not use the words that you gave ({quote}).")
    return new


def reworded(draft: Attempt, quotes: Sequence[str]) -> str:
    """Where the instruction quotes some words and the model simply replaced them, that is all that changes."""
    found = [re.search(re.escape(quote), draft.old, re.IGNORECASE) for quote in quotes]
    quoted = [Span(*match.span()) for match in found if match]
    named = [change for change in draft.differences() if any(span.overlaps(change.old) for span in quoted)]
    is_simple = all(words(change.inserted) and any(span.holds(change.old) for span in quoted) for change in named)
    return draft.keeping(named) if named and is_simple else draft.new


def _reshaped(draft: Attempt, instruction: str) -> str:
    old, new = terms(draft.old), terms(draft.new)
    if len(new - old - terms(instruction)) > _MOST_NEW_TERMS or len(old - new) * 4 > len(old):
        raise Declined("The model changed the words as well as the layout.")
    return draft.new


def _formatted(draft: Attempt, instruction: str) -> str:
    """Marks come in pairs, so they stay or go together."""
    # Alone, the numbers of a list would count as words.
    has_same_words = words(draft.old) == words(draft.new)
    kept = []
    for change in draft.differences():
        if has_same_words or set(words(change.removed)) ^ set(words(change.inserted)) <= set(words(instruction)):
            kept.append(change)
        elif _MARKS.search(change.both_sides):
            raise Declined("The model changed the words as well as their formatting.")
    new = draft.keeping(change for change in kept if change.both_sides.strip(", "))
    # Told to take out one kind of mark, the model may take out all.
    if sum(new.count(mark) < draft.old.count(mark) for mark in ("*", "`", "](")) > 1:
        raise Declined("The model removed more than one kind of formatting. Ask for one kind at a time.")
    return new


def _added(draft: Attempt) -> str:
    kept = []
    for change in draft.differences():
        grows = change.growth > 0
        if grows and terms(change.removed) - terms(change.inserted):
            raise Declined("The model changed existing text instead of only adding to it.")
        # A sentence that grows may need its "and" or its comma in another place.
        if grows or not (terms(change.removed) or terms(change.inserted) or _MARKS.search(change.removed)):
            kept.append(change)
    return draft.keeping(kept)


def _without_extras(old: str, new: str, sources: str) -> str:
    """Having added the item or sentence that it was asked for, the model may go on with one of its own."""
    found = passages(Structure(new))
    spans = parts(new, found[0]) if len(found) == 1 else []
    added = {span: terms(span.of(new)) - terms(old) for span in spans if span.of(new) not in old}
    extras = [span for span, fresh in added.items() if fresh and not fresh & terms(sources)]
    if not 0 < len(extras) < len(added):
        return new
    edit = refill(new, spans, [span for span in spans if span not in extras])
    shorter = new[: edit.start] + edit.text + new[edit.end :]
    return shorter if terms(old) <= terms(shorter) else new


def _removed(draft: Attempt, instruction: str) -> str:
    differences = draft.differences()
    if any(change.new_terms for change in differences if change.growth < 0):
        raise Declined("The model rewrote the text instead of only removing from it.")
    cuts = [change for change in differences if not change.new_terms]
    named = [change for change in cuts if terms(change.removed) & terms(instruction)]
    # A column's cells share no word with its title, so the cuts cannot be judged one by one.
    unnamed = [change for change in cuts if terms(change.removed) and change not in named]
    if not named and unnamed and draft.certainty(unnamed[0]) < _SURE:
        raise Declined("The model was not sure what to remove. Quote a few of its words.")
    new = draft.keeping(cuts)
    # Marks that the model put in are no cut, nor is one small word in place of another.
    is_cut = any(terms(change.removed) - terms(change.inserted) or not words(change.inserted) for change in cuts)
    return new if is_cut and len(new) < len(draft.old) else draft.old


def _changed(draft: Attempt, kind: Kind, sources: str) -> str:
    differences, asked = draft.differences(), terms(sources)
    for change in differences:
        lost = terms(change.removed) - terms(draft.new) - asked
        if kind != "heading" and len(lost) > len(terms(change.inserted)) + 2:
            raise Declined(f"The model removed words that you did not ask about (“{change.removed.strip()}”).")
        if kind != "code" and len(terms(change.inserted) - terms(draft.old) - asked) > _MOST_NEW_TERMS:
            raise Declined(f"The model wrote words that you did not give (“{change.inserted.strip()}”).")
    if kind == "paragraph" and draft.old.endswith(".") and draft.new.startswith(draft.old):
        raise Declined("The model added a sentence and changed nothing. Say which words, and what they should be.")
    named = [change for change in differences if _is_named(change, asked, sources)]
    if named and kind != "code":
        return draft.keeping(named)
    unnamed = (change for change in reversed(differences) if change not in named and change.inserted.strip())
    if any(draft.certainty(change) < _SURE for change in unnamed):
        raise Declined("The model was not sure what to change. Say which words, and what they should be.")
    return draft.new


def _is_named(change: Difference, asked: set[str], sources: str) -> bool:
    if touched := change.changed_terms:
        return bool(touched & asked)
    # Small words stand in any instruction, so here both sides have to.
    both = {*words(change.removed), *words(change.inserted)}
    return bool(words(change.removed) and words(change.inserted)) and both <= set(words(sources))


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
