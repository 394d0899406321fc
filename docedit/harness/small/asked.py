"""Keeps only those parts of an edit that its instruction asked for. Whatever else the model changed is taken back."""

import re
from collections.abc import Sequence

from docedit.harness.small.assignment import QUOTED, Declined
from docedit.harness.small.differences import Difference, Rewrite
from docedit.harness.small.guards import is_reshaped
from docedit.harness.small.intent import Action
from docedit.harness.small.parts import parts, refill
from docedit.harness.small.passages import Kind, passages
from docedit.harness.small.terms import terms, words
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span

# How sure the model must be of a change that shares no word with the instruction.
_SURE = 0.8
# An edit may need a few words of its own, such as the titles of columns.
_MOST_NEW_TERMS = 2
_MARKS = re.compile(r"[*_`~\[\]()<>#|-]")


def edited(draft: Rewrite, action: Action, kind: Kind, wish: str, background: str) -> str:
    if draft.new == draft.old:
        return draft.old
    match action:
        case "format" if is_reshaped(kind, draft.new):
            return _reshaped(draft, wish)
        case "remove":
            return _removed(draft, wish)
        case "format":
            new = _formatted(draft, wish)
        case "add" | "write":
            new = _without_extras(draft.old, _added(draft), f"{wish}\n{background}")
        case _:
            new = _changed(draft, kind, f"{wish}\n{background}")
    for quote in QUOTED.findall(wish):
        if new != draft.old and quote[1:-1].casefold() not in f"{draft.old}\n{new}".casefold():
            raise Declined(f"The model did not use the words that you gave ({quote}).")
    return new


def reworded(draft: Rewrite, quotes: Sequence[str]) -> str:
    """Where the instruction quotes some words and the model simply replaced them, that is all that changes."""
    found = [re.search(re.escape(quote), draft.old, re.IGNORECASE) for quote in quotes]
    quoted = [Span(*one.span()) for one in found if one]
    named = [one for one in draft.differences() if any(span.overlaps(one.old) for span in quoted)]
    is_simple = all(words(one.come) and any(span.holds(one.old) for span in quoted) for one in named)
    return draft.keeping(named) if named and is_simple else draft.new


def _reshaped(draft: Rewrite, wish: str) -> str:
    old, new = terms(draft.old), terms(draft.new)
    if len(new - old - terms(wish)) > _MOST_NEW_TERMS or len(old - new) * 4 > len(old):
        raise Declined("The model changed the words as well as the layout.")
    return draft.new


def _formatted(draft: Rewrite, wish: str) -> str:
    """Marks come in pairs, so they stay or go together."""
    # Alone, the numbers of a list would count as words.
    has_same_words = words(draft.old) == words(draft.new)
    kept = []
    for one in draft.differences():
        if has_same_words or set(words(one.gone)) ^ set(words(one.come)) <= set(words(wish)):
            kept.append(one)
        elif _MARKS.search(one.gone + one.come):
            raise Declined("The model changed the words as well as their formatting.")
    new = draft.keeping(one for one in kept if (one.gone + one.come).strip(", "))
    # Told to take out one kind of mark, the model may take out all.
    if sum(new.count(mark) < draft.old.count(mark) for mark in ("*", "`", "](")) > 1:
        raise Declined("The model removed more than one kind of formatting. Ask for one kind at a time.")
    return new


def _added(draft: Rewrite) -> str:
    kept = []
    for one in draft.differences():
        grows = len(words(one.come)) > len(words(one.gone))
        if grows and terms(one.gone) - terms(one.come):
            raise Declined("The model changed existing text instead of only adding to it.")
        # A sentence that grows may need its "and" or its comma in another place.
        if grows or not (terms(one.gone) or terms(one.come) or _MARKS.search(one.gone)):
            kept.append(one)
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


def _removed(draft: Rewrite, wish: str) -> str:
    differences = draft.differences()
    if any(terms(one.come) - terms(one.gone) for one in differences if len(words(one.gone)) > len(words(one.come))):
        raise Declined("The model rewrote the text instead of only removing from it.")
    cuts = [one for one in differences if not terms(one.come) - terms(one.gone)]
    named = [one for one in cuts if terms(one.gone) & terms(wish)]
    # A column's cells share no word with its title, so the cuts cannot be judged one by one.
    unnamed = [one for one in cuts if terms(one.gone) and one not in named]
    if not named and unnamed and draft.certainty(unnamed[0]) < _SURE:
        raise Declined("The model was not sure what to remove. Quote a few of its words.")
    new = draft.keeping(cuts)
    # Marks that the model put in are no cut.
    return new if len(new) < len(draft.old) else draft.old


def _changed(draft: Rewrite, kind: Kind, sources: str) -> str:
    differences, asked = draft.differences(), terms(sources)
    for one in differences:
        if kind != "heading" and len(terms(one.gone) - terms(draft.new) - asked) > len(terms(one.come)) + 2:
            raise Declined(f"The model removed words that you did not ask about (“{one.gone.strip()}”).")
        if kind != "code" and len(terms(one.come) - terms(draft.old) - asked) > _MOST_NEW_TERMS:
            raise Declined(f"The model wrote words that you did not give (“{one.come.strip()}”).")
    if kind == "paragraph" and draft.old.endswith(".") and draft.new.startswith(draft.old):
        raise Declined("The model added a sentence and changed nothing. Say which words, and what they should be.")
    named = [one for one in differences if _is_named(one, asked, sources)]
    if named and kind != "code":
        return draft.keeping(named)
    if any(draft.certainty(one) < _SURE for one in reversed(differences) if one not in named and one.come.strip()):
        raise Declined("The model was not sure what to change. Say which words, and what they should be.")
    return draft.new


def _is_named(difference: Difference, asked: set[str], sources: str) -> bool:
    if touched := terms(difference.gone) ^ terms(difference.come):
        return bool(touched & asked)
    # Small words stand in any instruction, so here both sides have to.
    both = {*words(difference.gone), *words(difference.come)}
    return bool(words(difference.gone) and words(difference.come)) and both <= set(words(sources))
