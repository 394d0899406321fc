"""The commands that have a model read pages: to answer a question, and to audit them."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from docedit.assistant.question import NOT_FOUND, Answer
from docedit.checks.diagnostic import Diagnostic
from docedit.cli import github, options, terminal
from docedit.cli.command import Command
from docedit.cli.group import INTERRUPTED
from docedit.cli.report import diff_lines, next_steps, provenance, relative_name
from docedit.cli.terminal import plural, styled
from docedit.engine.workspace.lint import finding_json
from docedit.errors import DoceditError, UsageError
from docedit.proposals.outcome import Outcome
from docedit.text.words import one_line

if TYPE_CHECKING:
    from docedit.engine.workspace import Audit


@click.command()
@click.argument("question")
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@options.model
@options.material
@options.source
@options.choice_of_files
@options.token_cap
@options.yes
@options.as_json
def ask(question: str, paths: tuple[Path, ...], **given: Any) -> None:
    """Answer a question from files or folders, with checked citations.

    Nothing is changed. That the files do not say is an answer too.
    """
    if not question.strip():
        raise click.BadParameter("it is empty. Say what you want to know.", param_hint="QUESTION")
    with Command(given) as command:
        try:
            answer = command.workspace.ask(options.typed(question), options.on_disk(paths), command.job)
        except DoceditError as error:
            if command.as_json and not isinstance(error, UsageError):
                terminal.say_json({"question": options.typed(question), "error": str(error)})
            raise
        if command.as_json:
            command.clear()
            terminal.say_json(answer.to_report())
        else:
            command.say(*_answer_lines(answer))


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option(
    "--since", metavar="REV", help="Check only what the change since this git revision touches or makes stale."
)
@options.instruction
@options.model
@options.material
@options.source
@options.token_cap
@click.option("--fix", is_flag=True, help="Write the fixes, as one edit.")
@click.option("--suggest", "as_suggestions", is_flag=True, help="Write the findings as CriticMarkup, as one edit.")
@options.strict
@options.review
@click.option("-j", "--jobs", type=int, help="How many parts to check at once.")
@options.output_format("`github` prints the body of a pull request review, for `gh api`.")
@options.yes
@options.as_json
def audit(paths: tuple[Path, ...], fix: bool, as_suggestions: bool, style: str, **given: Any) -> None:
    """Have the model find what is untrue, missing or against the guides.

    Without a PATH, the working folder is checked. No page is changed without --fix or --suggest. It exits with 1
    while findings are left.
    """
    writes = fix or as_suggestions or given["review"]
    if style == "github" and (writes or given["as_json"]):
        raise UsageError("--format github only prints a review, so it takes no --fix, --suggest, --review or --json.")
    # The setting `suggest` holds for `--fix`, as for any edit.
    given["suggest"] = as_suggestions or (None if writes else False)
    with Command(given, keeps_files=style == "text") as command:
        auditor = command.workspace.audit(options.on_disk(paths) or (Path(),), command.job)
        if auditor.estimate.calls and not auditor.estimate.is_large:
            command.say(styled(str(auditor.estimate), dim=True), err=True)
        command.job.approve_cost(auditor.estimate)
        result = auditor.run()
        command.clear()
        writes = writes and not result.is_interrupted
        if style == "github":
            terminal.say_json(github.review(result))
        for finding in result.findings if style == "text" else ():
            if command.as_json:
                terminal.say_json(_as_json(finding))
            else:
                command.say(*_finding_lines(finding, result, with_fix=not writes))
        outcome = result.proposal.outcome()
        if result.proposal.numbers and style == "text":
            job = replace(command.job, dry_run=not writes)
            outcome = command.workspace.commit(result.proposal, job, command.approver if writes else None)
        left = len(result.findings) - (len(outcome.changes) if outcome.written else 0)
        if writes and result.proposal.numbers:
            command.describe(outcome, err=command.as_json)
        else:
            command.say(*_account(outcome), err=True)
        command.say(_headline(result, left, command.job.since), err=True)
    if result.error:
        terminal.complain(result.error)
    sys.exit(INTERRUPTED if result.is_interrupted else int(bool(left or result.error)))


def _answer_lines(answer: Answer) -> Iterator[str]:
    if not answer.found and "not in these files" not in answer.answer.lower():
        yield NOT_FOUND
    yield answer.marked
    if answer.citations:
        yield ""
    for citation in answer.citations:
        place = styled(f"  {citation.file}:{citation.line}:", bold=True)
        fault = styled(f" [unverified: {citation.fault}]" if citation.fault else "", fg="yellow")
        quote = one_line(citation.quote)
        yield terminal.join(place, f' "{quote}"' if quote else "", fault)
    for note in answer.notes:
        yield f"  {note}"
    if answer.spent.calls:
        yield styled(f"  {answer.spent.cost}", dim=True)


def _finding_lines(finding: Diagnostic, audit: "Audit", with_fix: bool) -> Iterator[str]:
    place = styled(f"{relative_name(finding.file)}:{finding.line}: ", bold=True)
    yield terminal.join(place, one_line(finding.message))
    for evidence in finding.evidence:
        line = f":{evidence.line}" if evidence.line else ""
        caveat = styled(f" {evidence.caveat}" if evidence.caveat else "", fg="yellow")
        yield terminal.join(f"  {relative_name(evidence.file)}{line}: {one_line(evidence.quote)}", caveat)
    if finding.fixes and with_fix:
        text, (start, end) = audit.texts[finding.file], finding.span
        yield from diff_lines(text, text[:start] + finding.fixes[0].text + text[end:], terminal.has_colour())
    yield ""


def _as_json(finding: Diagnostic) -> dict[str, object]:
    evidence = [
        cited._asdict() | {"file": relative_name(cited.file), "verified": bool(cited.line)}
        for cited in finding.evidence
    ]
    own = finding_json(replace(finding, file=relative_name(finding.file)))
    return own | {"evidence": evidence, "verified": finding.is_certain}


def _account(outcome: Outcome) -> Iterator[str]:
    """Of an audit that wrote nothing."""
    yield from (styled(problem, fg="yellow") for problem in outcome.describe_problems())
    yield from outcome.notes
    if outcome.calls:
        yield from (styled(line, dim=True) for line in (*provenance(outcome), outcome.cost))
    yield from (line.strip() for line in next_steps(outcome))


def _headline(audit: "Audit", left: int, since: str | None) -> str:
    if not audit.findings and audit.error:
        return "The audit is incomplete."
    if not audit.findings:
        is_idle = since and not audit.proposal.outcome().calls
        return (
            f"No findings: nothing that bears on these pages has changed since {since}." if is_idle else "No findings."
        )
    count = plural(len(audit.findings), "finding")
    return f"{count}." if left == len(audit.findings) else f"{count}, {left or 'none'} left."
