"""medium.md: a line for each recent session, and the patterns."""

from collections.abc import Sequence

from docedit.memory.conversations import Conversation, leading_topics
from docedit.memory.outline import abridged
from docedit.memory.patterns.ledger import Entry, entries
from docedit.memory.patterns.pattern import KINDS, WINDOW
from docedit.memory.store import Store
from docedit.memory.tiers.files import tier_path
from docedit.memory.tiers.page import TOP, Page, plain, words_in
from docedit.storage.files import write_private

MOST_WORDS = 2000
_WORDS_FOR_PATTERNS = 700
# For the titles, the line on earlier sessions, and the stamp.
_RESERVED_WORDS = 80
_MOST_SESSIONS = 200
SESSIONS, _PATTERNS = "## Sessions", "## Detected Patterns"
_ACTIVE, _PENDING, DISMISSED = "### Active Patterns", "### Pending Patterns", "### Dismissed Patterns"
_BY_STATUS = {"active": _ACTIVE, "pending": _PENDING, "deferred": DISMISSED, "dismissed": DISMISSED}


def medium_page(store: Store) -> Page:
    return Page(tier_path(store, "medium"), (SESSIONS, _PATTERNS, _ACTIVE, _PENDING, DISMISSED))


def write_medium(store: Store, history: Sequence[Conversation]) -> None:
    page = medium_page(store)
    patterns: dict[str, list[str]] = {heading: [] for heading in _BY_STATUS.values()}
    for entry in reversed(entries(store)):
        patterns[_BY_STATUS[entry.status]].append(_pattern_line(entry))
    room = MOST_WORDS - _RESERVED_WORDS
    patterns = page.fitted(patterns, min(room, _WORDS_FOR_PATTERNS + sum(map(words_in, page.own_lines))))
    room -= sum(words_in(line) for lines in patterns.values() for line in lines)
    sessions = page.fitted({SESSIONS: [_session_line(one) for one in history[:_MOST_SESSIONS]]}, room)[SESSIONS]
    if earlier := history[len(sessions) :]:
        topics = ", ".join(leading_topics(earlier, 12)) or "nothing in particular"
        sessions.append(f"- {len(earlier):,} earlier, since {earlier[-1].started[:10]}, about: {topics}")
    counted = [f"Sessions analysed: {min(len(history), WINDOW)}"]
    text = page.rendered({TOP: ["# Working context"], SESSIONS: sessions, _PATTERNS: counted, **patterns})
    if text != page.raw:
        write_private(tier_path(store, "medium"), text)


def _session_line(one: Conversation) -> str:
    outline = one.outline
    said = " → ".join(filter(None, (outline.subject, outline.result)))
    files = f" (edited {', '.join(abridged(name, 60) for name in outline.edited[:4])})" if outline.edited else ""
    return plain(f"- **{one.started}:** {said}{files}{' (taken back)' * one.withdrawn}")


def _pattern_line(entry: Entry) -> str:
    pattern = entry.pattern
    verdict = {
        "active": f"kept as memory {entry.item}",
        "pending": KINDS[pattern.kind].offer,
        "deferred": "dismissed for now",
        "dismissed": "dismissed for good",
    }[entry.status]
    return plain(f"- **[{pattern.kind}]** {abridged(pattern.subject, 160)} ({len(pattern.sessions)}x): {verdict}")
