"""Keeps the author's markup and layout through a rewrite, and undoes mistakes that have one right repair."""

import re
from itertools import count

from docedit.harness.small.assignment import Declined
from docedit.harness.small.terms import terms
from docedit.markdown.inline import syntax_in
from docedit.markdown.patterns import (
    BOLD,
    FENCED,
    INLINE_ADDRESS,
    INLINE_CODE,
    INLINE_LINK,
    SOFT_BREAK,
    WIKILINK_WITH_WORDS,
    level_and_title,
)
from docedit.markdown.prefixes import without_prefix
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.diff import hunks

# A shorter one is copied safely, and helps the model to understand its sentence. So does inline code.
_LEAST_LENGTH = 16
_TOKEN = re.compile(r"\{\d+\}")
_PIECE = re.compile(r"[ \t]*\n[ \t>]*|[ \t]+|[^\s|]+|\|")
_MARKED_UP = re.compile("|".join(marked.pattern for marked in (INLINE_LINK, BOLD, INLINE_CODE)))


class Masked:
    """Hides addresses, tags, templates and formulas behind short tokens, so that the model cannot garble them."""

    def __init__(self, text: str, mdx: bool = False, is_wrapped: bool = False) -> None:
        """Text that `is_wrapped` is also put on one line."""
        self._hidden: dict[str, str] = {}
        self._wikilinks: dict[str, str] = {}
        tokens = (token for number in count(1) if (token := f"{{{number}}}") not in text)
        edits = []
        for (start, end), kind in syntax_in(text, mdx):
            is_link = text.startswith("](", start)
            # A wikilink with words of its own is shown as an ordinary link, which the model knows better.
            if kind == "addresses" and (wikilink := WIKILINK_WITH_WORDS.match(text, start)):
                edits.append(Edit(*wikilink.span(), f"[{wikilink['words']}]({(token := next(tokens))})"))
                self._wikilinks[token] = wikilink["page"]
                continue
            if edits and start < edits[-1].end:
                continue
            span = Span(start + 2 * is_link, end)
            if kind != "code" and (is_link or end - start >= _LEAST_LENGTH):
                edits.append(Edit(*span, next(tokens)))
                self._hidden[edits[-1].text] = span.of(text)
        hiding = ChangeSet.of(text, edits)
        masked = hiding.apply(text)
        joins = (Edit(*found.span(), " ") for found in SOFT_BREAK.finditer(masked) if is_wrapped)
        changes = hiding.compose(ChangeSet.of(masked, joins))
        self.text, self._back = changes.apply(text), changes.invert(text)

    def original(self, span: Span) -> Span:
        start = self._back.map_position(span.start, "after")
        return Span(start, max(start, self._back.map_position(span.end, "before")))

    def restore(self, rewritten: str) -> str:
        for token, hidden in self._hidden.items():
            if token not in rewritten:
                raise Declined(f"The model lost {hidden}.", missing=token)
        if set(_TOKEN.findall(rewritten)) - set(_TOKEN.findall(self.text)):
            raise Declined("The model made up a link.")
        for token, page in self._wikilinks.items():
            link = re.search(rf"\[([^\[\]]*)\]\({re.escape(token)}\)", rewritten)
            if link is None:
                raise Declined(f"The model lost the link to {page}.", missing=token)
            rewritten = f"{rewritten[: link.start()]}[[{page}|{link[1]}]]{rewritten[link.end() :]}"
        return _TOKEN.sub(lambda token: self._hidden.get(token[0], token[0]), rewritten)


def unwrapped(reply: str) -> str:
    fenced = FENCED.fullmatch(reply)
    return (fenced["body"] if fenced else reply).strip("\n").rstrip()


def without_echo(old: str, new: str) -> str:
    """The model may copy the passage first, and then write it again with the edit."""
    rest = new.removeprefix(f"{old}\n\n")
    return rest if len(terms(rest) & terms(old)) * 2 >= len(terms(old)) else new


def without_new_bold(old: str, new: str) -> str:
    return new if "**" in old else BOLD.sub(r"\1", new)


def on_one_line(paragraph: str) -> str:
    return SOFT_BREAK.sub(" ", paragraph)


def with_level_of(heading: str, new: str) -> str:
    level, _ = level_and_title(heading)
    return f"{'#' * level} {level_and_title(new)[1]}" if level and new else new


def with_markup_of(old: str, new: str) -> str:
    """Give bold, inline code and links back to words that survived without them."""
    for marked in _MARKED_UP.finditer(old):
        label = re.escape(marked[marked.lastgroup or 0])
        plain = re.compile(rf"\[{label}{INLINE_ADDRESS}|(?<![\w*`\[]){label}(?![\w*`\]])")
        if (
            marked[0] not in new
            and len(plain.findall(new)) == 1 == len(re.findall(label, old.replace(marked[0], "", 1))) + 1
        ):
            new = plain.sub(marked[0].replace("\\", r"\\"), new)
    return new


def with_layout_of(old: str, new: str) -> str:
    """Keep the author's line breaks, spacing and typographic quotes wherever the words around them stayed."""
    if old.startswith(">") and not new.startswith(">"):
        old = without_prefix(old[1:].removeprefix(" "), "> ")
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
