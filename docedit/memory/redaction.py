"""Takes secrets out of text before memory stores it or shows it to a model."""

import os
import re

import redact_secret

from docedit.models.redact import Redactor, secrets_among

HIDDEN = "[hidden]"
_WITHOUT_MARKUP = str.maketrans("*`：＝", "  :=")
# The library passes over a key of an unexpected length or look, as a newly issued kind would be.
_KEY_PREFIX = re.compile(r"\b(?:sk-(?:ant|proj)-|gh[pousr]_|AKIA|AIza|xox[abps]-)[\w-]{12,}", re.ASCII)


def redact(text: str) -> str:
    text = text.encode("utf-8", "replace").decode()
    text = _without_findings(text, text)
    # The rules do not know `**password**: …`, so they also read the text without its markup.
    return _KEY_PREFIX.sub(HIDDEN, _without_findings(text, text.translate(_WITHOUT_MARKUP)))


def _without_findings(text: str, read_as: str) -> str:
    """Every finding goes, also those that the library would only warn of, such as a short password."""
    pieces, position = [], 0
    for finding in redact_secret.scan(read_as):
        pieces += [text[position : finding.start], HIDDEN]
        position = finding.end
    return "".join(pieces) + text[position:]


def redact_own_keys(text: str) -> str:
    """For text that is being stored: also hide the keys in this environment, whatever their shape."""
    return redact(Redactor(secrets_among(os.environ.items())).without_keys(text))
