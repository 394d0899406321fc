"""Which pages of a large folder an instruction can concern."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from docedit.assistant.loop import Caller
from docedit.assistant.pages import Pages
from docedit.harness.excerpt import around_hits
from docedit.harness.request import estimate_tokens
from docedit.harness.task import ContextFile
from docedit.markdown.document import Document
from docedit.models.base import ModelError, Progress
from docedit.proposals.proposal import Lines
from docedit.text.changeset import Span
from docedit.text.patch import as_diff
from docedit.text.regex import lazy_regex
from docedit.text.search import Term
from docedit.text.words import QUOTED

if TYPE_CHECKING:
    from docedit.harness.short_calls import SearchReply

# Up to this many pages, a search would save too little to be worth its call, or the risk of a miss.
MOST_SENT_WHOLE = 20
# A flag, a name with an underscore or a capital inside it, or a number of three digits or more.
_IDENTIFIER = lazy_regex(r"(?<![\w-])(?:--[\w-]+|[^\W_]+(?:_[^\W_]+)+|[A-Za-z]*[a-z][A-Z]\w*|\d{3,})(?!\w)")
_ABOUT_ALL = lazy_regex(r"\b(?:proof-?read|copy-?edit|spell-?check|translate)", re.IGNORECASE)


class Relevance(NamedTuple):
    """By default nothing is known: a request then holds the tasks' own pages and some guesses."""

    is_everything: bool = False
    # Why every page is sent. Empty where that goes without saying.
    why: str = ""
    was_searched: bool = False
    terms: Sequence[Term] = ()
    # The pages that hold a term, and those that the instruction names.
    found: Sequence[str] = ()
    named: Sequence[str] = ()
    # What an earlier request showed, to be shown again.
    again: Mapping[str, Lines] | None = None

    @property
    def listed(self) -> str:
        return ", ".join(f'"{term.text}"' for term in self.terms)


def find_relevance(
    caller: Caller, instruction: str, context: Sequence[ContextFile], pages: Pages, budget: int | None = None
) -> Relevance:
    """It takes at most one call. In any doubt, every page is concerned.

    `budget` is for pages that are to share a request. Even a few are searched if they would not fit.
    """
    is_small = len(pages.paths) <= MOST_SENT_WHOLE and (budget is None or pages.tokens() <= budget)
    if caller.job.all_files or is_small:
        return Relevance(is_everything=True)
    named = pages.named_in(instruction)
    if is_about_all(instruction) and not named:
        return Relevance(is_everything=True, why="the instruction concerns them all")
    if caller.is_small:
        return Relevance(is_everything=True, why="a small model cannot tell which are concerned")
    # The passages that a diff concerns are found with no call.
    if budget is not None and any(as_diff(file.text) for file in context):
        return Relevance()
    search = search_terms(caller, instruction, context)
    if search is None:
        return Relevance(is_everything=True, why="the model gave no usable search terms")
    if search.concerns == "all":
        return Relevance(is_everything=True, why="the instruction concerns them all")
    literal = (term for term in literal_terms(instruction) if not pages.named_in(term))
    terms = Term.all([*search.terms, *literal])
    found = list(pages.containing(terms))
    if not found and (search.terms or not named):
        return Relevance(is_everything=True, why="the search found nothing")
    return Relevance(was_searched=True, terms=terms, found=found, named=named)


def search_terms(caller: Caller, words: str, context: Sequence[ContextFile]) -> "SearchReply | None":
    from docedit.harness.short_calls import decode_search, search_request

    caller.job.report(Progress("finding the pages that are concerned"))
    try:
        return decode_search(caller.complete(search_request(words, context)).text)
    except ModelError:
        # If the fault lasts, the next call reports it.
        return None


def passages_found(document: Document, terms: Sequence[Term], budget: int) -> list[Span]:
    """Those around the terms, if they can stand in for the document. A marker may be about any part of it."""
    hits = [hit for term in terms for hit in term.spans_in(document.text)]
    found = (around_hits(document, hits) if hits and not document.markers else None) or []
    return found if sum(estimate_tokens(span.of(document.text)) for span in found) <= budget // 2 else []


def literal_terms(instruction: str) -> list[str]:
    """What an instruction quotes, and its names that are no ordinary words."""
    quotes = (quote[1:-1] for quote in QUOTED.findall(instruction))
    return [*quotes, *_IDENTIFIER.findall(QUOTED.sub(" ", instruction))]


def is_about_all(instruction: str) -> bool:
    """A short cut that saves one call. In other words, or another language, the model says so."""
    return bool(_ABOUT_ALL.search(instruction)) and not literal_terms(instruction)
