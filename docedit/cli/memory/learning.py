"""Commands that turn sessions into memories."""

import sys
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import encode_for_recall, located, opened_store, project, warn
from docedit.cli.memory.deciding import go_through_conflicts, may_ask, review_proposals
from docedit.cli.memory.maintaining import run_upkeep
from docedit.cli.memory.patterns import offer_patterns
from docedit.cli.progress import Display
from docedit.cli.terminal import styled
from docedit.errors import DoceditError, UsageError
from docedit.memory import vaults
from docedit.memory.capture.run import capture_queued
from docedit.memory.conflicts import Keep
from docedit.memory.conversations import conversations, latest_result
from docedit.memory.extractor import Extraction, extract
from docedit.memory.inbox import inbox
from docedit.memory.projects import enrol, project_at
from docedit.memory.store import has_memory
from docedit.memory.tiers.files import rounded
from docedit.memory.tiers.loading import survey
from docedit.memory.tiers.manifest import manifest_of
from docedit.models.base import Options
from docedit.models.choose import choose_model
from docedit.project.settings import Settings, load_settings

_keep_all = click.option("-y", "--yes", is_flag=True, help="Keep every proposal without asking.")


@click.command()
@options.model
@_keep_all
@options.as_json
def save(yes: bool, as_json: bool, **given: Any) -> None:
    """Have the model read the waiting sessions, review what it proposes, and offer the patterns found."""
    settings = load_settings(project(), options.flags(given))
    if not settings.memory:
        raise UsageError("Memory is switched off. `docedit config` shows where; set `memory = true` there.")
    try:
        capture_queued()
    except DoceditError as error:
        warn(f"Not every queued transcript was imported. {error}")
    with opened_store() as store:
        waiting = inbox(store)
    if not waiting and not as_json:
        terminal.say("No session is waiting.")
    try:
        all_read = _read(waiting, settings, as_json) if waiting else True
    except DoceditError:
        # The sessions that were read before the failure have left the inbox.
        survey(project())
        raise
    review_proposals(yes, as_json)
    run_upkeep(None, dry_run=False, as_json=as_json)
    if has_memory(project()):
        enrol(project_at(project()))
        if not as_json:
            _report_save(waiting, all_read)
        offer_patterns(may_ask(yes, as_json), as_json)
    encode_for_recall()
    if not all_read:
        sys.exit(1)


@click.command()
@_keep_all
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
    holder, only = located(item_id) if item_id else (None, None)
    holders = [holder] if holder else vaults.holders(project())
    found = sum(go_through_conflicts(one, only, keep, may_ask(False, as_json), as_json) for one in holders)
    if not found and not as_json:
        terminal.say("No conflicts.")


def _read(waiting: list[str], settings: Settings, as_json: bool) -> bool:
    model = choose_model(settings.model, Options(settings.think, settings.timeout, settings.max_output_tokens))
    if not as_json:
        terminal.say(f"Sending {terminal.plural(len(waiting), 'session')} to {model.name}.")
    all_read = True
    for session in waiting:
        with Display() as display:
            result = extract(project(), session, model, settings.memory_confidence, display)
        _report(session, result, as_json)
        all_read &= not result.problem
    return all_read


def _report_save(were_waiting: list[str], all_read: bool) -> None:
    with opened_store() as store:
        history = conversations(store)
        manifest = manifest_of(store, history)
    read = [one for one in history if not one.waiting and not set(one.parts).isdisjoint(were_waiting)]
    terminal.say(styled(f"\nSAVE {'COMPLETE' if all_read else 'INCOMPLETE'}\n", bold=True))
    terminal.say("Projects Updated:")
    terminal.say(f"  ✓ {project_at(project()).name} ({terminal.plural(len(read), 'session')} processed)")
    for label, value in (
        ("Status", latest_result(history)),
        ("Topics", ", ".join(manifest["topics"]["recent"])),
        ("Tokens", " | ".join(f"{name}={rounded(cost)}" for name, cost in manifest["tokens"].items())),
    ):
        if value:
            terminal.say(f"    - {label}: {value}")
    terminal.say("")


def _report(session: str, result: Extraction, as_json: bool) -> None:
    usage = result.usage
    if as_json:
        tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
        outcome = {"proposals": result.proposed, "error": result.problem or None}
        terminal.say_json({"type": "session", "session": session, **tokens, **outcome})
    else:
        spent = f"{'about ' * usage.estimated}{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        terminal.say(f"{session}: {terminal.plural(result.proposed, 'proposal')} ({spent})")
    if result.problem:
        warn(f"{session} still waits: {result.problem}. Run again, or try another --model.")
    elif result.shortened:
        warn(f"{session} is long, and only part of it was read. `docedit memory search --deep` covers all of it.")
