"""Vale's findings, as diagnostics. It is run only where the user's own settings allow it."""

import sys
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.alias_generators import to_pascal

from docedit.checks.diagnostic import Diagnostic, Fix
from docedit.models.programs import Program, ProgramError, find
from docedit.project.globs import folders_above
from docedit.text.changeset import Span
from docedit.text.source import Lines


class _Action(BaseModel, alias_generator=to_pascal):
    name: str = ""
    params: list[str] | None = None


class _Alert(BaseModel, alias_generator=to_pascal):
    check: str
    message: str
    severity: str
    match: str = ""
    line: int
    # The first and the last column, in characters from 1.
    span: tuple[int, int]
    action: _Action = _Action()


def vale_findings(project: Path, path: str, text: str) -> list[Diagnostic]:
    """For `text` in the place of the page at the real `path`. None without a .vale.ini above it."""
    page = Path(path)
    configs = (folder / name for folder in folders_above(page, project) for name in (".vale.ini", "_vale.ini"))
    if not (config := next(filter(Path.is_file, configs), None)) or not text.strip():
        return []
    try:
        alerts = _alerts(config, config.stat().st_mtime_ns, page.relative_to(config.parent), text)
    except ProgramError as error:
        return [Diagnostic("vale not run", f"{error}; put that right, or remove the setting `vale`", "warning")]
    lines = Lines(text)
    return [_diagnostic(alert, lines.span(alert.line, alert.line).start, text) for alert in alerts]


# An edit is checked before its repair, after it, and when it is written.
@lru_cache(maxsize=16)
def _alerts(config: Path, modified: int, name: Path, text: str) -> list[_Alert]:
    # PyPI's package puts it beside Python, which need not be on PATH.
    program = find(str(Path(sys.executable).with_name("vale"))) or "vale"
    # Vale chooses its rules by a file's path, which standard input lacks.
    with TemporaryDirectory() as folder:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(text.encode())
        arguments = [program, f"--config={config}", "--output=JSON", "--no-exit", "--", name.as_posix()]
        output = Program(arguments).output("", Path(folder))
    try:
        return [alert for own in TypeAdapter(dict[str, list[_Alert]]).validate_json(output).values() for alert in own]
    except ValidationError:
        raise ProgramError("vale did not write the JSON that docedit knows") from None


def _diagnostic(alert: _Alert, line_start: int, text: str) -> Diagnostic:
    span = Span(*(min(len(text), max(0, line_start + column)) for column in (alert.span[0] - 1, alert.span[1])))
    is_replaced = alert.action.name == "replace" and span.of(text) == alert.match
    return Diagnostic(
        "vale",
        f"{alert.message} ({alert.check})",
        "error" if alert.severity == "error" else "warning",
        span=span,
        subject=alert.match,
        fixes=tuple(map(Fix, alert.action.params or ())) if is_replaced else (),
    )
