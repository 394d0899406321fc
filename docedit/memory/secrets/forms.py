"""Finds secrets by the syntax around them: a command line, SQL, XML, an address, a header."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docedit.memory.secrets.shapes import Shape, is_placeholder, shape_of

_VALUE = r"""(?P<secret>'[^'\n]{1,200}'|"[^"\n]{1,200}"|[^\s'"`$<\[{;|&-][^\s'"`;|]{0,400})"""
_QUOTED = r"""(?P<quote>['"])(?P<secret>[^'"\n]{1,200})(?P=quote)"""
_SECRET_NAME = r"[\w.:-]{0,40}(?:password|passwd|pwd|secret|token|(?:api|access|private|secret)[_-]?key)"
# Programs whose option for a password does not say so.
_PASSWORD_OPTIONS = {
    "mysql|mariadb|7z|rar": "-p",
    "sshpass|mongo|docker login|podman login|az login|oc login|registry login|influx|cqlsh": "-p ?",
    "redis-cli": "-a ",
    "ldap|add-generic-password": "-w ",
    "zip|unzip|mosquitto|sqlcmd|ipmitool|bcp": "-P ?",
    "ssh-keygen": "-[NP] ",
    "openssl": "(?:-k |pass:)",
    "snmp": "-[cAX] ",
    "htpasswd": r"-\w*b\w* \S+ \S+ ",
    "rabbitmqctl": r"(?:add_user|change_password) \S+ ",
    "net user|wpa_passphrase": r"\S+ ",
}


def _is_given(value: str) -> bool:
    return not is_placeholder(value)


def _is_not_its_name(value: str) -> bool:
    return _is_given(value) and value not in ("pass", "password")


def _is_argument(value: str) -> bool:
    """A word of prose after an option shows that the option is only talked about."""
    return _is_given(value) and (value[0] in "'\"" or _is_unusual(value.rstrip(".,")))


def _is_unusual(value: str) -> bool:
    return shape_of(value) not in (Shape.PROSE, Shape.NUMBER) or (value.isdigit() and len(value) > 5)


def _is_no_word(value: str) -> bool:
    return shape_of(value) >= Shape.ODD


class _Rule(NamedTuple):
    # One of these must be in the text, in any case. Most texts have none, so most runs compile no pattern.
    cues: tuple[str, ...]
    # Its group `secret` is hidden, if that passes the test.
    pattern: str
    test: Callable[[str], bool] = _is_given


_RULES = (
    # A key of an unexpected length or look, as a newly issued kind would be.
    _Rule(
        ("sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "akia", "aiza", "xox"),
        r"\b(?P<secret>(?:sk-(?:ant|proj)-|gh[pousr]_|AKIA|AIza|xox[abps]-)[\w-]{12,})",
    ),
    # A private key that was pasted without its last line.
    _Rule(("private key",), r"(?P<secret>-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+)"),
    # On a command line.
    _Rule(
        ("-passw", "-token", "-secret", "-api"),
        r"--(?:[a-z]+-){0,3}(?:password|passwd|token|secret|api-?key)=" + _VALUE,
    ),
    _Rule(("passw", "_pwd"), r"(?:PASSWORD|PASSWD|_PWD)=" + _VALUE),
    *(
        _Rule(tuple(programs.split("|")), rf"\b(?:{programs})[^\n;|&]{{0,200}}? {option}{_VALUE}", _is_argument)
        for programs, option in _PASSWORD_OPTIONS.items()
    ),
    _Rule((" -u ", "--user"), r" (?:-[uU]|--user)[ =]?['\"]?[\w.@\\-]+[:%]" + _VALUE, _is_unusual),
    _Rule(
        ("stdin", "sudo -s", "chpasswd"),
        rf"\b(?:echo|printf)(?: -n)? {_VALUE} ?\|[^\n|]{{0,200}}(?:-stdin|sudo -S|chpasswd)",
    ),
    # SQL.
    _Rule(("password",), r"(?:(?i:\b(?:with|encrypted|login|set) password)|\bPASSWORD) ?[=(]? ?[EN]?" + _QUOTED),
    _Rule(("identified",), r"(?i)\bidentified (?:with \w+ )?by " + _QUOTED),
    _Rule(("identified",), r"(?i)\bidentified by " + r"(?P<secret>[^\s;,]+[^\s;,.])", _is_no_word),
    # XML, as an element or as a pair of attributes.
    _Rule(("</",), rf"(?i)<(?P<tag>{_SECRET_NAME})(?: [^<>]{{0,200}})?>\s*(?P<secret>[^<>\s]{{1,400}})\s*</(?P=tag)>"),
    _Rule(("value=",), rf"""(?i)\b(?:name|key)=['"]{_SECRET_NAME}['"]\s+value=""" + _QUOTED),
    # .netrc, on one line or several.
    _Rule(("machine", "default"), r"\b(?:machine \S+|default)\s+(?:login \S+\s+)password (?P<secret>\S+)"),
    # An address that is itself the secret, or has one in its query.
    _Rule(
        ("hooks.", "webhook", "/bot"),
        r"(?:hooks\.slack\.com/[a-z]+/|hooks\.zapier\.com/hooks/|/api/webhooks/|/webhookb2/|telegram\.org/bot)"
        r"(?P<secret>[\w/@:-]{16,})",
        lambda value: len(value) >= 16 and bool(re.search(r"\d", value)),
    ),
    _Rule(
        ("?", "&"),
        rf"(?i)[?&](?:{_SECRET_NAME}|key|auth|appid|pass|pw|sig|[\w-]{{0,20}}signature|code|session_?id)=(?P<secret>[\w%+/=.~-]{{8,}})",
        _is_no_word,
    ),
    _Rule(("://",), r"://[^\s/:@]{0,100}:(?P<secret>[^\s/]{1,200})@[\w\[]", _is_not_its_name),
    # A connection string.
    _Rule(("key=", "pwd="), r"(?i)(?:\b(?:account|sharedaccess|access)key|;\s?pwd)=(?P<secret>[^\s;'\"`]+)"),
    _Rule((";password=",), r"(?i);password=(?P<secret>[^;\n]{1,200});"),
    # A cookie. All of the header goes, since any of its names may hold the session.
    _Rule(
        ("cookie", " -b "),
        r"""(?i)(?:\bcookie['"]?:|--cookie| -b) ?['"]?[\w.-]+=(?P<secret>[^\s;'"`]+(?:; ?[\w.-]+=[^\s;'"`]+)*)""",
        lambda cookies: any(map(_is_no_word, re.split(r"; ?[\w.-]+=", cookies))),
    ),
)


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    for rule in _RULES:
        if any(map(lowered.__contains__, rule.cues)):
            matches = re.finditer(rule.pattern, text, flags=re.ASCII)
            yield from (found.span("secret") for found in matches if rule.test(found["secret"]))
