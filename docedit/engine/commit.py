"""Writes a proposal, logs the run whatever became of it, and tells memory."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from docedit.checks.diagnostic import LOSS_KINDS, Diagnostic
from docedit.conventions.wording import wording_of
from docedit.engine import memory
from docedit.engine.linking import BrokenLinksError, with_links
from docedit.engine.stored import to_stored
from docedit.errors import DoceditError
from docedit.harness.reply import encode_reply
from docedit.history.records import REPLY_KINDS, NewEntry, Session
from docedit.history.store import History
from docedit.job import Cancelled, Job, new_run
from docedit.merger.rebase import TypingClashError
from docedit.project.folder import real_path
from docedit.project.layout_rules import LayoutRules
from docedit.project.settings import Settings, load_settings
from docedit.proposals.breaches import WORDING_KINDS, with_breaches
from docedit.proposals.losses import with_losses
from docedit.proposals.outcome import CANCELLED, TYPING_KEPT, Outcome
from docedit.proposals.proposal import Proposal

if TYPE_CHECKING:
    from docedit.project.index import LinkIndex

NOT_APPLIED = "The reply could not be applied."
# Edits that only settle what was laid out when it was suggested, or that concern markers alone.
_AS_GIVEN = ("accept", "reject", "answer", "clean")


class Committer:
    def __init__(self, history: History, index: Callable[[], "LinkIndex"], job: Job) -> None:
        self._history, self._texts, self._index, self._job = history, history.texts, index, job
        self._run = job.run or new_run()

    @cached_property
    def _settings(self) -> Settings:
        return load_settings(self._history.project, self._job.flags)

    def commit(self, proposal: Proposal) -> Outcome:
        job, proposal = self._job, self._with_settings(proposal.without_idle_files())
        if proposal.error or proposal.refused:
            return self._fail(proposal, proposal.error or NOT_APPLIED)
        try:
            proposal = self._guarded(proposal)
            guarded = (problem for problem in proposal.problems if problem.kind in (*LOSS_KINDS, *WORDING_KINDS))
            if any(problem.blocks(proposal.force) for problem in guarded):
                return self._fail(proposal, NOT_APPLIED)
            if job.dry_run or (job.hold_small and proposal.needs_review):
                shown = self._rebased(proposal) if job.partial or not job.keep_history else proposal
                return self.record(shown, self._as_written(shown).outcome(dry_run=True), save=any(shown.edits))
            if not any(proposal.edits):
                return self._remember(proposal, self.record(proposal, proposal.outcome(), save=bool(proposal.left_out)))
            with job.cancel_token.writing():
                outcome = self._write(proposal)
        except TypingClashError as clash:
            return self._fail(proposal, NOT_APPLIED, Diagnostic("clash", str(clash)))
        except BrokenLinksError as error:
            return self._fail(proposal, NOT_APPLIED, *error.problems)
        except DoceditError as error:
            return self._fail(proposal, str(error))
        except Cancelled:
            return self._fail(proposal, CANCELLED)
        return self._remember(proposal, outcome)

    def record(self, proposal: Proposal, outcome: Outcome, save: bool) -> Outcome:
        """Log a run that wrote nothing. With `save`, its reply also goes into a file for `docedit apply`."""
        if not proposal.transcript or not self._job.keep_history:
            return outcome
        reply = reply_text(proposal) if save else None
        try:
            id = self._history.record(self._entry(proposal, outcome))
            outcome = outcome.copy_with(session=id)
            return outcome.copy_with(reply_file=str(self._history.save_reply(id, reply))) if reply else outcome
        except DoceditError as error:
            outcome = outcome.with_notes(f"The run could not be logged: {error}")
            return outcome.with_notes(f"The reply could not be saved, so here it is:\n{reply}") if reply else outcome

    def _with_settings(self, proposal: Proposal) -> Proposal:
        """A flag decides, then the run that a saved proposal comes from, and then the settings."""
        if proposal.kind not in REPLY_KINDS and not self._job.is_agents:
            return proposal
        flags, settings = self._job.flags, self._settings
        suggest = settings.suggest or (proposal.suggest and flags.get("suggest") is None)
        strict = settings.strict or (proposal.strict and flags.get("strict") is None)
        return proposal.copy_with(suggest=bool(suggest), strict=bool(strict))

    def _guarded(self, proposal: Proposal) -> Proposal:
        if proposal.kind not in REPLY_KINDS:
            return proposal
        return with_breaches(with_losses(proposal), wording_of(self._history.project, self._settings))

    def _rebased(self, proposal: Proposal) -> Proposal:
        rebased = proposal.rebase(self._texts)
        # Leaving out a change that clashes with typing may lose what another one moved there.
        return rebased if rebased.numbers == proposal.numbers else self._guarded(rebased)

    def _write(self, proposal: Proposal) -> Outcome:
        if not self._job.keep_history:
            rebased = self._as_written(self._rebased(proposal))
            self._texts.apply(rebased.edits)
            return rebased.outcome()
        outcome = proposal.outcome()

        def prepare() -> NewEntry:
            nonlocal outcome
            rebased = self._as_written(self._rebased(proposal))
            outcome = _written(rebased)
            return self._entry(rebased, outcome)

        id = self._history.commit(prepare).id
        return outcome.copy_with(session=id).with_notes(*self._saved_over(outcome))

    def _as_written(self, proposal: Proposal) -> Proposal:
        proposal = self._laid_out(with_links(proposal, self._index, self._texts))
        if not proposal.suggest:
            return proposal
        from docedit.engine.suggesting import suggested

        return suggested(proposal)

    def _laid_out(self, proposal: Proposal) -> Proposal:
        if proposal.kind in _AS_GIVEN or not self._settings.layout:
            return proposal
        project, settings = self._history.project, self._settings
        rules = LayoutRules(project)
        edited = (file.edit for file in proposal.files if file.document.markdown and file.edit.changes)
        styles = {edit.path: rules.style_of(real_path(edit.new_path)) for edit in edited if edit.new_path}
        if not settings.formatter and not any(styles.values()):
            return proposal
        from docedit.engine.layout import with_layout

        return with_layout(proposal, styles, project, settings.formatter or "")

    def _saved_over(self, outcome: Outcome) -> Iterator[str]:
        for edit in outcome.edits:
            with suppress(DoceditError):
                if (
                    edit.new_path
                    and not edit.is_unread
                    and not self._texts.is_open(edit.new_path)
                    and self._texts.read(edit.new_path) != edit.after
                ):
                    yield (
                        f"Another program saved {edit.new_path} right after the edit was written. "
                        "Check that the edit is still there; `docedit show` has it."
                    )

    def _fail(self, proposal: Proposal, error: str, *problems: Diagnostic) -> Outcome:
        outcome = proposal.refuse(*problems).outcome().copy_with(status="failed", error=error)
        if outcome.remedy == "partial":
            outcome = outcome.copy_with(nothing_fits=not self._something_fits(proposal))
        return self.record(proposal, outcome, save=proposal.refused or any(proposal.edits))

    def _something_fits(self, proposal: Proposal) -> bool:
        with suppress(DoceditError):
            fitting = proposal.with_leniency(proposal.force, partial=True).rebase(self._texts)
            return any(file.groups and file.edit for file in fitting.files)
        return False

    def _entry(self, proposal: Proposal, outcome: Outcome) -> NewEntry:
        tasks, questions = proposal.tasks, list(proposal.answers)
        for task in tasks:
            answers = (turn.text if turn.speaker == "answer" else "" for turn in task.turns[1:])
            following = zip(task.turns, [*answers, ""], strict=False)
            questions += [(turn.text, answer) for turn, answer in following if turn.speaker == "question"]
        asked = (marker for marker in outcome.markers if marker.status == "asked")
        questions += [(question, "") for marker in asked for question in marker.questions]
        session = Session(
            model=outcome.model,
            instructions=tuple(task.instruction for task in (tasks if proposal.transcript else outcome.markers)),
            replies=tuple(proposal.transcript.replies if proposal.transcript else ()),
            questions=tuple(questions),
            outcome=outcome.to_stored(),
            proposal=to_stored(proposal),
        )
        return NewEntry(proposal.kind, proposal.edits, self._run, session, changes=proposal.numbers)

    def _remember(self, proposal: Proposal, outcome: Outcome) -> Outcome:
        return memory.record_edit(self._history.project, self._run, proposal, outcome, self._job)


def reply_text(proposal: Proposal) -> str | None:
    """The reply as a person can correct it. One that could not be read is given as it came."""
    reply = proposal.reply
    if reply.operations or reply.markers:
        return encode_reply(reply)
    return proposal.transcript.replies[-1] if proposal.transcript and proposal.transcript.replies else None


def _written(rebased: Proposal) -> Outcome:
    outcome = rebased.outcome()
    if not outcome.edits:
        notes = ("The file already has these changes.",)
        return outcome.copy_with(status="nothing to do", changes=(), summary=(), notes=notes)
    if any(edit.before != edit.base for edit in outcome.edits):
        outcome = outcome.with_notes(TYPING_KEPT)
    return outcome.copy_with(written=True)
