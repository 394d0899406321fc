"""Commands about a project's memory as a whole, and its vault."""

import unicodedata
from itertools import islice
from pathlib import Path

import click

from docedit.cli import options, terminal
from docedit.cli.memory.console import MemoryConsole, warn
from docedit.cli.memory.review import follow_up
from docedit.cli.terminal import plural, styled
from docedit.errors import DoceditError, UsageError
from docedit.memory import ProjectMemory
from docedit.memory.importers.ledger import count_unsorted
from docedit.memory.items import service as item_service
from docedit.memory.items.model import slug
from docedit.memory.listings import MemoryStatus, status_of
from docedit.memory.projects import has_memory, known_projects, project_at, register
from docedit.memory.recall.search import has_semantic_extra
from docedit.memory.secrets import redact
from docedit.memory.tiers.service import existing_snapshot, read_tier
from docedit.memory.tiers.small import TIERS, rounded
from docedit.project.folder import PROJECT_FOLDER, find_project, is_user_folder, real_path
from docedit.text.words import one_line

_LONGEST_NAME = 80
_LONGEST_DESCRIPTION = 300
_LINES_AT_ONCE = 1000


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
    project = find_project(Path.cwd())
    folder = project if (project / ".git").exists() else real_path(Path.cwd())
    if is_user_folder(folder / PROJECT_FOLDER):
        raise UsageError(f"{folder / PROJECT_FOLDER} holds your own settings. Run this in a project's folder.")
    old = new = project_at(folder)
    if name := _given(name or "", "--name", _LONGEST_NAME):
        new = new._replace(name=name)
    if vault is not None:
        new = new._replace(vault=vault and _vault_name(options.typed(vault)))
    if words := tuple(filter(None, (_given(word, "--keyword", _LONGEST_NAME) for word in keywords))):
        new = new._replace(keywords=words)
    if description is not None:
        new = new._replace(description=_given(description, "--description", _LONGEST_DESCRIPTION))
    console = MemoryConsole(as_json, project=folder)
    memory = console.memory
    had_memory = memory.exists
    register(new)
    memory.create(lambda store: None)
    if as_json:
        terminal.say_json(memory.read(status_of).model_dump())
        return
    where = f", in the vault {new.vault}" if new.vault else ""
    terminal.say(f"{'Kept' if had_memory else 'Started'} the memory of {new.name}{where}: {memory.folder}")
    if old.vault not in ("", new.vault):
        terminal.say(f"It has left the vault {old.vault}, whose facts no longer serve it.")


@click.command()
@click.argument("item_ids", metavar="ID...", nargs=-1, required=True)
@options.as_json
def promote(item_ids: tuple[str, ...], as_json: bool) -> None:
    """Copy memories to the project's vault, to serve all its projects."""
    console = MemoryConsole(as_json)
    for item, saved in console.memory.write(item_service.promote, item_ids):
        copy, verb = saved.item, "now serves" if saved.is_new else "already serves"
        console.show_fact(copy, f"Memory {item.id} {verb} the vault {copy.vault}, as {copy.id}: {one_line(copy.text)}")
        follow_up(console, saved)


@click.command()
@click.option("--all", "everywhere", is_flag=True, help="Cover every project, vault by vault.")
@options.as_json
def status(everywhere: bool, as_json: bool) -> None:
    """Say what memory holds, and what waits for you."""
    console = MemoryConsole(as_json)
    if everywhere:
        _report_all(console)
    else:
        _report(console, console.memory.read(status_of))


