"""The user's answer to a list of patterns."""

import re
import unicodedata

from docedit.errors import UsageError
from docedit.memory import keeping
from docedit.memory.patterns.ledger import Entry, Status, record_verdict
from docedit.memory.store import Store

_FOR_ALL: dict[str, Status] = {"y": "active", "yes": "active", "n": "deferred", "no": "deferred"}


def verdicts_in(answer: str, count: int) -> dict[int, Status]:
    """By place in the list, from 1. Those that it leaves out stay pending."""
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


def decide(store: Store, entry: Entry, status: Status) -> keeping.Kept | None:
    """Returns the memory that an applied pattern became."""
    kept = keeping.keep(store, entry.pattern.item) if status == "active" else None
    record_verdict(store, entry, status, kept.item.id if kept else "")
    return kept
