"""Compares one passage with its own rewrite, and tells what has changed unasked."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, product, starmap

from rapidfuzz.distance import OSA

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses import exact, meaning
from docedit.checks.losses.asked import Instruction, names_in
from docedit.checks.losses.edited import EditedFile, EditedPassage
from docedit.checks.losses.facts import Fact, Facts
from docedit.checks.losses.meaning import MeaningChange
from docedit.checks.losses.mending import is_mended_code, is_repaired_address, is_respelling
from docedit.checks.losses.numbers import is_restated, readings
from docedit.checks.losses.wording import Sentences
from docedit.markdown.structure import Structure
from docedit.text.changeset import Span
from docedit.text.diff import hunks
from docedit.text.words import find_words, sentence_spans

# Beyond this many pairs, facts are paired by their order and not by their likeness.
_MOST_PAIRS = 400
_MOST_COMPARED = 200

# Gives those of all the old text of an edit, and of all its new text.
EditKeys = Callable[[], tuple[set[str], set[str]]]


class PassageRewrite:
    """A passage that has text before and after. `sent` is what is `citable` from the rest of the request."""

    def __init__(self, file: EditedFile, passage: EditedPassage, sent: Collection[str]) -> None:
        self._file, self._passage, self._instruction = file, passage, Instruction.of(passage.instruction)
        # Rewording needs nothing from other files, so they excuse no change.
        self._sent = () if self._instruction.rewords else sent
        self._before, self._after = file.facts_of(passage)

    def replacements(self) -> Iterator[tuple[Fact, Fact]]:
        """Each fact that the passage has lost, with the new one of its kind that is most like it."""
        before, after = (Counter(fact.identity for fact in facts) for facts in (self._before, self._after))
        # Of a fact that stands several times, the one that the edit touches is taken.
        file = self._file
        olds = sorted(self._before, key=lambda fact: bool(file.edit_of(fact)))
        lost = {fact.identity: fact for fact in olds if before[fact.identity] > after[fact.identity]}
        gained = {fact.identity: fact for fact in self._after if after[fact.identity] > before[fact.identity]}
        for kind in dict.fromkeys(kind for kind, _ in lost):
            old, new = ([fact for fact in facts.values() if fact.kind == kind] for facts in (lost, gained))
            pairs = list(zip(old, new, strict=False))
            if 1 < len(old) * len(new) <= _MOST_PAIRS:
                pairs = sorted(product(old, new), key=lambda pair: _unlikeness(*pair))
            taken: set[Fact] = set()
            for was, now in pairs:
                # A rewrite may say one fact less often, and another more often.
                if taken.isdisjoint((was, now)) and (
                    file.is_light or not (after[was.identity] and before[now.identity])
                ):
                    taken |= {was, now}
                    yield was, now

    def is_sourced(self, old: Fact, new: Fact) -> bool:
        """Whether the new fact only mends the old one, or differs by what the author or the context says."""
        added = set(find_words(new.key.casefold())) - set(find_words(old.key.casefold()))
        if (added and added <= self._instruction.vocabulary) or self._is_mended(old, new):
            return True
        added = names_in(new.key) - names_in(old.key)
        return new.key in self._sent or (bool(added) and all(name in self._sent for name in added))

    def is_asked_for(self, old: Fact, new: Fact) -> bool:
        instruction = self._instruction
        removed = set(find_words(old.key.casefold())) - set(find_words(new.key.casefold()))
        is_named = instruction.names(old) or instruction.names(new) or (removed and removed <= instruction.vocabulary)
        return bool(is_named) or instruction.changes_kind(old.kind)

    def _is_mended(self, old: Fact, new: Fact) -> bool:
        if old.kind == "link":
            return self._is_correction and is_repaired_address(old.key, new.key)
        if old.kind != "inline code":
            return False
        if self._is_correction:
            return self._is_mended_code(old.key, new.key)
        # In a rewrite, only the rest of the page tells a mended name from a spoilt one.
        page = self._file.new_phrases
        return is_respelling(old.key, new.key) and page.count(new.key) > 1 and not page.count(old.key)

    def _is_mended_code(self, old: str, new: str) -> bool:
        return self._is_correction and is_mended_code(old, new, self._file.old_words)

    @cached_property
    def _is_correction(self) -> bool:
        """Whether the edit leaves most words as they were, and was not asked to do otherwise."""
        instruction = self._instruction
        return (instruction.proofreads or not instruction.rewords) and self._file.is_light

    @cached_property
    def _wordings(self) -> tuple[Sentences, Sentences]:
        file, passage = self._file, self._passage
        old, new = _sentences(file.old, passage.old_span), _sentences(file.new, passage.new_span)
        if self._is_correction:
            # No omission is looked for, so the sentences that stay need not be read.
            kept = {span.of(file.old.text) for span in old} & {span.of(file.new.text) for span in new}
            old = [span for span in old if span.of(file.old.text) not in kept]
            new = [span for span in new if span.of(file.new.text) not in kept]
        return Sentences.of(file.old.text, old), Sentences.of(file.new.text, new)

    def changes(self, unexplained: Sequence[tuple[Fact, Fact]], edit: EditKeys | None) -> Iterator[Diagnostic]:
        """Under an instruction that asks for more than other words, a change may be its purpose, and is not certain.

        Without the keys of the `edit`, it does not guess at omissions.
        """
        instruction = self._instruction
        is_reworded = not instruction.translates and meaning.is_reworded(*self._wordings)
        shifts = list(self._exact_shifts())
        if is_reworded and not instruction.follows_context(self._sent):
            shifts += meaning.reversals(*self._wordings)
        if is_reworded and instruction.keeps_meaning and not shifts and not unexplained:
            omissions = self._omissions(edit) if edit and not self._is_correction else ()
            shifts += islice(chain(self._other_names(), omissions), 1)
        shifts = [shift for shift in shifts if not instruction.mentions(shift.words)]
        if is_reworded or instruction.keeps_meaning or self._file.is_light:
            shifts += filter(None, starmap(self._replaced, unexplained))
        for message, span, words, is_certain in shifts:
            yield self._file.warning("changed", message, span, is_certain and instruction.keeps_meaning, words)

    def _exact_shifts(self) -> Iterator[MeaningChange]:
        old, new = self._passage.old, self._passage.new
        if any(fact.kind == "code block" and fact.span.end - fact.span.start >= len(old) for fact in self._before):
            return
        shifts = [*exact.other_units(old, new), *exact.other_links(old, new)]
        shifts += exact.other_markup(old, new) if self._instruction.keeps_meaning else ()
        for shift in shifts:
            yield shift._replace(span=Span(*(self._passage.old_span.start + edge for edge in shift.span)))

    def _replaced(self, old: Fact, new: Fact) -> MeaningChange | None:
        passage, instruction = self._passage, self._instruction
        if old.kind == "code block" and (instruction.keeps_meaning or instruction.gives_value):
            blocks = old.span.of(self._file.old.text), new.span.of(self._file.new.text)
            for was, now in exact.other_lines(*blocks):
                is_asked = not instruction.vocabulary.isdisjoint({*find_words(was)} ^ {*find_words(now)})
                if not (is_asked and instruction.gives_value) and not self._is_mended_code(was, now):
                    fate = f'has become "{now}"' if now else "is gone"
                    return MeaningChange(f'the line of code "{was}" {fate}', old.span, "")
        if old.kind == "number" and (self._is_restated(old) or (new.is_in_words and instruction.translates)):
            return None
        if old.kind == "inline code" and (old.key in passage.new and new.key in passage.old):
            return None
        if old.kind in ("number", "link", "inline code"):
            return MeaningChange(
                f"{old.description} has become {new.written}", old.span, f"{old.written}\n{new.written}"
            )
        return None

    def _is_restated(self, number: Fact) -> bool:
        return is_restated(number.key, self._file.old.text, number.span.start, *self._readings)

    @cached_property
    def _readings(self) -> tuple[Counter[str], Counter[str]]:
        return readings(self._passage.old), readings(self._passage.new)

    def _other_names(self) -> Iterator[MeaningChange]:
        old, new = self._wordings
        lost, gained = meaning.names(old, new), meaning.names(new, old)
        if lost and gained:
            yield MeaningChange(f"the name {lost[0].text} has become {gained[0].text}", lost[0].span, gained[0].text)

    def _omissions(self, edit: EditKeys) -> Iterator[MeaningChange]:
        """A clause, a name or a number that has left the passage, and a clause or code that has come into it."""
        text, page = self._file.old.text, self._file.new_phrases
        yield from meaning.omissions(*self._wordings, edit())
        numbers = [fact for fact in self._before if fact.kind == "number" and not self._readings[1][fact.key]]
        # A unit, as in "50 MB", goes with its number.
        units = {unit.start(1) for fact in numbers if (unit := exact.UNIT_AFTER.match(text, fact.span.end))}
        for name in meaning.names(*self._wordings):
            # A name that the page uses often is its subject, and may be left unsaid.
            if name.start not in units and page.count(name.text) < 3:
                yield MeaningChange(f"the name {name.text} is gone", name.span, name.text, is_certain=False)
        said = set(find_words(self._passage.old.casefold()))
        for fact in self._after:
            if fact.kind == "inline code" and not said.issuperset(find_words(fact.key.casefold())):
                yield MeaningChange(
                    f"{fact.description} is new here", self._passage.old_span, fact.key, is_certain=False
                )
        for fact in numbers:
            phrase = re.compile(r"\S+ ?\w*").match(text, fact.span.start)
            if phrase and fact.key in self._file.new.numbers and not page.count(phrase[0]):
                yield MeaningChange(f'"{phrase[0]}" is gone', fact.span, fact.key, is_certain=False)


def missing_sections(file: EditedFile) -> Iterator[Diagnostic]:
    """Those that a translation leaves out. It is known by its instruction, or else by how few words it keeps."""
    instruction = Instruction.of(file.instruction_at(Span(0, 0)))
    if not instruction.keeps_meaning or not any("# " in passage.old and passage.new for passage in file.passages):
        return
    before = {word for passage in file.passages for word in find_words(passage.old)}
    after = {word for passage in file.passages for word in find_words(passage.new)}
    is_translation = instruction.translates or (len(after - before) > len(after) / 2 > len(before) / 6)
    sections = file.old.structure.sections
    if is_translation and len(file.new.structure.sections) < len(sections):
        differences = hunks(_outline(file.old.structure), _outline(file.new.structure))
        first, end, _, _ = max(differences, key=lambda one: one.old_end - one.old_start - one.new_end + one.new_start)
        titles = " or ".join(f'"{section.title}"' for section in sections[first:end][:3])
        yield file.warning("changed", f"the new text lacks a section, probably {titles}", sections[first].span)


def _outline(structure: Structure) -> list[str]:
    """What is the same in any language: each section's level, and the kinds of its blocks."""
    return [
        str([section.level, *(block.kind for block in structure.root.leaves_near(own))])
        for section in structure.sections
        for own in [Span(section.body_start + 1, section.own_end - 1)]
    ]


def _sentences(facts: Facts, span: Span) -> list[Span]:
    blocks = facts.structure.root.leaves_near(span)
    prose = [block.span for block in blocks if block.kind in ("paragraph", "heading", "table")]
    parts = [Span(max(start, span.start), min(end, span.end)) for start, end in prose]
    return [
        Span(part.start + start, part.start + end)
        for part in (parts if facts.structure.markdown else [span])
        for start, end in sentence_spans(part.of(facts.text), wrapped=True)
    ]


def _unlikeness(old: Fact, new: Fact) -> float:
    return OSA.normalized_distance(old.key[:_MOST_COMPARED], new.key[:_MOST_COMPARED])
