"""Kinds of error that were fixed in several sessions."""

import re
from collections.abc import Iterator, Sequence

from docedit.memory.patterns.commands import steps_in
from docedit.memory.patterns.model import Pattern, Sighting, counted
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import abridged
from docedit.text.regex import lazy_regex
from docedit.text.words import sentences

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


def repeated_fixes(sessions: Sequence[SessionRecord]) -> list[Pattern]:
    seen = (
        (subject, Sighting(session.id, abridged(quote, _LONGEST_QUOTE)))
        for session in sessions
        for subject, quote in (*_failed_commands(session), *_reported(session))
    )
    return counted("fix", seen)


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
