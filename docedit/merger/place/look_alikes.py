"""Refuses an edit whose quote was found, but is too far off just where the edit falls."""

from docedit.merger.locate.approximate import describe
from docedit.merger.locate.locator import Match, cuts_number
from docedit.merger.locate.slips import Slip
from docedit.merger.problems import Refusal
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD, find_words

_PAIRED_MARKUP = (lazy_regex("`+"), lazy_regex("~+"), lazy_regex(r"(?<=[^\s*])\*+|\*+(?=[^\s*])"))


def check_whole(text: str, match: Match) -> None:
    """Refuse a match unless all of it could be removed."""
    check_quoted(match.view or text, match, Edit(0, len(match.reading.find), ""), list(match.alignment.slips))


def check_quoted(text: str, match: Match, edit: Edit, slips: list[Slip]) -> None:
    """Nothing is removed or rewritten that the model did not quote."""
    find, alignment = match.reading.find, match.alignment
    for slip in slips:
        if slip.kind == "form":
            continue
        if slip.quoted.overlaps(edit.span):
            raise Refusal(
                "look-alike", f"it would change text that it misquotes: {describe(find, text, slip)}", match.span
            )
        if slip.kind != "spelling" and _blurs(find, text, slip, edit):
            raise Refusal(
                "look-alike", f"it is unclear where its new text goes: {describe(find, text, slip)}", match.span
            )
    at_start, at_end = not find_words(find[: edit.start]), not find_words(find[edit.end :])
    one_line = "\n" not in find.strip()
    if ((at_start or one_line) and not alignment.firm_start) or (at_end and not alignment.firm_end):
        raise Refusal("look-alike", "it quotes a whole line or sentence, but the real one is longer", match.span)
    if (at_start and cuts_number(text, match.span.start)) or (at_end and cuts_number(text, match.span.end)):
        raise Refusal("look-alike", "its quote covers only part of a number", match.span)


def _blurs(find: str, text: str, slip: Slip, edit: Edit) -> bool:
    """Whether the edit lies so close to a slip that it may belong on either side, or be in place already."""
    between = find[min(edit.end, slip.quoted.end) : max(edit.start, slip.quoted.start)]
    if WORD.search(between):
        return False
    whole_lines = "\n" in slip.real.of(text) and find[slip.quoted.start - 1 : slip.quoted.start] == "\n"
    if whole_lines:
        return edit.start == edit.end and "\n" in edit.text and not between.strip()
    return "\n" not in between and not WORD.search(edit.span.of(find))


def check_line_break(text: str, match: Match, quoted: Edit, edit: Edit) -> None:
    """New lines at the edge of a quote suppose that a line ends there, not that more is attached to it."""
    after = quoted.start == len(match.reading.find) and edit.text.startswith("\n") and text[edit.end : edit.end + 1]
    before = quoted.end == 0 and edit.text.endswith("\n") and text[edit.start - 1 : edit.start]
    if any(beyond and beyond.isascii() and not beyond.isspace() for beyond in (after, before)):
        raise Refusal("look-alike", "it adds lines where the real line does not end", match.span)


def check_markup_pairs(text: str, match: Match, intended: list[Edit], carried: list[Edit]) -> None:
    """An edit must not cut one half off emphasis or code that its quote did not show."""
    find = match.reading.find
    around = Span(line_start(text, match.span.start), line_end(text, match.span.end))
    real = around.of(text)
    result = ChangeSet.of(real, (edit.shifted(-around.start) for edit in carried)).apply(real)
    content = ChangeSet.of(find, intended).apply(find)
    for markup in _PAIRED_MARKUP:
        odd = [len(markup.findall(version)) % 2 for version in (real, result, find, content)]
        if odd[0] < odd[1] and odd[2] == odd[3]:
            raise Refusal("look-alike", "it would break emphasis or code that its quote leaves out", match.span)
