"""What a model is asked to do, and what it may read besides the document."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from docedit.markdown.markers import Marker
from docedit.markdown.thread import Turn
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

# At the start of an instruction, these ask for more of memory. The group is "ultra".
HOTWORD = lazy_regex(r"^[\W_]*(ultra[\s-]*)?remember(?![^\W_]|-\w)[\s*_:,.;：，—–-]*(?:to\s+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    """A marker, or an instruction from the command line. A reply refers to it by `number`."""

    number: int
    instruction: str
    marker: Marker | None = None
    # The passage that the instruction is about, over the text without markers.
    selection: Span | None = None
    # The path of the file that it stands in, from the project's root.
    file: str = ""

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.marker.thread.turns if self.marker else ()

    @property
    def authors_words(self) -> str:
        """The instruction and all that the author has added to its thread."""
        added = (turn.text for turn in self.turns if turn.speaker in ("answer", "follow-up"))
        return "\n".join((self.instruction, *added))


class ContextFile(NamedTuple):
    name: str
    text: str
