"""Any mix of edits, typing, undo and redo keeps every typed word."""

import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from docedit.errors import DoceditError
from docedit.merger.rebase import TypingClashError
from tests.history.desk import Desk

places = st.integers(0, 99)
gaps = st.sampled_from([" ", "\n", "\n\n"])


class Writing(RuleBasedStateMachine):
    """Words are unique: the author's start with t, and docedit rewrites only those that start with w."""

    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.numbers = count(100)
        self.desk = Desk(Path(self.folder.name), "".join(f"w{n}a w{n}b w{n}c w{n}d\n\n" for n in range(4)))
        self.typed = set()

    def teardown(self):
        self.folder.cleanup()

    def pick(self, place, pattern):
        words = re.findall(pattern, self.desk.text)
        return words[place % len(words)] if words else None

    @rule(place=places, gap=gaps, over=st.booleans())
    def type(self, place, gap, over):
        old, new = self.pick(place, r"\w+"), f"t{next(self.numbers)}x"
        self.desk.type(old, new if over else old + gap + new)
        self.typed = self.typed - {old if over else None} | {new}

    @rule(spots=st.lists(places, min_size=1, max_size=3), gap=gaps, typing=st.none() | places)
    def edit(self, spots, gap, typing):
        base = self.desk.text
        words = dict.fromkeys(filter(None, (self.pick(spot, r"\bw\w+") for spot in spots)))
        pairs = [(word, f"w{next(self.numbers)}x{gap}w{next(self.numbers)}x") for word in words]
        if typing is not None:
            self.type(typing, gap, over=False)
        before = self.desk.text
        try:
            self.desk.edit(*pairs, base=base)
        except TypingClashError:
            assert typing is not None
            assert self.desk.text == before
        else:
            added = {word for _, new in pairs for word in new.split()}
            assert set(self.desk.text.split()) == set(before.split()) - set(words) | added

    @rule(id=st.none() | st.integers(1, 6), change=st.none() | st.integers(1, 3), back=st.booleans())
    def undo(self, id, change, back):
        before, states = self.desk.text, self.desk.states()
        try:
            self.desk.undo(id, change)
        except DoceditError:
            assert self.desk.text == before
            return
        if back:
            assert self.desk.redo().after == before
            assert self.desk.states() == states

    @rule()
    def redo(self):
        with suppress(DoceditError):
            self.desk.redo()

    @invariant()
    def typed_words_stay_and_nothing_is_doubled(self):
        words = self.desk.text.split()
        assert {word for word in words if word[0] == "t"} == self.typed
        assert len(words) == len(set(words))


TestWriting = Writing.TestCase
TestWriting.settings = settings(max_examples=25, stateful_step_count=25)
