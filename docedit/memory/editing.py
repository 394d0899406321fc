"""What an edit asks of memory. Every edit imports this, so it loads nothing slow."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from docedit.memory import catalog, sessions
from docedit.memory.index import sync_items
from docedit.memory.proposals import PROPOSAL_SCHEMA, count_waiting, propose
from docedit.memory.recall import Recalled, gather
from docedit.memory.store import has_memory, opened
from docedit.project.folder import real_path

__all__ = ["PROPOSAL_SCHEMA", "Recalled", "note_event", "recall", "remember"]


def recall(project: Path, instructions: Sequence[str], budget: int) -> list[Recalled]:
    """What bears on the instructions, and the standing style rules, within `budget` tokens."""
    if not has_memory(project):
        return []
    with opened(project) as store:
        return gather(store, instructions, budget)


def remember(
    project: Path,
    session_id: int,
    file: Path,
    turns: Sequence[tuple[str, str]],
    recalled: Sequence[str],
    proposals: Sequence[object],
    confidence: float,
) -> int:
    """Record an editing session and queue its proposals. Returns how many proposals wait in all."""
    document, root = real_path(file), real_path(project)
    name = document.relative_to(root).as_posix() if document.is_relative_to(root) else document.name
    with opened(project, create=True) as store:
        now = datetime.now().astimezone()
        # The history's numbers start again when it is deleted, so the time is part of the id.
        unique = f"edit-{now.astimezone(UTC):%Y%m%d-%H%M%S%f}-{session_id}"
        session = sessions.record(store, sessions.Session(unique, now, tuple(turns), name, tuple(recalled)))
        if proposals:
            sync_items(store)
            propose(store, session, proposals, confidence)
        catalog.note_use(store, (item for one in recalled if "#" not in one for item in catalog.with_id(store, one)))
        return count_waiting(store)


def note_event(project: Path, session_id: int, event: Literal["undone", "redone", "rejected"], detail: str) -> None:
    """Append to the latest session with this number in the history, if memory has one."""
    with opened(project) as store:
        folder = store.folder("sessions")
        ours = re.compile(rf"edit-\d+-\d+-{session_id}-\w+\.jsonl")
        if folder.is_dir() and (names := list(filter(ours.fullmatch, os.listdir(folder)))):  # noqa: PTH208
            sessions.append_event(store, max(names), event, detail)
