"""Has a model read the waiting sessions, and queues what it proposes."""

import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from docedit.harness.extract import BadReply, without_thinking
from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import object_schema
from docedit.memory.db.store import Store, open_store
from docedit.memory.items import queries as item_queries
from docedit.memory.items import vault
from docedit.memory.items.model import CATEGORIES, slug
from docedit.memory.learn import proposals
from docedit.memory.learn.proposals import LONGEST_FACT, MOST_PER_SESSION, PROPOSAL_FIELDS
from docedit.memory.secrets import SecretHider, redact
from docedit.memory.sessions import queries
from docedit.memory.sessions.hidden import hidden_passages, without_hidden
from docedit.memory.sessions.model import USER, SessionRecord
from docedit.memory.sessions.queries import SESSIONS
from docedit.memory.terms import abridged, coverage, identity, is_question, subject_terms, terms, words
from docedit.models.base import CutOffError, Model, OnProgress, Usage
from docedit.project.settings import Settings
from docedit.storage.database import locked
from docedit.storage.folder import private_folder
from docedit.text.words import sentences

_LONGEST_SUMMARY = 400
_MOST_TOPICS = 5

# For a capable model.
_MOST_TOKENS = 6000
_LONGEST_TURN = 4000
_LONGEST_ASIDE = 400
_MOST_ASIDES = 8
_MOST_KNOWN = 100
_MOST_CATEGORIES = 30
_SCHEMA = object_schema(
    {
        "remember": {"type": "array", "items": object_schema({"repeats": {"type": "string"}, **PROPOSAL_FIELDS})},
        "summary": {"type": "string"},
        "topics": {"type": "array", "items": {"type": "string"}},
    }
)

# For a small model.
_MOST_SENTENCES = 16
_MOST_SENTENCE_TOKENS = 1500
_TOKENS_PER_VERDICT = 40
_FEWEST_WORDS = 3
# A small model's own estimate means nothing, so its proposals all get one that just passes by default.
_CONFIDENCE = 0.8


@dataclass
class ReadingCost:
    """What reading the inbox will take."""

    # The sessions to read, the oldest first, each with the others of its conversation that only say the same.
    sessions: dict[str, list[str]] = field(default_factory=dict)
    conversations: set[str] = field(default_factory=set)
    calls: int = 0
    # Sessions that are passed over, because the same attempt ran into the output limit before.
    cut_off: list[str] = field(default_factory=list)


class Extraction(NamedTuple):
    usage: Usage
    proposed: int = 0
    # Some of the user's words did not fit in the one call.
    shortened: bool = False
    # Why the reply was of no use, and what to try. The session then still waits.
    problem: str = ""
    advice: str = ""


def plan_reading(store: Store, model: Model, settings: Settings, *, retry: bool = False) -> ReadingCost:
    """With `retry`, what was cut off before is tried again."""
    cut_off = () if retry else store.column("SELECT session FROM cut_off WHERE attempt = ?", _attempt(model, settings))
    plan = ReadingCost()
    first_to_say: dict[str, str] = {}
    for session_id in queries.unread(store):
        session = without_hidden(store, queries.load(store, session_id))
        conversation = session.conversation or session.id
        # A run over many files is stored in parts, which may all hold the same instruction.
        said = identity(repr((conversation, session.user_texts()))) if session.edits else session.id
        if (first := first_to_say.setdefault(said, session.id)) != session.id:
            plan.sessions.get(first, []).append(session.id)
        elif session.id in cut_off:
            plan.cut_off.append(session.id)
        else:
            plan.sessions[session.id] = []
            plan.conversations.add(conversation)
            if _SmallModelJob(session).sentences if model.small else _has_user_words(session):
                plan.calls += 1
    return plan


def read_sessions(
    project: Path, plan: ReadingCost, model: Model, settings: Settings, on_progress: OnProgress
) -> Iterator[tuple[str, Extraction]]:
    """Yields each session's id as it is done. It writes no tier."""
    for session_id, others in plan.sessions.items():
        yield session_id, _extract(project, [session_id, *others], model, settings, on_progress)


