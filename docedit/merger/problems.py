"""Why a change was refused, or what is wrong with its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from docedit.text.changeset import Span

_MOST_NEARBY = 4

Severity = Literal["refusal", "error", "warning"]


class Nearby(NamedTuple):
    """Real text that resembles a quote."""

    line: int
    text: str


@dataclass(frozen=True)
class Problem:
    """A refusal stops a change from being placed. An error is damage in the result, which only force overrides."""

    kind: str
    message: str
    severity: Severity = "refusal"
    changes: tuple[int, ...] = ()
    nearby: tuple[Nearby, ...] = ()

    def __str__(self) -> str:
        return sentence(self.message, self.changes, self.nearby)

    def blocks(self, force: bool) -> bool:
        return self.severity == "refusal" or (self.severity == "error" and not force)

    def in_file(self, name: str) -> "Problem":
        return replace(self, message=f"in {name}, {self.message}")


class Refused(Exception):
    """Raised where some changes cannot stand, and the reasons are already worked out."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__()
        self.problems = problems


def sentence(message: str, changes: Sequence[int], nearby: Sequence[tuple[int, str]]) -> str:
    text = message
    if changes:
        text = f"{'Change' if len(changes) == 1 else 'Changes'} {' and '.join(map(str, changes))}: {message}"
    if not text.endswith(".") and "\n" not in text:
        text += "."
    quotes = (f"\n  line {line}: " + quoted.replace("\n", "\n    ") for line, quoted in nearby)
    return text[0].upper() + text[1:] + "".join(quotes)


class Refusal(Exception):
    """Raised while placing one change. `near` holds the closest real text."""

    def __init__(self, kind: str, message: str, *near: Span) -> None:
        super().__init__(message)
        self.kind, self.message, self.near = kind, message, near[:_MOST_NEARBY]


def excerpt(text: str, most: int = 80) -> str:
    """A quote for a message, on one line."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= most else f'"{text[: most // 2]} … {text[-most // 2 :]}"'
