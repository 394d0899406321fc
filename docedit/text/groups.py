"""Joining things that depend on each other, directly or through others."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def connected(ties: Iterable[Iterable[Item]]) -> list[set[Item]]:
    """The groups that form when all the items of each tie must be in one group, in the order of first mention."""
    groups: dict[Item, set[Item]] = {}
    for tie in ties:
        joined: set[Item] = set()
        for item in tie:
            group = groups.setdefault(item, {item})
            if group is not joined:
                smaller, joined = sorted((joined, group), key=len)
                joined |= smaller
                groups.update(dict.fromkeys(smaller, joined))
    return list({id(group): group for group in groups.values()}.values())


def group_of_each(ties: Iterable[Iterable[Item]]) -> dict[Item, frozenset[Item]]:
    """The `connected` groups, by each of their items."""
    return {item: group for group in map(frozenset, connected(ties)) for item in group}
