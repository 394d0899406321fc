"""An audit as the body of a pull request review, for `gh api` to post. docedit posts nothing."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docedit.checks.diagnostic import Diagnostic
from docedit.project.folder import find_project
from docedit.project.git import repository
from docedit.text.counting import plural
from docedit.text.source import Lines
from docedit.text.words import one_line

if TYPE_CHECKING:
    from docedit.engine.workspace import Audit

# GitHub refuses a longer text, and with it the whole review.
_MOST_CHARACTERS = 65_000
_LONGEST_REMARK = 2000
_ZERO_WIDTH_SPACE = "\u200b"


def review(audit: "Audit") -> dict[str, Any]:
    """A finding within the diff is a comment on its lines. GitHub takes none elsewhere, so the rest are listed."""
    path = audit.proposal.path
    top, comments = repository(path) or find_project(path), []
    count = plural(len(audit.findings), "finding") if audit.findings else "no findings"
    body = f"docedit audit: {count}." + (f" It is incomplete: {_as_text(audit.error)}" if audit.error else "")
    left_out = 0
    for finding in audit.findings:
        first, last, old, new = fixed_lines(finding, audit.texts.get(finding.file, ""))
        name, remark = _name(finding.file, top), "\n\n".join(_remark(finding, top))
        comment = remark if new is None else f"{remark}\n\n{_fenced(new, 'suggestion')}"
        is_in_diff = any(start <= first <= last <= end for start, end in audit.changed_lines.get(finding.file, ()))
        if is_in_diff and len(comment) <= _MOST_CHARACTERS:
            start = {"start_line": first, "start_side": "RIGHT"} if first < last else {}
            comments.append({"path": name, **start, "line": last, "side": "RIGHT", "body": comment})
            continue
        entry = f"\n\n---\n\n{_as_code(f'{name}:{finding.line}')}: {remark}"
        entry += "" if new is None else "\n\n" + _fenced(_signed("-", old) + _signed("+", new), "diff")
        if len(body) + len(entry) <= _MOST_CHARACTERS:
            body += entry
        else:
            left_out += 1
    body += f"\n\n---\n\nThere is no room for {left_out:,} more." if left_out else ""
    return {"event": "COMMENT", "body": body, "comments": comments}


def fixed_lines(finding: Diagnostic, text: str) -> tuple[int, int, str, str | None]:
    """The first and last line of a finding, their text, and what its fix makes of them."""
    lines, (start, end) = Lines(text), finding.span
    # Text that is added at the very end belongs to the last line.
    first, last = (min(number, lines.number(len(text) - 1) or 1) for number in lines.range(finding.span))
    if not finding.fixes:
        return first, last, lines.span(first, last).of(text), None
    while True:
        whole = lines.span(first, last)
        new = text[whole.start : start] + finding.fixes[0].text + text[end : whole.end]
        # A fix that takes away a line break joins the next line to these.
        if not new or new.endswith("\n") or whole.end == len(text):
            return first, last, whole.of(text), new
        last += 1


def _remark(finding: Diagnostic, top: Path) -> Iterator[str]:
    yield _as_text(finding.message)
    for evidence in finding.evidence:
        name = _name(evidence.file, top)
        place = _as_code(f"{name}:{evidence.line}" if evidence.line else name)
        yield f"{place}: {_as_code(evidence.quote)} {evidence.caveat}".rstrip()


def _name(file: str, top: Path) -> str:
    return Path(os.path.relpath(file, top)).as_posix()


def _as_text(text: str) -> str:
    """On one line, and with no link, reference to an issue, or markup other than plain code spans."""
    parts = re.split(r"((?<!`)`[^`]+`(?!`))", _harmless(text))
    for index in range(0, len(parts), 2):
        unlinked = re.sub(r"(?<=#)(?=\d)|(?<=:)(?=//)|(?<=www)(?=\.)", _ZERO_WIDTH_SPACE, parts[index])
        parts[index] = re.sub(r"[\\`*_\[\]<>&~|$]|^[-+#=]", r"\\\g<0>", unlinked)
    return "".join(parts)


def _as_code(text: str) -> str:
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {_harmless(text)} {ticks}" if "`" in text else f"`{_harmless(text) or ' '}`"


def _harmless(text: str) -> str:
    """GitHub notifies whoever is named after an `@`, even an escaped one."""
    return one_line(text)[:_LONGEST_REMARK].replace("@", f"@{_ZERO_WIDTH_SPACE}")


def _fenced(lines: str, language: str) -> str:
    fence = "`" * max(3, _longest_ticks(lines) + 1)
    ending = "" if not lines or lines.endswith("\n") else "\n"
    return f"{fence}{language}\n{lines}{ending}{fence}"


def _signed(sign: str, lines: str) -> str:
    return "".join(f"{sign}{line}\n" for line in lines.splitlines())


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
