"""The four operations that quote their place: replace, delete, insert_before and insert_after.

What a replace changes is the difference between its quote and its new text.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from docedit.merger.locate.folding import fold
from docedit.merger.locate.locator import Locator, Match
from docedit.merger.operations import Operation
from docedit.merger.place.threeway import carry_over
from docedit.merger.problems import Refusal
from docedit.text.changeset import Edit, Span, as_one, edited
from docedit.text.diff import Hunk, as_edits, between_pairs, equal_pairs, hunks, hunks_within
from docedit.text.source import line_end, line_start
from docedit.text.words import find_words, splits_word, tokens, word_count

ANCHORED = ("replace", "delete", "insert_before", "insert_after")
# Added text of fewer letters may well stand nearby by chance.
_TELLING_LENGTH = 8
# A passage that keeps less than this share of its words is a rewrite.
_KEPT_SHARE = 0.5
# Shared stretches of up to this many words, between larger changes, are chance.
_STRAY_WORDS = 3


def anchored_edits(locator: Locator, operation: Operation, match: Match, markers: Sequence[str] = ()) -> list[Edit]:
    """`markers` holds the text of the live markers that the operation may quote."""
    text, find, content = locator.text, match.reading.find, match.reading.decode(operation.content)
    if operation.op == "insert_before":
        intended = [Edit(0, 0, content)]
    elif operation.op == "insert_after":
        intended = [Edit(len(find), len(find), content)]
    else:
        intended = _around_markers(find, content, markers)
    result = edited(find, intended)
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


def intended_edits(find: str, content: str) -> list[Edit]:
    """Edits over `find`. What they leave out is context, which must stay as the author wrote it."""
    old, new = find.split("\n"), content.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in old)]
    edits: list[Edit] = []
    for lines in _passages(old, new):
        start = starts[lines.old_start]
        before = "".join(line + "\n" for line in old[lines.old_start : lines.old_end])
        after = "".join(line + "\n" for line in new[lines.new_start : lines.new_end])
        if lines.old_end == len(old):
            # The last line has no line feed of its own, so whole lines take the one before them.
            borrowed = "" if before and after else "\n"
            before, after = (borrowed + before)[:-1], (borrowed + after)[:-1]
            start -= len(borrowed)
        edits += (edit.shifted(start) for edit in _passage_edits(before, after))
    return edits


def _passages(old: list[str], new: list[str]) -> list[Hunk]:
    """Runs of changed lines. Lines without words do not part two runs, since they match by chance."""
    passages: list[Hunk] = []
    for hunk in hunks(old, new):
        if passages and not any(find_words(line) for line in old[passages[-1].old_end : hunk.old_start]):
            passages[-1] = passages[-1]._replace(old_end=hunk.old_end, new_end=hunk.new_end)
        else:
            passages.append(hunk)
    return passages


def _passage_edits(old: str, new: str) -> list[Edit]:
    old_tokens, new_tokens = tokens(old), tokens(new)
    edits: list[Edit] = []
    for edit in as_edits(old_tokens, new_tokens, _word_hunks(old_tokens, new_tokens)):
        while edits and _is_chance(old, edits[-1], edit):
            edit = as_one(old, [edits.pop(), edit])
        edits.append(edit)
    if len(edits) < 2:
        return edits
    whole = as_one(old, edits)
    kept = word_count(whole.span.of(old)) - sum(word_count(edit.span.of(old)) for edit in edits)
    return [whole] if kept < _KEPT_SHARE * min(word_count(whole.span.of(old)), word_count(whole.text)) else edits


def _word_hunks(old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Words are paired first. Spaces are so common that they would otherwise outvote them."""
    old_words = [index for index, token in enumerate(old) if find_words(token)]
    new_words = [index for index, token in enumerate(new) if find_words(token)]
    differences = hunks([old[index] for index in old_words], [new[index] for index in new_words])
    pins = ((old_words[left], new_words[right]) for left, right in equal_pairs(differences, len(old_words)))
    for part in between_pairs(pins, len(old), len(new)):
        left, right = old[part.old_start : part.old_end], new[part.new_start : part.new_end]
        if left != right:
            inner = hunks_within(old, new, part)
            outline = inner[0]._replace(old_end=inner[-1].old_end, new_end=inner[-1].new_end)
            yield from [outline] if find_words("".join(left + right)) else inner


def _is_chance(old: str, first: Edit, second: Edit) -> bool:
    shared = word_count(old[first.end : second.start])
    sizes = (max(word_count(edit.span.of(old)), word_count(edit.text)) for edit in (first, second))
    return 0 < shared <= _STRAY_WORDS and shared < min(sizes)
