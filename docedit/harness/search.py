"""What to look for in a folder: the model's search terms, the instruction's own, and the passages around a hit."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ValidationError

from docedit.harness.briefing import label, references
from docedit.harness.extract import BadReply, extract_object, without_thinking
from docedit.harness.request import Message, Request, estimate_tokens, prompt
from docedit.harness.schema import object_schema
from docedit.harness.task import ContextFile
from docedit.markdown.document import Document
from docedit.merger.operations import in_lower_case
from docedit.text.changeset import Span, joined
from docedit.text.regex import lazy_regex
from docedit.text.source import line_end, line_start
from docedit.text.words import QUOTED

# A section up to this size is sent whole, and so is a page.
_SHORT_TOKENS = 500
# Otherwise, about so many characters are sent on each side of a hit.
_MARGIN = 400
# A flag, a name with an underscore or a capital inside it, or a number of three digits or more.
_IDENTIFIER = lazy_regex(r"(?<![\w-])(?:--[\w-]+|[^\W_]+(?:_[^\W_]+)+|[A-Za-z]*[a-z][A-Z]\w*|\d{3,})(?!\w)")
_ABOUT_ALL = lazy_regex(r"\b(?:proof-?read|copy-?edit|spell-?check|translate)", re.IGNORECASE)


class SearchReply(BaseModel, defer_build=True):
    concerns: Annotated[Literal["all", "some"], BeforeValidator(in_lower_case)]
    terms: list[str] = []


def literal_terms(instruction: str) -> list[str]:
    """What an instruction quotes, and its names that are no ordinary words."""
    quotes = (quote[1:-1] for quote in QUOTED.findall(instruction))
    return [*quotes, *_IDENTIFIER.findall(QUOTED.sub(" ", instruction))]


def is_about_all(instruction: str) -> bool:
    """A short cut that saves one call. In other words, or another language, the model says so."""
    return bool(_ABOUT_ALL.search(instruction)) and not literal_terms(instruction)


def search_request(words: str, context: Sequence[ContextFile]) -> Request:
    text = "\n\n".join((*references(context), label("request", text=words)))
    concerns = {"type": "string", "enum": ["all", "some"]}
    schema = object_schema({"concerns": concerns, "terms": {"type": "array", "items": {"type": "string"}}})
    return Request(prompt("search.md"), (Message("user", text),), schema)


def decode_search(text: str) -> SearchReply | None:
    """None if the reply is of no use."""
    try:
        return SearchReply.model_validate(extract_object(without_thinking(text), ("concerns",)))
    except (BadReply, ValidationError):
        return None


def passages(document: Document, hits: Iterable[Span]) -> list[Span] | None:
    """Whole lines around each hit, over `document.text`. None where the rest of the page is not worth leaving out."""
    text = document.text
    if estimate_tokens(text) <= _SHORT_TOKENS:
        return None
    found: list[Span] = []
    for hit in sorted(hits):
        if not found or not found[-1].holds(hit):
            found.append(_around(document, hit))
    found = joined(found)
    return None if sum(end - start for start, end in found) > 0.8 * len(text) else found


def whole_lines(text: str, span: Span) -> Span:
    return Span(line_start(text, span.start), min(len(text), line_end(text, max(span.start, span.end - 1)) + 1))


def _around(document: Document, hit: Span) -> Span:
    text = document.text
    section = document.structure.section_at(document.span_to_clean(hit).start)
    own = document.span_from_clean(Span(section.span.start, section.own_end))
    start, end = min(own.start, hit.start), max(own.end, hit.end)
    if estimate_tokens(text[start:end]) > _SHORT_TOKENS:
        # Out to a blank line, unless that is far away.
        low, high = max(start, hit.start - _MARGIN), min(end, hit.end + _MARGIN)
        above, below = text.rfind("\n\n", max(start, low - _MARGIN), low), text.find("\n\n", high, high + _MARGIN)
        start, end = above + 2 if above >= 0 else low, min(end, below) if below >= 0 else high
    return whole_lines(text, Span(start, end))
