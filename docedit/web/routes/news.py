"""How a tab learns what has changed: an event says that something has, and `pulse` says what."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from docedit.errors import DoceditError
from docedit.web.calls import CallStatus
from docedit.web.launch import Launch
from docedit.web.memory import overview
from docedit.web.routing import Routes

routes = Routes()

_SECONDS_BETWEEN_LOOKS = 0.1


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


async def _events(launch: Launch) -> AsyncIterator[str]:
    """Server-sent events: one at the start, and one whenever something that a tab shows has changed."""
    yield "retry: 1000\n\n"
    last, memory, looks = None, "", 0
    while not launch.is_stopping():
        # Memory has a file for each fact, so it is looked at less often.
        if looks % 10 == 0:
            try:
                memory = await run_in_threadpool(overview.stamp, launch)
            except DoceditError as error:
                memory = str(error)
        seen = await run_in_threadpool(lambda: (launch.calls.status(), launch.watch.changes(), launch.images.changes()))
        if (seen, memory) != last:
            yield "data: changed\n\n"
        last, looks = (seen, memory), looks + 1
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


def _stream(request: Request) -> Response:
    return StreamingResponse(_events(request.app.state.launch), media_type="text/event-stream")


routes.append(Route("/api/events", _stream))