def _extract(
    project: Path, session_ids: list[str], model: Model, settings: Settings, on_progress: OnProgress
) -> Extraction:
    """Read the first of the sessions, in one call at most. All leave the inbox as its proposals are queued."""
    # A second `memory save` waits here, and then finds the session read.
    with locked(private_folder(project, "locks") / "extractor"):
        window = model.window()
        with open_store(project) as store:
            SESSIONS.trust_index(store)
            if queries.is_read(store, session_ids[0]) or not queries.exists(store, session_ids[0]):
                return Extraction(Usage())
            # The rules may have learnt of new secrets since it was stored.
            hide = SecretHider()
            session = queries.load(store, session_ids[0]).map_texts(hide)
            sent = without_hidden(store, session)
            job = _SmallModelJob(sent) if model.small else _CapableModelJob(store, sent, window)
        usage, reply = Usage(), {}
        entries: list[object] | None = []
        if request := job.request():
            try:
                completion = model.complete(request, on_progress)
            except CutOffError as error:
                with open_store(project, "write") as store:
                    store.put("cut_off", (session.id, _attempt(model, settings)))
                advice = "Raise the max_output_tokens setting, lower --think, or try another --model."
                return Extraction(error.partial.usage, problem="the model's reply was cut off", advice=advice)
            usage, reply = completion.usage, _object_in(completion.text)
            entries = job.entries(reply)
        if entries is None:
            advice = "Run again, or try another --model."
            return Extraction(usage, problem="the model's reply was not the JSON that was asked for", advice=advice)
        with open_store(project, "write") as store:
            proposed = proposals.propose(store, session, entries, settings.memory_confidence, hide)
            _save_summary(store, session, reply)
            # An import or an edit may have added to the session during the call, and then it still waits.
            if queries.exists(store, session.id) and len(queries.load(store, session.id).turns) == len(session.turns):
                for session_id in session_ids:
                    queries.mark_read(store, session_id)
        return Extraction(usage, len(proposed), job.shortened)


def _attempt(model: Model, settings: Settings) -> str:
    """All that decides whether a reply is cut off."""
    return f"{model.name} {settings.think} {settings.max_output_tokens}"


def _save_summary(store: Store, session: SessionRecord, reply: dict[str, Any]) -> None:
    """Not for a session that states a forgotten fact, which the summary might bring back."""
    summary, topics = reply.get("summary"), reply.get("topics")
    if not isinstance(summary, str) or not summary.strip() or hidden_passages(store, session):
        return
    named = [slug(redact(topic)) for topic in topics if isinstance(topic, str)] if isinstance(topics, list) else []
    kept = list(dict.fromkeys(filter(None, named)))[:_MOST_TOPICS]
    store.put("summaries", (session.id, abridged(redact(summary), _LONGEST_SUMMARY), json.dumps(kept)))


def _object_in(reply: str) -> dict[str, Any]:
    try:
        text = without_thinking(reply)
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
    except (BadReply, ValueError, RecursionError):
        return {}
    return found


def _has_user_words(session: SessionRecord) -> bool:
    return any(text.strip() for text in session.user_texts())


