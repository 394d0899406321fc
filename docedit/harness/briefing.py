"""Builds the request for an edit. What changes least comes first, so that providers' caches hit."""

import json
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from itertools import pairwise
from string import Template
from typing import NamedTuple, Self

from docedit.checks.diagnostic import Diagnostic
from docedit.harness.request import Message, Request, prompt
from docedit.harness.schema import Schema, audit_schema, reply_schema
from docedit.harness.task import ContextFile, Task
from docedit.markdown.document import Document
from docedit.markdown.generated import Generated
from docedit.markdown.markers import Marker
from docedit.markdown.patterns import CODE_BLOCK
from docedit.merger.operations import FIELDS, FILE_OPS, Op
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

# A line of running text that breaks off in the middle of a sentence, and one that carries it on.
_BROKEN_OFF = lazy_regex(r"[ >]*(?:[-*+] |\d+[.)] )?[^\s#|<].*[\w,]")
_CARRIED_ON = lazy_regex(r"[ >]*[^\W\d]")


class ShownPage(NamedTuple):
    name: str
    document: Document
    # Stretches of `document.text`, or None for all of it.
    parts: Sequence[Span] | None
    outline: str = ""

    @property
    def spans(self) -> Sequence[Span]:
        return self.parts or [Span(0, len(self.document.text))]


