"""Commands that take in the sessions and memories of other tools. These load only when run."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import warn
from docedit.cli.progress import Display
from docedit.cli.terminal import plural, styled
from docedit.errors import UsageError
from docedit.memory.projects import known_projects, project_at
from docedit.project.folder import real_path
from docedit.project.settings import load_settings

if TYPE_CHECKING:
    from docedit.memory.capture.entries import Report

_SHORT_ID = 8
_COUNTS = {"sessions": "session", "messages": "message", "actions": "tool call", "facts": "fact"}


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path, readable=False), required=False)
@click.option("--here", is_flag=True, help="Put everything into the project of this folder.")
@click.option("-q", "--quiet", is_flag=True, help="Run unattended: ignore this folder, and print only failures.")
@options.as_json
def import_sessions(path: Path | None, here: bool, quiet: bool, as_json: bool) -> None:
    """Take in what is new from Claude Code, Puffin, Goldfish or co-cli.

    Without PATH, Claude Code's transcripts are read from their usual folder. Each session goes to the project that
    it belongs to, or waits for `docedit memory sort`. No model is called.
    """
    from docedit.memory.capture import routing, run, sources

    current = _recording(None) if here else None if quiet else routing.project_of(Path.cwd())
    with Display() as display:
        on_progress = run.silently if quiet else display
        if path:
            report = run.capture_path(path, current, on_progress, here=here)
        else:
            report = run.capture_usual(current, on_progress, here=here, wait=here or not quiet)
    if not (path or quiet or as_json or sources.usual_folder().is_dir()):
        terminal.say(f"There are no transcripts in {sources.usual_folder()}. Name a PATH, or set CLAUDE_CONFIG_DIR.")
    _show(report, as_json, quiet)


@click.command()
@click.argument("wanted", metavar="[ID|FOLDER]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Take all the unsorted sessions.")
@click.option("--here", is_flag=True, help="Put them into the project of this folder.")
@click.option("--to", metavar="PROJECT", help="Put them into the project with this name or folder.")
@click.option("--discard", is_flag=True, help="Delete docedit's copy, and import no more of them.")
@options.as_json
def sort(wanted: tuple[str, ...], every: bool, here: bool, to: str | None, discard: bool, as_json: bool) -> None:
    """List the imported sessions that have no project yet, or place one, also if it went to the wrong project."""
    from docedit.memory.capture import unsorted

    choices = (bool(wanted) + every, here + (to is not None) + discard)
    if choices == (0, 0):
        _list_unsorted(as_json)
        return
    if choices != (1, 1):
        raise UsageError("Name the sessions or give --all, and give one of --here, --to PROJECT and --discard.")
    if not discard:
        with Display() as display:
            report = unsorted.assign(wanted, _recording(to), display)
        _show(report, as_json, quiet=False)
        return
    with Display() as display:
        names = unsorted.discard(wanted, display)
    if as_json:
        terminal.say_json({"type": "discarded", "sessions": names})
    else:
        terminal.say(f"Discarded {plural(len(names), 'session')}.")


def _recording(name: str | None) -> Path:
    """The project that the user chose. Without a name, that of the working folder."""
    from docedit.memory.capture.routing import project_of

    listed = [one.path for one in known_projects() if name and one.name.casefold() == name.casefold()]
    if len(listed) > 1:
        raise UsageError(f"{len(listed)} projects are called {name}. Give its folder: {', '.join(map(str, listed))}")
    folder = listed[0] if listed else Path.cwd() if name is None else real_path(Path(name))
    if name == "" or not folder.is_dir():
        raise UsageError(f"There is no project or folder called {name}. Give the project's folder.")
    if not (project := listed[0] if listed else project_of(folder)):
        raise UsageError(f"{folder} is not a project. Go to one, or make it one with `docedit memory init`.")
    if not load_settings(project, {}).memory:
        raise UsageError(f"Memory is switched off for {project}. `docedit config` shows where; set `memory = true`.")
    return project


def _list_unsorted(as_json: bool) -> None:
    from docedit.memory.capture import unsorted

    waiting = unsorted.listed()
    is_distinct = len({one.id[:_SHORT_ID] for one in waiting}) == len(waiting)
    for one in waiting:
        if as_json:
            terminal.say_json({"type": "unsorted", **one._asdict(), "started": one.started.isoformat()})
        else:
            shown = one.id[:_SHORT_ID] if is_distinct and len(one.id) > 4 * _SHORT_ID else one.id
            where = styled(f"({one.folder or one.source})", dim=True)
            terminal.say(styled(shown, bold=True), f"  {one.started:%Y-%m-%d}  {one.subject}  ", where)
    if not as_json:
        next_step = "Place them: docedit memory sort ID|FOLDER|--all --here|--to PROJECT|--discard"
        terminal.say(next_step if waiting else "No session is unsorted.")


def _show(report: "Report", as_json: bool, quiet: bool) -> None:
    received = {path: asdict(counts) for path, counts in report.projects.items()}
    if as_json:
        totals = {key: sum(counts[key] for counts in received.values()) for key in _COUNTS}
        projects = [{"name": project_at(path).name, "path": str(path), **counts} for path, counts in received.items()]
        terminal.say_json({"type": "import", **totals, **vars(report), "projects": projects})
    elif not quiet:
        for path, counts in received.items():
            listed = ", ".join(plural(counts[key], noun) for key, noun in _COUNTS.items() if counts[key])
            terminal.say(f"Imported {listed} into {project_at(path).name} ", styled(f"({path})", dim=True))
        if not received and not report.problems:
            terminal.say("Nothing new went into a project." if report.unsorted else "Nothing new to import.")
        _show_leftovers(report)
    for warning in report.warnings:
        warn(warning)
    for problem in report.problems:
        terminal.complain(problem)
    if report.problems:
        sys.exit(1)


def _show_leftovers(report: "Report") -> None:
    from docedit.memory.capture.lines import LONGEST_LINE
    from docedit.memory.capture.staging import LONGEST_MESSAGE

    for count, noun, sentence in (
        (report.bad_lines, "bad line", "Skipped {}."),
        (report.long_lines, "line", f"Skipped {{}} past the limit of {LONGEST_LINE // 10**6} MB or 500,000 values."),
        (report.unfinished_lines, "unfinished line", "Left {} for the next import."),
        (report.shortened_messages, "message", f"Kept only the first {LONGEST_MESSAGE:,} characters of {{}}."),
        (report.switched_off, "session", "Passed over {}, because memory is switched off there."),
    ):
        if count:
            terminal.say(sentence.format(plural(count, noun)))
    if report.unsorted:
        terminal.say(
            f"{plural(report.unsorted, 'session')} unsorted, with no clear project. Run `docedit memory sort`, "
            "or `docedit memory init` in the project's folder and import again."
        )
