"""Deleting a section, passage, sentence, item, row or column.

The instruction's words only suggest what goes. The program deletes it if the model reads the instruction the same way.
"""

import re

from docedit.harness.small import cues
from docedit.harness.small.calls import call
from docedit.harness.small.command import named_part, plain_command
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import cells, header, parts, refill
from docedit.harness.small.passages import Passage, heading_line, named_section, target
from docedit.harness.small.rewrite import rewrite
from docedit.harness.small.terms import best_match, terms, without
from docedit.text.changeset import Edit, Span
from docedit.text.source import line_start

_WHOLE = {
    "paragraph": cues.PARAGRAPH,
    "heading": cues.HEADING,
    "list": cues.LIST,
    "table": cues.TABLE,
    "code": cues.CODE,
}
# These nouns point to a kind of passage, but name something within it or about it.
_WITHIN = re.compile(
    r"\b(?:bullet(?:s|ed)?|items?|steps?|rows?|columns?|cells?|quote|text|variable|function|command)\b", re.IGNORECASE
)
_SOME = ("part", "words")
_READINGS = {"enum": ["words", "part", "block", "section"]}


def remove(job: Job) -> Result:
    """Anything that is not plainly one of those is left to the model, under the guards of a rewrite."""
    command = plain_command(job, cues.REMOVE)
    if command is None:
        return rewrite(job, "remove")
    words, remarks = command
    if cues.SECTION.search(words) and (section := named_section(job, words)):
        if _reading(job) not in ("section", "block"):
            raise Declined(
                "The model did not take this to mean a whole section. If it does, say “delete this section”."
            )
        deletion = {"op": "delete_section", "heading": heading_line(job, section)}
        return Result(f"Deleted the section “{section.title}”.", [deletion])
    passage = target(job)
    edit = _edit(job, passage, words, remarks)
    if edit is None or _reading(job) not in (("block",) if edit.span.holds(passage.span) and not edit.text else _SOME):
        return rewrite(job, "remove")
    return Result(f"Deleted text from a {passage.kind}.", [replacement(job.text, edit)])


def _reading(job: Job) -> str:
    return call(job, "delete", {"instruction": job.wish}, max_tokens=20, schema=_READINGS).strip().strip('"')


def _edit(job: Job, passage: Passage, words: str, remarks: str) -> Edit | None:
    if passage.kind == "table" and cues.COLUMN.search(words):
        return _without_column(job.text, passage, terms(without(words, cues.COLUMN, cues.TABLE)))
    spans = parts(job.text, passage)
    bare = not terms(without(words, cues.ABOVE, cues.BELOW))
    # In "X is gone, take it out", the remark may be what names the part.
    if bare and (mentioned := [span for span in spans if terms(span.of(job.text)) & terms(remarks)]):
        whole = [span for span in mentioned if terms(span.of(job.text)) <= terms(remarks)]
        return _without_part(job.text, passage, spans, whole[0]) if len(whole) == 1 else None
    names_whole = not terms(without(words, _WHOLE[passage.kind], cues.PARAGRAPH, cues.ABOVE, cues.BELOW))
    names_part = cues.ENTRY.search(words) or cues.SENTENCE.search(words) or _WITHIN.search(words)
    if names_whole and not names_part and not (bare and job.inline and len(spans) > 1):
        return _without_passage(job.text, passage)
    part = named_part(job, passage, words)
    return _without_part(job.text, passage, spans, part) if part else None


def _without_passage(text: str, passage: Passage) -> Edit:
    start, end = line_start(text, passage.span.start), passage.span.end
    if text[end:].strip():
        return Edit(start, len(text) - len(text[end:].lstrip("\n")), "")
    return Edit(len(text[:start].rstrip("\n")), end, "")


def _without_part(text: str, passage: Passage, spans: list[Span], part: Span) -> Edit:
    index = spans.index(part)
    if len(spans) == 1:
        return Edit(part.start - 1, part.end, "") if passage.kind == "table" else _without_passage(text, passage)
    if passage.kind != "paragraph":
        return refill(text, spans, spans[:index] + spans[index + 1 :])
    return Edit(spans[index - 1].end, part.end, "") if index else Edit(part.start, spans[1].start, "")


def _without_column(text: str, table: Passage, wanted: set[str]) -> Edit | None:
    titles = header(text, table)
    column = best_match(wanted, list(enumerate(titles)))
    rows = table.span.of(text).split("\n")
    if column is None or not wanted <= terms(titles[column]) or {len(cells(row)) for row in rows} != {len(titles)}:
        return None
    kept = ("|".join(cell for index, cell in enumerate(cells(row)) if index != column) for row in rows)
    return Edit(*table.span, "\n".join(f"|{row}|" for row in kept))
