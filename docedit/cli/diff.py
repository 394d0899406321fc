"""Shows the difference between two texts, word by word."""

from collections.abc import Iterator
from typing import NamedTuple

from docedit.cli.terminal import Styled, join, styled
from docedit.markdown.markers import OPENER, candidates
from docedit.markdown.tidy import removal
from docedit.merger.place.intent import intended_edits
from docedit.text.changeset import ChangeSet
from docedit.text.diff import hunks
from docedit.text.source import Source

# Characters shown on each side of a long unchanged stretch.
_CONTEXT = 120


class Passage(NamedTuple):
    """Changed lines, starting at `line` of the old text."""

    line: int
    old: str
    new: str


def passages(before: str, after: str) -> list[Passage]:
    old, new = (_lines(Source(text).text) for text in (before, after))
    return [
        Passage(
            hunk.old_start + 1, "".join(old[hunk.old_start : hunk.old_end]), "".join(new[hunk.new_start : hunk.new_end])
        )
        for hunk in hunks(old, new)
    ]


def diff_json(before: str, after: str) -> list[dict[str, object]]:
    return [passage._asdict() for passage in passages(before, after)]


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [line + "\n" for line in whole] + [last] * bool(last)


def diff_lines(before: str, after: str, colour: bool) -> Iterator[Styled]:
    """Without colour, removed words are shown as [-these-] and added ones as {+these+}."""
    previous_end = None
    for passage in passages(before, after):
        if previous_end is not None and passage.line > previous_end + 1:
            yield styled("     ⋮", dim=True)
        line: list[str] = []
        number, has_old = passage.line, False
        for kind, text in _pieces(passage):
            *ended, rest = text.split("\n")
            for words in ended:
                # An empty line that comes or goes has nothing to colour, so it is shown by its sign.
                line.append(_marked(kind, words or ("↵" if kind != "kept" and (line or not words) else ""), colour))
                has_old |= kind != "added"
                yield join(styled(f"{number if has_old else '':>4} │ ", dim=True), *line)
                number, line, has_old = number + (kind != "added"), [], False
            if rest:
                line.append(_marked(kind, rest, colour))
                has_old |= kind != "added"
        if line:
            yield join(styled(f"{number if has_old else '':>4} │ ", dim=True), *line)
        previous_end = number


def _pieces(passage: Passage) -> Iterator[tuple[str, str]]:
    # A removed marker is set apart first, or it would make a small edit beside it look like a rewrite.
    markers = [] if OPENER.search(passage.new) else [one.span for one in candidates(passage.old) if one.closed]
    tidy = removal(passage.old, markers)
    tidied = tidy.apply(passage.old)
    position = 0
    for edit in tidy.compose(ChangeSet.of(tidied, intended_edits(tidied, passage.new))).edits:
        yield "kept", passage.old[position : edit.start]
        yield "removed", edit.span.of(passage.old)
        yield "added", edit.text
        position = edit.end
    yield "kept", passage.old[position:]


def _marked(kind: str, text: str, colour: bool) -> str:
    if kind == "kept":
        return text if len(text) <= 3 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}"
    if colour:
        return styled(text, fg="red", strikethrough=True) if kind == "removed" else styled(text, fg="green", bold=True)
    return f"[-{text}-]" if kind == "removed" else f"{{+{text}+}}"
