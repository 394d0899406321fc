"""Sorting a list or a table. The model only names the order, since it would drop and repeat entries."""

import re
import unicodedata

from rapidfuzz import fuzz

from docedit.harness.small.assignment import Assignment, Declined, Result, Unclear
from docedit.harness.small.calls import Line
from docedit.harness.small.intent import Intent
from docedit.harness.small.operations import replacement
from docedit.harness.small.parts import header, parts, refill, series
from docedit.harness.small.passages import target
from docedit.markdown.tables import cells

_QUANTITY = re.compile(r"(?P<before>[^\w-]*)(?P<value>-?\d+(?:,\d{3})*(?:\.\d+)?)(?P<after>\D*)")
# Where the instruction holds some titles, even misspelt, the model picks among those. Out of 100.
_ALIKE = 80
_SURE = 0.6
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")


def sort(assignment: Assignment, intent: Intent) -> Result:
    passage = target(assignment, intent)
    slots = series(assignment.text, passage) if passage.kind == "paragraph" else parts(assignment.text, passage)
    if not slots:
        raise Declined("A small model can only sort a whole list or table, or a series that follows a colon.")
    values = [slot.of(assignment.text) for slot in slots]
    titles = [title.strip() for title in header(assignment.text, passage)] if passage.kind == "table" else ["name"]
    line, wish = Line(assignment, "sort", titles), assignment.wish.casefold()
    named = [title for title in titles if title and fuzz.partial_ratio(title.casefold(), wish) >= _ALIKE]
    column = line.pick([*(named or titles), "other"])
    if column not in titles:
        raise Declined("A small model can only sort alphabetically, by number, or by a column that you name.")
    if passage.kind == "table":
        values = ["".join(cells(row)[titles.index(column) :][:1]) for row in values]
    direction, certainty = line.label(("unknown", "ascending", "descending"))
    if direction == "unknown" or certainty < _SURE:
        raise Unclear("Should the order be ascending or descending?")
    keys = dict(zip(slots, _keys([value.strip(" *_`[") for value in values]), strict=True))
    order = sorted(slots, key=keys.__getitem__, reverse=direction == "descending")
    if order == slots:
        raise Declined(f"The {passage.kind} is already in that order.")
    return Result(f"Sorted a {passage.kind}.", [replacement(assignment.text, refill(assignment.text, slots, order))])


def _keys(values: list[str]) -> list[tuple[float, str]]:
    quantities = [match for value in values if (match := _QUANTITY.fullmatch(value))]
    if len(quantities) == len(values) and len({(one["before"], one["after"].rstrip("s")) for one in quantities}) == 1:
        return [(float(one["value"].replace(",", "")), "") for one in quantities]
    if any(re.match(r"\W*\d", value) and not _ISO_DATE.match(value) for value in values):
        raise Declined("The entries mix units or formats, so they cannot be compared safely.")
    # Padding puts "v9" before "v10"; decomposing puts "é" with "e".
    plain = (unicodedata.normalize("NFKD", value).casefold() for value in values)
    return [(0, re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)) for value in plain]
