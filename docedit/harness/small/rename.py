"""Replacing a term everywhere. The model only picks the two terms out of the instruction."""

import json
import re

from docedit.harness.small import cues
from docedit.harness.small.calls import call
from docedit.harness.small.job import Declined, Job, Result
from docedit.harness.small.terms import terms, without
from docedit.text.words import splits_word

_SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "string", "maxLength": 80} for name in ("old", "new")},
    "required": ["old", "new"],
    "additionalProperties": False,
}
_UNCLEAR = 'It is not clear what to replace with what. Write: replace "old" with "new" everywhere.'
_IDENTIFIER = re.compile(r"\w_\w|[a-z][A-Z]")


def rename(job: Job) -> Result:
    if job.says(cues.EXCEPTION) or job.says(cues.SECTION):
        raise Declined("A small model can replace a term everywhere or in one passage, but not with exceptions.")
    old, new = _pair(job)
    in_code = bool(job.says(cues.CODE) or _IDENTIFIER.search(old))
    forms = {old: new}
    if old.islower() and not _IDENTIFIER.search(old):
        if not (old.endswith(("s", "x", "y", "h")) or new.endswith(("s", "x", "y", "h"))):
            forms[old + "s"] = new + "s"
        forms |= {_capital(one): _capital(other) for one, other in forms.items()}
    operations = [
        {"op": "replace_all", "find": one, "content": other, "in_code": in_code}
        for one, other in forms.items()
        if any(in_code or not job.document.structure.in_code(at) for at in _places(job.text, one))
    ]
    if not operations:
        raise Declined(f"“{old}” occurs only in code. Say “in the code too” to replace it there.")
    return Result(f"Replaced “{old}” with “{new}” everywhere.", operations)


def _pair(job: Job) -> tuple[str, str]:
    reply = call(job, "rename", {"instruction": job.wish}, max_tokens=200, schema=_SCHEMA)
    try:
        pair = json.loads(reply)
        old, new = (str(pair[name]).strip(" \"'`“”") for name in ("old", "new"))
    except (ValueError, KeyError, TypeError):
        raise Declined(_UNCLEAR) from None
    if old == new or not all(terms(without(one, cues.EVERYWHERE)) and _places(job.wish, one) for one in (old, new)):
        raise Declined(_UNCLEAR)
    # The model mixes up "X instead of Y" and "X, not Y".
    if re.search(rf"(?:instead of|rather than|not)\W+{re.escape(new)}(?!\w)", job.wish):
        old, new = new, old
    if not _places(job.text.casefold(), old.casefold()):
        raise Declined(f"“{old}” does not occur in the document.")
    if _places(new, old) and _places(job.text, new):
        raise Declined(f"“{new}” is already in the document, and replacing the “{old}” within it would garble it.")
    return old, new


def _places(text: str, term: str) -> list[int]:
    found = re.finditer(re.escape(term), text)
    return [one.start() for one in found if not (splits_word(text, one.start()) or splits_word(text, one.end()))]


def _capital(term: str) -> str:
    return term[:1].upper() + term[1:]
