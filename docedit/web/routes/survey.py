"""What the engine finds in a tab's text: markers, suggestions and the changes under review."""

from pydantic import BaseModel, Field

from docedit.engine.workspace import MarkerInfo
from docedit.markdown.suggestions import Mark, MarkKind
from docedit.text.changeset import Edit, Span
from docedit.web.launch import Launch
from docedit.web.routes.history import Review, under_review
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()


class Range(BaseModel):
    start: int = Field(serialization_alias="from")
    end: int = Field(serialization_alias="to")


class PlacedMarker(Range):
    marker: MarkerInfo


class SuggestionMark(Range):
    kind: MarkKind
    # What rejecting it keeps, and what accepting it keeps.
    old: Range
    new: Range
    reason: str


class PlacedSuggestion(BaseModel):
    number: int
    marks: list[SuggestionMark]


class Survey(BaseModel):
    markers: list[PlacedMarker]
    # Markers that are never closed.
    unclosed: list[Range]
    reviews: list[Review]
    suggestions: list[PlacedSuggestion]


@routes.add("survey")
def survey(launch: Launch, file: str, revision: str, edits: list[Edit], base: str | None = None) -> Survey | None:
    if not (typed := launch.tabs.typed(revision, edits, base)):
        return None
    path, units = launch.document(file), Units(typed.text)
    found = launch.workspace.inspect(path, launch.job(), typed.text)
    return Survey(
        markers=[PlacedMarker(**dict(_range(marker.span, units)), marker=marker) for marker in found.markers],
        unclosed=[_range(unclosed.span, units) for unclosed in found.diagnostics],
        reviews=list(under_review(launch, path, typed.text, units)),
        suggestions=[
            PlacedSuggestion(number=suggestion.number, marks=[_placed(mark, units) for mark in suggestion.marks])
            for suggestion in launch.workspace.suggestions.of(found)
        ],
    )


def _placed(mark: Mark, units: Units) -> SuggestionMark:
    old, new = _range(mark.old, units), _range(mark.new, units)
    return SuggestionMark(**dict(_range(mark.span, units)), kind=mark.kind, old=old, new=new, reason=mark.reason)


def _range(span: Span, units: Units) -> Range:
    return Range(start=units.of(span.start), end=units.of(span.end))
