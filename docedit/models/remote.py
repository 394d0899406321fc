"""What every HTTP adapter shares: the attempts, the stream and the errors."""

import math
import random
from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import replace
from threading import Lock
from time import monotonic, sleep
from typing import ClassVar

from docedit.harness.request import Request
from docedit.models.base import Completion, ModelError, OnProgress, Options, Progress, Usage, ignore_progress
from docedit.models.endpoint import Endpoint, Json
from docedit.models.extras import Extras, accepted_by, choices
from docedit.models.failure import Failure, FailureKind
from docedit.models.partial import PartialCompletion
from docedit.project.settings import Extra

_ATTEMPTS = 4
_LONGEST_WAIT = 120
_TICK = 0.25


def chat_messages(request: Request) -> list[Json]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return system + [{"role": message.role, "content": message.text} for message in request.messages]


class RemoteModel(ABC):
    provider: ClassVar[str]
    small = False

    def __init__(self, model: str, endpoint: Endpoint, options: Options) -> None:
        self.model = model
        self.endpoint = endpoint
        self.name = f"{self.provider}:{endpoint.redactor.without_keys(model)}"
        self._options = options
        # The threads that use one model share this, so that a wait asked of one holds back all.
        self._resumes_at, self._lock = -math.inf, Lock()
        # The choices that the server has turned down in this run.
        self._rejected: list[Extras] = []

    @property
    @abstractmethod
    def path(self) -> str:
        """Where the request goes, below the server's address."""

    @abstractmethod
    def body(self, request: Request, extras: Extras) -> Json:
        """The request in the provider's terms."""

    @abstractmethod
    def read(self, event: Json, partial: PartialCompletion) -> None:
        """Add one event of the stream to the partial."""

    def missing_model_advice(self) -> str:
        return f"Check the model's name and {self.endpoint.address.variable}."

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        return None

    def optional_parts(self, request: Request) -> list[Extra]:
        """Those that this request may carry, and may do without."""
        return accepted_by(self.name, self._options.rejects)

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        request = self._options.limited(request)
        declared = choices(request.schema, self._options.think, self.optional_parts(request))
        if declared[0].think != self._options.think:
            asking = f"so asking with {declared[0].think or 'its default'} thinking"
            on_progress(Progress(f"{self.name} does not take --think {self._options.think}, {asking}.", notice=True))
        left = [extras for extras in declared if extras not in self._rejected] or declared
        first, trouble, wasted, attempt = left[0], "", Usage(), 1
        while True:
            self._wait(on_progress)
            extras, partial = left[0], PartialCompletion()
            without_schema = [choice for choice in left if choice.schema is None]
            try:
                self.ask(request, extras, partial, on_progress)
                if extras.schema is None or not partial.only_thought:
                    break
                # LM Studio holds a thinking model's thoughts to the schema, and then has no reply left to give.
                trouble, left = "It only thought, and gave no reply", without_schema
            except Failure as failure:
                if failure.kind is FailureKind.REJECTED and len(left) > 1:
                    trouble, left = self._explain(failure)[0], left[1:]
                else:
                    self._back_off(failure, attempt, on_progress)
                    attempt += 1
                    # Some servers report a schema that they cannot compile as their own fault.
                    if failure.status == 500 and attempt == _ATTEMPTS:
                        trouble, left = self._explain(failure)[0], without_schema
            wasted += partial.usage
        if extras != first and not partial.only_thought:
            # Only now is it certain that the extras were what the server minded.
            self._rejected += declared[declared.index(first) : declared.index(extras)]
            notice = f"{self.name} answered only {extras.changes_from(first)}. {trouble}."
            on_progress(Progress(f"{notice} The setting model_rejects spares the failed calls.", notice=True))
        completion = partial.finish(request, self.endpoint.redactor)
        return replace(completion, usage=completion.usage + wasted, schema_dropped=extras.schema != request.schema)

    def ask(self, request: Request, extras: Extras, partial: PartialCompletion, on_progress: OnProgress) -> None:
        """One attempt at the whole reply. Raises Failure."""
        self.stream(self.body(request, extras), partial, on_progress)

    def stream(self, body: Json, partial: PartialCompletion, on_progress: OnProgress) -> None:
        on_progress(partial.progress())
        with closing(self.endpoint.post(self.path, body, lambda: on_progress(partial.progress()))) as replies:
            for event in replies:
                try:
                    self.read(event, partial)
                except (AttributeError, LookupError, TypeError, ValueError):
                    raise Failure(FailureKind.FOREIGN, "an event has an unexpected shape") from None
                on_progress(partial.progress())
                if partial.closed:
                    break
        if partial.ending is None:
            raise Failure(FailureKind.BROKEN, "the stream ended before the model had finished")

    def _back_off(self, failure: Failure, attempt: int, on_progress: OnProgress) -> None:
        """Arrange the wait before the next attempt, or raise ModelError if there is to be none."""
        summary, advice = self._explain(failure)
        if not failure.may_pass:
            raise ModelError(f"{summary}. {advice}", failure.cause) from None
        # About 1, 2, then 4 seconds, spread so that workers do not return together.
        delay = 2 ** (attempt - 1) * random.uniform(0.75, 1) if failure.retry_after is None else failure.retry_after
        if delay > _LONGEST_WAIT:
            raise ModelError(
                f"{summary}. It asks for a wait of {math.ceil(delay)} s, and docedit waits {_LONGEST_WAIT} s at most. "
                "Try again after that.",
                failure.cause,
            ) from None
        if attempt < _ATTEMPTS or failure.retry_after is not None:
            with self._lock:
                self._resumes_at = max(self._resumes_at, monotonic() + delay)
        if attempt == _ATTEMPTS:
            raise ModelError(f"{summary}. Gave up after {_ATTEMPTS} attempts. {advice}", failure.cause) from None
        notice = f"{summary}. Trying again in {math.ceil(delay)} s (attempt {attempt + 1} of {_ATTEMPTS})."
        on_progress(Progress(notice, notice=True))

    def _wait(self, on_progress: OnProgress) -> None:
        # Short sleeps give `on_progress` the chance to end the call.
        while (left := self._resumes_at - monotonic()) > 0:
            on_progress(Progress(f"waiting {math.ceil(left)} s to try again"))
            sleep(min(left, _TICK))

    def _explain(self, failure: Failure) -> tuple[str, str]:
        facts = {
            "address": self.endpoint.address,
            "variable": self.endpoint.address.variable,
            "key_variable": self.endpoint.key.variable,
            "timeout": self._options.timeout,
            "missing_model_advice": self.missing_model_advice(),
        }
        summary, advice = failure.kind.summary.format(**facts), failure.kind.advice.format(**facts)
        detail = self.endpoint.redactor.quote(failure.detail)
        return summary + (f" ({detail})" if detail else ""), advice
