"""Forgets facts: deletes their files, and takes their words out of everything in memory but the transcripts.

What is only like a fact is hidden, never deleted. The transcripts change only through `erase`, at the user's word.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from typing import NamedTuple, TypeVar

from docedit.memory.db import index, refusals
from docedit.memory.db.refusals import similar_digest
from docedit.memory.db.store import Row, Store
from docedit.memory.items import files as item_files
from docedit.memory.items import queries as item_queries
from docedit.memory.items import service as item_service
from docedit.memory.items import vault
from docedit.memory.items.claims import may_contradict
from docedit.memory.items.model import Item, Ref
from docedit.memory.learn import proposals
from docedit.memory.patterns import service as patterns
from docedit.memory.sessions import queries as session_queries
from docedit.memory.sessions.hidden import HiddenPassage, hidden_passages, replace_sentences
from docedit.memory.terms import (
    denies,
    fixed_sentences,
    has_phrase,
    identity,
    is_question,
    subject,
    subject_terms,
    wording,
    words,
)
from docedit.memory.tiers.service import lines_by_hand
from docedit.project.folder import PROJECT_FOLDER
from docedit.text.digest import digest
from docedit.text.words import one_line, stem

ERASED = "[forgotten]"
Key = TypeVar("Key", bound=Hashable)


@dataclass
class Forgotten:
    """What one `forget` did, with all that `unforget` needs."""

    items: list[Item] = field(default_factory=list)
    # Why the others are still there.
    problem: str = ""
    # How many were spared, because they had changed since they were shown.
    changed: int = 0
    # Facts in force with the same text, in the project or its vault.
    copies: list[Item] = field(default_factory=list)
    # Facts that the forgotten ones had superseded.
    restorable: list[Item] = field(default_factory=list)
    # The sentences of the transcripts that state these facts, or any that were forgotten before.
    passages: list[HiddenPassage] = field(default_factory=list)
    # Sentences for the user, on where the words may still be.
    elsewhere: list[str] = field(default_factory=list)
    # By vault: the bytes of each deleted file, the quotes taken out of other items' files, and the deleted rows.
    files: defaultdict[str, dict[str, bytes]] = field(default_factory=lambda: defaultdict(dict))
    quotes: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    rows: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))


class _Statement(NamedTuple):
    """A sentence of a forgotten fact, or of the quote that it came from."""

    fact: str
    text: str
    session: str
    # One term for each stem of its subject.
    terms: frozenset[str]
    # How many of them a text must hold to say the same.
    needed: int

    def is_in(self, text: str) -> bool:
        """Whether the text holds it word for word."""
        if len(words(self.text)) < 2:
            return identity(self.text) == identity(text)
        return (
            has_phrase(words(text), words(self.text))
            and one_line(self.text).casefold().rstrip(".") in one_line(text).casefold()
        )

    def is_like(self, text: str) -> bool:
        return bool(self.terms) and len(subject(text).intersection(map(stem, self.terms))) >= self.needed


def forget(store: Store, refs: Sequence[Ref]) -> Forgotten:
    """If a file cannot be deleted, those before it are forgotten all the same, and `problem` says why."""
    present = []
    for name in {ref.vault for ref in refs}:
        present += vault.in_files(store, name, {ref.file for ref in refs if ref.vault == name})
    shown = set(refs)
    unchanged = [item for item in present if item.ref in shown]
    done = Forgotten(changed=len(present) - len(unchanged))
    for memory in store.with_vault():
        if not done.problem:
            _delete_files(memory, [item for item in unchanged if item.vault == memory.vault_name], done)
    done.copies = vault.in_force_with_text(store, *_texts(done.items))
    for memory in store.with_vault():
        # Where a copy of the fact stays in force, its words stay too.
        kept = {identity(copy.text) for copy in done.copies if copy.vault == memory.vault_name}
        concerned = (item for item in done.items if item.vault or memory is store)
        if gone := [item for item in concerned if identity(item.text) not in kept]:
            _remove_words(memory, gone, done)
    ids = {item.id for item in done.items}
    superseded = (item for memory in store.with_vault() for item in item_queries.superseded(memory))
    done.restorable = [item for item in superseded if item.superseded_by in ids]
    done.passages = passages_to_erase(store)
    done.elsewhere = _other_places(store, done.items) if done.items else []
    return done


def unforget(store: Store, done: Forgotten) -> int:
    """Returns how many facts came back. One that is there again, by its file or its text, is left alone."""
    count = 0
    for memory in store.with_vault():
        name = memory.vault_name
        memory.put_back(done.rows[name])
        own = (item for item in done.items if item.vault == name and item.in_force)
        again = {item.file for item in own if item_service.duplicate_of(memory, item)}
        for file, content in done.files[name].items():
            if file not in again and not (memory.path("items") / file).exists():
                item_files.write(memory, file, content.decode())
                count += 1
        for item in item_queries.in_files(memory, done.quotes[name]):
            item_files.set_fields(memory, item, quote=done.quotes[name][item.file])
        item_service.welcome_back(memory, _texts(done.items))
    return count


def erase(store: Store, passages: Iterable[HiddenPassage]) -> None:
    """Take those sentences out of the transcripts, for good."""
    by_session = defaultdict(set)
    for passage in passages:
        by_session[passage.session].add(passage.text)
    for name, unwanted in by_session.items():
        if session_queries.exists(store, name):
            session = session_queries.load(store, name)
            # A reply may be hidden only because of the sentence before it, which is about to go.
            staying = [passage.text for passage in hidden_passages(store, session) if passage.text not in unwanted]
            refusals.refuse(store, "similar", name, (similar_digest(name, text) for text in staying))
            session_queries.save(store, replace_sentences(session, unwanted, ERASED))


def passages_to_erase(store: Store) -> list[HiddenPassage]:
    """The sentences of the transcripts that state any forgotten fact."""
    sessions = (session_queries.load(store, name) for name in session_queries.with_hidden_passages(store))
    return [passage for session in sessions for passage in hidden_passages(store, session)]


def _other_places(store: Store, forgotten: list[Item]) -> list[str]:
    """Where the words are, or may be, that forgetting leaves alone."""
    texts = {f"the waiting proposal {item.text!r}": item.text for item in proposals.waiting(store).values()}
    texts |= {f"your own lines in {path}": text for path, text in lines_by_hand(store).items()}
    places = [f"The words also stand in {place}." for place in _still_holding(store, forgotten, texts)]
    hidden = (session_queries.load(store, name) for name in session_queries.with_hidden_passages(store))
    if tools := sorted({session.source for session in hidden} - {""}):
        places.append(f"The files that they were imported from ({', '.join(tools)}) are not changed.")
    data = store.project / PROJECT_FOLDER
    if logs := [str(path) for path in (data / "history.db", data / "replies") if path.exists()]:
        places.append(f"They may also be in {' and '.join(logs)}, where `docedit prune` deletes old edits.")
    if (store.project / ".git").exists() and not all(item.vault for item in forgotten):
        places.append("If the fact was ever committed, git's history keeps it.")
    return places


def _still_holding(store: Store, forgotten: Sequence[Item], texts: dict[str, str]) -> list[str]:
    """The names of the other facts, and of the given texts, that hold any of the forgotten ones word for word."""
    statements, gone = _statements(forgotten), set(map(identity, _texts(forgotten)))
    for memory in store.with_vault():
        files_with = cache(partial(item_queries.files_with, memory))
        files: set[str] = set()
        for statement in statements:
            if statement.terms:
                files |= set.intersection(*sorted(map(files_with, statement.terms), key=len))
        # A copy in force is reported as such.
        others = (
            item
            for item in item_queries.in_files(memory, files)
            if identity(item.text) not in gone or not item.in_force
        )
        texts = texts | {f"memory {item.id}": item.text for item in others}
    return list(_search(statements, texts, _Statement.is_in))


def _delete_files(store: Store, items: list[Item], done: Forgotten) -> None:
    if not items:
        return
    ids = {item.id for item in items}
    merged = [copy for copy in item_queries.with_text(store, *_texts(items)) if copy.superseded_by in ids]
    items = list({item.file: item for item in (*items, *merged)}.values())
    item_files.retire_ids(store, items)
    deleted = done.files[store.vault_name]
    try:
        for item in items:
            deleted[item.file] = item_files.delete(store, item)
            done.items.append(item)
    except OSError as error:
        done.problem = f"Cannot delete {error.filename}: {error.strerror}. Check its permissions, and try again."
    for draft in store.path("").glob("draft-*"):
        if draft.name.removeprefix("draft-") in deleted:
            draft.unlink()
    done.rows[store.vault_name] += store.take_rows("usage", "file", deleted)
    store.db.executemany("DELETE FROM vectors WHERE digest = ?", [(digest(item.text),) for item in items])
    index.purge_deleted_terms(store, "item_terms")


def _remove_words(store: Store, items: list[Item], done: Forgotten) -> None:
    statements = _statements(items)
    for item in items:
        refusals.refuse(store, "forgotten", item.text, [wording(item.text)])
        proposals.refuse_quote(store, item)
    for statement in statements:
        if proposals.is_telling(statement.text):
            refusals.refuse(store, "forgotten", statement.fact, [wording(statement.text)])
    sessions = _hide_in_sessions(store, statements)
    summarised = _search(statements, session_queries.summaries(store), _Statement.is_like)
    rows = done.rows[store.vault_name]
    rows += store.take_rows("summaries", "session", {*sessions, *summarised, *(item.session for item in items)})
    rows += _remove_from_proposals(store, items, statements)
    rows += _remove_from_patterns(store, items, statements)
    quoted = {item: item.quote for item in item_queries.with_quotes(store)}
    for item in _search(statements, quoted, _Statement.is_in):
        done.quotes[store.vault_name][item.file] = item.quote
        item_files.set_fields(store, item, quote="")


def _hide_in_sessions(store: Store, statements: list[_Statement]) -> set[str]:
    """Mark the sentences that state the facts. Returns the sessions that have any."""
    turns_with = cache(partial(session_queries.turn_rows_with, store))
    candidates: defaultdict[str, set[_Statement]] = defaultdict(set)
    actions = session_queries.folded_actions(store)
    for statement in statements:
        written = statement.text.casefold().rstrip(".")
        for name in (name for name, text in actions.items() if written in text):
            candidates[name].add(statement)
        for row in _holding_enough(statement, turns_with):
            candidates[session_queries.session_at(store, row)].add(statement)
        if statement.session and session_queries.exists(store, statement.session):
            candidates[statement.session].add(statement)
    for name, found in _search(statements, session_queries.titles(store), _Statement.is_like).items():
        candidates[name].update(found)
    marked = {name for name, found in candidates.items() if _mark_sentences(store, name, found)}
    session_queries.reindex(store, marked)
    return marked


def _mark_sentences(store: Store, session_id: str, statements: Iterable[_Statement]) -> bool:
    session = session_queries.load(store, session_id)
    said = dict(enumerate(sentence for text in session.texts() for sentence in fixed_sentences(text)))
    # An answer seldom repeats its question, so the two are judged together.
    in_context = {
        place: f"{said[place - 1]} {sentence}" if place and is_question(said[place - 1]) else sentence
        for place, sentence in said.items()
    }
    marked = False
    for place, found in _search(statements, in_context, _Statement.is_like).items():
        sentence = said[place]
        for statement in found:
            # A correction of the fact is no statement of it.
            if may_contradict(statement.text, sentence):
                continue
            if statement.is_in(sentence) and denies(sentence) == denies(statement.text):
                refusals.refuse(store, "forgotten", statement.fact, [wording(sentence)])
            else:
                refusals.refuse(store, "similar", statement.fact, [similar_digest(session_id, sentence)])
            marked = True
    return marked or bool(hidden_passages(store, session))


def _remove_from_proposals(store: Store, items: list[Item], statements: list[_Statement]) -> list[Row]:
    """A proposal of the same fact goes. Any other stays, and loses only a quote that states the fact."""
    waiting, gone = proposals.waiting(store), set(map(identity, _texts(items)))
    rows = proposals.remove(store, [number for number, item in waiting.items() if identity(item.text) in gone])
    quoted = {number: item.quote for number, item in proposals.waiting(store).items()}
    for number in _search(statements, quoted, _Statement.is_in):
        proposals.save(store, waiting[number]._replace(quote=""), number)
    return rows


def _remove_from_patterns(store: Store, items: list[Item], statements: list[_Statement]) -> list[Row]:
    ids, stored = {item.id for item in items}, patterns.stored(store)
    texts = {pattern.id: "\n".join([pattern.subject, *pattern.quotes]) for pattern in stored}
    applied = [pattern.id for pattern in stored if pattern.memory in ids]
    session_queries.set_behind(store, "patterns", True)
    return store.take_rows("patterns", "id", [*applied, *_search(statements, texts, _Statement.is_in)])


def _statements(items: Iterable[Item]) -> list[_Statement]:
    statements = []
    for item in items:
        for text in dict.fromkeys(fixed_sentences(item.text) + fixed_sentences(item.quote)):
            terms = frozenset({stem(term): term for term in subject_terms(text)}.values())
            # By itself, a word such as "Yes." is part of too many other things.
            if len(terms) > 1 or identity(text) == identity(item.text):
                needed = len(terms) if len(terms) <= 3 else math.ceil(len(terms) * 2 / 3)
                statements.append(_Statement(item.text, text, item.session, terms, needed))
    return statements


def _search(
    statements: Iterable[_Statement], texts: dict[Key, str], test: Callable[[_Statement, str], bool]
) -> dict[Key, list[_Statement]]:
    """For each text, the statements that pass the test. Only pairs that share enough words are tested."""
    by_stem = defaultdict(set)
    for key, text in texts.items():
        for term in subject(text):
            by_stem[term].add(key)
    found = defaultdict(list)
    for statement in statements if by_stem else ():
        for key in _holding_enough(statement, lambda term: by_stem.get(stem(term), set())):
            if test(statement, texts[key]):
                found[key].append(statement)
    return found


def _holding_enough(statement: _Statement, holding: Callable[[str], set[Key]]) -> list[Key]:
    """Whatever holds enough of the terms must hold one of the rarest, so the common ones are only looked up."""
    postings = sorted(map(holding, statement.terms), key=len)
    rare = len(postings) - statement.needed + 1
    counts = Counter(chain.from_iterable(postings[:rare]))
    for keys in postings[rare:]:
        counts.update(keys.intersection(counts))
    return [key for key, count in counts.items() if count >= statement.needed]


def _texts(items: Iterable[Item]) -> list[str]:
    return [item.text for item in items]
