"""Gets one reply about several pages: in one request if they fit, and otherwise in batches."""

import posixpath
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from docedit.checks.losses import citable
from docedit.engine import memory
from docedit.engine.ask.long_documents import MOST_READS, overall_verdict
from docedit.engine.ask.loop import Conversation, ask, confine
from docedit.engine.ask.pages import Pages, View, in_batches
from docedit.engine.ask.relevance import MOST_SENT_WHOLE, Relevance, hint_words
from docedit.engine.file_proposal import FileProposal
from docedit.engine.job import Estimate, in_parallel
from docedit.engine.multifile.pages import Lines
from docedit.engine.multifile.proposal import MultiFileProposal
from docedit.errors import DoceditError
from docedit.harness import excerpt
from docedit.harness.briefing import label, quoted
from docedit.harness.pages import MapEntry, PagesBriefing, draw_map
from docedit.harness.reply import Reply
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.search import Term, literal_terms, passages, whole_lines
from docedit.harness.task import Task
from docedit.history.edits import FileEdit
from docedit.merger.operations import MOVES, Operation
from docedit.merger.rules import Rules
from docedit.models.base import Progress
from docedit.project.index import LinkIndex
from docedit.text.changeset import Span
from docedit.text.counting import plural

_LEAST_BUDGET = 200
# The map may take this many tokens, or this share of the pages' own if that is more.
_MAP_TOKENS, _MAP_SHARE = 2500, 0.02
_BEST_MATCHES = 5
_TEXTS = {"type": "string"}


