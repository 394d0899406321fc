"""Undoing a small model's habits that have exactly one right repair."""

import re

from docedit.harness.small.terms import terms
from docedit.text.diff import hunks

_FENCED = re.compile(r"\s*(```+|~~~+)[^\n]*\n(.*?)\n?\1\s*", re.DOTALL)
# Not a hard break, which ends in two spaces or a backslash.
_SOFT_BREAK = re.compile(r"(?<!  )(?<!\\)\n[ \t>]*")
_HEADING_MARKS = re.compile(r"\A#+ +")
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
_PIECE = re.compile(r"[ \t]*\n[ \t>]*|[ \t]+|[^\s|]+|\|")
_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")
_DRESSED = re.compile(r"(?<!!)\[(?P<link>[^\]\n]+)\]\([^)\n]+\)|\*\*(?P<bold>[^*\n]+)\*\*|`(?P<code>[^`\n]+)`")


def unwrapped(reply: str) -> str:
    fenced = _FENCED.fullmatch(reply)
    return (fenced[2] if fenced else reply).strip("\n").rstrip()


def without_echo(old: str, new: str) -> str:
    """The model may copy the passage first, and then write it again with the edit."""
    rest = new.removeprefix(f"{old}\n\n")
    return rest if len(terms(rest) & terms(old)) * 2 >= len(terms(old)) else new


def without_new_bold(old: str, new: str) -> str:
    return new if "**" in old else _BOLD.sub(r"\1", new)


def on_one_line(paragraph: str) -> str:
    return _SOFT_BREAK.sub(" ", paragraph)


def with_level_of(heading: str, new: str) -> str:
    marks = _HEADING_MARKS.match(heading)
    return marks[0] + _HEADING_MARKS.sub("", new) if marks and new else new


def with_markup_of(old: str, new: str) -> str:
    """Give bold, inline code and links back to words that survived without them."""
    for dressed in _DRESSED.finditer(old):
        label = re.escape(dressed[dressed.lastgroup or 0])
        plain = re.compile(rf"\[{label}\]\([^)\n]*\)|(?<![\w*`\[]){label}(?![\w*`\]])")
        if (
            dressed[0] not in new
            and len(plain.findall(new)) == 1 == len(re.findall(label, old.replace(dressed[0], "", 1))) + 1
        ):
            new = plain.sub(dressed[0].replace("\\", r"\\"), new)
    return new


def with_layout_of(old: str, new: str) -> str:
    """Keep the author's line breaks, spacing and typographic quotes wherever the words around them stayed."""
    if old.startswith(">") and not new.startswith(">"):
        old = _QUOTE_MARK.sub("", old)
    ours, theirs = _PIECE.findall(old), _PIECE.findall(new)
    for hunk in reversed(hunks([_plain(piece) for piece in ours], [_plain(piece) for piece in theirs])):
        ours[hunk.old_start : hunk.old_end] = theirs[hunk.new_start : hunk.new_end]
    return "".join(ours)


def with_lines_of(old: str, new: str, is_table: bool) -> str:
    """Keep the author's blank lines, and the padding of every table row whose cells stayed."""
    ours, theirs = old.split("\n"), new.split("\n")
    keys = ([re.sub(r" +|(?<=-)-+" if is_table else r"\s+$", "", line) for line in lines] for lines in (ours, theirs))
    for hunk in reversed(hunks(*keys)):
        written = theirs[hunk.new_start : hunk.new_end]
        if "".join(ours[hunk.old_start : hunk.old_end] + written).strip():
            ours[hunk.old_start : hunk.old_end] = written
    return "\n".join(ours)


def _plain(piece: str) -> str:
    return piece.translate(str.maketrans("‘’“”", "''\"\"")) if piece.strip(" \t\n>") else " "
