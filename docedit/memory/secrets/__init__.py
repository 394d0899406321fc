"""Takes secrets out of text before memory stores it or shows it to a model.

The library knows tokens by their shape. `forms` knows the syntax of commands, addresses and the like, and `prose` reads
the words around a value, with the help of `tokens`, `shapes`, `passage` and `vocabulary`.
"""

import os
import re
from collections.abc import Iterable, Iterator

import redact_secret

from docedit.memory.secrets import forms, prose
from docedit.memory.secrets.shapes import HIDDEN as HIDDEN
from docedit.memory.secrets.shapes import Shape, shape_of
from docedit.memory.terms import without_surrogates
from docedit.models.redact import Redactor, secrets_among

# By default the library refuses a text with many findings, such as a pasted log.
_NO_LIMITS = redact_secret.WholeInputLimits(max_input_bytes=2**31, max_findings=2**31)
_MOST_REMEMBERED = 50
_LONGEST_QUESTION = 300


class SecretHider:
    """Hides the secrets in the texts of one session or fact, which it must be given in order.

    A secret that it has found is also hidden where it comes again without its name, as in a reply or a tag. An answer
    is read with its question. The keys in this environment are hidden whatever their shape.
    """

    def __init__(self) -> None:
        self._keys = Redactor(secrets_among(os.environ.items()))
        self._found: dict[str, None] = {}
        self._question = ""

    def __call__(self, text: str) -> str:
        text = without_surrogates(self._keys.without_keys(text))
        spans = _secrets_in(text)
        if self._question:
            # Only the opening of a text answers the question.
            before = len(self._question) + 1
            answered = prose.find_secrets(f"{self._question}\n{text[:_LONGEST_QUESTION]}")
            spans += [(start - before, end - before) for start, end in answered if start >= before]
        ending = text[-_LONGEST_QUESTION:].rstrip().rpartition("\n")[2]
        self._question = ending if ending.endswith(("?", "？")) else ""
        self._remember(text[start:end].strip("'\"") for start, end in spans)
        return _without(text, [*spans, *self._repeats_in(text)])

    def in_identifier(self, name: str) -> str:
        """An id looks random, and must stay distinct, so only a key of a known form is hidden in it."""
        name = without_surrogates(self._keys.without_keys(name))
        return _without(name, _known_forms_in(name))

    def start_anew(self) -> None:
        """For another session."""
        self._found, self._question = {}, ""

    def _remember(self, secrets: Iterable[str]) -> None:
        # A common word, such as "admin", mostly means something else.
        telling = (secret for secret in secrets if len(secret) > 3 and shape_of(secret) > Shape.PROSE)
        self._found = dict.fromkeys([*self._found, *map(str.lower, telling)][-_MOST_REMEMBERED:])

    def _repeats_in(self, text: str) -> Iterator[tuple[int, int]]:
        lowered = text.lower() if self._found else ""
        for secret in filter(lowered.__contains__, self._found):
            repeats = re.finditer(rf"(?<![a-z\d]){re.escape(secret)}(?![a-z\d])", text, re.IGNORECASE)
            yield from (repeat.span() for repeat in repeats)


def redact(text: str) -> str:
    """For one text that is being stored."""
    return SecretHider()(text)


def redact_known_forms(text: str) -> str:
    """The same in every environment."""
    text = without_surrogates(text)
    return _without(text, _secrets_in(text))


def _secrets_in(text: str) -> list[tuple[int, int]]:
    return [*_known_forms_in(text), *prose.find_secrets(text)]


def _known_forms_in(text: str) -> Iterator[tuple[int, int]]:
    # Also those that the library would only warn of, but not the word in "Password: required".
    for finding in redact_secret.scan(text, limits=_NO_LIMITS):
        value = text[finding.start : finding.end]
        is_prose = text.endswith(": ", 0, finding.start) and value.rstrip(".,").replace("-", "").isalpha()
        if not is_prose or shape_of(value.rstrip(".,")) > Shape.PROSE:
            yield finding.start, finding.end
    yield from forms.find_secrets(text)


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], HIDDEN]
        position = max(position, end)
    return "".join(pieces) + text[position:]
