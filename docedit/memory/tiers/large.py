"""large.md: every session in full. It is made a session at a time, so its size costs no memory."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.memory.db.store import Store
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import Action, SessionRecord, file_name
from docedit.memory.tiers.page import FORMAT_VERSION, plain
from docedit.text.regex import lazy_regex

_TITLE = "# Transcripts"
# The format, the session's file, that file's stamp, and the count and digest of the lines that docedit wrote.
_OPENING = lazy_regex(r"<!-- docedit (\d{1,9}), session: (\S+) (\w+) (\d{1,12}) (\w+) -->\s*")


class _Block(NamedTuple):
    opening: re.Match[str] | None
    lines: list[str]


def render_large(store: Store) -> Iterator[str]:
    """Its lines, each with a line feed. New sessions go at the end; the others stay unless their file changed."""
    unwritten = queries.file_stamps(store)
    for block in _blocks(store.path("large.md")):
        if not block.opening:
            lines = block.lines or [_TITLE, ""]
        elif (current := unwritten.pop(block.opening[2], None)) is None:
            lines = _by_hand(block, [])
        elif f"{current[0]:x}" == block.opening[3]:
            lines = [block.opening[0], *block.lines]
        else:
            lines = _written(store, *current)
            lines += _by_hand(block, lines)
        yield from (f"{line}\n" for line in lines)
    for current in unwritten.values():
        yield from (f"{line}\n" for line in _written(store, *current))


def own_lines(store: Store) -> Iterator[str]:
    """Those that a person may have written."""
    for block in _blocks(store.path("large.md")):
        yield from _by_hand(block, []) if block.opening else block.lines


def without_openings(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if not _OPENING.fullmatch(line))


def _lines_of(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError as error:
        raise DoceditError(f"{path} is not UTF-8. Save it as UTF-8 and run again.") from error


def _blocks(path: Path) -> Iterator[_Block]:
    block = _Block(None, [])
    for line in _lines_of(path) if path.exists() else ():
        line = line.removesuffix("\n")
        if opening := _OPENING.fullmatch(line):
            if int(opening[1]) > FORMAT_VERSION:
                raise DoceditError(f"A newer docedit wrote {path}. Upgrade docedit.")
            yield block
            block = _Block(opening, [])
        else:
            block.lines.append(line)
    yield block


def _by_hand(block: _Block, rewritten: list[str]) -> list[str]:
    """What may be a person's. Of an edited block, that is all that docedit does not write again."""
    assert block.opening
    count = int(block.opening[4])
    if _digest(block.lines[:count]) == block.opening[5]:
        return block.lines[count:]
    ours = Counter(line.rstrip() for line in rewritten if line)
    kept: list[str] = []
    for line in block.lines:
        if ours[line.rstrip()] > 0:
            ours[line.rstrip()] -= 1
        elif line or (kept and kept[-1]):
            kept.append(line)
    return kept


def _written(store: Store, stamp: int, session_id: str) -> list[str]:
    lines = list(_transcript(queries.load(store, session_id)))
    name = file_name(session_id)
    return [f"<!-- docedit {FORMAT_VERSION}, session: {name} {stamp:x} {len(lines)} {_digest(lines)} -->", *lines]


def _transcript(session: SessionRecord) -> Iterator[str]:
    files = dict.fromkeys(edit.file for edit in session.edits) or [session.file]
    about = ", ".join(filter(None, (session.id, session.source, *files)))
    yield from (plain(f"## {session.started:%Y-%m-%d %H:%M} {session.title}"), "", plain(f"Session {about}"), "")
    actions: defaultdict[int, list[Action]] = defaultdict(list)
    for action in session.actions:
        actions[min(action.turn, len(session.turns))].append(action)
    yield from _used(actions[0])
    for taken, (speaker, text) in enumerate(session.turns, 1):
        # Quoted, so that nothing said can pass for a heading or an opening.
        yield from (f"**{plain(speaker)}:**", *(f"> {line}".rstrip() for line in text.splitlines()), "")
        yield from _used(actions[taken])
    for event in session.events:
        concerned = [edit.file for edit in session.edits if edit.id in event.edits]
        where = f" in {', '.join(concerned)}" if 0 < len(concerned) < len(session.edits) else ""
        yield from (plain(f"Then {event.event}{where}: {event.detail}"), "")


def _used(actions: list[Action]) -> Iterator[str]:
    for action in actions:
        yield plain(f"- {action.tool} {action.target}" + (f" (failed: {action.error})" if action.error else ""))
    if actions:
        yield ""


def _digest(lines: list[str]) -> str:
    return sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:8]
