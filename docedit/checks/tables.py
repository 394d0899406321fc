"""Table rows with the wrong number of cells."""

import re
from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import CheckedPage
from docedit.markdown.tables import cells
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start


def ragged_rows(page: CheckedPage) -> Iterator[Diagnostic]:
    structure, text = page.structure, page.structure.text
    rows: dict[Span, int] = {}
    for span in page.near_sign(re.compile(r"\|")):
        for table in structure.root.leaves_near(span):
            if table.kind != "table":
                continue
            rule = line_end(text, table.start) + 1
            width = len(cells(text[rule : line_end(text, rule)]))
            # A change to the rule concerns every row.
            start, end = table.span if span.start <= line_end(text, rule) else (line_start(text, span.start), span.end)
            while start <= min(end, table.end):
                rows[row := Span(start, line_end(text, start))] = width
                start = row.end + 1
    for row, width in rows.items():
        if len(cells(row.of(text))) != width:
            yield Diagnostic("ragged table", "a table row has the wrong number of cells", "warning", span=row)
