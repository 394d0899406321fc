"""Which passages a change to the code may have made untrue, and which hunks bear on them. No call is made."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from docedit.assistant.pages import Pages, View, passage_texts, stretches
from docedit.checks.past_pages import records_the_past
from docedit.harness.briefing import label
from docedit.harness.excerpt import whole_lines
from docedit.harness.request import estimate_tokens
from docedit.harness.task import ContextFile
from docedit.project.source import is_generated, is_test, without_keys
from docedit.text.changeset import Span
from docedit.text.names import terms_of
from docedit.text.patch import DiffHunk, preamble, read_diff, write_diff
from docedit.text.regex import lazy_regex
from docedit.text.search import Ranking

# Of the budget: for the passages, and for the diff.
STALE_SHARE, DIFF_SHARE = 0.4, 0.25
_LINES_PER_PIECE = 40
# What a term counts for on a line that is removed, added or only nearby, and in a test.
_REMOVED, _ADDED, _NEARBY, _IN_TEST = 2, 1, 0.2, 0.3
# Of the best passage's score. What is below it shares only common words with the change.
_LEAST_SHARE = 0.15
# A page that describes the change in one place often does so in others, so its best score adds to each of its passages.
_PAGE_SHARE = 0.3
_MOST_NAMED = 20
_TABLE_HEAD = lazy_regex(r"\|.*\n\|.*\n")


def add_stale_passages(view: View, hunks: Sequence[DiffHunk], budget: float) -> None:
    """The likeliest first, while they fit."""
    pages = view.pages
    found = [
        (name, span, text)
        for name in pages.paths
        if not records_the_past(name, text := pages.text(name))
        for span in stretches(text)
    ]
    scores = Ranking((terms_of(f"{name} {span.of(text)}") for name, span, text in found), _query(hunks)).scores()
    best = defaultdict[str, float](float)
    for index, score in scores.items():
        best[found[index][0]] = max(best[found[index][0]], score)
    totals = [scores.get(index, 0) + _PAGE_SHARE * best[name] for index, (name, _, _) in enumerate(found)]
    least = _LEAST_SHARE * max(totals, default=0)
    for total, (name, span, text) in sorted(zip(totals, found, strict=True), key=lambda pair: -pair[0]):
        if total > least and view.tokens + estimate_tokens(span.of(text)) <= budget:
            view.add(name, [whole_lines(text, span), *_table_head(text, span.start)], budget)


def trimmed_for(pages: Pages, diff: ContextFile, budget: int, notes: list[str]) -> ContextFile:
    """A diff that the user gave. It goes out with every call, so it keeps only what bears on the pages, and no key.

    What stands before its first file, such as a commit's message, stays.
    """
    given, tokens = read_diff(diff.text), int(budget * DIFF_SHARE)
    hunks, start = without_keys(given), preamble(diff.text)
    if keys := sorted({hunk.name for hunk in given} - {hunk.name for hunk in hunks}):
        notes.append(f"Not sent, since it may hold a key: the diff of {', '.join(keys)}.")
    if estimate_tokens(diff.text) <= tokens and not any(is_generated(hunk.name) for hunk in hunks):
        return ContextFile(diff.name, start + write_diff(hunks)) if keys else diff
    notes.append(f"The diff in {diff.name} was cut to what bears on the pages. To send more, raise --budget.")
    add_stale_passages(view := View(pages), hunks, budget * STALE_SHARE)
    return ContextFile(diff.name, start + trimmed(hunks, view, tokens)[1])


def trimmed(hunks: Iterable[DiffHunk], view: View, budget: int) -> tuple[list[DiffHunk], str]:
    """What fits of the hunks, and their text. Those come first that have most in common with the view."""
    pieces = [piece for hunk in hunks if not is_generated(hunk.name) for piece in hunk.pieces(_LINES_PER_PIECE)]
    query = {term: math.log1p(count) for term, count in terms_of("\n".join(passage_texts(view.shown()))).items()}
    scores = Ranking((terms_of(piece.text("-+")) for piece in pieces), query).scores()
    kept = []
    for index in sorted(range(len(pieces)), key=lambda index: -scores.get(index, 0) * _weight(pieces[index])):
        if (size := estimate_tokens(write_diff([pieces[index]]))) <= budget:
            kept.append(index)
            budget -= size
    sent = [pieces[index] for index in sorted(kept)]
    cut = sorted(
        {pieces[index].name for index in {*range(len(pieces))} - {*kept}}, key=lambda name: (is_test(name), name)
    )
    remark = "\n" + label("diff_cut", count=len(cut), names=", ".join(cut[:_MOST_NAMED])) if cut else ""
    return sent, write_diff(sent) + remark


def _table_head(text: str, position: int) -> Iterator[Span]:
    """Rows from the middle of a long table mean little without its first two lines."""
    head = _TABLE_HEAD.match(text, text.rfind("\n\n|", 0, position) + 2) if text.startswith("|", position) else None
    if head:
        yield Span(*head.span())


def _query(hunks: Iterable[DiffHunk]) -> dict[str, float]:
    """A term that a hunk both removes and adds has only moved, so it counts as nearby."""
    weights = defaultdict[str, float](float)
    for hunk in (piece for whole in hunks if not is_generated(whole.name) for piece in whole.pieces(_LINES_PER_PIECE)):
        old, new = terms_of(hunk.text("-")), terms_of(hunk.text("+"))
        nearby: Counter[str] = terms_of(f"{hunk.name} {hunk.heading} {hunk.text('-+ ')}")
        for terms, weight in ((old - new, _REMOVED), (new - old, _ADDED), (nearby, _NEARBY)):
            for term in terms:
                weights[term] += weight * _weight(hunk)
    return {term: math.log1p(weight) for term, weight in weights.items()}


def _weight(hunk: DiffHunk) -> float:
    return _IN_TEST if is_test(hunk.name) else 1
