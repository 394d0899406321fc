"""Warnings: damage that an author may well intend, or mend in a moment."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from docedit.markdown.blocks import TABLE_RULE
from docedit.markdown.structure import Structure, anchor_of
from docedit.merger.locate.escapes import looks_escaped
from docedit.merger.problems import Problem
from docedit.merger.revision import Revision
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start

_LINK = re.compile(
    r"\]\(#(?P<fragment>[^)\s]+)"
    r"|^ {0,3}\[[^\]\n]+\]: *#(?P<target>\S+)"
    r"|\[(?P<text>[^\[\]\n]+)\](?:\[(?P<label>[^\[\]\n]*)\])?(?![(:])",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^[ >]*\[([^\]\n]+)\]:", re.MULTILINE)
_EXPLICIT_ID = re.compile(r"""\b(?:id|name)=["']([^"']+)|\{#([^}\s]+)\}""")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def check_links(revision: Revision) -> Iterator[Problem]:
    old, new = revision.old.structure, revision.new.structure
    if not any(sign in piece for piece in _changed_lines(revision) for sign in ("#", "]", "==", "--", "id=", "name=")):
        return
    labels = _labels(old.text)
    broken = _broken_links(new, labels)
    known = _broken_links(old, labels) if broken else {}
    for target, position in broken.items():
        if target not in known:
            yield revision.problem("broken link", f"a link to {target} leads nowhere", position, "warning")


def _changed_lines(revision: Revision) -> Iterator[str]:
    for text, changes in ((revision.old.clean, revision.forward), (revision.new.clean, revision.backward)):
        end = 0
        for edit in changes.edits:
            if edit.end >= end:
                start, end = line_start(text, edit.start), line_end(text, line_end(text, edit.end) + 1)
                yield text[start:end]


def _labels(text: str) -> set[str]:
    return {label.casefold() for label in _DEFINITION.findall(text)}


def _broken_links(structure: Structure, former_labels: set[str]) -> dict[str, int]:
    """Bare `[words]` count as a link only if they were one before."""
    labels, fragments = _labels(structure.text), None
    broken: dict[str, int] = {}
    for link in _LINK.finditer(structure.text):
        if fragment := link["fragment"] or link["target"]:
            fragments = _fragments(structure) if fragments is None else fragments
            target = f"#{fragment}" if unquote(fragment).casefold() not in fragments else ""
        else:
            label = (link["label"] or link["text"]).casefold()
            is_link = label in former_labels or (link["label"] and not structure.text[link.start() - 1].isalnum())
            target = f"[{label}]" if is_link and label not in labels else ""
        if target and not structure.in_code(link.start()):
            broken.setdefault(target, link.start())
    return broken


def _fragments(structure: Structure) -> set[str]:
    """The ids that GitHub gives headings, and those written by hand."""
    slugs = Counter(anchor_of(block.title) for block in structure.blocks if block.kind == "heading")
    numbered = {f"{slug}-{repeat}" for slug, count in slugs.items() for repeat in range(1, count)}
    return {*slugs, *numbered, *("".join(found).casefold() for found in _EXPLICIT_ID.findall(structure.text))}


def check_tables(revision: Revision) -> Iterator[Problem]:
    if any("|" in piece for piece in _changed_lines(revision)):
        ragged = list(_ragged_rows(revision.new.structure))
        if len(ragged) > len(list(_ragged_rows(revision.old.structure))):
            position = next((row.start for row in ragged if revision.backward.touches(row)), ragged[0].start)
            yield revision.problem("ragged table", "a table row has the wrong number of cells", position, "warning")


def _ragged_rows(structure: Structure) -> Iterator[Span]:
    text = structure.text
    for block in structure.blocks:
        if block.kind == "table" and (rule := TABLE_RULE.search(text, *block.span)):
            start = line_start(text, max(0, rule.start() - 1))
            for row in text[start : block.span.end].rstrip("\n").split("\n"):
                if _cells(row) != _cells(rule.group()):
                    yield Span(start, start + len(row))
                start += len(row) + 1


def _cells(row: str) -> int:
    return len(_CELL_BORDER.split(row.strip("> \t").removeprefix("|").removesuffix("|")))


def check_escapes(revision: Revision) -> Iterator[Problem]:
    for edit, written in zip(revision.forward.edits, revision.forward.new_spans, strict=True):
        position = written.start + edit.text.find("\\n\\n")
        if looks_escaped(edit.text) and position >= written.start and not revision.new.structure.in_code(position):
            yield revision.problem("escaping", "`\\n` was written as it came, not as a line break", position, "warning")
