"""The proposals that wait for the user's approval."""

from typing import Literal, NamedTuple

from docedit.memory.db import refusals
from docedit.memory.db.store import Store
from docedit.memory.items import service
from docedit.memory.items.model import AGENT, Item, tag_names
from docedit.memory.learn import proposals
from docedit.memory.secrets import HIDDEN, SecretHider, redact
from docedit.memory.sessions import queries as session_queries
from docedit.memory.terms import wording

_MOST_FROM_AGENTS = 50
Verdict = Literal["queued", "already queued", "known", "refused", "secret", "unsure", "unsound", "queue full"]


class ProposedFact(NamedTuple):
    id: int
    item: Item
    # The facts that it may contradict, or may only repeat, by its wording or a model's verdict.
    contradicts: list[Item]
    repeats: list[Item]
    # Whether the user took back every edit in which they said it.
    withdrawn: bool


def waiting(store: Store) -> list[ProposedFact]:
    """The oldest first."""
    said = session_queries.statements(store)
    withdrawn = {statement.proposal for statement in said if statement.withdrawn}
    withdrawn -= {statement.proposal for statement in said if not statement.withdrawn}
    found = []
    for number, item in proposals.waiting(store).items():
        related = service.contradicted_by(store, item), service.repeated_by(store, item)
        found.append(ProposedFact(number, item, *related, withdrawn=number in withdrawn))
    return found


def approve(store: Store, proposal_id: int) -> service.Saved | None:
    """None if it was dealt with meanwhile. Ids are never given out twice."""
    item = proposals.waiting(store).get(proposal_id)
    proposals.remove(store, [proposal_id])
    return service.add(store, item) if item else None


def reject(store: Store, proposal_id: int) -> bool:
    """Neither the fact nor the words that it came from are proposed again. False if it was dealt with meanwhile."""
    if not (item := proposals.waiting(store).get(proposal_id)):
        return False
    proposals.remove(store, [proposal_id])
    texts = [item.text, item.quote] if proposals.is_telling(item.quote) else [item.text]
    refusals.refuse(store, "rejected", item.text, map(wording, texts))
    proposals.refuse_quote(store, item)
    return True


def add_from_agent(store: Store, entry: dict[str, object], confidence: float) -> tuple[Verdict, str]:
    """What became of it, and the id of the fact that already says so, if any.

    An agent's word is no evidence of the user's. So it carries no quote, and reinforces nothing.
    """
    item = proposals.checked(entry, "", SecretHider())
    if item is None:
        return "secret" if HIDDEN in redact(str(entry.get("fact"))) else "unsound", ""
    if known := proposals.known_fact(store, item):
        return "known", known.id
    if refusals.is_refused(store, item.text):
        return "refused", ""
    if proposals.is_queued(store, item.text):
        return "already queued", ""
    if item.confidence < confidence:
        return "unsure", ""
    if sum(other.source == AGENT for other in proposals.waiting(store).values()) >= _MOST_FROM_AGENTS:
        return "queue full", ""
    # The tag shows wherever the proposal does.
    tags = tag_names([item.signal, AGENT, *item.tags])[: proposals.MOST_TAGS]
    proposals.save(store, item._replace(source=AGENT, quote="", tags=tags))
    return "queued", ""
