"""Checks that an edit leaves code fences and comments closed, and prose outside them."""

import re
from collections.abc import Iterator

from docedit.markdown.blocks import Block
from docedit.markdown.structure import Structure
from docedit.merger.problems import Problem
from docedit.merger.revision import Revision
from docedit.text.changeset import ChangeSet, Span
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD

_FENCE = re.compile(r"`{3,}|~{3,}")
_FENCE_LINE = re.compile(r"^([ \t]*)(`{3,}|~{3,})[^`\n]*$", re.MULTILINE)
_FENCE_OR_HTML = re.compile(
    r"```|~~~|^[ \t>*+\-\d.)]*<|-->|[?\]]>|</(?:pre|script|style|textarea)", re.MULTILINE | re.IGNORECASE
)
_FRESH_START = re.compile(r"\n\n\S")


def check_fences(revision: Revision) -> Iterator[Problem]:
    old, new = revision.old.structure, revision.new.structure
    if _far_from_fences(old.text, revision.forward) and _far_from_fences(new.text, revision.backward):
        return
    fences = [block for block in new.blocks if block.kind == "fence"]
    broken = [fence for fence in fences if _is_broken(new.text, fence)]
    was_broken = sum(_is_broken(old.text, block) for block in old.blocks if block.kind == "fence")
    # Mending a fence turns code and prose the right way round again, which would look like swallowing.
    if len(broken) > was_broken:
        culprit = next((fence for fence in broken if revision.backward.indexes_near(fence.span)), broken[-1])
        yield revision.problem("open fence", "a code fence is left open", culprit.span.start)
    elif len(broken) == was_broken and (swallower := next((one for one in fences if _swallows(revision, one)), None)):
        yield revision.problem("open fence", "a code fence swallows text that was not code", swallower.span.start)


def _far_from_fences(text: str, changes: ChangeSet) -> bool:
    """Spares the parse. After a blank line and an unindented one, only a fence or HTML could carry an effect on."""
    checked = 0
    for edit in changes.edits:
        if edit.end >= checked:
            fresh_start = _FRESH_START.search(text, edit.end)
            start, checked = (
                max(checked, line_start(text, edit.start)),
                fresh_start.start() if fresh_start else len(text),
            )
            if _FENCE_OR_HTML.search(text, start, checked):
                return False
    return True


def _is_broken(text: str, fence: Block) -> bool:
    """Unclosed, or holding the start of another fence that is no shorter, and not much deeper, than its own."""
    opening = _FENCE.search(text, *fence.span)
    if not fence.closed or not opening:
        return True
    depth = opening.start() - line_start(text, opening.start())
    inner = _FENCE_LINE.finditer(text, line_end(text, fence.span.start), _last_line(text, fence).start)
    return any(line[2].startswith(opening.group()) and len(line[1].expandtabs(4)) < depth + 4 for line in inner)


def _last_line(text: str, fence: Block) -> Span:
    return Span(line_start(text, fence.span.end - 1), fence.span.end)


def _swallows(revision: Revision, fence: Block) -> bool:
    """Whether it holds old prose, other than by being wrapped around it on purpose."""
    old, text = revision.old.structure, revision.new.clean
    position, takes_prose = line_end(text, fence.span.start), False
    for edit in (*revision.backward.touches(Span(position, fence.span.end)), None):
        word = WORD.search(text, position, edit.start if edit else fence.span.end)
        start = revision.origin(word.start()) if word else None
        if word and start is not None:
            kept = Span(start, start + (edit.start if edit else fence.span.end) - word.start())
            takes_prose |= any(block.kind not in ("fence", "indented code") for block in old.blocks_in(kept))
        position = edit.end if edit else position
    if not takes_prose:
        return False
    if _is_broken(text, fence):
        return True
    opening, closing = (_FENCE.search(text, *span) for span in (fence.span, _last_line(text, fence)))
    roles = [_old_role(revision, mark.start()) if mark else "text" for mark in (opening, closing)]
    return roles not in (["new", "new"], ["opening", "new"], ["new", "closing"])


def _old_role(revision: Revision, position: int) -> str:
    origin = revision.origin(position)
    if origin is None:
        return "new"
    old = revision.old.structure
    block = old.block_at(origin)
    if block is None or block.kind != "fence":
        return "text"
    return "opening" if origin < line_end(old.text, block.span.start) else "closing"


def check_comments(revision: Revision) -> Iterator[Problem]:
    """An HTML comment that is never closed hides the rest of the page."""

    def open_comment(structure: Structure) -> int | None:
        start = structure.text.find("<!--", structure.text.rfind("-->") + 1)
        block = structure.block_at(start) if start >= 0 else None
        return start if block and block.kind == "html" else None

    start = open_comment(revision.new.structure)
    if start is not None and open_comment(revision.old.structure) is None:
        yield revision.problem("open comment", "an HTML comment is left open", start)
