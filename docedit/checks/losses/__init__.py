"""The loss guard: the facts that an edit drops, changes, or brings from nowhere. It needs no model."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses.asked import Instruction, names_in
from docedit.checks.losses.edited import EditedFile, EditedPassage
from docedit.checks.losses.facts import Fact, Facts, Identity, address_key, bare_address, still_standing
from docedit.checks.losses.findings import Finding, warnings_for
from docedit.checks.losses.numbers import is_restated, numbers_in_words, other_readings, readings
from docedit.checks.losses.phrases import Phrases
from docedit.checks.losses.rewrite import PassageRewrite, missing_sections
from docedit.checks.losses.wording import Sentences
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.markdown.patterns import URL
from docedit.text.changeset import Span
from docedit.text.patch import read_diff
from docedit.text.regex import lazy_regex
from docedit.text.words import WORD, find_words

__all__ = ["citable", "find_losses"]

_REPLACEABLE = ("code block", "table row", "footnote")
_MOST_APART = 4
_MOST_NAMED_IN_DELETION = 8
_COMPOUND_NAME = lazy_regex(r"--\w[\w-]*|\b(?=\w*(?:[a-z][A-Z]|\w_\w))\w+")
# Marks, among what is citable, a name that a diff removes.
_REMOVED = "removed "
_SERIAL = lazy_regex(r"(\d+(?:\.\d+)*)")
_PATH = lazy_regex(r"(?<![\w%-])[\w%-]++(?=\.[a-z]\w{1,7}\b)|(?<=/)[\w%-]+")


def citable(text: str) -> set[str]:
    """The numbers, addresses and names from code that a model could take from `text`."""
    names = names_in(" ".join(_COMPOUND_NAME.findall(text)))
    return _citable_numbers(text) | _citable_addresses(text) | names | _removed_names(text)


def _removed_names(text: str) -> set[str]:
    """Those that a diff has only on the lines that it takes out."""
    hunks = read_diff(text) if "\n@@ " in text else []
    removed, others = ("\n".join(hunk.text(signs) for hunk in hunks) for signs in ("-", "+ "))
    return {_REMOVED + name for name in names_in(removed) - names_in(others)}


def _citable_numbers(text: str) -> set[str]:
    with_digits = " ; ".join(set(re.findall(r"[-−.]?\d[\d\s.,:'’_-]*+[A-Za-z]*", text)))
    signed = readings(with_digits) if with_digits else ()
    return {*signed, *(value.removeprefix("-") for value in signed), *(value for _, value in numbers_in_words(text))}


def _citable_addresses(text: str) -> set[str]:
    """And the names of pages, for relative links."""
    urls = re.findall(URL, text) + (re.findall(r"(?<![\w.+-])[\w.+-]++@[\w.-]+", text) if "@" in text else [])
    return {*(address_key(bare_address(url)) for url in urls), *_PATH.findall(text)}


def find_losses(
    revisions: Sequence[Revision],
    instruction: str = "",
    sent: Collection[str] = (),
    elsewhere: Sequence[Document] = (),
    findings: Sequence[Finding] | None = None,
) -> list[list[Diagnostic]]:
    """The warnings for each file of one operation. `instruction` stands for any change that has none of its own.

    `sent` is what is `citable` from the rest of the request. A fact that stands in one of the documents `elsewhere` is
    not lost. `findings` are those of a second reading, which then take the place of the guard's own guesses.
    """
    files = [EditedFile(revision, instruction) for revision in revisions]
    guard = _Guard(files, sent, elsewhere, guesses=findings is None)
    return [_with_findings(list(guard.losses(file)), findings or (), file) for file in files]


def _with_findings(losses: list[Diagnostic], findings: Sequence[Finding], file: EditedFile) -> list[Diagnostic]:
    """Without those that the guard has found too."""
    read = warnings_for(findings, file)
    return [*losses, *(one for one in read if not any(loss.span.overlaps(one.span) for loss in losses))]


class _Guard:
    def __init__(
        self, files: list[EditedFile], sent: Collection[str], elsewhere: Sequence[Document], guesses: bool
    ) -> None:
        self._files, self._sent, self._guesses = files, sent, guesses
        self._before = {fact.identity for file in files for fact in file.old_facts}
        self._after = {fact.identity for file in files for fact in file.new_facts if not file.new.is_definition(fact)}
        self._defined = {fact.identity for file in files for fact in file.new_facts}
        self._old_targets = {_target(key) for kind, key in self._before if kind == "link"}
        self._new_targets = {_target(key) for kind, key in self._after - self._before if kind == "link"}
        self._changes: dict[EditedFile, list[Diagnostic]] = defaultdict(list)
        # The old facts that had reason to go, the new ones that had reason to come, and the edits that were asked for.
        self._replaced, self._sourced, self._asked = set[Identity](), set[Identity](), set[object]()
        for file in files:
            self._compare(file)
        self._missing = {file: self._missing_from_edit(file) for file in files}
        results = [*(file.new for file in files), *(Facts(document.structure) for document in elsewhere)]
        self._standing = still_standing([fact for facts in self._missing.values() for fact in facts], results)

    def _compare(self, file: EditedFile) -> None:
        for passage in (passage for passage in file.passages if passage.old):
            if self._is_outdated(file, passage):
                self._replaced.update(fact.identity for fact in file.facts_of(passage)[0])
            elif passage.new:
                rewrite = PassageRewrite(file, passage, self._sent)
                unexplained = [pair for pair in rewrite.replacements() if not self._explain(file, rewrite, *pair)]
                if not passage.is_moved:
                    self._changes[file] += rewrite.changes(unexplained, (lambda: self._keys) if self._guesses else None)

    def _explain(self, file: EditedFile, rewrite: PassageRewrite, old: Fact, new: Fact) -> bool:
        """Note what a replacement excuses. False if nothing accounts for it."""
        if is_asked := old.kind not in _REPLACEABLE and rewrite.is_asked_for(old, new):
            self._asked.add((file.edit_of(old), old.kind))
        if is_sourced := rewrite.is_sourced(old, new):
            self._sourced.add(new.identity)
        if is_asked or is_sourced or old.kind in _REPLACEABLE:
            self._replaced.add(old.identity)
        return is_asked or is_sourced

    def _is_outdated(self, file: EditedFile, passage: EditedPassage) -> bool:
        """Whether the passage loses code that a diff in the context removes."""
        code = (fact for fact in file.facts_of(passage)[0] if fact.kind == "inline code") if self._sent else ()
        lost = {name for fact in code if fact.identity not in self._after for name in names_in(fact.key)}
        return any(_REMOVED + name in self._sent for name in lost)

    def losses(self, file: EditedFile) -> Iterator[Diagnostic]:
        dropped = [fact for fact in self._missing[file] if fact.identity not in self._standing]
        for facts, is_deletion in _grouped(file, dropped):
            # A number in words is often only a manner of speaking.
            is_certain = not all(fact.is_in_words for fact in facts)
            subject = " ".join(fact.written for fact in facts)
            yield file.warning("dropped", _describe_dropped(facts, is_deletion), facts[0].span, is_certain, subject)
        gone = [file.to_text(fact.span) for fact in dropped]
        yield from (change for change in self._changes[file] if change.is_certain or not _holds_one(change.span, gone))
        yield from missing_sections(file)
        for fact in {fact.written: fact for fact in self._added(file)}.values():
            backward = file.revision.backward
            origin = Span(*(backward.map_position(edge, "before") for edge in fact.span))
            if fact.identity not in self._sourced and self._is_unsourced(file, fact, origin):
                what = "number" if fact.kind == "number" else "address"
                message = f"the {what} {fact.written} is new, and stands in nothing that was sent"
                yield file.warning("unsourced", message, origin, is_certain=False, subject=fact.written, new=fact.span)

    def _missing_from_edit(self, file: EditedFile) -> list[Fact]:
        """The facts that the edit takes out unasked. They may still stand elsewhere."""
        missing: dict[object, Fact] = {}
        first_cells = {fact.key.partition("|")[0] for fact in self._added(file) if fact.kind == "table row"} - {""}
        for fact in file.old_facts:
            if fact.identity in self._after or (fact.identity in self._defined and file.old.is_definition(fact)):
                continue
            if (fact.kind, fact.written) in missing or not fact.key or self._is_respelt(file, fact):
                continue
            if fact.identity in self._replaced or (fact.kind == "table row" and fact.key.split("|")[0] in first_cells):
                continue
            if not self._is_asked_for(file, fact):
                missing[fact.kind, fact.written] = fact
        return sorted(missing.values(), key=lambda fact: fact.span)

    def _added(self, file: EditedFile) -> list[Fact]:
        return [fact for fact in file.new_facts if fact.identity not in self._before]

    def _is_asked_for(self, file: EditedFile, fact: Fact) -> bool:
        instruction = Instruction.of(file.instruction_at(fact.span))
        if not instruction.words.strip():
            return False
        if instruction.names(fact) or instruction.removes_kind(fact.kind):
            return True
        edit = file.edit_of(fact)
        if (edit, fact.kind) in self._asked:
            return True
        if edit and file.is_deletion(edit):
            return instruction.removes_passage(file.takes_whole_lines(edit))
        return fact.is_in_words and instruction.translates

    def _is_respelt(self, file: EditedFile, fact: Fact) -> bool:
        """Whether the edit itself says it again in another form."""
        if fact.kind == "number":
            return is_restated(fact.key, file.old.text, fact.span.start, *self._readings)
        if fact.kind == "table row":
            return set(find_words(fact.written.casefold())) <= self._new_words
        if fact.kind == "link" and not re.match(r"\w+:", fact.key):
            if fact.key.startswith("#") and fact.key[1:] in file.lost_ids:
                return True
            return _target(fact.key) in self._new_targets
        if fact.kind == "inline code":
            old, new = self._changed_phrases
            count = new.count(fact.key)
            return count > 0 and count >= old.count(fact.key)
        return False

    def _is_unsourced(self, file: EditedFile, fact: Fact, origin: Span) -> bool:
        if fact.kind == "number":
            # A count in words is usually of things that the text lists, and the digits in "S3" are part of a name.
            if fact.is_in_words or re.match(r"(?![vV]\d)[A-Za-z]", fact.written):
                return False
            (before, after), text, start = self._readings, file.new.text, fact.span.start
            is_step = re.search(r"(?i)\bstep $", text[max(0, start - 6) : start])
            if is_step or is_restated(fact.key, text, start, after, before):
                return False
            keys = {fact.key, *other_readings(text, start)}
        elif fact.kind == "link" and not fact.key.startswith("#"):
            is_relative = not re.match(r"\w+:|www\.|.*@", fact.key)
            keys = {fact.key, *([_page(fact.key)] if is_relative else [])}
            if is_relative and (_target(fact.key) in self._old_targets or self._old_phrases.count(fact.written)):
                return False
        else:
            return False
        if not keys.isdisjoint(self._sent) or keys & citable(file.instruction_at(origin)):
            return False
        if fact.kind == "number":
            return keys.isdisjoint(self._old_numbers)
        return keys.isdisjoint(self._old_addresses) and not self._follows_pattern(fact.key, file.instruction_at(origin))

    def _follows_pattern(self, address: str, instruction: str) -> bool:
        """As a changelog's link does: another address differs only in its numbers, and the new ones were given."""
        parts = _SERIAL.split(address)
        given = citable(instruction)
        return any(
            all(new == old or new in self._sent or new in given for old, new in zip(other, parts, strict=True))
            for other in self._address_patterns.get(tuple(parts[::2]), ())
        )

    @cached_property
    def _address_patterns(self) -> dict[tuple[str, ...], list[list[str]]]:
        """A few old addresses of each form, cut at their numbers."""
        patterns: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        for parts in map(_SERIAL.split, sorted(self._old_addresses)):
            if len(alike := patterns[tuple(parts[::2])]) < _MOST_APART:
                alike.append(parts)
        return patterns

    @cached_property
    def _changed_texts(self) -> tuple[str, str]:
        old = (passage.of(file.old.text) for file in self._files for passage in file.old_passages)
        new = (passage.of(file.new.text) for file in self._files for passage in file.new_passages)
        return " ".join(" ; ".join(old).split()), " ".join(" ; ".join(new).split())

    @cached_property
    def _keys(self) -> tuple[set[str], set[str]]:
        old, new = (Sentences.of(text, [Span(0, len(text))]).keys for text in self._changed_texts)
        return old, new

    @cached_property
    def _changed_phrases(self) -> tuple[Phrases, Phrases]:
        return Phrases(self._changed_texts[0]), Phrases(self._changed_texts[1])

    @cached_property
    def _old_phrases(self) -> Phrases:
        return Phrases("\n".join(file.revision.old.text for file in self._files))

    @cached_property
    def _readings(self) -> tuple[Counter[str], Counter[str]]:
        return readings(self._changed_texts[0]), readings(self._changed_texts[1])

    @cached_property
    def _new_words(self) -> set[str]:
        return set(WORD.findall(self._changed_texts[1].casefold()))

    @cached_property
    def _old_numbers(self) -> set[str]:
        return {key for file in self._files for key in _citable_numbers(file.original.text)}

    @cached_property
    def _old_addresses(self) -> set[str]:
        return {key for file in self._files for key in _citable_addresses(file.original.text)}


