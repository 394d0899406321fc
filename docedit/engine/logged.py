"""What an entry of the history says, in the same words at the terminal and on the page."""

from dataclasses import replace

from docedit.engine.outcome import Outcome
from docedit.history.records import Entry

_LONGEST_GIST = 70


def outcome_of(entry: Entry, file: str) -> Outcome | None:
    if not entry.session or not entry.session.outcome:
        return None
    outcome = Outcome.from_data(entry.session.outcome)
    # The outcome was logged just before the write; only the history knows whether that happened.
    if outcome.written and entry.state == "not written":
        return Outcome(file, "failed", session=entry.id, error="The write did not happen.")
    return replace(outcome, session=entry.id, file=file)


def state_of(entry: Entry) -> str:
    status = entry.session.outcome.get("status") if entry.session else None
    return status if entry.state == "not written" and status in ("failed", "proposed", "rejected") else entry.state


def gist(entry: Entry) -> str:
    if not entry.session:
        return subject(entry.target, entry.changes)
    words = " ".join("; ".join(entry.session.instructions or [answer for _, answer in entry.session.questions]).split())
    return words[:_LONGEST_GIST] + "…" * (len(words) > _LONGEST_GIST)


def subject(target: int | None, changes: tuple[int, ...]) -> str:
    """What an undo or a redo concerns."""
    return f"change{'s' * (len(changes) > 1)} {', '.join(map(str, changes))} of " * bool(changes) + f"edit {target}"
