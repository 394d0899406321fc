"""The second reading: one small call that asks what a rewrite has lost, changed or invented."""

from collections import Counter
from collections.abc import Iterator, Sequence

from docedit.assistant.loop import Caller
from docedit.checks.losses.edited import Passage
from docedit.checks.losses.findings import Finding
from docedit.checks.losses.mending import is_respelling
from docedit.errors import DoceditError
from docedit.harness.extract import BadReply
from docedit.harness.passages import Remark, decode_list, reading_request
from docedit.harness.request import estimate_tokens
from docedit.text.words import find_words

# An edit that takes out fewer words is a correction, a changed value or new text.
_FEWEST_WORDS = 2
_MOST_COMPARED = 50


def read_again(passages: Sequence[Passage], caller: Caller, budget: int) -> tuple[Finding, ...] | None:
    """None if they rewrite no prose, or if the reading fails, which a note then says. A call holds `budget` tokens."""
    passages = [
        passage for passage in passages if passage.is_prose and find_words(passage.old) != find_words(passage.new)
    ]
    if not _rewrites(passages):
        return None
    try:
        return tuple(dict.fromkeys(found for batch in _batches(passages, budget) for found in _read(batch, caller)))
    except (DoceditError, BadReply) as error:
        caller.transcript.notes.append(f"The second reading failed, so the meaning was not checked by a model: {error}")
        return None


def _rewrites(passages: Sequence[Passage]) -> bool:
    """Whether words are gone that have neither moved nor been respelt, and others are there."""
    old = Counter(word for passage in passages for word in find_words(passage.old.casefold()) if not word.isdigit())
    new = Counter(word for passage in passages for word in find_words(passage.new.casefold()))
    lost, gained = [*(old - new).elements()][:_MOST_COMPARED], [*(new - old)][:_MOST_COMPARED]
    return bool(new) and sum(not any(is_respelling(word, one) for one in gained) for word in lost) >= _FEWEST_WORDS


def _batches(passages: Sequence[Passage], budget: int) -> Iterator[list[Passage]]:
    batch, size = list[Passage](), 0
    for passage in passages:
        tokens = estimate_tokens(passage.old + passage.new)
        if batch and size + tokens > budget:
            yield batch
            batch, size = [], 0
        batch.append(passage)
        size += tokens
    yield batch


def _read(passages: Sequence[Passage], caller: Caller) -> Iterator[Finding]:
    remarks = decode_list(caller.complete(reading_request(passages)).text, "findings", Remark)
    if remarks is None:
        raise BadReply("its reply holds no findings")
    for remark in remarks:
        # The quotes decide where it belongs, since a model may miscount.
        named = passages[max(0, remark.number - 1) : remark.number]
        checked = (Finding.checked(remark.kind, remark.old, remark.new, remark.why, one) for one in (*named, *passages))
        if finding := next(filter(None, checked), None):
            yield finding
