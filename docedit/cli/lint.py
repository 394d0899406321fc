"""Lists all that the checks find in a site, for a person or for CI."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from docedit.checks.diagnostic import Diagnostic
from docedit.cli import options, terminal
from docedit.cli.progress import Display
from docedit.cli.report import relative_name, show_outcome
from docedit.cli.terminal import plural, styled
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.lint import finding_json, sentence
from docedit.errors import UsageError
from docedit.job import Job
from docedit.project.folder import project_name
from docedit.project.git import repository


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option("--since", metavar="REV", help="List only what is new since the merge base with a git revision.")
@options.source
@click.option("--fix", is_flag=True, help="Make the fixes that need no choice, as one edit.")
@options.output_format("`github` prints annotations for GitHub Actions.")
@options.as_json
def lint(paths: tuple[Path, ...], since: str | None, fix: bool, style: str, as_json: bool, **given: Any) -> None:
    """List broken links, dead navigation, damaged Markdown and leftover markers.

    Without a PATH, the working folder is checked. It exits with 1 if there is an error. No model is called, and links
    to other sites are not checked.
    """
    if as_json and style != "text":
        raise UsageError("Give --json or --format, not both.")
    if given["source"] and not since:
        raise UsageError("--source finds the names that a change took out of the code, so it needs --since too.")
    paths, workspace, job = options.on_disk(paths) or (Path(),), Workspace(), Job(options.flags(given), since=since)
    options.name_empty_folders(paths)
    outcomes = workspace.lint.fix(paths, job) if fix else []
    for outcome in outcomes:
        with Display() as display:
            # Standard output is for the findings that are left.
            show_outcome(outcome, display, as_json=False, err=True)
    found, pages = workspace.lint.find(paths, job)
    for finding in found:
        named = replace(finding, file=relative_name(finding.file))
        if as_json:
            terminal.say_json(finding_json(named))
        else:
            terminal.say(_annotation(finding) if style == "github" else _line(named))
    errors = sum(finding.severity == "error" for finding in found)
    if not as_json:
        counts = f"{plural(errors, 'error')}, {plural(len(found) - errors, 'warning')}"
        fixable = sum(finding.certain_fix is not None for finding in found)
        advice = f" `docedit lint --fix` fixes {fixable}." if fixable else ""
        terminal.say(
            f"{plural(pages, 'file')} checked: {counts}{f' since {since}' if since else ''}.{advice}", err=True
        )
    sys.exit(int(errors > 0 or any(outcome.exit_status for outcome in outcomes)))


def _line(finding: Diagnostic) -> str:
    return terminal.join(
        styled(f"{finding.file}:{finding.line}:{finding.column}: ", bold=True),
        styled(finding.severity, fg="red" if finding.severity == "error" else "yellow"),
        f": {' '.join(sentence(finding).splitlines())} ",
        styled(f"[{finding.code}]", dim=True),
    )


def _annotation(finding: Diagnostic) -> str:
    """A workflow command. Its signs are escaped, so that no text of a page can start another."""

    def escaped(text: str, signs: str) -> str:
        return text.translate({ord(sign): f"%{ord(sign):02X}" for sign in "%\r\n" + signs})

    # GitHub wants the path from the repository's top, wherever the step runs.
    file = project_name(Path(finding.file), repository(Path.cwd()) or Path.cwd())
    place = f"file={escaped(file, ':,')},line={finding.line},col={finding.column}"
    return f"::{finding.severity} {place},title={finding.code}::{escaped(sentence(finding), '')}"
