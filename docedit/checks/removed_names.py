"""Flags, settings and identifiers that a change took out of the code, and that a page still uses."""

from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedSite
from docedit.checks.past_pages import records_the_past
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.names import NAME_OR_FLAG, is_compound
from docedit.text.source import line_end, line_start


def removed_names(checked: CheckedSite) -> Iterator[Diagnostic]:
    if not (removed := checked.removed_names) or not checked.before:
        return
    for page in checked.pages:
        text = checked.read(page)
        uses = [(found, file) for found in NAME_OR_FLAG.finditer(text) if (file := removed.file_of(found[0]))]
        if not uses or records_the_past(page.removeprefix(checked.site.root), text):
            continue
        # A line that was written along with the change most likely tells of the removal.
        structure, old_lines = Structure(text), set(checked.before.read(page).split("\n"))
        for found, file in uses:
            span = Span(*found.span())
            if _is_code(span, structure) and text[line_start(text, span.start) : line_end(text, span.end)] in old_lines:
                message = f"the code no longer has {found[0]}, which was in {file}"
                yield Diagnostic("removed name", message, "error", file=page, span=span, subject=found[0])


def _is_code(span: Span, structure: Structure) -> bool:
    """An ordinary word that the code has lost may well stand in prose, or in an example for another program."""
    text, name = structure.text, span.of(structure.text)
    is_quoted = text[span.start - 1 : span.start] in ("`", ".") and text[span.end : span.end + 1] in ("`", "(")
    if is_quoted or name.startswith("--") or "_" in name.strip("_"):
        return True
    return is_compound(name) and structure.in_code(span.start)
