"""The one loop with the model. Its messages only grow, so each request starts with the last and caches hit."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from docedit.assistant.pages import Chosen, View
from docedit.errors import DoceditError
from docedit.harness.briefing import ShownPage, label
from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import Schema
from docedit.job import Job
from docedit.models.base import Completion, CutOffError, Model, Usage
from docedit.proposals.proposal import Transcript
from docedit.text.search import Term

if TYPE_CHECKING:
    from docedit.assistant.source import SourceView
    from docedit.harness.question import QuestionReply
    from docedit.harness.reply import Reply

AnyReply = TypeVar("AnyReply", "Reply", "QuestionReply")
_LEAST_BUDGET = 200
# Finding the right place in source code takes more steps than finding a page.
_MOST_READS, _MOST_READS_OF_SOURCE = 3, 8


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
        budget = max(budget, _LEAST_BUDGET)
        window = self.model and self.model.window(self.job.report)
        if not window:
            return budget, 2 * budget
        room = int((window * 3 // 4 - estimate_tokens(bare.as_text())) * share)
        if room < _LEAST_BUDGET:
            raise DoceditError(
                f"The model's window of {window:,} tokens leaves no room for the document beside the instructions and "
                "context files. Send less context, or name a model with a larger window."
            )
        return min(budget, room), min(2 * budget, room)


class ReadRequests:
    """Answers a model that asks to read or to search, a few times at most."""

    def __init__(
        self,
        view: View,
        budget: int,
        show: Callable[[list[ShownPage], Chosen], list[str]],
        source: "SourceView | None" = None,
    ) -> None:
        """`show` gets the pages' text that is new and what was shown before, and gives the paragraphs to send."""
        self._view, self._budget, self._show, self._source = view, budget, show, source
        self._left = _MOST_READS_OF_SOURCE if source else _MOST_READS

    def answer(self, read: Sequence[str], search: Sequence[str]) -> str:
        if not self._left:
            raise KeptReadingError
        self._left -= 1
        view, earlier, terms = self._view, dict(self._view.parts), Term.all(search)
        # What names no page may name source code.
        files = [place for place in read if self._source and not view.pages.requested(place)]
        code, in_code = self._source.answer(files, terms) if self._source else ([], [])
        missed = [place for place in read if place not in files and not view.add_requested(place, self._budget)]
        # A name from the code may stand in many pages, which would fill the budget at once.
        room = min(self._budget, view.tokens + self._budget // 16) if self._source else self._budget
        for term, by_page in view.pages.containing_each(terms).items():
            added = [view.add_around(name, hits, room) for name, hits in by_page.items()]
            if term not in in_code and not (added and all(added)):
                missed.append(term.text)
        paragraphs = [*self._show(list(view.shown_since(earlier)), earlier), *code]
        if missed:
            paragraphs.append(label("unread", headings=", ".join(missed)))
        return "\n\n".join((*paragraphs, prompt("more-shown.md") if self._left else label("answer_now")))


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
            self.say(self._reading.answer(reply.read, reply.search))

    def say(self, text: str, is_repair: bool = False, schema: Schema | None = None) -> None:
        """Answer the last reply. A `schema` holds for all later ones, in place of the request's."""
        messages = (*self._request.messages, Message("assistant", self._last_reply), Message("user", text))
        self._request = replace(self._request, messages=messages, schema=schema or self._request.schema)
        self._is_repair = is_repair