@click.command()
@click.argument("tier", type=click.Choice(TIERS, case_sensitive=False), default="small")
@options.yes
@options.as_json
def load(tier: str, yes: bool, as_json: bool) -> None:
    """Print a tier, after saying what it costs: small is the gist, medium the summaries, large the transcripts."""
    console = MemoryConsole(as_json, yes)
    history, manifest, _ = console.memory.read(existing_snapshot)
    tokens = manifest["tokens"][tier]
    cost = f"{tier}.md is about {tokens:,} tokens."
    if tier == "large" and not yes:
        instead = "`docedit memory search --deep WORDS` finds one thing in it."
        if not console.may_ask:
            raise UsageError(f"{cost} To load it all, add --yes. {instead}")
        if not click.confirm(f"{cost} {instead} Load it all?"):
            return
    else:
        console.say(cost, err=True)
    lines = console.memory.read(read_tier, tier)
    if as_json:
        terminal.say_json({"tier": tier, "tokens": tokens, "manifest": manifest, "text": "".join(lines)})
        return
    while text := "".join(islice(lines, _LINES_AT_ONCE)):
        terminal.say(text.removesuffix("\n"))
    if history.reminder:
        terminal.say(history.reminder, err=True)


def _vault_name(written: str) -> str:
    name = unicodedata.normalize("NFKC", written).casefold().strip()
    if not name or name != slug(name):
        raise UsageError(f"A vault's name is a few letters, digits and hyphens, unlike {written!r}. Try `work`.")
    return name


def _given(value: str, flag: str, most: int) -> str:
    if len(text := one_line(redact(options.typed(value)))) > most:
        raise UsageError(f"{flag} takes up to {most} characters. Shorten it.")
    return text


def _report(console: MemoryConsole, fields: MemoryStatus) -> None:
    console.show(fields.model_dump())
    way = "words and meaning" if has_semantic_extra() else "words"
    console.say(f"Memory is {'on' if fields.enabled else 'off'} in {fields.project}, and searched by {way}.")
    console.say(f"Memories: {fields.items} in force, {fields.retired} retired")
    for name, count in sorted(fields.categories.items()):
        console.say(f"  {name}: {count}")
    if fields.vault:
        console.say(f"Vault: {fields.vault}, with {plural(fields.vault_items, 'shared fact')}")
    console.say(f"Sessions: {fields.sessions}")
    if console.memory.exists:
        console.say("Tokens: ", " | ".join(f"{name} {rounded(cost)}" for name, cost in fields.tokens.items()))
    for label, value, command in (
        ("Sessions waiting", fields.inbox, "save"),
        ("Sessions of no clear project", fields.unsorted, "sort"),
        ("Proposals waiting", fields.proposals, "review"),
        ("Patterns waiting", fields.patterns, "patterns"),
        ("Conflicts", fields.conflicts, "conflicts"),
        ("Upkeep due", ", ".join(fields.upkeep_due), "save"),
    ):
        if value:
            console.say(f"{label}: {value}. Run: docedit memory {command}")


def _report_all(console: MemoryConsole) -> None:
    """One project that cannot be read does not hide the others."""
    listed = {project.path: project for project in (*known_projects(), project_at(console.memory.project))}
    projects = [project for project in listed.values() if has_memory(project.path)]
    if not projects:
        console.say("No project has a memory yet. Start one with: docedit memory init")
    if count := count_unsorted():
        console.say(f"Sessions of no clear project: {count}. Run: docedit memory sort")
    vault = None
    for project in sorted(projects, key=lambda project: (not project.vault, project.vault, project.name)):
        try:
            fields = ProjectMemory(project.path, warn).read(status_of)
        except DoceditError as error:
            warn(f"Skipped {project.name}. {error}")
            continue
        console.show(fields.model_dump())
        if project.vault != vault:
            vault = project.vault
            title = f"Vault {vault}: {plural(fields.vault_items, 'shared fact')}" if vault else "In no vault"
            console.say(styled(title, bold=True))
        counts = [plural(fields.items, "fact"), plural(fields.sessions, "session")]
        if fields.inbox:
            counts.append(f"{fields.inbox:,} waiting")
        if not fields.enabled:
            counts.append("switched off")
        console.say(f"  {project.name}: {', '.join(counts)}  ", styled(str(project.path), dim=True))
