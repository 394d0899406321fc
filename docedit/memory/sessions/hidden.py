"""The sentences of a session that state a forgotten fact.

They stay in the session's file until the user erases them, but they are kept out of the index, and so out of search,
recall, patterns and the summaries. Only digests of them are stored.
"""

from collections.abc import Container
from typing import NamedTuple

from docedit.memory.db import refusals
from docedit.memory.db.store import Store
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.terms import fixed_sentence_spans, fixed_sentences, subject
from docedit.text.words import one_line


class HiddenPassage(NamedTuple):
    session: str
    text: str
    # False if it only seems to say the same, in other words.
    is_literal: bool


def hidden_passages(store: Store, session: SessionRecord) -> list[HiddenPassage]:
    found = refusals.forgotten_sentences(store, session.id, session.turns, session.texts())
    for sentence in _echoes(session, found) if found else ():
        found.setdefault(sentence, False)
    return [HiddenPassage(session.id, sentence, is_literal) for sentence, is_literal in found.items()]


def without_hidden(store: Store, session: SessionRecord) -> SessionRecord:
    """The very same object, if nothing in it is hidden."""
    passages = hidden_passages(store, session)
    return replace_sentences(session, {passage.text for passage in passages}, "") if passages else session


def replace_sentences(session: SessionRecord, unwanted: Container[str], replacement: str) -> SessionRecord:
    def replace(text: str) -> str:
        pieces, position = [], 0
        for start, end in fixed_sentence_spans(text):
            if one_line(text[start:end]) in unwanted:
                pieces += [text[position:start], replacement]
                position = end
        return ("".join(pieces) + text[position:]).strip() if pieces else text

    return session.map_texts(replace)


def _echoes(session: SessionRecord, hidden: Container[str]) -> list[str]:
    """A reply, or the title, often repeats what the user said."""
    echoes = []
    for number, (speaker, text) in enumerate(session.turns):
        said = [sentence for sentence in fixed_sentences(text) if sentence in hidden] if speaker == USER else []
        if subjects := list(filter(None, map(subject, said))):
            replies = [reply for who, reply in session.turns[number + 1 : number + 2] if who != USER]
            for reply in (session.title, *replies):
                for sentence in fixed_sentences(reply):
                    if any(_repeats(about, subject(sentence)) for about in subjects):
                        echoes.append(sentence)
    return echoes


def _repeats(said: set[str], reply: set[str]) -> bool:
    """A word or two in common is chance, unless the reply says little else, as in "Noted, Welsh from now on"."""
    shared = len(said & reply)
    return shared > 0 and (shared * 3 >= len(reply) or shared * 3 >= len(said) * 2)
