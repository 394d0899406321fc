"""Asks a capable model: in one request if the material fits, else batch by batch, and makes the replies one."""

import math
from collections.abc import Sequence

from docedit.assistant.batch import ask_batch
from docedit.assistant.conversation import Conversation
from docedit.assistant.material import Batch, estimate_of, material_for
from docedit.assistant.pages import View
from docedit.assistant.relevance import Relevance
from docedit.harness.reply import Reply, Verdict
from docedit.harness.task import Task
from docedit.job import Estimate, in_parallel
from docedit.models.base import Progress
from docedit.proposals.proposal import Proposal

_MOST_QUESTIONS = 5
_LONGEST_REASON = 1000


class CapableHarness:
    def __init__(self, conversation: Conversation, relevance: Relevance) -> None:
        self._conversation, self._material = conversation, material_for(conversation, relevance)

    def estimate(self) -> Estimate:
        tasks = self._conversation.tasks
        return estimate_of(self._material.batches(self._material.chosen(tasks), tasks))

    def chat_prompt(self) -> str:
        """The request as one text. A chat window gives no chance to read more."""
        conversation, material, tasks = self._conversation, self._material, self._conversation.tasks
        view = View(conversation.pages)
        for name, spans in material.chosen(tasks, share=1).items():
            is_bound = name not in conversation.task_files and not conversation.job.all_files
            view.add(name, spans, material.budget if is_bound else math.inf)
        briefing = material.briefing(view, tasks)
        if not view.is_everything:
            briefing, note = material.guided_once(briefing, view)
            conversation.transcript.notes.append(note)
        (batch,) = material.with_source([Batch(view, briefing)], material.budget // 2)
        conversation.showing(view, material.site_map, batch.source)
        return batch.briefing.request().as_text()

    def ask(self) -> Proposal:
        conversation, material, finished = self._conversation, self._material, list[Proposal]()
        sweeping = [task for task in conversation.tasks if material.needs_sweep(task)]
        local = [task for task in conversation.tasks if task not in sweeping]
        results = []
        with conversation.keeping(finished):
            if local:
                batches = material.batches(material.chosen(local), local)
                results.append(first := self._ask_each(batches, local, finished, is_sweep=False))
                asked = {verdict.marker for verdict in first.reply.markers if verdict.status == "sweep"}
                sweeping = [] if first.refused else sweeping + [task for task in local if task.number in asked]
                finished[:] = results
            if sweeping:
                batches = material.batches(dict.fromkeys(conversation.pages.paths), sweeping, is_sweep=True)
                # The cost of one document is part of its run's plan.
                if conversation.empty.reach:
                    conversation.job.approve_cost(estimate_of(batches))
                results.append(self._ask_each(batches, sweeping, finished, is_sweep=True))
        conversation.transcript.notes += (f"Not sent: {fault}" for fault in conversation.pages.faults.values())
        return results[0] if len(results) == 1 else conversation.unite(results)

    def _ask_each(
        self, batches: Sequence[Batch], tasks: Sequence[Task], finished: list[Proposal], is_sweep: bool
    ) -> Proposal:
        conversation, material, job = self._conversation, self._material, self._conversation.job
        if len(batches) == 1:
            return ask_batch(material, batches[0], is_alone=True)

        def ask(index: int) -> tuple[int, Proposal]:
            return index, ask_batch(material, batches[index], is_alone=False)

        conversation.transcript.notes.append(material.batches_note.format(len(batches)))
        results = {}
        for index, proposal in in_parallel(ask, range(len(batches)), conversation.settings.jobs, job.cancel_token):
            results[index] = proposal
            finished.append(proposal)
            job.report(Progress(material.doing, len(results), len(batches), "steps", overall=True))
        parts = [results[index] for index in range(len(batches))]
        replies = [(material.place(batch.briefing), part.reply) for batch, part in zip(batches, parts, strict=True)]
        shared = (task for task in tasks if is_sweep or not task.marker)
        return conversation.unite(parts, [_overall_verdict(task.number, replies, material.unit) for task in shared])


def _overall_verdict(number: int, replies: Sequence[tuple[str, Reply]], unit: str) -> Verdict:
    """A task is done only if no part left work undone. Each reply comes with the range of `unit` that it is for."""
    verdicts = [(part, verdict) for part, reply in replies if (verdict := reply.verdicts.get(number))]
    if questions := tuple(dict.fromkeys(question for _, verdict in verdicts for question in verdict.questions)):
        return Verdict(status="asked", questions=questions[:_MOST_QUESTIONS], marker=number)
    places: dict[str, list[str]] = {}
    for part, verdict in verdicts:
        if verdict.status != "done":
            places.setdefault(verdict.reply or "The model gave no reason.", []).append(part)
    reasons = "\n".join(f"{unit} {', '.join(parts)}: {reason}" for reason, parts in places.items())[:_LONGEST_REASON]
    if any(change.marker in (number, None) for _, reply in replies for change in reply.operations):
        return Verdict(status="partly done" if reasons else "done", reply=reasons, marker=number)
    return Verdict(status="declined", reply=reasons or "No part needed a change.", marker=number)
