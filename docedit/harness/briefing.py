"""Builds the request for an edit. What changes least comes first, so that providers' caches hit."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256

from docedit.harness.request import Message, Request, prompt
from docedit.harness.schema import Schema, reply_schema
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document
from docedit.merger.problems import Problem
from docedit.text.changeset import Span


@dataclass(frozen=True)
class Briefing:
    document: Document
    name: str
    tasks: Sequence[Task]
    context: Sequence[ContextFile] = ()
    # By id.
    memories: Mapping[str, str] = field(default_factory=dict)
    # Stretches of `document.text` to send in place of the whole, and an outline to go with them.
    parts: Sequence[Span] | None = None
    outline: str = ""
    # Paragraphs that say how this request differs from the usual one, and what they add to the reply's schema.
    guidance: Sequence[str] = ()
    statuses: Sequence[str] = ()
    lists: Mapping[str, Schema] = field(default_factory=dict)

    def guided(self, paragraph: str, *statuses: str, **lists: Schema) -> "Briefing":
        more = (*self.statuses, *statuses)
        return replace(self, guidance=(*self.guidance, paragraph), statuses=more, lists={**self.lists, **lists})

    def request(self) -> Request:
        references = [delimited(label("reference", name=_quoted(file.name)), file.text) for file in self.context]
        material = [*references, *self._document()]
        notes = delimited(label("notes"), "\n".join(f"{id}: {text}" for id, text in self.memories.items()))
        paragraphs = [
            *material,
            *([prompt("memories.md").format(notes=notes)] if self.memories else ()),
            *([] if self.document.markdown else [label("not_markdown")]),
            *self.guidance,
            label("tasks"),
            *map(self._task, self.tasks),
        ]
        # References outlive the document's present text; without them, the document serves the repair rounds.
        message = Message("user", "\n\n".join(paragraphs), stable_until=len("\n\n".join(references or material)))
        return Request(prompt("edit.md"), (message,), reply_schema(self.statuses, self.lists))

    def _document(self) -> Iterator[str]:
        document, name = self.document, _quoted(self.name)
        if self.parts is None:
            yield delimited(label("document", name=name), document.text)
            return
        if self.outline:
            yield delimited(label("outline", name=name), self.outline)
        for part in self.parts:
            first, last = document.lines.range(part)
            yield delimited(label("part", name=name, first=first, last=last), part.of(document.text))

    def _task(self, task: Task) -> str:
        heading = label("loose_task", number=task.number)
        if task.marker:
            position, title = self.document.clean_position(task.marker), self.document.section_of(task.marker).title
            words = " ".join(self.document.clean[max(0, position - 60) : position].split()[-5:])
            place = label("under_heading", title=_quoted(title[:100])) if title else ""
            place += label("after_words", words=_quoted(words)) if words else ""
            heading = label("marker_task", number=task.number, line=task.marker.line, place=place)
        thread = (label(turn.speaker, text=turn.text) for turn in task.turns if turn.text)
        return "\n".join((heading, task.instruction, *thread))


def continued(request: Request, reply: str, answer: str) -> Request:
    return replace(request, messages=(*request.messages, Message("assistant", reply), Message("user", answer)))


def repair_note(problems: Sequence[Problem]) -> str:
    listed = "\n".join(str(problem) for problem in problems if problem.severity != "warning")
    return prompt("repair.md").format(problems=delimited(label("problems"), listed))


def delimited(title: str, text: str) -> str:
    """The code is the text's own hash, so the text cannot hold its closing line, and equal text is sent equally."""
    code = sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
    return label("data", title=title, code=code, text=text.removesuffix("\n"))


def label(key: str, /, **values: object) -> str:
    return _labels()[key].format(**values)


@cache
def _labels() -> dict[str, str]:
    return tomllib.loads(prompt("labels.toml"))


def _quoted(text: str) -> str:
    return json.dumps(text.encode("utf-8", "replace").decode(), ensure_ascii=False)
