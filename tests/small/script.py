"""Runs the small harness with a scripted model, and its reply through the real merger."""

from dataclasses import dataclass

from docedit.harness.reply import Reply, decode_reply
from docedit.harness.request import Request
from docedit.harness.small import small_reply
from docedit.harness.task import Task
from docedit.markdown.document import Document
from docedit.merger.merge import merge
from docedit.merger.rules import Rules


@dataclass
class Run:
    text: str
    reply: Reply
    requests: list[Request]

    @property
    def verdict(self):
        return self.reply.verdicts[1]

    @property
    def sent(self):
        return self.requests[0].messages[-1].text


def marker(instruction):
    return f"/@puffin: {instruction} @/"


def run(text, *replies, instruction=None, context=(), suffix=".md"):
    """The last of `replies` is repeated for as long as the harness asks. A function gets the request."""
    document = Document(text, suffix)
    tasks = [Task(1, instruction)] if instruction else [Task.of(one) for one in document.markers]
    requests = []

    def ask(request):
        assert replies, "the model should not have been called"
        reply = replies[min(len(requests), len(replies) - 1)]
        requests.append(request)
        return reply(request) if callable(reply) else reply

    reply = decode_reply(small_reply(document, tasks, context, ask))
    merged = merge(document, reply.operations, Rules(frozenset(task.number for task in tasks)))
    assert merged.accepted, merged.problems
    return Run(merged.result.source.raw, reply, requests)


def assert_declined(text, *replies, because, **settings):
    result = run(text, *replies, **settings)
    assert result.verdict.status == "declined"
    assert because in result.verdict.reply
    assert result.text == text
