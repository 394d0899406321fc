"""Commands, and sequences of them, that sessions share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from docedit.memory.patterns.model import KINDS, Pattern, Sighting, counted
from docedit.memory.secrets import HIDDEN
from docedit.memory.sessions.model import SessionRecord
from docedit.text.regex import lazy_regex

_LONGEST_COMMAND = 200
_LONGEST_SEQUENCE = 5
_ARROW = " → "
_HERE_DOCUMENT = lazy_regex(r"""<<-?\s*['"]?(\w+)['"]?(?:.*?^\s*\1$|.*)""", re.DOTALL | re.MULTILINE)
# A command, with the operator before it.
_COMMAND = lazy_regex(r"""([;&|\n]*)((?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|>&|&>|[^;&|\n])+)""", re.DOTALL)
_DECORATION = lazy_regex(r"^(?:[({]\s*|(?:do|then|else|time|sudo|timeout \S+|\w+=\S*)\s+)+|\s(?:\d?>|&>|#).*")
_LOOKING_AROUND = """
[ [[ awk basename case cat cd chmod clear cp cut date df diff dirname done du echo else env esac exit export false fd
fi file find for grep head history if jq kill less ln ls lsof man mkdir more mv open pkill popd printf ps pushd pwd rg
rm rmdir sed set sleep sort source stat tail tee test touch tr tree true type uname uniq unset wait wc which while
whoami xargs
"""
_TRIVIAL_PROGRAMS = frozenset(_LOOKING_AROUND.split())
_TRIVIAL = lazy_regex(
    r"\W*$|[#.] |docedit memory |(?:python[\d.]*|node)(?: -[ce]? .*| -)?$|.* --(?:version|help)$"
    r"|\S+(?: \w+)? (?:checks|describe|diff|info|list|logs|ls|ps|show|status|view)(?: |$)|kubectl get "
)
# The program and its subcommands. With one that runs or fetches anything, the first argument says what it does.
_JOB = lazy_regex(
    r"(?:(?:\S*/)?(?:python[\d.]*|node|ruby|(?:ba|z)?sh|curl|wget|ssh)(?: -\S+)* \S+|\S+)(?: [A-Za-z][\w:-]*(?= |$))*"
)
_GIT = lazy_regex(r"git(?: -[Cc] \S+| --[\w-]+)* ([\w-]+)")
# Everyone commits. It only says something as a step among others.
_GIT_STEPS = ("commit", "push", "pull", "merge", "rebase", "tag")


class _Step(NamedTuple):
    # The usual form of the command, or its start where the arguments vary.
    name: str
    command: str


def repeated_commands(sessions: Sequence[SessionRecord]) -> list[Pattern]:
    seen = (
        (f"`{name}`", Sighting(session, command))
        for session, taken in _steps(sessions).items()
        for name, command in taken
        if not _GIT.match(command)
    )
    return counted("command", seen)


def repeated_sequences(sessions: Sequence[SessionRecord]) -> list[Pattern]:
    """Only the longest of those that the same sessions share, and a cycle only once."""
    found = counted("sequence", (seen for session, taken in _steps(sessions).items() for seen in _runs(session, taken)))
    kept: list[Pattern] = []
    for pattern in sorted(found, key=lambda found: (-len(found.sightings), -len(jobs_of(found))))[:200]:
        jobs, seen_in = jobs_of(pattern), set(pattern.sessions)
        if not any(jobs <= jobs_of(longer) and seen_in <= set(longer.sessions) for longer in kept):
            kept.append(pattern)
    return kept


def jobs_of(pattern: Pattern) -> set[str]:
    """What it runs, whatever the order and the arguments."""
    return {_job(step.strip("`")) for step in pattern.subject.split(_ARROW)}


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


def _job(command: str) -> str:
    """The command without its arguments."""
    return found[0] if (found := _JOB.match(command)) else command


def _steps(sessions: Sequence[SessionRecord]) -> dict[str, list[_Step]]:
    """Each session's commands in order. One that was run again at once counts once."""
    ran = {
        session.id: [step for action in session.actions if action.kind == "command" for step in steps_in(action.target)]
        for session in sessions
    }
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for commands in ran.values():
        for command in dict.fromkeys(commands):
            forms[_job(command)][command] += 1

    def name(command: str) -> str:
        usual, count = forms[_job(command)].most_common(1)[0]
        return usual if count >= KINDS["command"].least_sessions or usual == _job(usual) else f"{_job(command)} …"

    return {
        session: [_Step(named, next(same)) for named, same in groupby(commands, name)]
        for session, commands in ran.items()
    }


def _runs(session: str, taken: list[_Step]) -> Iterator[tuple[str, Sighting]]:
    for start in range(len(taken)):
        for end in range(start + 2, min(start + _LONGEST_SEQUENCE, len(taken)) + 1):
            names, commands = zip(*taken[start:end], strict=True)
            if len(set(names)) == len(names) and not all(map(_GIT.match, names)):
                yield _ARROW.join(f"`{name}`" for name in names), Sighting(session, _ARROW.join(commands))
