"""What the engine finds in a tab's text, and the buttons that deal with its markers and suggestions with no model."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel, Field

from docedit.engine.workspace import Inspection, MarkerInfo
from docedit.engine.workspace.lint import sentence
from docedit.engine.workspace.suggestions import Decisions
from docedit.errors import DoceditError
from docedit.markdown.suggestions import Mark, MarkKind
from docedit.text.changeset import Edit, Span
from docedit.text.diff import between
from docedit.web.calls import checked
from docedit.web.launch import Launch
from docedit.web.routes.review import Review, suggested_losses, under_review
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


@routes.add("clean")
def clean(launch: Launch, file: str) -> list[str]:
    outcome = checked(launch.workspace.clean(launch.document(file), launch.job()))
    notes = ["Markers removed. Undo AI brings them back."] if outcome.written else []
    if any(marker.status == "locked" for marker in outcome.markers):
        notes.append("Markers in locked text stay.")
    return notes


@routes.add("append")
def append(launch: Launch, file: str, entry: int, marker: int) -> None:
    checked(launch.workspace.append_answer(launch.document(file), entry, marker, launch.job()))


@routes.add("settle")
def settle(launch: Launch, file: str, revision: str, places: list[tuple[int, int]], accept: bool) -> list[str]:
    """A verdict on the suggestions that have a mark at each of these places in the text of this `revision`."""
    path, shown = launch.document(file), launch.tabs.typed(revision, [], None)
    found = launch.workspace.inspect(path, launch.job())
    text, verdicts = found.document.text, dict[int, bool]()
    suggestions = launch.workspace.suggestions.of(found)
    numbers = {mark.span: suggestion.number for suggestion in suggestions for mark in suggestion.marks}
    # Typing may have been saved since.
    then = shown.text if shown else ""
    since, units = between(then, text), Units(then)
    for place in places:
        judged = Span(*map(units.in_text, place))
        now = since.map_inner(judged)
        if now not in numbers or now.of(text) != judged.of(then):
            raise DoceditError(f"The suggestions in {file} have just changed. Look at them, and try again.")
        verdicts[numbers[now]] = accept
    decisions = Decisions(path, found.document, verdicts)
    outcomes = launch.workspace.suggestions.settle([decisions], launch.job())
    return [note for outcome in outcomes for note in checked(outcome).notes]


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
