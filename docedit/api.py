"""Private module. Import these names from `docedit`."""

from dataclasses import dataclass
from pathlib import PurePath

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.links import newly_broken_within
from docedit.checks.losses import find_losses
from docedit.checks.revision import ChangeCause, Revision
from docedit.harness.extract import BadReply
from docedit.harness.reply import decode_reply
from docedit.markdown.blocks import TooDeepError
from docedit.markdown.document import Document
from docedit.merger.merge import Merged, merge
from docedit.merger.rules import Rules

# The name that the public API has for it.
Problem = Diagnostic


@dataclass(frozen=True)
class Marker:
    instruction: str
    line: int


@dataclass(frozen=True)
class Change:
    """One of the reply's changes, as it landed. `match` says how its quote was found."""

    number: int
    op: str
    line: int
    match: str
    # For `replace_all`: the places replaced, and those passed over, as (reason, count).
    count: int = 0
    skipped: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class MergeResult:
    """`applied` is true exactly when `text` differs from the document."""

    applied: bool
    text: str
    changes: list[Change]
    problems: list[Diagnostic]


def find_markers(document: str, *, name: str = "document.md") -> list[Marker]:
    """The live markers, in order. The suffix of `name` says how to read the text.

    Raises ValueError if lists, quotes and other containers nest beyond the limit.
    """
    try:
        return [Marker(marker.instruction, marker.line) for marker in _read(document, name).markers]
    except TooDeepError as error:
        raise ValueError(str(error)) from None


def apply_reply(document: str, reply: str, *, name: str = "document.md") -> MergeResult:
    """Merge a model's reply into a Markdown document, all or nothing. A bad reply is reported, never raised."""
    try:
        decoded = decode_reply(reply)
        old = _read(document, name)
        merged = merge(old, decoded.operations, Rules(name=PurePath(name).as_posix()))
        found = [*merged.problems, *_warnings(old, merged)]
    except BadReply as error:
        return MergeResult(False, document, [], [Diagnostic("bad reply", f"The reply cannot be used: {error}")])
    except TooDeepError as error:
        return MergeResult(False, document, [], [Diagnostic("too deep", str(error))])
    text = merged.result.source.raw
    if text == document:
        said = " ".join((*decoded.general.questions, decoded.general.reply)).strip() if decoded.general else ""
        idle = Diagnostic("no changes", "The reply changes nothing" + (f". It says: {said}" if said else ""))
        return MergeResult(False, document, [], found or [idle])
    changes = [
        Change(change.operation.number, change.operation.op, change.line, change.how, change.count, change.skipped)
        for change in merged.applied
    ]
    return MergeResult(True, text, changes, found)


def _warnings(old: Document, merged: Merged) -> list[Diagnostic]:
    """Of the links that the merge breaks, and of its losses."""
    asked = {marker.number: marker.span.of(old.text) for marker in old.markers}
    causes = [
        ChangeCause(tuple(sorted(change.group)), change.changes, asked.get(change.operation.marker or 0, ""))
        for change in merged.applied
    ]
    revision = Revision(old, merged.result, merged.changes, causes=causes)
    return [*newly_broken_within(revision), *find_losses([revision], "\n".join(asked.values()))[0]]


def _read(document: str, name: str) -> Document:
    return Document(document, PurePath(name).suffix)
