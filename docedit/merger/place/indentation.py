"""New lines for a quote that left out the real text's indent."""

import re

from docedit.merger.locate.locator import Match
from docedit.merger.problems import Refusal
from docedit.text.changeset import ChangeSet, Edit
from docedit.text.regex import lazy_regex
from docedit.text.source import line_start
from docedit.text.words import WORD

_BLOCK_START = lazy_regex(r"(?:[-+*#]+|\d+[.)]) ")


def indented(text: str, match: Match, edits: list[Edit]) -> list[Edit]:
    """A quote that drops one indent or quote prefix from every line has dropped it from its new lines too."""
    dropped = _dropped_indent(text, match) if match.step != "exact" else ""
    return [_with_indent(match, edit, dropped) for edit in edits] if dropped else edits


def _dropped_indent(text: str, match: Match) -> str:
    quoted = _indents(match.reading.find)
    real = _indents(text[line_start(text, match.span.start) : match.span.end])
    dropped = real[-1].removesuffix(quoted[-1]) if len(quoted) == len(real) > 1 else ""
    return dropped if [dropped + indent for indent in quoted] == real else ""


def _indents(text: str) -> list[str]:
    return [line[: -len(line.lstrip("> \t"))] for line in text.split("\n") if WORD.search(line)]


def _with_indent(match: Match, edit: Edit, dropped: str) -> Edit:
    find, adds = match.reading.find, edit.start == edit.end
    # Where the edit splits a line, the rest of that line needs the indent too.
    rest = "" if find[edit.end - 1 : edit.end] in ("", "\n") else find[edit.end : edit.end + 1]
    starts = [feed.end() for feed in re.finditer("\n(?=.)", edit.text + rest)]
    if adds and not rest and edit.text.endswith("\n") and edit.text[0] != "\n":
        starts.append(0)
    if all(edit.text.startswith(dropped, start) for start in starts):
        return edit
    if adds and not (WORD.search(find, 0, edit.start) and WORD.search(find, edit.end)):
        # Beyond the quote's edge a new block may well be meant to stand further out.
        if "\n\n" in edit.text or _BLOCK_START.match(edit.text.lstrip("\n")):
            return edit
        raise Refusal("look-alike", "its quote leaves out the indent, so that of its new lines is unclear", match.span)
    return edit._replace(text=ChangeSet.of(edit.text, (Edit(at, at, dropped) for at in starts)).apply(edit.text))
