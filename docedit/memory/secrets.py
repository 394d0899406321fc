"""Takes secrets out of text before memory stores it or shows it to a model.

The library knows tokens by their shape, and assignments such as `password = …`. The rules here add the places where
people put a secret of any shape: a sentence, a command line, SQL, XML, an address, a header.
"""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

import redact_secret

from docedit.memory.words import without_surrogates
from docedit.models.redact import Redactor, secrets_among

HIDDEN = "[hidden]"
_WITHOUT_MARKUP = {"*": " ", "`": " ", "：": ":", "＝": "="}
# By default the library refuses a text with many findings, such as a pasted log.
_NO_LIMITS = redact_secret.WholeInputLimits(max_input_bytes=2**31, max_findings=2**31)

# Stands where a secret would: $TOKEN, {{ secret }}, <password>, YOUR_API_KEY, ****.
_PLACEHOLDER = r"""['"]?(?:\$\w+|\$[({].*|%\w+%|%s|[<\[{].*[>\]}]|[A-Z]+(?:_[A-Z]+)+|[*xX.…•?]+|PASSWORD|string)['"]?"""
# Has a digit and is no secret: a standard, a measure or a version.
_TECHNICAL_TERM = (
    r"(?i:(?:sha|md|aes|rsa|base|argon|pbkdf|utf|oauth|hs|rs|es|ed|pkcs|x|tls|rfc|iso|fido|ipv|uuidv?|v|s|ec|k)"
    r"\d{1,5}(?:id|[ids])?|\d{1,4}(?:fa|bits?|bytes?|chars?|st|nd|rd|th|[smhd])?)"
)
# What a manual says of a field, as in "Password: required".
_FIELD_NOTES = ("required", "optional", "mandatory", "encrypted", "redacted", "unchanged")
_PLAIN_WORD = r"(?:[A-Za-z][a-z]*|[A-Z]+)"

_VALUE = r"""(?P<secret>'[^'\n$]{1,200}'|"[^"\n$]{1,200}"|[^\s'"`$<\[{;|&-][^\s'"`;|&]*)"""
_QUOTED = r"""(?P<quote>['"])(?P<secret>[^'"\n]{1,200})(?P=quote)"""
_WORD = r"""[`*'"“‘「]{0,2}(?P<secret>(?:(?![`'"])[!-~]){3,400}(?![`'".,;:*)?!])[!-~])"""
_PASSWORD = (
    r"pass(?:word|phrase|code|wd|wort)|(?-i:\bpass)(?= ?[:=])|\bpwd?\b"
    r"|mot de passe|contrase[ñn]a|\bsenha|wachtwoord|[Пп]ароль"
)
_PASSWORD_UNSPACED = r"密码|密碼|口令|パスワード|비밀번호"
_KEY = r"(?<![a-z])(?:api)?(?:key|token|secret|credentials?)\b|密钥|令牌|トークン|キー|[Кк]люч|[Тт]окен"
_OWNER = r" (?:for|of|on|to|in|at|from)(?: [\w.@-]+){1,4}?"
_IS = (
    r"[*`]{0,2}(?: ?[:=：＝]| (?:is|was|ist|lautet|est|es|é|to|should be|will be|[-–—])(?= |:)|['’]s|是|为|は|[은는])"
    r"(?: (?:now|still|just|currently|set to|reset to|changed to))?[:：]?"
)
# What follows the name of a secret in a sentence: " for the staging box is VALUE", ": VALUE", or just " VALUE".
_THEN_VALUE = rf"(?:{_OWNER}{_IS}|{_IS})?[*`]{{0,2}} ?(?<![a-z])(?![-_./]){_WORD}"
_SECRET_NAME = r"[\w.:-]{0,40}(?:password|passwd|pwd|secret|token|(?:api|access|private|secret)[_-]?key)"


def _is_given(value: str) -> bool:
    return not re.fullmatch(_PLACEHOLDER, value)


def _is_no_word(value: str) -> bool:
    """Whether no sentence would hold it: it is neither words, such as SHA256-hashed, nor code, a path or a date."""
    if not _is_given(value) or re.match(r"\w+://|~?\.{0,2}/|\d{4}-\d\d-\d\d|[A-Za-z_.]+[(\[]", value):
        return False
    if not re.search(r"[\d!@#$%^&*]", value):
        return False
    return not all(re.fullmatch(f"{_PLAIN_WORD}|{_TECHNICAL_TERM}|", part) for part in re.split(r"[-_/.+]", value))


