"""The comment operation: a remark on a passage, as CriticMarkup."""

from docedit.markdown.document import Document
from docedit.markdown.suggestions import reason_mark
from docedit.merger.place.fit import trimmed
from docedit.merger.problems import Refusal
from docedit.merger.suggest import unbroken
from docedit.text.changeset import Edit, Span


def comment_edits(document: Document, quoted: Span, content: str) -> list[Edit]:
    """Over `document.text`. Code is highlighted whole, since CriticMarkup inside it is plain text."""
    remark = reason_mark(content)
    if not remark:
        raise Refusal("empty comment", "its comment is empty", quoted)
    span = trimmed(document.text, quoted)
    # Marks do not nest, so a remark on one goes after it.
    if marks := document.marks_near(span):
        end = max(span.end, marks[-1].span.end)
        return [Edit(end, end, remark)]
    start, end = unbroken(document, span, words=False)
    return [Edit(start, start, "{=="), Edit(end, end, "==}" + remark)]
