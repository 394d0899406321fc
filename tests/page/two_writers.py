"""Seeded runs in which the page and another editor write one file, through the page's routes and without a browser.

Words are unique, and too long for two writers to share by chance. The page's start with t, and the editor's with e.
"""

import re
from collections import Counter
from itertools import count
from random import Random

from docedit.text.diff import between
from docedit.text.source import BOM, Source

WORD = re.compile(r"[tew]\d{20}")
_OWNERS = count()


def words(text):
    return set(WORD.findall(text))


class Tab:
    """What the page's script does with the routes."""

    def __init__(self, client, file="spec.md"):
        self.client, self.file, self.sent, self.heard = client, file, 0, 0
        self.owner = f"tab {next(_OWNERS)}"
        opened = self.call("open", owner=self.owner)
        self.revision, self.base, self.text = opened["revision"], opened["text"], opened["text"]
        self.lost, self.clash = {}, None

    def call(self, route, **body):
        response = self.client.post(f"api/{route}", json={"file": self.file, **body})
        assert response.status_code == 200, response.text
        return response.json()

    def save(self, text=None):
        self.text, self.sent = self.text if text is None else text, self.sent + 1
        numbers = {"owner": self.owner, "revision": self.revision, "sent": self.sent, "heard": self.heard}
        reply = self.call("sync", base=self.base, edits=between(self.base, self.text).edits, **numbers)
        self.clash = reply if reply["state"] == "clash" else None
        if reply["state"] == "saved":
            assert reply["warning"] is None
            for start, end, new in reversed(reply["edits"]):
                self.text = self.text[:start] + new + self.text[end:]
            self.base, self.revision, self.lost, self.heard = self.text, reply["revision"], reply["lost"], self.sent
        return reply

    def choose(self, pick):
        """`pick` gives "ours", "theirs" or "both" for each clashing passage."""
        text = "".join(piece if isinstance(piece, str) else piece[pick()] for piece in self.clash["pieces"])
        self.base, self.revision, self.heard = self.clash["text"], self.clash["revision"], self.sent
        self.save(text)

    def put_back(self):
        ids = list(map(int, self.lost))
        _, with_typing = self.call("lost/compare")
        self.save(with_typing)
        self.call("lost/dismiss", ids=ids)
        self.save()

    def versions(self):
        return [self.call("version", id=version["id"]) for version in self.call("versions")]


class TwoWriters:
    def __init__(self, client, path, seed):
        self.chance, self.numbers, self.path = Random(seed), count(), path
        self.bom, self.ending = self.chance.choice([("", "\n"), ("", "\r\n"), (BOM, "\r\n")])
        self.buffer = "\n\n".join(self.phrase("w") for _ in range(3)) + "\n"
        self.write(self.buffer)
        self.tab = Tab(client)
        # The words that must be in the file or in a version, and those that somebody deleted on purpose.
        self.kept, self.deleted = words(self.buffer), set()
        # Those that a choice in a clash or a restored version took out of the file.
        self.given_up = set()
        self.counts = Counter()

    def run(self, steps):
        actions = [self.type, self.save, self.editor_saves, self.put_back, self.restore]
        for action in self.chance.choices(actions, [5, 3, 4, 3, 1], k=steps):
            action()
            for text in (self.read(), self.tab.text):
                assert len(WORD.findall(text)) == len(words(text)), f"doubled by {action.__name__}:\n{text}"
                assert words(text) == set(text.split()), f"glued by {action.__name__}:\n{text}"
        self.save()
        lost = self.kept - self.deleted - words(" ".join([self.read(), *self.tab.versions()]))
        assert not lost
        return self.counts

    def read(self):
        raw = self.path.read_bytes().decode()
        text = Source(raw).text
        assert raw == self.bom + text.replace("\n", self.ending)
        return text

    def write(self, text):
        self.path.write_bytes((self.bom + text.replace("\n", self.ending)).encode())

    def phrase(self, letter):
        return " ".join(f"{letter}{next(self.numbers):020}" for _ in range(self.chance.randint(1, 3)))

    def edited(self, text, letter):
        """With words added, replaced or deleted. Half the time that is at the end, so that the two writers meet."""
        found = list(WORD.finditer(text))
        if not found:
            return f"{self.phrase(letter)}\n"
        word = found[-1] if self.chance.random() < 0.5 else self.chance.choice(found)
        gap, new = self.chance.choice([" ", "\n", "\n\n"]), self.phrase(letter)
        put = self.chance.choice([word[0] + gap + new, word[0] + gap + new, new + gap + word[0], new, ""])
        self.deleted |= {word[0]} - words(put)
        return text[: word.start()] + put + text[word.end() :]

    def type(self):
        self.tab.text = self.edited(self.tab.text, "t")
        self.kept |= words(self.tab.text)
        if self.chance.random() < 0.6:
            self.save()

    def save(self):
        self.tab.save()
        if self.tab.clash:
            before = self.read()
            self.tab.choose(self.pick)
            self.given_up |= words(before) - words(self.read())
        assert self.tab.text == self.read()

    def pick(self):
        side = self.chance.choice(["ours", "theirs", "both"])
        self.counts[side] += 1
        return side

    def editor_saves(self):
        before = self.read()
        if self.chance.random() < 0.5:
            self.buffer = before
        self.counts["fresh" if self.buffer == before else "stale"] += 1
        self.buffer = self.edited(self.buffer, "e")
        self.write(self.buffer)
        self.kept |= words(self.buffer)

    def put_back(self):
        self.save()
        if self.tab.lost:
            before, quoted = self.read(), words(str(self.tab.lost))
            self.tab.put_back()
            after = self.read()
            assert quoted - self.deleted <= words(after)
            assert words(before) - words(after) <= self.deleted | self.given_up
            self.counts["put back"] += 1

    def restore(self):
        self.save()
        if versions := self.tab.call("versions"):
            before = self.read()
            self.tab.save(self.tab.call("version", id=self.chance.choice(versions)["id"]))
            self.given_up |= words(before) - words(self.read())
            self.counts["restored"] += 1
