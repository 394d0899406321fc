"""A file's BOM and line endings, which the page's plain text lacks."""

import re
from itertools import groupby

from pydantic import BaseModel

from docedit.text.diff import between
from docedit.text.source import BOM, Source


class Endings(BaseModel):
    """Lets the page write its text out as the file had it, even once the file or the server is gone."""

    bom: bool
    # Each line ending, with the number of lines in a row that have it.
    runs: list[tuple[str, int]]


def endings_of(raw: str) -> Endings:
    found = re.findall(r"\r\n?|\n", raw) if "\r" in raw else ["\n"]
    return Endings(bom=raw.startswith(BOM), runs=[(ending, len(list(run))) for ending, run in groupby(found)])


def written_like(raw: str, text: str) -> str:
    """A plain text with the BOM and the line endings of a raw one."""
    source = Source(raw)
    if source.text == text:
        return raw
    return text if source.text == raw else source.to_raw(between(source.text, text)).apply(raw)
