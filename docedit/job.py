"""What the user asked for, how a run reports to its front end, and how it is cancelled."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple, TypeVar
from uuid import uuid4

from docedit.errors import DoceditError
from docedit.markdown.document import Document
from docedit.models.base import OnProgress, Progress, Usage, ignore_progress
from docedit.text.changeset import Span
from docedit.text.counting import plural
from docedit.waiting import take

if TYPE_CHECKING:
    from docedit.text.search import Term

Item = TypeVar("Item")
Result = TypeVar("Result")


# How long an interrupted command waits for its workers to close their connections and log that.
_SECONDS_TO_STOP = 2
# Above either, a run says what it will cost before it starts.
_MANY_CALLS, _MANY_TOKENS = 20, 100_000


class Cancelled(BaseException):
    """Unwinds a run whose token was cancelled."""


class CancelToken:
    def __init__(self) -> None:
        self._cancelled = threading.Event()
        self._writing = threading.RLock()

    def cancel(self) -> None:
        """When this returns, a write that had begun is finished, and no other will begin."""
        self._cancelled.set()
        with self._writing:
            pass

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._writing:
            self.check()
            yield


class TokenCapError(DoceditError):
    """The next call would take the run over its cap."""


class Allowance:
    """The tokens, in and out, that all the calls of a run may take together."""

    def __init__(self, cap: int | None = None) -> None:
        self.cap = cap
        self.is_spent = False
        self._taken = 0
        self._lock = threading.Lock()

    def reserve(self, tokens: int) -> None:
        with self._lock:
            self.is_spent |= self.cap is not None and self._taken + tokens > self.cap
            if self.is_spent:
                raise TokenCapError(
                    f"The run stopped at its cap of {self.cap:,} tokens: about {self._taken:,} are used, and the next "
                    f"call needs about {tokens:,}. To go on, raise --token-cap."
                )
            self._taken += tokens

    def settle(self, reserved: int, usage: Usage) -> None:
        with self._lock:
            self._taken += usage.input_tokens + usage.output_tokens - reserved


class Estimate(NamedTuple):
    """What a run will send, before any repairs and further reading."""

    calls: int
    tokens: int

    @property
    def is_large(self) -> bool:
        return self.calls > _MANY_CALLS or self.tokens > _MANY_TOKENS

    def __str__(self) -> str:
        return f"This will take about {plural(self.calls, 'call')}, and send about {self.tokens:,} tokens."


class Selection(NamedTuple):
    # The file's text when it was selected. The proposal is made for this, and rebased on what is typed later.
    text: str
    # Over that text with plain line feeds and no BOM.
    span: Span

    def in_clean_text(self, document: Document) -> Span:
        """Without the markers and the white space at its edges, and widened to whole words."""
        text = document.clean
        start, end = document.span_to_clean(self.span).trimmed(text)
        if start == end:
            raise DoceditError("The selection holds no text. Select the passage to work on.")
        while _is_within_word(text, start):
            start -= 1
        while _is_within_word(text, end):
            end += 1
        return Span(start, end)


def _is_within_word(text: str, position: int) -> bool:
    """Only cased letters and digits count: in a script without spaces, a word would run to the end of its clause."""
    pair = text[max(position - 1, 0) : position + 1]
    return len(pair) == 2 and all(letter.isdigit() or letter.lower() != letter.upper() for letter in pair)


@dataclass(frozen=True)
class Job:
    # Settings given on the command line. None is unset.
    flags: Mapping[str, object] = field(default_factory=dict)
    instruction: str | None = None
    dry_run: bool = False
    force: bool = False
    partial: bool = False
    in_code: bool = False
    # `--with`: the files and folders that a reply may read and change, as one operation.
    reach: Sequence[Path] = ()
    # File names, in lower case, that are never within reach.
    protected: frozenset[str] = frozenset()
    # The folder that a reply's paths start from, if that is not the project's root.
    root: Path | None = None
    # A git revision. Files that have not changed since are not sent.
    since: str | None = None
    # Send every file, without a search for those that the instruction concerns.
    all_files: bool = False
    # What a search says the instruction concerns. Of a long file, only the passages around these are sent.
    terms: Sequence["Term"] = ()
    # Context that is in no file, such as a diff from standard input.
    piped_context: str | None = None
    allowance: Allowance = field(default_factory=Allowance)
    # Is told of a large cost before it is incurred, and says whether to go on.
    confirm_cost: Callable[[Estimate], bool] = lambda estimate: True
    # The bodies of markers to pass over.
    skip: frozenset[str] = frozenset()
    # With an instruction: the only text that may change, and no marker runs. Without: only the markers in it run.
    selection: Selection | None = None
    # The reply to apply was written for the file as it is, even if a `docedit prompt` is open.
    unprompted: bool = False
    # An agent's moves follow the settings `suggest` and `strict`, as a model's edits do.
    is_agents: bool = False
    # Where nobody can be asked at once: a small model's edit is only proposed, as in a dry run.
    hold_small: bool = False
    # False for a text that is no file's.
    keep_history: bool = True
    # Set for a folder run, whose operations share it. Any other operation is a run of its own.
    run: str | None = None
    on_event: OnProgress = ignore_progress
    cancel_token: CancelToken = field(default_factory=CancelToken)
    _reminder: threading.Lock = field(default_factory=threading.Lock)

    def report(self, progress: Progress) -> None:
        """Models call this even while they are silent, so it is also where a cancelled call ends."""
        self.cancel_token.check()
        self.on_event(progress)

    def claim_reminder(self) -> bool:
        """True only for the first file that asks, so that a command gives its reminders once."""
        return self._reminder.acquire(blocking=False)

    def approve_cost(self, estimate: Estimate) -> None:
        if estimate.is_large and not self.confirm_cost(estimate):
            raise DoceditError("You stopped the run before the pages were sent. Nothing was changed.")


def new_run() -> str:
    return uuid4().hex[:16]


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int, token: CancelToken
) -> Iterator[Result]:
    """Results in the order that they finish. An exception stops further items from starting, and is raised here.

    The threads are daemons, unlike a ThreadPoolExecutor's, so that Ctrl-C need not wait for a model to load.
    """
    if jobs == 1 or len(items) <= 1:
        yield from map(work, items)
        return
    waiting: SimpleQueue[Item] = SimpleQueue()
    finished: SimpleQueue[tuple[Result] | BaseException] = SimpleQueue()
    stopped = threading.Event()

    def worker() -> None:
        while not stopped.is_set():
            try:
                item = waiting.get_nowait()
            except Empty:
                return
            try:
                finished.put((work(item),))
            except BaseException as error:
                finished.put(error)

    for item in items:
        waiting.put(item)
    threads = [threading.Thread(target=worker, daemon=True) for _ in range(min(jobs, len(items)))]
    try:
        for thread in threads:
            thread.start()
        for _ in items:
            result = take(finished)
            if isinstance(result, BaseException):
                raise result
            yield result[0]
    except KeyboardInterrupt:
        stopped.set()
        token.cancel()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join(_SECONDS_TO_STOP / len(threads))
        raise
    finally:
        stopped.set()
