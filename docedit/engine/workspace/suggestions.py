"""`Workspace.suggestions`: listing, accepting and rejecting them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from docedit.engine import memory
from docedit.engine.markers import Inspection
from docedit.engine.settling import propose_settling
from docedit.engine.suggestions import Decisions, Suggestion, rejected_edits, suggestions_in
from docedit.engine.workspace.projects import Projects
from docedit.job import Job
from docedit.project.folder import find_project
from docedit.proposals.outcome import Outcome
from docedit.text.counting import plural

__all__ = ["Decisions", "Suggestion", "Suggestions"]


class Suggestions:
    def __init__(self, projects: Projects) -> None:
        self._projects = projects

    def of(self, found: Inspection) -> list[Suggestion]:
        return suggestions_in(found.document)

    def settle(self, decisions: Sequence[Decisions], job: Job) -> list[Outcome]:
        """Accept and reject suggestions, as one operation in each project. Memory hears of those that are rejected."""
        by_project: dict[Path, list[Decisions]] = {}
        for decided in decisions:
            if decided.accepted:
                by_project.setdefault(find_project(decided.path), []).append(decided)
        outcomes = []
        for project, files in by_project.items():
            history = self._projects.history(files[0].path)
            history.recover()
            outcome = self._projects.carry_out(files[0].path, partial(propose_settling, files, history), job)
            for id, count in rejected_edits(history, files if outcome.written else []).items():
                detail = f"{plural(count, 'suggestion')} rejected"
                outcome = outcome.with_notes(*memory.record_reversal(project, [id], "undone", detail))
            outcomes.append(outcome)
        return outcomes
