"""Edits one value of a JSON file where it stands. Writing the whole file anew would lose its layout."""

import json
import re
from typing import Any, NamedTuple

from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import Source, line_start

# Keys and list positions, from the top.
Route = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


class _Member(NamedTuple):
    key: str | int
    start: int
    value: Span


class JsonText:
    """Raises ValueError if `raw` is not JSON."""

    def __init__(self, raw: str) -> None:
        self._take(raw)

    def written(self, route: Route) -> str:
        return self._span(route).of(self._text)

    def add(self, route: Route, key: str | None, value: object) -> None:
        """Put a last member in an object, or with no key in a list."""
        container, name = self._span(route), "" if key is None else f"{json.dumps(key)}: "
        members = self._members(container)
        if not members:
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
        self.put_written(route, self._laid_out(value, self._indent_at(self._span(route).start)))

    def put_written(self, route: Route, text: str) -> None:
        self._edit(*self._span(route), text)

    def remove(self, route: Route) -> None:
        container = self._span(route[:-1])
        members = self._members(container)
        place = _place(members, route[-1])
        if place:
            self._edit(members[place - 1].value.end, members[place].value.end, "")
        elif len(members) > 1:
            self._edit(members[0].start, members[1].start, "")
        else:
            self._edit(container.start + 1, container.end - 1, "")

    def at(self, route: Route) -> Any:
        value = self._value
        for key in route:
            value = value[key]
        return value

    def _take(self, raw: str) -> None:
        self._source = Source(raw)
        self.raw, self._text = raw, self._source.text
        self._value = json.loads(self._text, parse_constant=_refuse)

    def _edit(self, start: int, end: int, text: str) -> None:
        self._take(self._source.to_raw(ChangeSet(len(self._text), (Edit(start, end, text),))).apply(self.raw))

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


def _place(members: list[_Member], key: str | int) -> int:
    # Of a key that is written twice, JSON readers take the last.
    return max(place for place, member in enumerate(members) if member.key == key)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")
