"""Keep keys out of anything that is shown or logged."""

import json
import re
from collections.abc import Iterable
from urllib.parse import quote

from docedit.text.regex import lazy_regex

_SECRET_NAME = lazy_regex(r"(key|token|secret|password|authorization)$", re.IGNORECASE)
_CONTROL = lazy_regex(r"[\x00-\x1f\x7f-\x9f]")
_QUOTE_LENGTH = 600
# Local servers are often given a stand-in key such as "none", which also occurs in ordinary text.
_WORD_LENGTH = 8
_REAL_KEY_LENGTH = 20


def secrets_among(named_values: Iterable[tuple[str, str]]) -> list[str]:
    """The values of the variables, options or parameters whose names say that they are secret."""
    return [value for name, value in named_values if _SECRET_NAME.search(name)]


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in secrets
            for piece in secret.split()
            for spelling in (piece, quote(piece, safe="", errors="replace"), json.dumps(piece)[1:-1])
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def quote(self, text: str, *, keep_end: bool = False) -> str:
        """Someone else's words, fit for a message: one short line with no secret or terminal escape."""
        for spelling in self._spellings:
            pattern = re.escape(spelling)
            text = re.sub(rf"(?<!\w){pattern}(?!\w)" if len(spelling) < _WORD_LENGTH else pattern, "[hidden]", text)
        line = " ".join(_CONTROL.sub(" ", text).split())
        if len(line) <= _QUOTE_LENGTH:
            return line
        return "…" + line[-_QUOTE_LENGTH:] if keep_end else line[:_QUOTE_LENGTH] + "…"

    def found_in(self, text: str) -> set[str]:
        """The secrets in `text` that are too long to be there by chance."""
        return {spelling for spelling in self._spellings if len(spelling) >= _REAL_KEY_LENGTH and spelling in text}

    def without_keys(self, text: str) -> str:
        for key in self.found_in(text):
            text = text.replace(key, "[hidden]")
        return text
