"""Makes routes of plain functions."""

import inspect
import json
import os
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, StringConstraints, TypeAdapter, ValidationError, create_model
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from docedit.engine.workspace import recover
from docedit.errors import DoceditError
from docedit.storage.files import MOST_BYTES
from docedit.web.launch import Launch

Handler = TypeVar("Handler", bound=Callable[..., object])
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

# A save may carry a whole text and the one that it was typed over, both escaped.
_LARGEST_REQUEST = 6 * MOST_BYTES
_ANY_VALUE: TypeAdapter[Any] = TypeAdapter(Any)


class Routes(list[BaseRoute]):
    def add(self, name: str) -> Callable[[Handler], Handler]:
        """Serve a function at `POST api/NAME`, in a thread.

        Its parameters after the Launch are the keys of a JSON body, checked against their annotations. Its result,
        which may hold models, dates and paths, is the reply. A DoceditError reaches the page as an ApiError.
        """

        def register(handler: Handler) -> Handler:
            self.append(JsonRoute(name, handler))
            return handler

        return register


class JsonRoute(Route):
    def __init__(self, name: str, handler: Callable[..., object]) -> None:
        super().__init__(f"/api/{name}", self._receive, methods=["POST"], name=name)
        signature = inspect.signature(handler, eval_str=True)
        _, *parameters = signature.parameters.values()
        fields: dict[str, Any] = {
            parameter.name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for parameter in parameters
        }
        # The page's own types are generated from these two.
        self.body: type[BaseModel] = create_model(name, **fields)
        self.reply = signature.return_annotation
        self._handler = handler

    async def _receive(self, request: Request) -> Response:
        body = bytearray()
        try:
            async for piece in request.stream():
                body += piece
                if len(body) > _LARGEST_REQUEST:
                    return _failure("The text is far over the limit of 20 MB. Split it into smaller files.", 413)
        except ClientDisconnect:
            return _failure("The request broke off.", 400)
        return await run_in_threadpool(self._answer, request.app.state.launch, bytes(body))

    def _answer(self, launch: Launch, body: bytes) -> Response:
        try:
            arguments = dict(self.body.model_validate(json.loads(body)))
        except ValidationError as error:
            fault = error.errors()[0]
            return _failure(f"The request is malformed: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.", 400)
        except (ValueError, RecursionError):
            return _failure("The request is not JSON.", 400)
        try:
            recover([launch.project])
            return _json(self._handler(launch, **arguments), 200)
        except DoceditError as error:
            # The page knows files by their paths from the project's root.
            return _failure(str(error).replace(f"{launch.project}{os.sep}", ""), 422)


def _failure(message: str, status: int) -> Response:
    return _json({"error": message}, status)


def _json(value: object, status: int) -> Response:
    # Unlike pydantic's, this encoder takes a file's name that is not valid Unicode.
    data = _ANY_VALUE.dump_python(value, by_alias=True)
    text = json.dumps(data, default=partial(_ANY_VALUE.dump_python, mode="json"))
    return Response(text, status, media_type="application/json")
