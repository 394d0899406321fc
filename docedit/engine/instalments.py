"""A reply that runs into the output limit is asked for again in smaller parts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from docedit.engine.joining import for_tasks, joined, united
from docedit.engine.negotiate import negotiate
from docedit.engine.run import Proposal, Run
from docedit.harness.briefing import Briefing, continued
from docedit.harness.reply import Reply, encode_reply
from docedit.harness.request import prompt
from docedit.models.base import CutOffError, ModelError, Progress

MOST_PARTS = 60
_MOST_CUT_OFFS = 3
_FEWEST_WORDS = 50


def ask_whole(run: Run, briefing: Briefing, prepare: Callable[[Reply], Reply] = lambda reply: reply) -> Proposal:
    """Several tasks are first asked for in halves, and one task in instalments."""
    tasks = list(briefing.tasks)
    try:
        return negotiate(run, briefing.request(), tasks, prepare)
    except CutOffError as error:
        run.report(Progress("The reply ran into the output limit. Asking for it in smaller parts.", notice=True))
        if len(tasks) == 1:
            return _in_instalments(run, briefing, prepare, _words_that_fit(error))
    proposals: list[Proposal] = []
    for half in (tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :]):
        numbers = [task.number for task in half]

        with keeping(run, proposals):
            proposals.append(ask_whole(run, replace(briefing, tasks=half), partial(_confined, prepare, numbers)))
    return united(run, proposals)


@contextmanager
def keeping(run: Run, finished: list[Proposal]) -> Iterator[None]:
    """If the run ends here, what is `finished` is saved with it."""
    try:
        yield
    except BaseException:
        run.finished += finished
        raise


def _confined(prepare: Callable[[Reply], Reply], numbers: list[int], reply: Reply) -> Reply:
    return for_tasks(prepare(reply), numbers)


def _in_instalments(run: Run, briefing: Briefing, prepare: Callable[[Reply], Reply], words: int) -> Proposal:
    (task,) = briefing.tasks
    received: list[str] = []
    # The one proposal that holds every instalment so far, once there is any.
    so_far: list[Proposal] = []
    cut_offs = 0

    def after_the_rest(reply: Reply) -> Reply:
        earlier = (replace(proposal.reply, verdicts={}) for proposal in so_far)
        return joined([*earlier, _confined(prepare, [task.number], reply)])

    with keeping(run, so_far):
        while len(received) < MOST_PARTS:
            request = briefing.guided(prompt("in-parts.md").format(words=words), "more").request()
            for text in received:
                request = continued(request, text, prompt("next-part.md").format(words=words))
            try:
                proposal = negotiate(run, request, [task], after_the_rest)
            except CutOffError as error:
                cut_offs += 1
                if cut_offs == _MOST_CUT_OFFS:
                    raise
                words = min(_words_that_fit(error), max(_FEWEST_WORDS, words // 2))
                continue
            verdict = proposal.reply.verdicts.get(task.number)
            if not proposal.merged.accepted or not verdict or verdict.status != "more":
                return replace(proposal, text=encode_reply(proposal.reply)) if proposal.reply.operations else proposal
            received.append(proposal.text)
            so_far[:] = [proposal]
        advice = "Split the task into several markers."
        raise ModelError(f"The reply was still unfinished after {MOST_PARTS} parts. {advice}")


def _words_that_fit(error: CutOffError) -> int:
    """Half of what came before the cut."""
    return max(_FEWEST_WORDS, len(error.partial.text) // 14)
