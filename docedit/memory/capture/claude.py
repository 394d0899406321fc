"""Reads the records of a Claude Code transcript."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from docedit.harness.request import prompt
from docedit.memory.capture import entries, sifting
from docedit.memory.capture.entries import ASSISTANT, Entry, Report, full_path, key_of, moment, objects_in, text_at
from docedit.memory.capture.lines import Cursor
from docedit.memory.sessions import USER

SOURCE = "claude-code"
_KINDS = {
    **dict.fromkeys(("Bash", "PowerShell"), "command"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Read", "NotebookRead"), "read"),
}
_TITLES = {"summary": "summary", "custom-title": "customTitle", "ai-title": "aiTitle"}
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CALL_ID = re.compile(r"toolu_(?:[a-z]+_)?01[0-9A-Za-z]{22}")
_Record = dict[str, Any]


class Transcript:
    """`name` and `time` stand in where the records give none."""

    def __init__(self, name: str, time: float, cursor: Cursor, report: Report) -> None:
        self._name, self._time, self._cursor, self._report = name, time, cursor, report
        self._place = ("", "")
        # A summary at the head of a file may be of another. It waits here for the record that it names.
        self._titles: dict[str, str] = {}
        self._own_prompts = tuple(prompt(name)[:80] for name in ("edit.md", "memory/extract.md"))
        self.recognised = False

    def entries(self, records: Iterable[_Record]) -> Iterator[Entry]:
        for record in records:
            kind, message = text_at(record, "type"), record.get("message")
            content = message.get("content") if isinstance(message, dict) else None
            if kind in _TITLES:
                yield from self._title(record, text_at(record, _TITLES[kind]))
            elif kind == "attachment":
                yield from self._attachment(record)
            elif kind in (USER, ASSISTANT) and (blocks := _blocks(content)) is not None:
                yield from self._arrive(record)
                yield from self._user(record, blocks) if kind == USER else self._assistant(record, blocks)
            elif kind in ("", USER, ASSISTANT):
                self._report.bad_lines += 1
                continue
            self.recognised = True
            if "uuid" in record and kind != "progress" and not record.get("isSidechain"):
                self._cursor.link = key_of(self._cursor.conversation, "after", record["uuid"])

    def _arrive(self, record: _Record) -> Iterator[Entry]:
        self._cursor.conversation = text_at(record, "sessionId") or self._cursor.conversation or self._name
        self._time = moment(record.get("timestamp"), self._time)
        if (folder := text_at(record, "cwd")) and (self._cursor.conversation, folder) != self._place:
            self._place = self._cursor.conversation, folder
            yield self._entry(key_of(*self._place), entries.FOLDER, folder)
        if self._titles:
            for leaf in ("", text_at(record, "uuid")):
                yield from self._title({}, self._titles.pop(leaf, ""))

    def _title(self, record: _Record, title: str) -> Iterator[Entry]:
        conversation = text_at(record, "sessionId") or self._cursor.conversation
        if title and conversation:
            yield Entry(conversation, key_of(conversation, entries.TITLE, title), self._time, entries.TITLE, title)
        elif title:
            leaf = text_at(record, "leafUuid")
            self._titles[leaf if _UUID.fullmatch(leaf) else ""] = title

    def _attachment(self, record: _Record) -> Iterator[Entry]:
        """What the user types while the agent works arrives as one of these."""
        attached = record.get("attachment")
        if isinstance(attached, dict) and attached.get("type") == "queued_command":
            yield from self._arrive(record)
            if _is_spoken(record) and _is_spoken(attached) and attached.get("commandMode") in (None, "prompt"):
                yield from self._typed(record, _blocks(attached.get("prompt")) or [], 0)

    def _user(self, record: _Record, blocks: list[_Record]) -> Iterator[Entry]:
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for result in results:
            if result.get("is_error"):
                yield from self._failure(record, result)
        if _is_spoken(record):
            parent = "" if results else text_at(record, "parentUuid")
            fork = key_of(self._cursor.conversation, "after", parent) if parent else 0
            yield from self._typed(record, blocks, fork if fork == self._cursor.link else -fork)

    def _typed(self, record: _Record, blocks: list[_Record], fork: int) -> Iterator[Entry]:
        texts = _texts(blocks)
        words = "\n\n".join(filter(None, map(sifting.own_words, texts)))
        if words.startswith(self._own_prompts):
            yield self._entry(0, entries.ECHO, "")
        elif words:
            yield self._entry(self._key(record, words), USER, words, link=fork)
        else:
            for text in texts:
                if command := sifting.tagged(text, "bash-input"):
                    yield self._entry(self._key(record, command), "command", command, "Bash", fork)
                elif name := sifting.tagged(text, "command-name"):
                    yield self._entry(self._key(record, name), "other", "", f"/{name.lstrip('/')}", fork)

    def _failure(self, record: _Record, result: _Record) -> Iterator[Entry]:
        output = "\n".join(_texts(_blocks(result.get("content")) or [])) or text_at(record, "toolUseResult")
        call = self._call(text_at(result, "tool_use_id"))
        if (said := sifting.refusal(output)) is None:
            yield self._entry(key_of(call), entries.FAILED, sifting.telling_line(output), link=call)
            return
        yield self._entry(key_of(call), entries.REFUSED, "", link=call)
        if said and _is_spoken(record):
            yield self._entry(self._key(record, said), USER, said)

    def _assistant(self, record: _Record, blocks: list[_Record]) -> Iterator[Entry]:
        message = record["message"]
        spoken = _is_spoken(record) and message.get("model") != "<synthetic>"
        for place, block in enumerate(blocks):
            if block.get("type") == "text" and spoken and (text := text_at(block, "text").strip()):
                yield self._entry(self._key(record, text), ASSISTANT, text, text_at(message, "id"))
            elif block.get("type") == "tool_use" and (tool := text_at(block, "name")):
                given = block["input"] if isinstance(block.get("input"), dict) else {}
                kind = _KINDS.get(tool, "other")
                file = text_at(given, "file_path") or text_at(given, "notebook_path")
                target = text_at(given, "command") if kind == "command" else full_path(file, self._place[1])
                call = text_at(block, "id")
                key = self._call(call) if call else self._key(record, f"{place} {target}")
                yield self._entry(key, kind, target, tool)

    def _call(self, call: str) -> int:
        """The key of an action, which its outcome must be able to name."""
        return key_of("" if _CALL_ID.fullmatch(call) else self._cursor.conversation, call)

    def _key(self, record: _Record, content: str) -> int:
        """A fork of a session repeats its records under a new session id, but with the same UUIDs and call ids."""
        uuid = text_at(record, "uuid")
        scope = "" if _UUID.fullmatch(uuid) else self._cursor.conversation
        return key_of(scope, uuid or record.get("timestamp"), content)

    def _entry(self, key: int, kind: str, text: str, label: str = "", link: int = 0) -> Entry:
        return Entry(self._cursor.conversation, key, self._time, kind, text, label, link)


def _is_spoken(record: _Record) -> bool:
    """Whether it is part of the exchange between the user and the main agent."""
    origin = record.get("origin")
    if isinstance(origin, dict) and origin.get("kind", "human") != "human":
        return False
    return not any(map(record.get, ("isSidechain", "teamName", *_NOT_TYPED)))


def _blocks(content: object) -> list[_Record] | None:
    """None if it is no content at all."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return objects_in(content) or ([] if content == [] else None)


def _texts(blocks: list[_Record]) -> list[str]:
    return [text_at(block, "text") for block in blocks if block.get("type") == "text"]
