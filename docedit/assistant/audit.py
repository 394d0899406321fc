"""What an audit shows the model: every page, or what a change touches or makes stale. It is chosen with no call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from docedit.assistant.conversation import Conversation
from docedit.assistant.drift import DIFF_SHARE, add_stale_passages, trimmed
from docedit.assistant.material import Batch, Material, estimate_of
from docedit.assistant.pages import View, in_batches, passage_texts
from docedit.assistant.relevance import Relevance
from docedit.checks.past_pages import records_the_past
from docedit.harness.briefing import Briefing, delimited, label
from docedit.harness.request import estimate_tokens
from docedit.markdown.patterns import CODE_BLOCK
from docedit.project.source import is_test
from docedit.text.counting import plural
from docedit.text.patch import DiffHunk, write_diff
from docedit.text.regex import lazy_regex

# Of the budget: for the pages of one request, the code that they lead to, and passages like those that changed.
_PAGES_SHARE, _CODE_SHARE, _RELATED_SHARE = 0.2, 0.5, 0.08
# The stale passages take what the diff, the guides and the map leave of the first share, and at least the second.
_REQUEST_SHARE, _LEAST_STALE_SHARE = 0.75, 0.35
_MOST_RELATED = 6
_CHECKABLE = lazy_regex(r"[`\d]")


class AuditedPages(Material):
    map_share = 0

    def __init__(self, conversation: Conversation, since: str | None) -> None:
        super().__init__(conversation, Relevance())
        self._since, names = since, self.pages.paths
        # Of the change since that revision.
        self.page_hunks = conversation.page_changes(since) if since else []
        hunks = conversation.source.changes(since) if since and conversation.source else []
        self.code_hunks = [hunk for hunk in hunks if hunk.name not in names]
        # By file, the lines of the code's diff that are sent.
        self.sent_changes: dict[str, str] = {}

    def audit_batches(self) -> list[Batch]:
        return self.with_source(list(self._of_change() if self._since else self._of_all()), self._tokens(_CODE_SHARE))

    def subjects(self, briefing: Briefing) -> Iterator[str]:
        """For a change to the code, the diff is the code."""
        if not self._since:
            return _statements(passage_texts(briefing.pages))
        names = {page.name for page in briefing.pages}
        return (hunk.text("+") for hunk in self.page_hunks if hunk.name in names)

    def _of_all(self) -> Iterator[Batch]:
        assert self.reach
        # A page that the user names is meant, whatever it is.
        found = (name for name in self.pages.paths if name not in self.reach.places)
        past = {name for name in found if records_the_past(name, self.pages.text(name))}
        if past:
            note = f"Passing over {plural(len(past), 'page')} about the past, such as {min(past)}."
            self.conversation.transcript.notes.append(note)
        chosen = dict.fromkeys(name for name in self.pages.paths if name not in past)
        guidance = [label("audit_whole"), *([label("audit_against_source")] if self.conversation.source else [])]
        for view in in_batches(self.pages, chosen, self._tokens(_PAGES_SHARE)):
            if view.parts:
                yield self._batch(view, guidance)

    def _of_change(self) -> Iterator[Batch]:
        """The stale passages all lie in the first request, so the code's diff is sent once."""
        chosen = View(self.pages)
        size = min(estimate_tokens(write_diff(self.code_hunks)), self._tokens(DIFF_SHARE))
        room = self._tokens(_REQUEST_SHARE) - size - estimate_of([self._batch(chosen, [])]).tokens
        add_stale_passages(chosen, self.code_hunks, max(room, self._tokens(_LEAST_STALE_SHARE)))
        has_code = bool(chosen.parts) or not all(is_test(hunk.name) for hunk in self.code_hunks)
        tokens = chosen.tokens + self._tokens(_PAGES_SHARE)
        for hunk in self.page_hunks:
            span = self.pages.document(hunk.name).lines.span(max(1, hunk.first), hunk.last)
            chosen.add(hunk.name, [span])
            chosen.add_around(hunk.name, [span])
        for index, view in enumerate(in_batches(self.pages, chosen.parts, tokens)):
            guidance = []
            if has_code and index == 0:
                kept, diff = trimmed(self.code_hunks, view, self._tokens(DIFF_SHARE))
                for hunk in kept:
                    self.sent_changes[hunk.name] = f"{self.sent_changes.get(hunk.name, '')}\n{hunk.text('-+ ')}"
                guidance += [delimited(label("audit_code_diff"), diff), label("audit_code_change")]
            if own := [hunk for hunk in self.page_hunks if hunk.name in view.parts]:
                _, diff = trimmed(own, view, self._tokens(DIFF_SHARE))
                guidance += [delimited(label("pages_diff"), diff), label("audit_pages_change")]
                self._add_related(view, own)
            if guidance:
                yield self._batch(view, guidance)

    def _add_related(self, view: View, hunks: Sequence[DiffHunk]) -> None:
        budget = view.tokens + self._tokens(_RELATED_SHARE)
        ranked = self.pages.ranked("\n".join(hunk.text("-+") for hunk in hunks))
        others = [(name, span) for name, span in ranked if not view.shows(name, span.start)]
        for name, span in others[:_MOST_RELATED]:
            view.add_lines(name, span, budget)

    def _batch(self, view: View, guidance: Sequence[str]) -> Batch:
        # An outline for each of many short passages would cost more than they do.
        briefing = self.briefing(view, self.conversation.tasks)
        return Batch(view, replace(briefing, pages=view.shown(), guidance=guidance, is_audit=True))

    def _tokens(self, share: float) -> int:
        return int(self.budget * share)


def _statements(passages: Iterator[str]) -> Iterator[str]:
    """Each paragraph that has a name or a number, with its heading. A passage that has none counts as a whole."""
    for passage in passages:
        heading, *paragraphs = CODE_BLOCK.sub("", passage).split("\n\n")
        yield from [f"{heading}\n{text}" for text in paragraphs if _CHECKABLE.search(text)] or [passage]
