"""Records sessions, without their secrets. All the edits of one run make one session."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from docedit.memory.db import state
from docedit.memory.db.store import Store
from docedit.memory.secrets import SecretHider, redact
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import EditedFile, Event, EventKind, Session

# The user's words in one part of a conversation should fit in the one call that reads it.
MOST_TYPED = 16_000
# Each edit rewrites its part, so a part stays small.
_MOST_EDITS = 250


def add_session(store: Store, session: Session) -> None:
    """Raises ValueError if the id holds other turns."""
    hide = SecretHider()
    session = session.map_texts(hide)
    turns = tuple((hide.in_identifier(speaker), text) for speaker, text in session.turns)
    session = session.replace(file=hide.in_identifier(session.file), turns=turns)
    if not queries.exists(store, session.id):
        queries.save(store, session)
    elif queries.load(store, session.id).turns != session.turns:
        raise ValueError(f"Session {session.id!r} is already stored, and a session never changes. Use a new id.")


def add_edit(
    store: Store,
    run: str,
    edit_id: int,
    file: str,
    turns: Sequence[tuple[str, str]],
    recalled: Sequence[str],
    shares_instruction: bool,
    hide: SecretHider,
) -> Session:
    """Add an edit to the session of its run, as the last of `edits`."""
    file = hide.in_identifier(file)
    session = _open_part(store, run, edit_id, file)
    all_turns, numbers = list(session.turns), []
    for turn in ((speaker, hide(text)) for speaker, text in turns):
        if shares_instruction and turn in session.turns:
            numbers.append(session.turns.index(turn))
        else:
            numbers.append(len(all_turns))
            all_turns.append(turn)
    session = session.replace(
        turns=tuple(all_turns),
        edits=(*session.edits, EditedFile(edit_id, file, tuple(numbers))),
        recalled=tuple(dict.fromkeys([*session.recalled, *recalled])),
    )
    queries.save(store, session)
    return session


def add_event(store: Store, edit_ids: Sequence[int], kind: EventKind, detail: str) -> None:
    """One event for each session that holds any of the edits."""
    by_session = defaultdict(list)
    for edit_id in edit_ids:
        if session_id := queries.latest_with_edit(store, edit_id):
            by_session[session_id].append(edit_id)
    now = datetime.now().astimezone().isoformat()
    for session_id, ids in by_session.items():
        session = queries.load(store, session_id)
        queries.save(store, session.replace(events=(*session.events, Event(kind, redact(detail), now, tuple(ids)))))


def _open_part(store: Store, run: str, edit_id: int, file: str) -> Session:
    """The run's latest part, unless that is full or a model has read it. Otherwise a new one."""
    conversation = ""
    latest_id = queries.latest_of_run(store, run)
    if latest_id and queries.exists(store, latest_id):
        latest = queries.load(store, latest_id)
        is_full = len(latest.edits) >= _MOST_EDITS or sum(map(len, latest.user_texts())) >= MOST_TYPED
        if not is_full and not state.is_read(store, latest_id):
            return latest
        conversation = latest.conversation or latest.id
    now = datetime.now().astimezone()
    # The history's ids start again when it is deleted, so the time is part of the session's.
    session_id = f"edit-{now.astimezone(UTC):%Y%m%d-%H%M%S%f}-{edit_id}"
    return Session(id=session_id, started=now, turns=(), file=file, run=run, conversation=conversation)
