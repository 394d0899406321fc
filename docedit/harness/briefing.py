"""Builds the request for an edit. What changes least comes first, so that providers' caches hit."""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from itertools import pairwise
from string import Template
from typing import ClassVar, Self

from docedit.harness.request import Message, Request, prompt
from docedit.harness.schema import Schema, reply_schema
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document
from docedit.markdown.markers import Marker
from docedit.merger.operations import FIELDS, FILE_OPS, Op
from docedit.merger.problems import Problem
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

# A line of running text that breaks off in the middle of a sentence, and one that carries it on.
_BROKEN_OFF = lazy_regex(r"[ >]*(?:[-*+] |\d+[.)] )?[^\s#|<].*[\w,]")
_CARRIED_ON = lazy_regex(r"[ >]*[^\W\d]")
_FENCED = lazy_regex(r"^ *(```|~~~).*?^ *\1", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class BaseBriefing(ABC):
    """What a request holds, whether it shows one document or several."""

    several_files: ClassVar[bool] = False

    tasks: Sequence[Task]
    context: Sequence[ContextFile] = ()
    # By id.
    memories: Mapping[str, str] = field(default_factory=dict)
    # Paragraphs that say how this request differs from the usual one, and what they add to the reply's schema.
    guidance: Sequence[str] = ()
    statuses: Sequence[str] = ()
    lists: Mapping[str, Schema] = field(default_factory=dict)

    def guided(self, paragraph: str, *statuses: str, **lists: Schema) -> Self:
        more = (*self.statuses, *statuses)
        return replace(self, guidance=(*self.guidance, paragraph), statuses=more, lists={**self.lists, **lists})

    def about_suggestions(self, documents: Iterable[Document], is_suggesting: bool) -> Self:
        briefing = self.guided(label("open_suggestions")) if any(document.marks for document in documents) else self
        return briefing.guided(label("suggesting")) if is_suggesting else briefing

    def request(self) -> Request:
        shared, material = [*references(self.context), *self._shared()], list(self._material())
        paragraphs = [*shared, *material]
        if self.memories:
            notes = delimited(label("notes"), "\n".join(f"{id}: {text}" for id, text in self.memories.items()))
            paragraphs.append(prompt("memories.md").format(notes=notes))
        paragraphs += [*self._remarks(), *self.guidance, label("tasks"), *map(self._task, self.tasks)]
        # What is shared outlives the document's present text; without any, the document serves the repair rounds.
        message = Message("user", "\n\n".join(paragraphs), stable_until=len("\n\n".join(shared or material)))
        more = "".join(f', "{name}": []' for name in self.lists)
        system = Template(prompt("edit.md")).safe_substitute(self._system_parts(), more=more)
        ops = [op for op in FIELDS if self._can_use(op)]
        return Request(system, (message,), reply_schema(ops, self.several_files, self.statuses, self.lists))

    def _can_use(self, op: Op) -> bool:
        if op == "insert_at_marker":
            return any(task.marker for task in self.tasks)
        return self.several_files or op not in FILE_OPS

    def _task(self, task: Task) -> str:
        thread = (label(turn.speaker, text=turn.text) for turn in task.turns if turn.text)
        return "\n".join((self._task_heading(task), task.instruction, *thread))

    def _place(self, document: Document, marker: Marker) -> str:
        position, section = document.clean_position(marker), document.section_of(marker)
        title = quoted(section.title[:100])
        if section.title and position <= section.span.start:
            return label("above_heading", title=title)
        place = label("under_heading", title=title) if section.title else ""
        words = document.clean[max(section.body_start, position - 60) : position].split()[-5:]
        return place + label("after_words", words=quoted(" ".join(words))) if words else place

    def _shared(self) -> list[str]:
        """What other requests of the run have too."""
        return []

    @abstractmethod
    def _material(self) -> Iterator[str]: ...

    @abstractmethod
    def _remarks(self) -> Iterator[str]: ...

    @abstractmethod
    def _task_heading(self, task: Task) -> str: ...

    @abstractmethod
    def _system_parts(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Briefing(BaseBriefing):
    document: Document
    # The document's path from the project's root.
    name: str
    # Stretches of `document.text` to send in place of the whole, and an outline to go with them.
    parts: Sequence[Span] | None = None
    outline: str = ""
    outline_label: str = "outline"

    def _can_use(self, op: Op) -> bool:
        return super()._can_use(op) and (self.document.markdown or "heading" not in FIELDS[op])

    def _material(self) -> Iterator[str]:
        document, name = self.document, quoted(self.name)
        if self.parts is None:
            yield delimited(label("document", name=name), document.text)
            return
        if self.outline:
            yield delimited(label(self.outline_label, name=name), self.outline)
        for part in self.parts:
            first, last = document.lines.range(part)
            yield delimited(label("part", name=name, first=first, last=last), part.of(document.text))

    def _remarks(self) -> Iterator[str]:
        if not self.document.markdown:
            yield label("not_markdown")
        elif width := wrapping_width(self.document.text):
            yield label("wrapping", width=width)

    def _task_heading(self, task: Task) -> str:
        if task.selection:
            first, last = self.document.lines.range(self.document.span_from_clean(task.selection))
            passage = delimited(label("selection", first=first, last=last), task.selection.of(self.document.clean))
            return f"{passage}\n{label('selection_task', number=task.number)}"
        if not task.marker:
            return label("loose_task", number=task.number)
        place = self._place(self.document, task.marker)
        return label("marker_task", number=task.number, line=task.marker.line, place=place)

    def _system_parts(self) -> dict[str, str]:
        return {"reach": prompt("reach-one.md"), "files": ""}


def references(context: Sequence[ContextFile]) -> list[str]:
    return [delimited(label("reference", name=quoted(file.name)), file.text) for file in context]


def wrapping_width(text: str) -> int | None:
    """The column at which the text's paragraphs are wrapped, if they are."""
    lines = _FENCED.sub("", text[:200_000]).split("\n")
    lengths = sorted(
        len(line) for line, below in pairwise(lines) if _BROKEN_OFF.fullmatch(line) and _CARRIED_ON.match(below)
    )
    if len(lengths) < 2:
        return None
    middle = lengths[len(lengths) // 2]
    # Wrapped lines end within a long word or two of each other. A link that could not be broken is longer.
    usual = [length for length in lengths if abs(length - middle) <= 15]
    if middle < 40 or len(usual) < 0.7 * len(lengths):
        return None
    return usual[min(len(usual) - 1, len(usual) * 19 // 20)]


def continued(request: Request, reply: str, answer: str) -> Request:
    return replace(request, messages=(*request.messages, Message("assistant", reply), Message("user", answer)))


def repair_note(problems: Sequence[Problem]) -> str:
    listed = "\n".join(str(problem) for problem in problems if problem.severity != "warning")
    return prompt("repair.md").format(problems=delimited(label("problems"), listed))


def loss_note(losses: Sequence[Problem]) -> str:
    return prompt("losses.md").format(problems=delimited(label("problems"), "\n".join(map(str, losses))))


def delimited(title: str, text: str) -> str:
    """The code is the text's own hash, so the text cannot hold its closing line, and equal text is sent equally."""
    code = sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
    return label("data", title=title, code=code, text=text.removesuffix("\n"))


def label(key: str, /, **values: object) -> str:
    return _labels()[key].format(**values)


@cache
def _labels() -> dict[str, str]:
    return tomllib.loads(prompt("labels.toml"))


def quoted(text: str) -> str:
    return json.dumps(text.encode("utf-8", "replace").decode(), ensure_ascii=False)
