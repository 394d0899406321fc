"""Commands that take in the sessions and memories of other tools."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.memory.console import MemoryConsole, warn
from docedit.cli.progress import Display
from docedit.cli.setup import consent_options, offer
from docedit.cli.terminal import plural, styled
from docedit.errors import UsageError
from docedit.memory.importers import service
from docedit.memory.importers.entries import LONGEST_LINE, LONGEST_MESSAGE, Report
from docedit.memory.importers.ledger import list_unsorted
from docedit.memory.importers.queue import usual_folder
from docedit.memory.projects import known_projects, project_at, project_for_import
from docedit.project.folder import real_path
from docedit.project.settings import load_settings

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
    if here:
        current: Path | None = _chosen_project(None)
    else:
        current = None if quiet else project_for_import(Path.cwd())
    with Display() as display:
        on_progress = service.silently if quiet else display
        if path:
            report = service.import_path(path, current, on_progress, here=here)
        else:
            report = service.import_usual(current, on_progress, here=here, wait=here or not quiet)
    if not (path or quiet or as_json or usual_folder().is_dir()):
        terminal.say(f"There are no transcripts in {usual_folder()}. Name a PATH, or set CLAUDE_CONFIG_DIR.")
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
    console = MemoryConsole(as_json)
    choices = (bool(wanted) + every, here + (to is not None) + discard)
    if choices == (0, 0):
        _list_unsorted(console)
        return
    if choices != (1, 1):
        raise UsageError("Name the sessions or give --all, and give one of --here, --to PROJECT and --discard.")
    if not discard:
        with Display() as display:
            report = service.assign(wanted, _chosen_project(to), display)
        _show(report, as_json, quiet=False)
        return
    with Display() as display:
        names = service.discard(wanted, display)
    console.show({"type": "discarded", "sessions": names}, f"Discarded {plural(len(names), 'session')}.")


@click.command()
@click.option(
    "--scheduler",
    type=click.Choice(["cron", "launchd"]),
    default="launchd" if sys.platform == "darwin" else "cron",
    help="By default launchd on macOS, and cron elsewhere.",
)
@consent_options
def schedule(scheduler: str, remove: bool, yes: bool) -> None:
    """Import new agent sessions every five minutes."""
    from docedit.agents.install.schedule import by_cron, by_launchd

    done = "The capture is no longer scheduled." if remove else "Sessions are now captured every five minutes."
    offer(by_cron if scheduler == "cron" else by_launchd, remove, yes, done)


def _chosen_project(name: str | None) -> Path:
    """The project that the user chose. Without a name, that of the working folder."""
    listed = [project.path for project in known_projects() if name and project.name.casefold() == name.casefold()]
    if len(listed) > 1:
        raise UsageError(f"{len(listed)} projects are called {name}. Give its folder: {', '.join(map(str, listed))}")
    folder = listed[0] if listed else Path.cwd() if name is None else real_path(Path(name))
    if name == "" or not folder.is_dir():
        raise UsageError(f"There is no project or folder called {name}. Give the project's folder.")
    if not (project := listed[0] if listed else project_for_import(folder)):
        raise UsageError(f"{folder} is not a project. Go to one, or make it one with `docedit memory init`.")
    if not load_settings(project, {}).memory:
        raise UsageError(f"Memory is switched off for {project}. `docedit config` shows where; set `memory = true`.")
    return project


def _list_unsorted(console: MemoryConsole) -> None:
    waiting = list_unsorted()
    is_distinct = len({session.id[:_SHORT_ID] for session in waiting}) == len(waiting)
    for session in waiting:
        data = {"type": "unsorted", **session._asdict(), "started": session.started.isoformat()}
        shown = session.id[:_SHORT_ID] if is_distinct and len(session.id) > 4 * _SHORT_ID else session.id
        where = styled(f"({session.folder or session.source})", dim=True)
        console.show(data, styled(shown, bold=True), f"  {session.started:%Y-%m-%d}  {session.subject}  ", where)
    next_step = "Place them: docedit memory sort ID|FOLDER|--all --here|--to PROJECT|--discard"
    console.say(next_step if waiting else "No session is unsorted.")


def _show(report: Report, as_json: bool, quiet: bool) -> None:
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


def _show_leftovers(report: Report) -> None:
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
