"""Runs the small harness with a scripted model, and its reply through the real merger."""

import re
from dataclasses import dataclass

from docedit.harness.reply import Reply, decode_reply
from docedit.harness.small import small_reply
from docedit.harness.small.assignment import Assignment
from docedit.harness.small.calls import CLOSING, OPENING
from docedit.harness.small.dictionary import Vocabulary
from docedit.harness.task import Task
from docedit.markdown.document import Document
from docedit.merger.merge import merge
from docedit.merger.rules import Rules
from docedit.models.base import Completion, Usage


def passage_in(request):
    if "Draft:" in request.messages[-1].text:
        return request.messages[-1].text.rpartition("Draft: ")[2].partition("\nFixed:")[0]
    return request.messages[-2].text.rpartition(OPENING)[2].partition(CLOSING)[0]


class ScriptedModel:
    """`reading` gives the intent of each task in turn, such as "remove whole", then after each ";" a further answer.

    The last of `replies` is repeated for as long as the harness asks. A function gets the passage.
    `doubts` gives, for a word of a reply, the author's word and the probability that the model gave to that.
    """

    def __init__(self, reading, *replies, doubts=None):
        intents, *self._answers = (part.strip() for part in reading.split(";"))
        self._intents = [[*words, *("normal", "any")[len(words) - 1 :]] for words in map(str.split, intents.split(","))]
        self._replies, self._doubts = replies, doubts or {}
        self._intent, self._extent, self._reply = [], "", ""
        # Those that show it the text.
        self.requests = []
        # The texts in which it weighed a correction.
        self.weighed = set()

    def __call__(self, request):
        last = request.messages[-1]
        if last.role == "user" or (last.text == OPENING and not request.with_odds):
            return self._write(request)
        if last.text.startswith(OPENING):
            return self._odds(self._reply, last.text.removeprefix(OPENING))
        if "Draft:" in last.text:
            return self._proofread(request, last.text.rpartition("\nFixed:")[2])
        if "proofread" in request.messages[0].text:
            if last.text.endswith("=>"):
                self._intent = list(self._intents.pop(0) if len(self._intents) > 1 else self._intents[0])
            answer = self._intent.pop(0)
            self._extent = answer if len(self._intent) == 1 else self._extent
        elif "plain English" in request.messages[0].text:
            return Completion("the same", Usage())
        elif "block (" in request.messages[0].text:
            answer = self._extent.replace("normal", "words").replace("whole", "block").replace("everywhere", "document")
        else:
            answer = self._answers.pop(0)
        if request.choices:
            fitting = (one for one in request.choices if re.fullmatch(rf'[ "]+{re.escape(answer)}(\W|" becomes)', one))
            return Completion(next(fitting, ""), Usage())
        if not request.with_odds:
            return Completion(answer, Usage())
        word, _, probability = answer.partition(":")
        return Completion("", Usage(), odds={f" {word}": float(probability or 1)})

    def _odds(self, reply, written):
        """It goes on with `reply` from the word and the letter that `written` has come to."""
        *whole, part = written.split(" ")
        word, *following = [*reply.split(" ")[len(whole) :], ""]
        word = word[len(part) :] if word.startswith(part) else ""
        word = word or "".join(f" {word}" for word in following[:1] if word)
        other, odds = self._doubts.get(word.strip(), ("", 0))
        return Completion(word, Usage(), odds={f" {other}": odds, word or "\n": 1 - odds})

    def _proofread(self, request, written):
        reply = self._replies[-1]
        copy = " " + (reply(passage_in(request)) if callable(reply) else reply)
        if not request.with_odds:
            self.requests.append(request)
            return Completion(copy, Usage())
        self.weighed.add(passage_in(request))
        return self._odds(copy, written)

    def _write(self, request):
        assert self._replies, "the model should not have been shown the text"
        reply = self._replies[min(len(self.requests), len(self._replies) - 1)]
        self.requests.append(request)
        self._reply = reply(passage_in(request)) if callable(reply) else reply
        return Completion(self._reply + CLOSING * (request.messages[-1].role == "assistant"), Usage())


@dataclass
class Run:
    text: str
    reply: Reply
    requests: list
    notes: list

    @property
    def verdict(self):
        return self.reply.verdicts[1]

    @property
    def sent(self):
        return [message.text for message in self.requests[-1].messages if message.role == "user"][-1]


def marker(instruction):
    return f"/@puffin: {instruction} @/"


def run(text, reading, *replies, instruction=None, context=(), suffix=".md", doubts=None):
    model = ScriptedModel(reading, *replies, doubts=doubts)
    return run_with(model, text, instruction, context, suffix)


def run_with(model, text, instruction=None, context=(), suffix=".md", vocabulary=None):
    document = Document(text, suffix)
    marked = [Task(one.number, one.instruction, one) for one in document.markers]
    tasks = [Task(1, instruction)] if instruction else marked
    vocabulary = vocabulary or (lambda: Vocabulary([document.structure]))
    notes = []
    given = context, model, vocabulary, lambda done, total: None, notes, ()
    reply = decode_reply(small_reply([Assignment(document, task, *given) for task in tasks]))
    merged = merge(document, reply.operations, Rules(frozenset(task.number for task in tasks)))
    assert merged.accepted, merged.problems
    return Run(merged.result.source.raw, reply, getattr(model, "requests", []), notes)


def assert_declined(text, reading, *replies, because, **settings):
    result = run(text, reading, *replies, **settings)
    assert result.verdict.status == "declined"
    assert because in result.verdict.reply
    assert result.text == text
