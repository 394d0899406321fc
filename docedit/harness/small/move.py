"""Moving a section, or a sentence, item or row within its passage. The program does it."""

import re

from docedit.harness.small import cues
from docedit.harness.small.command import named_part, plain_command
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import parts, refill
from docedit.harness.small.passages import heading_line, named_section, target
from docedit.harness.small.terms import terms, without
from docedit.markdown.sections import Section

_UNCLEAR = (
    "It is not clear what to move where. A small model can move a section, or an item within its list, "
    "to the top, to the end, or before or after another."
)
_TO = re.compile(r"\b(?:to|at|an|ans|à|au|al)\b", re.IGNORECASE)


def move(job: Job) -> Result:
    words, _ = plain_command(job, cues.MOVE) or ("", "")
    split = cues.BESIDE.search(words) or _TO.search(words)
    if split is None:
        raise Declined(_UNCLEAR)
    what, where = words[: split.start()], words[split.end() :]
    if split.re is cues.BESIDE:
        anchor, before = where, bool(split["before"])
    elif terms(without(where, cues.EVERYWHERE, cues.START, cues.END, cues.LIST, cues.TABLE, cues.PARAGRAPH)):
        raise Declined(_UNCLEAR)
    else:
        anchor, before = None, bool(cues.START.search(where))
    if (terms(what) and (section := named_section(job, what))) and not cues.LIST.search(where):
        return _move_section(job, section, anchor, before)
    return _move_part(job, what, anchor, before)


def _move_section(job: Job, section: Section, anchor: str | None, before: bool) -> Result:
    peers = [one for one in job.document.structure.sections if one.level == section.level]
    beside = peers[0 if before else -1] if anchor is None else named_section(job, anchor)
    if beside is None or section.span.overlaps(beside.span):
        raise Declined(_UNCLEAR if beside != section else "The section is already there.")
    position = "before" if before else "after"
    operation = {
        "op": "move_section",
        "heading": heading_line(job, section),
        "position": position,
        "anchor": heading_line(job, beside),
    }
    return Result(f"Moved the section “{section.title}” {position} “{beside.title}”.", [operation])


def _move_part(job: Job, what: str, anchor: str | None, before: bool) -> Result:
    passage = target(job)
    slots = parts(job.text, passage)
    part = named_part(job, passage, what)
    others = [span for span in slots if span != part]
    if part is None or not others:
        raise Declined(_UNCLEAR)
    beside = others[0 if before else -1] if anchor is None else named_part(job, passage, anchor)
    if beside not in others:
        raise Declined(_UNCLEAR)
    others.insert(others.index(beside) + (not before), part)
    if others == slots:
        raise Declined("It is already there.")
    return Result(f"Reordered a {passage.kind}.", [replacement(job.text, refill(job.text, slots, others))])
