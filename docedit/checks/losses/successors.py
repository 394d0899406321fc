"""Finds the new facts that stand in the place of an old one."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable

from docedit.checks.losses.asked import Instruction
from docedit.checks.losses.facts import Fact, FactKind
from docedit.text.changeset import Span


class Successors:
    def __init__(self, added: Iterable[Fact]) -> None:
        self._by_kind: dict[FactKind, list[Fact]] = defaultdict(list)
        self._by_first_cell: dict[str, deque[Fact]] = defaultdict(deque)
        self._asked_for: dict[tuple[FactKind, Span, str], bool] = {}
        for fact in sorted(added, key=lambda fact: fact.span):
            self._by_kind[fact.kind].append(fact)
            if _first_cell(fact):
                self._by_first_cell[_first_cell(fact)].append(fact)

    def take(self, old: Fact, place: Span) -> bool:
        """Use up the first that stands in `place`, or is a row with the same first cell. False if there is none."""
        facts, rows = self._by_kind[old.kind], self._by_first_cell[_first_cell(old)]
        indexes = list(self._indexes(old.kind, place)[:1])
        if rows:
            indexes.append(bisect_left(facts, rows[0].span, key=lambda fact: fact.span))
        if indexes and _first_cell(taken := facts.pop(min(indexes))):
            self._by_first_cell[_first_cell(taken)].remove(taken)
        return bool(indexes)

    def are_asked_for(self, kind: FactKind, place: Span, instruction: Instruction) -> bool:
        """Whether the instruction names one in `place`, or their kind. One large rewrite is the place of many facts."""
        key = kind, place, instruction.words
        if key not in self._asked_for:
            facts = [self._by_kind[kind][index] for index in self._indexes(kind, place)]
            self._asked_for[key] = bool(facts) and (
                instruction.changes_kind(kind) or any(map(instruction.names, facts))
            )
        return self._asked_for[key]

    def _indexes(self, kind: FactKind, place: Span) -> range:
        facts = self._by_kind[kind]
        first = bisect_right(facts, place.start, key=lambda fact: fact.span.end)
        return range(first, bisect_left(facts, place.end, key=lambda fact: fact.span.start))


def _first_cell(fact: Fact) -> str:
    return fact.key.partition("|")[0] if fact.kind == "table row" else ""
