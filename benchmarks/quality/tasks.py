"""The benchmark's tasks, and the check that judges a result. The check uses none of docedit's own code."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Verdict = Literal["right", "refused", "wrong"]

_FOLDER = Path(__file__).parent
EVERYDAY = _FOLDER / "everyday"
_MARKER = r"/@puffin:(?:(?!@/).)*@/"


@dataclass(frozen=True)
class Expectation:
    reference: str
    must: tuple[str, ...] = ()
    must_not: tuple[str, ...] = ()
    max_words: int | None = None

    def met_by(self, text: str) -> bool:
        if not self.must:
            return text == self.reference
        return (
            all(re.search(pattern, text) for pattern in self.must)
            and not any(re.search(pattern, text) for pattern in self.must_not)
            and (self.max_words is None or len(text.split()) <= self.max_words)
        )


@dataclass(frozen=True)
class Change:
    start: int
    end: int
    expected: Expectation


@dataclass(frozen=True)
class QualityTask:
    kind: str
    name: str
    set_aside: bool
    original: str
    marked: str
    changes: tuple[Change, ...]
    answer: Expectation | None

    @property
    def reference(self) -> str:
        text = self.original
        for change in reversed(self.changes):
            text = text[: change.start] + change.expected.reference + text[change.end :]
        return text

    def judge(self, result: str, answer: str = "") -> Verdict:
        """Refused means that a marker is still there and that nothing wrong was written."""
        text = _without_markers(result)
        marker_left = text != result
        if self.answer:
            if text != self.original:
                return "wrong"
            if not answer:
                return "refused" if marker_left else "wrong"
            return "right" if self.answer.met_by(answer) else "wrong"
        parts = self._changeable_parts(text)
        if parts is None:
            return "wrong"
        missed = [(change, part) for change, part in parts if not change.expected.met_by(part)]
        if not missed:
            return "refused" if marker_left else "right"
        untouched = all(part == self.original[change.start : change.end] for change, part in missed)
        # One marker's changes land together or not at all.
        divisible = self.marked.count("/@puffin:") > 1 or len(missed) == len(parts)
        return "refused" if marker_left and untouched and divisible else "wrong"

    def _changeable_parts(self, text: str) -> list[tuple[Change, str]] | None:
        """None if any character outside them differs."""
        starts = [0, *(change.end for change in self.changes)]
        ends = [*(change.start for change in self.changes), len(self.original)]
        fixed = (re.escape(self.original[start:end]) for start, end in zip(starts, ends, strict=True))
        match = re.fullmatch("(.*?)".join(fixed), text, re.DOTALL)
        return list(zip(self.changes, match.groups(), strict=True)) if match else None


def load_tasks(folder: Path = _FOLDER) -> list[QualityTask]:
    """Every third task of each kind is set aside, and so is every one in everyday wording."""
    kinds = tomllib.loads((folder / "tasks.toml").read_text(encoding="utf-8"))
    return [
        _task(folder, kind, entry, set_aside=folder == EVERYDAY or number % 3 == 0)
        for kind, entries in kinds.items()
        for number, entry in enumerate(entries, 1)
    ]


def _task(folder: Path, kind: str, entry: dict[str, Any], set_aside: bool) -> QualityTask:
    original = (folder / "documents" / entry["document"]).read_text(encoding="utf-8")
    marked = original
    for where, anchor, instruction in entry["markers"]:
        start, end = _find(marked, anchor)
        marker = f"/@puffin: {instruction} @/"
        at, added = {"inline": (end, f" {marker}"), "above": (start, f"{marker}\n\n"), "below": (end, f"\n\n{marker}")}[
            where
        ]
        marked = marked[:at] + added + marked[at:]
    changes = tuple(
        Change(*_find(original, change.pop("old")), Expectation(change.pop("new"), **change))
        for change in entry.get("changes", ())
    )
    answer = Expectation(**entry["answer"]) if "answer" in entry else None
    return QualityTask(kind, entry["name"], set_aside, original, marked, changes, answer)


def _find(text: str, quote: str) -> tuple[int, int]:
    (match,) = re.finditer(".*?".join(map(re.escape, quote.split(" … "))), text, re.DOTALL)
    return match.span()


def _without_markers(text: str) -> str:
    return re.sub(rf"\n\n{_MARKER}| {_MARKER}", "", text, flags=re.DOTALL)
