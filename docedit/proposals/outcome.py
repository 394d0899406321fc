"""The one account of a run. The terminal, `--json`, the log and the page all show this value."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field, InstanceOf

from docedit.checks.diagnostic import Diagnostic, told_once
from docedit.history.edits import FileEdit
from docedit.models.base import Usage
from docedit.project.files import is_markdown
from docedit.proposals.diff import diff_json, merged_into
from docedit.storage.files import real_path
from docedit.text.counting import plural
from docedit.value import Value

Status = Literal["done", "proposed", "answered", "asking", "nothing to do", "rejected", "not done", "failed"]
MarkerStatus = Literal[
    "done",
    "partly done",
    "asked",
    "answered",
    "declined",
    "not done",
    "rejected",
    "waiting",
    "empty",
    "locked",
    "skipped",
    "removed",
]
Remedy = Literal["force", "partial", "plain"]
LinkKind = Literal["link", "include", "menu entry", "redirect"]

CANCELLED = "The run was interrupted."
TYPING_KEPT = "The file had changed meanwhile; that typing is kept. Changes and markers are numbered by the old lines."
_MOST_LISTED = 20
_SEVERITIES = {"refusal": "Refused", "error": "Error", "warning": "Warning"}


class MarkerOutcome(Value, frozen=True):
    number: int
    # None for an instruction from the command line.
    line: int | None
    instruction: str
    status: MarkerStatus
    questions: tuple[str, ...] = ()
    # The model's answer, or why the marker stays.
    message: str = ""
    # From the project's root. None for the run's own file.
    file: str | None = None


class ChangeOutcome(Value, frozen=True):
    number: int
    op: str
    line: int
    match: str
    markers: tuple[int, ...] = ()
    # For an inexact match, the real text that the quote stood for.
    matched: str = ""
    # For replace_all: the places replaced, and those passed over, by reason.
    count: int = 0
    skipped: dict[str, int] = Field(default_factory=dict)
    # It has been taken back since.
    undone: bool = False
    # From the project's root. None for the run's own file.
    file: str | None = None
    to_file: str | None = None

    def __str__(self) -> str:
        if self.op in ("accept", "reject") and not self.file:
            return f"Suggestion {self.number}, line {self.line}: {self.op}ed" + (" (undone)" if self.undone else "")
        details = [] if self.match == "exact" else [f"{self.match} match"]
        if self.count:
            details.append(plural(self.count, "place"))
        details += [f"skipped {count:,} {reason}" for reason, count in self.skipped.items()]
        if self.undone:
            details.append("undone")
        place = [f"Change {self.number}", self.file, None if self.op.endswith("_file") else f"line {self.line}"]
        action = f"{self.op} to {self.to_file}" if self.to_file else self.op
        said = f"{', '.join(filter(None, place))}: {action}"
        return said + (f" ({', '.join(details)})" if details else "")


class LinkOutcome(Value, frozen=True):
    """Something that named a page and was given its new address, or a redirect that was added."""

    file: str
    line: int
    old: str
    new: str
    kind: LinkKind = "link"


class Outcome(Value, frozen=True):
    file: str
    status: Status
    written: bool = False
    # The id in the history, if the run was logged.
    session: int | None = None
    model: str | None = None
    error: str | None = None
    summary: tuple[str, ...] = ()
    changes: tuple[ChangeOutcome, ...] = ()
    markers: tuple[MarkerOutcome, ...] = ()
    links: tuple[LinkOutcome, ...] = ()
    problems: tuple[Diagnostic, ...] = ()
    notes: tuple[str, ...] = ()
    # Every other file that went to the model, and the memories that did.
    sent: tuple[str, ...] = ()
    memories: tuple[str, ...] = ()
    # The ranges of lines that the model saw, where it did not see the whole document at once.
    seen: tuple[tuple[int, int], ...] | None = None
    # The files and folders, from the project's root, that a run with `--with` could change.
    reach: tuple[str, ...] = Field(default=(), exclude=True)
    # The ids of the preferences that the edit noticed, which wait for approval.
    noticed: tuple[int, ...] = Field(default=(), exclude=True)
    reply_file: str | None = None
    tokens: Usage = Usage()
    calls: int = 0
    repair_rounds: int = 0
    seconds: float = 0
    # Of a failed run: `--partial` would have nothing to write.
    nothing_fits: bool = Field(default=False, exclude=True)
    # The changes stand in the file as suggestions.
    suggested: bool = False
    # What was written, or proposed. The history keeps its own copy.
    edits: tuple[InstanceOf[FileEdit], ...] = Field(default=(), exclude=True, repr=False)

    def with_notes(self, *notes: str) -> "Outcome":
        return self.copy_with(notes=(*self.notes, *notes))

    def after_undoing(self, numbers: Collection[int]) -> "Outcome":
        """The account as it stands once these changes are taken back."""
        changes = tuple(change.copy_with(undone=change.number in numbers) for change in self.changes)
        markers = []
        for marker in self.markers:
            undone = [change.undone for change in changes if marker.number in change.markers]
            if any(undone) and marker.status in ("done", "partly done", "not done"):
                marker = marker.copy_with(status="rejected" if all(undone) else "partly done", message="")
            markers.append(marker)
        return self.copy_with(changes=changes, markers=tuple(markers))

    @property
    def is_of_one_file(self) -> bool:
        """Whether it edits its own file where that is, and no other."""
        own = real_path(Path(self.file))
        return all(edit.old_path == edit.new_path and real_path(edit.path) == own for edit in self.edits)

    @property
    def cancelled(self) -> bool:
        return self.error == CANCELLED

    @property
    def exit_status(self) -> int:
        if self.status in ("failed", "not done"):
            return 1
        return 3 if any(marker.questions for marker in self.markers) else 0

    def headline(self, untouched: str = "the file is untouched") -> str:
        """`untouched` is for a caller that wrote something just before the run."""
        changes = plural(len(self.changes), "change") if self.changes else "the edit"
        if self.reach:
            changes += "" if self.is_of_one_file else f" in {plural(len(self.edits), 'file')}"
            untouched = "no file is touched"
        if self.status == "done" and self.suggested:
            return f"{changes} suggested"
        if self.status == "done":
            return f"{changes} written" if self.written else f"{changes} made"
        if self.status == "proposed":
            return f"{changes} proposed; nothing written"
        words = {"asking": "the model has a question", "nothing to do": "no change"}.get(self.status, self.status)
        return (
            f"{'cancelled' if self.cancelled else words}; {'only the markers changed' if self.written else untouched}"
        )

    @property
    def tally(self) -> str:
        """Such as "7 pages moved, 19 links, 13 menu entries and 7 redirects". Empty if there is nothing to count."""
        fates = Counter(filter(None, map(self._fate, self.edits)))
        kinds = Counter(link.kind for link in self.links)
        counts = [f"{plural(count, noun)} {verb}" for (noun, verb), count in fates.items()]
        counts += [plural(kinds[kind], kind) for kind in get_args(LinkKind) if kinds[kind]]
        listed = " and ".join(filter(None, (", ".join(counts[:-1]), *counts[-1:])))
        return f"{listed} followed" if kinds and not fates else listed

    def _fate(self, edit: FileEdit) -> tuple[str, str] | None:
        noun = "page" if is_markdown(edit.path.name) else "other file"
        if edit.new_path is None:
            return noun, "merged" if merged_into(edit, self.edits) else "deleted"
        if edit.old_path != edit.new_path:
            return noun, "moved" if edit.old_path else "made"
        return None

    @property
    def cost(self) -> str:
        tokens, calls = self.tokens, plural(self.calls, "call")
        if self.repair_rounds:
            calls += f" ({self.repair_rounds} to repair)"
        about = "about " if tokens.estimated else ""
        cached = f" ({tokens.cached_tokens:,} cached)" if tokens.cached_tokens else ""
        counts = f"{about}{tokens.input_tokens:,} tokens in{cached}, {tokens.output_tokens:,} out"
        return f"{self.model}: {calls}, {counts}, {self.seconds:.1f} s"

    @property
    def remedy(self) -> Remedy | None:
        """How a proposal that was saved may still be applied, if at all."""
        blocking = [problem for problem in self.problems if problem.severity != "warning"]
        if self.status != "failed":
            return "plain" if self.status == "proposed" else None
        if not blocking:
            return "plain"
        if not any(problem.changes or problem.kind == "clash" for problem in blocking):
            return None
        if all(problem.severity == "error" for problem in blocking):
            return "force"
        return None if self.nothing_fits else "partial"

    def describe_problems(self) -> Iterator[str]:
        """Each problem, after what became of the edit because of it."""
        for problem in told_once(self.problems):
            label = _SEVERITIES[problem.severity]
            if self.changes and problem.changes and problem.severity != "warning" and not self._has(problem.changes):
                label = "Left out"
            elif self.changes and problem.severity == "error":
                label = "Forced despite"
            yield f"{label}: {problem}"

    def _has(self, numbers: Collection[int]) -> bool:
        return any(change.number in numbers for change in self.changes)

    def describe_request(self) -> Iterator[str]:
        """The text that went to the model, where that is more or less than the document."""
        if self.seen is not None:
            yield "The model saw lines " + ", ".join(f"{first}–{last}" for first, last in self.seen) + "."
        changed = {name for change in self.changes for name in (change.file, change.to_file)}
        if sent := [name for name in self.sent if name not in changed]:
            more = len(sent) - _MOST_LISTED
            yield f"Also sent: {', '.join(sent[:_MOST_LISTED])}" + (f" and {more:,} more" if more > 0 else "")

    def to_stored(self) -> dict[str, Any]:
        return self.model_dump() | {"nothing_fits": self.nothing_fits}

    def to_report(self) -> dict[str, Any]:
        """The one JSON shape of an outcome: its fields, and these. The manual's table is tested against it."""
        problems = [
            {"kind": problem.kind, "severity": problem.severity, "changes": problem.changes, "message": str(problem)}
            for problem in self.problems
        ]
        several = not self.is_of_one_file
        files = [
            {"old": edit.old_path and str(edit.old_path), "new": edit.new_path and str(edit.new_path)}
            for edit in self.edits
            if several
        ]
        return self.model_dump() | {
            "problems": problems,
            "tokens": {name.removesuffix("_tokens"): value for name, value in asdict(self.tokens).items()},
            "files": files,
            "diff": diff_json(self.edits, named=several),
            "exit_status": self.exit_status,
        }


def total_cost(outcomes: Sequence[Outcome]) -> str:
    """Of several files. The seconds are summed, though the files may have run side by side."""
    totals = {
        name: sum(getattr(outcome, name) for outcome in outcomes) for name in ("calls", "repair_rounds", "seconds")
    }
    return outcomes[0].copy_with(tokens=sum((outcome.tokens for outcome in outcomes), Usage()), **totals).cost


def exit_status(outcomes: Iterable[Outcome]) -> int:
    """Of several files: any failure outranks any open question."""
    statuses = {outcome.exit_status for outcome in outcomes}
    return 1 if 1 in statuses else max(statuses, default=0)
