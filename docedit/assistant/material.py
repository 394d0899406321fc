"""What a capable model is shown.

Of one document: all of it if that fits, else an excerpt, and for a sweep each part in turn. Of the pages in a reach: a
map of them all, and the text of those that the tasks concern, in batches if it does not fit.
"""

import math
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice, starmap
from typing import TYPE_CHECKING, NamedTuple

from docedit.assistant.context import inviting_proposals
from docedit.assistant.conversation import Conversation
from docedit.assistant.pages import Chosen, View, in_batches, passage_texts
from docedit.assistant.relevance import MOST_SENT_WHOLE, Relevance, literal_terms, passages_found
from docedit.checks.generated import generated_in
from docedit.harness.briefing import Briefing, ShownPage, delimited, label, quoted
from docedit.harness.excerpt import choose_parts, outline, whole_lines
from docedit.harness.request import estimate_tokens, prompt
from docedit.harness.schema import TEXT
from docedit.harness.site_map import MapEntry, draw_map
from docedit.harness.task import Task
from docedit.job import Estimate
from docedit.project.folder import real_path
from docedit.project.reach import Reach
from docedit.project.view import view_from
from docedit.text.changeset import Span
from docedit.text.counting import plural
from docedit.text.regex import lazy_regex
from docedit.text.search import Term

if TYPE_CHECKING:
    from docedit.assistant.source import SourceView

# A sweep's replies grow with their parts, and short replies come back sooner side by side.
MOST_TOKENS_PER_PART = 8000
# Of the budget, for the source code that is sent unasked.
SOURCE_SHARE = 0.25
_MAP_TOKENS = 2500
# Of one page among several.
_OUTLINE_TOKENS = 300
_BEST_MATCHES = 5
# In characters, on each side of a marker. Source code is sought by the words in them.
_AROUND_MARKER = 600
_MOST_SUBJECTS = 10
# A short cut that saves one call. In other words, or another language, the model asks for the sweep itself.
_WHOLE_DOCUMENT = lazy_regex(
    r"\b(?:everywhere|throughout|in every section|across the (?:whole |entire )?(?:document|file|spec))\b"
    r"(?! (?:in )?(?:this|the) (?:section|paragraph|table|list|chapter))",
    re.IGNORECASE,
)


class Batch(NamedTuple):
    """One request: what it shows, and what it says."""

    view: View
    briefing: Briefing
    source: "SourceView | None" = None


def estimate_of(batches: Sequence[Batch]) -> Estimate:
    return Estimate(len(batches), sum(estimate_tokens(batch.briefing.request().as_text()) for batch in batches))


