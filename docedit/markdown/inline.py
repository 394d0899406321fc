"""What is inside a block's text: code, the other things that are not prose, and marks that come in pairs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from docedit.markdown.tags import BRACES, HTML_TAG
from docedit.text.changeset import Edit, Span, edited, filled
from docedit.text.regex import lazy_regex

SyntaxKind = Literal["code", "math", "addresses", "tags", "templates", "comments", "keys", "front matter"]

_BACKTICKS = lazy_regex(r"(?<!\\)(\\*)(`+)")
_TICKS = lazy_regex("`+")
# The bound keeps the search linear where many openers have no closer.
_ANY = r"(?s:.{0,3000}?)"
_TEMPLATE = rf"\{{\{{{_ANY}\}}\}}+|\{{%{_ANY}%\}}"
_IN_ADDRESS = r"[^\s<>()\[\]\"`\u3000-\u303f\uff01-\uff1f]"
# Earlier ones win at the same position.
_SYNTAX: dict[SyntaxKind, str] = {
    "comments": rf"<!--{_ANY}-->|%%{_ANY}%%|\{{ */\*{_ANY}\*/ *\}}|\{{#\s{_ANY}#\}}",
    "code": (
        r"(?:\{[\w:.+-]+\})?`++"
        rf"|(?i:<(?P<element>code|kbd|samp|tt|var|pre|script|style)\b{_ANY}</(?P=element)>)"
        r"|(?<![\w-])--[a-z][\w-]*+|(?<![^\W_])[^\W_]++(?:_++[^\W_]++)++"
    ),
    "math": (
        rf"\$\${_ANY}\$\$|(?<![\\$])\$(?![\s$])(?:[^$\\`]|\\.){{1,1000}}+(?<!\s)\$(?!\d)"
        rf"|\\\({_ANY}\\\)|\\\[(?=[^\]]{{0,1000}}[\\^_=][^\]]){_ANY}\\\]|\\[A-Za-z]+"
    ),
    "templates": (
        rf"{_TEMPLATE}|\$\{{[^{{}}\n]*\}}|\{{(?:[\w:.-]+|:[^{{}}]*| *[.#]\w[^{{}}]*| *[\w-]*=[^{{}}=][^{{}}]*)\}}"
        r"|--8<--.*|\[TOC\]|\[![\w-]+\]"
    ),
    "tags": rf"{HTML_TAG}|&#?\w+;|(?<![\w:]):[a-z][\w+-]*+(?::(?!\w)|(?=[\[{{]))",
    "addresses": (
        rf"\]\(\s*+(?:<[^<>\n]*>|(?:{_TEMPLATE}|[^\s()]|\([^\s()]*+\))*+)"
        r"|\[\[[^\[\]|\n]*+(?:\||\]\])|<[A-Za-z][\w+.-]*:[^\s<>]*>"
        rf"|(?<![A-Za-z0-9+.-])(?:[A-Za-z][A-Za-z0-9+.-]*+://|www\.|mailto:){_IN_ADDRESS}++"
        r"|(?<![\w.+-])(?a:[\w.+-]++@[\w-]++(?:\.[\w-]++)++)"
        r"|(?<![^\s(\[\"'*_])(?a:(?:~|\.\.?)?/[\w.-][\w./-]*+)"
        # A file or host name, with the path before and after it.
        r"|(?a:(?<![\w/.-])[\w/-]*+(?:\.[\w/-]++(?=\.\w))*+\.[a-z][a-z0-9]{1,7}+\b(?:/[\w./#?=&%-]*)?)"
    ),
    "keys": (
        r"\[\^[^\[\]\n]+\]|(?<![\w@])@(?:\{[^{}\n]*\}|\w++(?:[:.#$%&+?~/-]\w++)*+)"
        r"|(?<!\S)#[^\W\d][\w/-]*+|(?<!\S)\^[\w-]++ *$"
    ),
}
_RUN = lazy_regex(r"\\.|\*++|_++|~~++|\]\(|[\[\]]|\$\$|\{\{|\}\}|\{%|%\}|%%")
_CLOSERS = {"]": "[", "](": "[", "}}": "{{", "%}": "{%"}


class Syntax(NamedTuple):
    """A stretch that is not prose."""

    span: Span
    kind: SyntaxKind


def code_spans(text: str, region: Span) -> Iterator[Span]:
    """Inline code in `region`, by CommonMark's rule: a run of backticks pairs with the next run of its length."""
    position = text.find("`", *region)
    # By length: where the last run stands. Made at the first opener without a closer, so no other seeks one in vain.
    last_runs: dict[int, int] | None = None
    while position >= 0 and (run := _BACKTICKS.search(text, _before_backslashes(text, position), region.end)):
        start = run.start(2) + len(run[1]) % 2
        size, closer = run.end() - start, None
        if size and (last_runs is None or last_runs.get(size, 0) > start):
            later = _TICKS.finditer(text, run.end(), region.end)
            closer = next((ticks for ticks in later if len(ticks[0]) == size), None)
            if closer is None:
                last_runs = {len(ticks[0]): ticks.start() for ticks in _TICKS.finditer(text, run.end(), region.end)}
        if closer:
            yield Span(start, closer.end())
        position = text.find("`", (closer or run).end(), region.end)


