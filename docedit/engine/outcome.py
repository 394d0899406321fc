"""The one account of a run. The terminal, `--json`, the log and the page all show this value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from docedit.text.counting import plural

Status = Literal["done", "proposed", "answered", "asking", "nothing to do", "rejected", "not done", "failed"]
MarkerStatus = Literal[
    "done", "asked", "answered", "declined", "not done", "rejected", "waiting", "empty", "locked", "skipped", "removed"
]
_SEVERITIES = {"refusal": "Refused", "error": "Error", "warning": "Warning"}


@dataclass(frozen=True)
class MarkerOutcome:
    number: int
    # None for an instruction from the command line.
    line: int | None
    instruction: str
    status: MarkerStatus
    questions: Sequence[str] = ()
    # The model's answer, or why the marker stays.
    message: str = ""


@dataclass(frozen=True)
class ChangeOutcome:
    number: int
    op: str
    line: int
    match: str
    markers: Sequence[int] = ()
    # For an inexact match, the real text that the quote stood for.
    matched: str = ""


@dataclass(frozen=True)
class ProblemOutcome:
    kind: str
    severity: str
    changes: Sequence[int]
    message: str


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    cached: int = 0
    estimated: bool = False


@dataclass(frozen=True)
class Outcome:
    file: str
    status: Status
    written: bool = False
    # The id in the history, if the run was logged.
    session: int | None = None
    model: str | None = None
    error: str | None = None
    summary: Sequence[str] = ()
    changes: Sequence[ChangeOutcome] = ()
    markers: Sequence[MarkerOutcome] = ()
    problems: Sequence[ProblemOutcome] = ()
    notes: Sequence[str] = ()
    # Every other file that went to the model, and the memories that did.
    sent: Sequence[str] = ()
    memories: Sequence[str] = ()
    # The ranges of lines that the model saw, where it did not see the whole document at once.
    seen: Sequence[Sequence[int]] | None = None
    reply_file: str | None = None
    tokens: Tokens = Tokens()
    calls: int = 0
    repair_rounds: int = 0
    seconds: float = 0
    # The file's text on each side of the edit, or of the proposal. The history keeps its own copy.
    before: str = field(default="", repr=False)
    after: str = field(default="", repr=False)

    @property
    def exit_status(self) -> int:
        if self.status in ("failed", "not done"):
            return 1
        return 3 if any(marker.questions for marker in self.markers) else 0

    @property
    def headline(self) -> str:
        return self.summed_up()

    def summed_up(self, failed: str = "failed", untouched: str = "the file is untouched") -> str:
        """The headline, for a caller that knows why the run failed or what was written just before it."""
        changes = plural(len(self.changes), "change") if self.changes else "the edit"
        if self.status == "done":
            return f"{changes} written" if self.written else f"{changes} made"
        if self.status == "proposed":
            return f"{changes} proposed; nothing written"
        words = {"asking": "the model has a question", "nothing to do": "no change", "failed": failed}
        return f"{words.get(self.status, self.status)}; {'only the markers changed' if self.written else untouched}"

    @property
    def cost(self) -> str:
        tokens = self.tokens
        cached = f" ({tokens.cached:,} cached)" if tokens.cached else ""
        counts = f"{'about ' * tokens.estimated}{tokens.input:,} tokens in{cached}, {tokens.output:,} out"
        calls = plural(self.calls, "call") + (f" ({self.repair_rounds} to repair)" * bool(self.repair_rounds))
        return f"{self.model}: {calls}, {counts}, {self.seconds:.1f} s"

    @property
    def remedy(self) -> Literal["force", "partial", "plain"] | None:
        """How a reply that was saved may still be applied, if at all."""
        blocking = [problem for problem in self.problems if problem.severity != "warning"]
        if self.status != "failed":
            return "plain" if self.status == "proposed" else None
        if not blocking:
            return "plain"
        if not any(problem.changes or problem.kind == "clash" for problem in blocking):
            return None
        return "force" if all(problem.severity == "error" for problem in blocking) else "partial"

    def label(self, problem: ProblemOutcome) -> str:
        """What became of the edit because of one of its problems."""
        if self.changes and problem.changes:
            return "Left out"
        return "Forced despite" if self.changes and problem.severity == "error" else _SEVERITIES[problem.severity]

    def what_was_sent(self) -> Iterator[str]:
        """The text that went to the model, where that is more or less than the document."""
        if self.seen is not None:
            yield "The model saw lines " + ", ".join(f"{first}–{last}" for first, last in self.seen) + "."
        if self.sent:
            yield f"Also sent: {', '.join(self.sent)}"

    def to_data(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name not in ("before", "after")}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Outcome":
        known: dict[str, Any] = {one.name: data[one.name] for one in fields(cls) if one.name in data}
        for name, kind in (("changes", ChangeOutcome), ("markers", MarkerOutcome), ("problems", ProblemOutcome)):
            known[name] = [kind(**item) for item in data.get(name, ())]
        known["tokens"] = Tokens(**data.get("tokens", {}))
        return cls(**known)


def exit_status(outcomes: Iterable[Outcome]) -> int:
    """Of several files: any failure outranks any open question."""
    statuses = {outcome.exit_status for outcome in outcomes}
    return 1 if 1 in statuses else max(statuses, default=0)
