"""Chooses what a capable model is shown: all of it if that fits, else an excerpt, and for a sweep each part in turn."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import starmap

from docedit.assistant.conversation import Conversation
from docedit.assistant.exchange import Exchange, TooManyTasksError
from docedit.assistant.memories import inviting_proposals
from docedit.assistant.pages import Chosen, ReadRequests, View, in_batches
from docedit.assistant.relevance import MOST_SENT_WHOLE, Relevance, hint_words, passages_found
from docedit.harness import excerpt
from docedit.harness.briefing import Briefing, ShownPage, label, page_texts, quoted
from docedit.harness.reply import Reply, Verdict
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.search import literal_terms, passages, whole_lines
from docedit.harness.site_map import MapEntry, draw_map
from docedit.harness.task import Task
from docedit.job import Estimate, in_parallel
from docedit.merger.operations import MOVES, Operation
from docedit.models.base import Progress
from docedit.project.reach import Reach
from docedit.proposals.proposal import Proposal
from docedit.text.changeset import Span
from docedit.text.counting import plural
from docedit.text.regex import lazy_regex
from docedit.text.search import Term

# A sweep's replies grow with their parts, and short replies come back sooner side by side.
MOST_TOKENS_PER_PART = 8000
# The map may take this many tokens, or this share of the pages' own if that is more.
_MAP_TOKENS, _MAP_SHARE = 2500, 0.02
# Of one page among several.
_OUTLINE_TOKENS = 300
_BEST_MATCHES = 5
_MOST_QUESTIONS = 5
_LONGEST_REASON = 1000
_TEXTS = {"type": "string"}
_UNLIMITED = float("inf")
# A short cut that saves one call. In other words, or another language, the model asks for the sweep itself.
_WHOLE_DOCUMENT = lazy_regex(
    r"\b(?:everywhere|throughout|in every section|across the (?:whole |entire )?(?:document|file|spec))\b"
    r"(?! (?:in )?(?:this|the) (?:section|paragraph|table|list|chapter))",
    re.IGNORECASE,
)

# One request: what it shows, and what it says.
Batch = tuple[View, Briefing]


class CapableHarness:
    def __init__(self, conversation: Conversation, relevance: Relevance) -> None:
        self._conversation, self._pages, self._relevance = conversation, conversation.pages, relevance
        self._reach, self._outline = conversation.empty.reach, cache(excerpt.outline)
        # A page that a task refers to is shown as a page, which may be changed.
        referred = [file.name for file in conversation.context if self._reach and file.name in self._pages.paths]
        self._context = [file for file in conversation.context if file.name not in referred]
        self._named = [*referred, *self._pages.named_in("\n".join(task.authors_words for task in conversation.tasks))]
        self._map, self._size, self._budget = "", self._pages.tokens(), conversation.settings.budget
        bare = self._briefing(View(self._pages), conversation.tasks).request()
        self._budget, self._most = conversation.budgets(self._budget, bare, 0.8 if self._reach else 1)
        if self._reach:
            self._map = self._draw_map(self._reach)
        else:
            # The outline takes the rest.
            self._most -= self._budget // 4

    def estimate(self) -> Estimate:
        tasks = self._conversation.tasks
        return _estimate(self._batches(self._chosen(tasks), tasks))

    def chat_prompt(self) -> str:
        """The request as one text. A chat window gives no chance to read more."""
        conversation, view, tasks = self._conversation, View(self._pages), self._conversation.tasks
        for name, spans in self._chosen(tasks, share=1).items():
            is_bound = name not in conversation.task_files and not conversation.job.all_files
            view.add(name, spans, self._budget if is_bound else _UNLIMITED)
        conversation.showing(view, self._map)
        briefing = self._briefing(view, tasks)
        if view.is_everything:
            return briefing.request().as_text()
        whole = sum(parts is None for parts in view.parts.values())
        conversation.transcript.notes.append(
            f"Of {plural(len(self._pages.paths), 'page')}, the prompt holds {whole:,} whole, and parts of "
            f"{len(view.parts) - whole:,} that match the instruction's words. The model can change no other text. "
            "To send a page whole, name its path in the instruction; to send all, add --all-files."
            if self._reach
            else "The document is over the budget, so the prompt holds only an excerpt. For an instruction about all "
            "of it, raise --budget or use `docedit process`."
        )
        return briefing.guided(prompt("pages-once.md" if self._reach else "excerpt-once.md")).request().as_text()

    def ask(self) -> Proposal:
        conversation, finished = self._conversation, list[Proposal]()
        sweeping = [task for task in conversation.tasks if self._needs_sweep(task)]
        local = [task for task in conversation.tasks if task not in sweeping]
        results = []
        with conversation.keeping(finished):
            if local:
                batches = self._batches(self._chosen(local), local)
                results.append(first := self._ask_each(batches, local, finished, is_sweep=False))
                asked = {verdict.marker for verdict in first.reply.markers if verdict.status == "sweep"}
                sweeping = [] if first.refused else sweeping + [task for task in local if task.number in asked]
                finished[:] = results
            if sweeping:
                batches = self._batches(dict.fromkeys(self._pages.paths), sweeping, is_sweep=True)
                if self._reach:
                    conversation.job.approve_cost(_estimate(batches))
                results.append(self._ask_each(batches, sweeping, finished, is_sweep=True))
        conversation.transcript.notes += (f"Not sent: {fault}" for fault in self._pages.faults.values())
        return results[0] if len(results) == 1 else conversation.unite(results)

    # What to show

    def _needs_sweep(self, task: Task) -> bool:
        """Whether a task about one long document says so itself."""
        if self._reach or self._size <= self._budget or self._passages_found(task.file):
            return False
        is_confined = task.selection or (self._conversation.settings.scope == "section" and task.marker)
        return bool(_WHOLE_DOCUMENT.search(task.instruction)) and not task.instruction.endswith("?") and not is_confined

    def _passages_found(self, name: str) -> list[Span]:
        return passages_found(self._pages.document(name), self._conversation.job.terms, self._budget)

    def _chosen(self, tasks: Sequence[Task], share: float = 0.25) -> Chosen:
        """The passages to send unasked, the surest first. Guesses may take `share` of the budget."""
        pages, relevance, view = self._pages, self._relevance, View(self._pages)
        for name, file in self._conversation.task_files.items():
            document, found, parts = file.document, self._passages_found(name), None
            if found or (estimate_tokens(document.text) > self._budget and not relevance.is_everything):
                own = [task for task in tasks if task.file == name]
                parts = excerpt.choose_parts(document, own, self._budget * 3 // 4, found)
            view.add(name, [whole_lines(document.text, part) for part in parts] if parts and self._reach else parts)
        if not self._reach:
            return view.parts
        if relevance.again is not None:
            for name, lines in relevance.again.items():
                view.add(name, None if lines is None else starmap(pages.document(name).lines.span, lines))
            return view.parts
        for name in self._named:
            if name not in self._conversation.task_files:
                view.add(name, None)
        if relevance.is_everything or (len(pages.paths) <= MOST_SENT_WHOLE and self._size <= self._budget):
            return view.parts | dict.fromkeys(name for name in pages.paths if name not in view.parts)
        for name, hits in pages.containing(relevance.terms).items():
            view.add(name, passages(pages.document(name), hits))
        if not relevance.was_searched:
            self._add_guesses(view, tasks, min(self._budget, view.tokens + share * self._budget))
        return view.parts

    def _add_guesses(self, view: View, tasks: Sequence[Task], budget: float) -> None:
        words = "\n".join(task.authors_words for task in tasks)
        found = self._pages.containing(Term.all(literal_terms(words)))
        # A page that is merged, renamed or deleted is also described where it is linked to.
        mentions = self._pages.containing(Term.all(posixpath.basename(name) for name in self._named))
        for name, hits in (*found.items(), *mentions.items()):
            view.add_around(name, hits, budget)
        hints = hint_words(self._context)
        # Only where nothing surer says what the tasks are about do they get all the room.
        count = _BEST_MATCHES if (found or self._named or self._conversation.task_files) and not hints else None
        for name, span in self._pages.ranked(f"{words}\n{hints}")[:count]:
            view.add(name, [whole_lines(self._pages.text(name), span)], budget)

    def _draw_map(self, reach: Reach) -> str:
        names = {reach.project / name: name for name in reach.pages}
        entries = [
            MapEntry(
                names[page.path],
                page.title,
                [(heading.level, heading.title) for heading in page.headings if heading.title != page.title],
                # The names of pages out of reach are not the model's to know.
                sorted(names[path] for path in page.inbound if path in names),
            )
            for page in self._conversation.index().overview(names, self._conversation.empty.texts.buffers)
        ]
        return draw_map(entries, min(self._budget // 4, max(_MAP_TOKENS, int(self._size * _MAP_SHARE))))

    # What to say

    def _batches(self, chosen: Chosen, tasks: Sequence[Task], is_sweep: bool = False) -> list[Batch]:
        budget: float = self._budget if self._reach else _UNLIMITED
        if is_sweep and not self._reach:
            outline = self._outline(self._conversation.empty.files[0].document, self._budget // 3)
            budget = min(self._budget - estimate_tokens(outline), MOST_TOKENS_PER_PART)
        views, batches = in_batches(self._pages, chosen, budget), []
        for number, view in enumerate(views, 1):
            # A marker is dealt with beside its own text, unless it concerns every page.
            if own := [task for task in tasks if is_sweep or not task.marker or view.shows_marker(task)]:
                briefing = self._guided(self._briefing(view, own, is_sweep), view, number, len(views))
                if self._relevance.terms and not is_sweep and len(views) == 1:
                    briefing = briefing.guided(label("searched", terms=self._relevance.listed))
                batches.append((view, briefing))
        return batches

    def _guided(self, briefing: Briefing, view: View, number: int, count: int) -> Briefing:
        """With what the model must know of a request that does not show everything."""
        if view.is_everything:
            return briefing
        if self._reach and count > 1:
            return briefing.guided(prompt("pages-batch.md").format(number=number, count=count), read=_TEXTS)
        if self._reach:
            return briefing.guided(prompt("pages-excerpt.md"), "sweep", read=_TEXTS, search=_TEXTS)
        if count == 1:
            return briefing.guided(prompt("excerpt.md"), "sweep", read=_TEXTS)
        (page,) = briefing.pages
        start = page.document.span_to_clean(page.spans[0]).start
        before = sum(section.span.start < start for section in page.document.structure.sections if section.level)
        return briefing.guided(prompt("sweep.md").format(number=number, count=count, before=before))

    def _briefing(self, view: View, tasks: Sequence[Task], is_sweep: bool = False) -> Briefing:
        conversation, empty = self._conversation, self._conversation.empty
        briefing = Briefing(
            tasks=tasks,
            documents={name: file.document for name, file in conversation.task_files.items()},
            pages=self._with_outlines(view.shown(), is_sweep),
            places=self._reach.places if self._reach else None,
            site_map=self._map,
            context=self._context,
            guides=conversation.guides,
            example=conversation.example,
            memories=conversation.transcript.memories,
            outline_label="headings" if is_sweep and not self._reach else "outline",
        )
        if given := [file.name for file in empty.files[1 : empty.task_files] if not file.markers]:
            briefing = briefing.guided(label("given", names=", ".join(map(quoted, given))))
        if any(page.document.marks for page in briefing.pages):
            briefing = briefing.guided(label("open_suggestions"))
        if conversation.settings.suggest:
            briefing = briefing.guided(label("suggesting"))
        if any(file.rules.scope is not None and not file.rules.selection for file in empty.files):
            briefing = briefing.guided(label("pages_scope" if self._reach else "scope"))
        # Nobody reads the proposals in a chat window's reply.
        return inviting_proposals(briefing) if conversation.model and conversation.settings.memory else briefing

    def _with_outlines(self, pages: Sequence[ShownPage], is_sweep: bool = False) -> list[ShownPage]:
        tokens = _OUTLINE_TOKENS if self._reach else self._budget // (3 if is_sweep else 4)
        return [page._replace(outline=self._outline(page.document, tokens)) if page.parts else page for page in pages]

    # Asking

    def _ask_each(
        self, batches: Sequence[Batch], tasks: Sequence[Task], finished: list[Proposal], is_sweep: bool
    ) -> Proposal:
        conversation, job = self._conversation, self._conversation.job
        if len(batches) == 1:
            return self._ask(*batches[0], is_alone=True)

        def ask_batch(index: int) -> tuple[int, Proposal]:
            return index, self._ask(*batches[index], is_alone=False)

        if self._reach:
            unit, doing, note = "Pages", "batches of pages", "The pages were sent in {} batches, each on its own."
        else:
            unit, doing = "Lines", "sweeping the document"
            note = "The document was swept in {} parts; the model saw one at a time."
        conversation.transcript.notes.append(note.format(len(batches)))
        places, results = [self._place(briefing) for _, briefing in batches], {}
        for index, proposal in in_parallel(
            ask_batch, range(len(batches)), conversation.settings.jobs, job.cancel_token
        ):
            results[index] = proposal
            finished.append(proposal)
            job.report(Progress(doing, len(results), len(batches), "steps", overall=True))
        parts = [results[index] for index in range(len(batches))]
        replies = [(place, part.reply) for place, part in zip(places, parts, strict=True)]
        shared = (task for task in tasks if is_sweep or not task.marker)
        return conversation.unite(parts, [_overall_verdict(task.number, replies, unit) for task in shared])

    def _place(self, briefing: Briefing) -> str:
        first, last = briefing.pages[0], briefing.pages[-1]
        if self._reach:
            return " to ".join(dict.fromkeys((first.name, last.name)))
        return "{}–{}".format(*first.document.lines.range(Span(first.spans[0].start, first.spans[-1].end)))

    def _ask(self, view: View, briefing: Briefing, is_alone: bool) -> Proposal:
        """If the reply for several tasks runs into the output limit, they are asked for in halves."""
        conversation, tasks = self._conversation, briefing.tasks
        empty = conversation.showing(view, self._map)
        is_plain = not self._reach and view.is_everything and len(tasks) == len(empty.tasks)

        def show(new: Sequence[ShownPage], known: Chosen) -> list[str]:
            nonlocal empty
            empty = conversation.showing(view, self._map)
            pages = (page if page.name in known else self._with_outlines([page])[0] for page in new)
            return list(page_texts(pages))

        def merge(reply: Reply) -> Proposal:
            if not is_plain:
                operations = (self._held_to_part(operation, empty, is_alone) for operation in reply.operations)
                reply = reply.copy_with(operations=tuple(operations)).confined_to(tasks)
            return empty.with_reply(reply)

        may_read = self._reach or "read" in briefing.lists
        exchange = Exchange(conversation, briefing, merge, ReadRequests(view, self._most, show) if may_read else None)
        with suppress(TooManyTasksError), conversation.keeping(exchange.finished):
            return exchange.run()
        halves: list[Proposal] = []
        if view.parts != {page.name: page.parts for page in briefing.pages}:
            briefing = replace(briefing, pages=self._with_outlines(view.shown()))
        with conversation.keeping(halves):
            for half in (tasks[: len(tasks) // 2], tasks[len(tasks) // 2 :]):
                halves.append(self._ask(view, replace(briefing, tasks=half), is_alone))
        return conversation.unite(halves)

    def _held_to_part(self, operation: Operation, empty: Proposal, is_alone: bool) -> Operation:
        """What occurs once in the part that the model saw is not made ambiguous by those that it did not."""
        name = posixpath.normpath(operation.file or empty.files[0].name)
        ranges = (empty.shown or {}).get(name) or ()
        is_free = is_alone
        if self._reach:
            # A `replace_all` counts the places that it was not shown, unless other batches see to those.
            is_free = operation.op in MOVES or (is_alone and operation.op == "replace_all")
        return operation.copy_with(lines=ranges[0]) if len(ranges) == 1 and not is_free else operation


def _estimate(batches: Sequence[Batch]) -> Estimate:
    return Estimate(len(batches), sum(estimate_tokens(briefing.request().as_text()) for _, briefing in batches))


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
