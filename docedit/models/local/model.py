"""The embedded model behind the interface that every model offers."""

from collections.abc import Iterable
from contextlib import closing
from threading import Lock
from typing import TYPE_CHECKING, Any

from docedit.harness.request import Request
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
from docedit.models.local.weights import Weights

if TYPE_CHECKING:
    from docedit.models.local.runtime import Chunk, Runtime

# The whole window is allocated at the start: 0.2 MB a token for the default model.
_SMALL_WINDOW = 4096
_LARGE_WINDOW = 16384


class LocalModel:
    def __init__(self, name: str, weights: Weights, options: Options) -> None:
        self.name = name
        self._weights = weights
        self._options = options
        self._runtime: Runtime | None = None
        self._one_at_a_time = Lock()

    @property
    def small(self) -> bool:
        return self._weights.small

    def window(self, on_progress: OnProgress = ignore_progress) -> int:
        return _SMALL_WINDOW if self.small else _LARGE_WINDOW

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        with self._one_at_a_time:
            self._runtime = self._runtime or self._start(on_progress)
            with closing(self._runtime.stream(self._body(request), self._options.timeout)) as chunks:
                return _collect(chunks, on_progress)

    def _start(self, on_progress: OnProgress) -> "Runtime":
        # First, so that nobody downloads gigabytes that cannot run.
        with libraries.required():
            from docedit.models.local.runtime import Runtime

        path = self._weights.fetch(on_progress)
        on_progress(Progress("Loading the model"))
        return Runtime(path, self.window())

    def _body(self, request: Request) -> dict[str, Any]:
        turns = [{"role": message.role, "content": message.text} for message in request.messages]
        body: dict[str, Any] = {
            "messages": [{"role": "system", "content": request.system}, *turns],
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
            "return_progress": True,
        }
        if limits := [limit for limit in (request.max_tokens, self._options.max_output_tokens) if limit]:
            body["max_tokens"] = min(limits)
        if request.schema is not None:
            body["response_format"] = {"type": "json_schema", "json_schema": {"schema": request.schema}}
        if self._options.think is not None:
            body["chat_template_kwargs"] = {"enable_thinking": self._options.think != "off"}
        return body


def _collect(chunks: Iterable["Chunk"], on_progress: OnProgress) -> Completion:
    text, finish, usage = "", None, Usage()
    for chunk in chunks:
        if "error" in chunk:
            raise _failure(chunk["error"])
        if counts := chunk.get("usage"):
            cached = counts["prompt_tokens_details"]["cached_tokens"]
            usage = Usage(counts["prompt_tokens"], counts["completion_tokens"], cached)
        for choice in chunk["choices"]:
            text += choice["delta"].get("content") or ""
            finish = choice["finish_reason"] or finish
        if read := chunk.get("prompt_progress"):
            on_progress(Progress("Reading", read["processed"], read["total"], "steps"))
        else:
            on_progress(Progress("Writing", len(text)))
    if finish == "length":
        raise CutOffError(
            f"The embedded model's reply was cut off after {usage.output_tokens} tokens. "
            "Ask for less at a time, or name a stronger model with --model.",
            Completion(text, usage),
        )
    if finish != "stop":
        raise ModelError("The embedded model stopped before its reply was whole. Run again, or try another --model.")
    return Completion(text, usage)


def _failure(error: dict[str, Any]) -> ModelError:
    if error.get("type") == "exceed_context_size_error":
        return ModelError(
            f"The request takes {error['n_prompt_tokens']} tokens, and the embedded model's window holds "
            f"{error['n_ctx']}. Send less context, or name a model with a larger window with --model.",
            "context size",
        )
    return ModelError(f"The embedded model failed: {error.get('message')}. Try another model with --model.")
