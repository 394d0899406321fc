"""Capturing sessions on a timer."""

import sys

import click

from docedit.cli.setup import consent_options, offer


@click.command()
@click.option(
    "--scheduler",
    type=click.Choice(["cron", "launchd"]),
    default="launchd" if sys.platform == "darwin" else "cron",
    help="By default launchd on macOS, and cron elsewhere.",
)
@consent_options
def schedule(scheduler: str, remove: bool, yes: bool) -> None:
    """Import new agent sessions every five minutes."""
    from docedit.agents.schedule import by_cron, by_launchd

    done = "The capture is no longer scheduled." if remove else "Sessions are now captured every five minutes."
    offer(by_cron if scheduler == "cron" else by_launchd, remove, yes, done)
