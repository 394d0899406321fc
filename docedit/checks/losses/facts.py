"""The things in a text that a rewrite should neither lose nor invent."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple
from urllib.parse import unquote

from docedit.checks.losses.numbers import NUMBER, numbers_in_words, value_of
from docedit.markdown.blocks import CODE, Block
from docedit.markdown.inline import code_spans, without_code
from docedit.markdown.links import definitions, label_key
from docedit.markdown.patterns import ADDRESS_OR_LABEL, FOOTNOTE_DEFINITION, HEADING_OR_ITEM_NUMBER, URL
from docedit.markdown.structure import Structure
from docedit.markdown.tables import TABLE_RULE, cells
from docedit.text.changeset import Span, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start, occurrences
from docedit.text.words import find_words

FactKind = Literal["number", "link", "inline code", "code block", "table row", "footnote"]
Identity = tuple[FactKind, str]

_INLINE = lazy_regex(
    rf"{ADDRESS_OR_LABEL}"
    # Markup, whose numbers say nothing to the reader.
    r"""|&#?\w+;|</?[hH]\d|(?<=\s)[\w-]+=(?:"[^"\n]*"|'[^'\n]*'|\w+)|\{[:#.][^{}\n]*\}"""
    rf"|{HEADING_OR_ITEM_NUMBER}"
    rf"|(?P<number>{NUMBER.pattern})",
    re.MULTILINE,
)
_MAY_HOLD_FACT = lazy_regex(r"[\d\]@/=]|www")
_WORD_BEFORE = lazy_regex(r"[A-Za-z$€£¥#][A-Za-z-]{0,20}\Z")
_UNIT = lazy_regex("[A-Za-z%]*")
# How far from an edit an enormous block is read.
_REACH = 2000
_MOST_SEARCHES = 20


class Fact(NamedTuple):
    kind: FactKind
    # The same for two spellings of one fact.
    key: str
    # As a message quotes it.
    written: str
    span: Span
    # Of a code block.
    words: frozenset[str] = frozenset()

    @property
    def identity(self) -> Identity:
        return self.kind, self.key

    @property
    def description(self) -> str:
        if self.kind == "link":
            return f"the link to {self.written}"
        if self.kind in ("code block", "table row"):
            return f'the {self.kind} "{self.written[:80]}{"…" if len(self.written) > 80 else ""}"'
        return f"the {self.kind} {self.written}"

    @property
    def is_in_words(self) -> bool:
        return self.kind == "number" and not NUMBER.search(self.written)


def address_key(address: str) -> str:
    plain = unquote(html.unescape(re.sub(r"\\(\W)", r"\1", address))).replace("http://", "https://", 1)
    return plain.removeprefix("mailto:").removeprefix("./").rstrip("/") or plain


def bare_address(written: str) -> str:
    """Without the punctuation of the sentence around it."""
    return written.rstrip(".,;:!?*_~'")


