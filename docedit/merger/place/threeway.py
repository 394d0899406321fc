"""Carries edits from a quote over to the real text, so that misquoted context stays as the author wrote it."""

import re
from collections.abc import Iterable, Iterator

from docedit.markdown.patterns import HEADING_MARKS
from docedit.markdown.prefixes import CONTAINER_PREFIX
from docedit.merger.locate.folding import MARKUP
from docedit.merger.locate.locator import Match
from docedit.merger.locate.slips import Slip
from docedit.merger.place.indentation import indented
from docedit.merger.place.look_alikes import check_line_break, check_markup_pairs, check_quoted
from docedit.merger.problems import Refusal
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import WORD

_BLOCK_PREFIX = lazy_regex(CONTAINER_PREFIX.pattern + rf"(?:{HEADING_MARKS}+)?[*_`]*")
_STOPS = frozenset(".,;:!?。、")
_LINE_TAIL = lazy_regex(r"[ \t*_`.:!?|。]*")


def carry_over(text: str, match: Match, intended: Iterable[Edit]) -> list[Edit]:
    """`intended` edits are over the quote; the result is over `text`."""
    view = match.view or text
    carried = _carried(view, match, intended)
    if any(edit.text.strip() and edit.span.of(view) != edit.span.of(text) for edit in carried):
        raise Refusal("look-alike", "it would rewrite a link whose address its quote leaves out", match.span)
    return carried


def _carried(text: str, match: Match, intended: Iterable[Edit]) -> list[Edit]:
    find = match.reading.find
    edits = _grown_over_slips(find, list(intended), match.alignment.slips)
    edits = [piece for edit in edits for piece in _around_line_breaks(text, match, edit)]
    slips = [_settled(find, slip, edits) for slip in match.alignment.slips]
    for edit in edits:
        check_quoted(text, match, edit, slips)
    to_real = ChangeSet(len(find), tuple(Edit(*slip.quoted, slip.real.of(text)) for slip in slips))
    carried: list[Edit] = []
    for edit in indented(text, match, edits):
        real = _snapped_to_lines(text, match, edit, _mapped(text, to_real, match.span.start, edit))
        if match.step != "exact":
            check_line_break(text, match, edit, real)
        floor = carried[-1].end if carried else 0
        carried.append(Edit(max(floor, real.start), max(floor, real.end), real.text))
    if slips:
        check_markup_pairs(text, match, edits, carried)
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
    moved = (Span(span.start + shift, span.end + shift) for span in (slip.quoted, slip.real))
    return Slip(slip.kind, next(moved), next(moved), slip.slack)


def _mapped(text: str, to_real: ChangeSet, offset: int, edit: Edit) -> Edit:
    """Decide about the real characters at the edit's edges that the quote left out."""
    outer_start, start = (offset + to_real.map_position(edit.start, side) for side in ("before", "after"))
    end, outer_end = (offset + to_real.map_position(edit.end, side) for side in ("before", "after"))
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
    elif (
        not trail.strip("> \t")
        and "\n" in removed
        and not (removed.endswith("\n") and _at_line_start(text, start, edit.text))
    ):
        # Spaces at the end of removed lines go with them, and so does the indent of a line that is joined on.
        end = outer_end
    return Edit(start, end, edit.text)


def _at_line_start(text: str, position: int, written: str) -> bool:
    """Whether a line starts after `written` is put at `position`."""
    return written.endswith("\n") if written else not text[line_start(text, position) : position].strip("> \t")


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
    restores = new.endswith("\n" * left_out.isspace() + left_out) or (
        new.startswith(left_out) and not new.endswith("\n")
    )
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
        is_after_prefix = not quotes_prefix and _BLOCK_PREFIX.fullmatch(text, start, edit.start)
        if edit.text.endswith("\n") and is_after_prefix and edit.end < end:
            return Edit(start, start, edit.text)
        at_end = quoted.end == len(match.reading.find) and start < edit.start
        if at_end and edit.text.startswith("\n") and _LINE_TAIL.fullmatch(text, edit.end, end):
            return Edit(end, end, edit.text)
    elif quoted.end == len(match.reading.find) and _repeats_stop(text, edit):
        return Edit(edit.start, edit.end + 1, edit.text)
    elif not edit.text and text[edit.end - 1] == "\n" and text[edit.start] != "\n":
        unquoted = text[start : edit.start]
        if not unquoted.strip("> \t") or (match.step != "exact" and _BLOCK_PREFIX.fullmatch(unquoted)):
            return Edit(start, edit.end, "")
    return edit


def _repeats_stop(text: str, edit: Edit) -> bool:
    """The quote stopped short of the full stop that its new text brings along."""
    stop = text[edit.end : edit.end + 1]
    return (
        stop in _STOPS
        and edit.text.endswith(stop)
        and stop not in (text[edit.end - 1], text[edit.end + 1 : edit.end + 2])
    )
