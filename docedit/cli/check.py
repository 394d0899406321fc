"""Checks an edit that any tool made."""

import os
import sys
from functools import partial
from pathlib import Path

import click

from docedit.checks.diagnostic import told_once
from docedit.cli import options, terminal
from docedit.cli.report import relative_name
from docedit.cli.terminal import join, plural, styled
from docedit.engine.check import FileVersions, check_commit, versions_since
from docedit.engine.workspace import Workspace
from docedit.errors import UsageError
from docedit.job import Job
from docedit.models.base import Progress
from docedit.storage.files import read_text


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH, metavar="PATH...")
@click.option("--since", metavar="REV", help="Check what has changed since the merge base with a git revision.")
@click.option("--pre-commit", is_flag=True, help="Check the files and the commits that pre-commit names.")
@click.option("-i", "--instruction", default="", help="What the edit was meant to do. What that asks for is no loss.")
@click.option("-c", "--context", type=options.PATH, multiple=True, help="A file that new facts may come from.")
@click.option("-m", "--model", help="A capable model, as PROVIDER:NAME, to read rewritten prose a second time.")
@options.strict
@options.as_json
def check(
    paths: tuple[Path, ...],
    since: str | None,
    pre_commit: bool,
    instruction: str,
    context: tuple[Path, ...],
    model: str | None,
    strict: bool | None,
    as_json: bool,
) -> None:
    """Compare two versions of a document for damage, broken links, and lost, changed or invented facts.

    Give two files, OLD and NEW, or use --since. Errors fail the check. Losses and newly broken links are warnings,
    unless you pass --strict.
    """
    if not since and not pre_commit and len(paths) != 2:
        raise UsageError("Give two files, OLD and NEW, or --since REV and any files or folders.")
    job = Job(
        {"strict": strict, "model": model},
        options.typed(instruction),
        since=None if pre_commit else since,
        on_event=_say_notice,
    )
    sources = list(map(read_text, context))
    examine = partial(Workspace(keeps_index=False).lint.in_edit, job=job, sources=sources, second_reading=bool(model))
    if pre_commit:
        start, end = os.environ.get("PRE_COMMIT_FROM_REF", ""), os.environ.get("PRE_COMMIT_TO_REF", "")
        count, findings = len(paths), check_commit(paths, since or start, end, examine)
    else:
        files = (
            versions_since(since, paths)
            if since
            else [FileVersions(paths[1], read_text(paths[0]), read_text(paths[1]))]
        )
        count, findings = sum(bool(file.old or file.new) for file in files), examine(files)
        options.name_empty_folders(paths)
    findings = findings if as_json else told_once(findings)
    for finding in findings:
        if as_json:
            terminal.say_json(finding.to_json())
            continue
        severity = styled(finding.severity, fg="red" if finding.severity == "error" else "yellow")
        terminal.say(join(styled(f"{relative_name(Path(finding.file))}: ", bold=True), severity, f": {finding}"))
    errors = sum(finding.severity == "error" for finding in findings)
    if not as_json:
        counts = f"{plural(errors, 'error')}, {plural(len(findings) - errors, 'warning')}"
        terminal.say(f"{plural(count, 'file')} checked: {counts}.", err=True)
    sys.exit(int(errors > 0))


def _say_notice(event: Progress) -> None:
    if event.notice:
        terminal.say(event.activity, err=True)
