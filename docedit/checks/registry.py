"""Private. What is wrong with a document, and what a revision made wrong that was not before.

Links are judged in `links.check`, which knows the site.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.fences import open_comments, open_fences
from docedit.checks.front_matter import broken_data, lost_front_matter
from docedit.checks.imports import missing_imports
from docedit.checks.pairs import unpaired_inline_marks, unpaired_tags
from docedit.checks.placeholders import placeholders
from docedit.checks.revision import Revision
from docedit.checks.structure import displaced_blocks
from docedit.checks.tables import ragged_rows
from docedit.markdown.document import Document
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span


class _Check(NamedTuple):
    # It looks at least at the blocks near the given spans.
    run: Callable[[Structure, Sequence[Span]], Iterable[Diagnostic]]
    # Its findings can change only if the lines around an edit match this.
    sign: str


_MARKDOWN_CHECKS = (
    _Check(open_fences, ""),
    _Check(open_comments, "<!--|-->|%%"),
    _Check(broken_data, ""),
    _Check(unpaired_tags, r"[<>]|:::|///|\{[{%]|[%}]\}"),
    _Check(unpaired_inline_marks, r"[*_~`$%\[\]{}]"),
    _Check(missing_imports, "import |export |from "),
    _Check(ragged_rows, r"\|"),
)


def diagnose(document: Document) -> list[Diagnostic]:
    """In the order of the text. Their spans are over `document.text`."""
    everything = [Span(0, len(document.clean))]
    found = (diagnostic for check in _checks(document) for diagnostic in check.run(document.structure, everything))
    certain = (diagnostic for diagnostic in found if diagnostic.is_certain)
    return sorted((_in_text(document, diagnostic) for diagnostic in certain), key=lambda diagnostic: diagnostic.span)


def new_diagnostics(revision: Revision) -> list[Diagnostic]:
    """The damage that the revision does, the likeliest cause first. Its spans are over `revision.new.text`."""
    found = [*placeholders(revision), *lost_front_matter(revision)]
    for check in _checks(revision.old):
        if re.search(check.sign, revision.changed_lines):
            found += _new_findings(check, revision)
    if not any(diagnostic.kind in ("open fence", "open comment", "front matter") for diagnostic in found):
        found += [displaced.diagnostic for displaced in displaced_blocks(revision)][:1]
    found.sort(key=lambda diagnostic: diagnostic.severity == "warning")
    return [_in_text(revision.new, diagnostic) for diagnostic in found]


def _checks(document: Document) -> Sequence[_Check]:
    return _MARKDOWN_CHECKS if document.markdown else [_Check(broken_data, "")]


def _new_findings(check: _Check, revision: Revision) -> Iterator[Diagnostic]:
    """One for each subject that the new text has more findings about than the old."""
    after = list(check.run(revision.new.structure, revision.forward.new_spans))
    if not after:
        return
    before = list(check.run(revision.old.structure, [edit.span for edit in revision.forward.edits]))
    surplus = Counter(diagnostic.subject for diagnostic in after)
    surplus.subtract(diagnostic.subject for diagnostic in before)
    known = {diagnostic.span.start for diagnostic in before}
    # Those beside an edit come first, and those that were there before come last.
    for diagnostic in sorted(
        after, key=lambda found: (revision.origin(found.span.start) in known, not revision.is_near_edit(found.span))
    ):
        origin = revision.origin(diagnostic.span.start)
        was_sound = origin is not None and origin not in known
        if surplus[diagnostic.subject] > 0 and (diagnostic.is_certain or was_sound):
            surplus[diagnostic.subject] = 0
            yield diagnostic


def _in_text(document: Document, diagnostic: Diagnostic) -> Diagnostic:
    return replace(diagnostic, span=document.span_from_clean(diagnostic.span))
