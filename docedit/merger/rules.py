"""What a merge may touch, and how it treats trouble."""

from dataclasses import dataclass, field

from pydantic import InstanceOf

from docedit.checks.page import NO_PROJECT, ProjectView
from docedit.text.changeset import Span


@dataclass(frozen=True)
class Rules:
    # The numbers of the tasks that the reply answers. With none, only markers that it removes itself go.
    tasks: frozenset[int] = frozenset()
    # Markers that stay whatever lands.
    held: frozenset[int] = frozenset()
    # Where changes may land, over the text without markers. None is everywhere.
    scope: tuple[Span, ...] | None = None
    # The passage that an instruction is about, over the same text. The scope is then that, with its white space.
    selection: Span | None = None
    # What the model was shown, over the same text. None is everything.
    shown: tuple[Span, ...] | None = None
    # Whether no text beyond `shown` may change at all. Otherwise it may, where a quote or a heading names it.
    only_shown: bool = False
    # The document's path from the project's root. A change that names any other file is refused.
    name: str = ""
    # Tasks that changes of other files serve.
    served: frozenset[int] = frozenset()
    force: bool = False
    # Whether to look for every change that does not fit, rather than the first few.
    all_problems: bool = False
    # For the checks. The history does not store it.
    project: InstanceOf[ProjectView] = field(default=NO_PROJECT, compare=False, metadata={"exclude": True})

    def shows(self, span: Span) -> bool:
        return self.shown is None or any(part.holds(span) for part in self.shown)
