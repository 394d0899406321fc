"""Facts that may contradict each other. Both are recalled until the user has chosen.

Conflicts are worked out from the texts whenever they are asked for, so any change to a fact is checked again. The
files hold only what cannot be worked out: a model's verdict, and the user's choice to keep both.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from docedit.memory.items.model import Item
from docedit.memory.terms import identity

Keep = Literal["new", "both", "old"]
_MOST_PER_ITEM = 3
_MOST_COMPARED = 20


class FactConflict(NamedTuple):
    old: Item
    new: Item


def conflicts_among(items: Iterable[Item]) -> list[FactConflict]:
    in_force = [item for item in items if item.in_force]
    in_force.sort(key=_oldest_first)
    by_id: defaultdict[str, list[Item]] = defaultdict(list)
    for item in in_force:
        for name in item.names:
            by_id[name].append(item)
    found: dict[FactConflict, None] = {}
    for item in in_force:
        named = (other for name in item.conflicts_with for other in by_id[name] if other is not item)
        found |= dict.fromkeys(FactConflict(*sorted((other, item), key=_oldest_first)) for other in named)
    found |= dict.fromkeys(_by_wording(in_force))
    return [conflict for conflict in found if _is_open(conflict) and not _is_between_copies(conflict, in_force)]


def _oldest_first(item: Item) -> tuple[float, bool, int, str]:
    return item.stated, not item.vault, item.number, item.file


def _by_wording(items: list[Item]) -> Iterator[FactConflict]:
    earlier: defaultdict[str, list[Item]] = defaultdict(list)
    for new in items:
        if same_topic := earlier[new.topic][-_MOST_COMPARED:]:
            # Slow to load, and most edits recall no two facts on one topic.
            from docedit.memory.items.claims import may_contradict

            contradicted = [old for old in same_topic if may_contradict(old.text, new.text)]
            yield from (FactConflict(old, new) for old in contradicted[-_MOST_PER_ITEM:])
        earlier[new.topic].append(new)


def _is_open(conflict: FactConflict) -> bool:
    for first, second in (conflict, reversed(conflict)):
        if first.names.intersection(second.agrees_with) or "" < first.valid_until < second.valid_from:
            return False
    return True


def _is_between_copies(conflict: FactConflict, items: list[Item]) -> bool:
    """If the project and the vault both hold one of the two, the conflict is already listed within one of them."""
    if conflict.old.vault == conflict.new.vault:
        return False
    sides = {(side.vault, identity(side.text)) for side in conflict}
    texts = {text for _, text in sides}
    same_topic = (item for item in items if item.topic in (conflict.old.topic, conflict.new.topic))
    return any(identity(item.text) in texts and (item.vault, identity(item.text)) not in sides for item in same_topic)
