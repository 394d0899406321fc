"""What coding agents did in several sessions: commands, sequences of them, and kinds of error that were fixed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from docedit.memory.patterns.model import KINDS, Pattern, Sighting, counted
from docedit.memory.secrets import HIDDEN
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import abridged
from docedit.text.regex import lazy_regex
from docedit.text.words import sentences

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
_LONGEST_QUOTE = 200
# A failed assertion only says that some test failed.
_NAMED = lazy_regex(r"\b(?!Assertion)(?:[A-Z]\w+(?:Error|Exception)|(?:TS|CS|E)\d{3,4}|E(?!RROR)[A-Z]{5,11})\b")
_DESCRIBED = lazy_regex(
    r"\bfix(?:ed|ing)?(?: (?:the|an?|this|that|these|those|another|same|all|some|two|more))*"
    r" ((?:(?!the |an? |this |that |these |those |and |it )[\w-]+ ){1,3}?)(?:error|bug|warning|exception|crash)",
    re.IGNORECASE,
)
_FIXING = lazy_regex(r"\b(?:fix(?:ed|ing)?|resolved?)\b", re.IGNORECASE)
_PARTICULARS = lazy_regex(r"""'[^']*'|"[^"]*"|`[^`]*`|\S*[/\\\d]\S*""")
_SAYS_LITTLE = lazy_regex(r"assert|exit (?:code|status)|\d+ (?:failed|error)|tests? failed|^failed\b", re.IGNORECASE)


class _Step(NamedTuple):
    # The usual form of the command, or its start where the arguments vary.
    name: str
    command: str


def repeated_actions(sessions: Sequence[SessionRecord]) -> list[Pattern]:
    fixes = (
        (subject, Sighting(session.id, abridged(quote, _LONGEST_QUOTE)))
        for session in sessions
        for subject, quote in (*_failed_commands(session), *_reported(session))
    )
    steps = _steps(sessions)
    commands = (
        (f"`{name}`", Sighting(session, command))
        for session, taken in steps.items()
        for name, command in taken
        if not _GIT.match(command)
    )
    return [*counted("fix", fixes), *_repeated_sequences(steps), *counted("command", commands)]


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


def _repeated_sequences(steps: dict[str, list[_Step]]) -> list[Pattern]:
    """Only the longest of those that the same sessions share, and a cycle only once."""
    found = counted("sequence", (seen for session, taken in steps.items() for seen in _runs(session, taken)))
    kept: list[Pattern] = []
    for pattern in sorted(found, key=lambda found: (-len(found.sightings), -len(jobs_of(found))))[:200]:
        jobs, seen_in = jobs_of(pattern), set(pattern.sessions)
        if not any(jobs <= jobs_of(longer) and seen_in <= set(longer.sessions) for longer in kept):
            kept.append(pattern)
    return kept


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


def _failed_commands(session: SessionRecord) -> Iterator[tuple[str, str]]:
    """A failure counts as fixed if an edit followed, or the command later worked."""
    edited, worked = False, set()
    for action in reversed(session.actions):
        if not action.error:
            edited |= action.kind == "edit"
            worked.add(action.target)
        elif action.kind == "command" and (edited or action.target in worked):
            general = " ".join(_PARTICULARS.sub("…", action.error).split())
            if named := _NAMED.search(action.error):
                yield named[0], action.error
            elif len(general.split()) > 2 and any(steps_in(action.target)) and not _SAYS_LITTLE.search(action.error):
                yield f'"{abridged(general, _LONGEST_QUOTE)}"', action.error


def _reported(session: SessionRecord) -> Iterator[tuple[str, str]]:
    """Errors that somebody called fixed, or that the user brought and an edit followed."""
    last_edit = max((action.turn for action in session.actions if action.kind == "edit"), default=-1)
    for number, (speaker, text) in enumerate(session.turns):
        is_brought = speaker == USER and (number < last_edit or bool(_FIXING.search(text)))
        for sentence in sentences(text):
            if (named := _NAMED.search(sentence)) and (is_brought or _FIXING.search(sentence)):
                yield named[0], sentence
            elif not session.file and (described := _DESCRIBED.search(sentence)):
                yield f"{described[1].casefold()}errors", sentence
