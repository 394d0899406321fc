"""Reads the records of a Claude Code transcript."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from docedit.harness.request import prompt
from docedit.memory.importers import claude_text, entries
from docedit.memory.importers.entries import Cursor, ImportedTurn, Report, key_of, moment, objects_in, text_at
from docedit.memory.sessions.model import ASSISTANT, USER
from docedit.text.regex import lazy_regex

_KINDS = {
    **dict.fromkeys(("Bash", "PowerShell"), "command"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("Read", "NotebookRead"), "read"),
}
_TITLES = {"summary": "summary", "custom-title": "customTitle", "ai-title": "aiTitle"}
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_UUID = lazy_regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CALL_ID = lazy_regex(r"toolu_(?:[a-z]+_)?01[0-9A-Za-z]{22}")
_Record = dict[str, Any]


@dataclass
class _Queue:
    """What the user types while the agent works.

    It is enqueued, and then dequeued (it arrives as a message), popped (the user takes it back to edit) or removed
    (the agent gets it in mid-turn). After a removal, newer versions also write it as an attachment, in either order;
    in older ones it stands only here.
    """

    # Each is (text, time of typing).
    waiting: list[tuple[str, str]] = field(default_factory=list)
    # Each is (text, way): what has come by one of the two ways, and may yet come by the other.
    taken: list[tuple[str, str]] = field(default_factory=list)

    def drop(self, text: str) -> None:
        self.waiting = [queued for queued in self.waiting if queued[0] != text]

    def is_new(self, text: str, way: str) -> bool:
        for earlier in self.taken:
            if earlier[0] == text and earlier[1] != way:
                self.taken.remove(earlier)
                return False
        self.taken.append((text, way))
        return True

    def end_turn(self) -> None:
        """Once the agent has gone on, only what is still in the queue can come a second time."""
        self.taken = [earlier for earlier in self.taken if earlier[0] in dict(self.waiting)]


class ClaudeTranscript:
    """`name` and `time` stand in where the records give none."""

    def __init__(self, name: str, time: float, cursor: Cursor, report: Report) -> None:
        self._name, self._time, self._cursor, self._report = name, time, cursor, report
        self._place = ("", "")
        # A summary at the head of a file may be of another. It waits here for the record that it names.
        self._titles: dict[str, str] = {}
        self._own_prompts = tuple(prompt(name)[:80] for name in ("edit.md", "memory/extract.md"))
        self._queue = _Queue()
        self._before_queue = cursor
        self.recognised = False

    def resume_at(self) -> Cursor:
        """Where the next import starts. While the queue is unsettled that is its start, to read it all again."""
        return self._before_queue if self._queue.waiting or self._queue.taken else self._cursor

    def turns(self, records: Iterable[_Record]) -> Iterator[ImportedTurn]:
        for record in records:
            kind, message = text_at(record, "type"), record.get("message")
            content = message.get("content") if isinstance(message, dict) else None
            if kind in ("attachment", "queue-operation") and not self._queue.waiting and not self._queue.taken:
                self._before_queue = replace(self._cursor)
            if kind in _TITLES:
                yield from self._title(record, text_at(record, _TITLES[kind]))
            elif kind == "attachment":
                yield from self._attachment(record)
            elif kind == "queue-operation":
                yield from self._queue_operation(record)
            elif kind in (USER, ASSISTANT) and (blocks := _blocks(content)) is not None:
                yield from self._arrive(record)
                yield from self._user(record, blocks) if kind == USER else self._assistant(record, blocks)
            elif kind in ("", USER, ASSISTANT):
                self._report.bad_lines += 1
                continue
            self.recognised = True
            if "uuid" in record and kind != "progress" and not record.get("isSidechain"):
                self._cursor.link = key_of(self._cursor.conversation, "after", record["uuid"])

    def _arrive(self, record: _Record) -> Iterator[ImportedTurn]:
        self._cursor.conversation = text_at(record, "sessionId") or self._cursor.conversation or self._name
        self._time = moment(record.get("timestamp"), self._time)
        if (folder := text_at(record, "cwd")) and (self._cursor.conversation, folder) != self._place:
            self._place = self._cursor.conversation, folder
            yield self._entry(key_of(*self._place), entries.FOLDER, folder)
        if self._titles:
            for leaf in ("", text_at(record, "uuid")):
                yield from self._title({}, self._titles.pop(leaf, ""))

    def _title(self, record: _Record, title: str) -> Iterator[ImportedTurn]:
        conversation = text_at(record, "sessionId") or self._cursor.conversation
        if title and conversation:
            yield ImportedTurn(
                conversation, key_of(conversation, entries.TITLE, title), self._time, entries.TITLE, title
            )
        elif title:
            leaf = text_at(record, "leafUuid")
            self._titles[leaf if _UUID.fullmatch(leaf) else ""] = title

    def _attachment(self, record: _Record) -> Iterator[ImportedTurn]:
        attached = record.get("attachment")
        if isinstance(attached, dict) and attached.get("type") == "queued_command":
            yield from self._arrive(record)
            texts = _texts(_blocks(attached.get("prompt")) or [])
            is_typed = _is_spoken(record) and _is_spoken(attached) and attached.get("commandMode") in (None, "prompt")
            if self._queue.is_new(_joined(texts), "attachment") and is_typed:
                yield from self._typed(record, texts, 0)

    def _queue_operation(self, record: _Record) -> Iterator[ImportedTurn]:
        queue, operation = self._queue, record.get("operation")
        text = _joined(_texts(_blocks(record.get("content")) or []))
        if operation == "enqueue" and text:
            queue.waiting.append((text, text_at(record, "timestamp")))
        elif operation == "dequeue":
            del queue.waiting[:1]
        elif operation == "popAll":
            queue.drop(text)
        elif operation == "remove":
            # Older versions do not say which was removed, and hand the agent all that waits.
            for queued, typed_at in [queued for queued in queue.waiting if text in ("", queued[0])]:
                queue.drop(queued)
                if queue.is_new(queued, "removal"):
                    yield from self._arrive(record)
                    yield from self._typed({"typed_at": typed_at}, [claude_text.as_message(queued)], 0)

    def _user(self, record: _Record, blocks: list[_Record]) -> Iterator[ImportedTurn]:
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for result in results:
            if result.get("is_error"):
                yield from self._failure(record, result)
        if _is_spoken(record):
            yield from self._answers(record)
            self._queue.drop(_joined(_texts(blocks)))
            parent = "" if results else text_at(record, "parentUuid")
            fork = key_of(self._cursor.conversation, "after", parent) if parent else 0
            yield from self._typed(record, _texts(blocks), fork if fork == self._cursor.link else -fork)

    def _typed(self, record: _Record, texts: list[str], fork: int) -> Iterator[ImportedTurn]:
        """Only the first entry of a message carries the link to what it follows."""
        for entry in self._message(record, texts):
            yield entry._replace(link=fork)
            fork = 0

    def _message(self, record: _Record, texts: list[str]) -> Iterator[ImportedTurn]:
        turns = [turn for text in texts for turn in claude_text.turns_in(text, bool(record.get("planContent")))]
        typed = "\n\n".join(text for speaker, text in turns if speaker == USER)
        if typed.startswith(self._own_prompts):
            yield self._entry(0, entries.ECHO, "")
            return
        if typed:
            yield self._entry(self._key(record, typed), USER, typed)
        for speaker, text in turns:
            if speaker != USER:
                yield self._entry(self._key(record, text), speaker, text)
        for text in () if turns else texts:
            if command := claude_text.tagged(text, "bash-input"):
                yield self._entry(self._key(record, command), "command", command, "Bash")
            elif name := claude_text.tagged(text, "command-name"):
                yield self._entry(self._key(record, name), "other", "", f"/{name.lstrip('/')}")
                for speaker, given in claude_text.turns_in(claude_text.tagged(text, "command-args")):
                    yield self._entry(self._key(record, f"{name} {given}"), speaker, given)

    def _answers(self, record: _Record) -> Iterator[ImportedTurn]:
        """What the user chose or wrote when the agent asked through its tool for questions."""
        result = record.get("toolUseResult")
        if not isinstance(result, dict) or not isinstance(answers := result.get("answers"), dict):
            return
        annotations = result.get("annotations")
        for question in answers:
            annotation = annotations.get(question) if isinstance(annotations, dict) else None
            notes = text_at(annotation, "notes") if isinstance(annotation, dict) else ""
            if answer := "\n\n".join(dict.fromkeys(filter(None, (text_at(answers, question).strip(), notes.strip())))):
                yield self._entry(self._key(record, question), ASSISTANT, question)
                yield self._entry(self._key(record, f"{question} {answer}"), USER, answer)

    def _failure(self, record: _Record, result: _Record) -> Iterator[ImportedTurn]:
        output = "\n".join(_texts(_blocks(result.get("content")) or [])) or text_at(record, "toolUseResult")
        call = self._call(text_at(result, "tool_use_id"))
        if (said := claude_text.refusal(output)) is None:
            yield self._entry(key_of(call), entries.FAILED, claude_text.telling_line(output), link=call)
            return
        yield self._entry(key_of(call), entries.REFUSED, "", link=call)
        if said and _is_spoken(record):
            yield from self._message(record, [said])

    def _assistant(self, record: _Record, blocks: list[_Record]) -> Iterator[ImportedTurn]:
        message = record["message"]
        if _is_spoken(record):
            self._queue.end_turn()
        spoken = _is_spoken(record) and message.get("model") != "<synthetic>"
        for place, block in enumerate(blocks):
            if block.get("type") == "text" and spoken and (text := text_at(block, "text").strip()):
                yield self._entry(self._key(record, text), ASSISTANT, text, text_at(message, "id"))
            elif block.get("type") == "tool_use" and (tool := text_at(block, "name")):
                given = block["input"] if isinstance(block.get("input"), dict) else {}
                kind = _KINDS.get(tool, "other")
                file = text_at(given, "file_path") or text_at(given, "notebook_path")
                target = text_at(given, "command") if kind == "command" else entries.full_path(file, self._place[1])
                call = text_at(block, "id")
                key = self._call(call) if call else self._key(record, f"{place} {target}")
                yield self._entry(key, kind, target, tool)

    def _call(self, call: str) -> int:
        """The key of an action, which its outcome must be able to name."""
        return key_of("" if _CALL_ID.fullmatch(call) else self._cursor.conversation, call)

    def _key(self, record: _Record, content: str) -> int:
        """A fork of a session repeats its records under a new session id, but with the same UUIDs and call ids."""
        if typed_at := text_at(record, "typed_at"):
            return key_of("queued", typed_at, content)
        uuid = text_at(record, "uuid")
        scope = "" if _UUID.fullmatch(uuid) else self._cursor.conversation
        return key_of(scope, uuid or record.get("timestamp"), content)

    def _entry(self, key: int, kind: str, text: str, label: str = "", link: int = 0) -> ImportedTurn:
        return ImportedTurn(self._cursor.conversation, key, self._time, kind, text, label, link)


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


def _joined(texts: list[str]) -> str:
    return "\n\n".join(texts).strip()
