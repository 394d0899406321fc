"""All output goes through here, so that text from documents and models stays text."""

import io
import json
import os
import sys
from collections.abc import Sequence
from typing import Any, TextIO

import click

from docedit.text.counting import plural as plural
from docedit.text.regex import lazy_regex

# Control characters, and those that reorder what is shown.
_UNSAFE = lazy_regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Styled(str):
    """Text that is already safe to print, and may hold docedit's own colours."""


def prepare() -> None:
    """Pipes and files get UTF-8 whatever the locale, and no character can fail a print."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def safe(text: str) -> str:
    if isinstance(text, Styled):
        return text
    return _UNSAFE.sub(lambda found: found.group().encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def styled(text: str, **style: Any) -> Styled:
    """The style is dropped again on printing, where colour is not wanted."""
    return Styled(click.style(safe(text), **style) if text else "")


def join(*pieces: str) -> Styled:
    return Styled("".join(map(safe, pieces)))


def has_colour(err: bool = False) -> bool:
    return _stream(err).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def is_interactive() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def say(*pieces: str, err: bool = False) -> None:
    _emit(join(*pieces), err)


def complain(message: str) -> None:
    say(styled(message, fg="red"), err=True)


def choose(actions: Sequence[str]) -> str:
    """Ask until one of the actions is typed, or its first letter. Yes stands for the first, and no for the second."""
    spellings = {"y": actions[0], "yes": actions[0], "n": actions[1], "no": actions[1]}
    spellings |= {word: action for action in actions for word in (action, action[0])}
    menu = ", ".join(f"[{action[0]}]{action[1:]}" for action in actions)
    while True:
        if action := spellings.get(click.prompt(menu).strip().lower()):
            return action


def say_json(value: object, err: bool = False) -> None:
    """One value on one line."""
    _emit(json.dumps(value), err)


def write_exactly(text: str) -> None:
    """A document or prompt for another program: byte for byte, unless a person is looking."""
    if sys.stdout.isatty():
        say(text.removesuffix("\n"))
    else:
        _emit(text.encode("utf-8", "replace"), err=False)


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _emit(message: str | bytes, err: bool) -> None:
    try:
        click.echo(message, nl=isinstance(message, str), err=err, color=has_colour(err))
    except OSError as error:
        # A closed pipe must not change the verdict on a file, now or when Python flushes at exit.
        silence(_stream(err))
        if isinstance(message, bytes) and not isinstance(error, BrokenPipeError):
            raise click.ClickException(f"Cannot write the output: {error.strerror}.") from error


def _stream(err: bool) -> TextIO:
    return sys.stderr if err else sys.stdout
