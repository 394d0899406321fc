"""Puts proposals and conflicts to the user."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import current_memory, encode_for_recall, may_ask, use_memory, warn
from docedit.cli.terminal import styled
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.items.conflicts import FactConflict, Keep
from docedit.memory.items.files import highest_number
from docedit.memory.items.model import AGENT, Item, iso_time
from docedit.memory.items.service import Saved
from docedit.memory.learn import approval
from docedit.memory.learn.approval import ProposedFact
from docedit.memory.listings import ClaimListing, FactListing
from docedit.text.words import one_line

_KEEP: dict[str, Keep] = {"n": "new", "b": "both", "o": "old"}
_WITHDRAWN = "You undid or rejected the edit in which you said this."
keep_all = click.option("-y", "--yes", is_flag=True, help="Keep every proposal without asking.")


@click.command()
@keep_all
@options.as_json
def review(yes: bool, as_json: bool) -> None:
    """Approve or reject the waiting proposals."""
    if review_proposals(yes, as_json):
        encode_for_recall()
    elif not as_json:
        terminal.say("No proposal is waiting.")


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.option("--keep", type=click.Choice(["new", "both", "old"]), help="Settle them this way without asking.")
@options.as_json
def conflicts(item_id: str | None, keep: Keep | None, as_json: bool) -> None:
    """Show and settle contradictions, or only those of one memory."""
    only = current_memory().read(vault.get, item_id) if item_id else None
    if not _go_through_conflicts(only, keep, may_ask(False, as_json), as_json) and not as_json:
        terminal.say("No conflicts.")


def review_proposals(yes: bool, as_json: bool) -> int:
    """Returns how many there were."""
    memory, asking = current_memory(), may_ask(yes, as_json)
    waiting = memory.read(approval.waiting)
    if not yes and not asking:
        for proposal in waiting:
            _show_proposal(proposal, as_json)
        if waiting and not as_json:
            terminal.say("Nothing was kept yet. Run `docedit memory review` in a terminal, or with --yes to keep all.")
        return len(waiting)
    answer = "a" if yes else ""
    for proposal in waiting:
        if answer != "a":
            _show_proposal(proposal, as_json)
            answer = _choice(f"Save memory {memory.read(highest_number) + 1}? [y/n/a]", ("yes", "no", "all"))
        if answer == "n":
            memory.write(approval.reject, proposal.id)
        elif saved := memory.write(approval.approve, proposal.id):
            announce(saved, asking, as_json)
            if answer == "a" and proposal.withdrawn:
                warn(f"{_WITHDRAWN} To drop the fact: docedit memory forget {saved.item.id}")
    return len(waiting)


def offer(project: Path, ids: Collection[int]) -> None:
    """Put these proposals to the user, straight after the edit that noticed them."""
    memory = use_memory(project)
    # The edit is done, so Ctrl-C here is no failure.
    with suppress(click.Abort):
        for proposal in (proposal for proposal in memory.read(approval.waiting) if proposal.id in ids):
            terminal.say("")
            _show_proposal(proposal, as_json=False)
            answer = _choice("Remember this for other files? [y]es, [n]o or [l]ater:", ("yes", "no", "later"), "later")
            if answer == "n":
                memory.write(approval.reject, proposal.id)
            elif answer == "y" and (saved := memory.write(approval.approve, proposal.id)):
                announce(saved, asking=True, as_json=False)


def announce(saved: Saved, asking: bool, as_json: bool) -> None:
    item = saved.item
    if as_json:
        terminal.say_json(FactListing.of(item).model_dump())
    elif saved.is_new:
        terminal.say(f"Saved memory {item.id} under {item.category}: {one_line(item.text)}")
    else:
        terminal.say(f"Memory {item.id} already says so, and was reinforced: {one_line(item.text)}")
    if not as_json:
        _show_terms(item)
    follow_up(saved, asking, as_json)


def _show_terms(item: Item) -> None:
    for avoided, written in item.terms:
        terminal.say(f'  Edits and `docedit lint` check this: write "{written}", not "{avoided}".')


def follow_up(saved: Saved, asking: bool, as_json: bool) -> None:
    """Name what a fact that was just stored may repeat, and go through what it may contradict."""
    for other in () if as_json else saved.repeats:
        terminal.say(f"It may repeat memory {other.id}, and both are kept: {one_line(other.text)}")
    if saved.contradicts:
        _go_through_conflicts(saved.item, None, asking, as_json)


def _go_through_conflicts(only: Item | None, keep: Keep | None, asking: bool, as_json: bool) -> int:
    """Show each open conflict, and settle it if there is an answer. Returns how many there were."""

    def still_open() -> list[FactConflict]:
        found = current_memory().read(item_service.conflicts)
        return [conflict for conflict in found if not only or only.id in (conflict.old.id, conflict.new.id)]

    if not keep and not asking:
        listed = still_open()
        for conflict in listed:
            _put_conflict(conflict, None, False, as_json)
        if listed and not as_json:
            terminal.say("Both are recalled until you choose: docedit memory conflicts [ID] --keep new|both|old")
        return len(listed)
    seen: set[tuple[str, str]] = set()
    # Read afresh each time, since settling one conflict can end others.
    while left := [conflict for conflict in still_open() if (conflict.old.id, conflict.new.id) not in seen]:
        seen.add((left[0].old.id, left[0].new.id))
        _put_conflict(left[0], keep, asking, as_json)
    return len(seen)


def _put_conflict(conflict: FactConflict, keep: Keep | None, asking: bool, as_json: bool) -> None:
    if not as_json:
        _side_by_side(conflict)
    if asking and not keep:
        keep = _KEEP[_choice("Take the [n]ew, keep [b]oth, or keep the [o]ld?", tuple(_KEEP.values()))]
    settled = current_memory().write(item_service.settle, conflict.old.ref, conflict.new.ref, keep) if keep else None
    if as_json:
        old, new = FactListing.of(conflict.old).model_dump(), FactListing.of(conflict.new).model_dump()
        terminal.say_json({"type": "conflict", "old": old, "new": new, "kept": keep})
    elif settled and settled.superseded:
        loser = settled.superseded.id
        terminal.say(
            f"Memory {loser} is superseded, and stays on record. To bring it back: docedit memory restore {loser}"
        )
    elif settled:
        terminal.say("Kept both.")
    for line in settled.notes if settled else ():
        warn(line)


def _side_by_side(conflict: FactConflict) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cells(*texts: str) -> list[Text]:
        return [Text(terminal.safe(text)) for text in texts]

    table = Table()
    for heading in cells(f"Old: memory {conflict.old.id}", f"New: memory {conflict.new.id}"):
        table.add_column(heading, overflow="fold")
    table.add_row(*cells(*(one_line(item.text) for item in conflict)))
    table.add_row(*cells(*(f"{iso_time(item.stated)[:10]}, {item.source}, {item.confidence:.2f}" for item in conflict)))
    console = Console(color_system=None)
    with console.capture() as captured:
        console.print(table)
    terminal.say("These may contradict each other:\n", captured.get().rstrip("\n"))


def _show_proposal(proposal: ProposedFact, as_json: bool) -> None:
    item = proposal.item
    related = {"contradict": proposal.contradicts, "repeat": proposal.repeats}
    if as_json:
        ids = {f"may_{verb}": [other.id for other in others] for verb, others in related.items()}
        terminal.say_json(ClaimListing.of(item).model_dump() | ids | {"withdrawn": proposal.withdrawn})
        return
    window = [f"{word} {day}" for word, day in (("from", item.valid_from), ("until", item.valid_until)) if day]
    terminal.say(styled(item.text, bold=True))
    terminal.say(styled(f"  {', '.join([item.category, *item.tags, *window])}; {item.confidence:.2f} sure", dim=True))
    _show_terms(item)
    if item.source == AGENT:
        terminal.say(styled("  Proposed by a coding agent", dim=True))
    elif item.quote:
        terminal.say(styled(f'  You said: "{item.quote}"', dim=True))
    if proposal.withdrawn:
        terminal.say(styled(f"  {_WITHDRAWN}", fg="yellow"))
    for verb, others in related.items():
        for other in others:
            terminal.say(styled(f"  May {verb} memory {other.id}: {one_line(other.text)}", fg="yellow"))


def _choice(question: str, answers: tuple[str, ...], default: str | None = None) -> str:
    """The first letter of the answer given."""
    while True:
        typed = str(click.prompt(question, default, prompt_suffix=" ", show_default=False)).strip().lower()
        if any(typed in (answer, answer[0]) for answer in answers):
            return typed[0]
