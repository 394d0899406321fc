"""Finds a proposal's quote in the user's words, and knows the words that they turned down, however they are cut."""

from collections.abc import Iterator, Sequence

from docedit.memory.db import state
from docedit.memory.db.store import Store
from docedit.memory.items.model import Item
from docedit.memory.likeness import fixed_sentences, identity
from docedit.memory.sessions import queries
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import words
from docedit.text.words import one_line

# In words. A shorter quote, such as "the second one", says something else in each session.
_SHORTEST_TELLING = 4
# How many words to either side of a quote a longer, refused one is looked for.
_REACH = 30


def find(quote: str, session: SessionRecord, turns: Sequence[int] | None = None) -> state.QuotePlace | None:
    """Case and punctuation may differ, but where the user wrote the quote exactly, that is the place."""
    wanted = words(quote)
    turns = range(len(session.turns)) if turns is None else turns
    said = {number: one_line(session.turns[number][1]) for number in turns if session.turns[number][0] == USER}
    for number in sorted(said, key=lambda number: quote not in said[number]):
        spoken = words(said[number])
        # One word proves nothing, unless it is all that was said.
        if len(wanted) > 1 or (wanted and spoken == wanted):
            exactly_at = len(words(said[number].partition(quote)[0]))
            for start in (exactly_at, *range(len(spoken))):
                if spoken[start : start + len(wanted)] == wanted:
                    return state.QuotePlace(number, start, start + len(wanted))
    return None


def is_telling(quote: str) -> bool:
    return len(words(quote)) >= _SHORTEST_TELLING


def refuse(store: Store, item: Item) -> None:
    """Only digests are kept: of the quote, and of each of its words in its place in the sentence."""
    digests = [_phrase_digest(words(item.quote))] if is_telling(item.quote) else []
    if item.quote and queries.exists(store, item.session):
        session = queries.load(store, item.session)
        if citation := find(item.quote, session):
            digests += _place_digests(session, citation)
    state.refuse(store, "rejected", item.text, digests)


def is_refused(store: Store, session: SessionRecord, citation: state.QuotePlace) -> bool:
    """Whether it shares a word with a refused quote of the same sentence, or lies within one in any sentence."""
    spoken = words(session.turns[citation.turn][1])
    starts = range(max(0, citation.start - _REACH), citation.start + 1)
    ends = range(citation.end, min(len(spoken), citation.end + _REACH) + 1)
    around = [_phrase_digest(spoken[start:end]) for start in starts for end in ends]
    return state.has_refusal(store, [*_place_digests(session, citation), *around])


def _phrase_digest(phrase: Sequence[str]) -> str:
    return identity(f"quote: {' '.join(phrase)}")


def _place_digests(session: SessionRecord, citation: state.QuotePlace) -> Iterator[str]:
    before = session.turns[citation.turn - 1][1].rstrip() if citation.turn else ""
    question = words(before) if before.endswith(("?", "？")) else []
    start = 0
    for sentence in map(words, fixed_sentences(session.turns[citation.turn][1])):
        # A short answer means something only with its question.
        whole = _phrase_digest(question + sentence if len(sentence) < _SHORTEST_TELLING else sentence)
        for place in range(max(start, citation.start), min(start + len(sentence), citation.end)):
            yield identity(f"{whole} {place - start}")
        start += len(sentence)
