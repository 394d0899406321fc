"""docedit's part in each of Claude Code's files: how to find it, put it in and take it out.

Each function takes a file's text, None if there is no file, and raises ValueError for one that it cannot edit safely.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from docedit.agents import launch
from docedit.agents.install.json_text import JsonText, Route
from docedit.harness.request import prompt
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.source import Source

# What was there but empty before docedit added to it, as it was written. The key is its route, or "" for the file.
Blanks = dict[str, str]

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
        return Revised(_edited(source, len(text), len(text), added), "", new)
    start, end = marks[0].start(), marks[1].end()
    old = text[start:end]
    if remove:
        parted = text.endswith("\n\n", 0, start)
        start, end = (start - parted, end + 1) if end < len(text) else (start - 2 * parted, end)
        if (start, end) == (0, len(text)):
            return Revised(blanks.get(""), old)
    return Revised(raw if old == new else _edited(source, start, end, new), old, new)


def command(name: str, raw: str | None, blanks: Blanks, remove: bool) -> Revised:
    source = Source(raw or "")
    if raw is not None and _OWN_COMMAND not in source.text:
        raise NotOursError("it")
    if remove:
        return Revised(None, source.text)
    new = _filled(f"{name}.md").replace("---\n", f"---\n{_OWN_COMMAND}\n", 1) + "\n"
    return Revised(raw if new == source.text else _edited(source, 0, len(source.text), new), source.text, new)


def hooks(raw: str | None, blanks: Blanks, remove: bool, check_edits: bool | None = None) -> Revised:
    """With `check_edits` None, that hook stays as present or as absent as it is."""
    file = _JsonFile(raw, blanks)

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
    return file.revised("hooks", old, ours())


def server(raw: str | None, blanks: Blanks, remove: bool) -> Revised:
    file = _JsonFile(raw, blanks)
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
    return file.revised(_SERVERS, old and {_SERVER: shown}, {} if remove else {_SERVER: after})


class _JsonFile(JsonText):
    """Makes the objects and lists that a new member needs, and clears them away with their last member."""

    def __init__(self, raw: str | None, blanks: Blanks) -> None:
        self._given, self._blanks = raw, blanks
        try:
            super().__init__("{}\n" if raw is None or not Source(raw).text.strip() else raw)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"it is not JSON ({error})") from error

    def container(self, route: Route, kind: type) -> Any:
        """Empty if it is missing."""
        value = self.container(route[:-1], dict).get(route[-1], kind()) if route else self.at(())
        if not isinstance(value, kind):
            raise ValueError(f"{_name(route) or 'it'} is not {'a list' if kind is list else 'an object'}")
        return value

    def put_in(self, route: Route, key: str | None, value: object) -> None:
        if route and route[-1] not in self.container(route[:-1], dict):
            self.put_in(route[:-1], str(route[-1]), [value] if key is None else {key: value})
            return
        if not self.at(route) and self._given is not None:
            self._blanks[_name(route)] = self.written(route) if route else self._given
        self.add(route, key, value)

    def take_out(self, route: Route) -> None:
        parent = route[:-1]
        if len(self.at(parent)) > 1 or not parent:
            self.remove(route)
        elif _name(parent) in self._blanks:
            self.put_written(parent, self._blanks[_name(parent)])
        else:
            self.take_out(parent)

    def revised(self, key: str, old: object, new: object) -> Revised:
        if old == new:
            return Revised(self._given)
        shown = (json.dumps({key: part}, ensure_ascii=False, indent=2) if part else "" for part in (old, new))
        return Revised(self.raw if self.at(()) else self._blanks.get(""), *shown)


def _own_hooks(file: _JsonFile, event: str, job: str) -> Iterator[Route]:
    ours = re.compile(rf"-m docedit hook {job} \|\| true$")
    for place, group in enumerate(file.container(("hooks", event), list)):
        members = group.get("hooks") if isinstance(group, dict) else None
        for number, hook in enumerate(members if isinstance(members, list) else ()):
            if not isinstance(hook, dict) or "command" not in hook:
                continue
            if ours.search(str(hook["command"])) or hook.get("args") == launch.arguments("hook", job)[1:]:
                yield "hooks", event, place, "hooks", number


def _name(route: Route) -> str:
    return ".".join(map(str, route))


def _filled(name: str) -> str:
    return prompt(f"agents/{name}").replace("{docedit}", launch.shell_command())


def _edited(source: Source, start: int, end: int, text: str) -> str:
    return source.to_raw(ChangeSet(len(source.text), (Edit(start, end, text),))).apply(source.raw)
