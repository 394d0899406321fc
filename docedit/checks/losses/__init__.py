"""The loss guard: the facts that an edit makes vanish, and those that it brings from nowhere. It needs no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from docedit.checks.diagnostic import Diagnostic
from docedit.checks.losses.asked import Instruction
from docedit.checks.losses.edited import EditedFile
from docedit.checks.losses.facts import Fact, Facts, address_key, bare_address, still_standing
from docedit.checks.losses.meaning import may_shift, shifts
from docedit.checks.losses.numbers import has_fields, numbers_in_words, other_readings, readings
from docedit.checks.losses.phrases import Phrases
from docedit.checks.losses.successors import Successors
from docedit.checks.revision import Revision
from docedit.markdown.document import Document
from docedit.markdown.patterns import URL
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex
from docedit.text.words import WORD, find_words

__all__ = ["citable", "find_losses"]

_REPLACEABLE = ("code block", "table row", "footnote")
_MOST_APART = 4
_MOST_NAMED_IN_DELETION = 8
_PATH = lazy_regex(r"(?<![\w%-])[\w%-]++(?=\.[a-z]\w{1,7}\b)|(?<=/)[\w%-]+")


def citable(text: str) -> set[str]:
    """The numbers and addresses that a model could take from `text`."""
    return _citable_numbers(text) | _citable_addresses(text)


def _citable_numbers(text: str) -> set[str]:
    with_digits = " ; ".join(set(re.findall(r"[-−.]?\d[\d\s.,:'’_-]*+[A-Za-z]*", text)))
    values = {value for signed in readings(with_digits) for value in (signed, signed.removeprefix("-"))}
    return {*values, *(value for _, value in numbers_in_words(text))}


def _citable_addresses(text: str) -> set[str]:
    """And the names of pages, for relative links."""
    urls = re.findall(URL, text) + (re.findall(r"(?<![\w.+-])[\w.+-]++@[\w.-]+", text) if "@" in text else [])
    return {*(address_key(bare_address(url)) for url in urls), *_PATH.findall(text)}


def find_losses(
    revisions: Sequence[Revision],
    instruction: str = "",
    sent: Collection[str] = (),
    elsewhere: Sequence[Document] = (),
) -> list[list[Diagnostic]]:
    """The warnings for each file of one operation. `instruction` stands for any change that has none of its own.

    `sent` is what is `citable` from the rest of the request. A fact that stands in one of the documents `elsewhere` is
    not lost.
    """
    files = [EditedFile(revision, instruction) for revision in revisions]
    guard = _Guard(files, sent, elsewhere)
    return [list(guard.losses(file)) for file in files]


class _Guard:
    def __init__(self, files: list[EditedFile], sent: Collection[str], elsewhere: Sequence[Document]) -> None:
        self._files, self._sent = files, sent
        self._before = {fact.identity for file in files for fact in file.old_facts}
        self._after = {fact.identity for file in files for fact in file.new_facts if not file.new.is_definition(fact)}
        self._defined = {fact.identity for file in files for fact in file.new_facts}
        self._old_targets = {_target(key) for kind, key in self._before if kind == "link"}
        self._new_targets = {_target(key) for kind, key in self._after - self._before if kind == "link"}
        self._missing = {file: self._missing_from_edit(file) for file in files}
        results = [*(file.new for file in files), *(Facts(document.structure) for document in elsewhere)]
        self._standing = still_standing([fact for facts in self._missing.values() for fact in facts], results)

    def losses(self, file: EditedFile) -> Iterator[Diagnostic]:
        dropped = [fact for fact in self._missing[file] if fact.identity not in self._standing]
        for facts, is_deletion in _grouped(file, dropped):
            # A number in words is often only a manner of speaking.
            is_certain = not all(fact.is_in_words for fact in facts)
            yield file.warning("dropped", _describe_dropped(facts, is_deletion), facts[0].span, is_certain)
        for passage in file.old_passages:
            old, new = passage.of(file.old.text), file.place_of(passage).of(file.new.text)
            if file.revision.old.markdown and may_shift(old) and not file.old.structure.in_code_block(passage.end):
                for message, span in shifts(old, new, Instruction(file.instruction_at(passage))):
                    yield file.warning("dropped", message, Span(*(passage.start + edge for edge in span)))
        for fact in {fact.written: fact for fact in self._added(file)}.values():
            backward = file.revision.backward
            origin = Span(*(backward.map_position(edge, "before") for edge in fact.span))
            if self._is_unsourced(file, fact, origin):
                what = "number" if fact.kind == "number" else "address"
                message = f"the {what} {fact.written} is new, and stands in nothing that was sent"
                yield file.warning("unsourced", message, origin, is_certain=False, new=fact.span)

    def _missing_from_edit(self, file: EditedFile) -> list[Fact]:
        """The facts that the edit takes out unasked. They may still stand elsewhere."""
        missing: dict[object, Fact] = {}
        successors = Successors(self._added(file))
        for fact in file.old_facts:
            if fact.identity in self._after or (fact.identity in self._defined and file.old.is_definition(fact)):
                continue
            if (fact.kind, fact.written) in missing or not fact.key or self._is_respelt(file, fact):
                continue
            if fact.kind in _REPLACEABLE and successors.take(fact, file.place_of(fact.span)):
                continue
            if not self._is_asked_for(file, fact, successors):
                missing[fact.kind, fact.written] = fact
        return sorted(missing.values(), key=lambda fact: fact.span)

    def _added(self, file: EditedFile) -> list[Fact]:
        return [fact for fact in file.new_facts if fact.identity not in self._before]

    def _is_asked_for(self, file: EditedFile, fact: Fact, successors: Successors) -> bool:
        instruction = Instruction(file.instruction_at(fact.span))
        if not instruction.words.strip():
            return False
        if instruction.names(fact) or instruction.removes_kind(fact.kind):
            return True
        if fact.kind not in _REPLACEABLE and successors.are_asked_for(fact.kind, file.place_of(fact.span), instruction):
            return True
        edit = file.edit_of(fact)
        if edit and file.is_deletion(edit):
            return instruction.removes_passage(file.takes_whole_lines(edit))
        return fact.is_in_words and instruction.says("translat")

    def _is_respelt(self, file: EditedFile, fact: Fact) -> bool:
        """Whether the edit itself says it again in another form."""
        if fact.kind == "number":
            before, after = self._readings
            if any(
                after[key] >= max(1, before[key]) for key in {fact.key, *other_readings(file.old.text, fact.span.start)}
            ):
                return True
            return has_fields(after, fact.key)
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
            before, after = self._readings
            keys = {fact.key, *other_readings(file.new.text, fact.span.start)}
            if any(before[key] >= max(1, after[key]) for key in keys):
                return False
            if has_fields(before, fact.key) or re.search(
                r"(?i)\bstep $", file.new.text[max(0, fact.span.start - 6) : fact.span.start]
            ):
                return False
        elif fact.kind == "link" and not fact.key.startswith("#"):
            is_relative = not re.match(r"\w+:|www\.|.*@", fact.key)
            keys = {fact.key, *([_page(fact.key)] if is_relative else [])}
            if is_relative and (_target(fact.key) in self._old_targets or self._old_phrases.count(fact.written)):
                return False
        else:
            return False
        if not keys.isdisjoint(self._sent) or keys & citable(file.instruction_at(origin)):
            return False
        return keys.isdisjoint(self._old_numbers if fact.kind == "number" else self._old_addresses)

    @cached_property
    def _changed_texts(self) -> tuple[str, str]:
        old = (passage.of(file.old.text) for file in self._files for passage in file.old_passages)
        new = (passage.of(file.new.text) for file in self._files for passage in file.new_passages)
        return " ".join(" ; ".join(old).split()), " ".join(" ; ".join(new).split())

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
    names = [_name(fact) for fact in facts]
    if len(names) == 1:
        return f"{names[0]} is gone"
    if is_deletion and len(names) > _MOST_NAMED_IN_DELETION:
        names[_MOST_NAMED_IN_DELETION - 1 :] = [f"{len(names) - _MOST_NAMED_IN_DELETION + 1} more facts"]
    return f"the {'deleted' if is_deletion else 'rewritten'} text held {', '.join(names[:-1])} and {names[-1]}"


def _name(fact: Fact) -> str:
    if fact.kind == "link":
        return f"the link to {fact.written}"
    if fact.kind in ("code block", "table row"):
        return f'the {fact.kind} "{fact.written[:80]}{"…" if len(fact.written) > 80 else ""}"'
    return f"the {fact.kind} {fact.written}"
