"""Documents beyond the budget: an excerpt for local tasks, and a sweep for those about the whole."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from docedit.engine.ask.loop import Conversation, ask, confine
from docedit.engine.file_proposal import FileProposal
from docedit.engine.job import in_parallel
from docedit.harness import excerpt
from docedit.harness.briefing import Briefing, label
from docedit.harness.reply import Reply, Verdict
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.search import Term, passages
from docedit.harness.task import Task
from docedit.markdown.document import Document
from docedit.models.base import Progress
from docedit.text.changeset import Span
from docedit.text.regex import lazy_regex

MOST_READS = 3
# A sweep's replies grow with their parts, and short replies come back sooner side by side.
MOST_TOKENS_PER_PART = 8000
_MOST_QUESTIONS = 5
_LONGEST_REASON = 1000
# A short cut that saves one call. In other words, or another language, the model asks for the sweep itself.
_WHOLE_DOCUMENT = lazy_regex(
    r"\b(?:everywhere|throughout|in every section|across the (?:whole |entire )?(?:document|file|spec))\b"
    r"(?! (?:in )?(?:this|the) (?:section|paragraph|table|list|chapter))",
    re.IGNORECASE,
)


def ask_in_parts(
    conversation: Conversation[FileProposal], briefing: Briefing, budget: int, found: Sequence[Span] = ()
) -> FileProposal:
    """`found` are the passages that a search says the tasks concern."""
    sweeping = [task for task in briefing.tasks if not found and _is_about_the_whole(conversation, task)]
    local = [task for task in briefing.tasks if task not in sweeping]
    earlier = []
    if local:
        file = _ask_with_excerpt(conversation, replace(briefing, tasks=local), budget, found)
        asked = {verdict.marker for verdict in file.reply.markers if verdict.status == "sweep"}
        sweeping += [task for task in local if task.number in asked]
        if not sweeping or file.refused:
            return file
        earlier.append(file)
    return _sweep(conversation, replace(briefing, tasks=sweeping), budget, earlier)


def passages_found(document: Document, terms: Sequence[Term], budget: int) -> list[Span]:
    """Those around the terms, if they can stand in for the document. A marker may be about any part of it."""
    hits = [Span(*hit.span()) for term in terms for hit in term.pattern.finditer(document.text)]
    found = (passages(document, hits) if hits and not document.markers else None) or []
    return found if sum(estimate_tokens(span.of(document.text)) for span in found) <= budget // 2 else []


def with_excerpt(
    conversation: Conversation[FileProposal],
    briefing: Briefing,
    budget: int,
    headings: list[str],
    found: Sequence[Span] = (),
) -> Briefing:
    """The briefing with only some parts of the document. From now on, a reply is held to those."""
    parts, unread = excerpt.choose_parts(briefing.document, briefing.tasks, headings, budget * 3 // 4, found)
    conversation.blank = conversation.blank.with_seen(parts)
    briefing = replace(briefing, parts=parts, outline=excerpt.outline(briefing.document, budget // 4))
    return briefing.guided(label("unread", headings=", ".join(unread))) if unread else briefing


def _is_about_the_whole(conversation: Conversation[FileProposal], task: Task) -> bool:
    confined = task.selection or (conversation.settings.scope == "section" and task.marker)
    return bool(_WHOLE_DOCUMENT.search(task.instruction)) and not task.instruction.endswith("?") and not confined


def _ask_with_excerpt(
    conversation: Conversation[FileProposal], briefing: Briefing, budget: int, found: Sequence[Span]
) -> FileProposal:
    headings: list[str] = []
    for _ in range(1 + MOST_READS):
        shown = with_excerpt(conversation, briefing, budget, headings, found)
        shown = shown.guided(prompt("excerpt.md"), "sweep", read={"type": "string"})
        file = ask(conversation, shown, partial(confine, briefing.tasks, lambda reply: reply))
        if not file.reply.read or file.reply.operations:
            return file
        headings = list(dict.fromkeys([*file.reply.read, *headings]))
    advice = "raise --budget, or name the sections in the instruction"
    return conversation.blank.with_bad_reply(f"the model kept asking to read more; {advice}", "unseen")


def _sweep(
    conversation: Conversation[FileProposal], briefing: Briefing, budget: int, earlier: list[FileProposal]
) -> FileProposal:
    document, job = briefing.document, conversation.job
    outline = excerpt.outline(document, budget // 3)
    parts = list(excerpt.split(document, min(budget - estimate_tokens(outline), MOST_TOKENS_PER_PART)))
    headings = [
        document.span_from_clean(section.span).start for section in document.structure.sections if section.level
    ]
    briefing = replace(briefing, outline=outline, outline_label="headings")
    # Between them the parts show everything. Each change is held to the lines of its own part.
    conversation.blank = conversation.blank.with_seen([Span(0, len(document.text))])
    conversation.transcript.notes.append(f"The document was swept in {len(parts)} parts; the model saw one at a time.")

    def ask_part(part: Span) -> tuple[tuple[int, int], FileProposal]:
        lines = document.lines.range(part)

        def hold_to_lines(reply: Reply) -> Reply:
            return reply.copy_with(operations=tuple(change.copy_with(lines=lines) for change in reply.operations))

        before = sum(start < part.start for start in headings)
        guidance = prompt("sweep.md").format(number=parts.index(part) + 1, count=len(parts), before=before)
        shown = replace(briefing, parts=[part]).guided(guidance)
        return lines, ask(conversation, shown, partial(confine, briefing.tasks, hold_to_lines))

    finished = list(earlier)
    results = []
    with conversation.keeping(finished):
        for lines, file in in_parallel(ask_part, parts, conversation.settings.jobs, job.cancel_token):
            results.append((lines, file))
            finished.append(file)
            job.report(Progress("sweeping the document", len(results), len(parts), "steps", overall=True))
    results.sort(key=lambda result: result[0])
    replies = [(f"{first}–{last}", file.reply) for (first, last), file in results]
    verdicts = [overall_verdict(task.number, replies, "Lines") for task in briefing.tasks]
    return conversation.unite_parts([file for _, file in results], verdicts, earlier)


def overall_verdict(number: int, replies: Sequence[tuple[str, Reply]], unit: str) -> Verdict:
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
