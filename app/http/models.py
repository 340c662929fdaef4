"""Routes that describe, export, import and delete the emotion models."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from http import HTTPStatus

import anyio.to_thread
from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from microexpr.app.http.downloads import MEDIA_TYPES, download_response
from microexpr.app.http.errors import problems
from microexpr.app.http.form import form_options, form_schema
from microexpr.app.http.service import CurrentService
from microexpr.app.http.uploads import UPLOAD_PROBLEMS, received_upload
from microexpr.core.errors import Code, InputError
from microexpr.core.options import Checked
from microexpr.models.card import Card
from microexpr.models.model_file import SUFFIX
from microexpr.models.store import STARTER

router = APIRouter(prefix="/v1/models", tags=["Models"])

_OF_A_MODEL = {404: "There is no such model.", 422: "Its file is damaged."}


class _Importing(Checked):
    name: str | None = Field(None, description="By default the one on its card.")
    overwrite: bool = Field(False, description="Replace a model of that name.")


@router.get("", summary="List the models", response_description="The starter's card first.")
def list_models(service: CurrentService) -> list[Card]:
    """Pass a card's `name` as `model` to an analysis."""
    return service.analyzer.store.cards()


@router.post(
    "",
    summary="Import a model",
    status_code=HTTPStatus.CREATED,
    response_description="Its card.",
    responses=problems(UPLOAD_PROBLEMS | {422: "The file is no model, or the name is taken."}),
    openapi_extra=form_schema(_Importing, file="A model that was exported."),
)
async def import_model(request: Request, response: Response, service: CurrentService) -> Card:
    """The file is checked, and no code in it is run."""
    async with received_upload(request, service.settings) as upload:
        options = dict(form_options(_Importing, upload.fields))
        try:
            card = await anyio.to_thread.run_sync(
                lambda: service.analyzer.store.import_file(upload.path, **options)
            )
        except InputError as error:
            detail = error.detail.replace(upload.path.name, "The upload")
            raise InputError(error.code, detail, error.field) from None
    response.headers["Location"] = request.url_for("show_model", name=card.name).path
    return card


@router.get(
    "/{name}",
    summary="Show a model's card",
    response_description="What it learned from, what it reads, and how well it did.",
    responses=problems(_OF_A_MODEL),
)
def show_model(name: str, service: CurrentService) -> Card:
    """Read `validated` and `score` before trusting a model."""
    with _as_an_address():
        return service.analyzer.store.get(name).card


@router.get(
    "/{name}/export",
    summary="Export a model",
    response_class=StreamingResponse,
    response_description="One file, which another installation can import.",
    responses={200: {"content": {MEDIA_TYPES["safetensors"]: {}}}} | problems(_OF_A_MODEL),
)
def export_model(name: str, service: CurrentService) -> StreamingResponse:
    """The file holds the model's training vectors, so the database's terms may cover it."""
    with _as_an_address():
        return download_response(name, SUFFIX, [service.analyzer.store.export(name)])


@router.delete(
    "/{name}",
    summary="Delete a model",
    status_code=HTTPStatus.NO_CONTENT,
    response_description="It is gone.",
    responses=problems(_OF_A_MODEL | {422: "It is the built-in starter."}),
)
def delete_model(name: str, service: CurrentService) -> None:
    """Results that it gave stay as they are. A job that has yet to use it fails."""
    with nullcontext() if name == STARTER else _as_an_address():
        service.analyzer.store.delete(name)


@contextmanager
def _as_an_address() -> Iterator[None]:
    """An unknown name is a bad option elsewhere, and a 404 here."""
    try:
        yield
    except InputError as error:
        if error.code is Code.BAD_OPTION:
            raise InputError(Code.NOT_FOUND, error.detail) from None
        raise
