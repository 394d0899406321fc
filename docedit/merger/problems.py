"""The exceptions by which a change is refused."""

from collections.abc import Sequence

from docedit.checks.diagnostic import Diagnostic
from docedit.text.changeset import Span

_MOST_NEARBY = 4


class Refused(Exception):
    """Raised where some changes cannot stand, and the reasons are already worked out."""

    def __init__(self, problems: Sequence[Diagnostic]) -> None:
        super().__init__()
        self.problems = problems


class Refusal(Exception):
    """Raised while placing one change. `near` holds the closest real text."""

    def __init__(self, kind: str, message: str, *near: Span) -> None:
        super().__init__(message)
        self.kind, self.message, self.near = kind, message, near[:_MOST_NEARBY]


def excerpt(text: str, most: int = 80) -> str:
    """A quote for a message, on one line."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= most else f'"{text[: most // 2]} … {text[-most // 2 :]}"'
