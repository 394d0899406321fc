"""Documents beyond the budget: an excerpt for local tasks, and a sweep for those about the whole."""

import re
from dataclasses import replace

from docedit.engine.instalments import ask_whole, keeping
from docedit.engine.joining import for_tasks, united
from docedit.engine.run import Proposal, Run
from docedit.engine.workers import side_by_side
from docedit.harness import excerpt
from docedit.harness.briefing import Briefing, label
from docedit.harness.reply import Reply, Verdict
from docedit.harness.request import prompt
from docedit.harness.task import Task
from docedit.merger.problems import Problem
from docedit.models.base import Progress
from docedit.text.changeset import Span

MOST_READS = 3
# A sweep's replies grow with their parts, and short replies come back sooner side by side.
_MOST_TOKENS_PER_PART = 8000
_DONE = Verdict("done")
# A short cut that saves one call. In other words, or another language, the model asks for the sweep itself.
_WHOLE_DOCUMENT = re.compile(
    r"\b(?:everywhere|throughout|in every section|across the (?:whole |entire )?(?:document|file|spec))\b"
    r"(?! (?:in )?(?:this|the) (?:section|paragraph|table|list|chapter))",
    re.IGNORECASE,
)


def ask_in_parts(run: Run, briefing: Briefing, budget: int) -> Proposal:
    sweeping = [task for task in briefing.tasks if _is_about_the_whole(run, task)]
    local = [task for task in briefing.tasks if task not in sweeping]
    proposals = []
    if local:
        proposal = _ask_with_excerpt(run, replace(briefing, tasks=local), budget)
        asked = {number for number, verdict in proposal.reply.verdicts.items() if verdict.status == "sweep"}
        sweeping += [task for task in local if task.number in asked]
        if not sweeping or not proposal.merged.accepted:
            return proposal
        proposals.append(proposal)
    return _sweep(run, replace(briefing, tasks=sweeping), budget, proposals)


def excerpted(run: Run, briefing: Briefing, budget: int, headings: list[str]) -> Briefing:
    run.seen, unread = excerpt.choose_parts(run.document, briefing.tasks, headings, budget * 3 // 4)
    briefing = replace(briefing, parts=run.seen, outline=excerpt.outline(run.document, budget // 4))
    return briefing.guided(label("unread", headings=", ".join(unread))) if unread else briefing


def _is_about_the_whole(run: Run, task: Task) -> bool:
    confined = run.settings.scope == "section" and task.marker
    return bool(_WHOLE_DOCUMENT.search(task.instruction)) and not task.instruction.endswith("?") and not confined


def _ask_with_excerpt(run: Run, briefing: Briefing, budget: int) -> Proposal:
    numbers = [task.number for task in briefing.tasks]
    headings: list[str] = []
    for _ in range(1 + MOST_READS):
        shown = excerpted(run, briefing, budget, headings).guided(
            prompt("excerpt.md"), "sweep", read={"type": "string"}
        )
        proposal = ask_whole(run, shown, lambda reply: for_tasks(reply, numbers))
        if not proposal.reply.read or proposal.reply.operations:
            return proposal
        headings = list(dict.fromkeys([*proposal.reply.read, *headings]))
    advice = "raise --budget, or name the sections in the instruction"
    return run.refuse(proposal.text, Problem("unseen", f"the model kept asking to read more; {advice}"))


def _sweep(run: Run, briefing: Briefing, budget: int, earlier: list[Proposal]) -> Proposal:
    document, numbers = run.document, [task.number for task in briefing.tasks]
    parts = list(excerpt.split(document, min(budget, _MOST_TOKENS_PER_PART)))
    run.seen = [Span(0, len(document.text))]
    run.notes.append(f"The document was swept in {len(parts)} parts; the model saw one at a time.")

    def ask(part: Span) -> tuple[Span, Proposal]:
        def confined(reply: Reply) -> Reply:
            reply = for_tasks(reply, numbers)
            operations = tuple(replace(one, lines=document.lines.range(part)) for one in reply.operations)
            return replace(reply, operations=operations)

        return part, ask_whole(run, replace(briefing, parts=[part]).guided(prompt("sweep.md")), confined)

    finished = list(earlier)
    answers = {}
    with keeping(run, finished):
        for part, proposal in side_by_side(ask, parts, run.settings.jobs):
            answers[part] = proposal
            finished.append(proposal)
            run.report(Progress("sweeping the document", len(answers), len(parts), "steps", overall=True))
    proposals = [answers[part] for part in parts]
    verdicts = {number: _overall(number, proposals) for number in numbers}
    # A task that some part asks about waits as a whole, or the answer could not apply to every part.
    for proposal in proposals:
        ready = tuple(one for one in proposal.reply.operations if verdicts.get(one.marker or 0, _DONE).status == "done")
        if ready or not proposal.reply.operations:
            earlier.append(replace(proposal, reply=replace(proposal.reply, operations=ready)))
    closing = Reply(verdicts=verdicts)
    return united(run, [*earlier, run.consider("", closing)])


def _overall(number: int, proposals: list[Proposal]) -> Verdict:
    verdicts = [verdict for proposal in proposals if (verdict := proposal.reply.verdicts.get(number))]
    if questions := tuple(dict.fromkeys(question for verdict in verdicts for question in verdict.questions)):
        return Verdict("asked", questions[:5])
    if any(one.marker in (number, None) for proposal in proposals for one in proposal.reply.operations):
        return _DONE
    reasons = " ".join(dict.fromkeys(verdict.reply for verdict in verdicts if verdict.reply))
    return Verdict("declined", reply=reasons[:500] or "No part needed a change.")
