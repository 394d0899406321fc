"""The patterns that were found, and the user's verdict on each."""

import json
import re
import unicodedata
from collections import Counter

from docedit.errors import DoceditError, UsageError
from docedit.memory.db import refusals
from docedit.memory.db.store import Store
from docedit.memory.items import queries as item_queries
from docedit.memory.items import service as item_service
from docedit.memory.learn import proposals
from docedit.memory.patterns.detection import are_the_same, detect
from docedit.memory.patterns.model import SAYINGS, Pattern, Sighting, Status
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.conversations import conversations
from docedit.memory.terms import denies, has_phrase, terms, words

_MOST_OFFERED_OF_A_KIND = 5
_MOST_KEPT_OF_A_KIND = 15
_FOR_ALL: dict[str, Status] = {"y": "active", "yes": "active", "n": "deferred", "no": "deferred"}


def when_seen(store: Store, pattern: Pattern) -> dict[str, str]:
    """When each of its sessions began, by id, for those that are still here."""
    return {name: found.started for name in pattern.sessions for found in conversations(store, name)}


def decide(store: Store, pattern: Pattern, status: Status) -> item_service.Saved | None:
    """The verdict holds for the pattern as the user saw it. Returns the memory that an applied one became."""
    saved = item_service.add(store, pattern.item) if status == "active" else None
    unsettled = [entry for entry in stored(store) if entry.status in ("pending", "deferred")]
    store.take_rows("patterns", "id", [entry.id for entry in unsettled if are_the_same(entry, pattern)])
    _save(store, pattern._replace(status=status, memory=saved.item.id if saved else ""))
    return saved


def restore(store: Store, entry_id: int) -> Pattern:
    """Take back a dismissal. The pattern is offered again whenever the latest sessions show it."""
    for entry in stored(store):
        if entry.id == entry_id and entry.status in ("deferred", "dismissed"):
            store.take_rows("patterns", "id", [entry.id])
            session_queries.set_behind(store, "patterns", True)
            return entry
    raise DoceditError(f"No dismissed pattern has the id {entry_id}. `docedit memory patterns --all` lists them.")


def pending(store: Store) -> list[Pattern]:
    """Those to offer now, the longest waiting first."""
    found = _found(store)
    cited = session_queries.cited_phrases(store) if any(pattern.kind in SAYINGS for pattern in found) else []
    offered: Counter[str] = Counter()
    entries = []
    for pattern in found:
        if offered[pattern.kind] < _MOST_OFFERED_OF_A_KIND and not _was_put_to_user(store, pattern, cited):
            offered[pattern.kind] += 1
            entries.append(pattern._replace(id=0))
    return entries


def settled(store: Store) -> list[Pattern]:
    """The oldest first. Not those whose memory was retired, nor deferred ones that have come back."""
    found = _found(store)

    def is_shown(entry: Pattern) -> bool:
        if entry.status == "active":
            return any(item.in_force for item in item_queries.with_id(store, entry.memory))
        if entry.status == "deferred":
            return not any(are_the_same(entry, pattern) for pattern in found)
        return entry.status == "dismissed"

    return list(filter(is_shown, stored(store)))


def stored(store: Store) -> list[Pattern]:
    """The oldest first."""
    found = []
    for row, status, fields, item in store.db.execute("SELECT id, status, pattern, item FROM patterns ORDER BY id"):
        kind, subject, sightings = json.loads(fields)
        found.append(Pattern(kind, subject, tuple(map(Sighting._make, sightings)), status, row, item))
    return found


def _save(store: Store, pattern: Pattern) -> None:
    fields = json.dumps((pattern.kind, pattern.subject, pattern.sightings))
    store.put("patterns", (None, pattern.status, fields, pattern.memory))


def save_pending(store: Store) -> None:
    """So that later reads need not look for them again, and list them in the same order."""
    if session_queries.is_behind(store, "patterns"):
        found = _found(store)
        store.take_rows("patterns", "id", [entry.id for entry in stored(store) if entry.status == "pending"])
        for pattern in found:
            _save(store, pattern)
        session_queries.set_behind(store, "patterns", False)


def verdicts_in(answer: str, count: int) -> dict[int, Status]:
    """By place in the list, from 1. Those that the answer leaves out stay pending."""
    answer = unicodedata.normalize("NFKC", answer).strip().casefold()
    if answer in ("s", "skip"):
        return {}
    if answer in _FOR_ALL:
        return dict.fromkeys(range(1, count + 1), _FOR_ALL[answer])
    if not re.fullmatch(r"(?:(?:d ?)?[0-9]{1,4}(?:[\s,]+|$))+", answer):
        raise UsageError("Answer y, n or skip, or with numbers: 1,3 applies those two, and d2 dismisses one for good.")
    verdicts: dict[int, Status] = {}
    for dismissing, digits in re.findall(r"(d?) ?([0-9]+)", answer):
        status: Status = "dismissed" if dismissing else "active"
        if not 1 <= int(digits) <= count:
            raise UsageError(f"There is no pattern {digits}. `docedit memory patterns` lists them: {count} in all.")
        if verdicts.setdefault(int(digits), status) != status:
            raise UsageError(f"Pattern {digits} cannot be both applied and dismissed. Choose one.")
    return verdicts


def _found(store: Store) -> list[Pattern]:
    """What the latest sessions show, and no verdict covers."""
    entries = stored(store)
    earlier = [entry for entry in entries if entry.status == "pending"]
    if not session_queries.is_behind(store, "patterns"):
        return earlier
    if "detected" not in store.memo:
        store.memo["detected"] = detect(store)
    found: list[Pattern] = []
    for pattern in store.memo["detected"]:
        if sum(other.kind == pattern.kind for other in found) == _MOST_KEPT_OF_A_KIND:
            continue
        if not any(_covers(entry, pattern) for entry in entries) and not any(
            are_the_same(pattern, other) for other in found
        ):
            found.append(pattern)

    def place_before(pattern: Pattern) -> int:
        return next((place for place, other in enumerate(earlier) if are_the_same(pattern, other)), len(earlier))

    return sorted(found, key=place_before)


def _covers(verdict: Pattern, pattern: Pattern) -> bool:
    if verdict.status == "pending" or not are_the_same(pattern, verdict):
        return False
    return verdict.status != "deferred" or set(pattern.sessions) <= set(verdict.sessions)


def _was_put_to_user(store: Store, pattern: Pattern, cited: list[list[str]]) -> bool:
    """Whether it is a fact already, or was proposed as one, whatever the user then said."""
    fact = pattern.item.text
    if refusals.is_refused(store, fact) or any(item_queries.with_text(memory, fact) for memory in store.with_vault()):
        return True
    if pattern.kind not in SAYINGS:
        return False
    if refusals.is_refused(store, *pattern.quotes):
        return True
    items = list(proposals.waiting(store).values())
    for memory in store.with_vault():
        items += [item for _, item in item_queries.matching(memory, terms(pattern.subject), retired=True)]
    phrases = [*cited, *(words(text) for item in items for text in (item.text, item.quote))]
    return any(_says(words(quote), phrase) for quote in pattern.quotes for phrase in phrases if len(phrase) > 1)


def _says(sentence: list[str], phrase: list[str]) -> bool:
    is_within = has_phrase(sentence, phrase) or has_phrase(phrase, sentence)
    return is_within and denies(" ".join(sentence)) == denies(" ".join(phrase))
