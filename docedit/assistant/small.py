"""Asks a small model. It edits each file that has tasks, and no other. Links still follow in all within reach."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock

from docedit.assistant.conversation import Conversation
from docedit.errors import DoceditError, UsageError
from docedit.harness.reply import Reply, decode_reply, join_replies
from docedit.harness.request import Request
from docedit.harness.small import small_reply
from docedit.harness.small.assignment import Assignment, Declined
from docedit.harness.small.dictionary import Vocabulary
from docedit.harness.task import Task
from docedit.markdown.structure import Structure
from docedit.models.base import Completion, CutOffError, Progress
from docedit.project.files import markdown_files
from docedit.project.folder import find_project
from docedit.proposals.file import FileProposal
from docedit.proposals.proposal import Proposal
from docedit.storage.files import read_text
from docedit.text.source import Source

_NOTICE = (
    "This small model suits small edits, and it errs often. "
    "For a stronger one, use --model, as in --model anthropic:claude-sonnet-5-6 or --model ollama:qwen3:8b."
)
_READING = Lock()


def ask_small_model(conversation: Conversation) -> Proposal:
    empty, transcript, job = conversation.empty, conversation.transcript, conversation.job
    if empty.path.is_dir() and empty.files[0].tasks:
        raise UsageError(
            "A small model edits one file at a time. Name the file, leave out --with, or name a stronger --model."
        )
    sent, replies, memories, notes = list[str](), list[Reply](), transcript.memories, transcript.notes

    def call(request: Request) -> Completion:
        sent.extend(message.text for message in request.messages[-2:])
        try:
            return conversation.complete(request)
        except CutOffError:
            raise Declined("The small model's answer ran into its output limit.") from None

    def report(done: int, total: int) -> None:
        # A run over a folder counts its files.
        if not job.run:
            job.report(Progress("sentences", done, total, "steps", overall=True))

    job.report(Progress(_NOTICE, notice=True))
    for name, file in conversation.task_files.items():
        if tasks := [task for task in conversation.tasks if task.file == name]:
            vocabulary, remembered = partial(_vocabulary, conversation, file, tasks), list(memories.values())
            assignments = [
                Assignment(file.document, task, conversation.context, call, vocabulary, report, notes, remembered)
                for task in tasks
            ]
            transcript.replies.append(text := small_reply(assignments))
            reply = decode_reply(text, limited=False)
            named = (operation.copy_with(file=name if empty.reach else "") for operation in reply.operations)
            replies.append(reply.copy_with(operations=tuple(named)))
    # Some jobs need no model, or no notes, and the outcome names only what was read.
    transcript.memories = {id: note for id, note in memories.items() if any(note in message for message in sent)}
    if empty.reach:
        notes.append("A small model reads and edits only the file that a task stands in.")
    return empty.with_reply(join_replies(replies))


def _vocabulary(conversation: Conversation, file: FileProposal, tasks: Sequence[Task]) -> Vocabulary:
    """The words that tell a site's jargon from its mistakes. The pages that hold them are sent to no model.

    A marker or a selection should not wait for a whole site to be read, so it gets the words of its own page.
    """
    terms, run = tuple(conversation.settings.terms.values()), conversation.job.run
    if all(task.marker or task.selection for task in tasks) or not file.path.is_file():
        return Vocabulary([file.document.structure], terms)
    project = find_project(file.path)
    with _READING:
        return _shared(project, terms, run) if run else Vocabulary(_pages(project), terms)


@lru_cache(1)
def _shared(project: Path, terms: tuple[str, ...], run: str) -> Vocabulary:
    return Vocabulary(_pages(project), terms)


def _pages(project: Path) -> Iterator[Structure]:
    """What cannot be listed or read only makes the vocabulary smaller."""
    with suppress(DoceditError):
        for path in markdown_files(project):
            with suppress(DoceditError):
                yield Structure(Source(read_text(path)).text, path.suffix.lower())
