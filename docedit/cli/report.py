"""Shows an Outcome, to a person or as JSON."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from docedit.cli import terminal
from docedit.cli.diff import diff_json, diff_lines
from docedit.cli.progress import Display
from docedit.cli.terminal import join, styled
from docedit.engine.outcome import MarkerOutcome, Outcome

_COLOURS = {"done": "green", "removed": "green", "answered": "green", "asked": "cyan", "waiting": "cyan"}
_OVERRIDES = {"force": "--force to write it all the same", "partial": "--partial for what fits"}


def show_outcome(outcome: Outcome, display: Display, as_json: bool, err: bool = False, diff: bool = True) -> None:
    """A failure goes to standard error. With `err`, so does everything."""
    if as_json:
        display.clear()
        changed = diff_json(outcome.before, outcome.after)
        terminal.say_json(outcome.to_data() | {"diff": changed, "exit_status": outcome.exit_status}, err)
        return
    err = err or outcome.status == "failed"
    lines = diff_lines(outcome.before, outcome.after, terminal.has_colour(err)) if diff else ()
    display.say(*outcome_lines(outcome, list(lines)), *_next_steps(outcome), err=err)


def outcome_lines(outcome: Outcome, diff: list[str]) -> Iterator[str]:
    colour = "red" if outcome.exit_status == 1 else None
    idle = outcome.status == "nothing to do" and not outcome.markers and not outcome.session
    headline = "nothing to do. Leave a marker, /@puffin: like this @/, or use -i." if idle else outcome.headline
    yield styled(f"{outcome.file}: {headline}", bold=True, fg=colour)
    if outcome.error:
        yield _indented(outcome.error)
    if diff:
        yield from ("", *diff, "")
    for line in outcome.summary:
        yield _indented(f"Model's summary: {line}")
    for change in outcome.changes:
        yield f"  Change {change.number}, line {change.line}: {change.op} ({change.match} match)"
        if change.matched:
            yield styled(_indented(f"matched: {change.matched}", 4), dim=True)
    for problem in outcome.problems:
        yield styled(_indented(f"{outcome.label(problem)}: {problem.message}"), fg="yellow")
    for marker in outcome.markers:
        yield from _marker_lines(marker)
    for note in outcome.notes:
        yield _indented(note)
    yield from (styled(_indented(line), dim=True) for line in provenance(outcome))
    if outcome.calls:
        yield styled(f"  {outcome.cost}", dim=True)


def provenance(outcome: Outcome) -> Iterator[str]:
    yield from outcome.what_was_sent()
    for memory in outcome.memories:
        yield f"Used memory {memory.splitlines()[0]}"


def _marker_lines(marker: MarkerOutcome) -> Iterator[str]:
    place = f"Marker {marker.number}, line {marker.line}" if marker.line else "Instruction"
    words = " ".join(marker.instruction.split())
    status = styled(marker.status, fg=_COLOURS.get(marker.status, "yellow"))
    yield join(f"  {place}: ", status, styled(f"  {words[:60]}{'…' * (len(words) > 60)}", dim=True))
    for question in marker.questions:
        yield _indented(f"Q: {question}", 4)
    if marker.message:
        yield _indented(marker.message, 4)


def _next_steps(outcome: Outcome) -> Iterator[str]:
    file = shell_word(outcome.file)
    if outcome.reply_file:
        yield f"  The reply is saved. To apply it: docedit apply {file} {shell_word(outcome.reply_file)}"
        if override := _OVERRIDES.get(outcome.remedy or ""):
            yield f"  Correct the reply or the file first, or add {override}."
    if outcome.file == "-":
        return
    if any(marker.questions and marker.line for marker in outcome.markers) and not outcome.reply_file:
        yield f"  Answer on the `A:` lines and run again, or: docedit answer {file}"
    elif any(marker.questions for marker in outcome.markers if not marker.line):
        yield "  Run again with the answer added to the instruction."
    if outcome.written and outcome.status == "done":
        yield styled(f"  Saved as edit {outcome.session}. To take it back: docedit undo {file}", dim=True)


def shell_word(name: str) -> str:
    """A path as it can be pasted into a shell, from the working folder."""
    path = Path(name)
    name = os.fspath(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return shlex.quote(f"./{name}" if name.startswith("-") else name)


def _indented(text: str, depth: int = 2) -> str:
    return " " * depth + text.replace("\n", "\n" + " " * (depth + 2))
