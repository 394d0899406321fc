"""What the user asked for, the same for every file of one command."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from docedit.models.base import Model, OnProgress, Options
from docedit.project.settings import Settings

if TYPE_CHECKING:
    from docedit.engine.review import Reviewer

# Time for workers to report their last write, and to end a model's child process.
_GRACE_SECONDS = 0.5


class Cancelled(BaseException):
    """Ends a worker whose command was interrupted."""


class Shared:
    """What the workers of one command have in common."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()
        # Held while a file is written, so that an interrupt can wait for that.
        self.writing = threading.RLock()
        self._models: dict[tuple[str, Options], Model] = {}
        self._choosing = threading.Lock()
        self.name = f"{time.time_ns():x}"
        self._claims: dict[str, object] = {}

    def is_first_to(self, deed: str) -> bool:
        """For what one command does once, however many files it has."""
        claim = object()
        return self._claims.setdefault(deed, claim) is claim

    def model(self, settings: Settings) -> Model:
        """One object per model, so that a rate limit holds back every worker."""
        from docedit.models.choose import choose_model

        key = settings.model, Options(settings.think, settings.timeout, settings.max_output_tokens)
        with self._choosing:
            if key not in self._models:
                self._models[key] = choose_model(*key)
            return self._models[key]

    def successor(self) -> "Shared":
        """For a later command, which finds the models loaded and is cancelled on its own."""
        later = Shared()
        later._models, later._choosing = self._models, self._choosing
        return later

    def cancel(self) -> None:
        """Stop the workers. A write that has begun is finished first, and no other begins."""
        self._cancelled.set()
        with self.writing:
            time.sleep(_GRACE_SECONDS)

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled


@dataclass(frozen=True)
class Job:
    # Settings given on the command line. None is unset.
    flags: Mapping[str, object] = field(default_factory=dict)
    instruction: str | None = None
    dry_run: bool = False
    force: bool = False
    partial: bool = False
    in_code: bool = False
    # The reply to apply was written for the file as it is, even if a `docedit prompt` is open.
    unprompted: bool = False
    # The bodies of markers to pass over.
    skip: frozenset[str] = frozenset()
    on_progress: OnProgress = lambda progress: None
    reviewer: "Reviewer | None" = None
    # Shown a small model's edit as the text before and after; says whether to write it.
    confirm: Callable[[str, str], bool] | None = None
    # Where nobody can be asked at once: a small model's edit is only proposed, as in a dry run.
    hold_small: bool = False
    shared: Shared = field(default_factory=Shared)
