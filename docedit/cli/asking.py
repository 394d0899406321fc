"""`docedit ask`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from docedit.assistant.question import NOT_FOUND, Answer
from docedit.cli import options, terminal
from docedit.cli.command import Command
from docedit.cli.terminal import styled
from docedit.errors import DoceditError, UsageError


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


def _answer_lines(answer: Answer) -> Iterator[str]:
    if not answer.found and "not in these files" not in answer.answer.lower():
        yield NOT_FOUND
    yield answer.marked
    if answer.citations:
        yield ""
    for citation in answer.citations:
        place = styled(f"  {citation.file}:{citation.line}:", bold=True)
        fault = styled(f" [unverified: {citation.fault}]" if citation.fault else "", fg="yellow")
        quote = " ".join(citation.quote.split())
        yield terminal.join(place, f' "{quote}"' if quote else "", fault)
    for note in answer.notes:
        yield f"  {note}"
    if answer.spent.calls:
        yield styled(f"  {answer.spent.cost}", dim=True)
