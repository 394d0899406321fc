"""What "remember" and "ultra remember" add to an edit's memories."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from docedit.harness.request import estimate_tokens, prompt
from docedit.memory.db.store import Store
from docedit.memory.recall.notes import Budget, Note, is_stale
from docedit.memory.recall.search import turn_scores
from docedit.memory.sessions.conversations import history_of
from docedit.memory.terms import abridged, stems
from docedit.memory.tiers.medium import DISMISSED, medium_page, render_medium
from docedit.memory.tiers.page import without_stamp
from docedit.text.words import one_line

_MOST_PASSAGES = 12
_LONGEST_PASSAGE = 700
_LEAD_IN = 150


def add_tiers(store: Store, budget: Budget, instructions: Sequence[str], queries: Sequence[str]) -> None:
    """Transcripts are searched for each of `queries`. The medium tier gets the room that is then left."""
    for done, query in enumerate(queries):
        share = budget.left * 3 // 4 // (len(queries) - done)
        budget.fill(islice(_passages(store, query), _MOST_PASSAGES), share)
    budget.fill(_medium(store, stems(" ".join(instructions)), budget.left))


def _passages(store: Store, query: str) -> Iterator[Note]:
    """Neither what was taken back, nor what states a fact that has been replaced."""
    seen = set()
    for turn in turn_scores(store, query):
        said = _around(turn.text, stems(query))
        if said not in seen and not turn.withdrawn and not is_stale(store, said):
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
    page = medium_page(store)
    own = set(page.own_lines)
    text, _, dismissed = without_stamp(render_medium(store, page, history_of(store))).partition(DISMISSED)
    lines = [line for line in text.splitlines() if line.strip()]
    lines += (line for line in dismissed.splitlines() if line in own)
    frame = prompt("memory/recalled-medium.md")
    room -= Note("medium", frame).tokens
    kept = []
    for place, line in sorted(enumerate(lines), key=lambda pair: (pair[1] not in own, -len(wanted & stems(pair[1])))):
        if (tokens := estimate_tokens(f"{line}\n")) <= room:
            kept.append(place)
            room -= tokens
    if kept and (own or any(line.startswith("- ") for line in lines)):
        yield Note("medium", frame.format(lines="\n".join(lines[place] for place in sorted(kept))))
