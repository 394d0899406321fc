"""Catches a note such as "rest unchanged" that stands where the author's text was."""

import re
from collections.abc import Iterator

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.revision import Revision
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD, word_count

_DOTS = r"(?:\.\.\.|…+|⋯+)"
_PIECE = r"(?:content|text|code|document|file|sections?|paragraphs?|lines|items|list|rows|table|steps)"
_SAME = (
    r"unchanged|unmodified|untouched|omitted|elided|truncated|snip(?:ped)?|for brevity|as (?:before|above|is)"
    r"|no changes?|(?:remains?|stays?) (?:the )?(?:same|intact)|rest of (?:the |this )?\w+"
    rf"|keep (?:the )?(?:original|existing|rest)|(?:existing|remaining|previous|original|other) (?:\w+ )?{_PIECE}"
    r"|unverändert|inchangée?s?|sin cambios|invariat[oa]|inalterad[oa]|без изменений|ongewijzigd"
    r"|省略|中略|以下略|変更なし|以下同|不变|不變|생략|변경 없음|동일|अपरिवर्तित|دون تغيير"
)
_ASIDE = lazy_regex(
    rf"\[[^\[\]\n]{{1,100}}\](?![(\[:])|(?<!\])[(（【][^()（）\n]{{1,100}}[)）】]|<!--[^\n]{{1,100}}?-->|/\*[^\n]{{1,100}}?\*/"
    rf"|^[ \t>*_-]*(?://|#+ )?[ \t]*{_DOTS}[^\n]{{0,100}}$|^[ \t]*(?://|# )[^\n]{{1,100}}$",
    re.MULTILINE,
)
_SAYS_SAME = lazy_regex(_SAME, re.IGNORECASE)
# Dots at the edge of an aside mean "and so on" in any language.
_TRAILS_OFF = lazy_regex(rf"^\W*{_DOTS}|{_DOTS}\W*$")
_BARE_NOTE = lazy_regex(
    rf"^\W*(?:the )?(?:rest|remainder|(?:remaining|all other) {_PIECE}|everything else)(?: of (?:the |this )?{_PIECE})?"
    r" (?:is |are |remains? |stays? )?(?:unchanged|the same|as before|as is)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
# A placeholder stands for more than it says: at least this many more words must go than come.
_LEAST_LOSS = 3


def placeholders(revision: Revision) -> Iterator[Diagnostic]:
    new = revision.new.clean
    judged = 0
    for written in revision.forward.new_spans:
        if written.end < judged:
            continue
        lines = Span(max(judged, line_start(new, written.start)), line_end(new, written.end))
        judged = lines.end
        for note in (*_ASIDE.finditer(new, *lines), *_BARE_NOTE.finditer(new, *lines)):
            says_same = note.re is _BARE_NOTE or bool(_SAYS_SAME.search(note.group()))
            if (says_same or _TRAILS_OFF.search(note.group())) and _stands_in(revision, Span(*note.span()), says_same):
                advice = "write the text in full, or leave it out of the change"
                message = f"a placeholder stands where text was removed; {advice}"
                yield Diagnostic("placeholder", message, "error", span=Span(*note.span()))
                return


def _stands_in(revision: Revision, note: Span, says_same: bool) -> bool:
    old, new = revision.old, revision.new
    # A little either way, because a diff may pair the note's line breaks with old ones.
    edits = revision.backward.touches(Span(note.start - 2, note.end + 2))
    removed = "\n".join(edit.text for edit in edits)
    if not revision.backward.touches(note) or note.of(new.clean).strip() in removed:
        return False
    if new.markdown and new.structure.in_code(note.end - 1):
        # In code, dots are ordinary. Only a plain "unchanged" in place of old code counts.
        origin = revision.backward.map_position(note.start, "before")
        if not (says_same and new.structure.in_code_block(note.start) and old.structure.in_code_block(origin)):
            return False
    line = Span(line_start(new.clean, note.start), line_end(new.clean, note.end))
    own_line = word_count(line.of(new.clean)) == word_count(note.of(new.clean))
    in_sentence = all(WORD.search(new.clean, *side) for side in ((line.start, note.start), (note.end, line.end)))
    if in_sentence and not _TRAILS_OFF.search(note.of(new.clean)):
        return False
    added = sum(word_count(edit.span.of(new.clean)) for edit in edits)
    loss = word_count(removed) - (0 if says_same and own_line else added)
    return loss >= _LEAST_LOSS * (1 if says_same else 2)
