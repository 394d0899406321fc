"""What the user rejected or forgot, which is kept only as digests.

State formats 1 and 2 kept a digest of another kind. The words are gone, so no migration can convert it. Only this
module knows it, and its rules must never change.
"""

import json
import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Literal, NamedTuple

from docedit.memory.db.store import Store
from docedit.memory.terms import fixed_sentences, identity, wording, words

# "similar" is a sentence of one session that seems to state a forgotten fact in other words.
RefusalKind = Literal["rejected", "forgotten", "similar"]
# The rest is for the digest of formats 1 and 2.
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


class _Forgotten(NamedTuple):
    """Digests of the sentences that state forgotten facts."""

    literal: set[str]
    similar: set[str]
    old: set[str]
    # Formats 1 and 2 marked whole turns too. Each is (session id, number).
    turns: set[tuple[str, int]]


def refuse(store: Store, kind: RefusalKind, fact: str, digests: Iterable[str]) -> None:
    owner, digests = identity(fact), list(digests)
    if kind != "rejected" and (known := store.memo.get("forgotten")):
        (known.literal if kind == "forgotten" else known.similar).update(digests)
    store.put("refusals", *((key, kind, owner) for key in digests))


def is_refused(store: Store, *texts: str) -> bool:
    """Whether the user rejected or forgot any of these wordings."""
    query = "SELECT 1 FROM legacy_refusals WHERE fingerprint = ?"
    return any(has_refusal(store, [wording(text)]) or store.column(query, _old_digest(text)) for text in texts if text)


def has_refusal(store: Store, digests: Sequence[str]) -> bool:
    query = "SELECT 1 FROM refusals WHERE digest IN (SELECT value FROM json_each(?))"
    return bool(store.column(query, json.dumps(digests)))


def lift_refusals(store: Store, facts: Sequence[str]) -> bool:
    """For facts that the user wants after all. Returns whether any had been forgotten."""
    store.memo.pop("forgotten", None)
    old = [prefix + digest for digest in map(_old_digest, facts) for prefix in ("", _FORGOTTEN)]
    store.take_rows("legacy_refusals", "fingerprint", old)
    lifted = store.take_rows("refusals", "fact", map(identity, facts))
    lifted += store.take_rows("refusals", "digest", map(wording, facts))
    return any(row.values[1] != "rejected" for row in lifted)


def is_first_import(store: Store, fact: str) -> bool:
    """A fact is taken once, so that it does not come back after the user has changed or forgotten it."""
    mark = f"imported {identity(fact)}"
    if store.mark(mark) or store.mark(f"imported {_old_digest(fact)}") or is_refused(store, fact):
        return False
    store.raise_mark(mark, store.now)
    return True


def similar_digest(session_id: str, sentence: str) -> str:
    """Likeness may err, so it marks a sentence in one session only."""
    return identity(f"{session_id} {sentence}")


def forgotten_sentences(
    store: Store, session_id: str, turns: Sequence[tuple[str, str]], texts: Iterable[str]
) -> dict[str, bool]:
    """Those of a session that were marked, each with whether it states a forgotten fact word for word."""
    forgotten = store.memo["forgotten"] = store.memo.get("forgotten") or _forgotten(store)
    found: dict[str, bool] = {}
    for number, (speaker, text) in enumerate(turns):
        if (session_id, number) in forgotten.turns:
            found |= dict.fromkeys(fixed_sentences(text), False)
        elif forgotten.old and speaker == "user":
            found |= {sentence: False for sentence in fixed_sentences(text) if _old_digest(sentence) in forgotten.old}
    for text in texts if forgotten.literal or forgotten.similar else ():
        for sentence in fixed_sentences(text):
            if wording(sentence) in forgotten.literal:
                found[sentence] = True
            elif forgotten.similar and similar_digest(session_id, sentence) in forgotten.similar:
                found[sentence] = False
    return found


def _forgotten(store: Store) -> _Forgotten:
    of_kind = "SELECT digest FROM refusals WHERE kind = ?"
    old = store.column("SELECT fingerprint FROM legacy_refusals WHERE fingerprint GLOB 'forgotten *'")
    return _Forgotten(
        set(store.column(of_kind, "forgotten")),
        set(store.column(of_kind, "similar")),
        {key.removeprefix(_FORGOTTEN) for key in old},
        set(store.db.execute("SELECT session, turn FROM cited WHERE end = 0")),
    )


def _old_digest(text: str) -> str:
    kept = []
    for place, word in enumerate(words(text)):
        stem = re.sub(_ENDING, "", word)
        counts = word not in _LEFT_OUT_WORDS or (place and word in _PRONOUNS)
        if counts and stem not in _FRAMING_STEMS:
            kept.append("not" if word in _DENIALS else stem)
    essence = " ".join([*(kept or [text.strip()]), *re.findall(_SYMBOLS, text), *re.findall(r"[a-z][A-Z]", text)])
    return sha256(essence.encode("utf-8", "replace")).hexdigest()[:32]
