"""Shows patterns, and takes the user's answer to them."""

from collections.abc import Sequence

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import current_memory, encode_for_recall
from docedit.cli.memory.review import announce
from docedit.cli.terminal import styled
from docedit.errors import UsageError
from docedit.memory.listings import PatternListing
from docedit.memory.patterns import service as pattern_service
from docedit.memory.patterns.model import KINDS, WINDOW
from docedit.memory.patterns.service import ListedPattern, Status, verdicts_in
from docedit.text.words import one_line

_ANSWERS = "y applies all, n dismisses them for now, skip asks next time, 1,3 applies those, d2 dismisses one for good"


@click.command()
@click.option("--all", "settled", is_flag=True, help="Also those that were applied or dismissed.")
@click.option("--answer", help=f"Settle them: {_ANSWERS}.")
@click.option("--restore", type=int, metavar="ID", help="Take back a dismissal. --all shows the ids.")
@options.as_json
def patterns(settled: bool, answer: str | None, restore: int | None, as_json: bool) -> None:
    """List what keeps coming back in the last ten sessions. No model is called."""
    memory = current_memory()
    if restore is not None:
        if answer is not None:
            raise UsageError("--restore changes the numbers. Give --answer in a second command.")
        entry = memory.write(pattern_service.restore, restore)
        terminal.say(f"No longer dismissed: {_headline(entry)}", err=as_json)
    waiting = memory.read(pattern_service.pending)
    if answer is not None:
        _settle(waiting, verdicts_in(answer, len(waiting)), False, as_json)
        encode_for_recall()
        return
    _show(waiting, as_json)
    if not as_json:
        terminal.say(_how_to_answer() if waiting else f"No new pattern in the last {WINDOW} sessions.")
    for entry in memory.read(pattern_service.settled) if settled else ():
        if as_json:
            terminal.say_json(PatternListing.of(entry).model_dump() | {"number": None})
        else:
            note = f"memory {entry.item}" if entry.item else f"--restore {entry.id}"
            terminal.say(f"{entry.status.capitalize()}: {_headline(entry)}  ", styled(f"({note})", dim=True))


def offer_patterns(asking: bool, as_json: bool) -> None:
    if not (waiting := current_memory().read(pattern_service.pending)):
        return
    _show(waiting, as_json)
    if not asking:
        if not as_json:
            terminal.say(_how_to_answer())
        return
    terminal.say(styled(f"{_ANSWERS}.", dim=True))
    while True:
        try:
            verdicts = verdicts_in(click.prompt("Apply? (y/n/skip/1,3/d2)", prompt_suffix=" "), len(waiting))
            break
        except UsageError as error:
            terminal.complain(str(error))
    _settle(waiting, verdicts, asking, as_json)


def _how_to_answer() -> str:
    return f"Answer with `docedit memory patterns --answer ANSWER`: {_ANSWERS}."


def _headline(entry: ListedPattern) -> str:
    pattern = entry.pattern
    return f"[{pattern.kind}] {one_line(pattern.subject)} ({len(pattern.sightings)} sessions)"


def _show(waiting: Sequence[ListedPattern], as_json: bool) -> None:
    if waiting and not as_json:
        terminal.say(styled(f"Patterns Detected: {len(waiting)} new", bold=True))
    for number, entry in enumerate(waiting, 1):
        if as_json:
            terminal.say_json(PatternListing.of(entry).model_dump() | {"number": number})
        else:
            terminal.say(f"  {number}. {_headline(entry)} → {KINDS[entry.pattern.kind].offer}")
            if entry.pattern.item.text != entry.pattern.subject:
                terminal.say(f"     It would be kept as: {one_line(entry.pattern.item.text)}")
            terminal.say(styled(f"     Seen in {one_line(', '.join(entry.pattern.sessions))}", dim=True))


def _settle(waiting: Sequence[ListedPattern], verdicts: dict[int, Status], asking: bool, as_json: bool) -> None:
    for number, status in sorted(verdicts.items()):
        entry = waiting[number - 1]
        if saved := current_memory().write(pattern_service.decide, entry.pattern, status):
            announce(saved, asking, as_json)
        elif as_json:
            terminal.say_json(PatternListing.of(entry._replace(status=status)).model_dump() | {"number": number})
        else:
            terminal.say(f"Dismissed {'for good' if status == 'dismissed' else 'for now'}: {_headline(entry)}")
    if not as_json and (left := len(waiting) - len(verdicts)):
        terminal.say(f"{terminal.plural(left, 'pattern')} left for next time.")
    elif not as_json and not waiting:
        terminal.say("No pattern is waiting.")
