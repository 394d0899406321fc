"""Chooses what a model is reminded of. Every fact goes if all fit; only beyond that are they ranked."""

import heapq
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.task import HOTWORD
from docedit.memory.db.store import Store
from docedit.memory.items import queries as item_queries
from docedit.memory.items import vault
from docedit.memory.items.conflicts import conflicts_among
from docedit.memory.items.model import GENERAL, REPOSITORY, Item
from docedit.memory.learn import proposals
from docedit.memory.recall.search import close_in_meaning, turn_scores
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.model import USER
from docedit.memory.terms import abridged, coverage, listed_stems, stems, subject_terms, terms
from docedit.text.words import one_line, stem

_MOST_INSTRUCTIONS = 20
_BEST_MATCHES = 8
_MOST_OF_A_CATEGORY = 40
# How much of an instruction's subject a fact must cover for the search to end there.
_ANSWERS = 0.6
_LONG_NOTE_TOKENS = 50
# For the colon and the line break that go with each note.
_FRAME_TOKENS = 2

# For the user's earlier words.
_MOST_EARLIER = 2
_LONGEST_EARLIER = 600
_ON_THE_SUBJECT = 0.6
_RESTATES = 0.5
# How much of an instruction's subject a fact must cover to bear on it.
_TOUCHES = 0.3
# These occur in instructions on any subject.
_FILLER = "add change fill fix give let make mention need put say use write"
_EDITING = f"""{_FILLER}
above below better bit bold bullet check clear clearer concise correct delete document draft edit expand explain file
formal grammar heading improve insert intro line list little longer move new one paragraph part remove rename rephrase
replace reword rewrite section sentence short shorten shorter simplify spelling summarise summarize table text tighten
title tone translate two typo update word
"""

# For the passages that "ultra remember" finds.
_MOST_PASSAGES = 12
_LONGEST_PASSAGE = 700
_LEAD_IN = 150


class Note(NamedTuple):
    id: str
    text: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.id + self.text) + _FRAME_TOKENS


class _Budget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens
        self.notes: dict[str, Note] = {}

    def fill(self, notes: Iterable[Note], most: int | None = None) -> None:
        """Take each note that still fits, in order, spending no more than `most` tokens."""
        reserved = 0 if most is None else max(0, self.left - most)
        for note in notes:
            if note.id not in self.notes and note.tokens <= self.left - reserved:
                self.notes[note.id] = note
                self.left -= note.tokens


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
    budget = _Budget(tokens)
    stated_here, corrections = _pending_for(store, file)
    budget.fill(stated_here)
    pending = len(budget.notes)
    left_out = _add_facts(store, budget, instructions, budget.left // 2 if hotwords else budget.left, corrections)
    facts = [note.text for note in budget.notes.values()]
    if hotwords:
        _add_tiers(store, budget, instructions, [found.string[found.end() :] for found in hotwords if found[1]])
    else:
        for instruction in instructions:
            budget.fill(_earlier_words(store, instruction, facts))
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
    store: Store, budget: _Budget, instructions: Sequence[str], share: int, corrections: Mapping[str, str]
) -> int:
    """Returns how many were left out. If they do not all fit, they get no more than their `share` of the budget."""
    leading = _leading(store, budget.left)
    notes = _notes(leading, corrections)
    if sum(note.tokens for note in notes.values()) <= budget.left:
        budget.fill(notes.values())
        return 0
    matches = _matches(store, instructions)
    notes = _notes([*matches, *leading], corrections)
    chosen = _Budget(share)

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
    ranked = heapq.merge(*map(item_queries.current, store.with_vault()), key=item_queries.rank)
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
    wanted = _instruction_terms(instruction)
    found = item_queries.matching(store, wanted)
    if wanted and not any(coverage(wanted, item.text) >= _ANSWERS for _, item in found):
        found += close_in_meaning(store, instruction)
    asked = set(map(stem, wanted))
    for category in item_queries.category_counts(store):
        if category != GENERAL and set() < stems(category) <= asked:
            found += [(1.0, item) for item in item_queries.strongest(store, category, _MOST_OF_A_CATEGORY)]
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


def _instruction_terms(instruction: str) -> list[str]:
    return [term for term in terms(instruction) if stem(term) not in listed_stems(_FILLER)]


