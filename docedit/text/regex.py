"""Regular expressions that are compiled on first use."""

import re
from typing import Any, cast


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a module's constants: a run uses few of them, and compiling them all is a tenth of its time.

    Call the result's methods. Functions such as `re.sub` do not accept it.
    """
    return cast(re.Pattern[str], _LazyRegex(pattern, flags))


class _LazyRegex:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # Kept as an attribute, so that later calls go straight to the compiled pattern.
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)
        return value
