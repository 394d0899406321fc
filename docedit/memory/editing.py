"""What an edit asks of memory. Every edit imports this, so it loads nothing slow."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from docedit.harness.task import HOTWORD
from docedit.memory import catalog, sessions
from docedit.memory.inbox import count_unread
from docedit.memory.index import sync_items
from docedit.memory.projects import enrol, project_at
from docedit.memory.proposals import PROPOSAL_SCHEMA, count_waiting, propose
from docedit.memory.recall import Recalled, candidates, chosen_from, with_vault
from docedit.memory.store import has_memory, opened
from docedit.memory.vaults import vault_of
from docedit.project.folder import real_path

__all__ = ["PROPOSAL_SCHEMA", "Recalled", "note_event", "recall", "remember"]


class Waiting(NamedTuple):
    proposals: int
    sessions: int


def recall(project: Path, instructions: Sequence[str], budget: int) -> list[Recalled]:
    """The standing style rules and what bears on the instructions, from project and vault, within `budget` tokens."""
    if not has_memory(project) and not vault_of(project):
        return []
    hotwords = [found for instruction in instructions if (found := HOTWORD.match(instruction))]
    instructions = [HOTWORD.sub("", instruction) for instruction in instructions]
    with opened(project) as store:
        offered = candidates(store, instructions)
        if vault := vault_of(project):
            with opened(vault) as theirs:
                offered = with_vault(offered, vault, candidates(theirs, instructions))
        if not hotwords or not has_memory(project):
            return chosen_from(store, offered, budget)
        from docedit.memory.tiers.hotwords import with_tiers

        queries = [found.string[found.end() :] for found in hotwords if found[1]]
        return with_tiers(store, chosen_from(store, offered, budget // 2), instructions, queries, budget)


def remember(
    project: Path,
    session_id: int,
    file: Path,
    turns: Sequence[tuple[str, str]],
    recalled: Sequence[str],
    proposals: Sequence[object],
    confidence: float,
    batch: str = "",
) -> Waiting:
    """Record an editing session and queue its proposals."""
    document, root = real_path(file), real_path(project)
    name = document.relative_to(root).as_posix() if document.is_relative_to(root) else document.name
    is_first = not has_memory(project)
    with opened(project, create=True) as store:
        now = datetime.now().astimezone()
        # The history's numbers start again when it is deleted, so the time is part of the id.
        unique = f"edit-{now.astimezone(UTC):%Y%m%d-%H%M%S%f}-{session_id}"
        session = sessions.record(
            store, sessions.Session(unique, now, tuple(turns), name, tuple(recalled), batch=batch)
        )
        if proposals:
            sync_items(store)
            propose(store, session, proposals, confidence)
        catalog.note_use(store, (one for one in recalled if "#" not in one and ":" not in one))
        waiting = Waiting(count_waiting(store), count_unread(store))
    if is_first:
        enrol(project_at(project))
    return waiting


def note_event(project: Path, session_id: int, event: Literal["undone", "redone", "rejected"], detail: str) -> None:
    """Append to the latest session with this number in the history, if memory has one."""
    with opened(project) as store:
        folder = store.folder("sessions")
        ours = re.compile(rf"edit-\d+-\d+-{session_id}-\w+\.jsonl")
        if folder.is_dir() and (names := list(filter(ours.fullmatch, os.listdir(folder)))):  # noqa: PTH208
            sessions.append_event(store, max(names), event, detail)
