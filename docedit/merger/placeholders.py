"""Catches a note such as "rest unchanged" that stands where the author's text was."""

import re
from collections.abc import Iterator

from docedit.merger.problems import Problem
from docedit.merger.revision import Revision
from docedit.merger.slips import word_count
from docedit.text.changeset import Span
from docedit.text.source import line_end, line_start

_DOTS = r"(?:\.\.\.|…+|⋯+)"
_SAME = (
    r"unchanged|unmodified|untouched|omitted|elided|truncated|snip(?:ped)?|for brevity|as (?:before|above|is)"
    r"|no changes?|(?:remains?|stays?) (?:the )?(?:same|intact)|rest of (?:the |this )?\w+"
    r"|(?:existing|remaining|previous|original|other) (?:\w+ )?(?:content|text|code|sections?|lines|items|rows|steps)"
    r"|unverändert|inchangée?s?|sin cambios|invariat[oa]|inalterad[oa]|без изменений|ongewijzigd"
    r"|省略|中略|以下略|変更なし|以下同|不变|不變|생략|변경 없음"
)
_ASIDE = re.compile(
    rf"\[[^\[\]\n]{{1,100}}\](?![(\[:])|(?<!\])[(（【][^()（）\n]{{1,100}}[)）】]|<!--[^\n]{{1,100}}?-->|/\*[^\n]{{1,100}}?\*/"
    rf"|^[ \t>*_-]*(?://|#+ )?[ \t]*{_DOTS}[^\n]{{0,100}}$|^[ \t]*(?://|# )[^\n]{{1,100}}$",
    re.MULTILINE,
)
_SAYS_SAME = re.compile(_SAME, re.IGNORECASE)
# Dots at the edge of an aside mean "and so on" in any language.
_TRAILS_OFF = re.compile(rf"^\W*{_DOTS}|{_DOTS}\W*$")
_BARE_NOTE = re.compile(
    r"^\W*(?:the )?(?:rest|remainder|remaining \w+|everything else|all other \w+)(?: of (?:the |this )?\w+)?"
    r" (?:is |are |remains? |stays? )?(?:unchanged|the same|as before|as is)\W*$",
    re.IGNORECASE | re.MULTILINE,
)
# A placeholder stands for more than it says: at least this many more words must go than come.
_LEAST_LOSS = 3


def check_placeholders(revision: Revision) -> Iterator[Problem]:
    old, new = revision.old.clean, revision.new.clean
    judged = 0
    for written in revision.forward.new_spans:
        lines = Span(max(judged, line_start(new, written.start)), line_end(new, written.end))
        judged = lines.end
        for note in (*_ASIDE.finditer(new, *lines), *_BARE_NOTE.finditer(new, *lines)):
            says_same = note.re is _BARE_NOTE or bool(_SAYS_SAME.search(note.group()))
            if not says_same and not _TRAILS_OFF.search(note.group()):
                continue
            # One line either way, because a diff may pair the note's line breaks with old ones.
            edits = revision.backward.touches(Span(note.start() - 2, note.end() + 2))
            removed = "\n".join(edit.text for edit in edits)
            if not revision.backward.touches(Span(*note.span())) or note.group().strip() in removed:
                continue
            origin = revision.backward.map_position(note.start(), "before")
            if revision.old.markdown and revision.new.structure.in_code(note.end() - 1):
                # In code, dots are ordinary. Only a plain "unchanged" in place of old code counts.
                if not (says_same and revision.old.structure.in_code_block(min(origin, len(old) - 1))):
                    continue
            added = sum(word_count(edit.span.of(new)) for edit in edits) - word_count(note.group())
            loss = word_count(removed) - (0 if says_same and _own_line(new, Span(*note.span())) else added)
            if loss >= _LEAST_LOSS * (1 if says_same else 2):
                message = (
                    "a placeholder stands where text was removed; write the text in full, or leave it out of the change"
                )
                yield revision.problem("placeholder", message, note.start())
                return


def _own_line(text: str, span: Span) -> bool:
    return not word_count(text[line_start(text, span.start) : span.start] + text[span.end : line_end(text, span.end)])
