"""What every HTTP adapter shares: the attempts, the stream and the errors."""

import math
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from queue import SimpleQueue
from threading import Thread
from typing import Any, ClassVar

import httpx

from docedit.harness.request import Request
from docedit.models.backoff import ATTEMPTS, LONGEST_WAIT, Gate, delay_after
from docedit.models.base import Completion, ModelError, OnProgress, Options, Progress, Usage, ignore_progress
from docedit.models.endpoint import Connection, Endpoint
from docedit.models.extras import Extras, accepted_by, choices
from docedit.models.failure import Failure, from_event, from_response
from docedit.models.partial import PartialCompletion
from docedit.models.stream import events
from docedit.project.settings import Extra
from docedit.waiting import take

Json = dict[str, Any]

_ERROR_BODY_BYTES = 64_000


@dataclass(frozen=True)
class Call:
    """A request, with the extras that one attempt carries."""

    request: Request
    extras: Extras
    max_tokens: int | None


def chat_messages(request: Request) -> list[Json]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return system + [{"role": message.role, "content": message.text} for message in request.messages]


def _is_untrusted(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


class RemoteModel(ABC):
    provider: ClassVar[str]
    query: ClassVar[dict[str, str]] = {}
    small = False

    def __init__(self, model: str, endpoint: Endpoint, options: Options) -> None:
        self.model = model
        self.endpoint = endpoint
        self.name = f"{self.provider}:{endpoint.redactor.without_keys(model)}"
        self._options = options
        self._gate = Gate()
        # The choices that the server has turned down in this run.
        self._rejected: list[Extras] = []

    @abstractmethod
    def path(self) -> str:
        """Where the request goes, below the server's address."""

    @abstractmethod
    def body(self, call: Call) -> Json:
        """The request in the provider's terms."""

    @abstractmethod
    def read(self, event: Json, partial: PartialCompletion) -> None:
        """Add one event of the stream to the partial."""

    def missing_model_advice(self) -> str:
        return f"Check the model's name and {self.endpoint.address.variable}."

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        return None

    def optional_parts(self, limit: int | None) -> list[Extra]:
        """Those that a request with this limit on its reply may carry, and may do without."""
        return accepted_by(self.name, self._options.rejects)

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        limit = min(filter(None, (request.max_tokens, self._options.max_output_tokens)), default=None)
        declared = choices(request.schema, self._options.think, self.optional_parts(limit))
        if declared[0].think != self._options.think:
            asking = f"so asking with {declared[0].think or 'its default'} thinking"
            on_progress(Progress(f"{self.name} does not take --think {self._options.think}, {asking}.", notice=True))
        left = [extras for extras in declared if extras not in self._rejected] or declared
        first, trouble, wasted, attempt = left[0], "", Usage(), 1
        while True:
            self._gate.wait(on_progress)
            extras, partial = left[0], PartialCompletion()
            without_schema = [choice for choice in left if choice.schema is None]
            try:
                self.ask(Call(request, extras, limit), partial, on_progress)
                if extras.schema is None or not partial.only_thought:
                    break
                # LM Studio holds a thinking model's thoughts to the schema, and then has no reply left to give.
                trouble, left = "It only thought, and gave no reply", without_schema
            except Failure as failure:
                if failure.kind == "rejected" and len(left) > 1:
                    trouble, left = self._explain(failure)[0], left[1:]
                else:
                    self._back_off(failure, attempt, on_progress)
                    attempt += 1
                    # Some servers report a schema that they cannot compile as their own fault.
                    if failure.kind == "server error" and attempt == ATTEMPTS:
                        trouble, left = self._explain(failure)[0], without_schema
            wasted += partial.usage
        if extras != first and not partial.only_thought:
            # Only now is it certain that the extras were what the server minded.
            self._rejected += declared[declared.index(first) : declared.index(extras)]
            notice = f"{self.name} answered only {extras.changes_from(first)}. {trouble}."
            on_progress(Progress(f"{notice} The setting model_rejects spares the failed calls.", notice=True))
        completion = partial.finish(request, self.endpoint.redactor)
        return replace(completion, usage=completion.usage + wasted, schema_dropped=extras.schema != request.schema)

    def ask(self, call: Call, partial: PartialCompletion, on_progress: OnProgress) -> None:
        """One attempt at the whole reply. Raises Failure."""
        self.stream(self.body(call), partial, on_progress)

    def stream(self, body: Json, partial: PartialCompletion, on_progress: OnProgress) -> None:
        on_progress(partial.progress())
        with closing(self.post(self.path(), body, lambda: on_progress(partial.progress()))) as replies:
            for event in replies:
                try:
                    self.read(event, partial)
                except (AttributeError, LookupError, TypeError, ValueError):
                    raise Failure("foreign", "an event has an unexpected shape") from None
                on_progress(partial.progress())
                if partial.closed:
                    break
        if partial.ending is None:
            raise Failure("broken", "the stream ended before the model had finished")

    def post(self, path: str, body: Json, on_silence: Callable[[], None]) -> Generator[Json, None, None]:
        """The response's events. A thread reads them, so that `on_silence` can end the call by raising."""
        arrivals: SimpleQueue[Json | Exception | None] = SimpleQueue()

        def read() -> None:
            try:
                for event in self._events(path, body, connection):
                    arrivals.put(event)
                arrivals.put(None)
            except Exception as error:
                arrivals.put(error)

        with closing(Connection()) as connection:
            Thread(target=read, daemon=True).start()
            while (arrival := take(arrivals, on_silence=on_silence)) is not None:
                if isinstance(arrival, Exception):
                    raise arrival
                yield arrival

    def _events(self, path: str, body: Json, connection: Connection) -> Generator[Json, None, None]:
        try:
            with self.endpoint.post(path, body, self.query, connection) as response:
                if not response.is_success:
                    start = next(response.iter_bytes(_ERROR_BODY_BYTES), b"")
                    raise from_response(response.status_code, response.headers, start)
                for event in events(response.iter_bytes()):
                    if not isinstance(event, dict):
                        raise Failure("foreign", "an event is not a JSON object")
                    if event.get("error"):
                        raise from_event(event["error"])
                    yield event
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise Failure("silent") from None
        except httpx.RequestError as error:
            if _is_untrusted(error):
                raise Failure("untrusted", str(error)) from None
            # Waiting will not start a server on this machine.
            is_down = isinstance(error, httpx.ConnectError) and self.endpoint.address.is_loopback
            raise Failure("unreachable" if is_down else "disconnected", str(error)) from None

    def _back_off(self, failure: Failure, attempt: int, on_progress: OnProgress) -> None:
        """Arrange the wait before the next attempt, or raise ModelError if there is to be none."""
        summary, advice = self._explain(failure)
        if not failure.may_pass:
            raise ModelError(f"{summary}. {advice}", failure.cause) from None
        delay = delay_after(attempt) if failure.retry_after is None else failure.retry_after
        if delay > LONGEST_WAIT:
            raise ModelError(
                f"{summary}. It asks for a wait of {math.ceil(delay)} s, and docedit waits {LONGEST_WAIT} s at most. "
                "Try again after that.",
                failure.cause,
            ) from None
        if attempt < ATTEMPTS or failure.retry_after is not None:
            self._gate.close_for(delay)
        if attempt == ATTEMPTS:
            raise ModelError(f"{summary}. Gave up after {ATTEMPTS} attempts. {advice}", failure.cause) from None
        notice = f"{summary}. Trying again in {math.ceil(delay)} s (attempt {attempt + 1} of {ATTEMPTS})."
        on_progress(Progress(notice, notice=True))

    def _explain(self, failure: Failure) -> tuple[str, str]:
        facts = {
            "address": self.endpoint.address,
            "address_variable": self.endpoint.address.variable,
            "key_variable": self.endpoint.key.variable,
            "timeout": self._options.timeout,
            "missing_model_advice": self.missing_model_advice(),
        }
        detail = self.endpoint.redactor.quote(failure.detail)
        return failure.summary.format(**facts) + (f" ({detail})" if detail else ""), failure.advice.format(**facts)
