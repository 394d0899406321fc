"""Finds text that a program writes, by the comments around it or at the top of its file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import one_line

_LONGEST_NAME = 80
# How far into a file its notice may stand: front matter, a licence and a title may come first.
_FIRST_BLOCKS = 4

_COMMENT = lazy_regex(
    r"<!--(?:(?!<!--|-->)(?s:.))*+-->|\{/\*(?:(?!\{/\*|\*/\})(?s:.))*+\*/\}|^\[(?://|comment)\]: .*", re.MULTILINE
)
# Those that say what they are, and those of well-known tools. A list under a bare `<!-- toc -->` is often kept by hand.
_OPENS = lazy_regex(
    r"auto[-_ ]?gen|(?<![a-z])generated|do(?: not|n't) (?:edit|modify)|\[\[\[cog|doctoc|all-contributors|tf_docs"
    r"|terraform[-_ ]docs|automd:|start_section:|mdformat-toc|markdown-toc",
    re.IGNORECASE,
)
_STARTS, _ENDS = {"start", "begin", "beginning"}, {"end", "stop", "tocstop"}
_NO_NAME = {*_STARTS, *_ENDS, "of", "the", "this", "comment"}
_NOTICE = lazy_regex(
    r"\b(?:file|page|doc|document|readme)\b[^.]{0,40}?(?<!not )(?:\b|auto)generated|@generated"
    r"|^\W*(?:code |auto(?:matically)?[- ]?)?generated (?:file|page|by|from|with|using)\b",
    re.IGNORECASE,
)
_SAYS_GENERATED = lazy_regex("generated", re.IGNORECASE)
_FORBIDS = lazy_regex(r"(?:do not|don['’]t|never|not be) (?:\w+ )?(?:edit|modif|chang)|overwritten", re.IGNORECASE)
_ABOUT_A_PART = lazy_regex(r"\b(?:section|table|list|block|contents|following|parts?)\b", re.IGNORECASE)


class Generated(NamedTuple):
    span: Span
    # What says so: a comment, on one line, or a file.
    sign: str
    is_whole_file: bool = False

    def __str__(self) -> str:
        return f"a generated file (see {self.sign})" if self.is_whole_file else f"the generated text under {self.sign}"


def find_generated(structure: Structure) -> list[Generated]:
    """In order, and without overlap."""
    if not structure.markdown:
        return []
    pairs = list(_between_comments(structure))
    for start, notice in _notices(structure):
        if not any(pair.span.start <= start < pair.span.end for pair in pairs):
            # Past the end, so that nothing can be appended either.
            return [Generated(Span(-1, len(structure.text) + 1), _shortened(notice), is_whole_file=True)]
    return pairs


def warns_of_generation(comment: str) -> bool:
    """Whether it says that its file is generated, and not to be edited. It may be a comment in any language."""
    return "@generated" in comment or bool(_SAYS_GENERATED.search(comment) and _FORBIDS.search(comment))


def _between_comments(structure: Structure) -> Iterator[Generated]:
    """An opening comment without a closing one locks nothing."""
    opening: re.Match[str] | None = None
    for comment in _COMMENT.finditer(structure.text):
        is_closing = _is_closing(comment[0])
        if not (opening if is_closing else _OPENS.search(comment[0])) or structure.in_code(comment.start()):
            continue
        if not is_closing:
            # A "do not edit" right under an opening comment belongs to it.
            if not opening or _words(comment[0]) & _STARTS or "[[[" in comment[0] or not _words(opening[0]) & _STARTS:
                opening = comment
        elif opening and _closes(comment[0], opening[0]):
            # Cog's opening comment holds the program, which is the author's to edit.
            start = opening.end() - 1 if "[[[" in opening[0] else opening.start()
            yield Generated(Span(start, comment.end()), _shortened(opening[0]))
            opening = None


def _words(comment: str) -> set[str]:
    return set(re.findall("[a-z]+", comment.lower()))


def _is_closing(comment: str) -> bool:
    words = _words(comment)
    is_end = bool(words & _ENDS) or comment.removeprefix("<!--").lstrip().startswith("/")
    return is_end and not words & _STARTS and "[[[cog" not in comment


def _closes(closing: str, opening: str) -> bool:
    """Other tools' pairs may stand between the two."""
    names = _words(closing) - _NO_NAME
    return not names or "[[[end]]]" in closing or bool(names & _words(opening))


def _notices(structure: Structure) -> Iterator[tuple[int, str]]:
    """Where the top of the file says that all of it is generated. Text that readers see must also forbid editing."""
    for block in structure.root.children[:_FIRST_BLOCKS]:
        text = block.span.of(structure.text)[:2000]
        if not _SAYS_GENERATED.search(text) or block.kind in ("fence", "indented code", "list", "table", "heading"):
            continue
        is_comment = bool(_COMMENT.match(text))
        if block.kind == "front matter":
            text, is_comment = " ".join(re.findall(r"(?m)^#.*", text)), True
        text = one_line(text)
        is_notice, warns = bool(_NOTICE.search(text)), warns_of_generation(text)
        if is_comment:
            is_notice = is_notice or warns
        else:
            is_notice = is_notice and warns and bool(re.search(r"(?i)\bthis (?:file|page|doc)", text))
        if is_notice and not _ABOUT_A_PART.search(text):
            yield block.start, text


def _shortened(comment: str) -> str:
    comment = one_line(comment)
    return comment if len(comment) <= _LONGEST_NAME else comment[:_LONGEST_NAME] + "…"
