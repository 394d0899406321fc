"""Plans docedit's installation in Claude Code, and its removal: how to find its part in each file, and revise it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from docedit.agents import launch
from docedit.agents.install.json_file import Blanks, JsonFile, Route, replaced
from docedit.agents.install.plan import ConfigChange, ConfigPlan, read_if_present, rewrite
from docedit.errors import DoceditError
from docedit.harness.request import prompt
from docedit.project.folder import user_folder
from docedit.storage.files import check_writable, explained
from docedit.text.source import Source

FORMAT_VERSION = 1
COMMANDS = ("docedit-save", "docedit-status", "docedit-new")
NEEDS_EXTRA = "The MCP server needs the `mcp` extra. In your clone of docedit, run: pip install '.[mcp]'"

_BEGIN = "<!-- docedit:begin (`docedit setup claude-code` rewrites everything up to docedit:end) -->"
_END = "<!-- docedit:end -->"
_SECTION_MARK = re.compile(r"^[ \t]*<!--[ \t]*docedit:(begin|end)\b.*?(-->)?[ \t]*$", re.MULTILINE | re.IGNORECASE)
_OWN_COMMAND = "# Written by `docedit setup claude-code`. Delete this line to make the file your own."
# The event, the subcommand, and the seconds after which Claude Code gives up.
_HOOKS = (("SessionStart", "session-start", 15), ("SessionEnd", "session-end", 5), ("PostToolUse", "check-edit", 20))
_EDITING_TOOLS = "Edit|MultiEdit|Write"
_SERVERS, _SERVER = "mcpServers", "docedit"


class Revised(NamedTuple):
    text: str | None
    # docedit's part, before and after.
    old: str = ""
    new: str = ""


class NotOursError(Exception):
    """The user has something of their own under the name that docedit would use."""


# docedit's part in one file. It takes the file's text, None if there is no file, and whether to remove the part. It
# raises ValueError for a text that it cannot edit safely.
_Part = Callable[[str | None, Blanks, bool], Revised]


def plan(remove: bool, check_edits: bool | None = None) -> ConfigPlan:
    if not remove:
        launch.check()
    chosen = launch.environment().get("CLAUDE_CONFIG_DIR")
    folder = Path(chosen) if chosen else Path.home() / ".claude"
    parts: dict[Path, _Part] = {
        folder / "CLAUDE.md": section,
        folder / "settings.json": partial(hooks, check_edits=check_edits),
        **{folder / "commands" / f"{name}.md": partial(command, name) for name in COMMANDS},
        (folder if chosen else Path.home()) / ".claude.json": server,
    }
    record, changes = _read_record(), []
    notes = [] if remove or find_spec("mcp") else [NEEDS_EXTRA]
    for path, part in parts.items():
        raw, blanks = read_if_present(path), dict(record.get(str(path), {}))
        try:
            revised = part(raw, blanks, remove)
        except NotOursError as what:
            if not remove:
                notes.append(f"{path} stays as it is: {what} is not docedit's. Rename it to get docedit's.")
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
    return ConfigPlan(changes, notes)


def section(raw: str | None, blanks: Blanks, remove: bool) -> Revised:
    source = Source(raw or "")
    text, marks = source.text, list(_SECTION_MARK.finditer(source.text))
    if marks and (len(marks) > 2 or [mark[1].lower() for mark in marks if mark[2]] != ["begin", "end"]):
        lines = ", ".join(str(text.count("\n", 0, mark.start()) + 1) for mark in marks)
        raise ValueError(f"its docedit:begin and docedit:end comments (line {lines}) are not one whole pair")
    new = "" if remove else f"{_BEGIN}\n{_filled('section.md')}\n{_END}"
    if not marks and remove:
        return Revised(raw)
    if not marks:
        if raw is not None and not text:
            blanks[""] = raw
        # The file goes on ending as it did, which is how removal knows what to take.
        added = f"{new}\n" if not text else f"\n{new}\n" if text.endswith("\n") else f"\n\n{new}"
        return Revised(replaced(source, len(text), len(text), added), "", new)
    start, end = marks[0].start(), marks[1].end()
    old = text[start:end]
    if remove:
        parted = text.endswith("\n\n", 0, start)
        start, end = (start - parted, end + 1) if end < len(text) else (start - 2 * parted, end)
        if (start, end) == (0, len(text)):
            return Revised(blanks.get(""), old)
    return Revised(raw if old == new else replaced(source, start, end, new), old, new)


def command(name: str, raw: str | None, blanks: Blanks, remove: bool) -> Revised:
    source = Source(raw or "")
    if raw is not None and _OWN_COMMAND not in source.text:
        raise NotOursError("it")
    if remove:
        return Revised(None, source.text)
    new = _filled(f"{name}.md").replace("---\n", f"---\n{_OWN_COMMAND}\n", 1) + "\n"
    return Revised(raw if new == source.text else replaced(source, 0, len(source.text), new), source.text, new)


def hooks(raw: str | None, blanks: Blanks, remove: bool, check_edits: bool | None = None) -> Revised:
    """With `check_edits` None, that hook stays as present or as absent as it is."""
    file = JsonFile(raw, blanks)

    def ours() -> dict[str, list[Any]]:
        found = {event: [*map(file.at, _own_hooks(file, event, job))] for event, job, _ in _HOOKS}
        return {event: [{"hooks": members}] for event, members in found.items() if members}

    old = ours()
    for event, job, timeout in _HOOKS:
        routes = list(_own_hooks(file, event, job))
        is_optional = event == "PostToolUse"
        is_wanted = not remove and (not is_optional or (bool(routes) if check_edits is None else check_edits))
        for route in reversed(routes[1:] if is_wanted else routes):
            group = route[:-2]
            file.take_out(route if len(file.at(route[:-1])) > 1 else group)
        start = launch.hook(job)
        if is_wanted and not routes:
            matcher = {"matcher": _EDITING_TOOLS} if is_optional else {}
            file.put_in(("hooks", event), None, matcher | {"hooks": [{"type": "command", **start, "timeout": timeout}]})
        elif is_wanted:
            given = file.at(routes[0])
            if given.get("args") != start.get("args"):
                file.put(routes[0], {key: value for key, value in given.items() if key != "args"} | start)
            elif given["command"] != start["command"]:
                file.put((*routes[0], "command"), start["command"])
    return _revised(file, "hooks", old, ours())


def server(raw: str | None, blanks: Blanks, remove: bool) -> Revised:
    file = JsonFile(raw, blanks)
    servers = file.container((_SERVERS,), dict)
    program, *arguments = launch.arguments("mcp")
    old = servers.get(_SERVER, {})
    if _SERVER in servers and not (isinstance(old, dict) and old.get("args") == arguments):
        raise NotOursError(f"its MCP server `{_SERVER}`")
    given = file.container((_SERVERS, _SERVER, "env"), dict)
    theirs = {name: value for name, value in given.items() if name not in launch.CARRIED}
    new = {"type": "stdio", "command": program, "args": arguments, "env": launch.environment()}
    whole = old | new | {"env": theirs | launch.environment()}
    if old and remove:
        file.take_out((_SERVERS, _SERVER))
    elif not old and not remove:
        file.put_in((_SERVERS,), _SERVER, new)
    elif not remove and whole != old:
        file.put((_SERVERS, _SERVER), whole)
    # What the user added to its environment may be a key.
    shown = old | {"env": given | dict.fromkeys(theirs, "…")}
    after = whole | {"env": dict.fromkeys(theirs, "…") | launch.environment()}
    return _revised(file, _SERVERS, old and {_SERVER: shown}, {} if remove else {_SERVER: after})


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


def _revised(file: JsonFile, key: str, old: object, new: object) -> Revised:
    if old == new:
        return Revised(file.given)
    shown = (json.dumps({key: part}, ensure_ascii=False, indent=2) if part else "" for part in (old, new))
    return Revised(file.raw, *shown)


def _own_hooks(file: JsonFile, event: str, job: str) -> Iterator[Route]:
    ours = re.compile(rf"-m docedit hook {job} \|\| true$")
    for place, group in enumerate(file.container(("hooks", event), list)):
        members = group.get("hooks") if isinstance(group, dict) else None
        for number, hook in enumerate(members if isinstance(members, list) else ()):
            if not isinstance(hook, dict) or "command" not in hook:
                continue
            if ours.search(str(hook["command"])) or hook.get("args") == launch.arguments("hook", job)[1:]:
                yield "hooks", event, place, "hooks", number


def _filled(name: str) -> str:
    return prompt(f"agents/{name}").replace("{docedit}", launch.shell_command())
