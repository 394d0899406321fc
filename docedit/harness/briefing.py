"""Builds the request for an edit. What changes least comes first, so that providers' caches hit."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from itertools import pairwise
from string import Template

from docedit.harness.request import Message, Request, prompt
from docedit.harness.schema import Schema, reply_schema
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document
from docedit.markdown.markers import Marker
from docedit.merger.problems import Problem
from docedit.text.changeset import Span

# A line of running text that breaks off in the middle of a sentence, and one that carries it on.
_BROKEN_OFF = re.compile(r"[ >]*(?:[-*+] |\d+[.)] )?[^\s#|<].*[\w,]")
_CARRIED_ON = re.compile(r"[ >]*[^\W\d]")
_FENCED = re.compile(r"^ *(```|~~~).*?^ *\1", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Briefing:
    document: Document
    # The document's path from the project's root.
    name: str
    tasks: Sequence[Task]
    context: Sequence[ContextFile] = ()
    # By id.
    memories: Mapping[str, str] = field(default_factory=dict)
    # Stretches of `document.text` to send in place of the whole, and an outline to go with them.
    parts: Sequence[Span] | None = None
    outline: str = ""
    outline_label: str = "outline"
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
        paragraphs = list(material)
        if self.memories:
            notes = delimited(label("notes"), "\n".join(f"{id}: {text}" for id, text in self.memories.items()))
            paragraphs.append(prompt("memories.md").format(notes=notes))
        if not self.document.markdown:
            paragraphs.append(label("not_markdown"))
        elif width := wrapping_width(self.document.text):
            paragraphs.append(label("wrapping", width=width))
        paragraphs += [*self.guidance, label("tasks"), *map(self._task, self.tasks)]
        # References outlive the document's present text; without them, the document serves the repair rounds.
        message = Message("user", "\n\n".join(paragraphs), stable_until=len("\n\n".join(references or material)))
        system = Template(prompt("edit.md")).safe_substitute(more="".join(f', "{name}": []' for name in self.lists))
        return Request(system, (message,), reply_schema(self.statuses, self.lists))

    def _document(self) -> Iterator[str]:
        document, name = self.document, _quoted(self.name)
        if self.parts is None:
            yield delimited(label("document", name=name), document.text)
            return
        if self.outline:
            yield delimited(label(self.outline_label, name=name), self.outline)
        for part in self.parts:
            first, last = document.lines.range(part)
            yield delimited(label("part", name=name, first=first, last=last), part.of(document.text))

    def _task(self, task: Task) -> str:
        if task.marker:
            heading = label("marker_task", number=task.number, line=task.marker.line, place=self._place(task.marker))
        elif task.selection:
            first, last = self.document.lines.range(self.document.span_from_clean(task.selection))
            passage = delimited(label("selection", first=first, last=last), task.selection.of(self.document.clean))
            heading = f"{passage}\n{label('selection_task', number=task.number)}"
        else:
            heading = label("loose_task", number=task.number)
        thread = (label(turn.speaker, text=turn.text) for turn in task.turns if turn.text)
        return "\n".join((heading, task.instruction, *thread))

    def _place(self, marker: Marker) -> str:
        position, section = self.document.clean_position(marker), self.document.section_of(marker)
        title = _quoted(section.title[:100])
        if section.title and position <= section.span.start:
            return label("above_heading", title=title)
        place = label("under_heading", title=title) if section.title else ""
        words = self.document.clean[max(section.body_start, position - 60) : position].split()[-5:]
        return place + label("after_words", words=_quoted(" ".join(words))) if words else place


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


def _quoted(text: str) -> str:
    return json.dumps(text.encode("utf-8", "replace").decode(), ensure_ascii=False)
