"""Commands about projects and their vaults."""

from pathlib import Path
from typing import Any

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import one_line, opened_store, project, warn
from docedit.cli.memory.deciding import go_through_conflicts, may_ask
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError, UsageError
from docedit.memory import catalog, keeping, vaults
from docedit.memory.capture import unsorted
from docedit.memory.facts import item_data
from docedit.memory.projects import enrol, known_projects, project_at
from docedit.memory.redaction import redact_own_keys
from docedit.memory.search import has_semantic_extra
from docedit.memory.status import status_of
from docedit.memory.store import has_memory, memory_folder
from docedit.memory.tiers.files import rounded
from docedit.project.folder import PROJECT_FOLDER, is_user_folder, real_path

_LONGEST_NAME = 80
_LONGEST_DESCRIPTION = 300


@click.command()
@click.option("--vault", help="Share promoted facts with the other projects of this vault. '' leaves the vault.")
@click.option("--name", help="What sessions call the project. The folder's name, unless given.")
@click.option("--description", help="A sentence for small.md. The README's first, unless given.")
@click.option("--keyword", "keywords", multiple=True, help="A word that marks its sessions on import. Repeatable.")
@options.as_json
def init(
    vault: str | None, name: str | None, description: str | None, keywords: tuple[str, ...], as_json: bool
) -> None:
    """Start a memory for this repository or folder, or change what it is called and where it belongs."""
    # A project further up that is no repository is more likely a neighbour than the one meant.
    folder = project() if (project() / ".git").exists() else real_path(Path.cwd())
    if is_user_folder(folder / PROJECT_FOLDER):
        raise UsageError(f"{folder / PROJECT_FOLDER} holds your own settings. Run this in a project's folder.")
    old = project_at(folder)
    new = old._replace(
        name=_given(name or "", "--name", _LONGEST_NAME) or old.name,
        vault=old.vault if vault is None else vault and vaults.vault_name(options.typed(vault)),
        keywords=tuple(filter(None, (_given(word, "--keyword", _LONGEST_NAME) for word in keywords))) or old.keywords,
        description=old.description
        if description is None
        else _given(description, "--description", _LONGEST_DESCRIPTION),
    )
    had_memory = has_memory(folder)
    enrol(new)
    with opened_store(folder, create=True) as store:
        fields = status_of(store)
    if as_json:
        terminal.say_json(fields)
        return
    where = f", in the vault {new.vault}" if new.vault else ""
    terminal.say(f"{'Kept' if had_memory else 'Started'} the memory of {new.name}{where}: {memory_folder(folder)}")
    if old.vault not in ("", new.vault):
        terminal.say(f"It has left the vault {old.vault}, whose facts no longer serve it.")


@click.command()
@click.argument("item_ids", metavar="ID...", nargs=-1, required=True)
@options.as_json
def promote(item_ids: tuple[str, ...], as_json: bool) -> None:
    """Copy memories to the project's vault, to serve all its projects."""
    if not (name := project_at(project()).vault):
        raise UsageError("This project is in no vault. Put it in one with: docedit memory init --vault NAME")
    with opened_store() as store:
        items = [catalog.one(store, item_id) for item_id in item_ids]
    for item in items:
        if not item.in_force:
            raise DoceditError(f"Memory {item.id} is {item.state}. Promote one that `docedit memory list` shows.")
    vault = vaults.made_vault(name)
    for item in items:
        with opened_store(vault, create=True) as store:
            # Its session, and what was said there, stay the project's own.
            kept = keeping.keep(store, item._replace(session="", quote="", conflicts_with=(), agrees_with=()))
        copy = vaults.shared(vault, kept.item)
        if as_json:
            terminal.say_json(item_data(copy))
        else:
            verb = "now serves" if kept.is_new else "already serves"
            terminal.say(f"Memory {item.id} {verb} the vault {name}, as {copy.id}: {one_line(copy.text)}")
        if kept.item.conflicts_with:
            go_through_conflicts(vault, kept.item, None, may_ask(False, as_json), as_json)


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Cover every project, vault by vault.")
@options.as_json
def status(everywhere: bool, as_json: bool) -> None:
    """Say what memory holds, and what waits for you."""
    if everywhere:
        _report_all(as_json)
        return
    with opened_store() as store:
        fields = status_of(store)
    if as_json:
        terminal.say_json(fields)
    else:
        _report(fields)


def _given(value: str, flag: str, most: int) -> str:
    if len(text := one_line(redact_own_keys(options.typed(value)))) > most:
        raise UsageError(f"{flag} takes up to {most} characters. Shorten it.")
    return text


def _report(fields: dict[str, Any]) -> None:
    way = "words and meaning" if has_semantic_extra() else "words"
    terminal.say(f"Memory is {'on' if fields['enabled'] else 'off'} in {project()}, and searched by {way}.")
    terminal.say(f"Memories: {fields['items']} in force, {fields['retired']} retired")
    for name, count in sorted(fields["categories"].items()):
        terminal.say(f"  {name}: {count}")
    if fields["vault"]:
        terminal.say(f"Vault: {fields['vault']}, with {plural(fields['vault_items'], 'shared fact')}")
    terminal.say(f"Sessions: {fields['sessions']}")
    if has_memory(project()):
        terminal.say("Tokens: ", " | ".join(f"{name} {rounded(cost)}" for name, cost in fields["tokens"].items()))
    for label, value, command in (
        ("Sessions waiting", fields["inbox"], "save"),
        ("Sessions of no clear project", fields["unsorted"], "sort"),
        ("Proposals waiting", fields["proposals"], "review"),
        ("Patterns waiting", fields["patterns"], "patterns"),
        ("Conflicts", fields["conflicts"], "conflicts"),
        ("Upkeep due", ", ".join(fields["upkeep_due"]), "save"),
    ):
        if value:
            terminal.say(f"{label}: {value}. Run: docedit memory {command}")


def _report_all(as_json: bool) -> None:
    """One project that cannot be read does not hide the others."""
    projects = {one.path: one for one in (*known_projects(), project_at(project())) if has_memory(one.path)}
    if not projects and not as_json:
        terminal.say("No project has a memory yet. Start one with: docedit memory init")
    if not as_json and (placeless := unsorted.count()):
        terminal.say(f"Sessions of no clear project: {placeless}. Run: docedit memory sort")
    vault = None
    for one in sorted(projects.values(), key=lambda one: (not one.vault, one.vault, one.name)):
        try:
            with opened_store(one.path) as store:
                fields = status_of(store)
        except DoceditError as error:
            warn(f"Skipped {one.name}. {error}")
            continue
        if as_json:
            terminal.say_json(fields)
            continue
        if one.vault != vault:
            vault = one.vault
            title = f"Vault {vault}: {plural(fields['vault_items'], 'shared fact')}" if vault else "In no vault"
            terminal.say(styled(title, bold=True))
        counts = f"{plural(fields['items'], 'fact')}, {plural(fields['sessions'], 'session')}"
        waiting = f", {fields['inbox']:,} waiting" if fields["inbox"] else ""
        terminal.say(
            f"  {one.name}: {counts}{waiting}{', switched off' * (not fields['enabled'])}  ",
            styled(str(one.path), dim=True),
        )