class Facts:
    def __init__(self, structure: Structure) -> None:
        self.structure, self.text = structure, structure.text

    def passages(self, spans: list[Span]) -> list[Span]:
        """The blocks, or the rows of a table, that have a part in the spans."""
        text, found = self.text, []
        for span in spans:
            lines = Span(line_start(text, span.start), line_end(text, span.end))
            blocks = [block for block in self.structure.root.leaves_near(lines) if block.kind != "table"]
            start, end = min(edges := [*lines, *(edge for block in blocks for edge in block.span)]), max(edges)
            # A code block is one fact, so it is never cut.
            reach = len(text) if any(block.kind in CODE for block in blocks) else _REACH
            found.append(Span(max(line_start(text, start), span.start - reach), min(end, span.end + reach)))
        return joined(found)

    def within(self, passage: Span) -> Iterator[Fact]:
        if not self.structure.markdown:
            yield from self._inline(passage)
        for block in self.structure.root.leaves_near(passage):
            part = Span(max(block.start, passage.start), min(block.end, passage.end))
            if block.kind in CODE:
                yield self._code_block(block)
            elif block.kind == "table":
                yield from self._rows(block, part)
            elif block.kind not in ("script", "label", "options", "rule"):
                yield from self._inline(part)
        for note in FOOTNOTE_DEFINITION.finditer(self.text, *passage):
            if not self.structure.in_code(note.start(1)):
                yield Fact("footnote", f"{label_key(note[1])}:", f"[{note[1]}]", Span(note.start(1) - 1, note.end()))

    def standing(self, sought: Sequence[Fact]) -> set[Identity]:
        """The facts that the text shows, or at least those of `sought`. An address counts in code too."""
        held = set[Identity]()
        for other in (other for passage in self._likely_passages(sought) for other in self.within(passage)):
            if not self.is_definition(other):
                held.add(other.identity)
            if other.kind in ("inline code", "code block"):
                held.update(
                    ("link", address_key(bare_address(url))) for url in re.findall(URL, other.span.of(self.text))
                )
        return held

    def _likely_passages(self, facts: Sequence[Fact]) -> list[Span]:
        """A search for each of a few facts costs less than reading the whole text once."""
        text, spans = self.text, list[Span]()
        if len(facts) > _MOST_SEARCHES:
            return [Span(0, len(text))]
        for fact in facts:
            pieces = find_words(fact.written) if fact.kind == "table row" or fact.is_in_words else fact.written.split()
            hint = max(pieces or [fact.written], key=len).removeprefix("./").rstrip("/") or fact.written
            spans += (Span(start, start + 1) for start in occurrences(text, hint))
            if fact.kind == "link" and fact.key in map(address_key, self._addresses.values()):
                spans += (Span(*use.span()) for use in re.finditer(r"\[[^\[\]]+\]", text))
        return self.passages(joined(spans))

    def is_definition(self, fact: Fact) -> bool:
        """A link definition shows the reader nothing; only its uses do."""
        block = self.structure.block_at(fact.span.start)
        return fact.kind == "link" and block is not None and block.kind == "definition"

    @cached_property
    def numbers(self) -> set[str]:
        return set(map(value_of, set(NUMBER.findall(re.sub(r"\n[ \t>]*\d+[.)] |\[\^\d+\]", " ", "\n" + self.text)))))

    @cached_property
    def unspaced(self) -> str:
        return _unspaced(self.text)

    @cached_property
    def _addresses(self) -> dict[str, str]:
        """By the labels of the link definitions."""
        found = {}
        for definition in definitions(self.structure) if "]:" in self.text else ():
            target = self.text[definition.label_span.end + 2 : definition.span.end].split()
            if target and not definition.is_abbreviation and not definition.label.startswith("^"):
                found[definition.label] = target[0].strip("<>")
        return found

    def _code_block(self, block: Block) -> Fact:
        lines = block.span.of(self.text).split("\n")
        lines = lines[1 : -1 if block.closed else None] if block.kind == "fence" else lines
        first = next((line.strip("> \t") for line in lines if line.strip("> \t")), "")
        code = "\n".join(lines)
        return Fact("code block", _unspaced(code), first, block.span, frozenset(find_words(code)))

    def _rows(self, table: Block, part: Span) -> Iterator[Fact]:
        for line in re.compile(r"[^\s>].*").finditer(self.text, *part):
            row = Span(*line.span())
            if row.start > line_end(self.text, table.start) and not TABLE_RULE.match(line[0]):
                yield Fact("table row", "|".join(map(_unspaced, cells(line[0]))), " ".join(line[0].split()), row)
            yield from self._inline(row)

    def _inline(self, region: Span) -> Iterator[Fact]:
        text = region.of(self.text)
        if "`" in text and self.structure.markdown:
            for span in code_spans(self.text, region):
                written = re.sub(r"\n[ \t>]*", " ", span.of(self.text))
                yield Fact("inline code", written.strip("`").strip().replace("\\|", "|"), written, span)
        shown = without_code(text) if "`" in text and self.structure.markdown else text
        for found in _INLINE.finditer(shown) if _MAY_HOLD_FACT.search(shown) else ():
            if found.lastgroup:
                start, end = found.span(found.lastgroup)
                if fact := self._fact(found.lastgroup, Span(region.start + start, region.start + end)):
                    yield fact
        for found, value in numbers_in_words(shown):
            # "One" is mostly a pronoun, and a scale after digits belongs to them.
            if value != "1" and not shown[max(0, found.start() - 2) : found.start()].strip()[-1:].isdigit():
                yield Fact("number", value, found[0], Span(region.start + found.start(), region.start + found.end()))

    def _fact(self, group: str, span: Span) -> Fact | None:
        text = self.text
        written = span.of(text)
        if group == "number":
            before, unit = _WORD_BEFORE.search(text, max(0, span.start - 22), span.start), _UNIT.match(text, span.end)
            assert unit
            return Fact("number", value_of(written), (before[0] if before else "") + written + unit[0], span)
        if group == "note":
            return Fact("footnote", label_key(written), f"[{written}]", span)
        if group in ("label", "shortcut"):
            written = self._addresses.get(label_key(written), "")
        elif group == "bare":
            written = bare_address(written)
        return Fact("link", address_key(written), written, span) if written else None


def still_standing(facts: Sequence[Fact], texts: Sequence[Facts]) -> set[Identity]:
    """At least those of `facts` that stand anywhere in the texts. A number counts in code too."""
    numbers = {fact.key for fact in facts if fact.kind == "number" and not fact.is_in_words}
    blocks = [fact for fact in facts if fact.kind == "code block"]
    others = [fact for fact in facts if fact.kind != "code block" and (fact.kind != "number" or fact.is_in_words)]
    standing = {identity for text in texts for identity in text.standing(others)}
    if numbers:
        standing.update(("number", key) for text in texts for key in text.numbers & numbers)
    if blocks:
        unspaced = "\n".join(text.unspaced for text in texts)
        # The words rule out most blocks without a search of the whole text.
        words = {word for text in texts for word in find_words(text.text)}
        standing.update(block.identity for block in blocks if block.words <= words and block.key in unspaced)
    return standing


def _unspaced(text: str) -> str:
    return "".join(re.sub(r"(?m)^[ \t>]+", "", text).split())
