"""The model's state after the fixed start of a prompt, saved so that no later run has to read those words again.

A file holds docedit's own examples, and never a word of a document. It is a cache: without it a call is only slower.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from docedit.models.local.cache import cache_folder

if TYPE_CHECKING:
    from docedit.models.local.runtime import Runtime

# All of one model's prompts take under half of this.
MOST_BYTES = 1_500_000_000


def states_folder() -> Path | None:
    # The number is the format's version. llama.cpp checks that of the files themselves.
    folder = cache_folder().with_name("prompts-1")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder


class Prefixes:
    def __init__(self, runtime: "Runtime", weights: Path, folder: Path | None) -> None:
        self._runtime, self._folder = runtime, folder
        status = weights.stat()
        self._model = f"{os.path.realpath(weights)} {status.st_size} {status.st_mtime_ns}"
        self._current = ""

    def forget(self) -> None:
        self._current = ""

    def load(self, prefix: str, read: Callable[[], None]) -> None:
        """Leave the model as it is after reading `prefix`. `read` has it do so, if that was never saved."""
        if prefix == self._current:
            return
        self.forget()
        if prefix and self._folder:
            stem = self._folder / sha256(f"{self._model}\n{prefix}".encode("utf-8", "replace")).hexdigest()[:32]
            if not self._restore(stem):
                read()
                with suppress(OSError):
                    self._save(stem)
        self._current = prefix

    def _restore(self, stem: Path) -> bool:
        """A file's suffix is its size, since llama.cpp ends the whole process on one that was cut short."""
        with suppress(OSError):
            for file in stem.parent.glob(f"{stem.name}.*"):
                if file.suffix == f".{file.stat().st_size}" and self._runtime.restore(file.name):
                    file.touch()
                    return True
        return False

    def _save(self, stem: Path) -> None:
        partial = stem.with_name(f"{uuid4().hex}.partial")
        try:
            if self._runtime.save(partial.name):
                partial.replace(stem.with_suffix(f".{partial.stat().st_size}"))
        finally:
            partial.unlink(missing_ok=True)
        room = MOST_BYTES
        for saved in sorted(stem.parent.iterdir(), key=lambda saved: saved.stat().st_mtime, reverse=True):
            room -= saved.stat().st_size
            if room < 0:
                saved.unlink()
