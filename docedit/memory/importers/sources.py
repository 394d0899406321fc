"""Finds the files to import, and says which tool wrote each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.memory.importers import claude, cocli, goldfish, puffin
from docedit.memory.importers.entries import starts_with_sign
from docedit.project.folder import PROJECT_FOLDER, real_path

_PASSED_OVER = {PROJECT_FOLDER, ".git", ".venv", "node_modules", "tool-results"}
_PUFFIN_KEY = rb'"(?:documentPath|prompts|conversationText)"\s*:'
_KNOWN = "Claude Code transcripts (.jsonl), Puffin's history or editor sessions (.json), or a Goldfish or co-cli folder"


class SessionSource(NamedTuple):
    tool: str
    # A Path takes several times the room, and there may be very many.
    file: str

    @property
    def path(self) -> Path:
        return Path(self.file)


def transcripts_in(folder: Path, problems: list[str]) -> list[SessionSource]:
    files = _walk(real_path(folder), problems) if folder.is_dir() else ()
    return _in_order([SessionSource(claude.SOURCE, str(path)) for path in files if path.suffix.lower() == ".jsonl"])


def transcript_at(path: Path, problems: list[str]) -> list[SessionSource]:
    """With those of its subagents. One that is gone is nothing to do."""
    found = [SessionSource(claude.SOURCE, str(real_path(path)))] if path.is_file() else []
    return found + transcripts_in(path.parent / path.stem / "subagents", problems)


def named(path: Path, problems: list[str]) -> list[SessionSource]:
    real = real_path(path)
    if not real.exists():
        raise DoceditError(f"{path} does not exist. Check the name.")
    if real.is_dir():
        found = _in_order(
            [SessionSource(tool, str(file)) for file in _walk(real, problems) if (tool := _tool_of(file))]
        )
    elif real.suffix.lower() == ".json":
        found = [SessionSource(puffin.SOURCE, str(real))]
    elif real.suffix.lower() == ".md":
        found = [SessionSource(goldfish.SOURCE if real.name.lower() in goldfish.FILES else cocli.SOURCE, str(real))]
    else:
        found = transcript_at(real, problems)
    if not found and not problems:
        raise nothing_in(path)
    return found


def nothing_in(path: Path) -> DoceditError:
    return DoceditError(f"There is nothing to import in {path}. Name {_KNOWN}.")


def _tool_of(file: Path) -> str | None:
    name, folder = file.name.lower(), file.parent
    if name.endswith((".json", ".jsonl")) and cocli.is_own_folder(folder):
        # Its sessions, logs and settings.
        return None
    if name.endswith(".jsonl"):
        # Beside its projects, Claude Code keeps a list of prompts that is no transcript.
        return None if name == "history.jsonl" and (folder / "projects").is_dir() else claude.SOURCE
    if name.endswith(".json"):
        is_puffins = folder.name in ("sessions", "resources") or puffin.FOLDER in file.parts
        return puffin.SOURCE if is_puffins or name == "history.json" or starts_with_sign(file, _PUFFIN_KEY) else None
    if name in goldfish.FILES:
        is_tier = (
            folder.name.lower() == goldfish.SOURCE or sum((folder / tier).is_file() for tier in goldfish.FILES) > 1
        )
        return goldfish.SOURCE if is_tier else None
    return cocli.SOURCE if cocli.is_memory(file) else None


def _walk(folder: Path, problems: list[str]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        problems.append(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = [name for name in folders if name not in _PASSED_OVER]
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if os.path.isfile(path))  # noqa: PTH113


def _in_order(sources: list[SessionSource]) -> list[SessionSource]:
    """A transcript goes before its subagents', and before a fork that repeats it."""

    def order(source: SessionSource) -> tuple[bool, float, str]:
        try:
            time = source.path.stat().st_mtime if source.tool == claude.SOURCE else 0
        except OSError:
            time = 0
        return source.path.name.startswith("agent-"), time, source.file

    return sorted(sources, key=order)