def _earlier_words(store: Store, instruction: str, facts: list[str]) -> Iterator[Note]:
    """A last resort, for an instruction that no fact bears on.

    Nobody has approved these words, so they must be on the very subject, and add something to it.
    """
    # One such as "fix the typos" has no subject, which shows without loading the stemmer.
    if len(set(terms(instruction)).difference(_EDITING.split())) < 2:
        return
    wanted = _instruction_terms(instruction)
    subject = [term for term in wanted if stem(term) not in listed_stems(_EDITING)]
    if len(set(subject)) < 2 or any(coverage(wanted, fact) >= _TOUCHES for fact in reversed(facts)):
        return
    known = listed_stems(_EDITING) | set(map(stem, wanted))
    found: dict[str, session_queries.IndexedTurn] = {}
    for turn, _ in session_queries.matching_turns(store, subject, limit=30):
        if turn.speaker != USER or turn.withdrawn or len(turn.text) > _LONGEST_EARLIER or stems(turn.text) <= known:
            continue
        said = one_line(f"{session_queries.question_before(store, turn)} {turn.text}")
        if (
            coverage(subject, said) > _ON_THE_SUBJECT
            and not session_queries.is_cited(store, turn)
            and not _is_stale(store, said)
        ):
            found.setdefault(said, turn)
    for said in sorted(found, key=lambda said: found[said].started, reverse=True)[:_MOST_EARLIER]:
        turn = found[said]
        text = prompt("memory/recalled-session.md").format(day=turn.started[:10], words=said)
        yield Note(f"{turn.session}#{turn.number}", text)


def _is_stale(store: Store, said: str) -> bool:
    """Whether the words state a fact that has since expired, or been superseded or archived."""
    similar = (item for _, item in item_queries.matching(store, terms(said), retired=True))
    return any(item.state != "active" and coverage(subject_terms(item.text), said) >= _RESTATES for item in similar)


def _add_tiers(store: Store, budget: _Budget, instructions: Sequence[str], queries: Sequence[str]) -> None:
    """For "remember", the medium tier. First, for "ultra remember", transcripts are searched for each of `queries`."""
    for done, query in enumerate(queries):
        share = budget.left * 3 // 4 // (len(queries) - done)
        budget.fill(islice(_passages(store, query), _MOST_PASSAGES), share)
    budget.fill(_medium(store, stems(" ".join(instructions)), budget.left))


def _passages(store: Store, query: str) -> Iterator[Note]:
    """Neither what was taken back, nor what states a fact that has been replaced."""
    seen = set()
    for turn in turn_scores(store, query):
        said = _around(turn.text, stems(query))
        if said not in seen and not turn.withdrawn and not _is_stale(store, said):
            seen.add(said)
            frame = prompt("memory/recalled-transcript.md")
            text = frame.format(day=turn.started[:10], speaker=abridged(turn.speaker, 40), words=said)
            yield Note(f"{turn.session}#{turn.number}", text)


def _around(text: str, wanted: set[str]) -> str:
    """Of a long turn, the stretch that holds most of the words."""
    if len(text) <= _LONGEST_PASSAGE:
        return one_line(text)
    starts = range(0, len(text), _LEAD_IN * 2)
    best = max(starts, key=lambda start: len(wanted & stems(text[start : start + _LONGEST_PASSAGE - _LEAD_IN])))
    stretch = text[max(0, best - _LEAD_IN // 2) :]
    return abridged(re.sub(r"^\S{0,30}\s", "… ", stretch, count=1) if best else stretch, _LONGEST_PASSAGE)


def _medium(store: Store, wanted: set[str], room: int) -> Iterator[Note]:
    """If it does not all fit: the person's own lines, then those on the subject, then the first."""
    # Slow to load, and few edits have a hotword.
    from docedit.memory.tiers.medium import lines_to_recall

    lines, own = lines_to_recall(store)
    frame = prompt("memory/recalled-medium.md")
    room -= Note("medium", frame).tokens
    kept = []
    for place, line in sorted(enumerate(lines), key=lambda pair: (pair[1] not in own, -len(wanted & stems(pair[1])))):
        if (tokens := estimate_tokens(f"{line}\n")) <= room:
            kept.append(place)
            room -= tokens
    if kept and (own or any(line.startswith("- ") for line in lines)):
        yield Note("medium", frame.format(lines="\n".join(lines[place] for place in sorted(kept))))
