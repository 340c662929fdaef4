"""Routes that analyse a clip and describe the regions."""

from fastapi import APIRouter, Request, Response

from microexpr.app.http.errors import problems
from microexpr.app.http.form import form_options, form_schema
from microexpr.app.http.service import CurrentService
from microexpr.app.http.uploads import UPLOAD_PROBLEMS, received_upload
from microexpr.core.anatomy.regions import REGIONS, Region
from microexpr.core.options import Options
from microexpr.core.results import Analysis

router = APIRouter(prefix="/v1", tags=["Analysis"])


@router.post(
    "/analyze",
    summary="Analyse a clip",
    response_model=Analysis,
    response_description="The analysis. Start with `event`, `emotion` and `warnings`.",
    responses=problems(
        UPLOAD_PROBLEMS
        | {422: "The clip or an option is at fault. `code` says how, and `field` which option."}
    ),
    openapi_extra=form_schema(Options, file="A video, a ZIP of frames or a multi-page TIFF."),
)
async def analyze(request: Request, service: CurrentService) -> Response:
    """Only `file` is required, and an empty field takes its default.

    Several clips are analysed at once. The upload is deleted before the answer is sent.
    """
    async with received_upload(request, service.settings) as upload:
        options = form_options(Options, upload.fields)
        return await service.answer(request, lambda each: each.analyze(upload.path, options))


@router.get("/regions", summary="List the regions", response_description="All 36, in order.")
async def regions() -> list[Region]:
    """The regions that MDMO, the curves and an event's `regions` refer to."""
    return list(REGIONS)
