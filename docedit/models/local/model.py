"""The embedded model behind the interface that every model offers."""

import math
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from docedit.harness.request import Message, Request
from docedit.models.base import (
    Completion,
    CutOffError,
    ModelError,
    OnProgress,
    Options,
    Progress,
    Usage,
    ignore_progress,
)
from docedit.models.local import libraries
from docedit.models.local.prefixes import Prefixes, states_folder
from docedit.models.local.weights import Weights
from docedit.text.digest import digest

if TYPE_CHECKING:
    from docedit.models.local.runtime import Chunk, Runtime

# The whole window is allocated at the start: 0.2 MB a token for SmolLM2.
_SMALL_WINDOW = 4096
_LARGE_WINDOW = 16384
_TOKENS_WITH_ODDS = 20
_RECENT_REPLIES = 1000
_EVERY_CALL = {"temperature": 0, "stream": True, "stream_options": {"include_usage": True}, "return_progress": True}


class LocalModel:
    def __init__(self, name: str, weights: Weights, options: Options) -> None:
        self.name = name
        self._weights = weights
        self._options = options
        self._loaded: tuple[Runtime, Prefixes] | None = None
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
            completion = self._complete(request, on_progress)
            if request.messages[-1].role == "assistant":
                self._recent = dict([*self._recent.items(), (key, completion)][-_RECENT_REPLIES:])
            return completion

    def _complete(self, request: Request, on_progress: OnProgress) -> Completion:
        runtime, prefixes = self._loaded = self._loaded or self._start(on_progress)
        if request.messages[-1].role == "user":
            prefixes.forget()
            body = self._chat(request, request.messages) | self._limits(request)
        else:
            prefix, rest = self._prompt(runtime, request)
            prefixes.load(prefix, lambda: self._read_ahead(runtime, prefix, on_progress))
            body = {"prompt": prefix + rest} | self._limits(request)
        return self._run(runtime, body, on_progress)

    def _start(self, on_progress: OnProgress) -> tuple["Runtime", Prefixes]:
        # First, so that nobody downloads gigabytes that cannot run.
        with libraries.required():
            from docedit.models.local.runtime import Runtime

        path = self._weights.fetch(on_progress)
        on_progress(Progress("Loading the model"))
        folder = states_folder()
        runtime = Runtime(path, self.window(), folder)
        return runtime, Prefixes(runtime, path, folder)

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

    def _limits(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {}
        if limits := [limit for limit in (request.max_tokens, self._options.max_output_tokens) if limit]:
            body["max_tokens"] = min(limits)
        if request.schema is not None:
            body["response_format"] = {"type": "json_schema", "json_schema": {"schema": request.schema}}
        if request.choices:
            body["grammar"] = "root ::= " + " | ".join(map(_literal, request.choices))
        if request.stop:
            body["stop"] = [request.stop]
        if request.with_odds:
            body["n_probs"] = _TOKENS_WITH_ODDS
        return body

    def _read_ahead(self, runtime: "Runtime", prefix: str, on_progress: OnProgress) -> None:
        def relabel(progress: Progress) -> None:
            on_progress(replace(progress, activity="Reading its examples, once"))

        with suppress(CutOffError):
            self._run(runtime, {"prompt": prefix, "max_tokens": 1}, relabel)

    def _run(self, runtime: "Runtime", body: dict[str, Any], on_progress: OnProgress) -> Completion:
        with closing(runtime.stream(_EVERY_CALL | body, self._options.timeout)) as chunks:
            return _collect(chunks, on_progress)


def _literal(text: str) -> str:
    """In llama.cpp's grammar language."""
    return '"' + "".join(f"\\U{ord(character):08X}" for character in text) + '"'


def _collect(chunks: Iterable["Chunk"], on_progress: OnProgress) -> Completion:
    text, finish, usage = "", None, Usage()
    odds: dict[str, float] = {}
    for chunk in chunks:
        if "error" in chunk:
            raise _failure(chunk["error"])
        if counts := chunk.get("usage"):
            cached = counts["prompt_tokens_details"]["cached_tokens"]
            usage = Usage(counts["prompt_tokens"], counts["completion_tokens"], cached)
        for choice in chunk["choices"]:
            text += choice.get("text") or choice.get("delta", {}).get("content") or ""
            finish = choice["finish_reason"] or finish
            if choice.get("logprobs") and not odds:
                likeliest = choice["logprobs"]["content"][0]["top_logprobs"]
                odds = {token["token"]: math.exp(token["logprob"]) for token in reversed(likeliest)}
        if read := chunk.get("prompt_progress"):
            on_progress(Progress("Reading", read["processed"], read["total"], "steps"))
        else:
            on_progress(Progress("Writing", len(text)))
    if finish == "length" and not odds:
        raise CutOffError(
            f"The embedded model's reply was cut off after {usage.output_tokens} tokens. "
            "Ask for less at a time, or name a stronger model with --model.",
            Completion(text, usage),
        )
    if finish not in ("stop", "length"):
        raise ModelError("The embedded model stopped before its reply was whole. Run again, or try another --model.")
    return Completion(text, usage, odds=odds)


def _failure(error: dict[str, Any]) -> ModelError:
    if error.get("type") == "exceed_context_size_error":
        return ModelError(
            f"The request takes {error['n_prompt_tokens']} tokens, and the embedded model's window holds "
            f"{error['n_ctx']}. Send less context, or name a model with a larger window with --model.",
            "context size",
        )
    return ModelError(f"The embedded model failed: {error.get('message')}. Try another model with --model.")
