"""Puts proposals and conflicts to the user."""

from pathlib import Path

import click

from docedit.cli import terminal
from docedit.cli.memory.common import one_line, opened_store, project
from docedit.cli.terminal import styled
from docedit.memory import keeping, proposals, vaults
from docedit.memory.conflicts import Conflict, Keep, open_conflicts, settle
from docedit.memory.facts import created, item_data, proposal_data
from docedit.memory.item import Item
from docedit.memory.shelf import next_number

_KEEP: dict[str, Keep] = {"n": "new", "b": "both", "o": "old"}


def may_ask(yes: bool, as_json: bool) -> bool:
    return terminal.is_interactive() and not yes and not as_json


def review_proposals(yes: bool, as_json: bool) -> int:
    """Returns how many there were."""
    asking = may_ask(yes, as_json)
    with opened_store() as store:
        waiting = proposals.waiting(store)
    if not yes and not asking:
        for item in waiting.values():
            _show_proposal(item, as_json)
        if waiting and not as_json:
            terminal.say("Nothing was kept yet. Run `docedit memory review` in a terminal, or with --yes to keep all.")
        return len(waiting)
    answer = "a" if yes else ""
    for place, item in waiting.items():
        if answer != "a":
            with opened_store() as store:
                number = next_number(store)
            _show_proposal(item, as_json)
            answer = _choice(f"Save memory {number}? [y/n/a]", ("yes", "no", "all"))
        with opened_store() as store:
            if answer == "n":
                keeping.reject(store, place)
                continue
            kept = keeping.approve(store, place)
        if kept:
            announce(kept, asking, as_json)
    return len(waiting)


def announce(kept: keeping.Kept, asking: bool, as_json: bool) -> None:
    item = kept.item
    if as_json:
        terminal.say_json(item_data(item))
    elif kept.is_new:
        terminal.say(f"Saved memory {item.id} under {item.category}: {one_line(item.text)}")
    else:
        terminal.say(f"Memory {item.id} already says so, and was reinforced: {one_line(item.text)}")
    if item.conflicts_with:
        go_through_conflicts(project(), item, None, asking, as_json)


def go_through_conflicts(holder: Path, only: Item | None, keep: Keep | None, asking: bool, as_json: bool) -> int:
    """Show each open conflict, and settle it if there is an answer. Returns how many there were."""
    seen: set[tuple[str, str]] = set()
    unsettled = False
    while True:
        # Read afresh, since settling one conflict can end others.
        with opened_store(holder) as store:
            left = [one for one in open_conflicts(store) if (one.old.file, one.new.file) not in seen]
        left = [one for one in left if not only or only.file in (one.old.file, one.new.file)]
        if not left:
            break
        for conflict in left[:1] if keep or asking else left:
            seen.add((conflict.old.file, conflict.new.file))
            unsettled |= not _put(holder, conflict, keep, asking, as_json)
    if unsettled and not as_json:
        terminal.say("Both are recalled until you choose: docedit memory conflicts [ID] --keep new|both|old")
    return len(seen)


def _put(holder: Path, stored: Conflict, keep: Keep | None, asking: bool, as_json: bool) -> bool:
    conflict = Conflict._make(vaults.shared(holder, item) for item in stored)
    if not as_json:
        _side_by_side(conflict)
    if asking and not keep:
        keep = _KEEP[_choice("Take the [n]ew, keep [b]oth, or keep the [o]ld?", tuple(_KEEP.values()))]
    if keep:
        with opened_store(holder) as store:
            settle(store, stored, keep)
    if as_json:
        old, new = map(item_data, conflict)
        terminal.say_json({"type": "conflict", "old": old, "new": new, "kept": keep})
    elif keep:
        loser = conflict.old if keep == "new" else conflict.new
        terminal.say("Kept both." if keep == "both" else f"Memory {loser.id} is superseded, and stays on record.")
    return bool(keep)


def _side_by_side(conflict: Conflict) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cells(*texts: str) -> list[Text]:
        return [Text(terminal.safe(text)) for text in texts]

    table = Table()
    for heading in cells(f"Old: memory {conflict.old.id}", f"New: memory {conflict.new.id}"):
        table.add_column(heading, overflow="fold")
    table.add_row(*cells(*(one_line(item.text) for item in conflict)))
    table.add_row(*cells(*(f"{created(item)[:10]}, {item.source}, {item.confidence:.2f}" for item in conflict)))
    console = Console(color_system=None)
    with console.capture() as captured:
        console.print(table)
    terminal.say("These may contradict each other:\n", captured.get().rstrip("\n"))


def _show_proposal(item: Item, as_json: bool) -> None:
    if as_json:
        terminal.say_json(proposal_data(item))
        return
    window = [f"{word} {day}" for word, day in (("from", item.valid_from), ("until", item.valid_until)) if day]
    terminal.say(styled(item.text, bold=True))
    terminal.say(styled(f"  {', '.join([item.category, *item.tags, *window])}; {item.confidence:.2f} sure", dim=True))
    origin = "Proposed by a coding agent" if item.source == proposals.AGENT else f'You said: "{item.quote}"'
    terminal.say(styled(f"  {origin}", dim=True))


def _choice(question: str, answers: tuple[str, ...]) -> str:
    """The first letter of the answer given."""
    while True:
        typed = str(click.prompt(question, prompt_suffix=" ")).strip().lower()
        if any(typed in (answer, answer[0]) for answer in answers):
            return typed[0]
