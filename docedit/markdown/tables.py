"""The rows and cells of a table."""

import re

from docedit.text.regex import lazy_regex

TABLE_RULE = lazy_regex(r"^(?=.*\|)(?=.*-)[ \t>]*[|:\- \t]+$", re.MULTILINE)
SPACED_CELL_BORDER = lazy_regex(r"\s\|\s|^\|\s|\s\|$")
_CELL_BORDER = lazy_regex(r"(?<!\\)\|")


def cells(row: str) -> list[str]:
    """With their padding. `row` may start with its container's prefix."""
    return _CELL_BORDER.split(row.strip().lstrip("> \t").removeprefix("|").removesuffix("|"))