class Material:
    # The map may take this share of the pages' own tokens, if that is more than the usual number.
    map_share = 0.02

    def __init__(self, conversation: Conversation, relevance: Relevance) -> None:
        self.conversation, self.pages, self.reach = conversation, conversation.pages, conversation.empty.reach
        self._relevance, self._size, self._outline = relevance, self.pages.tokens(), cache(outline)
        # A page that a task refers to is shown as a page, which may be changed.
        self._referred = [file.name for file in conversation.context if self.reach and file.name in self.pages.paths]
        since = conversation.job.since
        # A new page's diff would only repeat it.
        self._changes = [hunk for hunk in conversation.page_changes(since) if hunk.text("- ")] if since else []
        self.site_map, self.budget = "", conversation.settings.budget
        bare = self.briefing(View(self.pages), conversation.tasks).request()
        # Of a model's window, for the pages' text.
        share = 0.8 if self.reach else 1
        # The tokens that are sent unasked, and at most once the model asks for more. Source code gets as many.
        self.budget, self.most = conversation.budgets(self.budget, bare, share / 3 if conversation.source else share)
        if self.reach:
            self.site_map = self._draw_map(self.reach)
        else:
            self.most -= self._outline_tokens(is_sweep=False)

    # Choosing the text

    def needs_sweep(self, task: Task) -> bool:
        """Whether a task says by itself that each part of the one document must be edited in turn."""
        if self.reach or self._size <= self.budget or self._passages_found(task.file):
            return False
        is_confined = task.selection or (self.conversation.settings.scope == "section" and task.marker)
        return bool(_WHOLE_DOCUMENT.search(task.instruction)) and not task.instruction.endswith("?") and not is_confined

    def chosen(self, tasks: Sequence[Task], share: float = 0.25) -> Chosen:
        """The passages to send unasked, the surest first. Guesses may take `share` of the budget."""
        own = {name: self._task_parts(name, tasks) for name in self.conversation.task_files}
        if not self.reach:
            return own
        pages, relevance, view = self.pages, self._relevance, View(self.pages)
        for name, parts in own.items():
            view.add(name, parts and [whole_lines(pages.text(name), part) for part in parts])
        if relevance.again is not None:
            for name, lines in relevance.again.items():
                view.add(name, None if lines is None else starmap(pages.document(name).lines.span, lines))
            return view.parts
        for name in self._named:
            if name not in own:
                view.add(name, None)
        if relevance.is_everything or (len(pages.paths) <= MOST_SENT_WHOLE and self._size <= self.budget):
            return view.parts | dict.fromkeys(name for name in pages.paths if name not in view.parts)
        for name, hits in pages.containing(relevance.terms).items():
            view.add_around(name, hits)
        if not relevance.was_searched:
            self._add_guesses(view, tasks, min(self.budget, view.tokens + share * self.budget))
        return view.parts

    @cached_property
    def _named(self) -> list[str]:
        words = "\n".join(task.authors_words for task in self.conversation.tasks)
        return [*self._referred, *self.pages.named_in(words)]

    def _passages_found(self, name: str) -> list[Span]:
        return passages_found(self.pages.document(name), self.conversation.job.terms, self.budget)

    def _task_parts(self, name: str, tasks: Sequence[Task]) -> list[Span] | None:
        """What to show of a file that has tasks."""
        document, found = self.pages.document(name), self._passages_found(name)
        if not found and (estimate_tokens(document.text) <= self.budget or self._relevance.is_everything):
            return None
        own = [task for task in tasks if task.file == name]
        return choose_parts(document, own, self.budget * 3 // 4, found)

    def _add_guesses(self, view: View, tasks: Sequence[Task], budget: float) -> None:
        words = "\n".join(task.authors_words for task in tasks)
        found = self.pages.containing(Term.all(literal_terms(words)))
        # A page that is merged, renamed or deleted is also described where it is linked to.
        mentions = self.pages.containing(Term.all(posixpath.basename(name) for name in self._named))
        for name, hits in (*found.items(), *mentions.items()):
            view.add_around(name, hits, budget)
        if hunks := self.conversation.hunks:
            from docedit.assistant.drift import STALE_SHARE, add_stale_passages

            add_stale_passages(view, hunks, max(budget, self.budget * STALE_SHARE))
        # Only where nothing surer says what the tasks are about do they get all the room.
        count = _BEST_MATCHES if found or hunks or self._named or self.conversation.task_files else None
        for name, span in self.pages.ranked(words)[:count]:
            view.add_lines(name, span, budget)

    # Putting it into requests

    def batches(self, chosen: Chosen, tasks: Sequence[Task], is_sweep: bool = False) -> list[Batch]:
        views, batches = in_batches(self.pages, chosen, self._batch_tokens(is_sweep)), []
        for number, view in enumerate(views, 1):
            # A marker is dealt with beside its own text, unless it concerns every page.
            if own := [
                task for task in tasks if is_sweep or not task.marker or view.shows(task.file, task.marker.span.start)
            ]:
                briefing = self.briefing(view, own, is_sweep)
                briefing = briefing if view.is_everything else self._as_part(briefing, number, len(views))
                if self._relevance.terms and not is_sweep and len(views) == 1:
                    briefing = briefing.guided(label("searched", terms=self._relevance.listed))
                batches.append(Batch(view, briefing))
        return self.with_source(batches, int(self.budget * SOURCE_SHARE))

    def for_chat(self) -> Batch:
        """A chat window takes one request, and gives no chance to read more."""
        conversation, view, notes = self.conversation, View(self.pages), self.conversation.transcript.notes
        for name, spans in self.chosen(conversation.tasks, share=1).items():
            is_bound = name not in conversation.task_files and not conversation.job.all_files
            view.add(name, spans, self.budget if is_bound else math.inf)
        briefing = self.briefing(view, conversation.tasks)
        if not view.is_everything and self.reach:
            briefing, whole = briefing.guided(prompt("pages-once.md")), [*view.parts.values()].count(None)
            notes.append(
                f"Of {plural(len(self.pages.paths), 'page')}, the prompt holds {whole:,} whole, and parts of "
                f"{len(view.parts) - whole:,} that match the instruction's words. The model can change no other text. "
                "To send a page whole, name its path in the instruction; to send all, add --all-files."
            )
        elif not view.is_everything:
            briefing = briefing.guided(prompt("excerpt-once.md"))
            notes.append(
                "The document is over the budget, so the prompt holds only an excerpt. For an instruction about all "
                "of it, raise --budget or use `docedit process`."
            )
        return self.with_source([Batch(view, briefing)], self.budget // 2)[0]

    def briefing(self, view: View, tasks: Sequence[Task], is_sweep: bool = False) -> Briefing:
        conversation, settings, shown = self.conversation, self.conversation.settings, view.shown()
        laid_out, generated = set(), {}
        for name, document, *_ in shown:
            path = real_path(self.pages.paths[name])
            style = conversation.layout_rules.style_of(path) if settings.layout else None
            if style and style.wrap != "keep":
                laid_out.add(name)
            if not conversation.job.force:
                generated[name] = generated_in(document, view_from(path))
        briefing = Briefing(
            tasks=tasks,
            documents={name: file.document for name, file in conversation.task_files.items()},
            pages=self.with_outlines(shown, is_sweep),
            outline_label="headings" if is_sweep and not self.reach else "outline",
            places=self.reach.places if self.reach else None,
            site_map=self.site_map,
            context=[file for file in conversation.context if file.name not in self._referred],
            guides=conversation.guides,
            terms=settings.terms,
            laid_out=laid_out,
            generated=generated,
            example=conversation.example,
            memories=conversation.transcript.memories,
            guidance=list(self._guidance(view)),
        )
        # Nobody reads the proposals in a chat window's reply.
        return inviting_proposals(briefing) if conversation.model and settings.memory else briefing

    def _guidance(self, view: View) -> Iterator[str]:
        empty = self.conversation.empty
        if given := [quoted(file.name) for file in empty.files[1 : empty.task_files] if not file.markers]:
            yield label("given", names=", ".join(given))
        if any(page.document.marks for page in view.shown()):
            yield label("open_suggestions")
        if changes := [hunk for hunk in self._changes if hunk.name in view.parts]:
            from docedit.assistant.drift import DIFF_SHARE, trimmed

            yield delimited(label("pages_diff"), trimmed(changes, view, int(self.budget * DIFF_SHARE))[1])
        if self.conversation.settings.suggest:
            yield label("suggesting")
        if any(file.rules.scope is not None and not file.rules.selection for file in empty.files):
            yield label("pages_scope" if self.reach else "scope")

    def _as_part(self, briefing: Briefing, number: int, count: int) -> Briefing:
        """With what the model must know of a request that does not show everything."""
        if self.reach and count > 1:
            return briefing.guided(prompt("pages-batch.md").format(number=number, count=count), read=TEXT)
        if self.reach:
            return briefing.guided(prompt("pages-excerpt.md"), "sweep", read=TEXT, search=TEXT)
        if count == 1:
            return briefing.guided(prompt("excerpt.md"), "sweep", read=TEXT)
        (page,) = briefing.pages
        start = page.document.span_to_clean(page.spans[0]).start
        before = sum(section.span.start < start for section in page.document.structure.sections if section.level)
        return briefing.guided(prompt("sweep.md").format(number=number, count=count, before=before))

    def _batch_tokens(self, is_sweep: bool) -> float:
        if self.reach:
            return self.budget
        if not is_sweep:
            return math.inf
        headings = self._outline(self.conversation.empty.files[0].document, self._outline_tokens(is_sweep))
        return min(self.budget - estimate_tokens(headings), MOST_TOKENS_PER_PART)

    def _outline_tokens(self, is_sweep: bool) -> int:
        return _OUTLINE_TOKENS if self.reach else self.budget // (3 if is_sweep else 4)

    def with_outlines(self, pages: Sequence[ShownPage], is_sweep: bool = False) -> list[ShownPage]:
        tokens = self._outline_tokens(is_sweep)
        return [page._replace(outline=self._outline(page.document, tokens)) if page.parts else page for page in pages]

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
            for page in self.conversation.index().overview(names, self.conversation.empty.texts.buffers)
        ]
        return draw_map(entries, min(self.budget // 4, max(_MAP_TOKENS, int(self._size * self.map_share))))

    def with_source(self, batches: list[Batch], tokens: int) -> list[Batch]:
        """Each batch with a map of the source, and up to `tokens` of the code that its subjects lead to."""
        if not (source := self.conversation.source):
            return batches
        from docedit.assistant.source import SourceSearch, SourceView

        subjects = [list(self.subjects(batch.briefing)) for batch in batches]
        search, sourced = SourceSearch(source, [text for texts in subjects for text in texts]), []
        for (view, briefing, _), texts in zip(batches, subjects, strict=True):
            shown = SourceView(source, self.most, self.pages.paths)
            shown.add_best(search, texts, tokens)
            briefing = briefing.guided("\n\n".join((*shown.opening(), prompt("source.md"))))
            if self.conversation.model:
                briefing = briefing.guided(prompt("source-reading.md"), read=TEXT, search=TEXT)
            sourced.append(Batch(view, briefing, shown))
        return sourced

    def subjects(self, briefing: Briefing) -> Iterator[str]:
        """Each task's words and the text around it. An instruction with no place may be about any passage."""
        for task in briefing.tasks:
            yield task.authors_words
            if task.marker:
                start, end = task.marker.span
                yield self.pages.text(task.file)[max(0, start - _AROUND_MARKER) : end + _AROUND_MARKER]
            elif task.selection:
                yield task.selection.of(self.pages.document(task.file).clean)
        if not all(task.marker or task.selection for task in briefing.tasks):
            yield from islice(passage_texts(briefing.pages), _MOST_SUBJECTS)
