"""Asks a capable model: in one request if the material fits, else batch by batch, and makes the replies one."""

from collections.abc import Sequence

from docedit.assistant.batch import ask_batch
from docedit.assistant.material import Batch, Material, estimate_of
from docedit.harness.briefing import Briefing
from docedit.harness.reply import Reply, Verdict
from docedit.harness.task import Task
from docedit.job import in_parallel
from docedit.models.base import Progress
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import Span

_MOST_QUESTIONS = 5
_LONGEST_REASON = 1000


def ask_capable_model(material: Material) -> Proposal:
    conversation, finished, results = material.conversation, list[Proposal](), []
    sweeping = [task for task in conversation.tasks if material.needs_sweep(task)]
    local = [task for task in conversation.tasks if task not in sweeping]
    with conversation.keeping(finished):
        if local:
            batches = material.batches(material.chosen(local), local)
            results.append(first := _ask_each(material, batches, [task for task in local if not task.marker], finished))
            asked = {verdict.marker for verdict in first.reply.markers if verdict.status == "sweep"}
            sweeping = [] if first.refused else sweeping + [task for task in local if task.number in asked]
            finished[:] = results
        if sweeping:
            batches = material.batches(dict.fromkeys(conversation.pages.paths), sweeping, is_sweep=True)
            # The cost of one document is part of its run's plan.
            if material.reach:
                conversation.job.approve_cost(estimate_of(batches))
            results.append(_ask_each(material, batches, sweeping, finished))
    conversation.transcript.notes += (f"Not sent: {fault}" for fault in conversation.pages.faults.values())
    return results[0] if len(results) == 1 else conversation.unite(results)


def _ask_each(
    material: Material, batches: Sequence[Batch], shared: Sequence[Task], finished: list[Proposal]
) -> Proposal:
    """The `shared` tasks are in every batch."""
    conversation, job, count = material.conversation, material.conversation.job, len(batches)
    if count == 1:
        return ask_batch(material, batches[0], is_alone=True)

    def ask(index: int) -> tuple[int, Proposal]:
        return index, ask_batch(material, batches[index], is_alone=False)

    if material.reach:
        unit, doing, note = "Pages", "batches of pages", f"The pages were sent in {count} batches, each on its own."
    else:
        unit, doing = "Lines", "sweeping the document"
        note = f"The document was swept in {count} parts; the model saw one at a time."
    conversation.transcript.notes.append(note)
    results = {}
    for index, proposal in in_parallel(ask, range(count), conversation.settings.jobs, job.cancel_token):
        results[index] = proposal
        finished.append(proposal)
        job.report(Progress(doing, len(results), count, "steps", overall=True))
    parts = [results[index] for index in range(count)]
    replies = [(_place(batch.briefing), part.reply) for batch, part in zip(batches, parts, strict=True)]
    return conversation.unite(parts, [_overall_verdict(task.number, replies, unit) for task in shared])


def _place(briefing: Briefing) -> str:
    """A batch's range of pages, or of the one document's lines."""
    first, last = briefing.pages[0], briefing.pages[-1]
    if briefing.places is not None:
        return " to ".join(dict.fromkeys((first.name, last.name)))
    return "{}–{}".format(*first.document.lines.range(Span(first.spans[0].start, first.spans[-1].end)))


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
