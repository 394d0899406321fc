"""Undo and redo. Each returns what it did, and notes for the author."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from docedit.engine.memory import record_reversal
from docedit.history.records import Reversal
from docedit.history.store import History
from docedit.project.folder import find_project


def undo(path: Path, id: int | None, change: int | Sequence[int] | None) -> tuple[Reversal, list[str]]:
    project = find_project(path)
    return _noted(project, History(project).undo(path, id, change), "undone")


def redo(path: Path, id: int | None = None) -> tuple[Reversal, list[str]]:
    project = find_project(path)
    return _noted(project, History(project).redo(path, id), "redone")


def _noted(project: Path, done: Reversal, event: Literal["undone", "redone"]) -> tuple[Reversal, list[str]]:
    detail = f"change {', '.join(map(str, done.changes))}" if done.changes else "the whole edit"
    return done, record_reversal(project, [done.target], event, detail)
