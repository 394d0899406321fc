"""Takes secrets out of text before memory stores it or shows it to a model."""

import os
import re
from collections.abc import Callable

import redact_secret

from docedit.memory.words import without_surrogates
from docedit.models.redact import Redactor, secrets_among

HIDDEN = "[hidden]"
_WITHOUT_MARKUP = {"*": " ", "`": " ", "：": ":", "＝": "="}
# By default the library refuses a text with many findings, such as a pasted log.
_NO_LIMITS = redact_secret.WholeInputLimits(max_input_bytes=2**31, max_findings=2**31)
_VALUE = r"""(?P<secret>'[^'\n$]{1,200}'|"[^"\n$]{1,200}"|[^\s'"`$<\[{;|&-][^\s'"`;|&]*)"""
# What the library passes over, each after the words that it needs. Most texts have none, so most runs compile none.
_FURTHER = (
    # A key of an unexpected length or look, as a newly issued kind would be.
    (
        ("sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "AKIA", "AIza", "xox"),
        r"\b(?P<secret>(?:sk-(?:ant|proj)-|gh[pousr]_|AKIA|AIza|xox[abps]-)[\w-]{12,})",
    ),
    # A private key that was pasted without its last line.
    (("PRIVATE KEY",), r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)"),
    # On a command line. A plain word after a space is more likely prose about the option.
    (
        ("-passw", "-token", "-secret", "-api"),
        r"--(?:[a-z]+-){0,3}(?:password|passwd|token|secret|api-?key)(?:=| (?![a-z]+[.,]?(?:\s|$)))" + _VALUE,
    ),
    (("PASSW", "_PWD"), r"(?:PASSWORD|PASSWD|_PWD)=" + _VALUE),
    (("sshpass",), r"sshpass -p ?" + _VALUE),
    (("mysql",), r"mysql[^\n;|&]{0,200}? -p" + _VALUE),
    ((" login ",), r"\b(?:docker|podman|az|oc|registry) login[^\n;|&]{0,200}? -p ?" + _VALUE),
    (("redis-cli",), r"redis-cli[^\n;|&]{0,200}? -a " + _VALUE),
    (
        ("config set", "configure set"),
        r"(?i)\b(?:config|configure) set \S{0,200}(?:secret|token|passw|_auth|api[_-]?key)\S{0,40} " + _VALUE,
    ),
    # In prose, only a value that no sentence would hold: one with both a letter and a digit.
    (
        ("assword", "assphrase"),
        r"[Pp]ass(?:word|phrase)(?: (?:for|of|on)(?: [\w.-]+){1,3})? (?:is|was)(?: now)?:? [`'\"]?"
        r"(?P<secret>(?=\S{0,80}\d)(?=\S{0,80}[A-Za-z])[^\s`'\"]{5,80}[^\s`'\".,])",
    ),
)


def redact_known_forms(text: str) -> str:
    text = without_surrogates(text)
    text = plain = _without_findings(text, text)
    # The rules do not know `**password**: …`, so they also read the text without its markup.
    for markup, replacement in _WITHOUT_MARKUP.items():
        plain = plain.replace(markup, replacement)
    if plain != text:
        text = _without_findings(text, plain)
    for needed, rule in _FURTHER:
        if any(map(text.__contains__, needed)):
            text = re.sub(rule, _hidden, text, flags=re.ASCII)
    return text


def _hidden(found: re.Match[str]) -> str:
    return found.string[found.start() : found.start("secret")] + HIDDEN


def _without_findings(text: str, read_as: str) -> str:
    """Every finding goes, also those that the library would only warn of, such as a short password."""
    pieces, position = [], 0
    for finding in redact_secret.scan(read_as, limits=_NO_LIMITS):
        pieces += [text[position : finding.start], HIDDEN]
        position = finding.end
    return "".join(pieces) + text[position:]


def redact(text: str) -> str:
    """For text that is being stored: also hide the keys in this environment, whatever their shape."""
    return redactor()(text)


def redactor() -> Callable[[str], str]:
    """`redact` for many texts, with the environment read once."""
    keys = Redactor(secrets_among(os.environ.items()))
    return lambda text: redact_known_forms(keys.without_keys(text))
