"""Commands, and sequences of them, that sessions share."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath

from docedit.memory.patterns.pattern import Pattern, Sighting, counted
from docedit.memory.redaction import HIDDEN
from docedit.memory.sessions import Session

_LONGEST_COMMAND = 200
_LONGEST_SEQUENCE = 5
_ARROW = " → "
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?(?:.*?^\s*\1$|.*)""", re.DOTALL | re.MULTILINE)
# A command, with the operator before it.
_COMMAND = re.compile(r"""([;&|\n]*)((?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|>&|&>|[^;&|\n])+)""", re.DOTALL)
_DECORATION = re.compile(r"^(?:[({]\s*|(?:do|then|else|time|sudo|timeout \S+|\w+=\S*)\s+)+|\s(?:\d?>|&>|#).*")
_LOOKING_AROUND = """
[ [[ awk basename case cat cd chmod clear cp cut date df diff dirname done du echo else env esac exit export false fd
fi file find for grep head history if jq kill less ln ls lsof man mkdir more mv open pkill popd printf ps pushd pwd rg
rm rmdir sed set sleep sort source stat tail tee test touch tr tree true type uname uniq unset wait wc which while
whoami xargs
"""
_TRIVIAL_PROGRAMS = frozenset(_LOOKING_AROUND.split())
_TRIVIAL = re.compile(r"\W*$|[#.] |docedit memory |(?:python[\d.]*|node)(?: -[ce]? .*| -)?$|.* --(?:version|help)$")
_GIT = re.compile(r"git(?: -[Cc] \S+| --[\w-]+)* ([\w-]+)")
# Everyone commits. It only says something as a step among others.
_GIT_STEPS = ("commit", "push", "pull", "merge", "rebase", "tag")


def repeated_commands(sessions: Sequence[Session]) -> list[Pattern]:
    seen = (
        (f"`{step}`", Sighting(session.id, step))
        for session in sessions
        for step in steps(session)
        if not _GIT.match(step)
    )
    return counted("command", seen)


def repeated_sequences(sessions: Sequence[Session]) -> list[Pattern]:
    """Only the longest of those that the same sessions share, and a cycle only once."""
    found = counted("sequence", (seen for session in sessions for seen in _runs(session)))
    kept: list[Pattern] = []
    for pattern in sorted(found, key=lambda one: (-len(one.sightings), -len(_steps_of(one))))[:200]:
        if not any(_steps_of(pattern) <= _steps_of(one) and set(pattern.sessions) <= set(one.sessions) for one in kept):
            kept.append(pattern)
    return kept


def steps(session: Session) -> list[str]:
    """The commands that did something, in order. One that was run again at once counts once."""
    lines = (action.target for action in session.actions if action.kind == "command")
    return [step for step, _ in groupby(step for line in lines for step in steps_in(line))]


def steps_in(line: str) -> Iterator[str]:
    for operator, written in _COMMAND.findall(_HERE_DOCUMENT.sub("", line).replace("\\\n", " ")):
        command = _DECORATION.sub("", " ".join(written.split()))
        if command.count(")") > command.count("("):
            command = command.removesuffix(")").strip()
        if git := _GIT.match(command):
            if git[1] in _GIT_STEPS:
                yield f"git {git[1]}"
        elif operator != "|" and not _is_trivial(command):
            yield command


def _is_trivial(command: str) -> bool:
    program = PurePosixPath(command.partition(" ")[0]).name
    unusable = HIDDEN in command or len(command) > _LONGEST_COMMAND
    return unusable or program in _TRIVIAL_PROGRAMS or program == "git" or bool(_TRIVIAL.match(command))


def _runs(session: Session) -> Iterator[tuple[str, Sighting]]:
    taken = steps(session)
    for start in range(len(taken)):
        for end in range(start + 2, min(start + _LONGEST_SEQUENCE, len(taken)) + 1):
            run = taken[start:end]
            if len(set(run)) == len(run) and not all(map(_GIT.match, run)):
                yield _ARROW.join(f"`{step}`" for step in run), Sighting(session.id, _ARROW.join(run))


def _steps_of(pattern: Pattern) -> set[str]:
    return set(pattern.subject.split(_ARROW))
