"""Carries edits from a quote over to the real text, so that misquoted context stays as the author wrote it.

An edit is refused as a look-alike if its quote is too far off just where it falls.
"""

import re
from collections.abc import Iterable, Iterator

from docedit.markdown.patterns import ITEM_OR_HEADING, MARKUP, PAIRED_MARKUP
from docedit.markdown.prefixes import BLOCK_PREFIX
from docedit.merger.locate.alignment import Slip
from docedit.merger.locate.approximate import describe
from docedit.merger.locate.locator import Match, cuts_number
from docedit.merger.problems import Refusal
from docedit.text.changeset import ChangeSet, Edit, Span, edited
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD, find_words

_BEFORE_WORDS = lazy_regex(BLOCK_PREFIX.pattern + "[*_`]*")
_STOPS = frozenset(".,;:!?。、")
_LINE_TAIL = lazy_regex(r"[ \t*_`.:!?|。]*")


def carry_over(real_text: str, match: Match, intended: Iterable[Edit]) -> list[Edit]:
    """`intended` edits are over the quote; the result is over `real_text`."""
    text, find = match.view or real_text, match.reading.find
    edits = _grown_over_slips(find, list(intended), match.alignment.slips)
    edits = [piece for edit in edits for piece in _around_line_breaks(text, match, edit)]
    slips = [_settled(find, slip, edits) for slip in match.alignment.slips]
    for edit in edits:
        _check_quoted(text, match, edit, slips)
    to_real = ChangeSet(len(find), tuple(Edit(*slip.quoted, slip.real.of(text)) for slip in slips))
    dropped = _dropped_indent(text, match) if match.step != "exact" else ""
    carried: list[Edit] = []
    for edit in [_with_indent(match, edit, dropped) for edit in edits] if dropped else edits:
        real = _snapped_to_lines(text, match, edit, _mapped(text, to_real, match.span.start, edit))
        if match.step != "exact":
            _check_line_break(text, match, edit, real)
        floor = carried[-1].end if carried else 0
        carried.append(Edit(max(floor, real.start), max(floor, real.end), real.text))
    if slips:
        _check_markup_pairs(text, match, edits, carried)
    if any(edit.text.strip() and edit.span.of(text) != edit.span.of(real_text) for edit in carried):
        raise _look_alike(match, "it would rewrite a link whose address its quote leaves out")
    return carried


def _grown_over_slips(find: str, edits: list[Edit], slips: Iterable[Slip]) -> list[Edit]:
    """An edit that ends inside a slip of form takes in the rest of it."""
    forms = [slip.quoted for slip in slips if slip.kind == "form"]
    grown: list[Edit] = []
    reach = 0
    for edit in edits:
        start = next((form.start for form in forms if form.start < edit.start < form.end), edit.start)
        end = next((form.end for form in forms if form.start < edit.end < form.end), edit.end)
        lead = find[start : edit.start]
        if grown and start < grown[-1].end:
            previous = grown.pop()
            own = previous.text[: len(previous.text) - (previous.end - reach)]
            start, lead = previous.start, own + find[reach : edit.start]
        grown.append(Edit(start, end, lead + edit.text + find[edit.end : end]))
        reach = edit.end
    return grown


def _around_line_breaks(text: str, match: Match, edit: Edit) -> Iterator[Edit]:
    """Where the quote joined two lines, a rewrite keeps the line break if it keeps the word after or before it."""
    find = match.reading.find
    breaks = [
        slip.quoted
        for slip in match.alignment.slips
        if slip.quoted.of(find) == " " and slip.real.of(text).count("\n") == 1 and "\n" not in edit.text
    ]
    for space in breaks:
        if edit.start < space.start and space.end < edit.end:
            before, after = find[edit.start : space.start].rpartition(" ")[2], find[space.end :].partition(" ")[0]
            words = edit.text.split(" ")
            if words[1:].count(after) == 1:
                cut = words.index(after, 1)
            elif words[:-1].count(before) == 1:
                cut = words.index(before) + 1
            else:
                continue
            yield Edit(edit.start, space.start, " ".join(words[:cut]))
            edit = Edit(space.end, edit.end, " ".join(words[cut:]))
    yield edit


def _settled(find: str, slip: Slip, edits: list[Edit]) -> Slip:
    """Slide skipped text to where no edit covers it, and if it can be, to the start of a line."""
    if not slip.slack:
        return slip

    def unfitness(shift: int) -> tuple[bool, bool]:
        point = slip.quoted.start + shift
        return any(edit.start < point < edit.end for edit in edits), find[point - 1 : point] != "\n"

    shift = min(range(slip.slack + 1), key=unfitness)
    return slip._replace(quoted=slip.quoted.shifted(shift), real=slip.real.shifted(shift))


