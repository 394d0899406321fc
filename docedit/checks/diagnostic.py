"""Anything found in a file: why a change was refused, damage, a broken link, a lost fact, an open marker."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Literal, NamedTuple

from docedit.text.changeset import Span

Severity = Literal["refusal", "error", "warning"]

BROKEN_LINK = "broken link"
LOSS_KINDS = ("dropped", "changed", "unsourced")
# Those that the setting `ignore` may name. The last three are found only in an edit.
CODES = (
    "missing-file", "missing-anchor", "undefined-reference", "dead-navigation", "dead-redirect", "dead-address",
    "orphan-page", "open-fence", "open-comment", "half-pair", "front-matter", "syntax", "ragged-table", "ready-marker",
    "waiting-marker", "empty-marker", "locked-marker", "unclosed-marker", "suggestion", "unfinished-suggestion",
    "removed-name", "term", "vale", "vale-not-run", "unreadable", "missing-import", "placeholder", "structure",
)  # fmt: skip

# Tells pydantic to leave a field out of what the history stores.
_NOT_STORED = {"exclude": True}


class Nearby(NamedTuple):
    """Real text: the line of a finding, or what resembles a quote."""

    line: int
    text: str


class Fix(NamedTuple):
    """What to write in place of a finding's span."""

    text: str
    # It needs no choice, so `lint --fix` makes it. Any other is only offered.
    is_certain: bool = False


class Evidence(NamedTuple):
    """Words of another file that a model gives in support of a finding."""

    file: str
    quote: str
    # Where they were found. None if they are not in the file, or were not sought.
    line: int | None = None
    # They stood there until the change that is audited.
    is_removed: bool = False

    @property
    def caveat(self) -> str:
        if not self.line:
            return "[unverified: the quote is not in that file]"
        return "[removed]" if self.is_removed else ""


@dataclass(frozen=True)
class Diagnostic:
    """A refusal stops a change from being placed. An error is damage in the result, which only force overrides."""

    kind: str
    message: str
    severity: Severity = "refusal"
    # The numbers of the changes that cause it.
    changes: tuple[int, ...] = ()
    nearby: tuple[Nearby, ...] = ()
    _: KW_ONLY
    file: str = field(default="", metadata=_NOT_STORED)
    # In the file's plain text: without a BOM, and with line feeds. For a loss, in the text before the edit.
    span: Span = field(default=Span(0, 0), metadata=_NOT_STORED)
    # What it is about, such as a link's address. Two texts' findings are compared by subject.
    subject: str = field(default="", metadata=_NOT_STORED)
    # False for what may be harmless, such as a lone `*`, a new number, or a lost number in words.
    is_certain: bool = field(default=True, metadata=_NOT_STORED)
    # True for what no edit should bring in, but which a generator may show as its author meant.
    may_be_meant: bool = field(default=False, metadata=_NOT_STORED)
    fixes: tuple[Fix, ...] = field(default=(), metadata=_NOT_STORED)
    evidence: tuple[Evidence, ...] = field(default=(), metadata=_NOT_STORED)
    # Of the span's start, in characters from 1.
    column: int = field(default=1, metadata=_NOT_STORED)

    def __str__(self) -> str:
        text = self.message
        if self.changes:
            text = f"{'Change' if len(self.changes) == 1 else 'Changes'} {' and '.join(map(str, self.changes))}: {text}"
        if not text.endswith(".") and "\n" not in text:
            text += "."
        quotes = (f"\n  line {line}: " + quoted.replace("\n", "\n    ") for line, quoted in self.nearby)
        return text[0].upper() + text[1:] + "".join(quotes)

    @property
    def line(self) -> int | None:
        return self.nearby[0].line if self.nearby else None

    @property
    def code(self) -> str:
        """What the author writes to ignore it."""
        return self.kind.replace(" ", "-")

    @property
    def certain_fix(self) -> Fix | None:
        return next((fix for fix in self.fixes if fix.is_certain), None)

    def to_json(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("file", "kind", "severity", "line", "message")}

    def blocks(self, force: bool) -> bool:
        return self.severity == "refusal" or (self.severity == "error" and not force)

    def in_file(self, name: str) -> "Diagnostic":
        return replace(self, message=f"in {name}, {self.message}", file=name)


def told_once(problems: Sequence[Diagnostic]) -> list[Diagnostic]:
    """For a person: where 30 has become 45, without the warnings that 30 is gone and that 45 is new."""
    changed = (problem for problem in problems if problem.kind == "changed")
    told = {(problem.file, subject) for problem in changed for subject in problem.subject.splitlines()}
    return [one for one in problems if one.kind not in ("dropped", "unsourced") or (one.file, one.subject) not in told]
