"""Routes that say whether the service is alive, and whether it can analyse."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from microexpr import __version__
from microexpr.app.http.errors import problems
from microexpr.app.http.service import CurrentService
from microexpr.core.errors import Code, SetupError
from microexpr.core.records import Record

router = APIRouter(tags=["Health"])


class Alive(Record):
    """The process answers."""

    status: Literal["alive"] = Field(default="alive", description="Always this.")
    version: str = Field(description="Of microexpr.")


class Ready(Record):
    """The service has analysed a simulated smile, and found it."""

    status: Literal["ready"] = Field(default="ready", description="Always this.")
    device: str = Field(description="Where analyses run, such as `cpu` or `cuda:0, cuda:1`.")


@router.get("/healthz", summary="Is it alive?", response_description="It is.")
async def healthz() -> Alive:
    """Answers while warming up and while analysing too."""
    return Alive(version=__version__)


@router.get(
    "/readyz",
    summary="Can it analyse?",
    response_description="It can.",
    responses=problems({503: "It is warming up, or the self-test failed. `detail` says which."}),
)
async def readyz(service: CurrentService) -> Ready:
    """Ready once the weights are loaded and a self-test has run through every stage."""
    if service.unready_because:
        raise SetupError(Code.UNAVAILABLE, service.unready_because)
    return Ready(device=service.devices)
