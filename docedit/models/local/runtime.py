"""llama.cpp in this process, as a stream of OpenAI-shaped chunks."""

import json
import os
import secrets
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from docedit.models.base import ModelError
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


class Runtime:
    def __init__(self, path: Path, window: int, states: Path | None) -> None:
        """`states` is the folder in which the model's state may be saved."""
        self._key = secrets.token_hex(16)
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
        params.slot_save_path = f"{states}{os.sep}" if states else ""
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

    def save(self, name: str) -> bool:
        """Write the state, which is all that the model has read and written in its last call."""
        return bool(self._post("/slots/0?action=save", {"filename": name}).get("n_written"))

    def restore(self, name: str) -> bool:
        return bool(self._post("/slots/0?action=restore", {"filename": name}).get("n_restored"))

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

    def stream(self, body: dict[str, Any], timeout: float) -> Generator[Chunk, None, None]:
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
                while (chunk := take(chunks, timeout)) is not None:
                    yield chunk
                call.result()
            except Empty:
                raise ModelError(
                    f"The embedded model was silent for {timeout:g} s. Allow a longer time-out, or use a smaller model."
                ) from None
            except (ValueError, RuntimeError) as error:
                raise ModelError(f"llama.cpp refused the request: {error}. Try another model with --model.") from error
            finally:
                stop.set()
