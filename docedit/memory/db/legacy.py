"""What state formats 1 and 2 kept of a fact that was rejected, forgotten or imported: a digest of another kind.

The words are gone, so no migration can convert it. Only this module knows it, and its rules must never change.
"""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256

from docedit.memory.db.store import Store
from docedit.memory.likeness import fixed_sentences
from docedit.memory.terms import words

_FORGOTTEN = "forgotten "
_DENIALS = ("not", "no", "never", "nor", "cannot", "avoid", "without", "不", "别", "勿")
_PRONOUNS = ("i", "we", "you", "he", "she", "they", "him", "her", "them")
_LEFT_OUT = """
a about again all also am an and any are as at be because been being both but by can could did do does doing during
each for had has have having he her here hers him his how i if in into is it its just many may me might most much my of
on once other our ours out own please same shall she should so some such that the their them then there these they this
those through to too up very was we were what when where which while who whom whose why will with would you your yours
"""
_LEFT_OUT_WORDS = frozenset(_LEFT_OUT.split())
_ENDING = r"(?<=\w{3})(?:ies|ied|ings?|ed|es|e|y|(?<!s)s)$"
_FRAMING_STEMS = ("user", "author", "prefer", "use", "using", "used", "alway", "want", "must")
_SYMBOLS = r"""[`"“'‘][^\w\s]{1,3}[`"”'’]|(?<=\w)[+#%]+|[<>=$€£]+|(?<!\w)-(?=\d)"""


def is_refused(store: Store, text: str) -> bool:
    return bool(store.db.execute("SELECT 1 FROM legacy_refusals WHERE fingerprint = ?", (_digest(text),)).fetchone())


def was_imported(store: Store, fact: str) -> bool:
    return bool(store.db.execute("SELECT 1 FROM marks WHERE name = ?", (f"imported {_digest(fact)}",)).fetchone())


def lift_refusals(store: Store, facts: Iterable[str]) -> None:
    store.memo.pop("legacy", None)
    keys = ((digest, _FORGOTTEN + digest) for digest in map(_digest, facts))
    store.db.executemany("DELETE FROM legacy_refusals WHERE fingerprint IN (?, ?)", keys)


def forgotten_sentences(store: Store, session_id: str, turns: Sequence[tuple[str, str]]) -> list[str]:
    """Those formats marked whole turns too."""
    if "legacy" not in store.memo:
        rows = store.db.execute("SELECT fingerprint FROM legacy_refusals WHERE fingerprint GLOB 'forgotten *'")
        digests = {key.removeprefix(_FORGOTTEN) for (key,) in rows}
        store.memo["legacy"] = digests, set(store.db.execute("SELECT session, turn FROM cited WHERE end = 0"))
    digests, whole_turns = store.memo["legacy"]
    found = []
    for number, (speaker, text) in enumerate(turns):
        if (session_id, number) in whole_turns:
            found += fixed_sentences(text)
        elif digests and speaker == "user":
            found += [sentence for sentence in fixed_sentences(text) if _digest(sentence) in digests]
    return found


def _digest(text: str) -> str:
    kept = []
    for place, word in enumerate(words(text)):
        stem = re.sub(_ENDING, "", word)
        counts = word not in _LEFT_OUT_WORDS or (place and word in _PRONOUNS)
        if counts and stem not in _FRAMING_STEMS:
            kept.append("not" if word in _DENIALS else stem)
    essence = " ".join([*(kept or [text.strip()]), *re.findall(_SYMBOLS, text), *re.findall(r"[a-z][A-Z]", text)])
    return sha256(essence.encode("utf-8", "replace")).hexdigest()[:32]
