"""The one loop with the model. Its messages only grow, so each request starts with the last and caches hit."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from docedit.assistant.pages import ReadRequests
from docedit.errors import DoceditError
from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import Schema
from docedit.job import Job
from docedit.models.base import Completion, CutOffError, Model, Usage
from docedit.proposals.proposal import Transcript

if TYPE_CHECKING:
    from docedit.harness.question import QuestionReply
    from docedit.harness.reply import Reply

AnyReply = TypeVar("AnyReply", "Reply", "QuestionReply")
LEAST_BUDGET = 200


class KeptReadingError(Exception):
    """The model has asked to read more too often."""


class Caller:
    """Calls the model, and counts the cost. `model` is None where the request is only printed."""

    def __init__(self, transcript: Transcript, model: Model | None, job: Job) -> None:
        self.transcript, self.model, self.job = transcript, model, job
        self.is_small = bool(model and model.small)
        transcript.model = model.name if model else None
        self._counting = threading.Lock()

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


class Exchange:
    """A request, and what docedit and the model say after it."""

    def __init__(self, caller: Caller, request: Request, reading: ReadRequests | None) -> None:
        self._caller, self._request, self._reading = caller, request, reading
        self._last_reply, self._is_repair = "", False

    def reply(self, decode: Callable[[str], AnyReply]) -> AnyReply:
        """The next one that does not ask to read more. After a ModelError or a BadReply, the exchange can go on."""
        while True:
            # This stands in the messages if the call fails.
            self._last_reply = prompt("no-reply.md")
            self._last_reply = self._caller.complete(self._request, self._is_repair).text
            reply = decode(self._last_reply)
            if not self._reading or not reply.asks_to_read:
                return reply
            if not self._reading.rounds_left:
                raise KeptReadingError
            self.say(self._reading.answer(reply.read, reply.search))

    def say(self, text: str, is_repair: bool = False, schema: Schema | None = None) -> None:
        """Answer the last reply. A `schema` holds for all later ones, in place of the request's."""
        messages = (*self._request.messages, Message("assistant", self._last_reply), Message("user", text))
        self._request = replace(self._request, messages=messages, schema=schema or self._request.schema)
        self._is_repair = is_repair
