"""A bound on a JSON body. FastAPI's own `max_body_size` answers in plain text."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.types import Message

from microexpr.core.errors import Code, InputError

_MOST_BYTES = 2**20


class SmallBodyRoute(APIRoute):
    """Give it to a router as its `route_class`."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            body = bytearray()
            async for chunk in request.stream():
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise InputError(Code.TOO_LARGE, f"The body is over {_MOST_BYTES:,} bytes.")

            async def replay() -> Message:
                return {"type": "http.request", "body": bytes(body)}

            return await handle(Request(request.scope, replay))

        return bounded
