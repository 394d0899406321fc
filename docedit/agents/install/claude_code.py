"""Plans docedit's installation in Claude Code, and its removal."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from docedit.agents import launch
from docedit.agents.install import claude_parts
from docedit.agents.install.claude_parts import Blanks, NotOursError, Revised
from docedit.agents.install.plan import ConfigChange, ConfigPlan, read_if_present, rewrite
from docedit.errors import DoceditError
from docedit.project.folder import user_folder
from docedit.storage.files import check_writable, explained

FORMAT_VERSION = 1
COMMANDS = ("docedit-save", "docedit-status", "docedit-new")
NEEDS_EXTRA = "The MCP server needs the `mcp` extra. In your clone of docedit, run: pip install '.[mcp]'"

_Part = Callable[[str | None, Blanks, bool], Revised]


def plan(remove: bool, check_edits: bool | None = None) -> ConfigPlan:
    if not remove:
        launch.check()
    chosen = launch.environment().get("CLAUDE_CONFIG_DIR")
    folder = Path(chosen) if chosen else Path.home() / ".claude"
    parts: dict[Path, _Part] = {
        folder / "CLAUDE.md": claude_parts.section,
        folder / "settings.json": partial(claude_parts.hooks, check_edits=check_edits),
        **{folder / "commands" / f"{name}.md": partial(claude_parts.command, name) for name in COMMANDS},
        (folder if chosen else Path.home()) / ".claude.json": claude_parts.server,
    }
    record, changes = _read_record(), []
    notes = [] if remove or find_spec("mcp") else [NEEDS_EXTRA]
    for path, part in parts.items():
        raw, blanks = read_if_present(path), dict(record.get(str(path), {}))
        try:
            revised = part(raw, blanks, remove)
        except NotOursError as what:
            notes.append(f"{path} stays as it is: {what} is not docedit's. Rename it to get docedit's." * (not remove))
            continue
        except ValueError as error:
            raise DoceditError(f"Nothing was changed. {path} cannot be edited: {error}. Correct it first.") from error
        if revised.text != raw:
            if raw is not None:
                check_writable(path)
            step = partial(_take_out, folder) if remove else partial(_put_in, blanks)
            fate = " (new)" if raw is None else " (deleted)" if revised.text is None else ""
            changes.append(
                ConfigChange(f"{path}{fate}", revised.old, revised.new, partial(step, path, raw, revised.text))
            )
    return ConfigPlan(changes, list(filter(None, notes)))


def _put_in(blanks: Blanks, path: Path, old: str | None, new: str | None) -> None:
    with explained(f"write {path}"):
        nearest = next(parent for parent in path.parents if parent.is_dir())
        if not any(nearest.iterdir()) and nearest != Path.home():
            _note(nearest, {"": ""})
    _note(path, blanks)
    rewrite(path, old, new)


def _take_out(folder: Path, path: Path, old: str | None, new: str | None) -> None:
    rewrite(path, old, new)
    _note(path, {})
    for parent in path.parents:
        with suppress(OSError):
            if parent.is_relative_to(folder) and not any(parent.iterdir()):
                if str(parent) in _read_record():
                    _note(parent, {})
                else:
                    parent.rmdir()


def _record_file() -> Path:
    """It lists what was there but empty, since removal otherwise clears away whatever it leaves empty."""
    return user_folder() / "claude-code.json"


def _read_record() -> dict[str, Blanks]:
    if (raw := read_if_present(_record_file())) is None:
        return {}
    try:
        given = json.loads(raw)
        if given["version"] > FORMAT_VERSION:
            raise DoceditError(f"A newer docedit wrote {_record_file()}. Upgrade docedit.")
        return {path: {key: str(text) for key, text in blanks.items()} for path, blanks in given["empty"].items()}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise DoceditError(f"{_record_file()} is damaged. Delete it and run again.") from error


def _note(path: Path, blanks: Blanks) -> None:
    record = _read_record()
    if record.get(str(path), {}) != blanks:
        empty = {name: parts for name, parts in (record | {str(path): blanks}).items() if parts}
        text = json.dumps({"version": FORMAT_VERSION, "empty": empty}, indent=2) + "\n"
        rewrite(_record_file(), None, text if empty else None)
