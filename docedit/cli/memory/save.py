"""The commands that learn from sessions and keep memory tidy."""

import sys
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import current_memory, encode_for_recall, may_ask, warn
from docedit.cli.memory.patterns import offer_patterns
from docedit.cli.memory.review import keep_all, review_proposals
from docedit.cli.progress import Display
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError, UsageError
from docedit.memory.importers.service import import_queued
from docedit.memory.items import upkeep
from docedit.memory.items.upkeep import DAYS_BETWEEN
from docedit.memory.learn.extractor import Extraction, plan_reading, read_sessions
from docedit.memory.projects import project_at
from docedit.memory.sessions.queries import count_unread
from docedit.memory.tiers.service import existing_snapshot
from docedit.memory.tiers.small import rounded
from docedit.models.base import Options
from docedit.models.choose import choose_model
from docedit.project.settings import Settings, load_settings


@click.command()
@options.model
@keep_all
@click.option("--retry", is_flag=True, help="Also send the sessions whose reply was cut off before.")
@options.as_json
def save(yes: bool, retry: bool, as_json: bool, **given: Any) -> None:
    """Have the model read the waiting sessions, review what it proposes, and offer the patterns found."""
    memory = current_memory()
    settings = load_settings(memory.project, options.flags(given))
    if not settings.memory:
        raise UsageError("Memory is switched off. `docedit config` shows where; set `memory = true` there.")
    try:
        import_queued()
    except DoceditError as error:
        warn(f"Not every queued transcript was imported. {error}")
    waiting, has_failed = memory.read(count_unread), False
    if waiting:
        has_failed = _read_sessions(settings, retry, may_ask(yes, as_json), as_json)
    elif not as_json:
        terminal.say("No session is waiting.")
    review_proposals(yes, as_json)
    _run_upkeep(None, dry_run=False, as_json=as_json)
    if memory.exists:
        if not as_json:
            _report_save(waiting)
        offer_patterns(may_ask(yes, as_json), as_json)
    encode_for_recall()
    if has_failed:
        sys.exit(1)


@click.command()
@click.argument("kind", type=click.Choice([*DAYS_BETWEEN, "full"]))
@click.option("--dry-run", is_flag=True, help="List the chores without doing them.")
@options.as_json
def maintain(kind: str, dry_run: bool, as_json: bool) -> None:
    """Merge, promote, compress, archive and re-index. Nothing is deleted."""
    chores = _run_upkeep(list(DAYS_BETWEEN) if kind == "full" else [kind], dry_run, as_json)
    if not chores and not as_json:
        terminal.say("Nothing to do.")
    if not dry_run:
        encode_for_recall()


def _read_sessions(settings: Settings, retry: bool, asking: bool, as_json: bool) -> bool:
    """Returns whether any reply was of no use."""
    memory = current_memory()
    model = choose_model(settings.model, Options.of(settings))
    plan = memory.read(plan_reading, model, settings, retry=retry)
    if plan.cut_off:
        warn(
            f"Passing over {plural(len(plan.cut_off), 'session')} whose reply this model cut off before. Raise the "
            "max_output_tokens setting, lower --think, or try another --model; --retry sends them as they are."
        )
    if not plan.sessions:
        return False
    sessions = plural(len(plan.conversations), "session")
    terminal.say(f"Sending {sessions} to {model.name}, in {plural(plan.calls, 'call')}.", err=as_json)
    if asking and plan.calls and not click.confirm("Go ahead?", default=True):
        terminal.say("Nothing was sent.")
        return False
    has_failed = False
    try:
        with Display() as display:
            for session, result in read_sessions(memory.project, plan, model, settings, display):
                display.clear()
                _report_session(session, result, as_json)
                has_failed |= bool(result.problem)
    finally:
        # The tiers are written once for all, also if a call fails.
        memory.refresh()
    return has_failed


def _report_session(session: str, result: Extraction, as_json: bool) -> None:
    usage = result.usage
    if as_json:
        tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
        outcome = {"proposals": result.proposed, "error": result.problem or None}
        terminal.say_json({"type": "session", "session": session, **tokens, **outcome})
    else:
        spent = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        if usage.estimated:
            spent = f"about {spent}"
        terminal.say(f"{session}: {plural(result.proposed, 'proposal')} ({spent})")
    if result.problem:
        warn(f"{session} still waits: {result.problem}. {result.advice}")
    elif result.shortened:
        warn(f"{session} is long, and only part of it was read. `docedit memory search --deep` covers all of it.")


def _report_save(were_waiting: int) -> None:
    memory = current_memory()
    history, manifest, _ = memory.read(existing_snapshot)
    read = max(0, were_waiting - history.total_waiting)
    terminal.say(styled(f"\nSAVE {'INCOMPLETE' if history.total_waiting else 'COMPLETE'}\n", bold=True))
    terminal.say("Projects Updated:")
    terminal.say(f"  ✓ {project_at(memory.project).name} ({plural(read, 'session')} processed)")
    for label, value in (
        ("Status", history.status),
        ("Topics", ", ".join(manifest["topics"]["recent"])),
        ("Tokens", " | ".join(f"{name}={rounded(cost)}" for name, cost in manifest["tokens"].items())),
    ):
        if value:
            terminal.say(f"    - {label}: {value}")
    terminal.say("")


def _run_upkeep(kinds: list[str] | None, dry_run: bool, as_json: bool) -> int:
    """With no `kinds`, what is due. Returns the number of chores."""
    memory = current_memory()
    chores = (memory.read if dry_run else memory.write)(upkeep.maintain, kinds, dry_run=dry_run)
    # Unasked, only what touches an item is worth a line.
    for chore in (chore for chore in chores if kinds or chore.id):
        if as_json:
            terminal.say_json({"type": "chore", "action": chore.action, "id": chore.id or None, "reason": chore.reason})
        else:
            what = f"memory {chore.id}: {chore.reason}" if chore.id else chore.reason
            terminal.say(f"{'Would' if dry_run else 'Upkeep:'} {chore.action} {what}.")
    return len(chores)
