"""Gets one reply that merges: through reading, repairs and, where it is too long for one message, instalments."""

import posixpath
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from docedit.assistant.loop import Exchange, KeptReadingError, ReadRequests
from docedit.assistant.material import Batch, Material
from docedit.assistant.pages import Chosen
from docedit.harness.briefing import ShownPage, page_texts, repair_note
from docedit.harness.extract import BadReply
from docedit.harness.reply import decode_reply, join_replies
from docedit.harness.request import prompt
from docedit.merger.operations import MOVES, Operation
from docedit.models.base import CutOffError, ModelError, Progress
from docedit.proposals.proposal import Proposal

_MOST_REPAIRS = 2
_MOST_INSTALMENTS = 60
_MOST_CUT_OFFS = 3
_FEWEST_WORDS = 50


class _TooManyTasksError(Exception):
    """The reply ran into the output limit, and its tasks can be asked for separately."""


def ask_batch(material: Material, batch: Batch, is_alone: bool) -> Proposal:
    """If the reply for several tasks runs into the output limit, they are asked for in halves."""
    with suppress(_TooManyTasksError):
        return _Asking(material, batch, is_alone).run()
    view, briefing, source = batch
    if view.parts != {page.name: page.parts for page in briefing.pages}:
        briefing = replace(briefing, pages=material.with_outlines(view.shown()))
    halves, middle = list[Proposal](), len(briefing.tasks) // 2
    with material.conversation.keeping(halves):
        for tasks in (briefing.tasks[:middle], briefing.tasks[middle:]):
            own = Batch(view, replace(briefing, tasks=tasks), source and source.afresh())
            halves.append(ask_batch(material, own, is_alone))
    return material.conversation.unite(halves)


class _Asking:
    def __init__(self, material: Material, batch: Batch, is_alone: bool) -> None:
        self._material, self._conversation, self._is_alone = material, material.conversation, is_alone
        self._view, self._briefing, self._source = view, briefing, source = batch
        # What a reply is merged into.
        self._empty = self._conversation.showing(view, material.site_map, source)
        has_all_tasks = len(briefing.tasks) == len(self._empty.tasks)
        self._is_plain = briefing.places is None and view.is_everything and has_all_tasks
        may_read = briefing.places is not None or "read" in briefing.lists
        reading = ReadRequests(view, material.most, self._show, source) if may_read else None
        self._exchange = Exchange(self._conversation, briefing.request(), reading)
        # The length of an instalment, once a reply was cut off, and what has been received so far, as one proposal.
        self._words = self._cut_offs = 0
        self._received: list[Proposal] = []

    def run(self) -> Proposal:
        with self._conversation.keeping(self._received):
            for _ in range(_MOST_INSTALMENTS):
                try:
                    proposal = self._repaired(self._first_draft())
                except KeptReadingError:
                    advice = "raise --budget, or name the pages or sections in the instruction"
                    return self._empty.with_bad_reply(f"the model kept asking to read more; {advice}", "unseen")
                has_more = any(verdict.status == "more" for verdict in proposal.reply.markers)
                if not self._words or proposal.refused or not has_more:
                    return proposal
                self._received[:] = [proposal]
                self._exchange.say(prompt("next-part.md").format(words=self._words))
            advice = "Split the task into several markers."
            raise ModelError(f"The reply was still unfinished after {_MOST_INSTALMENTS} parts. {advice}")

    def _first_draft(self) -> Proposal:
        """A reply that is cut off is asked for again, in shorter instalments."""
        while True:
            try:
                return self._draft(is_repair=False)
            except CutOffError as error:
                if self._cut_offs == _MOST_CUT_OFFS:
                    raise
                # Half of what came before the cut, and at most half of what was asked for.
                fitting = len(error.partial.text) // 14
            if not self._cut_offs:
                notice = "The reply ran into the output limit. Asking for it in smaller parts."
                self._conversation.job.report(Progress(notice, notice=True))
            if len(self._briefing.tasks) > 1:
                raise _TooManyTasksError
            self._cut_offs += 1
            self._words = max(_FEWEST_WORDS, min(fitting, self._words // 2) if self._words else fitting)
            schema = self._briefing.guided("", "more").request().schema
            self._exchange.say(prompt("in-parts.md").format(words=self._words), schema=schema)

    def _repaired(self, draft: Proposal) -> Proposal:
        """The first draft that merges; else the last one with changes in it, refused."""
        best = draft
        for _ in range(_MOST_REPAIRS):
            # With `--force`, the author means generated text to change.
            is_meant = self._conversation.job.force and all(problem.kind == "generated" for problem in draft.problems)
            if not draft.refused or is_meant:
                break
            self._exchange.say(repair_note(draft.problems), is_repair=True)
            try:
                draft = self._draft(is_repair=True)
            except ModelError as error:
                self._conversation.transcript.notes.append(f"A repair round failed: {error}")
                break
            if not draft.refused or draft.reply.operations or not best.reply.operations:
                best = draft
        return best

    def _draft(self, is_repair: bool) -> Proposal:
        """The model's next reply, merged with its earlier instalments."""
        try:
            reply = self._exchange.reply(decode_reply)
        except BadReply as error:
            return self._empty.with_bad_reply(f"the reply cannot be used: {error}")
        if is_repair and reply.answer and not reply.questions and not reply.operations:
            # An apology is no answer to the author, and must not hide that the edit failed.
            self._conversation.transcript.notes.append(f"Asked for a repair, the model said: {reply.answer}")
            return self._empty.with_bad_reply("the reply is prose, not the corrected changes")
        tasks = self._briefing.tasks
        reply = reply.addressed_to(tasks)
        if self._words:
            earlier = (proposal.reply.copy_with(markers=()) for proposal in self._received)
            reply = join_replies([*earlier, reply.confined_to(tasks)])
        if not self._is_plain:
            reply = reply.copy_with(operations=tuple(map(self._held_to_part, reply.operations))).confined_to(tasks)
        return self._empty.with_reply(reply)

    def _held_to_part(self, operation: Operation) -> Operation:
        """What occurs once in the part that the model saw is not made ambiguous by the text that it did not."""
        empty, pages = self._empty, self._briefing.pages
        if not operation.file and empty.path.is_dir() and len(pages) == 1:
            operation = operation.copy_with(file=pages[0].name)
        ranges = (empty.shown or {}).get(posixpath.normpath(operation.file or empty.files[0].name)) or ()
        may_leave = self._is_alone
        if empty.reach:
            # A `replace_all` counts the places that it was not shown, unless other batches see to those.
            may_leave = operation.op in MOVES or (self._is_alone and operation.op == "replace_all")
        return operation.copy_with(lines=ranges[0]) if len(ranges) == 1 and not may_leave else operation

    def _show(self, new: Sequence[ShownPage], known: Chosen) -> list[str]:
        material = self._material
        self._empty = self._conversation.showing(self._view, material.site_map, self._source)
        return list(page_texts(page if page.name in known else material.with_outlines([page])[0] for page in new))
