"""What every request passes through: its id, the access check, safe headers and its record."""

import logging
import re
import secrets
from dataclasses import dataclass
from time import perf_counter

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from microexpr.app.http.access import Access
from microexpr.app.http.errors import fault, protocol_fault
from microexpr.app.http.metrics import Metrics
from microexpr.app.logs import request_id

_log = logging.getLogger(__name__)

_ID_HEADER = "X-Request-ID"
_PROBES = {"/healthz", "/readyz", "/metrics"}
# A route that sets one of these itself keeps its own.
_HEADERS = {
    "Cache-Control": "no-store",
    # Swagger UI and the reports have inline scripts. No page may call on another host.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class FrontDoor:
    """ASGI middleware. It runs before any of a request's body is read."""

    app: ASGIApp
    access: Access
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, started, status = Request(scope), perf_counter(), 0
        request_id.set(_id_of(request))

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in (_HEADERS | {_ID_HEADER: request_id.get()}).items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            self.access.check(scope["path"], request.headers)
            await self.app(scope, receive, send_with_headers)
        except HTTPException as error:
            await (await protocol_fault(request, error))(scope, receive, send_with_headers)
        except Exception as error:
            _log.exception("The request failed.")
            if not status:
                await (await fault(request, error))(scope, receive, send_with_headers)
        finally:
            self._record(request, status, perf_counter() - started)

    def _record(self, request: Request, status: int, seconds: float) -> None:
        self.metrics.count(request, status, seconds)
        path, client = request.scope["path"], request.client.host if request.client else "-"
        level = logging.DEBUG if path in _PROBES and status == 200 else logging.INFO
        _log.log(level, "%s %s %r %d %.0f ms", client, request.method, path, status, 1000 * seconds)


def _id_of(request: Request) -> str:
    """The id that a proxy or the caller gave, if it is plain, or else a new one."""
    given = request.headers.get(_ID_HEADER, "")
    return given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else secrets.token_hex(8)
