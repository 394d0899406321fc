"""The command that prints a tier."""

from itertools import islice

import click

from docedit.cli import options, terminal
from docedit.cli.memory.common import project, warn
from docedit.cli.memory.deciding import may_ask
from docedit.errors import UsageError
from docedit.memory.tiers.loading import TIERS, read_tier, survey

_LINES_AT_ONCE = 1000


@click.command()
@click.argument("tier", type=click.Choice(TIERS, case_sensitive=False), default="small")
@options.yes
@options.as_json
def load(tier: str, yes: bool, as_json: bool) -> None:
    """Print a tier, after saying what it costs: small is the gist, medium the summaries, large the transcripts."""
    found = survey(project())
    for warning in found.warnings:
        warn(warning)
    tokens = found.manifest["tokens"][tier]
    cost = f"{tier}.md is about {tokens:,} tokens."
    if tier == "large" and not yes:
        instead = "`docedit memory search --deep WORDS` finds one thing in it."
        if not may_ask(yes, as_json):
            raise UsageError(f"{cost} To load it all, add --yes. {instead}")
        if not click.confirm(f"{cost} {instead} Load it all?"):
            return
    elif not as_json:
        terminal.say(cost, err=True)
    lines = read_tier(project(), tier)
    if as_json:
        terminal.say_json({"tier": tier, "tokens": tokens, "manifest": found.manifest, "text": "".join(lines)})
        return
    while text := "".join(islice(lines, _LINES_AT_ONCE)):
        terminal.say(text.removesuffix("\n"))
    if found.reminder:
        terminal.say(found.reminder, err=True)
