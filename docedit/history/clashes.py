"""Two writers' texts, compared by phrases, merged where they can be and set side by side where they cannot."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from docedit.merger.rebase import Rebase, TypingClashError
from docedit.text.changeset import ChangeSet, Edit, Span, joined
from docedit.text.diff import between, differing_parts, hunks
from docedit.text.words import find_words, splits_word, tokens

_WORDS_APART = 3


@dataclass(frozen=True)
class Clash:
    """A passage as each side has it, and with the words of both."""

    ours: str
    theirs: str
    both: str


def merge_around_clashes(base: str, ours: str, theirs: str) -> list[str | Clash]:
    """The merged text in order. All three have plain line feeds."""
    sides = phrases_between(base, ours), phrases_between(base, theirs)
    pieces: list[str | Clash] = []
    position = 0
    for span in _passages(base, *sides):
        mine, other = changed(base, sides[0], span), changed(base, sides[1], span)
        pieces.append(base[position : span.start])
        try:
            pieces.append(Rebase(span.of(base), other).carry(between(span.of(base), mine)).apply(other))
        except TypingClashError:
            pieces.append(Clash(mine, other, _both(base, *sides, span)))
        position = span.end
    return [*pieces, base[position:]]


def with_new_words(base: str, ours: ChangeSet, theirs: ChangeSet) -> str:
    """The text with all that either side wrote, and without all that either removed. Ours goes first at a place."""
    edits = []
    for place in joined(edit.span for edit in (*ours.edits, *theirs.edits)):
        near = (side.edits[index] for side in (ours, theirs) for index in side.indexes_near(place))
        first, *others = sorted(near, key=lambda edit: edit.span)
        text = first.text
        for other in others:
            text = _side_by_side(base, place, text, other.text)
        if others and splits_word(base[place.start - 1 : place.start] + text[:1], 1):
            text = f" {text}"
        if others and splits_word(
            (base[place.start - 1 : place.start] + text)[-1:] + base[place.end : place.end + 1], 1
        ):
            text = f"{text} "
        edits.append(Edit(*place, text))
    return ChangeSet(len(base), tuple(edits)).apply(base)


def _both(base: str, ours: ChangeSet, theirs: ChangeSet, passage: Span) -> str:
    """Where the two sides' changes meet, one side's words follow the other's."""
    edits = []
    for place in joined(side.edits[index].span for side in (ours, theirs) for index in side.indexes_near(passage)):
        old, mine, other = place.of(base), changed(base, ours, place), changed(base, theirs, place)
        if mine in (old, other):
            edits.append(Edit(*place, other))
        else:
            edits.append(Edit(*place, mine if other == old else _side_by_side(base, place, mine, other)))
    return changed(base, ChangeSet(len(base), tuple(edits)), passage)


def _passages(base: str, ours: ChangeSet, theirs: ChangeSet) -> Iterator[Span]:
    """The stretches that either side changed, joined where they are in one phrase."""
    passage = None
    for span in sorted(edit.span for edit in (*ours.edits, *theirs.edits)):
        gap = base[passage.end : span.start] if passage else ""
        if passage and ("\n" in gap or len(find_words(gap)) >= _WORDS_APART):
            yield passage
            passage = None
        passage = Span(passage.start, max(passage.end, span.end)) if passage else span
    if passage:
        yield passage


def changed(base: str, changes: ChangeSet, span: Span) -> str:
    """What the changes make of a span. One that reaches out of it only removes."""
    near = (changes.edits[index] for index in changes.indexes_near(span))
    inside = (
        Edit(max(edit.start, span.start), min(edit.end, span.end), edit.text if span.holds(edit.span) else "")
        for edit in near
    )
    return ChangeSet(span.end - span.start, tuple(edit.shifted(-span.start) for edit in inside)).apply(span.of(base))


def _side_by_side(base: str, place: Span, ours: str, theirs: str) -> str:
    """Lines go one under the other, and words stay in their line."""
    if not ours or not theirs:
        return ours + theirs
    starts_line = base[place.start - 1 : place.start] in ("", "\n")
    ends_line = base[place.end : place.end + 1] in ("", "\n")
    first, second = ours, theirs
    if starts_line and not ends_line:
        if theirs.endswith("\n") and not ours.endswith("\n"):
            first, second = theirs, ours
    elif not starts_line and ours.startswith("\n") and not theirs.startswith("\n"):
        first, second = theirs, ours
    if first.endswith("\n") or second.startswith("\n"):
        return first + second
    if starts_line and ends_line:
        return f"{first}\n{second}"
    return first + second if first[-1].isspace() or second[0].isspace() else f"{first} {second}"


def phrases_between(old: str, new: str) -> ChangeSet:
    """The changes that turn `old` into `new`, with those that only spaces part made one.

    `between` may pair two blank lines or spaces at the price of the words around them. Those words would seem to be
    deleted and written anew, and a merge would have them twice.
    """
    edits: list[Edit] = []
    for stretch in map(merged, runs(old, between(old, new).edits, " \t\n")):
        removed = stretch.span.of(old)
        for part in differing_parts(removed, stretch.text):
            for gap in around_shared_words(part.span.of(removed), part.text):
                gap = gap.shifted(stretch.start + part.start)
                edits += (edit.shifted(gap.start) for edit in between(gap.span.of(old), gap.text).edits)
    return ChangeSet(len(old), tuple(map(merged, runs(old, edits, " \t"))))


def around_shared_words(old: str, new: str, least_kept: float = 0) -> Iterator[Edit]:
    """The replacement of `old` by `new`, cut at each word that both have.

    Words are paired without the spaces between them, which are so common that they would outvote the words. If less
    than the share `least_kept` of them is paired, only those at the two ends count.
    """
    (old_words, old_starts), (new_words, new_starts) = _words(old), _words(new)
    found = hunks(old_words, new_words)
    kept = len(old_words) - sum(hunk.old_end - hunk.old_start for hunk in found)
    if found and kept < least_kept * min(len(old_words), len(new_words)):
        found = [found[0]._replace(old_end=found[-1].old_end, new_end=found[-1].new_end)]
    old_changed = {index for hunk in found for index in range(hunk.old_start, hunk.old_end)}
    new_changed = {index for hunk in found for index in range(hunk.new_start, hunk.new_end)}
    old_kept = [(start, len(old_words[index])) for index, start in enumerate(old_starts) if index not in old_changed]
    new_kept = [start for index, start in enumerate(new_starts) if index not in new_changed]
    old_at = new_at = 0
    for (old_start, size), new_start in zip([*old_kept, (len(old), 0)], [*new_kept, len(new)], strict=True):
        yield Edit(old_at, old_start, new[new_at:new_start])
        old_at, new_at = old_start + size, new_start + size


def _words(text: str) -> tuple[list[str], list[int]]:
    """The words and signs, and where each starts."""
    found = tokens(text)
    starts = accumulate(map(len, found), initial=0)
    pairs = [(token, start) for token, start in zip(found, starts, strict=False) if token.strip()]
    return [token for token, _ in pairs], [start for _, start in pairs]


def runs(text: str, edits: Iterable[Edit], blanks: str = "") -> list[list[Edit]]:
    """The edits, in groups that have no gap but `blanks`."""
    found: list[list[Edit]] = []
    for edit in edits:
        if found and not (gap := text[found[-1][-1].end : edit.start]).strip(blanks):
            found[-1].append(edit._replace(text=gap + edit.text))
        else:
            found.append([edit])
    return found


def merged(run: Sequence[Edit]) -> Edit:
    return Edit(run[0].start, run[-1].end, "".join(edit.text for edit in run))
