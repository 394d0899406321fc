"""Extraction for a small model, which can sort sentences but cannot be trusted to quote or reword them."""

import json
import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import object_schema
from docedit.memory.learn.proposals import LONGEST_FACT
from docedit.memory.sessions.model import SessionRecord
from docedit.memory.terms import is_question, words
from docedit.text.words import sentences

_MOST_SENTENCES = 16
_MOST_TOKENS = 1500
_TOKENS_PER_VERDICT = 40
_FEWEST_WORDS = 3
# A small model's own estimate means nothing, so its proposals all get one that just passes by default.
_CONFIDENCE = 0.8


class SmallModelJob:
    def __init__(self, session: SessionRecord) -> None:
        said = (sentence for text in session.user_texts() for sentence in sentences(text, wrapped=True))
        every = [sentence for sentence in dict.fromkeys(said) if _may_be_fact(sentence)]
        self.sentences = every[:_MOST_SENTENCES]
        while estimate_tokens("".join(self.sentences)) > _MOST_TOKENS:
            self.sentences.pop()
        self.shortened = len(self.sentences) < len(every)

    def request(self) -> Request | None:
        if not self.sentences:
            return None
        wording = _wording()
        messages = []
        for example in wording["examples"]:
            rows = example["sentences"]
            verdicts = {at: dict(zip(("kind", "topic"), row[1:], strict=False)) for at, row in enumerate(rows, 1)}
            messages += [_numbered([row[0] for row in rows]), Message("assistant", json.dumps(verdicts))]
        passed = object_schema({"kind": _one_of(wording["passed_over"])})
        kept = object_schema({"kind": _one_of(wording["signals"]), "topic": _one_of(wording["categories"])})
        count = len(self.sentences)
        schema = object_schema({str(at + 1): {"anyOf": [passed, kept]} for at in range(count)})
        return Request(wording["system"], (*messages, _numbered(self.sentences)), schema, _TOKENS_PER_VERDICT * count)

    def entries(self, reply: dict[str, Any]) -> list[object] | None:
        wording = _wording()
        entries: list[object] = []
        for at, sentence in enumerate(self.sentences, 1):
            if not isinstance(verdict := reply.get(str(at)), dict):
                return None
            if signal := wording["signals"].get(str(verdict.get("kind"))):
                category = wording["categories"].get(str(verdict.get("topic")))
                fact = {"quote": sentence, "fact": sentence, "signal": signal, "category": category}
                entries.append(fact | {"confidence": _CONFIDENCE})
        return entries


def _may_be_fact(sentence: str) -> bool:
    """The sentence itself becomes the fact, so it must be a statement of a fit length."""
    return len(words(sentence)) >= _FEWEST_WORDS and len(sentence) <= LONGEST_FACT and not is_question(sentence)


@cache
def _wording() -> dict[str, Any]:
    return tomllib.loads(prompt("memory/extract-small.toml"))


def _one_of(names: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(names)}


def _numbered(texts: list[str]) -> Message:
    return Message("user", "\n".join(f"{at}. {sentence}" for at, sentence in enumerate(texts, 1)))
