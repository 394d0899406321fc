"""The replace_all operation."""

import re
from bisect import bisect_right

from docedit.markdown.structure import Structure
from docedit.merger.locate.alignment import Pair, align
from docedit.merger.locate.escapes import Reading
from docedit.merger.locate.locator import Match, check_not_blank, cuts_number
from docedit.merger.operations import Operation
from docedit.merger.place.intent import intended_edits
from docedit.merger.place.threeway import carry_over
from docedit.merger.problems import Refusal, excerpt
from docedit.text.changeset import Edit, Span
from docedit.text.words import splits_word

_ADDRESS = re.compile(r"(?<=\]\()[^)\s]+|\b[a-z]+://[^\s<>)]+|(?<=\]: )\S+")
_SNAKE_CASE = re.compile(r"(?<=\w_)[^\W_]|(?<=[^\W_])_\w")


def replace_everywhere(structure: Structure, operation: Operation, regions: list[Span]) -> list[Edit]:
    """Whole words in the same case, however wrapped. Code, addresses and locked text are passed over."""
    text, find = structure.text, operation.find
    check_not_blank(find)
    pattern = re.compile(r"(?: |[ \t]*\n[ \t>]*)".join(map(re.escape, re.split(r"(?<=\S) (?=\S)", find))))
    intended = intended_edits(find, operation.content)
    addresses = [Span(*address.span()) for address in _ADDRESS.finditer(text)]
    edits: list[Edit] = []
    passed_over: list[Span] = []
    for span in (Span(*hit.span()) for region in regions for hit in pattern.finditer(text, *region)):
        if _is_exempt(structure, addresses, span, operation):
            passed_over.append(span)
        elif span.of(text) == find:
            edits += (edit.shifted(span.start) for edit in intended)
        else:
            alignment = align(find, text, Pair(Span(0, len(find)), span))
            edits += carry_over(text, Match(Reading(find), alignment, "spacing"), intended)
    if not edits:
        where = "only in code, addresses, locked text or longer words" if passed_over else "nowhere in the document"
        raise Refusal("absent", f"{excerpt(find)} stands {where}", *passed_over)
    return edits


def _is_exempt(structure: Structure, addresses: list[Span], span: Span, operation: Operation) -> bool:
    text = structure.text
    return (
        any(splits_word(text, edge) or cuts_number(text, edge) for edge in span)
        or any(lock.overlaps(span) for lock in structure.locks)
        or (structure.markdown and not operation.in_code and _is_code(structure, addresses, span))
        or _already_replaced(text, span, operation)
    )


def _is_code(structure: Structure, addresses: list[Span], span: Span) -> bool:
    text = structure.text
    index = bisect_right(addresses, span.start, key=lambda address: address.start) - 1
    in_address = index >= 0 and addresses[index].holds(span)
    # A quote that brings its own backticks asks for that code.
    in_code = structure.in_code_block(span.start) or (structure.in_code(span.start) and "`" not in span.of(text))
    return in_address or in_code or any(_SNAKE_CASE.match(text, edge) for edge in span)


def _already_replaced(text: str, span: Span, operation: Operation) -> bool:
    """Turning "Hub" into "Data Hub" must not make "Data Data Hub"."""
    offset = operation.content.find(operation.find)
    return 0 <= offset <= span.start and text.startswith(operation.content, span.start - offset)
