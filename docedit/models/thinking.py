"""Remembers the thinking level that a model took in place of one that it rejected, to spare later runs a call."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from time import time

from docedit.models.base import Think
from docedit.storage.files import write_private

# After this long the level is tried again, since a server may have been upgraded.
_SECONDS_KEPT = 7 * 24 * 3600
# One file for each model and level. The number is the format's version.
_FOLDER = "thinking-1"
_REPLACEMENTS: dict[str, Think | None] = {"low": "low", "default": None}


class KnownThinking:
    """The notes are a cache: one that cannot be read or written costs a call, and nothing else."""

    def __init__(self, model: str, wanted: Think | None) -> None:
        self._key = f"{model} {wanted}"
        self.level = wanted
        self.recalled = False
        if wanted:
            with suppress(OSError, KeyError, ValueError):
                if time() - self._file().stat().st_mtime < _SECONDS_KEPT:
                    self.level = _REPLACEMENTS[self._file().read_text("utf-8")]
                    self.recalled = True

    def accepted(self, level: Think | None) -> None:
        if level != self.level:
            self.level = level
            with suppress(OSError):
                self._file().parent.mkdir(parents=True, exist_ok=True)
                write_private(self._file(), level or "default")

    def _file(self) -> Path:
        from platformdirs import user_cache_path

        name = sha256(self._key.encode("utf-8", "replace")).hexdigest()[:32]
        return user_cache_path("docedit", appauthor=False) / _FOLDER / name