def _holds_one(clause: Span, facts: Sequence[Span]) -> bool:
    """Where a fact is named as gone, the clause around it need not be."""
    index = bisect_left(facts, clause.start, key=lambda fact: fact.start)
    return index < len(facts) and clause != facts[index] and clause.holds(facts[index])


def _page(address: str) -> str:
    return address.partition("#")[0].rstrip("/").rpartition("/")[2].partition(".")[0]


def _target(address: str) -> str:
    """What stays of a relative address when the text that holds it moves to another file."""
    return address.partition("#")[2] or address.rpartition("/")[2].removesuffix(".md")


def _grouped(file: EditedFile, facts: list[Fact]) -> Iterator[tuple[list[Fact], bool]]:
    """The facts of one deletion, of one row, or of one large rewrite go into one warning."""
    by_edit: dict[object, list[Fact]] = defaultdict(list)
    for fact in facts:
        by_edit[file.edit_of(fact) or fact].append(fact)
    for group in by_edit.values():
        is_deletion = file.is_deletion(file.edit_of(group[0]))
        if is_deletion or len(group) > _MOST_APART:
            yield group, is_deletion
        else:
            yield from (([fact], False) for fact in group)


def _describe_dropped(facts: list[Fact], is_deletion: bool) -> str:
    names = [fact.description for fact in facts]
    if len(names) == 1:
        return f"{names[0]} is gone"
    if is_deletion and len(names) > _MOST_NAMED_IN_DELETION:
        names[_MOST_NAMED_IN_DELETION - 1 :] = [f"{len(names) - _MOST_NAMED_IN_DELETION + 1} more facts"]
    return f"the {'deleted' if is_deletion else 'rewritten'} text held {', '.join(names[:-1])} and {names[-1]}"