@dataclass(frozen=True, kw_only=True)
class Briefing:
    tasks: Sequence[Task]
    # Those that the tasks stand in, by name.
    documents: Mapping[str, Document]
    pages: Sequence[ShownPage]
    outline_label: str = "outline"
    # The files and folders within reach, and a map of their pages. None where only one document may change.
    places: Sequence[str] | None = None
    site_map: str = ""
    context: Sequence[ContextFile] = ()
    guides: Sequence[ContextFile] = ()
    # From what to avoid to what to write.
    terms: Mapping[str, str] = field(default_factory=dict)
    # By name: the pages whose lines docedit will break, and each page's generated text.
    laid_out: Collection[str] = ()
    generated: Mapping[str, Sequence[Generated]] = field(default_factory=dict)
    # For a page that has no text yet.
    example: ContextFile | None = None
    # By id.
    memories: Mapping[str, str] = field(default_factory=dict)
    # Paragraphs that say how this request differs from the usual one, and what they add to the reply's schema.
    guidance: Sequence[str] = ()
    statuses: Sequence[str] = ()
    lists: Mapping[str, Schema] = field(default_factory=dict)
    is_audit: bool = False

    def guided(self, paragraph: str, *statuses: str, **lists: Schema) -> Self:
        more = (*self.statuses, *statuses)
        return replace(self, guidance=(*self.guidance, paragraph), statuses=more, lists={**self.lists, **lists})

    def request(self) -> Request:
        shared = [*self._conventions(), *references(self.context)]
        material = list(page_texts(self.pages, self.outline_label))
        if self.places is not None:
            shared.append(delimited(label("map", places=", ".join(map(quoted, self.places))), self.site_map))
        paragraphs = [*shared, *material]
        if self.memories:
            notes = delimited(label("notes"), "\n".join(f"{id}: {text}" for id, text in self.memories.items()))
            paragraphs.append(prompt("memories.md").format(notes=notes))
        paragraphs += [*self._remarks(), *self.guidance, label("tasks"), *map(self._task, self.tasks)]
        # What is shared outlives the document's present text; without any, the document serves the repair rounds.
        message = Message("user", "\n\n".join(paragraphs), stable_until=len("\n\n".join(shared or material)))
        if self.is_audit:
            return Request(prompt("audit.md"), (message,), audit_schema())
        more = "".join(f', "{name}": []' for name in self.lists)
        parts = {"reach": prompt("reach-one.md"), "files": ""}
        if self.places is not None:
            parts = {"reach": prompt("reach-several.md"), "files": prompt("several-files.md") + "\n\n"}
        system = Template(prompt("edit.md")).safe_substitute(parts, more=more)
        ops = [op for op in FIELDS if self._can_use(op)]
        return Request(system, (message,), reply_schema(ops, self.places is not None, self.statuses, self.lists))

    def _can_use(self, op: Op) -> bool:
        if op == "insert_at_marker":
            return any(task.marker for task in self.tasks)
        if self.places is not None:
            return True
        is_markdown = all(document.markdown for document in self.documents.values())
        return op not in FILE_OPS and (is_markdown or "heading" not in FIELDS[op])

    def _conventions(self) -> Iterator[str]:
        for guide in self.guides:
            yield delimited(label("guide", name=quoted(guide.name)), guide.text)
        if self.terms:
            lines = (label("term", avoided=quoted(old), written=quoted(new)) for old, new in self.terms.items())
            yield delimited(label("terms"), "\n".join(lines))
        if self.guides or self.terms:
            yield prompt("guides.md")
        if self.example:
            yield from (delimited(label("example", name=quoted(self.example.name)), self.example.text), label("follow"))

    def _generated_lines(self) -> Iterator[str]:
        for name, document, *_ in self.pages:
            for region in self.generated.get(name, ()):
                if region.is_whole_file:
                    yield label("generated_file", name=quoted(name))
                else:
                    first, last = document.lines.range(document.span_from_clean(region.span))
                    yield label("generated_lines", name=quoted(name), first=first, last=last)

    def _remarks(self) -> Iterator[str]:
        if generated := list(self._generated_lines()):
            yield "\n".join((*generated, label("generated")))
        yield from (label("new_page", name=quoted(name)) for name, page in self.documents.items() if not page.text)
        if self.laid_out:
            yield label("laid_out")
        widths = {
            name: None if name in self.laid_out else wrapping_width(document.text)
            for name, document, *_ in self.pages
            if document.markdown
        }
        if self.places is not None:
            if lines := [
                label("page_wrapping", name=quoted(name), width=widths[name]) for name in widths if widths[name]
            ]:
                yield "\n".join((*lines, label("pages_wrapping")))
        elif self.pages and not widths:
            yield label("not_markdown")
        else:
            yield from (label("wrapping", width=width) for width in widths.values() if width)

    def _task(self, task: Task) -> str:
        thread = (label(turn.speaker, text=turn.text) for turn in task.turns if turn.text)
        return "\n".join((self._task_heading(task), task.instruction, *thread))

    def _task_heading(self, task: Task) -> str:
        document, names_file = self.documents.get(task.file), self.places is not None
        if document and task.selection:
            first, last = document.lines.range(document.span_from_clean(task.selection))
            passage = delimited(label("selection", first=first, last=last), task.selection.of(document.clean))
            return f"{passage}\n{label('selection_task', number=task.number)}"
        if document and task.marker:
            place = (label("in_file", name=quoted(task.file)) if names_file else "") + self._place(
                document, task.marker
            )
            return label("marker_task", number=task.number, line=task.marker.line, place=place)
        return label(
            "about_file" if document and names_file else "loose_task", number=task.number, name=quoted(task.file)
        )

    def _place(self, document: Document, marker: Marker) -> str:
        position, section = document.clean_position(marker), document.section_of(marker)
        title = quoted(section.title[:100])
        if section.title and position <= section.span.start:
            return label("above_heading", title=title)
        place = label("under_heading", title=title) if section.title else ""
        words = document.clean[max(section.body_start, position - 60) : position].split()[-5:]
        return place + label("after_words", words=quoted(" ".join(words))) if words else place


def page_texts(pages: Iterable[ShownPage], outline_label: str = "outline") -> Iterator[str]:
    for name, document, parts, outline in pages:
        if parts is None:
            yield delimited(label("document", name=quoted(name)), document.text)
        if outline:
            yield delimited(label(outline_label, name=quoted(name)), outline)
        for part in parts or ():
            first, last = document.lines.range(part)
            yield delimited(label("part", name=quoted(name), first=first, last=last), part.of(document.text))


def references(context: Sequence[ContextFile]) -> list[str]:
    return [delimited(label("reference", name=quoted(file.name)), file.text) for file in context]


def wrapping_width(text: str) -> int | None:
    """The column at which the text's paragraphs are wrapped, if they are."""
    lines = CODE_BLOCK.sub("", text[:200_000]).split("\n")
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


def repair_note(problems: Sequence[Diagnostic]) -> str:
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


def quoted(text: str) -> str:
    return json.dumps(text.encode("utf-8", "replace").decode(), ensure_ascii=False)
