"""To do: all that `docedit lint` finds in the project, and its fixes."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from docedit.checks.diagnostic import Diagnostic, Fix
from docedit.engine.workspace.lint import sentence
from docedit.errors import DoceditError
from docedit.text.counting import plural
from docedit.web.launch import Launch
from docedit.web.routes.actions import checked
from docedit.web.routing import Routes

routes = Routes()

_MOST_OF_A_KIND, _LONGEST_TEXT = 300, 200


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
