"""The commands that call a model: process, answer and watch."""

import sys
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.asking import ask_answers, job_from, may_ask
from docedit.cli.progress import Display
from docedit.cli.report import shell_word, show_outcome
from docedit.cli.terminal import plural, styled
from docedit.engine import chores
from docedit.engine import process as engine
from docedit.engine.job import Job
from docedit.engine.outcome import Outcome, exit_status
from docedit.engine.run import read_document
from docedit.engine.workers import side_by_side
from docedit.errors import UsageError
from docedit.history.store import History
from docedit.models.base import Progress
from docedit.project.folder import find_project
from docedit.project.settings import load_settings
from docedit.storage.files import read_text


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@options.instruction
@options.model
@options.request
@options.leniency
@options.dry_run
@options.review
@options.yes
@click.option("-j", "--jobs", type=int, help="How many files, or parts of a long one, to work on at once.")
@options.as_json
def process(paths: tuple[Path, ...], **given: Any) -> None:
    """Carry out the markers in files or folders.

    With `-`, filter standard input to standard output.
    """
    with Display() as display:
        if paths == (engine.STANDARD_INPUT,):
            sys.exit(_filter(display, given).exit_status)
        job = job_from(given, display)
        if len(files := options.files_in(paths)) == 1 and files[0] == paths[0]:
            outcomes = [_converse(files[0], job, display, given)]
        else:
            outcomes = _many(files, job, display, given, find_project(paths[0]))
    sys.exit(exit_status(outcomes))


def _converse(path: Path, job: Job, display: Display, given: dict[str, Any], answered: bool = False) -> Outcome:
    """Process a file, and again for as long as the author answers questions at the terminal."""
    while True:
        outcome = engine.process(path, job)
        if answered and not outcome.written:
            outcome = replace(outcome, written=True, notes=[*outcome.notes, "Your answers are saved in the file."])
        show_outcome(outcome, display, given["as_json"])
        if outcome.exit_status != 3 or not may_ask(given) or given["as_json"] or job.dry_run:
            return outcome
        filled = _fill_in(path, job, display, ())
        if filled.status == "failed":
            show_outcome(filled, display, as_json=False)
        if not filled.written:
            return outcome
        # An instruction from the command line has had its turn.
        job, answered = replace(job, instruction=None), True


def _fill_in(path: Path, job: Job, display: Display, answers: tuple[str, ...]) -> Outcome:
    document = read_document(path, read_text(path), job)
    questions = chores.open_questions(document)
    if len(answers) > len(questions):
        counts = f"{plural(len(answers), 'answer')} for {plural(len(questions), 'open question')}"
        raise UsageError(f"That is {counts}. Put each answer in quotes; `docedit markers` lists the questions.")
    if questions and not answers and terminal.is_interactive():
        return chores.fill_in(path, document, ask_answers(display, questions), job)
    return chores.fill_in(path, document, answers, job)


def _filter(display: Display, given: dict[str, Any]) -> Outcome:
    raw = result = options.read_standard_input(echo_if_refused=True)
    try:
        job = job_from(given, display)
        outcome = engine.process_text(engine.STANDARD_INPUT, raw, job)
        result = outcome.after if outcome.after != outcome.before and not job.dry_run else raw
    finally:
        # An editor puts the output in place of its buffer, so even a failure must give the text back.
        display.clear()
        terminal.write_exactly(result)
    # Editors that mix standard error into the buffer would take a report of success for text.
    plain_success = outcome.status in ("done", "nothing to do") and not outcome.problems
    if given["as_json"] or not plain_success or sys.stderr.isatty():
        show_outcome(outcome, display, given["as_json"], err=True)
    return outcome


def _many(files: list[Path], job: Job, display: Display, given: dict[str, Any], project: Path) -> list[Outcome]:
    settings = load_settings(project, job.flags)
    # One question at a time: a review, or a small model's confirmation, needs the terminal to itself.
    asks = job.reviewer or (job.confirm and settings.model.startswith("local"))
    outcomes: list[Outcome] = []
    counting = threading.Lock()

    def work(path: Path) -> None:
        outcome = engine.process(path, job)
        with counting:
            outcomes.append(outcome)
            if outcome.markers or outcome.error:
                show_outcome(outcome, display, given["as_json"])
            display(Progress("files", len(outcomes), len(files), "steps", overall=True))

    try:
        for _ in side_by_side(work, files, 1 if asks else settings.jobs):
            pass
    except BaseException:
        job.shared.cancel()
        raise
    finally:
        if not given["as_json"]:
            counts = Counter(outcome.status for outcome in outcomes)
            tally = [f"{count:,} {status}" for status, count in counts.most_common()]
            tally += [f"{len(files) - len(outcomes):,} not finished"] * (len(outcomes) < len(files))
            display.say(styled(f"{plural(len(files), 'file')}: {', '.join(tally) or 'no Markdown found'}", bold=True))
            display.say(*(f"  {one.status}: {one.file}" for one in outcomes if one.exit_status))
    return outcomes


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("answers", nargs=-1)
@options.model
@options.request
@options.review
@options.yes
@options.as_json
def answer(file: Path, answers: tuple[str, ...], **given: Any) -> None:
    """Answer the model's questions, and let it carry on.

    ANSWERS go to the open questions in order. Without them, you are asked at the terminal.
    """
    with Display() as display:
        job = job_from(given, display)
        answers = tuple(map(options.typed, answers))
        outcome = _fill_in(file, job, display, answers)
        if outcome.written and _knows_the_model(file, job):
            outcome = _converse(file, job, display, given, answered=True)
        else:
            outcome = outcome if outcome.status == "failed" else chores.with_open_questions(outcome, job)
            note = f"To carry on, name the model: docedit process {shell_word(str(file))} --model MODEL"
            show_outcome(replace(outcome, notes=[note] * outcome.written), display, given["as_json"])
    sys.exit(outcome.exit_status)


def _knows_the_model(path: Path, job: Job) -> bool:
    """A question from a model named only by a flag must not be carried on by the default one."""
    project = find_project(path)
    models = (entry.session.model for entry in History(project).log(path) if entry.session and entry.session.model)
    return load_settings(project, job.flags).origins["model"] != "default" or next(models, None) == "local"


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATH)
@options.model
@options.request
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
    from docedit.engine.watch import watch as watching

    with Display() as display, suppress(KeyboardInterrupt, click.Abort):
        job = job_from(given, display)
        for path in paths:
            if not path.is_dir():
                read_text(path)
            job.shared.model(load_settings(find_project(path), job.flags))
        ready = f"Watching {', '.join(map(str, paths))}. Press Ctrl-C to stop."
        for outcome in watching(paths, job, quiet_time, lambda: display.say(ready, err=True)):
            show_outcome(outcome, display, given["as_json"])
    terminal.say("Stopped.", err=True)