class PagesConversation:
    """Chooses what each request shows, and keeps `conversation.blank` informed of all that has been shown."""

    def __init__(
        self, conversation: Conversation[MultiFileProposal], pages: Pages, index: LinkIndex, relevance: Relevance
    ) -> None:
        self._conversation, self._pages, self._relevance = conversation, pages, relevance
        blank, settings = conversation.blank, conversation.settings
        homes = [file for file in blank.files[: blank.homes] if not file.edit.path.is_dir()]
        self._homes = {file.rules.name: file.document for file in homes}
        pages.documents |= self._homes
        # A page that a task refers to is shown as a page, which may be changed.
        self._context = [file for file in conversation.context if file.name not in pages.paths]
        referred = [file.name for file in conversation.context if file.name in pages.paths]
        self._named = [*referred, *pages.named_in("\n".join(task.authors_words for task in conversation.tasks))]
        self._size = pages.tokens()
        # The budget is for what is sent unasked. What the model asks to read may bring that up to `most`.
        self._budget, self._most = max(settings.budget, _LEAST_BUDGET), 2 * max(settings.budget, _LEAST_BUDGET)
        self._map = ""
        if conversation.model and (window := conversation.model.window(conversation.job.report)):
            self._fit_into(window)
        map_budget = min(self._budget // 4, max(_MAP_TOKENS, int(self._size * _MAP_SHARE)))
        self._map = draw_map(_map_entries(blank, index), map_budget)
        self._showing = threading.Lock()

    def estimate(self) -> Estimate:
        tasks = self._conversation.tasks
        return _estimate(list(self._batches(self._chosen(tasks), tasks)))

    def chat_prompt(self) -> str:
        conversation, view = self._conversation, View(self._pages)
        budget = float("inf") if conversation.job.all_files else self._budget
        tasks = conversation.tasks
        for name, spans in self._chosen(tasks, share=1).items():
            view.add(name, spans, float("inf") if name in self._homes else budget)
        conversation.blank = self._showing_view(view).copy_with(shown=_lines(view))
        briefing = self._briefing(view, tasks)
        if not view.is_everything:
            briefing = briefing.guided(prompt("pages-once.md"))
            whole = sum(parts is None for parts in view.parts.values())
            conversation.transcript.notes.append(
                f"Of {plural(len(self._pages.paths), 'page')}, the prompt holds {whole:,} whole, and parts of "
                f"{len(view.parts) - whole:,} that match the instruction's words. The model can change no other text. "
                "To send a page whole, name its path in the instruction; to send all, add --all-files."
            )
        return briefing.request().as_text()

    def ask(self) -> MultiFileProposal:
        conversation, tasks = self._conversation, self._conversation.tasks
        finished: list[MultiFileProposal] = []
        with conversation.keeping(finished):
            proposal = self._ask_in_batches(self._chosen(tasks), tasks, finished)
            asked = {verdict.marker for verdict in proposal.reply.markers if verdict.status == "sweep"}
            sweeping = [task for task in tasks if task.number in asked]
            if sweeping and not proposal.refused:
                finished[:] = [proposal]
                everything: dict[str, list[Span] | None] = dict.fromkeys(self._pages.paths)
                swept = self._ask_in_batches(everything, sweeping, finished, is_sweep=True)
                proposal = conversation.unite([proposal, swept])
        conversation.transcript.notes += (f"Not sent: {fault}" for fault in self._pages.faults.values())
        return proposal

    def _fit_into(self, window: int) -> None:
        bare = self._briefing(View(self._pages), self._conversation.tasks).request().as_text()
        room = (window * 3 // 4 - estimate_tokens(bare)) * 4 // 5
        if room < _LEAST_BUDGET:
            raise DoceditError(
                f"The model's window of {window:,} tokens leaves no room for the pages beside the instructions and "
                "context files. Send less context, or name a model with a larger window."
            )
        self._budget, self._most = min(self._budget, room), min(self._most, room)

    def _chosen(self, tasks: Sequence[Task], share: float = 0.25) -> dict[str, list[Span] | None]:
        """The passages to send unasked, the surest first. Guesses may take `share` of the budget."""
        pages, relevance = self._pages, self._relevance
        view, unlimited = View(pages), float("inf")
        for name, document in self._homes.items():
            own = [task for task in tasks if task.file == name]
            is_long = estimate_tokens(document.text) > self._budget and not relevance.is_everything
            parts = excerpt.choose_parts(document, own, [], self._budget * 3 // 4)[0] if is_long else None
            view.add(name, parts and [whole_lines(document.text, part) for part in parts], unlimited)
        if relevance.again is not None:
            for name, lines in relevance.again.items():
                spans = None if lines is None else [pages.document(name).lines.span(*one) for one in lines]
                view.add(name, spans, unlimited)
            return view.parts
        for name in self._named:
            if name not in self._homes:
                view.add(name, None, unlimited)
        is_small = len(pages.paths) <= MOST_SENT_WHOLE and self._size <= self._budget
        if relevance.is_everything or is_small:
            return view.parts | dict.fromkeys(name for name in pages.paths if name not in view.parts)
        for name, hits in pages.containing(relevance.terms).items():
            view.add(name, passages(pages.document(name), hits), unlimited)
        if not relevance.was_searched:
            self._add_guesses(view, tasks, min(self._budget, view.tokens + share * self._budget))
        return view.parts

    def _add_guesses(self, view: View, tasks: Sequence[Task], budget: float) -> None:
        words = "\n".join(task.authors_words for task in tasks)
        found = self._pages.containing(Term.all(literal_terms(words)))
        for name, hits in found.items():
            view.add_around(name, hits, budget)
        # A page that is merged, renamed or deleted is also described where it is linked to.
        mentions = Term.all(posixpath.basename(name) for name in self._named)
        for name, hits in self._pages.containing(mentions).items():
            view.add_around(name, hits, budget)
        hints = hint_words(self._context)
        # Only where nothing surer says what the tasks are about do they get all the room.
        count = _BEST_MATCHES if found or self._named or self._homes else None
        for name, span in self._pages.ranked(f"{words}\n{hints}")[: None if hints else count]:
            view.add(name, [whole_lines(self._pages.text(name), span)], budget)

    def _batches(
        self, chosen: dict[str, list[Span] | None], tasks: Sequence[Task], is_sweep: bool = False
    ) -> Iterator[tuple[View, PagesBriefing]]:
        views = in_batches(self._pages, chosen, self._budget)
        for number, view in enumerate(views, 1):
            # A marker is dealt with beside its own text, unless it concerns every page.
            own = [task for task in tasks if is_sweep or not task.marker or view.shows(task.file, _start_of(task))]
            briefing = self._briefing(view, own)
            if len(views) > 1:
                batch = prompt("pages-batch.md").format(number=number, count=len(views))
                briefing = briefing.guided(batch, read=_TEXTS)
            elif not view.is_everything:
                briefing = briefing.guided(prompt("pages-excerpt.md"), "sweep", read=_TEXTS, search=_TEXTS)
            if self._relevance.terms and not is_sweep and len(views) == 1:
                briefing = briefing.guided(label("searched", terms=self._relevance.listed))
            if own:
                yield view, memory.inviting_proposals(briefing, self._conversation.settings)

    def _briefing(self, view: View, tasks: Sequence[Task]) -> PagesBriefing:
        blank, transcript = self._conversation.blank, self._conversation.transcript
        briefing = PagesBriefing(
            blank.reach.places,
            self._map,
            view.shown(),
            self._homes,
            tasks=tasks,
            context=self._context,
            memories=transcript.memories,
        )
        if given := [file.rules.name for file in blank.files[1 : blank.homes] if not file.markers]:
            briefing = briefing.guided(label("given", names=", ".join(map(quoted, given))))
        documents = (page.document for page in briefing.pages)
        briefing = briefing.about_suggestions(documents, self._conversation.settings.suggest)
        is_scoped = any(file.rules.scope is not None for file in blank.files)
        return briefing.guided(label("pages_scope")) if is_scoped else briefing

    def _ask_in_batches(
        self,
        chosen: dict[str, list[Span] | None],
        tasks: Sequence[Task],
        finished: list[MultiFileProposal],
        is_sweep: bool = False,
    ) -> MultiFileProposal:
        conversation, job = self._conversation, self._conversation.job
        batches = list(self._batches(chosen, tasks, is_sweep))
        if is_sweep:
            job.approve_cost(_estimate(batches))
        if len(batches) == 1:
            return self._ask_batch(*batches[0], is_alone=True)

        def ask_batch(index: int) -> tuple[int, MultiFileProposal]:
            return index, self._ask_batch(*batches[index], is_alone=False)

        results, jobs = {}, conversation.settings.jobs
        for index, proposal in in_parallel(ask_batch, range(len(batches)), jobs, job.cancel_token):
            results[index] = proposal
            finished.append(proposal)
            job.report(Progress("batches of pages", len(results), len(batches), "steps", overall=True))
        replies = [(_span_of_names(batches[index][0]), results[index].reply) for index in sorted(results)]
        shared = (task for task in tasks if is_sweep or not task.marker)
        verdicts = [overall_verdict(task.number, replies, "Pages") for task in shared]
        conversation.transcript.notes.append(f"The pages were sent in {len(batches)} batches, each on its own.")
        return conversation.unite_parts([results[index] for index in sorted(results)], verdicts)

    def _ask_batch(self, view: View, first: PagesBriefing, is_alone: bool) -> MultiFileProposal:
        briefing = first
        for _ in range(1 + MOST_READS):
            conversation = self._conversation.about(self._showing_view(view))
            adjust = partial(confine, briefing.tasks, partial(_held_to_parts, conversation.blank, is_alone))
            proposal = ask(conversation, briefing, adjust)
            reply = proposal.reply
            if reply.operations or not (reply.read or reply.search):
                return proposal
            missed = view.add_wishes(reply.read, reply.search, self._most)
            briefing = replace(first, pages=view.shown())
            if missed:
                briefing = briefing.guided(label("unread", headings=", ".join(missed)))
        advice = "raise --budget, or name the pages in the instruction"
        return self._conversation.blank.with_bad_reply(f"the model kept asking to read more; {advice}", "unseen")

    def _showing_view(self, view: View) -> MultiFileProposal:
        """The blank for a reply to this view. The run's own blank comes to hold all that any view showed."""
        conversation, lines = self._conversation, _lines(view)
        files = [
            FileProposal(
                edit=FileEdit.of(self._pages.paths[name], document.source.raw),
                document=document,
                in_code=document.in_code,
                rules=Rules(name=name),
            )
            for name, document, _ in view.shown()
        ]
        texts = (part.of(page.document.text) for page in view.shown() for part in page.spans)
        facts = citable("\n".join((self._map, *texts)))
        with self._showing:
            blank = conversation.blank.citing(facts)
            seen = dict(blank.shown or {})
            for name, ranges in lines.items():
                earlier = seen.get(name, ())
                seen[name] = None if ranges is None or earlier is None else tuple(sorted({*earlier, *ranges}))
            conversation.blank = blank.showing(seen, files)
            sent = conversation.transcript.sent
            sent[:] = dict.fromkeys([*sent, *(name for name in lines if name not in self._homes)])
        return blank.copy_with(files=blank.files[: blank.homes]).showing(lines, files)


def _map_entries(blank: MultiFileProposal, index: LinkIndex) -> list[MapEntry]:
    reach = blank.reach
    names = {reach.project / name: name for name in reach.pages}
    return [
        MapEntry(
            names[page.path],
            page.title,
            [(heading.level, heading.title) for heading in page.headings if heading.title != page.title],
            # The names of pages out of reach are not the model's to know.
            sorted(names[path] for path in page.inbound if path in names),
        )
        for page in index.overview(names, blank.texts.buffers)
    ]


def _estimate(batches: Sequence[tuple[View, PagesBriefing]]) -> Estimate:
    return Estimate(len(batches), sum(estimate_tokens(briefing.request().as_text()) for _, briefing in batches))


def _lines(view: View) -> dict[str, Lines]:
    return {name: tuple(map(page.lines.range, parts)) if parts else None for name, page, parts in view.shown()}


def _start_of(task: Task) -> Span:
    assert task.marker
    return Span(task.marker.span.start, task.marker.span.start + 1)


def _span_of_names(view: View) -> str:
    names = list(view.parts)
    return " to ".join(dict.fromkeys((names[0], names[-1])))


def _held_to_parts(blank: MultiFileProposal, is_alone: bool, reply: Reply) -> Reply:
    """What occurs once in the parts that the model saw is not made ambiguous by those that it did not."""

    def held(operation: Operation) -> Operation:
        name = posixpath.normpath(operation.file or blank.files[0].rules.name)
        ranges = (blank.shown or {}).get(name) or ()
        # A `replace_all` counts the places that it was not shown, unless other batches see to those.
        is_free = operation.op in MOVES or (is_alone and operation.op == "replace_all")
        return operation.copy_with(lines=ranges[0]) if len(ranges) == 1 and not is_free else operation

    return reply.copy_with(operations=tuple(map(held, reply.operations)))
