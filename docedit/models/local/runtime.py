"""llama.cpp in this process.

The model's state after the fixed start of a prompt is saved, so that no later run has to read those words again. Such a
file holds docedit's own examples, and never a word of a document. It is a cache: without it a call is only slower.
"""

import json
import math
import os
import secrets
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from docedit.models.base import Completion, CutOffError, ModelError, OnProgress, Progress, Usage
from docedit.models.local.cache import cache_folder
from docedit.waiting import take

# Read when OpenMP loads. Threads that spin while they wait halve the speed on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import xllamacpp  # type: ignore[import-untyped]

Chunk = dict[str, Any]

# A call can be stopped only between batches of the prompt, so they are kept to a second or two.
_BATCH_TOKENS = 64
# A rewrite mostly copies. When the last few tokens stand earlier in the text too, those that followed them there are
# checked in one batch, which costs a quarter of writing them one by one.
_MATCHED_TOKENS = 3
_GUESSED_TOKENS = 15
_EVERY_CALL = {"temperature": 0, "stream": True, "stream_options": {"include_usage": True}, "return_progress": True}
# The saved states of all of one model's prompts take under half of this.
MOST_BYTES = 1_500_000_000


def states_folder() -> Path:
    # The number is the format's version. llama.cpp checks that of the files themselves.
    return cache_folder().with_name("prompts-1")


class Runtime:
    def __init__(self, path: Path, window: int, timeout: float) -> None:
        self._key, self._timeout, status = secrets.token_hex(16), timeout, path.stat()
        self._model = f"{os.path.realpath(path)} {status.st_size} {status.st_mtime_ns}"
        # The fixed start of the last prompt, which the model still holds.
        self._prefix = ""
        self._states = states_folder()
        with suppress(OSError):
            self._states.mkdir(parents=True, exist_ok=True)
        params = xllamacpp.CommonParams()
        params.model.path = str(path)
        params.n_ctx = window
        params.n_parallel = 1
        params.n_batch = params.n_ubatch = _BATCH_TOKENS
        params.cache_ram_mib = 0
        # Fitting the settings to a graphics card's memory loads the vocabulary once more.
        params.fit_params = False
        params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
        params.speculative.ngram_simple.size_n = _MATCHED_TOKENS
        params.speculative.ngram_simple.size_m = _GUESSED_TOKENS
        params.slot_save_path = f"{self._states}{os.sep}"
        # The library always opens a port, so it gets a key that nobody else knows.
        params.hostnames = ["127.0.0.1"]
        params.api_keys = [self._key]
        params.ui = params.endpoint_slots = params.warmup = False
        params.verbosity = 0
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise ModelError(
                f"Could not load {path}: it is damaged, too big for the memory, or not a GGUF that llama.cpp knows. "
                "Download it again (delete it first if it is in docedit's cache), or name another model with --model."
            ) from error

    def render(self, body: dict[str, Any]) -> str:
        """The prompt that the model's chat template makes of a request's messages."""
        reply = self._post("/apply-template", body)
        if "prompt" not in reply:
            raise ModelError(f"llama.cpp refused the request: {reply.get('error')}. Try another model with --model.")
        return str(reply["prompt"])

    def complete(self, body: dict[str, Any], on_progress: OnProgress, prefix: str = "") -> Completion:
        """`prefix` is the start of the body's prompt that later prompts will share."""
        if prefix and prefix != self._prefix:
            self._prefix = ""
            stem = self._states / sha256(f"{self._model}\n{prefix}".encode("utf-8", "replace")).hexdigest()[:32]
            if not self._restore(stem):
                self._read_ahead(prefix, on_progress)
                with suppress(OSError):
                    self._save(stem)
        self._prefix = prefix
        with closing(self._stream(_EVERY_CALL | body)) as chunks:
            return _collect(chunks, on_progress)

    def _read_ahead(self, prefix: str, on_progress: OnProgress) -> None:
        def relabel(progress: Progress) -> None:
            on_progress(replace(progress, activity="Reading its examples, once"))

        with suppress(CutOffError):
            self.complete({"prompt": prefix, "max_tokens": 1}, relabel)

    def _restore(self, stem: Path) -> bool:
        """A file's suffix is its size, since llama.cpp ends the whole process on one that was cut short."""
        with suppress(OSError):
            for file in self._states.glob(f"{stem.name}.*"):
                is_whole = file.suffix == f".{file.stat().st_size}"
                if is_whole and self._post("/slots/0?action=restore", {"filename": file.name}).get("n_restored"):
                    file.touch()
                    return True
        return False

    def _save(self, stem: Path) -> None:
        """The state is all that the model has read and written in its last call."""
        partial = stem.with_name(f"{uuid4().hex}.partial")
        try:
            if self._post("/slots/0?action=save", {"filename": partial.name}).get("n_written"):
                partial.replace(stem.with_suffix(f".{partial.stat().st_size}"))
        finally:
            partial.unlink(missing_ok=True)
        room = MOST_BYTES
        for saved in sorted(self._states.iterdir(), key=lambda saved: saved.stat().st_mtime, reverse=True):
            room -= saved.stat().st_size
            if room < 0:
                saved.unlink()

    def _post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """For what the library offers only at its port. Importing httpx would take longer than the call."""
        try:
            with closing(HTTPConnection(urlsplit(self._server.listening_address).netloc)) as connection:
                connection.request("POST", path, json.dumps(body), {"authorization": f"Bearer {self._key}"})
                return dict(json.load(connection.getresponse()))
        except (OSError, HTTPException, ValueError) as error:
            raise ModelError(
                f"Cannot reach the embedded model at {self._server.listening_address}: {error}. "
                "Allow connections within this machine, or name another model with --model."
            ) from error

    def _stream(self, body: dict[str, Any]) -> Generator[Chunk, None, None]:
        """Closing the generator stops the model. It runs in a thread, as Ctrl-C cannot interrupt the native call."""
        chunks: SimpleQueue[Chunk | None] = SimpleQueue()
        stop = Event()

        def receive(chunk: Chunk) -> bool:
            chunks.put(chunk)
            return stop.is_set()

        with ThreadPoolExecutor(1) as thread:
            try:
                handle = self._server.handle_completions if "prompt" in body else self._server.handle_chat_completions
                call = thread.submit(handle, body, receive)
                call.add_done_callback(lambda _: chunks.put(None))
                while (chunk := take(chunks, self._timeout)) is not None:
                    yield chunk
                call.result()
            except Empty:
                raise ModelError(
                    f"The embedded model was silent for {self._timeout:g} s. Raise --timeout, or use a smaller model."
                ) from None
            except (ValueError, RuntimeError) as error:
                raise ModelError(f"llama.cpp refused the request: {error}. Try another model with --model.") from error
            finally:
                stop.set()


def _collect(chunks: Iterable[Chunk], on_progress: OnProgress) -> Completion:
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
