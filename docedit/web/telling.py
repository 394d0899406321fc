"""An Outcome as the page gets it."""

from typing import Any

from docedit.engine.outcome import Outcome


def told(outcome: Outcome) -> dict[str, Any]:
    return outcome.to_data() | {
        "headline": outcome.headline,
        "problems": [f"{outcome.label(problem)}: {problem.message}" for problem in outcome.problems],
        "sent": list(outcome.what_was_sent()),
        "cost": outcome.cost if outcome.calls else None,
    }
