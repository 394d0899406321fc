"""What the engine finds in a tab's text: markers, suggestions and the changes under review."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel, Field

from docedit.engine.workspace import Inspection, MarkerInfo
from docedit.engine.workspace.lint import sentence
from docedit.errors import DoceditError
from docedit.markdown.suggestions import Mark, MarkKind
from docedit.text.changeset import Edit, Span
from docedit.web.launch import Launch
from docedit.web.routes.history import Review, suggested_losses, under_review
from docedit.web.routing import Routes
from docedit.web.tabs import Units

routes = Routes()

# The checks read the whole text, which in a longer one would hold up the markers after every pause.
_LONGEST_CHECKED = 200_000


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
    warnings: list[str]


class PlacedSuggestion(BaseModel):
    number: int
    marks: list[SuggestionMark]


class Flaw(Range):
    message: str


class Survey(BaseModel):
    markers: list[PlacedMarker]
    # Markers that are never closed.
    unclosed: list[Range]
    # What the checks find without looking at other pages, such as a term to avoid.
    flaws: list[Flaw]
    reviews: list[Review]
    suggestions: list[PlacedSuggestion]


@routes.add("survey")
def survey(launch: Launch, file: str, revision: str, edits: list[Edit], base: str | None = None) -> Survey | None:
    if not (typed := launch.tabs.typed(revision, edits, base)):
        return None
    path, units = launch.document(file), Units(typed.text)
    found = launch.workspace.inspect(path, launch.job(), typed.text)
    suggestions = launch.workspace.suggestions.of(found)
    losses = list(suggested_losses(launch, path, typed.text)) if suggestions else []
    return Survey(
        markers=[PlacedMarker(**dict(_range(marker.span, units)), marker=marker) for marker in found.markers],
        unclosed=[_range(unclosed.span, units) for unclosed in found.diagnostics],
        flaws=list(_flaws(launch, found, units)),
        reviews=list(under_review(launch, path, typed.text, units)),
        suggestions=[
            PlacedSuggestion(
                number=suggestion.number, marks=[_placed(mark, units, losses) for mark in suggestion.marks]
            )
            for suggestion in suggestions
        ],
    )


def _flaws(launch: Launch, found: Inspection, units: Units) -> Iterator[Flaw]:
    if len(found.document.text) > _LONGEST_CHECKED:
        return
    # Faulty settings must not hide the markers too. To do reports them.
    with suppress(DoceditError):
        for flaw in launch.workspace.lint.in_page(found, None, launch.job()):
            if flaw.kind != "suggestion" and not flaw.kind.endswith("marker"):
                yield Flaw(**dict(_range(flaw.span, units)), message=sentence(flaw))


def _placed(mark: Mark, units: Units, losses: list[tuple[Edit, list[str]]]) -> SuggestionMark:
    old, new = _range(mark.old, units), _range(mark.new, units)
    warnings = [line for place, lines in losses if mark.span.start <= place.start < mark.span.end for line in lines]
    return SuggestionMark(
        **dict(_range(mark.span, units)), kind=mark.kind, old=old, new=new, reason=mark.reason, warnings=warnings
    )


def _range(span: Span, units: Units) -> Range:
    return Range(start=units.of(span.start), end=units.of(span.end))
