"""Gets one reply that merges: through reading, repairs and, where it is too long for one message, instalments."""

from collections.abc import Callable

from docedit.assistant.loop import Caller, FollowUp
from docedit.assistant.pages import ReadRequests
from docedit.harness.briefing import Briefing, repair_note
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, decode_reply, join_replies
from docedit.harness.request import prompt
from docedit.models.base import CutOffError, ModelError, Progress
from docedit.proposals.proposal import Proposal

MOST_REPAIRS = 2
MOST_INSTALMENTS = 60
_MOST_CUT_OFFS = 3
_FEWEST_WORDS = 50


class TooManyTasksError(Exception):
    """The reply ran into the output limit, and its tasks can be asked for separately."""


class Exchange:
    """Listens to the replies to one briefing."""

    def __init__(
        self, caller: Caller, briefing: Briefing, merge: Callable[[Reply], Proposal], reading: ReadRequests | None
    ) -> None:
        self._caller, self._briefing, self._merge, self._reading = caller, briefing, merge, reading
        # The first reply that merges; else the last one with changes in it, refused.
        self._best: Proposal | None = None
        self._repairs = 0
        # The length of an instalment, once a reply was cut off, and what has been received so far, as one proposal.
        self._words = self._cut_offs = self._instalments = 0
        self.finished: list[Proposal] = []

    def run(self) -> Proposal:
        self._caller.converse(self._briefing.request(), self)
        assert self._best
        return self._best

    def on_reply(self, text: str) -> FollowUp | None:
        try:
            reply = decode_reply(text)
        except BadReply as error:
            return self._judge(self._unusable(f"the reply cannot be used: {error}"))
        if self._reading and (reply.read or reply.search) and not reply.operations:
            if follow_up := self._reading.follow_up(reply.read, reply.search):
                return follow_up
            advice = "raise --budget, or name the pages or sections in the instruction"
            self._best = self._unusable(f"the model kept asking to read more; {advice}", "unseen")
            return None
        if self._repairs and reply.answer and not reply.questions and not reply.operations:
            # An apology is no answer to the author, and must not hide that the edit failed.
            self._caller.transcript.notes.append(f"Asked for a repair, the model said: {reply.answer}")
            return self._judge(self._unusable("the reply is prose, not the corrected changes"))
        reply = reply.addressed_to(self._briefing.tasks)
        if self._words:
            earlier = (proposal.reply.copy_with(markers=()) for proposal in self.finished)
            reply = join_replies([*earlier, reply.confined_to(self._briefing.tasks)])
        return self._judge(self._merge(reply))

    def on_error(self, error: ModelError) -> FollowUp | None:
        if self._best:
            self._caller.transcript.notes.append(f"A repair round failed: {error}")
            return self._next_instalment(self._best)
        if not isinstance(error, CutOffError) or self._cut_offs == _MOST_CUT_OFFS:
            raise error
        if not self._cut_offs:
            notice = "The reply ran into the output limit. Asking for it in smaller parts."
            self._caller.job.report(Progress(notice, notice=True))
        if len(self._briefing.tasks) > 1:
            raise TooManyTasksError
        self._cut_offs += 1
        # Half of what came before the cut, and at most half of what was asked for.
        fitting = len(error.partial.text) // 14
        self._words = max(_FEWEST_WORDS, min(fitting, self._words // 2) if self._words else fitting)
        schema = self._briefing.guided("", "more").request().schema
        return FollowUp(prompt("in-parts.md").format(words=self._words), schema=schema)

    def _unusable(self, reason: str, kind: str = "bad reply") -> Proposal:
        return self._merge(Reply()).with_bad_reply(reason, kind)

    def _judge(self, draft: Proposal) -> FollowUp | None:
        best = self._best
        if not best or not draft.refused or draft.reply.operations or not best.reply.operations:
            self._best = best = draft
        # With `--force`, the author means generated text to change.
        is_meant = self._caller.job.force and all(problem.kind == "generated" for problem in draft.problems)
        if draft.refused and not is_meant and self._repairs < MOST_REPAIRS:
            self._repairs += 1
            return FollowUp(repair_note(draft.problems), is_repair=True)
        return self._next_instalment(best)

    def _next_instalment(self, proposal: Proposal) -> FollowUp | None:
        """None if `proposal` is the last word."""
        self._best, self._repairs = proposal, 0
        if not self._words or proposal.refused or all(verdict.status != "more" for verdict in proposal.reply.markers):
            return None
        self._best, self.finished[:] = None, [proposal]
        self._instalments += 1
        if self._instalments == MOST_INSTALMENTS:
            advice = "Split the task into several markers."
            raise ModelError(f"The reply was still unfinished after {MOST_INSTALMENTS} parts. {advice}")
        return FollowUp(prompt("next-part.md").format(words=self._words))
