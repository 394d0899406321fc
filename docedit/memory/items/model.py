"""One remembered fact, and what is read from its text: its category, and the words that it says to write or avoid."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from docedit.memory.terms import listed_stems, stems, words
from docedit.text.digest import digest
from docedit.text.regex import lazy_regex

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
AGENT = "agent"
# The source of a fact that git tracks and that this user never gave or approved, whatever its file says.
REPOSITORY = "repository"
DAY = 86_400
STATUSES = ("active", "superseded", "archived")
_ABOUT_WRITING = """
abbreviation acronym bullet comma concise dash emoji english exclamation formal grammar heading hyphen italic jargon
paragraph passive prose punctuation semicolon sentence spelling tense tone voice wording
"""
# The stems of these are also those of "capital", "contract" and "information".
_ABOUT_WRITING_AS_SPELT = r"(?i)\b(?:capitali[sz]|contraction|informal)"
_RULE_OF_WORDING = r"""(?i)\b(?:say|write|spell|call it|the (?:word|term)) ["“'‘]"""
# How a rule or the audience is stated in English, for facts that were given no signal.
_RULE = (
    r"(?i)^(?:(?:we|i|please) )?(?:always|never|avoid|do not|don['’]t|prefer|use|write|say|spell|call|keep|put)\b"
    r"|\b(?:must|should|our (?:readers|audience))\b"
)
# Not backticks, which hold code, and terms are for prose.
_QUOTED = lazy_regex(r"""("[^"\n]{1,60}"|[“„«][^”“»\n]{1,60}[”“»]|(?<!\w)['‘][^'’\n]{1,60}['’](?!\w))""")
_AVOIDS = {"never", "not", "don't", "avoid", "avoids", "over", "of", "than", "replace", "change"}
_CONTINUES = {"or", "nor", "and"}
# Any other word may be a condition, as in: use "login" as a noun, not "log in".
_PLAIN_WORDS = """
a all always and as be but call called do docs documentation documents everywhere i in instead it its one our pages
please prefer preferred prefers project prose rather refer remember say says should spell spelling term the this
throughout to two use used user uses we with word words write writes writing
"""
_REASON = lazy_regex(r"(?:\bbecause\b|\bsince\b|[:(—]|\. )(?!.*\b(?:except|unless|only|but|when|if)\b).*")


class Ref(NamedTuple):
    """Names an item as it was shown to the user, so that an action on it is refused if it has changed since."""

    # Empty for the project's own.
    vault: str
    file: str
    version: str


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
    # The ids of the facts that a model said it contradicts, and of those that the user kept beside it.
    conflicts_with: tuple[str, ...] = ()
    agrees_with: tuple[str, ...] = ()
    status: str = "active"
    superseded_by: str = ""
    created: float = 0
    # When its text was last given, edited or said again. Of two facts in conflict, the one stated later is the new one.
    stated: float = 0
    number: int = 0
    file: str = ""
    # The rest is not in the file. `id` is the number, or the file's name where two files share a number. In a vault,
    # it is prefixed with the vault's name, as in `work:3`.
    id: str = ""
    vault: str = ""
    # Equal for facts that may contradict each other.
    topic: str = ""
    # For a proposal, the id of the fact that a model said it repeats.
    repeats: str = ""
    uses: int = 0
    reinforced: int = 0
    # When it was last recalled, repeated or edited.
    touched: float = 0
    weight: float = 0

    @property
    def standing(self) -> bool:
        """A rule holds until it is replaced, however old it is."""
        if self.signal in ("preference", "pattern") or self.category in (STYLE, "coding_preferences", CONVENTIONS):
            return True
        return not self.signal and self.category == GENERAL and bool(re.search(_RULE, self.text))

    @property
    def terms(self) -> tuple[tuple[str, str], ...]:
        """What to avoid and what to write, if it says so. They are read from its text, and so change with it."""
        return term_pairs(self.text)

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

    @property
    def names(self) -> set[str]:
        """How other items may refer to it: by its id, or by its number even where two files share that."""
        return {self.id, f"{self.vault}:{self.number}".removeprefix(":")}

    @property
    def ref(self) -> Ref:
        """Being recalled or reinforced does not change it."""
        shown = (self.text, self.category, self.signal, self.tags, self.status, self.valid_from, self.valid_until)
        return Ref(self.vault, self.file, digest(repr(shown)).hex()[:16])

    @property
    def topic_tags(self) -> list[str]:
        """Its tags, less the one that repeats its signal."""
        return [tag for tag in self.tags if tag != self.signal]

    @property
    def day_added(self) -> date:
        """By this machine's clock. A file that gives only a day is read as midnight UTC, and keeps that day."""
        return datetime.fromtimestamp(self.created, None if self.created % DAY else UTC).date()

    @property
    def day_restated(self) -> date | None:
        """The day on which its text was last edited or said again, if that is a later one."""
        day = date.fromtimestamp(self.stated)
        return day if self.stated > self.created and day > self.day_added else None

    def lasts_through(self, other: "Item") -> bool:
        ends_no_sooner = not self.valid_until or "" < other.valid_until <= self.valid_until
        return self.valid_from <= other.valid_from and ends_no_sooner

    def changed_fields(self) -> dict[str, Any]:
        """For storing as JSON, which `item_from_fields` reads."""
        return {key: value for key, value in self._asdict().items() if value != self._field_defaults.get(key)}


def iso_time(moment: float) -> str:
    return datetime.fromtimestamp(int(moment), UTC).isoformat()


def item_from_fields(fields: dict[str, Any]) -> Item:
    """From JSON, which has lists for its tuples."""
    item = Item(**fields)
    return item._replace(
        tags=tuple(item.tags), conflicts_with=tuple(item.conflicts_with), agrees_with=tuple(item.agrees_with)
    )


def slug(text: str, separator: str = "-") -> str:
    """Safe and short as part of a file name."""
    joined = separator.join("".join(words(piece)) for piece in re.split(r"[\s_/.-]+", text) if words(piece))
    return joined.encode()[:48].decode(errors="ignore").strip(separator)


def category_name(written: str) -> str:
    """C++ and C# stay apart."""
    return slug(re.sub(r"(?<=\w)#", " sharp ", re.sub(r"(?<=[\w+])\+", " plus ", written)), "_")


def tag_names(written: Iterable[str]) -> tuple[str, ...]:
    """People also write tags as `#weekly #legal`."""
    pieces = (piece for tag in written for piece in re.split(r"(?:^|\s)#+", tag))
    names = (re.sub(r"[\s,]+", "-", piece.strip().casefold())[:40] for piece in pieces)
    return tuple(dict.fromkeys(filter(None, names)))


def likely_category(text: str) -> str:
    """For a fact that a person wrote down without one."""
    is_about_writing = stems(text) & listed_stems(_ABOUT_WRITING) or re.search(_ABOUT_WRITING_AS_SPELT, text)
    return STYLE if is_about_writing or term_pairs(text) or re.search(_RULE_OF_WORDING, text) else GENERAL


def term_pairs(fact: str) -> tuple[tuple[str, str], ...]:
    """Each is what to avoid and what to write. None unless the fact says that, with both in quotes, and no more."""
    *pieces, ending = _QUOTED.split(fact)
    if len(pieces) < 4:
        return ()
    leads = [_words(lead) for lead in pieces[::2]]
    if not set().union(*leads, _words(_REASON.sub("", ending))) <= {*_PLAIN_WORDS.split(), *_AVOIDS, *_CONTINUES}:
        return ()
    avoided, written, avoids = list[str](), list[str](), False
    for lead, quoted in zip(leads, pieces[1::2], strict=True):
        # A list goes on as it began.
        avoids = bool(lead & _AVOIDS) or (avoids and lead <= _CONTINUES)
        (avoided if avoids else written).append(quoted[1:-1].strip().rstrip(",.;") or quoted[1:-1])
    if len(written) != 1 or not all(re.search(r"\w", words) for words in (*avoided, *written)):
        return ()
    return tuple((words, written[0]) for words in avoided if words != written[0])


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:'t)?|`", text.casefold().replace("’", "'").replace("'s", "")))
