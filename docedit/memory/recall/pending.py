"""What the user has said, and not taken back, holds in two places before they approve it."""

from typing import NamedTuple

from docedit.harness.request import prompt
from docedit.memory.db import state
from docedit.memory.db.store import Store
from docedit.memory.learn import proposals
from docedit.memory.recall.budget import Note
from docedit.memory.sessions import queries


class Pending(NamedTuple):
    # What they said while editing this file.
    stated_here: list[Note]
    # Wherever they said it, the latest correction of each fact, by the fact's id.
    corrections: dict[str, str]


def pending_for(store: Store, file: str) -> Pending:
    if not state.count_proposals(store):
        return Pending([], {})
    # Slow to load, and needed only while a proposal waits.
    from docedit.memory.items.service import contradicted_by

    waiting = {number: item for number, item in proposals.waiting(store).items() if item.state == "active"}
    standing = [said for said in queries.statements(store) if said.proposal in waiting and not said.withdrawn]
    here = dict.fromkeys(said.proposal for said in standing if file and said.file == file)
    corrections = {}
    last_said = {said.proposal: said.time for said in standing}
    for number in sorted(last_said, key=last_said.__getitem__):
        for fact in contradicted_by(store, waiting[number]):
            if fact.stated < last_said[number]:
                corrections[fact.id] = waiting[number].text
    frame = prompt("memory/recalled-pending.md")
    return Pending([Note(f"pending-{number}", frame.format(text=waiting[number].text)) for number in here], corrections)
