"""Shows patterns, and takes the user's answer to them."""

from collections.abc import Sequence

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import encode_for_recall, one_line, opened_store
from docedit.cli.memory.deciding import announce
from docedit.cli.terminal import styled
from docedit.errors import UsageError
from docedit.memory.conversations import conversations
from docedit.memory.index import sync_sessions
from docedit.memory.patterns import ledger
from docedit.memory.patterns.ledger import Entry, Status
from docedit.memory.patterns.pattern import KINDS, WINDOW
from docedit.memory.patterns.verdicts import decide, verdicts_in

_ANSWERS = "y applies all, n dismisses them for now, skip asks next time, 1,3 applies those, d2 dismisses one for good"


@click.command()
@click.option("--all", "settled", is_flag=True, help="Also those that were applied or dismissed.")
@click.option("--answer", help=f"Settle them: {_ANSWERS}.")
@options.as_json
def patterns(settled: bool, answer: str | None, as_json: bool) -> None:
    """List what keeps coming back in the last ten sessions. No model is called."""
    waiting = _found()
    if answer is not None:
        _settle(waiting, verdicts_in(answer, len(waiting)), False, as_json)
        encode_for_recall()
        return
    _show(waiting, as_json)
    if not as_json:
        terminal.say(_how_to_answer() if waiting else f"No new pattern in the last {WINDOW} sessions.")
    if settled:
        with opened_store() as store:
            others = [entry for entry in ledger.entries(store) if entry.status != "pending"]
        for entry in others:
            if as_json:
                terminal.say_json(ledger.pattern_data(entry) | {"number": None})
            else:
                terminal.say(f"{entry.status.capitalize()}: {_headline(entry)}")


def offer_patterns(asking: bool, as_json: bool) -> None:
    if not (waiting := _found()):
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


def _found() -> list[Entry]:
    with opened_store() as store:
        sync_sessions(store)
        ledger.update_patterns(store, conversations(store))
        return ledger.pending(store)


def _how_to_answer() -> str:
    return f"Answer with `docedit memory patterns --answer ANSWER`: {_ANSWERS}."


def _headline(entry: Entry) -> str:
    pattern = entry.pattern
    return f"[{pattern.kind}] {one_line(pattern.subject)} ({len(pattern.sightings)} sessions)"


def _show(waiting: Sequence[Entry], as_json: bool) -> None:
    if waiting and not as_json:
        terminal.say(styled(f"Patterns Detected: {len(waiting)} new", bold=True))
    for number, entry in enumerate(waiting, 1):
        if as_json:
            terminal.say_json(ledger.pattern_data(entry) | {"number": number})
        else:
            terminal.say(f"  {number}. {_headline(entry)} → {KINDS[entry.pattern.kind].offer}")
            terminal.say(styled(f"     Seen in {one_line(', '.join(entry.pattern.sessions))}", dim=True))


def _settle(waiting: Sequence[Entry], verdicts: dict[int, Status], asking: bool, as_json: bool) -> None:
    for number, status in sorted(verdicts.items()):
        entry = waiting[number - 1]
        with opened_store() as store:
            kept = decide(store, entry, status)
        if kept:
            announce(kept, asking, as_json)
        elif as_json:
            terminal.say_json(ledger.pattern_data(entry._replace(status=status)) | {"number": number})
        else:
            terminal.say(f"Dismissed {'for good' if status == 'dismissed' else 'for now'}: {_headline(entry)}")
    if not as_json and (left := len(waiting) - len(verdicts)):
        terminal.say(f"{terminal.plural(left, 'pattern')} left for next time.")
    elif not as_json and not waiting:
        terminal.say("No pattern is waiting.")
