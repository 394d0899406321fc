"""Links within a page that lead nowhere."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from docedit.checks.diagnostic import Diagnostic
from docedit.markdown.links import definitions, ids, label_key
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

_FRAGMENT = lazy_regex(r"""(?:\]\(<?|^ {0,3}\[[^\]\n]+\]: *<?|\bhref=["'])#([^)>"'\s]+)""", re.MULTILINE)
_REFERENCE = lazy_regex(r"\[(?P<text>[^\[\]\n]+)\](?:\[(?P<label>[^\[\]\n]*)\])?(?![(:])")


def broken_links(structure: Structure, near: Sequence[Span]) -> Iterator[Diagnostic]:
    yield from _broken_fragments(structure)
    yield from broken_references(structure)


def _broken_fragments(structure: Structure) -> Iterator[Diagnostic]:
    links = list(_FRAGMENT.finditer(structure.text))
    known = {_loosely(id) for id in ids(structure)} if links else set()
    for link in links:
        if _loosely(unquote(link[1])) not in known and not structure.in_code(link.start(1)):
            yield _broken(f"#{link[1]}", Span(link.start(1) - 1, link.end(1)), is_certain=True)


def _loosely(id: str) -> str:
    """Site generators differ on letter case, and on how many hyphens stand between two words."""
    return re.sub("-+", "-", id.casefold()).strip("-")


def broken_references(structure: Structure) -> Iterator[Diagnostic]:
    """Bare `[words]` are certain to be a link only if they were one before an edit."""
    text = structure.text
    known = {definition.label for definition in definitions(structure)}
    for link in _REFERENCE.finditer(text):
        labels = [link["label"] or link["text"]]
        if link["text"].startswith("^"):
            labels = [label for label in link.group("text", "label") if label and label.startswith("^")]
        for label in map(label_key, labels):
            is_certain = label.startswith("^") or bool(link["label"] and not text[link.start() - 1].isalnum())
            if label not in known and not (is_certain and structure.in_code(link.start())):
                yield _broken(f"[{label}]", Span(*link.span()), is_certain)


def _broken(target: str, span: Span, is_certain: bool) -> Diagnostic:
    return Diagnostic("broken link", f"a link to {target} leads nowhere", span, "warning", target, is_certain)
