"""Chooses what a model is reminded of. Every fact goes if all fit; only beyond that are they ranked."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from docedit.harness.request import prompt
from docedit.harness.task import HOTWORD
from docedit.memory.db.store import Store
from docedit.memory.items import queries, vault
from docedit.memory.items.conflicts import conflicts_among
from docedit.memory.items.model import GENERAL, REPOSITORY, Item
from docedit.memory.learn import proposals
from docedit.memory.recall.notes import Budget, Note, coverage, earlier_words, instruction_terms
from docedit.memory.recall.search import close_in_meaning
from docedit.memory.sessions import queries as session_queries
from docedit.memory.terms import stems
from docedit.text.words import one_line, stem

_MOST_INSTRUCTIONS = 20
_BEST_MATCHES = 8
_MOST_OF_A_CATEGORY = 40
# How much of an instruction's subject a fact must cover for the search to end there.
_ANSWERS = 0.6
_LONG_NOTE_TOKENS = 50


class Recalled(NamedTuple):
    notes: list[Note]
    # How many facts did not fit in the budget.
    left_out: int = 0
    # How many of the notes are proposals that await approval.
    pending: int = 0
    # The ids of the facts that went with a correction that awaits approval.
    corrected: tuple[str, ...] = ()


def recall(store: Store, instructions: Sequence[str], tokens: int, file: str = "") -> Recalled:
    hotwords = [found for instruction in instructions if (found := HOTWORD.match(instruction))]
    instructions = list(dict.fromkeys(HOTWORD.sub("", instruction) for instruction in instructions))
    instructions = instructions[:_MOST_INSTRUCTIONS]
    budget = Budget(tokens)
    stated_here, corrections = _pending_for(store, file)
    budget.fill(stated_here)
    pending = len(budget.notes)
    left_out = _add_facts(store, budget, instructions, budget.left // 2 if hotwords else budget.left, corrections)
    facts = [note.text for note in budget.notes.values()]
    if hotwords:
        # Slow to load, and few edits have a hotword.
        from docedit.memory.recall.hotwords import add_tiers

        add_tiers(store, budget, instructions, [found.string[found.end() :] for found in hotwords if found[1]])
    else:
        for instruction in instructions:
            budget.fill(earlier_words(store, instruction, facts))
    corrected = tuple(item_id for item_id in corrections if item_id in budget.notes)
    return Recalled(list(budget.notes.values()), left_out, pending, corrected)


def _pending_for(store: Store, file: str) -> tuple[list[Note], dict[str, str]]:
    """What the user has said, and not taken back, holds in two places before they approve it.

    Returns what they said while editing this file, and their latest correction of each fact, by its id.
    """
    if not proposals.count(store):
        return [], {}
    # Slow to load, and needed only while a proposal waits.
    from docedit.memory.items.service import contradicted_by

    waiting = {number: item for number, item in proposals.waiting(store).items() if item.state == "active"}
    standing = [said for said in session_queries.statements(store) if said.proposal in waiting and not said.withdrawn]
    here = dict.fromkeys(said.proposal for said in standing if file and said.file == file)
    corrections = {}
    last_said = {said.proposal: said.time for said in standing}
    for number in sorted(last_said, key=last_said.__getitem__):
        for fact in contradicted_by(store, waiting[number]):
            if fact.stated < last_said[number]:
                corrections[fact.id] = waiting[number].text
    frame = prompt("memory/recalled-pending.md")
    return [Note(f"pending-{number}", frame.format(text=waiting[number].text)) for number in here], corrections


def _add_facts(
    store: Store, budget: Budget, instructions: Sequence[str], share: int, corrections: Mapping[str, str]
) -> int:
    """Returns how many were left out. If they do not all fit, they get no more than their `share` of the budget."""
    leading = _leading(store, budget.left)
    notes = _notes(leading, corrections)
    if sum(note.tokens for note in notes.values()) <= budget.left:
        budget.fill(notes.values())
        return 0
    matches = _matches(store, instructions)
    notes = _notes([*matches, *leading], corrections)
    chosen = Budget(share)

    def take(items: Iterable[Item], most: int | None = None) -> None:
        chosen.fill((notes[item.id] for item in items), most)

    rules = [item for item in dict.fromkeys([*matches, *leading]) if item.standing]
    if sum(notes[rule.id].tokens for rule in rules) > share:
        # Rules that cannot all go anyway must not crowd out the facts that this edit is about.
        take(rules, share // 2)
        take(matches[: _BEST_MATCHES * len(instructions)])
    take([*rules, *matches, *leading])
    budget.fill(chosen.notes.values())
    return vault.count_current(store) - len(chosen.notes)


def _leading(store: Store, tokens: int) -> list[Item]:
    """Every current fact if they may all fit. Otherwise, enough of the first in rank to fill the budget."""
    ranked = heapq.merge(*map(queries.current, store.with_vault()), key=queries.rank)
    leading, counted = [], 0
    for item in vault.not_overridden(store, ranked):
        leading.append(item)
        # A long fact counts for little, since it may be passed over for several short ones.
        counted += min(Note(item.id, one_line(item.text)).tokens, _LONG_NOTE_TOKENS)
        if counted > tokens + _LONG_NOTE_TOKENS * 4:
            break
    return leading


def _matches(store: Store, instructions: Sequence[str]) -> list[Item]:
    """The facts that bear on the instructions, the best first."""
    scores: dict[Item, float] = {}
    for memory in store.with_vault():
        for instruction in instructions:
            for relevance, item in _bearing_on(memory, instruction):
                scores[item] = max(scores.get(item, 0), relevance * item.weight)
    return list(vault.not_overridden(store, sorted(scores, key=lambda item: -scores[item])))


def _bearing_on(store: Store, instruction: str) -> list[tuple[float, Item]]:
    wanted = instruction_terms(instruction)
    found = queries.matching(store, wanted)
    if wanted and not any(coverage(wanted, item.text) >= _ANSWERS for _, item in found):
        found += close_in_meaning(store, instruction)
    asked = set(map(stem, wanted))
    for category in queries.category_names(store):
        if category != GENERAL and set() < stems(category) <= asked:
            found += [(1.0, item) for item in queries.strongest(store, category, _MOST_OF_A_CATEGORY)]
    return found


def _notes(items: Sequence[Item], corrections: Mapping[str, str]) -> dict[str, Note]:
    by_id = {item.id: item for item in items}
    newer = {}
    for old, new in conflicts_among(by_id.values()):
        # A date in a stranger's file must not overrule the user.
        if old.vault == new.vault and (new.source != REPOSITORY or old.source == REPOSITORY):
            newer[old.id] = new.id
    notes = {}
    for item in by_id.values():
        text = one_line(item.text)
        if item.source == REPOSITORY:
            text = prompt("memory/recalled-unreviewed.md").format(text=text)
        if item.valid_until:
            text = prompt("memory/recalled-until.md").format(text=text, day=item.valid_until)
        if item.id in newer:
            text = prompt("memory/recalled-doubted.md").format(text=text, newer=newer[item.id])
        if item.id in corrections:
            text = prompt("memory/recalled-corrected.md").format(text=text, correction=corrections[item.id])
        notes[item.id] = Note(item.id, text)
    return notes
