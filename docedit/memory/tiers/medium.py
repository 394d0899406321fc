"""medium.md, with a line for each recent session and the patterns, and inbox.md, with the sessions that wait."""

from docedit.memory.db.store import Store
from docedit.memory.patterns import service as patterns
from docedit.memory.patterns.model import WINDOW, Pattern
from docedit.memory.sessions.conversations import Activity, commonest, history_of, topic_counts
from docedit.memory.sessions.queries import SavedConversation
from docedit.memory.terms import abridged
from docedit.memory.tiers.page import TOP, TierPage, plain, without_stamp, words_in

MOST_WORDS = 2000
_WORDS_FOR_PATTERNS = 700
# For the titles, the line on earlier sessions, and the stamp.
_RESERVED_WORDS = 80
_SESSIONS, _PATTERNS = "## Sessions", "## Detected Patterns"
_ACTIVE, _PENDING, _DISMISSED = "### Active Patterns", "### Pending Patterns", "### Dismissed Patterns"
_BY_STATUS = {"active": _ACTIVE, "pending": _PENDING, "deferred": _DISMISSED, "dismissed": _DISMISSED}


def medium_page(store: Store) -> TierPage:
    return TierPage(store.path("medium.md"), (_SESSIONS, _PATTERNS, _ACTIVE, _PENDING, _DISMISSED))


def render_medium(store: Store, page: TierPage, history: Activity) -> str:
    sections: dict[str, list[str]] = {heading: [] for heading in _BY_STATUS.values()}
    for entry in (*patterns.pending(store), *reversed(patterns.settled(store))):
        sections[_BY_STATUS[entry.status]].append(_pattern_line(entry))
    room = MOST_WORDS - _RESERVED_WORDS
    sections = page.fitted(sections, min(room, _WORDS_FOR_PATTERNS + sum(map(words_in, page.own_lines))))
    room -= sum(words_in(line) for lines in sections.values() for line in lines)
    sessions = page.fitted({_SESSIONS: list(map(_session_line, history.latest))}, room)[_SESSIONS]
    if history.earliest and (earlier := history.total - len(sessions)):
        topics = commonest(history.topics - topic_counts(history.latest[: len(sessions)]), 12)
        about = ", ".join(topics) or "nothing in particular"
        sessions.append(f"- {earlier:,} earlier, since {history.earliest.started[:10]}, about: {about}")
    counted = [f"Sessions analysed: {min(history.total, WINDOW)}"]
    return page.rendered({TOP: ["# Working context"], _SESSIONS: sessions, _PATTERNS: counted, **sections})


def lines_to_recall(store: Store) -> tuple[list[str], set[str]]:
    """Its lines, less the dismissed patterns, and those of them that a person wrote."""
    page = medium_page(store)
    own = set(page.own_lines)
    text, _, dismissed = without_stamp(render_medium(store, page, history_of(store))).partition(_DISMISSED)
    lines = [line for line in text.splitlines() if line.strip()]
    return lines + [line for line in dismissed.splitlines() if line in own], own


def inbox_page(store: Store) -> TierPage:
    return TierPage(store.path("inbox.md"), ())


def render_inbox(page: TierPage, history: Activity) -> str:
    lines = [
        plain(f"- NEEDS_PROCESSING {waiting.started} {abridged(waiting.title, 80)} ({waiting.id})")
        for waiting in reversed(history.waiting)
    ]
    if earlier := history.total_waiting - len(lines):
        lines.insert(0, f"- {earlier:,} earlier sessions wait too.")
    return page.rendered({TOP: ["# Inbox", "", *(lines or ["No session is waiting."])]})


def _session_line(conversation: SavedConversation) -> str:
    outline = conversation.outline
    line = f"- **{conversation.started}:** " + " → ".join(filter(None, (outline.subject, outline.result)))
    if outline.edited:
        line += f" (edited {', '.join(abridged(name, 60) for name in outline.edited[:4])})"
    if conversation.withdrawn:
        line += " (taken back)"
    return plain(line)


def _pattern_line(pattern: Pattern) -> str:
    verdict = {
        "active": f"kept as memory {pattern.memory}",
        "pending": pattern.offer,
        "deferred": "dismissed for now",
        "dismissed": "dismissed for good",
    }[pattern.status]
    return plain(f"- **[{pattern.kind}]** {abridged(pattern.subject, 160)} ({len(pattern.sessions)}x): {verdict}")
