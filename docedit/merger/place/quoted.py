"""The four operations that quote their place: replace, delete, insert_before and insert_after."""

from collections.abc import Sequence

from docedit.merger.locate.folding import fold
from docedit.merger.locate.locator import Locator, Match
from docedit.merger.operations import Operation
from docedit.merger.place.intent import intended_edits
from docedit.merger.place.threeway import carry_over
from docedit.merger.problems import Refusal
from docedit.text.changeset import ChangeSet, Edit, Span
from docedit.text.source import line_end, line_start
from docedit.text.words import find_words, splits_word

ANCHORED = ("replace", "delete", "insert_before", "insert_after")
# Added text of fewer letters may well stand nearby by chance.
_TELLING_LENGTH = 8


def anchored_edits(locator: Locator, operation: Operation, match: Match, markers: Sequence[str] = ()) -> list[Edit]:
    """`markers` holds the text of the live markers that the operation may quote."""
    text, find, content = locator.text, match.reading.find, match.reading.decode(operation.content)
    if operation.op == "insert_before":
        intended = [Edit(0, 0, content)]
    elif operation.op == "insert_after":
        intended = [Edit(len(find), len(find), content)]
    else:
        intended = _around_markers(find, content, markers)
    result = ChangeSet.of(find, intended).apply(find)
    done = _exactly_in_place if match.step == "exact" else _loosely_in_place
    if done(text, match, result, intended):
        raise already_applied(match.span)
    # The quote's true home may have had this very edit, leaving only a twin to be found.
    if match.cost and (elsewhere := locator.closer_elsewhere(result, match)):
        raise already_applied(elsewhere)
    return carry_over(text, match, intended)


def already_applied(span: Span) -> Refusal:
    return Refusal("already applied", "the document already reads as this change would leave it", span)


def _around_markers(find: str, content: str, markers: Sequence[str]) -> list[Edit]:
    """A quoted marker is kept whole or removed whole: its words never pair with those of the new text."""
    edits: list[Edit] = []
    offset = 0
    for marker in sorted((marker for marker in markers if marker in find), key=find.index):
        if marker in content and marker in find:
            (before, _, find), (written, _, content) = find.partition(marker), content.partition(marker)
            edits += (edit.shifted(offset) for edit in intended_edits(before, written))
            offset += len(before) + len(marker)
        else:
            find = find.replace(marker, "ǂ" * len(marker))
    return [*edits, *(edit.shifted(offset) for edit in intended_edits(find, content))]


def _loosely_in_place(text: str, match: Match, result: str, intended: list[Edit]) -> bool:
    """Whether a misquoted place already holds the result, or the text that the edit would add."""
    find, span = match.reading.find, match.span
    for edit in intended:
        added, reach = fold(edit.text), 2 * len(edit.text) + 10
        before, after = fold(text[max(0, span.start - reach) : span.start]), fold(text[span.end : span.end + reach])
        if edit.start < edit.end or len(added) < _TELLING_LENGTH or not find_words(edit.text):
            continue
        near = before[-len(added) - 3 :] + fold(span.of(text)) + after[: len(added) + 3]
        if near.count(added) > fold(find).count(added):
            return True
    return result != find and result.strip() == span.of(text).strip()


def _exactly_in_place(text: str, match: Match, result: str, intended: list[Edit]) -> bool:
    """Whether the edit's own result already stands where its quote was found."""
    find, span = match.reading.find, match.span
    if not any(find_words(edit.text) for edit in intended) or len(fold(result)) <= len(fold(find)):
        return False
    offset = result.find(find)
    place = Span(span.start - offset, span.start - offset + len(result))
    if offset < 0 or place.start < 0 or place.of(text) != result or any(splits_word(text, edge) for edge in place):
        return False
    before, after = result[:offset], result[offset + len(find) :]
    # A new line is in place only if the real line holds nothing more.
    opens_line = "\n" not in before or before[0] == "\n" or line_start(text, place.start) == place.start
    ends_line = "\n" not in after or after[-1] == "\n" or line_end(text, place.end) == place.end
    return opens_line and ends_line
