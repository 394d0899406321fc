"""What an edit asks of memory and tells it. Every edit imports this, so it loads nothing slow and writes no tier."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from docedit.harness.schema import object_schema
from docedit.memory import ProjectMemory
from docedit.memory.db.store import Store, open_store
from docedit.memory.items import queries as item_queries
from docedit.memory.items import vault
from docedit.memory.items.model import Item
from docedit.memory.items.queries import ITEMS
from docedit.memory.learn import proposals
from docedit.memory.projects import project_at, register
from docedit.memory.recall.choose import Recalled, recall
from docedit.memory.secrets import SecretHider, redact
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.model import MOST_TYPED, Event, EventKind, SessionFile, SessionRecord
from docedit.memory.sessions.queries import SESSIONS, save_reminder
from docedit.project.folder import real_path

# Each edit rewrites its part, so a part stays small.
_MOST_EDITS = 250


class Recorded(NamedTuple):
    # The ids of the proposals that this edit added, and how many wait in all.
    proposed: tuple[int, ...]
    waiting: int
    # Suggests `memory save`, if enough sessions wait.
    reminder: str


class Edits:
    # Of one entry in the `proposed` of `record`.
    PROPOSAL_SCHEMA = object_schema(proposals.PROPOSAL_FIELDS)

    def __init__(self, memory: ProjectMemory) -> None:
        self._memory = memory

    def recall(self, instructions: Sequence[str], budget: int, file: Path | None = None) -> Recalled:
        """The notes to send with the instructions, within `budget` tokens."""
        if not self._memory.exists and not project_at(self._memory.project).vault:
            return Recalled([])
        return self._memory.read(recall, instructions, budget, self._name_of(file) if file else "")

    def facts_with_terms(self) -> list[Item]:
        """Those in force that say what to write and what to avoid. The one stated last comes last."""
        if not (self._memory.folder / "items").exists() and not project_at(self._memory.project).vault:
            return []
        return self._memory.read(vault.with_terms)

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
        is_first, hide = not self._memory.exists, SecretHider()
        name = hide.in_identifier(self._name_of(file))
        said = [(speaker, hide(text)) for speaker, text in turns]
        with open_store(self._memory.project, "create") as store:
            SESSIONS.trust_index(store)
            session = _with_edit(_open_part(store, run, edit_id, name), edit_id, name, said, shares_instruction)
            session = session._replace(recalled=tuple(dict.fromkeys([*session.recalled, *used])))
            session_queries.save(store, session)
            if rejected:
                _add_event(store, [edit_id], "rejected", hide("; ".join(rejected)))
            added = proposals.propose(store, session, proposed, confidence, hide, session.edits[-1].turns)
            # Recall has just looked at the files.
            ITEMS.trust_index(store)
            # Passages have a # in their ids, and the vault's facts a colon.
            item_queries.note_use(store, (note for note in used if "#" not in note and ":" not in note))
            unread = session_queries.count_unread(store)
            # A reminder after every edit would soon go unread.
            reminder = save_reminder(unread) if unread == 3 or unread % 20 == 0 else ""
            recorded = Recorded(added, proposals.count(store), reminder)
        if is_first:
            register(project_at(self._memory.project))
        return recorded

    def record_event(self, edit_ids: Sequence[int], kind: EventKind, detail: str) -> None:
        with open_store(self._memory.project, "write") as store:
            _add_event(store, edit_ids, kind, detail)

    def _name_of(self, file: Path) -> str:
        document, root = real_path(file), real_path(self._memory.project)
        return document.relative_to(root).as_posix() if document.is_relative_to(root) else document.name


def _with_edit(
    session: SessionRecord, edit_id: int, file: str, turns: Sequence[tuple[str, str]], shares_instruction: bool
) -> SessionRecord:
    """All the edits of one run make one session. This one becomes the last of its `edits`."""
    all_turns, numbers = list(session.turns), []
    for turn in turns:
        if shares_instruction and turn in session.turns:
            numbers.append(session.turns.index(turn))
        else:
            numbers.append(len(all_turns))
            all_turns.append(turn)
    return session._replace(turns=tuple(all_turns), edits=(*session.edits, SessionFile(edit_id, file, tuple(numbers))))


def _add_event(store: Store, edit_ids: Sequence[int], kind: EventKind, detail: str) -> None:
    """One event for each session that holds any of the edits."""
    by_session = defaultdict(list)
    for edit_id in edit_ids:
        if session_id := session_queries.latest_with_edit(store, edit_id):
            by_session[session_id].append(edit_id)
    now = datetime.now().astimezone().isoformat()
    for session_id, ids in by_session.items():
        session = session_queries.load(store, session_id)
        event = Event(kind, redact(detail), now, tuple(ids))
        session_queries.save(store, session._replace(events=(*session.events, event)))


def _open_part(store: Store, run: str, edit_id: int, file: str) -> SessionRecord:
    """The run's latest part, unless that is full or a model has read it. Otherwise a new one."""
    conversation = ""
    latest_id = session_queries.latest_of_run(store, run)
    if latest_id and session_queries.exists(store, latest_id):
        latest = session_queries.load(store, latest_id)
        is_full = len(latest.edits) >= _MOST_EDITS or sum(map(len, latest.user_texts())) >= MOST_TYPED
        if not is_full and not session_queries.is_read(store, latest_id):
            return latest
        conversation = latest.conversation or latest.id
    now = datetime.now().astimezone()
    # The history's ids start again when it is deleted, so the time is part of the session's.
    session_id = f"edit-{now.astimezone(UTC):%Y%m%d-%H%M%S%f}-{edit_id}"
    return SessionRecord(id=session_id, started=now, turns=(), file=file, run=run, conversation=conversation)
