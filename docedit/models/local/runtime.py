"""llama.cpp in this process, as a stream of OpenAI-shaped chunks."""

import os
import secrets
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from docedit.models.base import ModelError

# Read when OpenMP loads. Threads that spin while they wait halve the speed on a busy machine.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

import xllamacpp  # type: ignore[import-untyped]

Chunk = dict[str, Any]

# A call can be stopped only between batches of the prompt, so they are kept to a second or two.
_BATCH_TOKENS = 64
# Lets the harness alternate between its prompts without their examples being read again.
_PROMPT_CACHE_MIB = 512


class Runtime:
    def __init__(self, path: Path, window: int) -> None:
        params = xllamacpp.CommonParams()
        params.model.path = str(path)
        params.n_ctx = window
        params.n_parallel = 1
        params.n_batch = params.n_ubatch = _BATCH_TOKENS
        params.cache_ram_mib = _PROMPT_CACHE_MIB
        # The library always opens a port. Nothing uses it, so it gets a key that nobody knows.
        params.hostnames = ["127.0.0.1"]
        params.api_keys = [secrets.token_hex(16)]
        params.ui = params.endpoint_slots = params.warmup = False
        params.verbosity = 0
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise ModelError(
                f"Could not load {path}: it is damaged, too big for the memory, or not a GGUF that llama.cpp knows. "
                "Download it again (delete it first if it is in docedit's cache), or name another model with --model."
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
                call = thread.submit(self._server.handle_chat_completions, body, receive)
                call.add_done_callback(lambda _: chunks.put(None))
                while (chunk := chunks.get(timeout=timeout)) is not None:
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
