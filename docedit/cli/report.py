"""Words outcomes and diffs for a person."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docedit.cli import terminal
from docedit.cli.terminal import Styled, join, plural, styled
from docedit.project.folder import find_project
from docedit.proposals.diff import (
    ChangedPassage,
    FileEdit,
    MovedText,
    as_accepted,
    merged_into,
    moves_and_passages,
    word_edits,
)
from docedit.proposals.outcome import MarkerOutcome, Outcome, total_cost
from docedit.text.words import one_line

if TYPE_CHECKING:
    from docedit.engine.workspace import Plan

_COLOURS = {"done": "green", "removed": "green", "answered": "green", "asked": "cyan", "waiting": "cyan"}
_FINISHED = ("done", "removed")
_OVERRIDES = {"force": "--force to write it all the same", "partial": "--partial for what fits"}
# Characters shown on each side of a long unchanged stretch.
_CONTEXT = 120
_MOST_MEMORIES_NAMED = 10
# Of an edit that is written, a longer diff and any further changes are left to `docedit show`.
_LONGEST_DIFF, _MOST_CHANGES_NAMED = 60, 10


def report_lines(outcome: Outcome, colour: bool, with_diff: bool) -> list[str]:
    """Of a run that has just ended."""
    edits = list(map(as_accepted, outcome.edits)) if outcome.suggested else outcome.edits
    diff = list(edit_lines(edits, colour, not outcome.is_of_one_file)) if with_diff else []
    is_brief = bool(outcome.written and outcome.session) and len(diff) + len(outcome.changes) > _LONGEST_DIFF
    return [*outcome_lines(outcome, diff, is_brief), *next_steps(outcome)]


def outcome_lines(outcome: Outcome, diff: Sequence[str], is_brief: bool = False) -> Iterator[str]:
    """What needs the author comes first, then what was done, then what it took."""
    idle = outcome.status == "nothing to do" and not outcome.markers and not outcome.session
    headline = "nothing to do. Leave a marker, /@puffin: like this @/, or use -i." if idle else outcome.headline()
    yield styled(
        f"{relative_name(outcome.file)}: {headline}", bold=True, fg="red" if outcome.exit_status == 1 else None
    )
    if outcome.error:
        yield _indented(outcome.error)
    for problem in outcome.describe_problems():
        yield styled(_indented(problem), fg="yellow")
    for marker in outcome.markers:
        if marker.status not in _FINISHED:
            yield from _marker_lines(marker)
    if tally := outcome.tally:
        yield f"  {tally}"
    for edit in outcome.edits:
        if edit.new_path is None:
            fate = f"  {'Deleted' if outcome.written else 'To be deleted'}: {relative_name(edit.path)}"
            other = merged_into(edit, outcome.edits)
            yield styled(f"{fate}, merged into {relative_name(other)}" if other else fate, fg="yellow")
    if diff and not is_brief:
        yield from ("", *diff, "")
    for line in outcome.summary:
        yield _indented(f"Model's summary: {line}")
    for index, change in enumerate(outcome.changes):
        # A quote that was not exact is always worth a look.
        if change.matched or index < _MOST_CHANGES_NAMED or not is_brief:
            yield f"  {change}"
        if change.matched:
            yield styled(_indented(f"matched: {change.matched}", 4), dim=True)
    if is_brief:
        yield _way_to_diff(outcome.session, outcome.edits[0].path)
    for marker in outcome.markers:
        if marker.status in _FINISHED:
            yield from _marker_lines(marker)
    yield from map(_indented, outcome.notes)
    for line in provenance(outcome):
        yield styled(_indented(line), dim=True)
    if outcome.calls:
        yield styled(f"  {outcome.cost}", dim=True)


def reversal_lines(edits: Sequence[FileEdit], id: int | None) -> list[str]:
    """The diff of an undo or a redo, if it is short."""
    diff = list(edit_lines(edits, terminal.has_colour()))
    return diff if len(diff) <= _LONGEST_DIFF else [_way_to_diff(id, edits[0].path)]


def _way_to_diff(id: int | None, path: Path) -> str:
    project = find_project(path)
    file = "" if project == find_project(Path()) else f" --file {shell_word(project)}"
    return f"  To see every change, and the whole diff: docedit show {id}{file}"


def provenance(outcome: Outcome) -> Iterator[str]:
    yield from outcome.describe_request()
    if len(outcome.memories) > _MOST_MEMORIES_NAMED:
        yield f"Used {len(outcome.memories):,} memories. --json lists them."
        return
    for memory in outcome.memories:
        yield f"Used memory {memory.splitlines()[0]}"


def tally_lines(outcomes: Sequence[Outcome], plan: "Plan") -> Iterator[str]:
    """The end of a run over several files: each file that changed or needs the author, and a count of the rest."""
    finished = sorted((outcome for outcome in outcomes if not outcome.cancelled), key=lambda outcome: outcome.file)
    counts = [f"{count:,} {status}" for status, count in Counter(outcome.status for outcome in finished).most_common()]
    if len(finished) < len(plan.files):
        counts.append(f"{len(plan.files) - len(finished):,} not finished")
    if plan.passed_over:
        counts.append(f"{plan.passed_over:,} passed over")
    total, paths = len(plan.files) + plan.passed_over, plan.paths
    yield styled(f"{plural(total, 'file')}: {', '.join(counts) or 'no Markdown found'}", bold=True)
    for outcome in finished:
        if outcome.edits or outcome.exit_status:
            left = [marker for marker in outcome.markers if marker.status in ("partly done", "declined", "not done")]
            reason = f" ({left[0].status}: {_shortened(left[0].message, 100)})" if left and not outcome.error else ""
            yield f"  {outcome.status}: {outcome.file}{reason}"
    if called := [outcome for outcome in (*outcomes, plan.search_outcome) if outcome.calls]:
        yield styled(f"  {total_cost(called)}", dim=True)
    if written := [os.path.abspath(outcome.file) for outcome in finished if outcome.written]:  # noqa: PTH100
        place = paths[0] if len(paths) == 1 else os.path.commonpath(written)
        yield styled(f"  To take it all back: docedit undo {shell_word(place)}", dim=True)


def _marker_lines(marker: MarkerOutcome) -> Iterator[str]:
    file = f"{marker.file}, " if marker.file else ""
    place = f"Marker {marker.number}, {file}line {marker.line}" if marker.line else "Instruction"
    status = styled(marker.status, fg=_COLOURS.get(marker.status, "yellow"))
    yield join(f"  {place}: ", status, styled(f"  {_shortened(marker.instruction, 60)}", dim=True))
    for question in marker.questions:
        yield _indented(f"Q: {question}", 4)
    if marker.message:
        yield " " * 4 + marker.message.replace("\n", "\n" + " " * 4)


def asking_files(outcome: Outcome) -> list[Path]:
    """Those with a marker that holds an open question."""
    names = (marker.file for marker in outcome.markers if marker.questions and marker.line)
    return [_in_project(outcome, name) if name else Path(outcome.file) for name in dict.fromkeys(names)]


def _in_project(outcome: Outcome, name: str) -> Path:
    return find_project(Path(outcome.file)) / name


def next_steps(outcome: Outcome) -> Iterator[str]:
    file = shell_word(outcome.file)
    reach = "".join(f" --with {shell_word(_in_project(outcome, place))}" for place in outcome.reach)
    if outcome.reply_file:
        yield f"  The reply is saved. To apply it: docedit apply {file} {shell_word(outcome.reply_file)}{reach}"
        if override := _OVERRIDES.get(outcome.remedy or ""):
            yield f"  Correct the reply or the file first, or add {override}."
        elif outcome.remedy is None and outcome.problems:
            yield "  Correct the reply or the file first."
    if outcome.file == "-":
        return
    if asking_files(outcome) and not outcome.reply_file:
        for path in asking_files(outcome):
            yield f"  Answer on the `A:` lines and run again, or: docedit answer {shell_word(path)}{reach}"
    elif any(marker.questions for marker in outcome.markers if not marker.line):
        yield "  Run again with the answer added to the instruction."
    if outcome.written and outcome.suggested:
        yield f"  To go through the suggestions: docedit accept {file}"
    if outcome.written and outcome.session and outcome.status == "done":
        yield styled(f"  Saved as edit {outcome.session}. To take it back: docedit undo {file}", dim=True)


def edit_lines(edits: Sequence[FileEdit], colour: bool, named: bool = False) -> Iterator[str]:
    """The diff of an operation. Its files are named where there are several, or one comes, goes or moves."""
    for edit in edits:
        name = shell_word(edit.path)
        if edit.new_path is None:
            yield styled(f"{name} is deleted", bold=True)
            continue
        if edit.old_path is None:
            yield styled(f"{name} is created", bold=True)
        elif edit.old_path != edit.new_path:
            yield styled(f"{name} moves to {shell_word(edit.new_path)}", bold=True)
        elif named or len(edits) > 1:
            yield styled(name, bold=True)
        yield from diff_lines(edit.before, edit.after, colour)


def diff_lines(before: str, after: str, colour: bool) -> Iterator[Styled]:
    """Without colour, removed words are shown as [-these-] and added ones as {+these+}."""
    end = None
    for found in moves_and_passages(before, after):
        if end is not None and found.line > end + 1:
            yield styled("     ⋮", dim=True)
        if isinstance(found, MovedText):
            first, *rest = found.text.strip().split("\n")
            more = f" … ({len(rest) + 1} lines)" if rest else ""
            moved = styled(f"moved to line {found.new_line}: ", fg="cyan")
            yield _numbered(found.line, [moved, _shortened(first, _CONTEXT), more])
            end = found.line + found.text.count("\n")
        else:
            yield from _passage_lines(found, colour)
            end = found.line + found.old.count("\n")


def _passage_lines(passage: ChangedPassage, colour: bool) -> Iterator[Styled]:
    line: list[str] = []
    number, has_old = passage.line, False
    for kind, text in _pieces(passage):
        *ended, rest = text.split("\n")
        for words in ended:
            # A line break that comes or goes has nothing to colour, so it is shown by its sign.
            line.append(_marked(kind, words or ("" if kind == "kept" else "↵"), colour))
            yield _numbered(number if has_old or kind != "added" else None, line)
            line, has_old = [], False
            if kind != "added":
                number += 1
        if rest:
            line.append(_marked(kind, rest, colour))
            has_old |= kind != "added"
    if line:
        yield _numbered(number if has_old else None, line)


def _pieces(passage: ChangedPassage) -> Iterator[tuple[str, str]]:
    position = 0
    for edit in word_edits(passage).edits:
        yield "kept", passage.old[position : edit.start]
        yield "removed", edit.span.of(passage.old)
        yield "added", edit.text
        position = edit.end
    yield "kept", passage.old[position:]


def _marked(kind: str, text: str, colour: bool) -> str:
    if kind == "kept":
        return text if len(text) <= 3 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}"
    if colour:
        return styled(text, fg="red", strikethrough=True) if kind == "removed" else styled(text, fg="green", bold=True)
    return f"[-{text}-]" if kind == "removed" else f"{{+{text}+}}"


def _numbered(number: int | None, pieces: Sequence[str]) -> Styled:
    return join(styled(f"{number or '':>4} │ ", dim=True), *pieces)


def relative_name(name: str | Path) -> str:
    path = Path(name)
    return os.fspath(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def shell_word(name: str | Path) -> str:
    """A path as it can be pasted into a shell, from the working folder."""
    name = relative_name(name)
    return shlex.quote(f"./{name}" if name.startswith("-") else name)


def _shortened(text: str, most: int) -> str:
    text = one_line(text)
    return text if len(text) <= most else text[:most] + "…"


def _indented(text: str, depth: int = 2) -> str:
    return " " * depth + text.replace("\n", "\n" + " " * (depth + 2))
