"""The rows and cells of a table."""

import re

TABLE_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ \t>]*[|:\- \t]+$", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


def cells(row: str) -> list[str]:
    """With their padding. `row` may start with its container's prefix."""
    return _CELL_BORDER.split(row.strip().lstrip("> \t").removeprefix("|").removesuffix("|"))
