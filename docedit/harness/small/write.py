"""Writing new text at a marker, or a first draft in an empty file."""

import re

from docedit.harness.small.assignment import Assignment, Result
from docedit.harness.small.calls import background, free_text
from docedit.harness.small.guards import check_new_text
from docedit.harness.small.mend import unwrapped

_MOST_TOKENS = 1200


def write(assignment: Assignment) -> Result:
    around = assignment.section.span.of(assignment.text) if assignment.section else assignment.text
    notes = background(assignment)
    name = "write" if assignment.text.strip() else "draft"
    reply = free_text(assignment, name, {"text": around.strip(), "instruction": assignment.wish}, _MOST_TOKENS)
    text = unwrapped(reply) if re.match(r"\s*```(?:markdown|md)\n", reply) else reply.strip()
    check_new_text(text, around, f"{around}\n{notes}\n{assignment.wish}")
    insertion = {"op": "insert_at_marker" if assignment.task.marker else "append", "content": text}
    return Result("Wrote new text.", [insertion], read_context=True)