class _CapableModelJob:
    """A capable model reads the session beside what is known, and words the facts itself."""

    def __init__(self, store: Store, session: SessionRecord, window: int | None) -> None:
        room = min(_MOST_TOKENS, window // 3) if window else _MOST_TOKENS
        self._session = session
        self._turns = _fitting(session, room)
        sent = [text for speaker, text in self._turns if speaker == USER]
        self.shortened = sent != session.user_texts()
        self._known = _known_facts(store, " ".join(sent), room // 4)
        self._earlier = _said_earlier(store, session, " ".join(sent))
        self._categories = list(dict.fromkeys([*CATEGORIES, *item_queries.category_counts(store)]))[:_MOST_CATEGORIES]

    def request(self) -> Request | None:
        """It sets no limit on the reply, so the user's own holds."""
        if not _has_user_words(self._session):
            return None
        material = {
            "date": self._session.started.date().isoformat(),
            "known": self._known,
            "earlier": self._earlier,
            "turns": [{speaker: text} for speaker, text in self._turns],
            "events": [{event.event: event.detail[:_LONGEST_ASIDE]} for event in self._session.events[-_MOST_ASIDES:]],
        }
        return Request(
            prompt("memory/extract.md").format(most=MOST_PER_SESSION, categories=", ".join(self._categories)),
            (Message("user", json.dumps(material, ensure_ascii=False)),),
            _SCHEMA,
        )

    def entries(self, reply: dict[str, Any]) -> list[object] | None:
        found = reply.get("remember")
        return found if isinstance(found, list) else None


def _fitting(session: SessionRecord, room: int) -> list[tuple[str, str]]:
    """The user's turns have first claim on the room."""
    kept = {}
    for number, (speaker, text) in sorted(enumerate(session.turns), key=lambda pair: pair[1][0] != USER):
        turn = speaker, text[: _LONGEST_TURN if speaker == USER else _LONGEST_ASIDE]
        if (cost := estimate_tokens(json.dumps(turn, ensure_ascii=False))) <= room:
            kept[number] = turn
            room -= cost
    return [kept[number] for number in sorted(kept)]


def _known_facts(store: Store, said: str, room: int) -> dict[str, str]:
    """By id. Those that share words come first, but a contradiction need share none, so the rest fill the room."""
    memories = store.with_vault()
    matching = [item for memory in memories for _, item in item_queries.matching(memory, terms(said))]
    others = [item for memory in memories for item in islice(item_queries.current(memory), _MOST_KNOWN)]
    known: dict[str, str] = {}
    for item in vault.not_overridden(store, chain(matching, others)):
        text = item.text[:_LONGEST_ASIDE]
        if item.id not in known and (cost := estimate_tokens(item.id + text)) <= room:
            known[item.id] = text
            room -= cost
    return known


def _said_earlier(store: Store, session: SessionRecord, said: str) -> list[str]:
    """Similar words of the user's in other sessions, from which a repeated correction shows."""
    earlier = (
        turn.text[:_LONGEST_ASIDE]
        for turn, _ in queries.matching_turns(store, terms(said), limit=50)
        if turn.speaker == USER and turn.session != session.id and not turn.withdrawn
        if coverage(subject_terms(turn.text), said) >= 0.3 and not queries.is_cited(store, turn)
    )
    return list(islice(earlier, _MOST_ASIDES))


class _SmallModelJob:
    """A small model can sort sentences, but cannot be trusted to quote or reword them."""

    def __init__(self, session: SessionRecord) -> None:
        said = (sentence for text in session.user_texts() for sentence in sentences(text, wrapped=True))
        every = [sentence for sentence in dict.fromkeys(said) if _may_be_fact(sentence)]
        self.sentences = every[:_MOST_SENTENCES]
        while estimate_tokens("".join(self.sentences)) > _MOST_SENTENCE_TOKENS:
            self.sentences.pop()
        self.shortened = len(self.sentences) < len(every)

    def request(self) -> Request | None:
        if not self.sentences:
            return None
        wording = _wording()
        messages = []
        for example in wording["examples"]:
            rows = example["sentences"]
            verdicts = {at: dict(zip(("kind", "topic"), row[1:], strict=False)) for at, row in enumerate(rows, 1)}
            messages += [_numbered([row[0] for row in rows]), Message("assistant", json.dumps(verdicts))]
        passed = object_schema({"kind": _one_of(wording["passed_over"])})
        kept = object_schema({"kind": _one_of(wording["signals"]), "topic": _one_of(wording["categories"])})
        count = len(self.sentences)
        schema = object_schema({str(at + 1): {"anyOf": [passed, kept]} for at in range(count)})
        return Request(wording["system"], (*messages, _numbered(self.sentences)), schema, _TOKENS_PER_VERDICT * count)

    def entries(self, reply: dict[str, Any]) -> list[object] | None:
        wording = _wording()
        entries: list[object] = []
        for at, sentence in enumerate(self.sentences, 1):
            if not isinstance(verdict := reply.get(str(at)), dict):
                return None
            if signal := wording["signals"].get(str(verdict.get("kind"))):
                category = wording["categories"].get(str(verdict.get("topic")))
                fact = {"quote": sentence, "fact": sentence, "signal": signal, "category": category}
                entries.append(fact | {"confidence": _CONFIDENCE})
        return entries


def _may_be_fact(sentence: str) -> bool:
    """The sentence itself becomes the fact, so it must be a statement of a fit length."""
    return len(words(sentence)) >= _FEWEST_WORDS and len(sentence) <= LONGEST_FACT and not is_question(sentence)


@cache
def _wording() -> dict[str, Any]:
    return tomllib.loads(prompt("memory/extract-small.toml"))


def _one_of(names: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(names)}


def _numbered(texts: list[str]) -> Message:
    return Message("user", "\n".join(f"{at}. {sentence}" for at, sentence in enumerate(texts, 1)))
