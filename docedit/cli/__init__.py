"""Private. The command line: it renders the engine's outcomes and holds no editing logic."""

from docedit.cli.group import main

__all__ = ["main"]
