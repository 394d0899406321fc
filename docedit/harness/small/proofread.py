"""Correcting mistakes, and nothing else. Each possible correction is weighed against the author's words by the model.

The dictionary suggests some. Reading in full, the model also copies each sentence, and so suggests its own.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from docedit.harness.request import estimate_tokens
from docedit.harness.small import dictionary
from docedit.harness.small.assignment import Assignment, Declined, Result, replacement
from docedit.harness.small.calls import copying, odds_after
from docedit.harness.small.dictionary import Vocabulary, is_known, is_regional
from docedit.harness.small.differences import Attempt
from docedit.harness.small.guards import check_losses
from docedit.harness.small.intent import Intent
from docedit.harness.small.passages import BetweenPassages, Passage
from docedit.harness.small.repairs import Masked
from docedit.harness.small.rewrite import MOST_PASSAGES, scope_of
from docedit.harness.small.terms import is_spelt_alike, terms, words
from docedit.markdown.patterns import SOFT_BREAK
from docedit.markdown.prose import Prose
from docedit.text.changeset import Edit, Span
from docedit.text.counting import plural
from docedit.text.words import find_words, sentence_spans

_ASKS_FOR_ALL = re.compile(r"\bin full\b|\bthorough|\b(?:every|each) (?:word|sentence|line)\b", re.IGNORECASE)
# What the model is shown around a place that the dictionary found. Reading takes nearly all of the time.
_BEFORE, _AFTER = re.compile(r"(?:\S+ +){0,6}\S*\Z"), re.compile(r"\S*(?: +\S+){0,4}")
# How likely the model must be to write a correction, in place of what no dictionary has and of anything else.
_LIKELY, _SURE = 0.5, 0.95
_SPARE_TOKENS = 5
# Of a full reading by the default model on two cores.
_TOKENS_A_MINUTE = 750
_ASKS_FOR_CAPITALS = re.compile(r"capital|(?:upper|lower|letter|sentence|title)\W?case", re.IGNORECASE)
_ASKS_FOR_PUNCTUATION = re.compile(r"[ck]ommas?\b|p[uo]n[ct]+ua|hyphen|full stop|period|\bspac(?:e|ing)", re.IGNORECASE)
_MARKUP = re.compile(r"[\d*_`~\[\]<>|#{}\\\n]")
_PUNCTUATION = re.compile(r"[^\w\s']")
_EITHER_WILL_DO = {"that", "which", "who", "whom"}
# Enough for a phrase that keeps its nouns and verbs, as "me and my sister has" does in "my sister and I have".
_MOST_WORDS = 5


class _Correction(NamedTuple):
    # Over the document.
    edit: Edit
    certainty: float
    is_sure: bool
    # It respells a word, or removes a doubled one.
    is_slip: bool


def proofread(assignment: Assignment, intent: Intent) -> Result:
    between = None
    try:
        scope: Sequence[Passage] = scope_of(assignment, intent)
    except BetweenPassages as doubt:
        between, scope = doubt, doubt.neighbours
    is_marked = assignment.position is not None and len(scope) <= MOST_PASSAGES
    in_full = is_marked or bool(_ASKS_FOR_ALL.search(assignment.instruction))
    sentences = [sentence for passage in scope for sentence in _sentences(assignment, passage)]
    reader = _Reader(assignment, in_full, _vocabulary(assignment, sentences, in_full))
    found: list[_Correction] = []
    for done, sentence in enumerate(sentences, 1):
        found += reader.corrections(sentence)
        assignment.on_progress(done, len(sentences))
    chosen = [correction for correction in found if correction.is_sure]
    # The author says that this passage has a mistake. An unsure guess that adds, drops or moves words is mostly wrong.
    if is_marked and len(scope) <= 2 and found and not chosen:
        best = sorted(found, key=lambda correction: correction.certainty)[-1]
        if best.is_slip:
            chosen = [best]
    by_passage = [[one.edit for one in chosen if _meets(one.edit, passage.span)] for passage in scope]
    operations = [replacement(assignment.text, *edits) for edits in by_passage if edits]
    # If only one of the two holds a mistake, that one is meant.
    if between and len(operations) != 1:
        raise between
    how = "reading every sentence" if in_full else "weighing only what the dictionary doubts (add “in full” for more)"
    if not operations:
        raise Declined(f"The model found no mistake, {how}.")
    return Result(f"Corrected {plural(len(chosen), 'mistake')}, {how}.", operations)


def _meets(edit: Edit, span: Span, gap: int = 0) -> bool:
    return edit.start <= span.end + gap and span.start <= edit.end + gap


def _compete(one: Edit, other: Edit) -> bool:
    """A missing word can be put on either side of a space."""
    return _meets(one, other.span, gap=one.start == one.end or other.start == other.end)


class _Sentence(NamedTuple):
    """As the model sees it: on one line, with addresses and the like hidden."""

    text: str
    # Where it starts in `block`, and where that starts in the document.
    start: int
    block: Masked
    offset: int
    is_code: bool


def _sentences(assignment: Assignment, passage: Passage) -> Iterator[_Sentence]:
    blocks = [(passage.kind == "paragraph", passage.span)]
    if passage.kind == "list":
        leaves = assignment.document.structure.root.leaves_near(passage.span)
        blocks = [
            (leaf.kind == "paragraph", Span(max(leaf.start, passage.span.start), min(leaf.end, passage.span.end)))
            for leaf in leaves
            if leaf.kind in ("paragraph", "heading", "table")
        ]
    for is_wrapped, span in blocks:
        block = Masked(span.of(assignment.text), assignment.document.suffix == ".mdx", is_wrapped)
        for found in sentence_spans(block.text):
            yield _Sentence(found.of(block.text).rstrip(), found.start, block, span.start, passage.kind == "code")


def _vocabulary(assignment: Assignment, sentences: Sequence[_Sentence], in_full: bool) -> dictionary.Vocabulary | None:
    """None where there is no dictionary, which only a full reading can do without."""
    text = " ".join(sentence.text for sentence in sentences)
    if dictionary.is_installed() and dictionary.is_english(text):
        return assignment.vocabulary()
    if in_full:
        return None
    lack = "The dictionary knows only English" if dictionary.is_installed() else "harper-py is not installed"
    time = plural(math.ceil(estimate_tokens(text) / _TOKENS_A_MINUTE), "minute")
    assignment.notes.append(f"{lack}. To have the model read every sentence, add “in full”: about {time} on two cores.")
    raise Declined("Nothing was proofread.")


class _Reader:
    def __init__(self, assignment: Assignment, in_full: bool, vocabulary: dictionary.Vocabulary | None) -> None:
        self._assignment, self._in_full, self._vocabulary = assignment, in_full, vocabulary
        self._prose = Prose(assignment.document.structure)

    def corrections(self, sentence: _Sentence) -> list[_Correction]:
        """Those that the model finds likely, none of which touches another."""
        places = list(self._vocabulary.suggestions(sentence.text)) if self._vocabulary else []
        if self._in_full:
            # Backwards, since the model then has nothing to read again.
            places = sorted([*places, *self._own_suggestions(sentence.text)], reverse=True)
        found: list[_Correction] = []
        for edits in places:
            weighed = [correction for edit in edits if (correction := self._weighed(sentence, edit))]
            best = max(weighed, key=lambda correction: correction.certainty, default=None)
            if best and best.certainty >= _LIKELY:
                found.append(best)
            elif best and self._vocabulary and not self._in_full:
                self._vocabulary.accepted.add(edits[0].span.of(sentence.text).lower())
        kept: list[_Correction] = []
        for correction in sorted(
            found, key=lambda one: (not one.is_sure, one.edit.start - one.edit.end, -one.certainty)
        ):
            with suppress(Declined):
                check_losses(self._assignment, correction.edit)
                if not any(_compete(correction.edit, other.edit) for other in kept):
                    kept.append(correction)
        return kept

    def _own_suggestions(self, sentence: str) -> Iterator[list[Edit]]:
        # The sentence is too long, or the model ran on.
        with suppress(Declined):
            request = replace(copying(sentence), stop="\n", max_tokens=2 * estimate_tokens(sentence) + _SPARE_TOKENS)
            copy = Attempt(sentence, self._assignment.ask(request).text.strip(), lambda _: {})
            for change in copy.differences():
                yield [Edit(*change.old, change.inserted)]
                # A correction may stand next to a change of style.
                old, new = list(re.finditer(r"\S+", change.removed)), change.inserted.split()
                for word, other in zip(old, new, strict=True) if len(old) == len(new) > 1 else ():
                    yield [Edit(*word.span(), other).shifted(change.old.start)]

    def _weighed(self, sentence: _Sentence, edit: Edit) -> _Correction | None:
        """None for an edit that corrects no mistake, however likely it is."""
        text, placed = sentence.text, self._in_document(sentence, edit)
        is_prose = sentence.is_code or not self._prose.why_not(Span(placed.start, max(placed.end, placed.start + 1)))
        if not is_prose or not _may_be_correction(text, edit, self._assignment.instruction, self._vocabulary):
            return None
        before, after, removed = text[: edit.start], text[edit.end :], edit.span.of(text)
        if not self._in_full:
            before, after = _BEFORE.findall(before[-200:])[0], _AFTER.findall(after)[0]
        old, new = (f" {before}{middle}{after}" for middle in (removed, edit.text))
        was, now = (Span(len(before) + 1, len(before) + 1 + len(middle)) for middle in (removed, edit.text))
        draft = Attempt(old, new, partial(odds_after, self._assignment, copying(old[1:])))
        certainty = draft.certainty(draft.difference(was, now))
        is_misspelt = self._vocabulary and not dictionary.is_known(removed)
        return _Correction(placed, certainty, certainty >= (_LIKELY if is_misspelt else _SURE), _is_slip(text, edit))

    def _in_document(self, sentence: _Sentence, edit: Edit) -> Edit:
        start, end = (sentence.offset + at for at in sentence.block.original(edit.shifted(sentence.start).span))
        text, new = self._assignment.text, edit.text.replace("'", "’") if "’" in sentence.block.text else edit.text
        if not (line_break := SOFT_BREAK.search(text[start:end])):
            return Edit(start, end, new)
        # The line break stays, in place of a space in the new words or beside them.
        left, right = start - (text[start - 1 : start] == " "), end + (text[end : end + 1] == " ")
        return Edit(left, right, line_break[0].join((text[left:start] + new + text[end:right]).rsplit(" ", 1)))


def _may_be_correction(sentence: str, edit: Edit, instruction: str, vocabulary: Vocabulary | None) -> bool:
    """False for a change of style or of meaning. There is no `vocabulary` for a language without a dictionary."""
    removed, inserted = (side.replace("’", "'") for side in (edit.span.of(sentence), edit.text))
    old, new = words(removed), words(inserted)
    if removed == inserted or _MARKUP.search(removed + inserted) or max(len(old), len(new)) > _MOST_WORDS:
        return False
    if old and new and {*old, *new} <= _EITHER_WILL_DO:
        return False
    if _changes_style(removed, inserted, bool(vocabulary) and not is_known(removed), instruction):
        return False
    if vocabulary and any(vocabulary.is_jargon(word) or is_regional(word) for word in set(old) - set(new)):
        return False
    return _is_slip(sentence, edit) or terms(removed) == terms(inserted)


def _is_slip(sentence: str, edit: Edit) -> bool:
    removed = edit.span.of(sentence)
    old, new = (words(side.replace("’", "'")) for side in (removed, edit.text))
    neighbours = words(sentence[: edit.start])[-2:] + words(sentence[edit.end :])[:2]
    is_doubled = (not new and set(old) <= set(neighbours)) or old == new * 2
    return is_doubled or (len(removed.split()) <= 2 and is_spelt_alike("".join(old), "".join(new)))


def _changes_style(removed: str, inserted: str, is_misspelt: bool, instruction: str) -> bool:
    """Whether it changes capitals, punctuation or the spaces within a compound, and was not asked to."""
    old, new = find_words(removed), find_words(inserted)
    is_recased = any(word not in new and word.casefold() in words(inserted) for word in old) or (
        len(old) == len(new) == 1 and old[0].istitle() != new[0].istitle()
    )
    is_respaced = removed.strip() != inserted.strip() and removed.replace(" ", "") == inserted.replace(" ", "")
    is_repunctuated = _PUNCTUATION.findall(removed) != _PUNCTUATION.findall(inserted) or not (old or new)
    if is_recased and not _ASKS_FOR_CAPITALS.search(instruction):
        return True
    return (is_repunctuated or (is_respaced and not is_misspelt)) and not _ASKS_FOR_PUNCTUATION.search(instruction)
