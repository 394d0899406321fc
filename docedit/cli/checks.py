"""The commands that list what the checks find: in a site, in its links, and in an edit that any tool made."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from docedit.checks.diagnostic import Diagnostic, told_once
from docedit.cli import options, terminal
from docedit.cli.command import Command
from docedit.cli.report import relative_name
from docedit.cli.terminal import plural, styled
from docedit.engine.check import FileVersions, check_commit, versions_since
from docedit.engine.workspace import Workspace
from docedit.engine.workspace.lint import UNREAD_KINDS, finding_json, link_json, sentence
from docedit.errors import UsageError
from docedit.project.folder import project_name
from docedit.project.git import repository
from docedit.storage.files import read_text


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option("--since", metavar="REV", help="List only what is new since the merge base with a git revision.")
@options.source
@click.option("--fix", is_flag=True, help="Make the fixes that need no choice, as one edit.")
@options.output_format("`github` prints annotations for GitHub Actions.")
@options.as_json
def lint(paths: tuple[Path, ...], fix: bool, style: str, as_json: bool, **given: Any) -> None:
    """List broken links, dead navigation, damaged Markdown and leftover markers.

    Without a PATH, the working folder is checked. It exits with 1 if there is an error. No model is called, and links
    to other sites are not checked.
    """
    if as_json and style != "text":
        raise UsageError("Give --json or --format, not both.")
    if given["source"] and not given["since"]:
        raise UsageError("--source finds the names that a change took out of the code, so it needs --since too.")
    paths, command = options.on_disk(paths) or (Path(),), Command(given)
    options.name_empty_folders(paths)
    outcomes = command.workspace.lint.fix(paths, command.job) if fix else []
    for outcome in outcomes:
        # Standard output is for the findings that are left.
        command.show(outcome, err=True)
    found, pages = command.workspace.lint.find(paths, command.job)
    for finding in found:
        named = replace(finding, file=relative_name(finding.file))
        if as_json:
            terminal.say_json(finding_json(named))
        else:
            terminal.say(_annotation(finding) if style == "github" else _line(named))
    if not as_json:
        since = f" since {given['since']}" if given["since"] else ""
        fixable = sum(finding.certain_fix is not None for finding in found)
        advice = f" `docedit lint --fix` fixes {fixable}." if fixable else ""
        terminal.say(f"{_tally(pages, found)}{since}.{advice}", err=True)
    has_errors = any(finding.severity == "error" for finding in found)
    sys.exit(int(has_errors or any(outcome.exit_status for outcome in outcomes)))


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@click.option("--check", is_flag=True, help="Exit with status 1 if any link is broken.")
@options.as_json
def links(paths: tuple[Path, ...], check: bool, as_json: bool) -> None:
    """List the broken links and anchors in files or folders.

    Links to other sites are not checked.
    """
    options.name_empty_folders(paths)
    found, pages = Workspace().lint.broken_links(options.on_disk(paths))
    broken = sum(link.kind not in UNREAD_KINDS for link in found)
    for link in found:
        file = relative_name(link.file)
        if link.kind in UNREAD_KINDS:
            terminal.complain(link.message if link.file in link.message else f"{file}: {link.message}")
        elif as_json:
            terminal.say_json(link_json(link, file))
        else:
            terminal.say(styled(f"{file}:{link.line}: ", bold=True), f"{link.subject}: {link.message}")
    if not as_json:
        count = plural(broken, "broken link") if broken else "No broken links"
        terminal.say(f"{count} in {plural(pages, 'file')}.", err=True)
    has_unread = broken < len(found)
    sys.exit(int(has_unread or (check and broken > 0)))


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
    paths: tuple[Path, ...], since: str | None, pre_commit: bool, context: tuple[Path, ...], **given: Any
) -> None:
    """Compare two versions of a document for damage, broken links, and lost, changed or invented facts.

    Give two files, OLD and NEW, or use --since. Errors fail the check. Losses and newly broken links are warnings,
    unless you pass --strict.
    """
    if not since and not pre_commit and len(paths) != 2:
        raise UsageError("Give two files, OLD and NEW, or --since REV and any files or folders.")
    with Command(given, keeps_files=False) as command:
        job = replace(command.job, instruction=options.typed(given["instruction"]), since=None if pre_commit else since)
        sources, reads_again = list(map(read_text, context)), bool(given["model"])
        examine = partial(command.workspace.lint.in_edit, job=job, sources=sources, second_reading=reads_again)
        if pre_commit:
            start, end = os.environ.get("PRE_COMMIT_FROM_REF", ""), os.environ.get("PRE_COMMIT_TO_REF", "")
            count, findings = len(paths), check_commit(paths, since or start, end, examine)
        else:
            old, new = paths[0], paths[-1]
            files = versions_since(since, paths) if since else [FileVersions(new, read_text(old), read_text(new))]
            count, findings = sum(bool(file.old or file.new) for file in files), examine(files)
    if not pre_commit:
        options.name_empty_folders(paths)
    findings = findings if command.as_json else told_once(findings)
    for finding in findings:
        if command.as_json:
            terminal.say_json(finding.to_json())
        else:
            terminal.say(styled(f"{relative_name(finding.file)}: ", bold=True), _severity(finding), f": {finding}")
    if not command.as_json:
        terminal.say(f"{_tally(count, findings)}.", err=True)
    sys.exit(int(any(finding.severity == "error" for finding in findings)))


def _severity(finding: Diagnostic) -> str:
    return styled(finding.severity, fg="red" if finding.severity == "error" else "yellow")


def _tally(files: int, findings: Sequence[Diagnostic]) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    return f"{plural(files, 'file')} checked: {plural(errors, 'error')}, {plural(len(findings) - errors, 'warning')}"


def _line(finding: Diagnostic) -> str:
    return terminal.join(
        styled(f"{finding.file}:{finding.line}:{finding.column}: ", bold=True),
        _severity(finding),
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
