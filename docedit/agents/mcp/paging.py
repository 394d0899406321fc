"""Keeps a tool's result small. Claude Code warns above 10,000 tokens, and cuts at 25,000."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

Data = dict[str, Any]

# As JSON in UTF-8, which `estimate_tokens` counts as 8,000 tokens.
PAGE_BYTES = 28_000
_LONGEST_TEXT = 2000
_MOST_LINES = 100


def as_json(value: object) -> str:
    # A file's name need not be valid Unicode, but the protocol's text must.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "replace").decode()


def page_of(name: str, entries: Sequence[Data | str], offset: int, most: int | None = None) -> Data:
    shown = _fitting(entries[offset:][:most], PAGE_BYTES)
    end = offset + len(shown)
    return {name: shown, "total": len(entries), "next_offset": end if end < len(entries) else None}


def page_of_lines(name: str, lines: Sequence[str], offset: int) -> Data:
    return page_of(name, lines, offset, _MOST_LINES)


def page_of_text(lines: Iterable[str], offset: int) -> Data:
    """From `offset` characters in. No more is read than the page needs."""
    pieces, position = [], 0
    for line in lines:
        if position + len(line) > offset:
            pieces.append(line[max(0, offset - position) :])
        position += len(line)
        if position > offset + PAGE_BYTES:
            break
    text = "".join(pieces)[:PAGE_BYTES]
    while (size := _size(text)) > PAGE_BYTES:
        text = text[: len(text) * PAGE_BYTES // size]
    if position <= offset + len(text):
        return {"text": text, "next_offset": None}
    text = text[: text.rfind("\n") + 1] or text
    return {"text": text, "next_offset": offset + len(text)}


def abridged(data: Data) -> Data:
    """If it is too long, the same with its lists cut short. `abridged` then gives their true lengths."""
    if _size(data) <= PAGE_BYTES:
        return data
    lists = {key: value for key, value in data.items() if value and isinstance(value, list | tuple)}
    cut = {key: _fitting(value, PAGE_BYTES // (len(lists) + 1)) for key, value in lists.items()}
    lengths = {key: len(value) for key, value in lists.items() if len(cut[key]) < len(value)}
    return {key: cut.get(key) or _clipped(value) for key, value in data.items()} | {"abridged": lengths}


def _fitting(entries: Iterable[Any], room: int) -> list[Any]:
    """At least one, so that paging always moves on."""
    taken: list[Any] = []
    for entry in map(_clipped, entries):
        room -= _size(entry) + 2
        if room < 0 and taken:
            break
        taken.append(entry)
    return taken


def _clipped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _clipped(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return _fitting(value, _LONGEST_TEXT * 2)
    return value[:_LONGEST_TEXT] + "…" if isinstance(value, str) and len(value) > _LONGEST_TEXT else value


def _size(value: object) -> int:
    return len(as_json(value).encode())
