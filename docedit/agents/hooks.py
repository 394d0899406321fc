"""What docedit does when a Claude Code session starts and ends. The end has little time, so imports are lazy."""

import subprocess
from contextlib import suppress
from pathlib import Path

from docedit.agents import launch
from docedit.project.folder import find_project, real_path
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

    project = find_project(Path.cwd())
    if not has_memory(project) or not load_settings(project, {}).memory:
        return ""
    if not (small := _caught_up() or _as_last_written(project)):
        return ""
    text = f"{message('session_start')}\n\n{small}".encode("utf-16-le", "replace")
    cut = f"\n{message('cut_short')}" * (len(text) > 2 * _MOST_UNITS)
    return text[: 2 * _MOST_UNITS].decode("utf-16-le", "ignore") + cut


def catch_up() -> str:
    """Import what is queued. Returns the small tier, under the reminder to save if one is due."""
    from docedit.memory.capture.run import capture_queued
    from docedit.memory.tiers.loading import read_tier, survey

    # What failed stays queued, and `docedit memory import` says why.
    with suppress(Exception):
        capture_queued()
    project = find_project(Path.cwd())
    return f"{survey(project).reminder}\n\n{''.join(read_tier(project, 'small'))}"


def _caught_up() -> str:
    """In a process of its own, so that a long import finishes without holding up the session."""
    command, nothing = launch.arguments("hook", "catch-up"), subprocess.DEVNULL
    child = subprocess.Popen(command, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing, start_new_session=True)
    try:
        return child.communicate(timeout=_PATIENCE_SECONDS)[0].decode().strip()
    except subprocess.TimeoutExpired:
        return ""


def _as_last_written(project: Path) -> str:
    """For when the memory is busy or damaged, and so cannot be opened."""
    from docedit.memory.store import memory_folder
    from docedit.memory.tiers.page import without_stamp
    from docedit.storage.files import read_text

    path = memory_folder(project) / "small.md"
    # Through a link, a clone could have any file sent to the model.
    return without_stamp(read_text(path)) if real_path(path) == path and path.is_file() else ""
