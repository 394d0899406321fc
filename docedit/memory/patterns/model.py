"""Something that several sessions share, and what it becomes if the user keeps it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from docedit.memory.items.model import CONCEPTS, CONVENTIONS, STYLE, TODO, WORKFLOW, Item, likely_category

# How many of the latest sessions are looked at.
WINDOW = 10
# "deferred" is dismissed until another session shows it.
Status = Literal["pending", "active", "deferred", "dismissed"]


class PatternKind(NamedTuple):
    least_sessions: int
    category: str
    offer: str
    # The remembered fact, with {} for the subject.
    wording: str


KINDS = {
    "explanation": PatternKind(2, CONCEPTS, "keep as a key concept?", "{}"),
    "instruction": PatternKind(
        3, CONVENTIONS, "keep as a convention?", "Often asked for, so write new text this way: {}"
    ),
    "decision": PatternKind(3, CONVENTIONS, "keep as a convention?", "{}"),
    "undone": PatternKind(
        2, CONVENTIONS, "keep as a convention?", "Change as little as possible in {}: they were undone."
    ),
    "fix": PatternKind(2, TODO, "add a to-do to prevent it?", "Add a check, test or lint rule that prevents {}."),
    "sequence": PatternKind(3, WORKFLOW, "keep as a workflow?", "The usual order of steps: {}"),
    "command": PatternKind(3, WORKFLOW, "keep as a workflow?", "A usual command here: {}"),
}
# These come from what the user says, so one saying may be found as any of them.
SAYINGS = ("explanation", "instruction", "decision")


class Sighting(NamedTuple):
    session: str
    # What was said or run there.
    quote: str


class Pattern(NamedTuple):
    kind: str
    subject: str
    # One for each session, the latest first.
    sightings: tuple[Sighting, ...]
    status: Status = "pending"
    # Only a settled one has an id, since pending ones are numbered anew whenever the sessions change.
    id: int = 0
    # The id of the memory that it became.
    memory: str = ""

    @property
    def sessions(self) -> list[str]:
        return [sighting.session for sighting in self.sightings]

    @property
    def quotes(self) -> list[str]:
        return [sighting.quote for sighting in self.sightings]

    @property
    def offer(self) -> str:
        return KINDS[self.kind].offer

    @property
    def item(self) -> Item:
        kind = KINDS[self.kind]
        # A rule about writing has to go with every edit.
        is_style = kind.category == CONVENTIONS and self.kind != "undone" and likely_category(self.subject) == STYLE
        return Item(
            kind.wording.format(self.subject),
            STYLE if is_style else kind.category,
            "pattern",
            ("pattern", self.kind),
            "detected",
            session=self.sightings[0].session,
            quote=self.sightings[0].quote,
        )


def counted(kind: str, seen: Iterable[tuple[str, Sighting]]) -> list[Pattern]:
    """The subjects that enough different sessions share, the commonest first."""
    sightings: defaultdict[str, dict[str, Sighting]] = defaultdict(dict)
    for subject, sighting in seen:
        sightings[subject].setdefault(sighting.session, sighting)
    found = [Pattern(kind, subject, tuple(each.values())) for subject, each in sightings.items()]
    enough = (pattern for pattern in found if len(pattern.sightings) >= KINDS[kind].least_sessions)
    return sorted(enough, key=lambda pattern: -len(pattern.sightings))
