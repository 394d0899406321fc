"""The embedded model behind the interface that every model offers."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from docedit.harness.request import Message, Request
from docedit.models.base import (
    Completion,
    OnProgress,
    Options,
    Progress,
    Usage,
    ignore_progress,
)
from docedit.models.local.weights import Weights, needing_libraries
from docedit.text.digest import digest

if TYPE_CHECKING:
    from docedit.models.local.runtime import Runtime

# The whole window is allocated at the start: 0.2 MB a token for SmolLM2.
_SMALL_WINDOW = 4096
_LARGE_WINDOW = 16384
_TOKENS_WITH_ODDS = 20
_RECENT_REPLIES = 1000


class LocalModel:
    def __init__(self, name: str, weights: Weights, options: Options) -> None:
        self.name = name
        self._weights = weights
        self._options = options
        self._runtime: Runtime | None = None
        self._recent: dict[bytes, Completion] = {}
        self._one_at_a_time = Lock()

    @property
    def small(self) -> bool:
        return self._weights.small

    def window(self, on_progress: OnProgress = ignore_progress) -> int:
        return _SMALL_WINDOW if self.small else _LARGE_WINDOW

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        with self._one_at_a_time:
            # Each file of a folder asks what the instruction means, and each spelling of a word for the same odds.
            key = digest(repr(request))
            if key in self._recent:
                return replace(self._recent[key], usage=Usage())
            completion = self._complete(self._options.limited(request), on_progress)
            if request.messages[-1].role == "assistant":
                self._recent = dict([*self._recent.items(), (key, completion)][-_RECENT_REPLIES:])
            return completion

    def _complete(self, request: Request, on_progress: OnProgress) -> Completion:
        runtime = self._runtime = self._runtime or self._start(on_progress)
        if request.messages[-1].role == "user":
            return runtime.complete(self._chat(request, request.messages) | _limits(request), on_progress)
        prefix, rest = self._prompt(runtime, request)
        return runtime.complete({"prompt": prefix + rest} | _limits(request), on_progress, prefix)

    def _start(self, on_progress: OnProgress) -> "Runtime":
        # First, so that nobody downloads gigabytes that cannot run.
        with needing_libraries():
            from docedit.models.local.runtime import Runtime

        path = self._weights.fetch(on_progress)
        on_progress(Progress("Loading the model"))
        return Runtime(path, self.window(), self._options.timeout)

    def _chat(self, request: Request, messages: Sequence[Message]) -> dict[str, Any]:
        turns = [{"role": message.role, "content": message.text} for message in messages]
        body: dict[str, Any] = {"messages": [{"role": "system", "content": request.system}, *turns]}
        # The small harness leaves no room for thoughts.
        if think := "off" if self.small else self._options.think:
            body["chat_template_kwargs"] = {"enable_thinking": think != "off"}
        return body

    def _prompt(self, runtime: "Runtime", request: Request) -> tuple[str, str]:
        """The part that later requests will share, and the rest, which ends inside the assistant's message."""
        border = uuid4().hex
        messages = list(request.messages)
        if stable := [index for index, message in enumerate(messages) if message.stable_until]:
            text, until = messages[stable[-1]].text, messages[stable[-1]].stable_until
            messages[stable[-1]] = replace(messages[stable[-1]], text=text[:until] + border + text[until:])
        prompt = runtime.render(self._chat(request, messages[:-1])) + messages[-1].text
        prefix, _, rest = prompt.rpartition(border)
        return prefix, rest


def _limits(request: Request) -> dict[str, Any]:
    body: dict[str, Any] = {"max_tokens": request.max_tokens} if request.max_tokens else {}
    if request.schema is not None:
        body["response_format"] = {"type": "json_schema", "json_schema": {"schema": request.schema}}
    if request.choices:
        body["grammar"] = "root ::= " + " | ".join(map(_literal, request.choices))
    if request.stop:
        body["stop"] = [request.stop]
    if request.with_odds:
        body["n_probs"] = _TOKENS_WITH_ODDS
    return body


def _literal(text: str) -> str:
    """In llama.cpp's grammar language."""
    return '"' + "".join(f"\\U{ord(character):08X}" for character in text) + '"'
