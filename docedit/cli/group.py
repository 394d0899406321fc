"""The `docedit` command. Each subcommand's module is loaded only when it is used."""

import atexit
import gc
import os
import re
import signal
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from docedit.cli import terminal
from docedit.errors import DoceditError

# The headings of `--help`. Under each, its commands and the modules that hold them.
_SECTIONS = {
    "Everyday": {"process": "editing", "answer": "editing", "edit": "servers", "ask": "asking", "undo": "history"},
    "More ways to edit": {"watch": "editing", "prompt": "editing", "apply": "editing", "move": "moving"},
    "Markers and suggestions": dict.fromkeys(("markers", "clean", "suggestions", "accept", "reject"), "markup"),
    "Checks": {"lint": "checks", "audit": "asking", "links": "checks", "check": "checks"},
    "History and memory": dict.fromkeys(("log", "show", "redo", "prune"), "history") | {"memory": "memory"},
    "Editors and agents": {"lsp": "servers", "mcp": "servers", "hook": "servers", "setup": "setup"},
    "Configuration": {"config": "setup", "doctor": "setup", "completion": "setup"},
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}
_READ_NO_DOCUMENT = ("memory", "hook", "setup", "config", "doctor", "completion")
INTERRUPTED = 130
# Long enough that a command's first sentence is wrapped, not cut.
_LONGEST_SUMMARY = 120


class SectionedGroup(click.Group):
    """A group whose help lists its commands by task. `sections` gives the commands' names under each heading."""

    def __init__(self, sections: Mapping[str, Iterable[str]], **attributes: Any) -> None:
        super().__init__(**attributes)
        self._sections = sections

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in self._sections.values() for name in names]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for heading, names in self._sections.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [
                (name.ljust(width), command.get_short_help_str(_LONGEST_SUMMARY))
                for name, command in commands.items()
                if command and not command.hidden
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


class _Commands(SectionedGroup):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"docedit.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        # The filter recovers by itself, at a point where a failure still gives the text back.
        is_filter = args[:2] == ["process", "-"]
        if name not in _READ_NO_DOCUMENT and not is_filter and not ctx.resilient_parsing:
            from docedit.engine.workspace import recover

            # Any argument may be a path, as in `docs`, `--with=docs` and `page.md#heading`.
            named = (path for argument in arguments for path in (argument, *re.split("[=#]", argument, maxsplit=1)))
            recover(map(Path, filter(os.path.exists, {os.curdir, *named})))
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DoceditError as error:
            terminal.complain(str(error))
            sys.exit(error.exit_status)
        except (KeyboardInterrupt, click.Abort):
            terminal.complain("\nInterrupted. Each file is whole, old or new; `docedit log FILE` says which.")
            sys.exit(INTERRUPTED)


@click.group(cls=_Commands, sections=_SECTIONS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="docedit")
def docedit() -> None:
    """Carry out the instructions left in a Markdown file.

    Write a marker, /@puffin: like this @/, and run `docedit process FILE`.

    Exit status: 0 done, answered or nothing to do; 1 failed, with the file untouched; 2 wrong usage or settings;
    3 a question from the model awaits your answer.
    """


def main() -> None:
    # Searching freshly imported modules for garbage, on the way in and on the way out, is a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # httpx would load its own command line, and with it rich and pygments; pydantic would search for plugins.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    terminal.prepare()
    # Ending as Ctrl-C does lets a model's child process be stopped too.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    docedit(prog_name="docedit")
