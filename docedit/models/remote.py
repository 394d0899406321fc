"""What every HTTP adapter shares: the attempts, the stream and the errors."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, ClassVar

import httpx

from docedit.harness.request import Request
from docedit.models.backoff import ATTEMPTS, LONGEST_WAIT, Gate, delay_after
from docedit.models.base import Completion, ModelError, OnProgress, Options, Progress, Think, Usage, ignore_progress
from docedit.models.endpoint import Connection, Endpoint
from docedit.models.failure import Failure, from_event, from_response
from docedit.models.partial import PartialCompletion
from docedit.models.stream import events
from docedit.models.thinking import KnownThinking
from docedit.text.regex import lazy_regex

Json = dict[str, Any]

_TICK = 0.05
_ERROR_BODY_BYTES = 64_000
_ABOUT_SCHEMA = lazy_regex(r"schema|grammar|structured.output|response_?mime|(\b|_)format\b", re.IGNORECASE)
_ABOUT_THINKING = lazy_regex(r"think|reasoning|effort|chat_template_kwargs", re.IGNORECASE)
_ABOUT_THE_REST = lazy_regex(r"\bmodel\b|tokens|\bmessages\b|stream|\bkey\b", re.IGNORECASE)


@dataclass(frozen=True)
class Call:
    """A request, with the extras that the server has not turned down."""

    request: Request
    schema: Json | None
    think: Think | None
    max_tokens: int | None


def chat_messages(request: Request) -> list[Json]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    return system + [{"role": message.role, "content": message.text} for message in request.messages]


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
        self._thinking = KnownThinking(f"{endpoint.address.url} {self.name}", options.think)
        self._rejected_schemas: list[Json] = []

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

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        limits = filter(None, (request.max_tokens, self._options.max_output_tokens))
        schema = None if request.schema in self._rejected_schemas else request.schema
        call = Call(request, schema, self._thinking.level, min(limits, default=None))
        if self._thinking.recalled:
            asking = f"so asking with {call.think or 'its default'} thinking"
            on_progress(Progress(f"{self.name} rejected --think {self._options.think} before, {asking}.", notice=True))
        wasted = Usage()
        attempt = 1
        while True:
            self._gate.wait(on_progress)
            partial = PartialCompletion()
            try:
                self.ask(call, partial, on_progress)
                if call.schema is None or not partial.only_thought:
                    break
                # LM Studio holds a thinking model's thoughts to the schema, and then has no reply left to give.
                notice = f"{self.name} only thought when given the reply's JSON schema, so asking without it."
                on_progress(Progress(notice, notice=True))
                wasted += partial.usage
                call = replace(call, schema=None)
            except Failure as failure:
                wasted += partial.usage
                if plainer := self._without_rejected_extra(call, failure, on_progress):
                    call = plainer
                else:
                    self._back_off(failure, attempt, on_progress)
                    attempt += 1
        # Only now is it certain that the extras were what the server minded.
        self._thinking.accepted(call.think)
        if schema is not None and call.schema is None and not partial.only_thought:
            self._rejected_schemas.append(schema)
        completion = partial.finish(request, self.endpoint.redactor)
        return replace(completion, usage=completion.usage + wasted, schema_dropped=call.schema != request.schema)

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
            while True:
                try:
                    arrival = arrivals.get(timeout=_TICK)
                except Empty:
                    on_silence()
                    continue
                if arrival is None:
                    return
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
            # Waiting will not start a server on this machine.
            is_down = isinstance(error, httpx.ConnectError) and self.endpoint.address.is_loopback
            raise Failure("unreachable" if is_down else "disconnected", str(error)) from None

    def _without_rejected_extra(self, call: Call, failure: Failure, on_progress: OnProgress) -> Call | None:
        # Some servers report a schema that they cannot compile as their own fault.
        if failure.kind not in ("rejected", "busy") or failure.retry_after is not None:
            return None
        if call.think and failure.kind == "rejected" and _ABOUT_THINKING.search(failure.detail):
            plainer = replace(call, think="low" if call.think == "off" else None)
            change = f"--think {call.think}, so asking with {plainer.think or 'its default'} thinking"
        elif call.schema is not None and _ABOUT_SCHEMA.search(failure.detail):
            plainer = replace(call, schema=None)
            change = "the reply's JSON schema, so asking without it"
        elif call.schema is not None and failure.kind == "rejected" and not _ABOUT_THE_REST.search(failure.detail):
            plainer = replace(call, schema=None)
            change = "the request without saying which part, so asking once without the reply's JSON schema"
        else:
            return None
        reason = self.endpoint.redactor.quote(failure.detail)
        on_progress(Progress(f"{self.name} rejected {change} ({reason}).", notice=True))
        return plainer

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
