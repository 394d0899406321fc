"""The one loop with the model. Its messages only grow, so each request starts with the last and caches hit."""

import threading
from dataclasses import replace
from typing import NamedTuple, Protocol

from docedit.errors import DoceditError
from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import Schema
from docedit.job import Job
from docedit.models.base import Completion, CutOffError, Model, ModelError, Usage
from docedit.proposals.proposal import Transcript

LEAST_BUDGET = 200


class FollowUp(NamedTuple):
    """What docedit says next: more text, what is wrong with the reply, or a request for its next part."""

    text: str
    is_repair: bool = False
    # For this reply and all later ones, in place of the request's.
    schema: Schema | None = None


class Listener(Protocol):
    """Works on the replies of one exchange, and keeps its result. None ends the exchange."""

    def on_reply(self, text: str) -> FollowUp | None: ...

    def on_error(self, error: ModelError) -> FollowUp | None:
        """It raises if the run cannot go on."""


class Caller:
    """Calls the model, and counts the cost. `model` is None where the request is only printed."""

    def __init__(self, transcript: Transcript, model: Model | None, job: Job) -> None:
        self.transcript, self.model, self.job = transcript, model, job
        self._counting = threading.Lock()

    def converse(self, request: Request, listener: Listener) -> None:
        is_repair = False
        while True:
            try:
                reply = self.complete(request, is_repair).text
            except ModelError as error:
                reply, follow_up = prompt("no-reply.md"), listener.on_error(error)
            else:
                follow_up = listener.on_reply(reply)
            if follow_up is None:
                return
            messages = (*request.messages, Message("assistant", reply), Message("user", follow_up.text))
            request = replace(request, messages=messages, schema=follow_up.schema or request.schema)
            is_repair = follow_up.is_repair

    def complete(self, request: Request, is_repair: bool = False) -> Completion:
        assert self.model
        self.job.cancel_token.check()
        usage, expected = Usage(), estimate_tokens(request.as_text())
        self.job.allowance.reserve(expected)
        try:
            completion = self.model.complete(request, self.job.report)
            usage = completion.usage
            self.transcript.replies.append(completion.text)
            return completion
        except CutOffError as error:
            usage = error.partial.usage
            raise
        finally:
            self.job.allowance.settle(expected, usage)
            with self._counting:
                self.transcript.calls += 1
                self.transcript.repair_rounds += int(is_repair)
                self.transcript.tokens += usage

    def budgets(self, budget: int, bare: Request, share: float) -> tuple[int, int]:
        """The tokens of text that may be sent unasked, and at most once the model asks to read more.

        A known window must also hold a reply and the `bare` request. The text may take `share` of what is left.
        """
        budget = max(budget, LEAST_BUDGET)
        window = self.model and self.model.window(self.job.report)
        if not window:
            return budget, 2 * budget
        room = int((window * 3 // 4 - estimate_tokens(bare.as_text())) * share)
        if room < LEAST_BUDGET:
            raise DoceditError(
                f"The model's window of {window:,} tokens leaves no room for the document beside the instructions and "
                "context files. Send less context, or name a model with a larger window."
            )
        return min(budget, room), min(2 * budget, room)
