"""Sorting an instruction by what it asks for.

Rules do this, not the model: a small model sends "remove the sentence" to delete a section. An instruction that no
rule knows becomes a "change", whose guards allow the least.
"""

import re
from typing import Literal

from docedit.harness.small import cues
from docedit.harness.small.job import QUOTED, Declined, Job, is_question

Route = Literal[
    "answer",
    "write",
    "heading",
    "rename",
    "sort",
    "move",
    "remove",
    "add",
    "correct",
    "shorten",
    "reshape",
    "restyle",
    "change",
]


def route(job: Job) -> Route:
    if not job.wish.strip():
        raise Declined("The marker holds no instruction. Write one into it.")
    if is_question(job.wish):
        return "answer"
    if not job.text.strip():
        return "write"
    if job.says(cues.TRANSLATE):
        raise Declined("A small model translates badly, and no guard can check a translation.")
    if _asks_two_things(job):
        raise Declined("A small model does one thing per marker and nothing else. Split the instruction.")
    # The first command decides: what follows it may be text to add, with verbs of its own.
    commands = {
        route: found.start() for route, cue in _COMMANDS.items() if (found := job.says(cue)) and _fits(job, route)
    }
    first = min(commands, key=commands.__getitem__, default=None)
    if first in ("add", "write", "sort", "move"):
        return first
    if job.says(cues.CORRECT):
        return "correct"
    if job.says(cues.RESHAPE) and job.says(cues.SHAPE) and not job.says(cues.SHORTEN):
        return "heading" if cues.HEADING.fullmatch(shape_wanted(job.wish)) else "reshape"
    if job.says(cues.SHORTEN):
        return "shorten"
    if first == "remove":
        return "remove"
    if job.says(cues.RESTYLE) and not job.says(cues.REPLACE):
        return "restyle"
    if job.says(cues.EVERYWHERE) or (job.says(cues.REPLACE) and job.position is None):
        return "rename"
    return "change"


_COMMANDS: dict[Route, re.Pattern[str]] = {
    "add": cues.ADD,
    "write": cues.WRITE,
    "sort": cues.SORT,
    "move": cues.MOVE,
    "remove": cues.REMOVE,
    "change": cues.REPLACE,
}


def shape_wanted(wish: str) -> str:
    """The last one named, as in "turn this list into a table"."""
    return [match["shape"] for match in cues.SHAPE.finditer(wish)][-1]


def _asks_two_things(job: Job) -> bool:
    """Doing only one of them would remove the marker with the job half done. What is to be said is material."""
    command = re.split(r":|\b(?:mention|say|saying|note) that\b", QUOTED.sub("", job.wish), flags=re.IGNORECASE)[0]
    clauses = cues.AND_THEN.split(command)
    actions = (cues.REMOVE, cues.ADD, cues.SORT, cues.REPLACE, cues.CORRECT, cues.SHORTEN)
    return len({next((one for one in actions if one.search(clause)), None) for clause in clauses} - {None}) > 1


def _fits(job: Job, route: Route) -> bool:
    if route == "write":
        return not job.inline and not (job.says(cues.RESTYLE) or job.says(cues.SHAPE) or job.says(cues.CODE))
    if route == "move":
        return any(job.says(place) for place in (cues.START, cues.END, cues.BESIDE))
    return True
