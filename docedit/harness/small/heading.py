"""Making a line a heading, or changing a heading's level. The program does it."""

import re

from docedit.harness.small import cues
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.operations import replacement
from docedit.harness.small.passages import target
from docedit.harness.small.rewrite import rewrite
from docedit.harness.small.terms import terms, without
from docedit.text.changeset import Edit

_LEVEL = re.compile(r"\b(?:level[ -]|h)([1-6])\b", re.IGNORECASE)
_TITLE = re.compile(r"(?:#+ +)?(\*\*|__|)(?P<title>.+)\1")


def make_heading(job: Job) -> Result:
    """With no level named, it becomes a subsection of the section that it stands in."""
    # "Change this heading to Setup" is about its words.
    if terms(without(job.wish, _LEVEL, cues.RESHAPE, cues.HEADING, cues.ENTRY, cues.ABOVE, cues.BELOW)):
        return rewrite(job, "change")
    passage = target(job)
    line = _TITLE.fullmatch(job.text, *passage.span)
    if line is None or passage.kind not in ("paragraph", "heading"):
        raise Declined("Only a single line can become a heading.")
    named = _LEVEL.search(job.wish)
    level = int(named[1]) if named else min(6, job.document.structure.section_at(passage.span.start).level + 1)
    heading = f"{'#' * level} {line['title']}"
    if heading == line[0]:
        raise Declined("It already is such a heading.")
    return Result(f"Made a level {level} heading.", [replacement(job.text, Edit(*passage.span, heading))])
