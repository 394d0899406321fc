"""Writing new text at a marker, or a first draft in an empty file."""

import re

from docedit.harness.small.calls import background, free_text
from docedit.harness.small.guards import check_new_text
from docedit.harness.small.job import Job, Result
from docedit.harness.small.mend import unwrapped

_MOST_TOKENS = 1200


def write(job: Job) -> Result:
    around = job.section.span.of(job.text) if job.section else job.text
    notes = background(job)
    name = "write" if job.text.strip() else "draft"
    reply = free_text(job, name, {"text": around.strip(), "instruction": job.wish}, _MOST_TOKENS)
    text = unwrapped(reply) if re.match(r"\s*```(?:markdown|md)\n", reply) else reply.strip()
    check_new_text(text, around, f"{around}\n{notes}\n{job.wish}")
    insertion = {"op": "insert_at_marker" if job.task.marker else "append", "content": text}
    return Result("Wrote new text.", [insertion], read_context=True)
