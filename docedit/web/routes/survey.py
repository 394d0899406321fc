"""What the engine finds in a tab's text: markers, suggestions and the changes under review."""

from collections.abc import Iterator
from typing import Literal

from typing_extensions import TypedDict

from docedit.engine.markers import Inspection, MarkerState
from docedit.markdown.suggestions import MarkKind
from docedit.text.changeset import Edit, Span
from docedit.web.routes.history import Review, under_review
from docedit.web.routing import Routes
from docedit.web.site import Site
from docedit.web.tabs import Units

routes = Routes()

Range = TypedDict("Range", {"from": int, "to": int})


class Marker(Range):
    state: MarkerState | Literal["unclosed"]
    instruction: str
    questions: list[str]


class SuggestionMark(Range):
    kind: MarkKind
    # What rejecting it keeps, and what accepting it keeps.
    old: Range
    new: Range
    reason: str


class Suggestion(TypedDict):
    number: int
    marks: list[SuggestionMark]


class Survey(TypedDict):
    markers: list[Marker]
    reviews: list[Review]
    suggestions: list[Suggestion]


@routes.add("survey")
def survey(site: Site, file: str, revision: str, edits: list[Edit], base: str | None = None) -> Survey | None:
    if not (typed := site.tabs.typed(revision, edits, base)):
        return None
    path, units = site.document(file), Units(typed.text)
    found = site.workspace.inspect(path, site.job(), typed.text)
    return {
        "markers": list(_markers(found, units)),
        "reviews": list(under_review(site, path, typed.text, units)),
        "suggestions": list(_suggestions(site, found, units)),
    }


def _markers(found: Inspection, units: Units) -> Iterator[Marker]:
    for one in found.markers:
        place = _range(one.span, units)
        yield {**place, "state": one.state, "instruction": one.instruction, "questions": list(one.questions)}
    for unclosed in found.diagnostics:
        yield {**_range(unclosed.span, units), "state": "unclosed", "instruction": unclosed.message, "questions": []}


def _suggestions(site: Site, found: Inspection, units: Units) -> Iterator[Suggestion]:
    for suggestion in site.workspace.suggestions(found):
        marks: list[SuggestionMark] = [
            {
                **_range(mark.span, units),
                "kind": mark.kind,
                "old": _range(mark.old, units),
                "new": _range(mark.new, units),
                "reason": mark.reason,
            }
            for mark in suggestion.marks
        ]
        yield {"number": suggestion.number, "marks": marks}


def _range(span: Span, units: Units) -> Range:
    return {"from": units.of(span.start), "to": units.of(span.end)}
