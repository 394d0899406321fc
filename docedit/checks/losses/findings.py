"""What a model found on reading a rewrite a second time, held against the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses.edited import EditedFile, EditedPassage
from docedit.text.changeset import Span
from docedit.text.words import find_words, one_line, splits_word

FindingKind = Literal["lost", "changed", "invented"]
_LONGEST_REASON = 200


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    # The words that it quotes from each side of the passage. What is lost has no new ones, what is invented no old.
    old: str
    new: str
    why: str
    # The passage as it was read.
    before: str
    after: str

    @classmethod
    def checked(cls, kind: FindingKind, old: str, new: str, why: str, passage: EditedPassage) -> "Finding | None":
        """None unless its quotes are really there, and differ."""
        was, now = _place(old, passage.old), _place(new, passage.new)
        old = one_line(was.of(passage.old)) if was and kind != "invented" else ""
        new = one_line(now.of(passage.new)) if now and kind != "lost" else ""
        is_true = {
            "lost": old and not _place(old, passage.new),
            "changed": old and new and old != new,
            "invented": new and not _place(new, passage.old),
        }
        why = one_line(why)[:_LONGEST_REASON]
        return cls(kind, old, new, why, passage.old, passage.new) if is_true[kind] else None

    def holds_in(self, passage: EditedPassage) -> bool:
        """After a repair, or the author's own choice: its new words still stand, or no word has been added."""
        if passage.old != self.before and not (self.before and passage.old and _place(self.old, passage.old)):
            return False
        if self.new:
            return bool(_place(self.new, passage.new))
        return set(find_words(passage.new)) <= set(find_words(self.after))


def warnings_for(findings: Sequence[Finding], file: EditedFile) -> Iterator[Diagnostic]:
    for finding in findings:
        if passage := next(filter(finding.holds_in, file.passages), None):
            kind, what = {
                "lost": ("dropped", f'"{finding.old}" is lost'),
                "changed": ("changed", f'"{finding.old}" has become "{finding.new}"'),
                "invented": ("unsourced", f'"{finding.new}" is made up'),
            }[finding.kind]
            start, end = _place(finding.old, passage.old) or Span(0, 0)
            span = Span(passage.old_span.start + start, passage.old_span.start + end)
            yield file.warning(kind, f"on a second reading, {what}{': ' if finding.why else ''}{finding.why}", span)


def _place(quote: str, text: str) -> Span | None:
    """A quote may differ in case, wrapping and markup, and may leave out a link's address."""
    pattern = r"(?:\]\([^()\s]*\))??[\W_]*".join(map(re.escape, find_words(quote)))
    spans = (Span(*found.span()) for found in re.finditer(pattern, text, re.IGNORECASE)) if pattern else ()
    return next((span for span in spans if not any(splits_word(text, edge) for edge in span)), None)
