"""Across the project's pages: search, where a link leads, and all that `docedit lint` finds, with its fixes."""

import os
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from docedit.checks.diagnostic import Diagnostic, Fix
from docedit.engine.workspace.browsing import Link, link_at
from docedit.engine.workspace.lint import sentence
from docedit.errors import DoceditError
from docedit.markdown.document import Document
from docedit.text.counting import plural
from docedit.web.calls import checked
from docedit.web.launch import Launch
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

_MOST_HITS = 300
# Characters shown of a hit's line.
_BEFORE, _AFTER = 30, 90
_MOST_OF_A_KIND, _LONGEST_TEXT = 300, 200


class FoundLine(BaseModel):
    file: str
    line: int
    before: str
    words: str
    after: str


class Found(BaseModel):
    hits: list[FoundLine]
    # How many lines hold the words, listed or not.
    total: int


class Destination(BaseModel):
    file: str
    # None if the page has no such heading or id.
    line: int | None
    # Of another site. The place is then the link's own.
    url: str | None = None


class FindingRow(BaseModel):
    file: str
    line: int
    column: int
    kind: str
    subject: str
    text: str
    fixes: list[str]


class FindingRows(BaseModel):
    rows: list[FindingRow]
    # By kind, listed or not. Errors come first.
    totals: dict[str, int]
    # How many have a fix that needs no choice.
    fixable: int


@routes.add("search")
def search(launch: Launch, words: Annotated[str, Field(max_length=500)]) -> Found:
    found = launch.workspace.browsing.find_words(words, launch.documents())
    hits = [
        FoundLine(
            file=launch.name_of(hit.path),
            line=hit.line,
            before=hit.before if len(hit.before) <= _BEFORE else "…" + hit.before[-_BEFORE:],
            words=hit.words,
            after=hit.after[:_AFTER],
        )
        for hit in islice(found, _MOST_HITS)
    ]
    return Found(hits=hits, total=len(hits) + sum(1 for _ in found))


@routes.add("link/follow")
def follow(launch: Launch, file: str, address: str, kind: Literal["markdown", "wiki"]) -> Destination:
    """Without a `file`, it is in an answer, which names pages from the root, or copies a link of one that it cites."""
    link = Link(kind, address, 0, 0)
    for citation in launch.answer.citations if launch.answer and not file else ():
        if citation.file == link.parts.path.partition(":")[0] and not link.parts.fragment:
            return Destination(file=citation.file, line=citation.line)
        with suppress(DoceditError):
            return _destination(launch, launch.document(citation.file), link)
    return _destination(launch, launch.source(file), link)


@routes.add("link/at")
def follow_at(launch: Launch, file: str, position: int) -> Destination:
    """Follow the link at a position of the saved text."""
    path = launch.document(file)
    document = Document(launch.workspace.texts.read(path), path.suffix)
    position = min(max(Units(document.text).in_text(position), 0), len(document.text))
    link = link_at(document, position)
    if link is None:
        raise DoceditError("There is no link on this line.")
    if link.address.startswith(("https://", "http://")):
        return Destination(file=file, line=document.lines.number(position), url=link.address)
    return _destination(launch, path, link)


@routes.add("lint")
def lint(launch: Launch) -> FindingRows:
    found = launch.workspace.lint.find([launch.project], launch.job()).found
    within_reach = {file for file in {finding.file for finding in found} if _is_within_reach(launch, file)}
    found = [finding for finding in found if finding.file in within_reach]
    totals, rows = Counter[str](), []
    for finding in sorted(found, key=lambda finding: finding.severity == "warning"):
        totals[finding.kind] += 1
        if totals[finding.kind] <= _MOST_OF_A_KIND:
            rows.append(_row(launch, finding))
    return FindingRows(rows=rows, totals=totals, fixable=sum(bool(finding.certain_fix) for finding in found))


@routes.add("lint/fix")
def fix(launch: Launch, chosen: tuple[FindingRow, str] | None) -> list[str]:
    """Make one of the fixes of a finding as it was shown, or else all that need no choice."""

    def choose(finding: Diagnostic) -> Fix | None:
        if not finding.fixes or not _is_within_reach(launch, finding.file):
            return None
        if not chosen:
            return finding.certain_fix
        fixes = finding.fixes if _row(launch, finding) == chosen[0] else ()
        return next((fix for fix in fixes if fix.text == chosen[1]), None)

    outcomes = launch.workspace.lint.fix([launch.project], launch.job(), choose)
    count = sum(len(checked(outcome).changes) for outcome in outcomes)
    if not count:
        raise DoceditError("The text has changed since it was checked, so nothing was fixed. Look at the list again.")
    return [f"Fixed {plural(count, 'finding')}. Undo AI in a file that changed takes that back."]


def _destination(launch: Launch, path: Path, link: Link) -> Destination:
    target, line = launch.workspace.browsing.destination(path, link)
    if not target.is_relative_to(launch.project):
        raise DoceditError(f"{link.address} leads outside the project.")
    return Destination(file=launch.name_of(launch.document(launch.name_of(target))), line=line)


def _is_within_reach(launch: Launch, file: str) -> bool:
    """A symbolic link may lead out of the project."""
    with suppress(DoceditError):
        launch.inside(os.path.relpath(file, launch.project))
        return True
    return False


def _row(launch: Launch, finding: Diagnostic) -> FindingRow:
    return FindingRow(
        file=launch.name_of(Path(finding.file)),
        line=finding.line or 1,
        column=finding.column,
        kind=finding.kind,
        subject=finding.subject[:_LONGEST_TEXT],
        text=sentence(finding)[:_LONGEST_TEXT],
        fixes=[fix.text for fix in finding.fixes],
    )
