"""What an edit asks of memory and tells it. Every edit imports this, so it loads nothing slow and writes no tier."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from docedit.harness.schema import object_schema
from docedit.memory.api.access import Access
from docedit.memory.db import state
from docedit.memory.db.store import Store, open_store
from docedit.memory.items import queries as item_queries
from docedit.memory.learn import proposals
from docedit.memory.projects import has_memory, project_at, register
from docedit.memory.recall.choose import Recalled, recall
from docedit.memory.secrets import SecretHider
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions import recording
from docedit.memory.sessions.conversations import save_reminder
from docedit.memory.sessions.model import EventKind
from docedit.project.folder import real_path


class Recorded(NamedTuple):
    # How many proposals this edit added, and how many wait in all.
    proposed: int
    waiting: int
    # Suggests `memory save`, if enough sessions wait.
    reminder: str


class Edits:
    # Of one entry in the `proposed` of `record`.
    PROPOSAL_SCHEMA = object_schema(proposals.PROPOSAL_FIELDS)

    def __init__(self, access: Access) -> None:
        self._access = access
        self._project = access.project

    def recall(self, instructions: Sequence[str], budget: int, file: Path | None = None) -> Recalled:
        """The notes to send with the instructions, within `budget` tokens."""
        if not has_memory(self._project) and not project_at(self._project).vault:
            return Recalled([])
        with self._access.read() as store:
            return recall(store, instructions, budget, self._name_of(file) if file else "")

    def record(
        self,
        *,
        run: str,
        edit_id: int,
        file: Path,
        turns: Sequence[tuple[str, str]],
        used: Sequence[str] = (),
        proposed: Sequence[object] = (),
        confidence: float = 0,
        shares_instruction: bool = False,
        rejected: Sequence[str] = (),
    ) -> Recorded:
        """Add an edit to the session of its run, count the use of its notes, and queue what the model proposed."""
        is_first = not has_memory(self._project)
        with open_store(self._project, "create") as store:
            session_queries.trust_index(store)
            hide, name = SecretHider(), self._name_of(file)
            session = recording.add_edit(store, run, edit_id, name, turns, used, shares_instruction, hide)
            if rejected:
                recording.add_event(store, [edit_id], "rejected", hide("; ".join(rejected)))
            count = (
                proposals.propose(store, session, proposed, confidence, hide, session.edits[-1].turns)
                if proposed
                else 0
            )
            _note_use(store, used)
            unread = session_queries.count_unread(store)
            # A reminder after every edit would soon go unread.
            reminder = save_reminder(unread) if unread == 3 or unread % 20 == 0 else ""
            recorded = Recorded(count, state.count_proposals(store), reminder)
        if is_first:
            register(project_at(self._project))
        return recorded

    def record_event(self, edit_ids: Sequence[int], kind: EventKind, detail: str) -> None:
        with open_store(self._project, "write") as store:
            recording.add_event(store, edit_ids, kind, detail)

    def _name_of(self, file: Path) -> str:
        document, root = real_path(file), real_path(self._project)
        return document.relative_to(root).as_posix() if document.is_relative_to(root) else document.name


def _note_use(store: Store, note_ids: Sequence[str]) -> None:
    # Recall has just looked at the files.
    item_queries.trust_index(store)
    # Passages have a # in their ids, and the vault's facts a colon.
    item_queries.note_use(store, (note_id for note_id in note_ids if "#" not in note_id and ":" not in note_id))
