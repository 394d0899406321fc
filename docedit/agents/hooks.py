"""What docedit does when a Claude Code session starts and ends. The end has little time."""

import subprocess
from contextlib import suppress
from pathlib import Path

from docedit.agents import launch
from docedit.memory import ProjectMemory
from docedit.memory.importers.queue import enqueue
from docedit.project.folder import find_project
from docedit.project.settings import load_settings

# Past 10,000, counted in UTF-16 units, Claude Code would pass on only a preview.
_MOST_UNITS = 9500
_PATIENCE_SECONDS = 4


def session_end(transcript: Path) -> None:
    """A folder without memory queues too, since the session may prove to belong to a project elsewhere."""
    if load_settings(find_project(Path.cwd()), {}).memory:
        enqueue(transcript)


def session_start() -> str:
    """The context for the session, if its project has a memory."""
    from docedit.agents.wording import message

    memory = ProjectMemory(find_project(Path.cwd()))
    if not memory.exists or not load_settings(memory.project, {}).memory:
        return ""
    if not (small := _caught_up()):
        from docedit.memory.tiers.service import small_as_last_written

        if not (small := small_as_last_written(memory.project)):
            return ""
    text = f"{message('session_start')}\n\n{small}"
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * _MOST_UNITS:
        return text
    return f"{units[: 2 * _MOST_UNITS].decode('utf-16-le', 'ignore')}\n{message('cut_short')}"


def catch_up() -> str:
    """Import what is queued. Returns the small tier, under the reminder to save if one is due."""
    from docedit.memory.importers.service import import_queued
    from docedit.memory.tiers.service import read_tier, snapshot

    memory = ProjectMemory(find_project(Path.cwd()))
    # What failed stays queued, and `docedit memory import` says why.
    with suppress(Exception):
        import_queued()
    memory.refresh()
    return f"{memory.read(snapshot).history.reminder}\n\n{''.join(memory.read(read_tier, 'small'))}"


def _caught_up() -> str:
    """In a process of its own, so that a long import finishes without holding up the session."""
    command, nothing = launch.arguments("hook", "catch-up"), subprocess.DEVNULL
    child = subprocess.Popen(command, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing, start_new_session=True)
    try:
        return child.communicate(timeout=_PATIENCE_SECONDS)[0].decode().strip()
    except subprocess.TimeoutExpired:
        return ""
