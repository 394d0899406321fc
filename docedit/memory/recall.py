"""Chooses what a model is reminded of: summaries first, then items, then sessions, each only if still needed."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from docedit.harness.request import estimate_tokens, prompt
from docedit.memory import catalog, turns, vaults
from docedit.memory.index import sync_items, sync_sessions
from docedit.memory.item import GENERAL, Item
from docedit.memory.likeness import RESTATES, share_within
from docedit.memory.search import close_in_meaning
from docedit.memory.sessions import USER
from docedit.memory.store import Store
from docedit.memory.summaries import LEADING, refresh_summaries
from docedit.memory.terms import stem, stems, terms

_MOST_STYLE_RULES = 100
_MOST_INSTRUCTIONS = 20
_ITEMS_PER_INSTRUCTION = 8
_PASSAGES_PER_INSTRUCTION = 2
_LONGEST_PASSAGE = 600
_ENOUGH = 0.6
# For the colon and line break that go with each memory.
_FRAME_TOKENS = 2
# These occur in instructions on any subject.
_FILLER = "add change fill fix give let make mention need put say use write"
_EDITING = """
above below better bit bold bullet check clear clearer concise correct delete document draft edit expand explain file
formal grammar heading improve insert intro line list little longer move new one paragraph part remove rename rephrase
replace reword rewrite section sentence short shorten shorter simplify spelling summarise summarize table text tighten
title tone translate two typo update word
"""


class Recalled(NamedTuple):
    id: str
    text: str


class Candidates(NamedTuple):
    """What one memory, a project's or a vault's, has to offer."""

    style: list[Item]
    scores: dict[Item, float]
    # The terms of each instruction that no item answers.
    unanswered: list[list[str]]


def candidates(store: Store, instructions: Sequence[str]) -> Candidates:
    if sync_items(store):
        refresh_summaries(store)
    offered = Candidates(catalog.standing_rules(store, _MOST_STYLE_RULES), {}, [])
    filler = stems(_FILLER)
    for instruction in list(dict.fromkeys(instructions))[:_MOST_INSTRUCTIONS]:
        wanted = [term for term in terms(instruction) if stem(term) not in filler]
        found = _bearing_on(store, instruction, wanted)
        for relevance, item in found:
            offered.scores[item] = max(offered.scores.get(item, 0), relevance * item.weight)
        if not any(_coverage(wanted, item.text) >= _ENOUGH / 2 for _, item in found):
            offered.unanswered.append(wanted)
    return offered


def with_vault(own: Candidates, vault: Path, theirs: Candidates) -> Candidates:
    style = vaults.not_among(theirs.style, own.style)
    scores = {vaults.shared(vault, item): theirs.scores[item] for item in vaults.not_among(theirs.scores, own.scores)}
    return Candidates(
        [*own.style, *(vaults.shared(vault, item) for item in style)],
        own.scores | scores,
        [wanted for wanted in own.unanswered if wanted in theirs.unanswered],
    )


def chosen_from(store: Store, offered: Candidates, budget: int) -> list[Recalled]:
    style, scores, unanswered = offered
    relevant = sorted(scores, key=lambda item: -scores[item])
    doubted = {old: item.id for item in (*style, *relevant) for old in item.conflicts_with}
    chosen: dict[str, Recalled] = {}
    # Style rules go with every edit, but may not crowd out what this one is about.
    for items, limit in ((style, budget // 2), (relevant, budget), (style, budget)):
        pack(chosen, (_worded(item, doubted) for item in items), limit)
    for wanted in unanswered:
        pack(chosen, _passages(store, wanted), budget)
    return list(chosen.values())


def cost(memory: Recalled) -> int:
    return estimate_tokens(memory.id + memory.text) + _FRAME_TOKENS


def _bearing_on(store: Store, instruction: str, wanted: list[str]) -> list[tuple[float, Item]]:
    asked = set(map(stem, wanted))
    named = [name for name in catalog.category_names(store) if name != GENERAL and set() < stems(name) <= asked]
    summarised = [(1.0, item) for name in named for item in catalog.strongest(store, name, LEADING)]
    if summarised and _coverage(wanted, " ".join([*named, *(item.text for _, item in summarised)])) == 1:
        return summarised
    found = catalog.matching(store, wanted)
    if wanted and not any(_coverage(wanted, item.text) >= _ENOUGH for _, item in found):
        found += close_in_meaning(store, instruction)
    return summarised + sorted(found, key=lambda pair: -pair[0] * pair[1].weight)[:_ITEMS_PER_INSTRUCTION]


def _coverage(wanted: list[str], text: str) -> float:
    asked = set(map(stem, wanted))
    return len(asked & stems(text)) / len(asked) if asked else 1


def _worded(item: Item, doubted: dict[str, str]) -> Recalled:
    text = " ".join(item.text.split())
    if item.valid_until:
        text = prompt("memory/recalled-until.md").format(text=text, day=item.valid_until)
    if item.id in doubted:
        text = prompt("memory/recalled-doubted.md").format(text=text, newer=doubted[item.id])
    return Recalled(item.id, text)


def _passages(store: Store, wanted: list[str]) -> Iterator[Recalled]:
    """Nobody has approved these words, so they must be on the very subject, and add something to it."""
    editing = stems(f"{_EDITING} {_FILLER}")
    subject = [term for term in wanted if stem(term) not in editing]
    if len(set(subject)) < 2:
        return
    sync_sessions(store)
    known = editing | set(map(stem, wanted))
    found: dict[str, turns.Turn] = {}
    for turn, _ in turns.holding(store, subject, limit=30):
        if turn.speaker != USER or turn.withdrawn or len(turn.text) > _LONGEST_PASSAGE or stems(turn.text) <= known:
            continue
        before = turns.turn_before(store, turn)
        is_answer = before and before.speaker != USER and before.text.rstrip().endswith(("?", "？"))
        words = " ".join(f"{before.text if before and is_answer else ''} {turn.text}".split())
        if _coverage(subject, words) > _ENOUGH and not turns.is_cited(store, turn) and not is_stale(store, words):
            found.setdefault(words, turn)
    for words in sorted(found, key=lambda words: found[words].started, reverse=True)[:_PASSAGES_PER_INSTRUCTION]:
        turn = found[words]
        text = prompt("memory/recalled-session.md").format(day=turn.started[:10], words=words)
        yield Recalled(f"{turn.session}#{turn.number}", text)


def is_stale(store: Store, words: str) -> bool:
    """Whether the words state a fact that has since expired, or been superseded or archived."""
    similar = (item for _, item in catalog.matching(store, terms(words), retired=True))
    return any(item.state != "active" and share_within(item.text, words) >= RESTATES for item in similar)


def pack(chosen: dict[str, Recalled], candidates: Iterable[Recalled], limit: int) -> None:
    room = limit - sum(map(cost, chosen.values()))
    for memory in candidates:
        if memory.id not in chosen and cost(memory) <= room:
            chosen[memory.id] = memory
            room -= cost(memory)
