"""What docedit does when a Claude Code session starts and ends. The end has little time, so imports are lazy."""

import subprocess
from contextlib import suppress
from pathlib import Path

from docedit.agents import launch
from docedit.project.folder import find_project
from docedit.project.settings import load_settings

# Past 10,000, counted in UTF-16 units, Claude Code would pass on only a preview.
_MOST_UNITS = 9500
_PATIENCE_SECONDS = 4


def session_end(transcript: Path) -> None:
    """A folder without memory queues too, since the session may prove to belong to a project elsewhere."""
    from docedit.memory.capture.queue import enqueue

    if load_settings(find_project(Path.cwd()), {}).memory:
        enqueue(transcript)


def session_start() -> str:
    """The context for the session, if its project has a memory."""
    from docedit.agents.wording import message
    from docedit.memory.store import has_memory
    from docedit.memory.tiers.loading import read_tier

    project = find_project(Path.cwd())
    if not has_memory(project) or not load_settings(project, {}).memory:
        return ""
    opening = "\n".join(filter(None, (message("session_start"), _caught_up())))
    text = f"{opening}\n\n{''.join(read_tier(project, 'small'))}".encode("utf-16-le", "replace")
    if len(text) <= 2 * _MOST_UNITS:
        return text.decode("utf-16-le")
    return f"{text[: 2 * _MOST_UNITS].decode('utf-16-le', 'ignore')}\n{message('cut_short')}"


def catch_up() -> str:
    """Import what is queued and refresh the tiers. Returns the reminder to save, if one is due."""
    from docedit.memory.capture.run import capture_queued
    from docedit.memory.tiers.loading import survey

    # What failed stays queued, and `docedit memory import` says why.
    with suppress(Exception):
        capture_queued()
    return survey(find_project(Path.cwd())).reminder


def _caught_up() -> str:
    """In a process of its own, so that a long import or a busy memory finishes without holding up the session."""
    nothing = subprocess.DEVNULL
    child = subprocess.Popen(
        launch.arguments("hook", "catch-up"),
        stdin=nothing,
        stdout=subprocess.PIPE,
        stderr=nothing,
        start_new_session=True,
    )
    try:
        return child.communicate(timeout=_PATIENCE_SECONDS)[0].decode().strip()
    except subprocess.TimeoutExpired:
        return ""
