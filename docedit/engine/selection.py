"""A stretch of a document that the author has selected."""

from typing import NamedTuple

from docedit.errors import DoceditError
from docedit.markdown.document import Document
from docedit.text.changeset import Span


class Selection(NamedTuple):
    # The file's text when it was selected. The proposal is made for this, and rebased on what is typed later.
    text: str
    # Over that text with plain line feeds and no BOM.
    span: Span

    def in_clean_text(self, document: Document) -> Span:
        """Without the markers and the white space at its edges, and widened to whole words."""
        text, (start, end) = document.clean, document.span_to_clean(self.span)
        selected = text[start:end]
        if not selected.strip():
            raise DoceditError("The selection holds no text. Select the passage to work on.")
        start, end = end - len(selected.lstrip()), start + len(selected.rstrip())
        while _is_within_word(text, start):
            start -= 1
        while _is_within_word(text, end):
            end += 1
        return Span(start, end)


def _is_within_word(text: str, position: int) -> bool:
    """Only cased letters and digits count: in a script without spaces, a word would run to the end of its clause."""
    pair = text[max(position - 1, 0) : position + 1]
    return len(pair) == 2 and all(one.isdigit() or one.lower() != one.upper() for one in pair)
