"""Every failure's answer is a problem document, and the schema says so."""

import logging
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from microexpr.app.problem import Problem
from microexpr.app.server_paths import for_a_caller
from microexpr.core.errors import Code, MicroexprError

_MEDIA_TYPE = "application/problem+json"
_RETRY_SECONDS = 5
_log = logging.getLogger(__name__)


def problems(descriptions: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, from what each of its failing statuses means."""
    content = {_MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        status: {"description": description, "content": content}
        for status, description in descriptions.items()
    }


def publish_problems(app: FastAPI) -> None:
    """Add the schema that `problems` refers to. Call it once every route is in place."""
    # Given as a response's `model`, it would be listed as plain `application/json`.
    schemas = app.openapi()["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema(mode="serialization")


def _answer(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    return Response(problem.model_dump_json(), problem.status, headers, _MEDIA_TYPE)


async def fault(request: Request, error: Exception) -> Response:
    """The answer to an error in the work itself. Only the log has the server's paths."""
    problem = Problem.from_error(error)
    _log.info("%s: %s", problem.code, problem.detail)
    problem = for_a_caller(problem, request.app.state.settings)
    retry = {"Retry-After": str(_RETRY_SECONDS)}
    return _answer(problem, retry if problem.status == HTTPStatus.SERVICE_UNAVAILABLE else None)


async def protocol_fault(request: Request, error: HTTPException) -> Response:
    """The answer to a request that gets no further than HTTP."""
    status = HTTPStatus(error.status_code)
    detail = error.detail
    if detail == status.phrase:
        path = request.scope["path"]
        detail = f"{request.method} {path} is not served here. /docs lists what is."
    return _answer(Problem.of(status, status.name.lower(), detail), error.headers)


async def _bad_parameter(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    field = str(first["loc"][-1])
    detail = f"{field}: {first['msg']}"
    return _answer(Problem.of(HTTPStatus.UNPROCESSABLE_ENTITY, Code.BAD_OPTION, detail, field))


async def _caller_left(_: Request, __: ClientDisconnect) -> Response:
    """Nobody reads this answer. Giving one keeps a traceback out of the log."""
    return _answer(Problem.of(HTTPStatus.BAD_REQUEST, "bad_request", "The connection was closed."))


HANDLERS: dict[type[Exception], Callable[..., Any]] = {
    MicroexprError: fault,
    HTTPException: protocol_fault,
    RequestValidationError: _bad_parameter,
    ClientDisconnect: _caller_left,
}