def _mapped(text: str, to_real: ChangeSet, offset: int, edit: Edit) -> Edit:
    """Decide about the real characters at the edit's edges that the quote left out."""
    outer_start, outer_end = to_real.map_outer(edit.span).shifted(offset)
    start, end = to_real.map_inner(edit.span).shifted(offset)
    lead, trail = text[outer_start:start], text[end:outer_end]
    if edit.start == edit.end:
        return _inserted(text, Span(outer_start, outer_end), edit.text)
    opens = len(lead) - len(lead.rstrip(MARKUP)) if not text[start : start + 1].isspace() else 0
    closes = len(trail) - len(trail.lstrip(MARKUP)) if not text[end - 1].isspace() else 0
    removed, emptied = text[start:end], opens and closes and not edit.text.strip()
    if lead and not WORD.search(lead) and edit.text.startswith(lead):
        start = outer_start
    elif opens and (emptied or _holds_partner(lead[-1], removed)):
        start -= opens
    if trail and not WORD.search(trail) and edit.text.endswith(trail):
        end = outer_end
    elif closes and (emptied or _holds_partner(trail[0], removed[::-1])):
        end += closes
    elif not trail.strip("> \t") and "\n" in removed and not _keeps_line_start(text, start, removed, edit.text):
        # Spaces at the end of removed lines go with them, and so does the indent of a line that is joined on.
        end = outer_end
    return Edit(start, end, edit.text)


def _keeps_line_start(text: str, position: int, removed: str, written: str) -> bool:
    """Whether what follows `removed` starts a line, and still does once `written` takes its place at `position`."""
    starts = written.endswith("\n") if written else not text[line_start(text, position) : position].strip("> \t")
    return starts and removed.endswith("\n")


def _holds_partner(markup: str, removed: str) -> bool:
    """Whether `removed`, read from the side where the markup stands, closes it."""
    runs = [
        run
        for run in re.finditer(f"{re.escape(markup)}+", removed)
        if removed[max(0, run.start() - 1) : run.end() + 1].strip() != run.group()
    ]
    closes = bool(runs) and not removed[runs[0].start() - 1].isspace() and not WORD.match(removed, runs[0].end())
    return closes or len(runs) % 2 == 1


def _inserted(text: str, extra: Span, new: str) -> Edit:
    """Insert `new` where the real text has `extra` characters that the quote left out."""
    left_out = extra.of(text)
    starts_with_it = new.startswith(left_out) and not new.endswith("\n")
    restores = starts_with_it or new.endswith("\n" * left_out.isspace() + left_out)
    if restores and not WORD.search(left_out) and "\n" not in left_out:
        return Edit(*extra, new)
    follows_word = extra.start > 0 and not text[extra.start - 1].isspace()
    if follows_word and not WORD.search(left_out):
        position = extra.end if not left_out.isspace() or new.startswith("\n") else extra.start
    elif new.endswith("\n") or follows_word:
        position = extra.start
    else:
        position = extra.start + len(left_out.rstrip(MARKUP))
    return Edit(position, position, new)


def _snapped_to_lines(text: str, match: Match, quoted: Edit, edit: Edit) -> Edit:
    """Whole lines go in, and come out, between lines, though the quote left out a bullet, an indent or a stop."""
    start, end = line_start(text, edit.start), line_end(text, edit.end)
    if edit.start == edit.end:
        find = match.reading.find
        quotes_prefix = bool(find[line_start(find, quoted.start) : quoted.start].strip())
        is_after_prefix = not quotes_prefix and _BEFORE_WORDS.fullmatch(text, start, edit.start)
        if edit.text.endswith("\n") and is_after_prefix and edit.end < end:
            return Edit(start, start, edit.text)
        at_end = quoted.end == len(match.reading.find) and start < edit.start
        if at_end and edit.text.startswith("\n") and _LINE_TAIL.fullmatch(text, edit.end, end):
            return Edit(end, end, edit.text)
    elif quoted.end == len(match.reading.find) and _repeats_stop(text, edit):
        return Edit(edit.start, edit.end + 1, edit.text)
    elif not edit.text and text[edit.end - 1] == "\n" and text[edit.start] != "\n":
        unquoted = text[start : edit.start]
        if not unquoted.strip("> \t") or (match.step != "exact" and _BEFORE_WORDS.fullmatch(unquoted)):
            return Edit(start, edit.end, "")
    return edit


def _repeats_stop(text: str, edit: Edit) -> bool:
    """The quote stopped short of the full stop that its new text brings along."""
    stop = text[edit.end : edit.end + 1]
    beside = text[edit.end - 1], text[edit.end + 1 : edit.end + 2]
    return stop in _STOPS and edit.text.endswith(stop) and stop not in beside


