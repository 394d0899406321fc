"""The commands that learn from sessions and keep memory tidy."""

import sys
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.memory.console import MemoryConsole, warn
from docedit.cli.memory.review import keep_all, offer_patterns, review_proposals
from docedit.cli.progress import Display
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError, UsageError
from docedit.memory import ProjectMemory
from docedit.memory.importers.service import import_queued
from docedit.memory.items import upkeep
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
    console = MemoryConsole(as_json, yes)
    settings = load_settings(console.memory.project, options.flags(given))
    if not settings.memory:
        raise UsageError("Memory is switched off. `docedit config` shows where; set `memory = true` there.")
    try:
        import_queued()
    except DoceditError as error:
        warn(f"Not every queued transcript was imported. {error}")
    if not (waiting := console.memory.read(count_unread)):
        console.say("No session is waiting.")
    has_failed = waiting and _read_sessions(console, settings, retry)
    review_proposals(console, yes)
    # Unasked, only what touches an item is worth a line.
    _report_chores(console, [chore for chore in console.memory.write(upkeep.maintain, None) if chore.id], "Upkeep:")
    if console.memory.exists:
        if not as_json:
            _report_save(console.memory, waiting)
        offer_patterns(console)
    console.encode_for_recall()
    if has_failed:
        sys.exit(1)


@click.command()
@click.argument("kind", type=click.Choice([*upkeep.DAYS_BETWEEN, "full"]))
@click.option("--dry-run", is_flag=True, help="List the chores without doing them.")
@options.as_json
def maintain(kind: str, dry_run: bool, as_json: bool) -> None:
    """Merge, promote, compress, archive and re-index. Nothing is deleted."""
    console = MemoryConsole(as_json)
    run = console.memory.read if dry_run else console.memory.write
    chores = run(upkeep.maintain, list(upkeep.DAYS_BETWEEN) if kind == "full" else [kind], dry_run=dry_run)
    _report_chores(console, chores, "Would" if dry_run else "Upkeep:")
    if not chores:
        console.say("Nothing to do.")
    if not dry_run:
        console.encode_for_recall()


def _read_sessions(console: MemoryConsole, settings: Settings, retry: bool) -> bool:
    """Returns whether any reply was of no use."""
    memory = console.memory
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
    terminal.say(f"Sending {sessions} to {model.name}, in {plural(plan.calls, 'call')}.", err=console.as_json)
    if console.may_ask and plan.calls and not click.confirm("Go ahead?", default=True):
        terminal.say("Nothing was sent.")
        return False
    has_failed = False
    try:
        with Display() as display:
            for session, result in read_sessions(memory.project, plan, model, settings, display):
                display.clear()
                _report_session(console, session, result)
                has_failed |= bool(result.problem)
    finally:
        # The tiers are written once for all, also if a call fails.
        memory.refresh()
    return has_failed


def _report_session(console: MemoryConsole, session: str, result: Extraction) -> None:
    usage = result.usage
    tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
    outcome = {"proposals": result.proposed, "error": result.problem or None}
    spent = f"{'about ' if usage.estimated else ''}{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    news = f"{session}: {plural(result.proposed, 'proposal')} ({spent})"
    console.show({"type": "session", "session": session, **tokens, **outcome}, news)
    if result.problem:
        warn(f"{session} still waits: {result.problem}. {result.advice}")
    elif result.shortened:
        warn(f"{session} is long, and only part of it was read. `docedit memory search --deep` covers all of it.")


def _report_chores(console: MemoryConsole, chores: list[upkeep.Chore], lead: str) -> None:
    for chore in chores:
        what = f"memory {chore.id}: {chore.reason}" if chore.id else chore.reason
        data = {"type": "chore", "action": chore.action, "id": chore.id or None, "reason": chore.reason}
        console.show(data, f"{lead} {chore.action} {what}.")


def _report_save(memory: ProjectMemory, were_waiting: int) -> None:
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
