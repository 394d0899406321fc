"""Puts proposals, conflicts and patterns to the user."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.memory.console import MemoryConsole, warn
from docedit.cli.terminal import styled
from docedit.errors import UsageError
from docedit.memory.items import service, vault
from docedit.memory.items.conflicts import FactConflict, Keep
from docedit.memory.items.files import highest_number
from docedit.memory.items.model import AGENT, Item, iso_time
from docedit.memory.learn import approval
from docedit.memory.listings import ClaimListing, FactListing, PatternListing
from docedit.memory.patterns import service as pattern_service
from docedit.memory.patterns.model import WINDOW, Pattern, Status
from docedit.text.words import one_line

_KEEP: dict[str, Keep] = {"n": "new", "b": "both", "o": "old"}
_WITHDRAWN = "You undid or rejected the edit in which you said this."
_ANSWERS = "y applies all, n dismisses them for now, skip asks next time, 1,3 applies those, d2 dismisses one for good"
_HOW_TO_ANSWER = f"Answer with `docedit memory patterns --answer ANSWER`: {_ANSWERS}."
keep_all = click.option("-y", "--yes", is_flag=True, help="Keep every proposal without asking.")


# Proposals


@click.command()
@keep_all
@options.as_json
def review(yes: bool, as_json: bool) -> None:
    """Approve or reject the waiting proposals."""
    console = MemoryConsole(as_json, yes)
    if review_proposals(console, yes):
        console.encode_for_recall()
    else:
        console.say("No proposal is waiting.")


def review_proposals(console: MemoryConsole, yes: bool) -> int:
    """Returns how many there were."""
    memory = console.memory
    waiting = memory.read(approval.waiting)
    answer = "a" if yes else ""
    for proposal in waiting:
        if answer != "a":
            _show_proposal(console, proposal)
        if answer != "a" and console.may_ask:
            answer = _choice(f"Save memory {memory.read(highest_number) + 1}? [y/n/a]", ("yes", "no", "all"))
        _decide_on_proposal(console, proposal, answer)
    if waiting and not answer:
        console.say("Nothing was kept yet. Run `docedit memory review` in a terminal, or with --yes to keep all.")
    return len(waiting)


def offer(project: Path, ids: Collection[int]) -> None:
    """Put these proposals to the user, straight after the edit that noticed them."""
    console = MemoryConsole(project=project)
    # The edit is done, so Ctrl-C here is no failure.
    with suppress(click.Abort):
        for proposal in (proposal for proposal in console.memory.read(approval.waiting) if proposal.id in ids):
            console.say("")
            _show_proposal(console, proposal)
            answer = _choice("Remember this for other files? [y]es, [n]o or [l]ater:", ("yes", "no", "later"), "later")
            _decide_on_proposal(console, proposal, answer)


def announce(console: MemoryConsole, saved: service.Saved) -> None:
    item = saved.item
    if saved.is_new:
        console.show_fact(item, f"Saved memory {item.id} under {item.category}: {one_line(item.text)}")
    else:
        console.show_fact(item, f"Memory {item.id} already says so, and was reinforced: {one_line(item.text)}")
    _show_terms(console, item)
    follow_up(console, saved)


def follow_up(console: MemoryConsole, saved: service.Saved) -> None:
    """Name what a fact that was just stored may repeat, and go through what it may contradict."""
    for other in saved.repeats:
        console.say(f"It may repeat memory {other.id}, and both are kept: {one_line(other.text)}")
    if saved.contradicts:
        _go_through_conflicts(console, saved.item, None)


def _decide_on_proposal(console: MemoryConsole, proposal: approval.ProposedFact, answer: str) -> None:
    """With any answer but y, a for all, and n, it goes on waiting."""
    if answer == "n":
        console.memory.write(approval.reject, proposal.id)
    elif answer in ("y", "a") and (saved := console.memory.write(approval.approve, proposal.id)):
        announce(console, saved)
        if answer == "a" and proposal.withdrawn:
            warn(f"{_WITHDRAWN} To drop the fact: docedit memory forget {saved.item.id}")


def _show_proposal(console: MemoryConsole, proposal: approval.ProposedFact) -> None:
    item = proposal.item
    related = {"contradict": proposal.contradicts, "repeat": proposal.repeats}
    ids = {f"may_{verb}": [other.id for other in others] for verb, others in related.items()}
    data = ClaimListing.of(item).model_dump() | ids | {"withdrawn": proposal.withdrawn}
    console.show(data, styled(item.text, bold=True))
    window = [f"{word} {day}" for word, day in (("from", item.valid_from), ("until", item.valid_until)) if day]
    console.say(styled(f"  {', '.join([item.category, *item.tags, *window])}; {item.confidence:.2f} sure", dim=True))
    _show_terms(console, item)
    if item.source == AGENT:
        console.say(styled("  Proposed by a coding agent", dim=True))
    elif item.quote:
        console.say(styled(f'  You said: "{item.quote}"', dim=True))
    if proposal.withdrawn:
        console.say(styled(f"  {_WITHDRAWN}", fg="yellow"))
    for verb, others in related.items():
        for other in others:
            console.say(styled(f"  May {verb} memory {other.id}: {one_line(other.text)}", fg="yellow"))


def _show_terms(console: MemoryConsole, item: Item) -> None:
    for avoided, written in item.terms:
        console.say(f'  Edits and `docedit lint` check this: write "{written}", not "{avoided}".')


def _choice(question: str, answers: tuple[str, ...], default: str | None = None) -> str:
    """The first letter of the answer given."""
    while True:
        typed = str(click.prompt(question, default, prompt_suffix=" ", show_default=False)).strip().lower()
        if any(typed in (answer, answer[0]) for answer in answers):
            return typed[0]


# Conflicts


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.option("--keep", type=click.Choice(["new", "both", "old"]), help="Settle them this way without asking.")
@options.as_json
def conflicts(item_id: str | None, keep: Keep | None, as_json: bool) -> None:
    """Show and settle contradictions, or only those of one memory."""
    console = MemoryConsole(as_json)
    if not _go_through_conflicts(console, console.memory.read(vault.get, item_id) if item_id else None, keep):
        console.say("No conflicts.")


def _go_through_conflicts(console: MemoryConsole, only: Item | None, keep: Keep | None) -> int:
    """Show each open conflict, and settle it if there is an answer. Returns how many there were."""

    def still_open() -> list[FactConflict]:
        found = console.memory.read(service.conflicts)
        return [conflict for conflict in found if not only or only.id in (conflict.old.id, conflict.new.id)]

    if not keep and not console.may_ask:
        listed = still_open()
        for conflict in listed:
            _put_conflict(console, conflict, None)
        if listed:
            console.say("Both are recalled until you choose: docedit memory conflicts [ID] --keep new|both|old")
        return len(listed)
    seen: set[tuple[str, str]] = set()
    # Read afresh each time, since settling one conflict can end others.
    while left := [conflict for conflict in still_open() if (conflict.old.id, conflict.new.id) not in seen]:
        seen.add((left[0].old.id, left[0].new.id))
        _put_conflict(console, left[0], keep)
    return len(seen)


def _put_conflict(console: MemoryConsole, conflict: FactConflict, keep: Keep | None) -> None:
    if not console.as_json:
        _side_by_side(conflict)
    if console.may_ask and not keep:
        keep = _KEEP[_choice("Take the [n]ew, keep [b]oth, or keep the [o]ld?", tuple(_KEEP.values()))]
    settled = console.memory.write(service.settle, conflict.old.ref, conflict.new.ref, keep) if keep else None
    old, new = (FactListing.of(item).model_dump() for item in conflict)
    console.show({"type": "conflict", "old": old, "new": new, "kept": keep})
    if settled and (loser := settled.superseded):
        advice = f"To bring it back: docedit memory restore {loser}"
        console.say(f"Memory {loser} is superseded, and stays on record. {advice}")
        for note in settled.notes:
            warn(note)
    elif settled:
        console.say("Kept both.")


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


# Patterns


@click.command()
@click.option("--all", "settled", is_flag=True, help="Also those that were applied or dismissed.")
@click.option("--answer", help=f"Settle them: {_ANSWERS}.")
@click.option("--restore", type=int, metavar="ID", help="Take back a dismissal. --all shows the ids.")
@options.as_json
def patterns(settled: bool, answer: str | None, restore: int | None, as_json: bool) -> None:
    """List what keeps coming back in the last ten sessions. No model is called."""
    console = MemoryConsole(as_json, yes=True)
    if restore is not None:
        if answer is not None:
            raise UsageError("--restore changes the numbers. Give --answer in a second command.")
        restored = console.memory.write(pattern_service.restore, restore)
        terminal.say(f"No longer dismissed: {_headline(restored)}", err=as_json)
    waiting = console.memory.read(pattern_service.pending)
    if answer is not None:
        _settle_patterns(console, waiting, pattern_service.verdicts_in(answer, len(waiting)))
        console.encode_for_recall()
        return
    _list_patterns(console, waiting)
    console.say(_HOW_TO_ANSWER if waiting else f"No new pattern in the last {WINDOW} sessions.")
    for pattern in console.memory.read(pattern_service.settled) if settled else ():
        note = styled(f"(memory {pattern.memory})" if pattern.memory else f"(--restore {pattern.id})", dim=True)
        _show_pattern(console, pattern, None, f"{pattern.status.capitalize()}: {_headline(pattern)}  ", note)


def offer_patterns(console: MemoryConsole) -> None:
    if not (waiting := console.memory.read(pattern_service.pending)):
        return
    _list_patterns(console, waiting)
    if not console.may_ask:
        console.say(_HOW_TO_ANSWER)
        return
    console.say(styled(f"{_ANSWERS}.", dim=True))
    while True:
        try:
            answer = click.prompt("Apply? (y/n/skip/1,3/d2)", prompt_suffix=" ")
            verdicts = pattern_service.verdicts_in(answer, len(waiting))
            break
        except UsageError as error:
            terminal.complain(str(error))
    _settle_patterns(console, waiting, verdicts)


def _headline(pattern: Pattern) -> str:
    return f"[{pattern.kind}] {one_line(pattern.subject)} ({len(pattern.sightings)} sessions)"


def _show_pattern(console: MemoryConsole, pattern: Pattern, number: int | None, *pieces: str) -> None:
    console.show(PatternListing.of(pattern).model_dump() | {"number": number}, *pieces)


def _list_patterns(console: MemoryConsole, waiting: Sequence[Pattern]) -> None:
    if waiting:
        console.say(styled(f"Patterns Detected: {len(waiting)} new", bold=True))
    for number, pattern in enumerate(waiting, 1):
        _show_pattern(console, pattern, number, f"  {number}. {_headline(pattern)} → {pattern.offer}")
        if pattern.item.text != pattern.subject:
            console.say(f"     It would be kept as: {one_line(pattern.item.text)}")
        console.say(styled(f"     Seen in {one_line(', '.join(pattern.sessions))}", dim=True))


def _settle_patterns(console: MemoryConsole, waiting: Sequence[Pattern], verdicts: dict[int, Status]) -> None:
    for number, status in sorted(verdicts.items()):
        pattern = waiting[number - 1]
        if saved := console.memory.write(pattern_service.decide, pattern, status):
            announce(console, saved)
        else:
            news = f"Dismissed {'for good' if status == 'dismissed' else 'for now'}: {_headline(pattern)}"
            _show_pattern(console, pattern._replace(status=status), number, news)
    if left := len(waiting) - len(verdicts):
        console.say(f"{terminal.plural(left, 'pattern')} left for next time.")
    elif not waiting:
        console.say("No pattern is waiting.")
