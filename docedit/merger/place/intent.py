"""What a replace really changes: the difference between its quote and its new text."""

from itertools import accumulate

from docedit.text.changeset import Edit, Span
from docedit.text.diff import Hunk, hunks
from docedit.text.words import find_words, tokens, word_count

# A passage that keeps less than this share of its words is a rewrite.
_KEPT_SHARE = 0.5
# Shared stretches of up to this many words, between larger changes, are chance.
_STRAY_WORDS = 3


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
    old_starts, new_starts = [0, *accumulate(map(len, old_tokens))], [0, *accumulate(map(len, new_tokens))]
    changes: list[tuple[Span, Span]] = []
    for hunk in _word_hunks(old_tokens, new_tokens):
        change = (
            Span(old_starts[hunk.old_start], old_starts[hunk.old_end]),
            Span(new_starts[hunk.new_start], new_starts[hunk.new_end]),
        )
        while changes and _is_chance(old, new, changes[-1], change):
            change = _joined(changes.pop(), change)
        changes.append(change)
    if len(changes) > 1:
        whole = _joined(changes[0], changes[-1])
        removed = sum(word_count(span.of(old)) for span, _ in changes)
        kept = word_count(whole[0].of(old)) - removed
        if kept < _KEPT_SHARE * min(word_count(whole[0].of(old)), word_count(whole[1].of(new))):
            changes = [whole]
    return [Edit(*span, written.of(new)) for span, written in changes]


def _word_hunks(old: list[str], new: list[str]) -> list[Hunk]:
    """Words are paired first. Spaces are so common that they would otherwise outvote them."""
    old_words = [index for index, token in enumerate(old) if find_words(token)]
    new_words = [index for index, token in enumerate(new) if find_words(token)]
    pins: list[tuple[int, int]] = []
    old_at = new_at = 0
    ending = Hunk(len(old_words), len(old_words), len(new_words), len(new_words))
    for hunk in (*hunks([old[index] for index in old_words], [new[index] for index in new_words]), ending):
        pins += zip(old_words[old_at : hunk.old_start], new_words[new_at : hunk.new_start], strict=True)
        old_at, new_at = hunk.old_end, hunk.new_end
    found: list[Hunk] = []
    old_at = new_at = 0
    for old_pin, new_pin in (*pins, (len(old), len(new))):
        left, right = old[old_at:old_pin], new[new_at:new_pin]
        if left != right and (inner := hunks(left, right)):
            outline = inner[0]._replace(old_end=inner[-1].old_end, new_end=inner[-1].new_end)
            found += (
                hunk.shifted(old_at, new_at) for hunk in ([outline] if find_words("".join(left + right)) else inner)
            )
        old_at, new_at = old_pin + 1, new_pin + 1
    return found


def _is_chance(old: str, new: str, first: tuple[Span, Span], second: tuple[Span, Span]) -> bool:
    shared = word_count(old[first[0].end : second[0].start])
    if not 0 < shared <= _STRAY_WORDS:
        return False
    return all(shared < max(word_count(span.of(old)), word_count(written.of(new))) for span, written in (first, second))


def _joined(first: tuple[Span, Span], last: tuple[Span, Span]) -> tuple[Span, Span]:
    return Span(first[0].start, last[0].end), Span(first[1].start, last[1].end)
