"""The notes that go to a model, and the tokens that they may take."""

from collections.abc import Iterable
from typing import NamedTuple

from docedit.harness.request import estimate_tokens

# For the colon and the line break that go with each note.
_FRAME_TOKENS = 2


class Note(NamedTuple):
    id: str
    text: str

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.id + self.text) + _FRAME_TOKENS


class Budget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens
        self.notes: dict[str, Note] = {}

    def fill(self, notes: Iterable[Note], most: int | None = None) -> None:
        """Take each note that still fits, in order, spending no more than `most` tokens."""
        reserved = 0 if most is None else max(0, self.left - most)
        for note in notes:
            if note.id not in self.notes and note.tokens <= self.left - reserved:
                self.notes[note.id] = note
                self.left -= note.tokens
