"""What an instruction asks for, as the model reads it."""

from functools import cached_property
from typing import Literal, get_args

from docedit.harness.small.assignment import Assignment
from docedit.harness.small.calls import Line

Action = Literal[
    "change",
    "proofread",
    "add",
    "remove",
    "shorten",
    "style",
    "format",
    "translate",
    "sort",
    "move",
    "write",
    "answer",
    "several",
    "unclear",
]
# "sentence" is the sentence, item or row at the marker; "whole" is all of one passage.
Extent = Literal["normal", "sentence", "whole", "section", "everywhere"]
Place = Literal["any", "above", "below", "table", "list", "code", "heading"]

_EXTENT_BY_WORD: dict[str, Extent] = {
    "words": "normal",
    "sentence": "sentence",
    "block": "whole",
    "section": "section",
    "document": "everywhere",
}
# A reading that reaches further than the marker's passage, or deletes more, must be at least this likely.
_SURE = 0.6
# Below this, the model puts the instruction into plain English and reads it again.
_PLAIN_ENOUGH = 0.75
_PLAINLY_NORMAL = 0.7
_LEAST_CERTAINTY = 0.3
# For these, it matters whether one sentence or a whole passage is meant.
_BY_EXTENT = ("remove", "move", "shorten", "style", "translate")


class Intent:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment, note = assignment, ""
        action: Action
        action, self.certainty = Line(assignment, "intent").label(get_args(Action))
        if self.certainty < _PLAIN_ENOUGH:
            note = self.restated
            second: Action
            second, certainty = Line(assignment, "intent", note=note).label(get_args(Action))
            if certainty > self.certainty:
                action, self.certainty = second, certainty
        # A restatement may leave out how much and where, so those are read from the author's words.
        self._line = Line(assignment, "intent")
        self._line.write(f" {action}")
        self.action: Action = action if self.certainty >= _LEAST_CERTAINTY else "unclear"
        if self.action == "shorten" and self.certainty < _SURE:
            self.action = "style"
        # Nothing can check new text or a translation, so a doubtful reading must not lead to either.
        if self.action in ("write", "translate") and self.certainty < _SURE and assignment.text.strip():
            self.action = "unclear"
        # This word is cheap, but only tells an ordinary task from the rest. A prompt of its own tells those apart.
        extent, self.extent_certainty = self._line.label(get_args(Extent))
        self.extent: Extent = "normal"
        if extent != "normal" or self.extent_certainty < _PLAINLY_NORMAL or action in _BY_EXTENT or note:
            word, self.extent_certainty = Line(assignment, "extent").label(list(_EXTENT_BY_WORD))
            if self.extent_certainty < _SURE and note:
                word, self.extent_certainty = Line(assignment, "extent", note=note).label(list(_EXTENT_BY_WORD))
            if self.extent_certainty >= _SURE:
                self.extent = _EXTENT_BY_WORD[word]

    @cached_property
    def restated(self) -> str:
        """The instruction in plain English."""
        return Line(self._assignment, "restate").rest()

    @cached_property
    def place(self) -> Place:
        """Asked only when the marker's own place leaves a doubt."""
        place: Place
        place, certainty = self._line.label(get_args(Place))
        return place if certainty >= _SURE else "any"