def _before_backslashes(text: str, position: int) -> int:
    while position and text[position - 1] == "\\":
        position -= 1
    return position


def without_code(text: str, filler: str = "`") -> str:
    """The same length, with each code span filled."""
    return filled(text, code_spans(text, Span(0, len(text))), filler) if "`" in text else text


def syntax_in(text: str, mdx: bool = False) -> Iterator[Syntax]:
    """All that is not prose in one block's text, in order."""
    kinds = list(_SYNTAX)
    for found in _syntax_pattern(mdx).finditer(without_code(text)):
        assert found.lastgroup
        yield Syntax(Span(*found.span()), kinds[int(found.lastgroup[1:])])


@cache
def _syntax_pattern(mdx: bool) -> re.Pattern[str]:
    """Compiled on first use, which most runs never reach."""
    patterns = dict(_SYNTAX)
    if mdx:
        patterns["templates"] += rf"|(?<!\\){BRACES}"
    groups = (f"(?P<_{index}>{pattern})" for index, pattern in enumerate(patterns.values()))
    return re.compile("|".join(groups), re.MULTILINE)


def unpaired_marks(text: str) -> list[Span]:
    """The marks of emphasis, code, links, math and templates in one block's text that lack their other half."""
    if "`" not in text and not _RUN.search(text):
        return []
    text = without_code(text, "x")
    unpaired = [Span(*run.span(2)) for run in _BACKTICKS.finditer(text) if len(run[1]) % 2 == 0]
    text = edited(text, [Edit(*span, _hidden(span.of(text))) for span, kind in syntax_in(text) if kind != "code"])
    waiting: dict[str, list[Span]] = defaultdict(list)
    for run in _RUN.finditer(text):
        mark, span = run[0], Span(*run.span())
        if mark[0] in "*_~":
            unpaired += _pair_emphasis(text, span, waiting[mark[0]])
        elif waiting[opener := _CLOSERS.get(mark, mark if mark in ("$$", "%%") else "")]:
            waiting[opener].pop()
        elif mark in _CLOSERS:
            unpaired.append(span)
        elif mark[0] != "\\":
            waiting[mark].append(span)
    unpaired += (Span(*dollar.span()) for dollar in re.finditer(r"(?<![\\$])\$(?!\$)", text))
    return sorted([*unpaired, *(span for spans in waiting.values() for span in spans)])


def _hidden(written: str) -> str:
    """A link's address goes, and the bracket that it pairs with stays."""
    kept = "](" if written.startswith("](") else "[[" if written.endswith("|") and written.startswith("[[") else ""
    # Emphasis may close right after a bare address.
    end = len(written.rstrip("*.,:;!?")) if re.match(r"[\w+.-]+://|www\.", written) else len(written)
    return kept + "x" * (end - len(kept)) + written[end:]


def _pair_emphasis(text: str, run: Span, waiting: list[Span]) -> list[Span]:
    """Close what `run` can close, and let the rest of it wait. Returns what can do neither."""
    before, after = text[run.start - 1 : run.start] or " ", text[run.end : run.end + 1] or " "
    can_open, can_close = not after.isspace(), not before.isspace()
    if not (can_open or can_close) or (text[run.start] == "_" and before.isalnum() and after.isalnum()):
        return []
    start = run.start
    # Between a space or bracket and a word, a run opens. Other scripts join a particle to a quoted word.
    if not (after.isascii() and after.isalnum() and before in "([\"'"):
        while can_close and waiting and start < run.end:
            opener = waiting.pop()
            size = min(opener.end - opener.start, run.end - start)
            start += size
            if opener.end - size > opener.start:
                waiting.append(Span(opener.start, opener.end - size))
    if start == run.end:
        return []
    if can_open:
        waiting.append(Span(start, run.end))
        return []
    return [Span(start, run.end)]
