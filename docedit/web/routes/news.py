"""How a tab learns what has changed: an event says that something has, and `pulse` says what."""

from contextlib import suppress

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from docedit.errors import DoceditError
from docedit.web.calls import CallStatus
from docedit.web.events import events
from docedit.web.launch import Launch
from docedit.web.memory import overview
from docedit.web.routing import Routes

routes = Routes()


class Pulse(BaseModel):
    """Each but `calls` and `drafts` differs once what it is named after has changed."""

    calls: dict[str, CallStatus]
    choices: str | None
    images: int
    history: str | None
    file: str | None = None
    # How many drafts of the file no open tab holds.
    drafts: int = 0


@routes.add("pulse")
def pulse(launch: Launch, file: str | None, live: tuple[str, ...] = ()) -> Pulse:
    # The calls first, so that one which is seen to have ended has its effects in the stamps.
    news = Pulse(
        calls=launch.calls.status(),
        choices=launch.watch.add(launch.state.choices_file),
        images=launch.images.changes(),
        history=launch.watch.add(launch.workspace.history.file(launch.project)),
    )
    launch.watch.add(launch.state.folder)
    with suppress(DoceditError):
        if file is not None:
            news.file = launch.watch.add(launch.document(file))
            news.drafts = len(launch.state.free_drafts(file, live))
    return news


def _events(request: Request) -> Response:
    launch: Launch = request.app.state.launch
    looks, memory = 0, ""

    def look() -> object:
        nonlocal looks, memory
        # Memory has a file for each fact, so it is looked at less often.
        if looks % 10 == 0:
            try:
                memory = overview.stamp(launch)
            except DoceditError as error:
                memory = str(error)
        looks += 1
        return launch.calls.status(), launch.watch.changes(), launch.images.changes(), memory

    return StreamingResponse(events(look, launch.is_stopping), media_type="text/event-stream")


routes.append(Route("/api/events", _events))
