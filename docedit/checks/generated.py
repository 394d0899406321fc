"""Changes to generated text, which the next build would overwrite."""

from collections import Counter
from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.page import ProjectView, with_line
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.markdown.generated import Generated
from docedit.text.changeset import Span


def generated_in(document: Document, project: ProjectView) -> list[Generated]:
    """Over `document.clean`."""
    if document.clean and project.is_generated:
        return [Generated(Span(-1, len(document.clean) + 1), ".gitattributes", is_whole_file=True)]
    return document.generated


def changed_generated_text(revision: Revision, project: ProjectView) -> Iterator[Diagnostic]:
    """A region may move whole."""
    old, new = revision.old, revision.new
    if old.clean == new.clean or not (regions := generated_in(old, project)):
        return
    kept = Counter(region.span.of(new.clean) for region in new.generated if not region.is_whole_file)
    for region in regions:
        kept[text := region.span.of(old.clean)] -= 1
        if region.is_whole_file or kept[text] < 0:
            start = old.span_from_clean(Span(max(0, region.span.start), max(0, region.span.start))).start
            message = f"it changes {region}, which the next build overwrites; change its source instead"
            yield with_line(Diagnostic("generated", message, "error", span=Span(start, start)), old)
