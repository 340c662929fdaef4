"""Routes for a coder's review of a clip or a recording."""

from functools import partial
from pathlib import PurePosixPath

import anyio.to_thread
from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from microexpr.app.analyzer import Analyzer
from microexpr.app.http.downloads import download_response
from microexpr.app.http.errors import problems
from microexpr.app.http.footage import FOOTAGE_PROBLEMS, CurrentFootage
from microexpr.app.http.service import CurrentService
from microexpr.app.http.small_body import SmallBodyRoute
from microexpr.app.viewer.faces import face_rank
from microexpr.app.viewer.review import Change, Review
from microexpr.app.viewer.sheet import coding_sheet

router = APIRouter(
    prefix="/v1/jobs/{id}/review", responses=problems(FOOTAGE_PROBLEMS), route_class=SmallBodyRoute
)


@router.get("", summary="Show a job's review", response_description="Empty at first.")
def show_review(footage: CurrentFootage) -> Review:
    """It is kept until the job is deleted."""
    return footage.review_file.read()


@router.patch(
    "",
    summary="Change a job's review",
    response_description="The whole review, once stored.",
    responses=problems(
        {400: "The body is not text.", 413: "It is over 1 MB.", 507: "The disk is full."}
    ),
)
def change_review(change: Change, footage: CurrentFootage) -> Review:
    """A field that is left out stays as it is, and null takes a decision back."""
    return footage.review_file.apply(change, footage.result)


@router.get(
    "/sheet",
    summary="Fetch a review as a coding sheet",
    response_class=StreamingResponse,
    responses={200: {"description": "A row for each accepted event.", "content": {"text/csv": {}}}},
)
async def review_sheet(footage: CurrentFootage, service: CurrentService) -> StreamingResponse:
    """`microexpr train` reads it from a folder that also holds the footage."""
    name, options, result = footage.folder.order.name, footage.options, footage.result
    review = await anyio.to_thread.run_sync(footage.review_file.read)

    def with_faces_found(analyzer: Analyzer) -> bytes:
        rank = partial(face_rank, footage.folder.kept_upload(), options, analyzer.engine, result)
        return coding_sheet(name, result, review, rank)

    if footage.folder.order.keep:
        with service.places.one():
            sheet = await service.in_turn(with_faces_found)
    else:
        sheet = coding_sheet(name, result, review, lambda *_: options.face)
    return download_response(PurePosixPath(name).stem, ".review.csv", [sheet])
