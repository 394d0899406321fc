"""What a check is given: its page and a read-only view of the project, or the whole site."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from docedit.checks.diagnostic import Diagnostic, Nearby
from docedit.markdown.document import Document
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span

if TYPE_CHECKING:
    from docedit.markdown.address import Link
    from docedit.sites.site import Site, Target
    from docedit.text.names import RemovedNames

# In characters, of a finding's line.
_MOST_SHOWN = 200


class AvoidedTerm(NamedTuple):
    avoided: str
    written: str
    # The id of the fact that says so. Empty for one from the settings.
    memory: str = ""


class Wording(NamedTuple):
    """A project's rules for its prose."""

    terms: Sequence[AvoidedTerm] = ()
    # What another program finds in a text, given after its page's path.
    linter: Callable[[str, str], list[Diagnostic]] | None = None


NO_WORDING = Wording()


class ProjectView:
    """The project around the page at `path`. It is read only when a check asks for it, which few edits cause."""

    def __init__(self, path: str, read_site: Callable[[], "Site | None"], wording: Wording = NO_WORDING) -> None:
        self.path, self._read_site, self.wording = path, read_site, wording

    @cached_property
    def site(self) -> "Site | None":
        """None for a page with no project, or with one that cannot be read."""
        return self._read_site()

    @cached_property
    def is_generated(self) -> bool:
        """Whether the project marks the whole page as a program's work."""
        return False


NO_PROJECT = ProjectView("page", lambda: None)


@dataclass(frozen=True)
class CheckedPage:
    document: Document
    project: ProjectView = NO_PROJECT
    # Over `document.clean`. A check looks at least at the blocks near these.
    near: Sequence[Span] = ()
    # All of it is checked, and only the findings that are certain are kept.
    is_whole: bool = False

    def near_sign(self, sign: re.Pattern[str]) -> Sequence[Span]:
        """`near`, for a check that is certain only of blocks that hold `sign`. The others need not be parsed."""
        return [block.span for block in self.structure.blocks_with(sign)] if self.is_whole else self.near

    @property
    def structure(self) -> Structure:
        return self.document.structure


@dataclass(frozen=True)
class CheckedSite:
    site: "Site"
    # Real paths, written with `/`. Neither list holds what git ignores.
    pages: Sequence[str]
    other_files: Sequence[str]
    # A file's plain text, or nothing if it cannot be read.
    read: Callable[[str], str]
    # Each link to one of some pages, with the page that holds it.
    links_to: "Callable[[Site, Iterable[str]], Iterable[tuple[str, Link, Target]]]"
    # With `--since`, the same at the merge base.
    before: "CheckedSite | None" = None
    # With `--source` too, what the change took out of the code.
    removed_names: "RemovedNames | None" = None


def with_line(diagnostic: Diagnostic, document: Document) -> Diagnostic:
    """With the line of `document.text` on which its span starts, and without fixes for text that must stay."""
    span, number = diagnostic.span, document.lines.number(diagnostic.span.start)
    start, end = document.lines.span(number, number)
    line = document.text[start : min(end, start + _MOST_SHOWN)].removesuffix("\n")
    fixes = diagnostic.fixes if diagnostic.fixes and _may_change(span, document) else ()
    return replace(diagnostic, nearby=(Nearby(number, line),), column=span.start - start + 1, fixes=fixes)


def _may_change(span: Span, document: Document) -> bool:
    locks = (*document.structure.locks, *(region.span for region in document.generated))
    is_locked = any(lock.overlaps(document.span_to_clean(span)) for lock in locks)
    return not is_locked and not document.markers_near(span) and not document.marks_near(span)