def _is_long_code(value: str) -> bool:
    return len(value) >= 16 and _is_no_word(value) and len(re.findall(r"\d+", value)) > 1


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
    # On a command line. A plain word after a space is more likely prose about the option.
    _Rule(
        ("-passw", "-token", "-secret", "-api"),
        r"--(?:[a-z]+-){0,3}(?:password|passwd|token|secret|api-?key)(?:=| (?![a-z]+[.,]?(?:\s|$)))" + _VALUE,
    ),
    _Rule(("passw", "_pwd"), r"(?:PASSWORD|PASSWD|_PWD)=" + _VALUE),
    _Rule(("sshpass",), r"sshpass -p ?" + _VALUE),
    _Rule(("mysql",), r"mysql[^\n;|&]{0,200}? -p" + _VALUE),
    _Rule((" login ",), r"\b(?:docker|podman|az|oc|registry) login[^\n;|&]{0,200}? -p ?" + _VALUE),
    _Rule(("redis-cli",), r"redis-cli[^\n;|&]{0,200}? -a " + _VALUE),
    _Rule(
        ("config set", "configure set"),
        r"(?i)\b(?:config|configure) set \S{0,200}(?:secret|token|passw|_auth|api[_-]?key)\S{0,40} " + _VALUE,
    ),
    # SQL.
    _Rule(("password",), r"(?:(?i:\b(?:with|encrypted|login|set) password)|\bPASSWORD) ?[=(]? ?[EN]?" + _QUOTED),
    _Rule(("identified",), r"(?i)\bidentified (?:with \w+ )?by " + _QUOTED),
    _Rule(("identified",), r"(?i)\bidentified by " + _WORD, _is_no_word),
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
        _is_long_code,
    ),
    _Rule(
        ("?", "&"),
        rf"(?i)[?&](?:{_SECRET_NAME}|key|auth|sig|[\w-]{{0,20}}signature|code|session_?id)=(?P<secret>[\w%+/=.~-]{{8,}})",
        _is_no_word,
    ),
    # A connection string.
    _Rule(("key=", "pwd="), r"(?i)(?:\b(?:account|sharedaccess|access)key|;\s?pwd)=(?P<secret>[^\s;'\"`]+)"),
    # A cookie. All of the header goes, since any of its names may hold the session.
    _Rule(
        ("cookie", " -b "),
        r"""(?i)(?:\bcookie['"]?:|--cookie| -b) ?['"]?[\w.-]+=(?P<secret>[^\s;'"`]+(?:; ?[\w.-]+=[^\s;'"`]+)*)""",
        lambda cookies: any(map(_is_no_word, re.split(r"; ?[\w.-]+=", cookies))),
    ),
    # In a sentence, only a value that could not be the sentence's next word.
    _Rule(
        ("pass", "pw", "contrase", "senha", "wachtwoord", "пароль", *_PASSWORD_UNSPACED.split("|")),
        rf"(?i)(?:{_PASSWORD}|{_PASSWORD_UNSPACED}){_THEN_VALUE}",
        _is_no_word,
    ),
    _Rule(("pin",), r"\bPIN(?: code)?(?: is|:) (?P<secret>\d{4,8})\b(?! digits)"),
    _Rule(tuple(_PASSWORD_UNSPACED.split("|")), rf"(?:{_PASSWORD_UNSPACED}) ?[:：] ?{_WORD}"),
    _Rule(
        ("key", "token", "secret", "credential", "密钥", "令牌", "トークン", "キー", "ключ", "токен"),
        rf"(?i)(?<!primary )(?<!foreign )(?<!cache )(?<!public )(?<!idempotency )(?:{_KEY}){_THEN_VALUE}",
        _is_long_code,
    ),
    _Rule(
        (" as ",), rf"(?i)(?<!\S){_WORD}[`*'\"]{{0,2}} as (?:the|my|our|your) (?:\w+ )?(?:password|{_KEY})", _is_no_word
    ),
)


def redact_known_forms(text: str) -> str:
    text = without_surrogates(text)
    text = plain = _without_findings(text, text)
    # The library does not know `**password**: …`, so it also reads the text without its markup.
    for markup, replacement in _WITHOUT_MARKUP.items():
        plain = plain.replace(markup, replacement)
    if plain != text:
        text = _without_findings(text, plain)
    lowered = text.lower()
    for rule in _RULES:
        if any(map(lowered.__contains__, rule.cues)):
            text = _without_matches(text, rule)
    return text


def _without_matches(text: str, rule: _Rule) -> str:
    matches = re.finditer(rule.pattern, text, flags=re.ASCII)
    return _without_spans(text, [found.span("secret") for found in matches if rule.test(found["secret"])])


def _without_findings(text: str, read_as: str) -> str:
    """Also those that the library would only warn of, such as a short password."""
    spans = [(finding.start, finding.end) for finding in redact_secret.scan(read_as, limits=_NO_LIMITS)]
    return _without_spans(
        text, [(start, end) for start, end in spans if read_as[start:end].lower() not in _FIELD_NOTES]
    )


def _without_spans(text: str, spans: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], HIDDEN]
        position = end
    return "".join(pieces) + text[position:]


def redact(text: str) -> str:
    """For text that is being stored: also hide the keys in this environment, whatever their shape."""
    return redactor()(text)


def redactor() -> Callable[[str], str]:
    """`redact` for many texts, with the environment read once."""
    keys = Redactor(secrets_among(os.environ.items()))
    return lambda text: redact_known_forms(keys.without_keys(text))
