"""The commands that have a model change documents."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.command import Command
from docedit.cli.report import asking_files, provenance, shell_word, tally_lines
from docedit.cli.terminal import plural, styled
from docedit.engine.workspace import Texts, Workspace
from docedit.errors import UsageError
from docedit.project.folder import find_project, user_folder
from docedit.proposals.outcome import Outcome, exit_status
from docedit.storage.files import read_text

_STANDARD_INPUT = Path("-")


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH)
@options.instruction
@options.reach
@options.model
@options.request
@options.choice_of_files
@options.token_cap
@options.writing
@click.option("-j", "--jobs", type=int, help="How many files, or parts of a long one, to work on at once.")
@click.option("--stdin-filename", type=options.PATH, help="With `-`, the file whose text is piped in.")
@options.as_json
def process(paths: tuple[Path, ...], stdin_filename: Path | None, **given: Any) -> None:
    """Carry out the markers in files or folders.

    With `-`, filter standard input to standard output. With -i and --with, no path is needed.
    """
    _require_path(paths, given)
    if paths == (_STANDARD_INPUT,):
        if given["reach"] or given["patch"] or given["since"] or _STANDARD_INPUT in given["context"]:
            raise UsageError("`docedit process -` filters one text, so it takes no --with, --patch, --since or `-c -`.")
        sys.exit(_filter(stdin_filename, given).exit_status)
    if stdin_filename:
        raise UsageError("--stdin-filename names the text on standard input, so it goes with `docedit process -`.")
    with Command(given) as command:
        is_one_file = len(options.on_disk(paths)) == 1 and not paths[0].is_dir() and not command.job.since
        outcomes = [_converse(command, paths)] if is_one_file or command.job.reach else _process_all(command, paths)
    sys.exit(exit_status(outcomes))


def _require_path(paths: Sequence[Path], given: dict[str, Any]) -> None:
    if not paths and not (given["reach"] and given["instruction"]):
        raise UsageError("Name the file or folder whose markers to carry out, or give both -i and --with.")


def _converse(command: Command, paths: Sequence[Path], answered: bool = False) -> Outcome:
    """Make one operation, and another for as long as the author answers questions at the terminal."""
    while True:
        outcome = command.workspace.process(paths, command.job, command.approver)
        if answered and not outcome.written:
            outcome = outcome.copy_with(written=True).with_notes("Your answers are saved in the file.")
        _offer_preferences(command, [command.show(outcome)])
        if outcome.exit_status != 3 or not command.may_ask or command.job.dry_run:
            return outcome
        filled = [_write_answers(command, path, []) for path in asking_files(outcome)]
        for saving in filled:
            if saving.error:
                command.show(saving)
        if not any(saving.written for saving in filled):
            return outcome
        # An instruction from the command line has had its turn.
        command.job, answered = replace(command.job, instruction=None), True


def _write_answers(command: Command, path: Path, answers: list[str]) -> Outcome:
    found = command.workspace.inspect(path, command.job)
    found.check()
    # Replies are offered at the terminal only when there is no question.
    prompts = [f"Q: {question}" for question in found.questions]
    prompts = prompts or [f"Reply: {marker.thread[-1].text}" for marker in found.replied]
    if len(answers) > len(found.questions) + len(found.replied):
        counts = f"{plural(len(answers), 'answer')} for {plural(len(found.questions), 'open question')}"
        counts += f" and {plural(len(found.replied), 'reply')}" if found.replied else ""
        raise UsageError(f"That is {counts}. Put each answer in quotes; `docedit markers` lists the questions.")
    if prompts and not answers and terminal.is_interactive():
        command.say(styled("Answer here, type `skip`, or press Enter to leave a question open in the file.", dim=True))
        for said in prompts:
            command.say(styled(said, fg="cyan"))
            answers.append(click.prompt("A", default="", show_default=False))
    return command.workspace.answer(found, answers, command.job)


def _process_all(command: Command, paths: tuple[Path, ...]) -> list[Outcome]:
    plan = command.workspace.plan(paths, command.job)
    command.say(*plan.notes, err=command.as_json or command.as_patch)
    command.job.approve_cost(plan.estimate)
    for outcome in plan.unsent_outcomes if command.as_json else ():
        command.show(outcome)
    settings = command.workspace.settings(paths[0], command.job)
    # A review, or a small model's confirmation, needs the terminal to itself.
    asks = command.reviewing or (command.may_ask and settings.model.startswith("local"))
    outcomes: list[Outcome] = []

    def show(outcome: Outcome) -> None:
        outcomes.append(outcome)
        if outcome.cancelled or not (outcome.markers or outcome.error):
            return
        if command.as_json or (command.as_patch and (outcome.edits or outcome.exit_status)):
            command.show(outcome)
        # The tally covers the files that a person need not read about, and gives the cost and the way to undo once.
        elif not command.as_patch and (outcome.status not in ("nothing to do", "not done") or outcome.notes):
            command.show(outcome.copy_with(calls=0, session=None) if outcome.status == "done" else outcome)

    try:
        command.workspace.process_all(plan, command.job, 1 if asks else settings.jobs, show, command.approver)
    finally:
        if not command.as_json:
            command.say(*tally_lines(list(outcomes), plan), err=command.as_patch)
    _offer_preferences(command, outcomes)
    return outcomes


def _offer_preferences(command: Command, outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes if command.may_ask else ():
        if outcome.noticed:
            from docedit.cli.memory.review import offer

            offer(find_project(Path(outcome.file)), outcome.noticed)


def _filter(name: Path | None, given: dict[str, Any]) -> Outcome:
    if not given["as_json"]:
        _keep_messages_out_of_output()
    path, raw = name or _STANDARD_INPUT, options.read_standard_input(echo_if_refused=True)
    texts = Texts({path: raw})
    try:
        if name and name.is_dir():
            raise UsageError(f"--stdin-filename names a file, and {name} is a folder.")
        with Command(given) as command:
            outcome = Workspace(texts).process([path], replace(command.job, keep_history=name is not None))
    finally:
        # An editor puts the output in place of its buffer, so even a failure must give the text back.
        terminal.write_exactly(texts.read(path))
    # An editor may also take standard error for text, so a plain success is reported only to a person.
    all_done = all(marker.status == "done" for marker in outcome.markers)
    if command.as_json or outcome.error or outcome.problems or not all_done or sys.stderr.isatty():
        command.show(outcome, err=True)
    return outcome


def _keep_messages_out_of_output() -> None:
    """Vim gives a filter one file for both streams. Messages then go to `pipe.log`."""
    if sys.stderr.isatty() or not os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno()):
        return
    # Silenced first, so that a log which cannot be written loses the messages and nothing else.
    terminal.silence(sys.stderr)
    with suppress(OSError):
        user_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        log = os.open(user_folder() / "pipe.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        os.dup2(log, sys.stderr.fileno())


@click.command()
@click.argument("file", type=options.PATH, required=False)
@options.instruction
@options.reach
@options.request
@options.choice_of_files
@options.suggest
def prompt(file: Path | None, **given: Any) -> None:
    """Print the request, to paste into a chat window.

    With -i and --with, no FILE is needed.
    """
    paths = [file] if file else []
    _require_path(paths, given)
    if not given["reach"] and (given["since"] or given["all_files"]):
        raise UsageError(
            "--since and --all-files choose among several files, so `docedit prompt` needs --with for them."
        )
    with Command(given) as command:
        text, outcome = command.workspace.prompt(paths, command.job)
        if text is None:
            sys.exit(command.show(outcome, err=True).exit_status)
        terminal.write_exactly(text)
        command.say(*provenance(outcome), *outcome.notes, err=True)


@click.command()
@click.argument("files", nargs=-1, type=options.PATH, metavar="[FILE]")
@click.argument("reply", type=options.PATH)
@options.reach
@options.scope
@options.in_code
@options.writing
@options.as_json
def apply(files: tuple[Path, ...], reply: Path, **given: Any) -> None:
    """Apply a model's reply, from a file or with `-` from standard input.

    With --with, no FILE is needed.
    """
    if len(files) > 1 or not (files or given["reach"]):
        raise UsageError("Name the document and then the reply: docedit apply FILE REPLY")
    with Command(given) as command:
        text = options.read_standard_input() if reply == _STANDARD_INPUT else read_text(reply)
        sys.exit(command.show(command.workspace.apply(files, text, command.job, reply, command.approver)).exit_status)


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("answers", nargs=-1)
@options.reach
@options.model
@options.request
@options.suggest
@options.strict
@options.review
@options.yes
@options.as_json
def answer(file: Path, answers: tuple[str, ...], **given: Any) -> None:
    """Answer the model's questions or follow up its reply, and let it carry on.

    ANSWERS go to the open questions in order, and then under the replies. Without them, you are asked at the terminal.
    """
    with Command(given) as command:
        outcome = _write_answers(command, file, [options.typed(answer) for answer in answers])
        if not outcome.written:
            command.show(outcome)
        elif _knows_the_model(command, file):
            outcome = _converse(command, [file], answered=True)
        else:
            advice = f"To carry on, name the model: docedit process {shell_word(file)} --model MODEL"
            command.show(outcome.with_notes(advice))
    sys.exit(outcome.exit_status)


def _knows_the_model(command: Command, path: Path) -> bool:
    """A question from a model named only by a flag must not be carried on by the default one."""
    if command.workspace.settings(path, command.job).origins["model"] != "default":
        return True
    models = (logged.session.model for logged in command.workspace.history.log(path))
    return next(filter(None, models), None) == "local"


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@options.model
@options.request
@options.suggest
@options.strict
@click.option(
    "--quiet-time",
    type=click.FloatRange(0, 3600),
    default=2.0,
    show_default=True,
    metavar="SECONDS",
    help="How long a file must rest after a save.",
)
@options.yes
@options.as_json
def watch(paths: tuple[Path, ...], quiet_time: float, **given: Any) -> None:
    """Process markers and answers as files are saved, until Ctrl-C."""
    from docedit.engine.watch import watch as watch_files

    with Command(given) as command, suppress(KeyboardInterrupt, click.Abort):
        workspace, job = command.workspace, command.job
        for path in paths:
            if not path.is_dir():
                read_text(path)
            workspace.model(workspace.settings(path, job))
        announce = partial(command.say, f"Watching {', '.join(map(str, paths))}. Press Ctrl-C to stop.", err=True)
        for outcome in watch_files(workspace, paths, job, command.approver, quiet_time, announce):
            command.show(outcome)
    terminal.say("Stopped.", err=True)
