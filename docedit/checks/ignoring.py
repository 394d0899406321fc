"""Findings that the author has chosen not to see, by a comment in the file or by the setting `ignore`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import get_args

from docedit.checks.diagnostic import BROKEN_LINK, Diagnostic
from docedit.markdown.document import Document
from docedit.sites.faults import LinkFault
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start

# As a comment of HTML, MDX, Obsidian, YAML or a script.
_COMMENT = lazy_regex(
    r"(?:<!--|\{?/\*|%%|#|//)[^\S\n]*+docedit:[^\S\n]*+ignore(?P<file>-file)?"
    r"(?P<codes>[^\S\n][\w \t\xa0,*-]{0,400}?|)(?:-->|\*/\}?|%%|$)",
    re.IGNORECASE | re.MULTILINE,
)
_TEXT = lazy_regex(r"\S|\Z")
_WHOLE_FILE = 0


def without_commented(findings: Sequence[Diagnostic], document: Document) -> list[Diagnostic]:
    """A comment covers its own line or, if it stands alone, the next that holds text."""
    text, codes_by_line = document.text, defaultdict[int, list[str]](list)
    for comment in _COMMENT.finditer(text) if findings else ():
        if document.markdown and document.masked.in_code(comment.start()):
            continue
        before = text[line_start(text, comment.start()) : comment.start()]
        is_alone = not before.strip("> \t") and not text[comment.end() : line_end(text, comment.end())].strip()
        covered = next(_TEXT.finditer(text, comment.end())) if is_alone else comment
        line = _WHOLE_FILE if comment["file"] else document.lines.number(covered.start())
        codes_by_line[line] += comment["codes"].lower().replace(",", " ").split() or ["*"]

    def is_covered(finding: Diagnostic) -> bool:
        codes = (*codes_by_line[_WHOLE_FILE], *codes_by_line[finding.line or _WHOLE_FILE])
        return any(_has_code(finding, code) for code in codes)

    return [finding for finding in findings if not is_covered(finding)]


def is_ignored(finding: Diagnostic, name: str, ignore: Mapping[str, Sequence[str]]) -> bool:
    """`name` is its file's path from the project's root. A pattern matches that, or what the finding is about."""
    return any(
        fnmatchcase(name, pattern) or fnmatchcase(finding.subject, pattern)
        for code, patterns in ignore.items()
        if _has_code(finding, code)
        for pattern in patterns
    )


def _has_code(finding: Diagnostic, pattern: str) -> bool:
    """The check of an edit does not say in which way a link is broken."""
    kinds = get_args(LinkFault) if finding.kind == BROKEN_LINK else (finding.kind,)
    return any(fnmatchcase(kind.replace(" ", "-"), pattern) for kind in kinds)
