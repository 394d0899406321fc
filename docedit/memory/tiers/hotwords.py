"""What "remember" and "ultra remember" add to an edit's memories."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from docedit.harness.request import estimate_tokens, prompt
from docedit.memory import turns
from docedit.memory.outline import abridged
from docedit.memory.recall import Recalled, cost, is_stale, pack
from docedit.memory.store import Store
from docedit.memory.terms import stem, stems, terms
from docedit.memory.tiers.medium import DISMISSED, medium_page
from docedit.memory.tiers.page import without_stamp
from docedit.memory.tiers.refresh import refresh_tiers

_MOST_PASSAGES = 12
_LONGEST_PASSAGE = 700
_LEAD_IN = 150


def with_tiers(
    store: Store, items: list[Recalled], instructions: Sequence[str], queries: Sequence[str], budget: int
) -> list[Recalled]:
    """Transcripts are searched for each of `queries`. The medium tier gets the room that is then left."""
    refresh_tiers(store)
    chosen = {memory.id: memory for memory in items}
    for number, query in enumerate(queries, 1):
        spent = sum(map(cost, chosen.values()))
        share = (budget - spent) * 3 // 4 // (len(queries) - number + 1)
        pack(chosen, islice(_passages(store, query), _MOST_PASSAGES), spent + share)
    room = budget - sum(map(cost, chosen.values()))
    return [*chosen.values(), *_medium(store, stems(" ".join(instructions)), room)]


def _passages(store: Store, query: str) -> Iterator[Recalled]:
    """Neither what was taken back, nor what states a fact that was forgotten or has been replaced."""
    wanted = set(map(stem, terms(query)))
    seen = set()
    for turn in turns.by_words(store, query):
        words = _around(turn.text, wanted)
        is_forgotten = turn.number in turns.forgotten_in(store, turn.session)
        if words not in seen and not (turn.withdrawn or is_forgotten or is_stale(store, words)):
            seen.add(words)
            text = prompt("memory/recalled-transcript.md")
            said = text.format(day=turn.started[:10], speaker=abridged(turn.speaker, 40), words=words)
            yield Recalled(f"{turn.session}#{turn.number}", said)


def _around(text: str, wanted: set[str]) -> str:
    """Of a long turn, the stretch that holds most of the words."""
    if len(text) <= _LONGEST_PASSAGE:
        return " ".join(text.split())
    starts = range(0, len(text), _LEAD_IN * 2)
    best = max(starts, key=lambda start: len(wanted & stems(text[start : start + _LONGEST_PASSAGE - _LEAD_IN])))
    stretch = text[max(0, best - _LEAD_IN // 2) :]
    return abridged(re.sub(r"^\S{0,30}\s", "… ", stretch, count=1) if best else stretch, _LONGEST_PASSAGE)


def _medium(store: Store, wanted: set[str], room: int) -> Iterator[Recalled]:
    """If it does not all fit: the person's own lines, then those on the subject, then the first."""
    page = medium_page(store)
    own = set(page.own_lines)
    text, _, dismissed = without_stamp(page.raw).partition(DISMISSED)
    lines = [line for line in text.splitlines() if line.strip()]
    lines += (line for line in dismissed.splitlines() if line in own)
    frame = prompt("memory/recalled-medium.md")
    room -= cost(Recalled("medium", frame))
    kept = []
    for place, line in sorted(enumerate(lines), key=lambda pair: (pair[1] not in own, -len(wanted & stems(pair[1])))):
        if (tokens := estimate_tokens(f"{line}\n")) <= room:
            kept.append(place)
            room -= tokens
    if kept and (own or any(line.startswith("- ") for line in lines)):
        yield Recalled("medium", frame.format(lines="\n".join(lines[place] for place in sorted(kept))))
