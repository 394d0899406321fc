"""An Outcome as the page gets it."""

from typing import Any

from docedit.engine.outcome import Outcome
from docedit.engine.process import was_interrupted


def headline(outcome: Outcome, after_answers: bool) -> str:
    """`after_answers` says that the run followed the writing of the author's answers, which did touch the file."""
    wording = {"failed": "cancelled"} if was_interrupted(outcome) else {}
    if after_answers:
        wording["untouched"] = "only your answers were written"
    return outcome.summed_up(**wording)


def told(outcome: Outcome, after_answers: bool) -> dict[str, Any]:
    return outcome.to_data() | {
        "headline": headline(outcome, after_answers),
        "error": None if was_interrupted(outcome) else outcome.error,
        "problems": [f"{outcome.label(problem)}: {problem.message}" for problem in outcome.problems],
        "sent": list(outcome.what_was_sent()),
        "cost": outcome.cost if outcome.calls else None,
    }
