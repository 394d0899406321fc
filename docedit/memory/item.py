"""One remembered fact."""

import re
from datetime import date
from typing import NamedTuple

from docedit.memory.terms import stems, words

SIGNALS = ("preference", "correction", "decision", "context", "pattern")
STYLE = "writing_style"
GENERAL = "general"
DECISIONS = "architectural_decisions"
CONVENTIONS = "project_conventions"
# Applied patterns go to these too.
CONCEPTS, WORKFLOW, TODO = "key_concepts", "workflow", "todo"
CATEGORIES = (
    STYLE,
    "coding_preferences",
    DECISIONS,
    CONVENTIONS,
    "bug_patterns",
    "implementation_notes",
    GENERAL,
)
STATUSES = ("active", "superseded", "archived")
_ABOUT_WRITING = """
abbreviation acronym bullet capitalise capitalize comma concise contraction dash emoji english exclamation formal
grammar heading hyphen informal italic jargon paragraph passive prose punctuation semicolon sentence spelling tense
tone voice wording
"""


class Item(NamedTuple):
    """As a proposal, it has no `file`, `number` or `id` yet."""

    text: str
    category: str = GENERAL
    signal: str = ""
    tags: tuple[str, ...] = ()
    source: str = "user-told"
    confidence: float = 1.0
    # Dates as YYYY-MM-DD, both included; empty for no limit.
    valid_from: str = ""
    valid_until: str = ""
    session: str = ""
    quote: str = ""
    conflicts_with: tuple[str, ...] = ()
    agrees_with: tuple[str, ...] = ()
    status: str = "active"
    superseded_by: str = ""
    created: float = 0
    number: int = 0
    file: str = ""
    # The rest is not in the file. `id` is the number, or the file's name where two files share a number.
    id: str = ""
    uses: int = 0
    reinforced: int = 0
    # When it was last recalled, repeated or edited.
    touched: float = 0
    weight: float = 0

    @property
    def standing(self) -> bool:
        """A rule holds until it is replaced, however old it is."""
        return self.signal in ("preference", "pattern") or self.category in (STYLE, "coding_preferences", CONVENTIONS)

    @property
    def state(self) -> str:
        today = date.today().isoformat()
        if self.status != "active":
            return self.status
        if self.valid_until and self.valid_until < today:
            return "expired"
        return "upcoming" if self.valid_from > today else "active"

    @property
    def in_force(self) -> bool:
        return self.state in ("active", "upcoming")


def slug(text: str, separator: str = "-") -> str:
    """Safe and short as part of a file name."""
    joined = separator.join("".join(words(piece)) for piece in re.split(r"[\s_/.-]+", text) if words(piece))
    return joined.encode()[:48].decode(errors="ignore").strip(separator)


def category_name(written: str) -> str:
    return slug(written, "_")


def tag_names(written: list[str]) -> tuple[str, ...]:
    names = (re.sub(r"[\s,]+", "-", tag.strip().casefold())[:40] for tag in written)
    return tuple(dict.fromkeys(filter(None, names)))


def likely_category(text: str) -> str:
    """For a fact that a person wrote down without one."""
    return STYLE if stems(text) & stems(_ABOUT_WRITING) else GENERAL
