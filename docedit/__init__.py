"""Carry out the instructions left in a Markdown file, safely.

Only the names in `__all__` are public. Every module and subpackage is private and may change in any release.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docedit.api import Change, Marker, MergeResult, Problem, apply_reply, find_markers
    from docedit.memory.public import Hit, Memory

__all__ = ["Change", "Hit", "Marker", "Memory", "MergeResult", "Problem", "apply_reply", "find_markers"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a command which needs no parser does not pay for one.
    if name not in __all__:
        raise AttributeError(f"module 'docedit' has no attribute {name!r}")
    if name in ("Hit", "Memory"):
        from docedit.memory import public

        return getattr(public, name)
    from docedit import api

    return getattr(api, name)