def _dropped_indent(text: str, match: Match) -> str:
    """A quote that drops one indent or quote prefix from every line has dropped it from its new lines too."""
    quoted = _indents(match.reading.find)
    real = _indents(text[line_start(text, match.span.start) : match.span.end])
    dropped = real[-1].removesuffix(quoted[-1]) if len(quoted) == len(real) > 1 else ""
    return dropped if [dropped + indent for indent in quoted] == real else ""


def _indents(text: str) -> list[str]:
    return [line[: -len(line.lstrip("> \t"))] for line in text.split("\n") if WORD.search(line)]


def _with_indent(match: Match, edit: Edit, dropped: str) -> Edit:
    find, adds = match.reading.find, edit.start == edit.end
    # Where the edit splits a line, the rest of that line needs the indent too.
    rest = "" if find[edit.end - 1 : edit.end] in ("", "\n") else find[edit.end : edit.end + 1]
    starts = [feed.end() for feed in re.finditer("\n(?=.)", edit.text + rest)]
    if adds and not rest and edit.text.endswith("\n") and edit.text[0] != "\n":
        starts.append(0)
    if all(edit.text.startswith(dropped, start) for start in starts):
        return edit
    if adds and not (WORD.search(find, 0, edit.start) and WORD.search(find, edit.end)):
        # Beyond the quote's edge a new block may well be meant to stand further out.
        if "\n\n" in edit.text or ITEM_OR_HEADING.match(edit.text.lstrip("\n")):
            return edit
        raise _look_alike(match, "its quote leaves out the indent, so that of its new lines is unclear")
    return edit._replace(text=edited(edit.text, (Edit(at, at, dropped) for at in starts)))


def check_whole(text: str, match: Match) -> None:
    """Refuse a match unless all of it could be removed."""
    _check_quoted(match.view or text, match, Edit(0, len(match.reading.find), ""), list(match.alignment.slips))


def _check_quoted(text: str, match: Match, edit: Edit, slips: list[Slip]) -> None:
    """Nothing is removed or rewritten that the model did not quote."""
    find, alignment = match.reading.find, match.alignment
    for slip in slips:
        if slip.kind != "form" and slip.quoted.overlaps(edit.span):
            raise _look_alike(match, f"it would change text that it misquotes: {describe(find, text, slip)}")
        if slip.kind not in ("form", "spelling") and _blurs(find, text, slip, edit):
            raise _look_alike(match, f"it is unclear where its new text goes: {describe(find, text, slip)}")
    at_start, at_end = not find_words(find[: edit.start]), not find_words(find[edit.end :])
    one_line = "\n" not in find.strip()
    if ((at_start or one_line) and not alignment.firm_start) or (at_end and not alignment.firm_end):
        raise _look_alike(match, "it quotes a whole line or sentence, but the real one is longer")
    if (at_start and cuts_number(text, match.span.start)) or (at_end and cuts_number(text, match.span.end)):
        raise _look_alike(match, "its quote covers only part of a number")


def _blurs(find: str, text: str, slip: Slip, edit: Edit) -> bool:
    """Whether the edit lies so close to a slip that it may belong on either side, or be in place already."""
    between = find[min(edit.end, slip.quoted.end) : max(edit.start, slip.quoted.start)]
    if WORD.search(between):
        return False
    whole_lines = "\n" in slip.real.of(text) and find[slip.quoted.start - 1 : slip.quoted.start] == "\n"
    if whole_lines:
        return edit.start == edit.end and "\n" in edit.text and not between.strip()
    return "\n" not in between and not WORD.search(edit.span.of(find))


def _check_line_break(text: str, match: Match, quoted: Edit, edit: Edit) -> None:
    """New lines at the edge of a quote suppose that a line ends there, not that more is attached to it."""
    after = quoted.start == len(match.reading.find) and edit.text.startswith("\n") and text[edit.end : edit.end + 1]
    before = quoted.end == 0 and edit.text.endswith("\n") and text[edit.start - 1 : edit.start]
    if any(beyond and beyond.isascii() and not beyond.isspace() for beyond in (after, before)):
        raise _look_alike(match, "it adds lines where the real line does not end")


def _check_markup_pairs(text: str, match: Match, intended: list[Edit], carried: list[Edit]) -> None:
    """An edit must not cut one half off emphasis or code that its quote did not show."""
    find = match.reading.find
    around = Span(line_start(text, match.span.start), line_end(text, match.span.end))
    versions = around.of(text), edited(around.of(text), carried, around.start), find, edited(find, intended)
    for markup in PAIRED_MARKUP:
        odd = [len(markup.findall(version)) % 2 for version in versions]
        if odd[0] < odd[1] and odd[2] == odd[3]:
            raise _look_alike(match, "it would break emphasis or code that its quote leaves out")


def _look_alike(match: Match, message: str) -> Refusal:
    return Refusal("look-alike", message, match.span)
