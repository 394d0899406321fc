"""The loop with the model: ask, merge, and ask for repairs. A reply that is too long is asked for in parts."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from docedit.engine.file_proposal import FileProposal, address
from docedit.engine.job import Job
from docedit.engine.losses import losses_of
from docedit.engine.proposal import Proposal, Transcript
from docedit.harness.briefing import BaseBriefing, continued, loss_note, repair_note
from docedit.harness.extract import BadReply
from docedit.harness.reply import Reply, Verdict, decode_reply, encode_reply
from docedit.harness.request import Request, estimate_tokens, prompt
from docedit.harness.task import ContextFile, Task
from docedit.merger.operations import Operation
from docedit.models.base import Completion, CutOffError, Model, ModelError, Progress, Usage
from docedit.project.settings import Settings

if TYPE_CHECKING:
    from docedit.engine.multifile.proposal import MultiFileProposal

MOST_REPAIRS = 2
MOST_INSTALMENTS = 60
_MOST_CUT_OFFS = 3
_FEWEST_WORDS = 50

# Changes a reply before it is merged.
Adjust = Callable[[Reply], Reply]


# What a reply is merged into: one file, or all those within reach.
Blank = TypeVar("Blank", FileProposal, "MultiFileProposal")


class Caller:
    """Calls the model, and counts the cost. `model` is None where the request is only printed."""

    def __init__(self, transcript: Transcript, model: Model | None, job: Job) -> None:
        self.transcript, self.model, self.job = transcript, model, job
        self._counting = threading.Lock()

    def call(self, request: Request, repairing: bool = False) -> str:
        return self.complete(request, repairing).text

    def complete(self, request: Request, repairing: bool = False) -> Completion:
        assert self.model
        self.job.cancel_token.check()
        usage, expected = Usage(), estimate_tokens(request.as_text())
        self.job.allowance.reserve(expected)
        try:
            completion = self.model.complete(request, self.job.report)
            usage = completion.usage
            self.transcript.replies.append(completion.text)
            return completion
        except CutOffError as error:
            usage = error.partial.usage
            raise
        finally:
            self.job.allowance.settle(expected, usage)
            with self._counting:
                self.transcript.calls += 1
                self.transcript.repair_rounds += int(repairing)
                self.transcript.tokens += usage


class Conversation(Caller, Generic[Blank]):
    """The calls that make one proposal."""

    def __init__(self, file: Blank, transcript: Transcript, model: Model | None, settings: Settings, job: Job) -> None:
        super().__init__(transcript, model, job)
        # Each reply is merged into this. `--force` and `--partial` count only once the repair rounds are spent.
        self.blank: Blank = file.without_reply().with_rules(force=False, partial=False)
        self.settings = settings
        self.context: list[ContextFile] = []
        # Parts of the work that were finished before a later call failed.
        self._finished: list[Blank] = []

    @property
    def tasks(self) -> list[Task]:
        additions = self.transcript.additions
        return [
            replace(task, instruction=task.instruction + additions.get(task.number, "")) for task in self.blank.tasks
        ]

    def about(self, blank: Blank) -> "Conversation[Blank]":
        """A part of this conversation, whose replies are merged into another blank."""
        part = copy(self)
        part.blank = blank
        return part

    @contextmanager
    def keeping(self, finished: list[Blank]) -> Iterator[None]:
        """If the run ends inside this block, what is `finished` by then is saved with it."""
        try:
            yield
        except BaseException:
            self._finished += finished
            raise

    def proposal(self, file: Blank) -> Proposal:
        small = bool(self.model and self.model.small and file.changes)
        if isinstance(file, Proposal):
            return file.copy_with(kind="process", needs_review=small, transcript=self.transcript)
        return Proposal(kind="process", files=(file,), needs_review=small, transcript=self.transcript)

    def salvage(self) -> Proposal:
        """The finished parts of a run that broke off, as a proposal that leaves every marker in place."""
        reply = _join([_with_markers_named(file) for file in self._finished if not file.refused])
        if not reply.operations:
            return self.proposal(self.blank)
        self.transcript.notes.append("The saved reply holds only the parts that were finished.")
        verdicts = (Verdict(status="partly done", reply="It is unfinished.", marker=task.number) for task in self.tasks)
        return self.proposal(self.blank.with_reply(reply.copy_with(markers=tuple(verdicts))))

    def unite(self, files: Sequence[Blank], verdicts: Sequence[Verdict] = ()) -> Blank:
        """Several replies as one. An unreadable one fails them all; a refused change stays in, and does the same."""
        for file in files:
            if file.refused and not file.reply.operations:
                return file
        return self.blank.with_reply(_join([*map(_with_markers_named, files), Reply(markers=tuple(verdicts))]))

    def unite_parts(self, parts: Sequence[Blank], verdicts: Sequence[Verdict], earlier: Sequence[Blank] = ()) -> Blank:
        """A task that some part asks about waits as a whole, or the answer could not apply to every part."""
        waiting = {verdict.marker for verdict in verdicts if verdict.questions}
        files = list(earlier)
        for file in parts:
            ready = tuple(change for change in file.reply.operations if change.marker not in waiting)
            if ready == file.reply.operations:
                files.append(file)
            elif ready:
                files.append(self.blank.with_reply(file.reply.copy_with(operations=ready)))
        return self.unite(files, verdicts)


def ask(conversation: Conversation[Blank], briefing: BaseBriefing, adjust: Adjust = lambda reply: reply) -> Blank:
    """If the reply runs into the output limit, several tasks are asked for in halves, and one task in instalments."""
    tasks = list(briefing.tasks)
    try:
        return _ask_with_repairs(conversation, briefing.request(), tasks, adjust)
    except CutOffError as error:
        notice = "The reply ran into the output limit. Asking for it in smaller parts."
        conversation.job.report(Progress(notice, notice=True))
        if len(tasks) == 1:
            return _ask_in_instalments(conversation, briefing, adjust, _words_that_fit(error))
    halves: list[Blank] = []
    with conversation.keeping(halves):
        for half in (tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :]):
            halves.append(ask(conversation, replace(briefing, tasks=half), partial(confine, half, adjust)))
    return conversation.unite(halves)


def confine(tasks: Sequence[Task], adjust: Adjust, reply: Reply) -> Reply:
    """The adjusted reply, held to the tasks of its own request."""
    reply, numbers = adjust(reply), [task.number for task in tasks]
    only = numbers[0] if len(numbers) == 1 else None
    operations = (change if change.marker in numbers else change.copy_with(marker=only) for change in reply.operations)
    verdicts = (verdict for verdict in reply.markers if verdict.marker in numbers)
    return reply.copy_with(operations=tuple(operations), markers=tuple(verdicts))


def _ask_with_repairs(conversation: Conversation[Blank], request: Request, tasks: list[Task], adjust: Adjust) -> Blank:
    """The first reply that merges; else the last one with changes in it, refused."""
    text = conversation.call(request)
    last = best = _merge(conversation, text, tasks, adjust, repairing=False)
    for _ in range(MOST_REPAIRS):
        if not last.refused:
            break
        request = continued(request, text, repair_note(last.problems))
        try:
            text = conversation.call(request, repairing=True)
        except ModelError as error:
            conversation.transcript.notes.append(f"A repair round failed: {error}")
            break
        last = _merge(conversation, text, tasks, adjust, repairing=True)
        if not last.refused or last.reply.operations or not best.reply.operations:
            best = last
    if best.refused or conversation.transcript.asked_about_losses or not losses_of(_files(best), only_serious=True):
        return best
    conversation.transcript.asked_about_losses = True
    losses = losses_of(_files(best))
    try:
        text = conversation.call(continued(request, text, loss_note(losses)), repairing=True)
    except ModelError as error:
        conversation.transcript.notes.append(f"The model could not be asked about the warnings: {error}")
        return best
    repaired = _merge(conversation, text, tasks, adjust, repairing=True)
    is_sound = repaired.changes and not repaired.refused and len(losses_of(_files(repaired))) <= len(losses)
    # Giving the task up, with a reason, loses nothing either.
    gives_up = not repaired.refused and any(
        verdict.status in ("declined", "asked") for verdict in repaired.reply.markers
    )
    return repaired if is_sound or gives_up else best


def _files(draft: FileProposal | Proposal) -> Sequence[FileProposal]:
    return draft.files if isinstance(draft, Proposal) else [draft]


def _merge(conversation: Conversation[Blank], text: str, tasks: list[Task], adjust: Adjust, repairing: bool) -> Blank:
    try:
        reply = decode_reply(text)
    except BadReply as error:
        return conversation.blank.with_bad_reply(f"the reply cannot be used: {error}")
    if repairing and reply.answer and not reply.questions and not reply.operations:
        # An apology is no answer to the author, and must not hide that the edit failed.
        conversation.transcript.notes.append(f"Asked for a repair, the model said: {reply.answer}")
        return conversation.blank.with_bad_reply("the reply is prose, not the corrected changes")
    return conversation.blank.with_reply(adjust(address(reply, tasks)))


def _ask_in_instalments(conversation: Conversation[Blank], briefing: BaseBriefing, adjust: Adjust, words: int) -> Blank:
    (task,) = briefing.tasks
    received: list[str] = []
    # The one proposal that holds every instalment so far, once there is any.
    so_far: list[Blank] = []
    cut_offs = 0
    latest = ""

    def add_to_the_rest(reply: Reply) -> Reply:
        nonlocal latest
        reply = confine([task], adjust, reply)
        latest = encode_reply(reply)
        return _join([*(file.reply.copy_with(markers=()) for file in so_far), reply])

    with conversation.keeping(so_far):
        while len(received) < MOST_INSTALMENTS:
            request = briefing.guided(prompt("in-parts.md").format(words=words), "more").request()
            for text in received:
                request = continued(request, text, prompt("next-part.md").format(words=words))
            try:
                file = _ask_with_repairs(conversation, request, [task], add_to_the_rest)
            except CutOffError as error:
                cut_offs += 1
                if cut_offs == _MOST_CUT_OFFS:
                    raise
                words = min(_words_that_fit(error), max(_FEWEST_WORDS, words // 2))
                continue
            verdict = file.reply.verdicts.get(task.number)
            if file.refused or not verdict or verdict.status != "more":
                return file
            received.append(latest)
            so_far[:] = [file]
        advice = "Split the task into several markers."
        raise ModelError(f"The reply was still unfinished after {MOST_INSTALMENTS} parts. {advice}")


def _words_that_fit(error: CutOffError) -> int:
    """Half of what came before the cut."""
    return max(_FEWEST_WORDS, len(error.partial.text) // 14)


def _join(replies: Sequence[Reply]) -> Reply:
    """Changes are numbered on, and text at one marker is joined. A later status of a task replaces an earlier one."""
    operations: list[Operation] = []
    at_marker: dict[int | None, int] = {}
    for operation in (operation for reply in replies for operation in reply.operations):
        if operation.op == "insert_at_marker":
            index = at_marker.setdefault(operation.marker, len(operations))
            if index < len(operations):
                content = operations[index].content.rstrip("\n") + "\n\n" + operation.content.lstrip("\n")
                operations[index] = operations[index].copy_with(content=content)
                continue
        operations.append(operation.copy_with(number=len(operations) + 1))
    return Reply().copy_with(
        operations=tuple(operations),
        summary=tuple(dict.fromkeys(line for reply in replies for line in reply.summary)),
        markers=tuple(verdict for reply in replies for verdict in reply.markers),
        remember=tuple(fact for reply in replies for fact in reply.remember),
    )


def _with_markers_named(file: Blank) -> Reply:
    """Each change names its task, since what implied it in one request no longer does among several."""
    tasks = {change.number: change.markers[0] for change in file.changes if change.markers}
    named = (change.copy_with(marker=change.marker or tasks.get(change.number)) for change in file.reply.operations)
    return file.reply.copy_with(operations=tuple(named))
