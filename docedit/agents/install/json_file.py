"""Edits one value of a JSON file where it stands. Writing the whole file anew would lose its layout."""

import json
import re
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import Source, line_start

# Keys and list positions, from the top.
Route = tuple[str | int, ...]
# What was there but empty before docedit added to it, as it was written. The key is its route, or "" for the file.
Blanks = dict[str, str]

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


class _Member(NamedTuple):
    key: str | int
    start: int
    value: Span


class JsonFile:
    """Makes the objects and lists that a new member needs, and clears them away with their last member.

    Raises ValueError for a text that is not JSON, or not of the shape asked for.
    """

    def __init__(self, raw: str | None, blanks: Blanks) -> None:
        """`raw` is None if there is no file."""
        self.given, self._blanks = raw, blanks
        try:
            self._take("{}\n" if raw is None or not Source(raw).text.strip() else raw)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"it is not JSON ({error})") from error

    @property
    def raw(self) -> str | None:
        """None if the file is no longer needed."""
        return self._source.raw if self._value else self._blanks.get("")

    def at(self, route: Route) -> Any:
        return reduce(getitem, route, self._value)

    def container(self, route: Route, kind: type) -> Any:
        """Empty if it is missing."""
        value = self.container(route[:-1], dict).get(route[-1], kind()) if route else self._value
        if not isinstance(value, kind):
            raise ValueError(f"{_name(route) or 'it'} is not {'a list' if kind is list else 'an object'}")
        return value

    def put_in(self, route: Route, key: str | None, value: object) -> None:
        """Add a last member to an object, or with no key to a list."""
        if route and route[-1] not in self.container(route[:-1], dict):
            self.put_in(route[:-1], str(route[-1]), [value] if key is None else {key: value})
            return
        container, name = self._span(route), "" if key is None else f"{json.dumps(key)}: "
        members = self._members(container)
        if not members:
            if self.given is not None:
                self._blanks[_name(route)] = container.of(self._text) if route else self.given
            outer = self._indent_at(container.start)
            inner = outer + self._step()
            text = f"\n{inner}{name}{self._laid_out(value, inner)}\n{outer}"
            self._edit(container.start + 1, container.end - 1, text)
            return
        last = members[-1]
        if "\n" in self._text[container.start : last.start]:
            indent = self._indent_at(last.start)
            text = f",\n{indent}{name}{self._laid_out(value, indent)}"
        else:
            text = f", {name}{json.dumps(value, ensure_ascii=False)}"
        self._edit(last.value.end, last.value.end, text)

    def put(self, route: Route, value: object) -> None:
        span = self._span(route)
        self._edit(*span, self._laid_out(value, self._indent_at(span.start)))

    def take_out(self, route: Route) -> None:
        parent = route[:-1]
        container = self._span(parent)
        members = self._members(container)
        if len(self.at(parent)) == 1 and parent:
            if _name(parent) in self._blanks:
                self._edit(*container, self._blanks[_name(parent)])
            else:
                self.take_out(parent)
        elif place := _place(members, route[-1]):
            self._edit(members[place - 1].value.end, members[place].value.end, "")
        elif len(members) > 1:
            self._edit(members[0].start, members[1].start, "")
        else:
            self._edit(*container, "{}")

    def _take(self, raw: str) -> None:
        self._source = Source(raw)
        self._text = self._source.text
        self._value = json.loads(self._text, parse_constant=_refuse)

    def _edit(self, start: int, end: int, text: str) -> None:
        self._take(replaced(self._source, start, end, text))

    def _span(self, route: Route) -> Span:
        span = Span(self._past(_GAP, 0), len(self._text.rstrip()))
        for key in route:
            members = self._members(span)
            span = members[_place(members, key)].value
        return span

    def _members(self, container: Span) -> list[_Member]:
        members: list[_Member] = []
        end = container.start + 1
        while (start := self._past(_GAP, end)) < container.end - 1:
            key, value_start = len(members), start
            if self._text[container.start] == "{":
                key, end = _DECODER.raw_decode(self._text, start)
                value_start = self._past(_GAP, end)
            _, end = _DECODER.raw_decode(self._text, value_start)
            members.append(_Member(key, start, Span(value_start, end)))
        return members

    def _past(self, pattern: re.Pattern[str], position: int) -> int:
        found = pattern.match(self._text, position)
        return found.end() if found else position

    def _indent_at(self, position: int) -> str:
        start = line_start(self._text, position)
        return self._text[start : self._past(_INDENT, start)]

    def _step(self) -> str:
        return found[1] if (found := _FIRST_INDENT.search(self._text)) else "  "

    def _laid_out(self, value: object, indent: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._step()).replace("\n", "\n" + indent)


def replaced(source: Source, start: int, end: int, text: str) -> str:
    """The raw text, with one span of the plain text replaced."""
    return source.to_raw(ChangeSet(len(source.text), (Edit(start, end, text),))).apply(source.raw)


def _name(route: Route) -> str:
    return ".".join(map(str, route))


def _place(members: list[_Member], key: str | int) -> int:
    # Of a key that is written twice, JSON readers take the last.
    return max(place for place, member in enumerate(members) if member.key == key)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")
