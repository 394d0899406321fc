"""The exceptions by which a change is refused, and the text that a refusal quotes."""

from collections.abc import Sequence

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.text.changeset import Span
from docedit.text.source import Lines, line_end, line_start

_MOST_NEARBY = 4
_MOST_QUOTED = 600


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


def nearby(text: str, spans: Sequence[Span]) -> tuple[Nearby, ...]:
    lines = Lines(text)
    found = []
    for span in spans:
        first = min(span.end, span.start + text.startswith("\n", span.start))
        start = max(line_start(text, first), first - _MOST_QUOTED // 4)
        end = line_end(text, max(first, span.end - 1))
        shown = text[start : min(end, start + _MOST_QUOTED)] + "…" * (end - start > _MOST_QUOTED)
        found.append(Nearby(lines.number(first), shown))
    return tuple(dict.fromkeys(found))
