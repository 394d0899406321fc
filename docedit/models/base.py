"""What every model offers the engine."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, Self

from docedit.errors import DoceditError, UsageError
from docedit.harness.request import Request
from docedit.project.settings import Extra, Settings, Think


@dataclass(frozen=True)
class Options:
    # None leaves thinking at the provider's default.
    think: Think | None = None
    # Seconds of silence after which a call is given up.
    timeout: float = 300
    max_output_tokens: int | None = None
    # The setting `model_rejects`.
    rejects: Mapping[str, Collection[Extra]] = field(default_factory=dict, hash=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.think, settings.timeout, settings.max_output_tokens, settings.model_rejects)

    def limited(self, request: Request) -> Request:
        """With the lower of its own limit on the reply and the user's."""
        limits = filter(None, (request.max_tokens, self.max_output_tokens))
        return replace(request, max_tokens=min(limits, default=None))


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    # True when the model gave no counts, so that they were worked out from the text.
    estimated: bool = False

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage
    # True when the request had a schema, and the server only answered without it.
    schema_dropped: bool = False
    # The likeliest first tokens with their probabilities, for a request `with_odds`.
    odds: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Progress:
    """`activity` is a phrase for a status line; `done` and `total` count its `unit`."""

    activity: str
    done: int = 0
    total: int | None = None
    unit: Literal["characters", "bytes", "steps"] = "characters"
    # A notice stays on screen, and is also printed where there is no terminal.
    notice: bool = False
    # It counts the whole job, such as files done, and is shown beside what the model is doing.
    overall: bool = False

    @property
    def amount(self) -> str:
        if self.unit == "bytes":
            return f"{self.done / 1e6:,.0f}" + (f" of {self.total / 1e6:,.0f}" if self.total else "") + " MB"
        if self.total:
            return f"{self.done:,} of {self.total:,}"
        return f"{self.done:,} {self.unit}" if self.done else ""


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    pass


# A part of the user's set-up that a failure can be traced to.
Cause = Literal["key", "address", "model name", "account", "context size"]


class ModelError(DoceditError):
    """The model gave no complete reply."""

    def __init__(self, message: str, cause: Cause | None = None) -> None:
        super().__init__(message)
        self.cause = cause


class ModelSettingError(UsageError):
    """A fault that shows before any call."""

    def __init__(self, message: str, cause: Cause) -> None:
        super().__init__(message)
        self.cause = cause


class CutOffError(ModelError):
    """The reply ran into the output limit. Asking for less at a time may work."""

    def __init__(self, message: str, partial: Completion) -> None:
        super().__init__(message)
        self.partial = partial


class Model(Protocol):
    """Safe to call from several threads at once."""

    @property
    def name(self) -> str:
        """As the user would write it, such as `openai:gpt-5.5`. It holds no secret."""

    @property
    def small(self) -> bool:
        """Whether it is too weak to write JSON changes, and so gets the route-then-rewrite harness."""

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        """How many tokens the request and the reply may take together, where that can be known."""

    def complete(self, request: Request, on_progress: OnProgress) -> Completion:
        """Return a whole reply or raise ModelError.

        `on_progress` is called even while the model is silent. An exception from it ends the call at once.
        """
