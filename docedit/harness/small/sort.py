"""Sorting a list or a table. The program does it: a small model drops and repeats entries."""

import re
import unicodedata

from docedit.harness.small import cues
from docedit.harness.small.command import plain_command
from docedit.harness.small.job import Declined, Job, Result, Unclear
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import cells, header, parts, refill
from docedit.harness.small.passages import target
from docedit.harness.small.terms import best_match, terms, without

_QUANTITY = re.compile(r"(?P<before>[^\w-]*)(?P<value>-?\d+(?:,\d{3})*(?:\.\d+)?)(?P<after>\D*)")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_SOMETHING_FIRST = re.compile(r"\w+\s+first", re.IGNORECASE)
_FILLER = re.compile(r"\b(?:order|put|names?)\b", re.IGNORECASE)


def sort(job: Job) -> Result:
    passage = target(job)
    slots = parts(job.text, passage)
    if passage.kind not in ("list", "table") or not slots or plain_command(job, cues.SORT) is None:
        raise Declined("A small model can only sort a whole list or table, and do nothing else in the same marker.")
    directions = (cues.DESCENDING, cues.ASCENDING, _SOMETHING_FIRST)
    criterion = without(job.wish, *directions, cues.SORT, cues.LIST, cues.TABLE, cues.ABOVE, cues.BELOW)
    values = [slot.of(job.text) for slot in slots]
    titles = header(job.text, passage) if passage.kind == "table" else []
    column = best_match(terms(criterion), list(enumerate(titles)))
    if column is None and terms(without(criterion, _FILLER)):
        raise Declined("A small model can only sort alphabetically, by number, or by a column that you name.")
    if titles:
        values = ["".join(cells(row)[column or 0 :][:1]) for row in values]
    if job.says(_SOMETHING_FIRST) and not (job.says(cues.ASCENDING) or job.says(cues.DESCENDING)):
        raise Unclear("Should the order be ascending or descending?")
    keys = dict(zip(slots, _keys([value.strip(" *_`[") for value in values]), strict=True))
    order = sorted(slots, key=keys.__getitem__, reverse=bool(job.says(cues.DESCENDING)))
    if order == slots:
        raise Declined(f"The {passage.kind} is already in that order.")
    return Result(f"Sorted a {passage.kind}.", [replacement(job.text, refill(job.text, slots, order))])


def _keys(values: list[str]) -> list[tuple[float, str]]:
    quantities = [match for value in values if (match := _QUANTITY.fullmatch(value))]
    if len(quantities) == len(values) and len({(one["before"], one["after"].rstrip("s")) for one in quantities}) == 1:
        return [(float(one["value"].replace(",", "")), "") for one in quantities]
    if any(re.match(r"\W*\d", value) and not _ISO_DATE.match(value) for value in values):
        raise Declined("The entries mix units or formats, so they cannot be compared safely.")
    # Padding puts "v9" before "v10"; decomposing puts "é" with "e".
    plain = (unicodedata.normalize("NFKD", value).casefold() for value in values)
    return [(0, re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)) for value in plain]
