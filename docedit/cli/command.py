"""What the commands that run a job have in common."""

from functools import partial
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.progress import Display
from docedit.cli.report import report_lines
from docedit.engine.workspace import Approver, Workspace
from docedit.errors import UsageError
from docedit.job import Allowance, Estimate, Job
from docedit.proposals.outcome import Outcome


class Command(Display):
    """One command's options, as a job for a workspace, and the terminal that shows what comes of it."""

    def __init__(self, given: dict[str, Any], keeps_files: bool = True) -> None:
        """Unless it `keeps_files`, not even the history or the link index is written."""
        super().__init__()
        self.as_json = given.get("as_json", False)
        self.reviewing = given.get("review", False)
        self.may_ask = terminal.is_interactive() and not given.get("yes") and not self.as_json
        if self.reviewing and not self.may_ask:
            raise UsageError("--review needs a terminal, and neither --yes nor --json. To only look, use --dry-run.")
        self.as_patch = given.get("patch", False)
        if self.as_patch and (self.as_json or self.reviewing):
            raise UsageError("--patch prints a diff and nothing else, so it goes with neither --json nor --review.")
        switches = {name: given.get(name, False) for name in ("force", "partial", "in_code", "all_files")}
        self.job = Job(
            options.flags(given),
            given.get("instruction"),
            **switches,
            dry_run=self.as_patch or given.get("dry_run", False),
            keep_history=keeps_files and not self.as_patch,
            reach=options.on_disk(given.get("reach", ())),
            since=given.get("since"),
            piped_context=options.piped_context(given),
            allowance=Allowance(given.get("token_cap")),
            confirm_cost=self._confirm_cost,
            on_event=self,
        )
        self.workspace = Workspace(keeps_index=self.job.keep_history)

    @property
    def approver(self) -> Approver | None:
        if not self.may_ask:
            return None
        from docedit.cli.review import confirm, review

        return partial(review, self.workspace, self.job, self) if self.reviewing else partial(confirm, self)

    def show(self, outcome: Outcome, err: bool = False) -> Outcome:
        if self.as_json:
            self.clear()
            terminal.say_json(outcome.to_report(), err)
        else:
            self.describe(outcome, err)
        if self.as_patch and outcome.edits:
            from docedit.cli.patch import as_patch

            terminal.write_exactly(as_patch(outcome.edits))
        return outcome

    def describe(self, outcome: Outcome, err: bool) -> None:
        """For a person. A failure goes to standard error, as does the account of a patch. With `err`, all does."""
        err = err or self.as_patch or outcome.status == "failed"
        outcome = outcome.copy_with(notes=tuple(note for note in outcome.notes if note not in self.noticed))
        self.say(*report_lines(outcome, terminal.has_colour(err), with_diff=not self.as_patch), err=err)

    def _confirm_cost(self, estimate: Estimate) -> bool:
        self.say(str(estimate), err=True)
        return not self.may_ask or click.confirm("Go on?", default=False, err=True)
