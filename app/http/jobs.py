"""Routes that follow jobs, fetch their results and delete them."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from http import HTTPStatus
from itertools import islice
from pathlib import PurePosixPath
from typing import Annotated

import anyio.to_thread
from fastapi import APIRouter, Depends, FastAPI, Query, Request
from fastapi.responses import StreamingResponse

from microexpr.app.analyzer import Analyzer
from microexpr.app.http import submitting
from microexpr.app.http.downloads import MEDIA_TYPES, download_response
from microexpr.app.http.errors import problems
from microexpr.app.http.service import CurrentService
from microexpr.app.jobs.exports import download
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.records import SHAPES, Job, JobKind, Result, Status
from microexpr.app.jobs.supervisor import supervised_workers

_FORMATS = list(dict.fromkeys(form for shape in SHAPES.values() for form in shape.formats))
_OF_A_JOB = {
    404: "There is no such job.",
    422: "A parameter is at fault.",
    503: "The job's files are damaged.",
}
_OF_A_RESULT = {
    409: "The job has not succeeded, or not yet.",
    503: "The job's files are damaged, or the service is too `busy` to make a page.",
}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[dict[str, Jobs]]:
    jobs, running = Jobs(app.state.settings), ExitStack()
    running.callback(jobs.queue.close)
    if jobs.settings.local_workers:
        running.enter_context(supervised_workers(jobs.settings))
    try:
        yield {"jobs": jobs}
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(running.close)


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.state.jobs
    return jobs


CurrentJobs = Annotated[Jobs, Depends(_jobs)]
router = APIRouter(prefix="/v1/jobs", tags=["Jobs"], lifespan=_lifespan)
router.include_router(submitting.router)


@router.get(
    "",
    summary="List the jobs",
    response_description="The newest first.",
    responses=problems({422: _OF_A_JOB[422]}),
)
def list_jobs(
    jobs: CurrentJobs,
    status: Status | None = None,
    kind: JobKind | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[Job]:
    """`status` and `kind` narrow the list, and `limit` and `offset` page through it."""
    chosen = (job for job in jobs if status in (None, job.status) and kind in (None, job.kind))
    return list(islice(chosen, offset, offset + limit))


@router.get(
    "/{id}", summary="Show a job", response_description="The job.", responses=problems(_OF_A_JOB)
)
def show_job(id: str, jobs: CurrentJobs) -> Job:
    """A job that has failed is still a 200. Its `error` says why."""
    return jobs.folder(id).job()


@router.get(
    "/{id}/result",
    summary="Fetch a job's result",
    response_model=Result,
    response_description="As JSON, of the job's kind, or as a file to save.",
    responses={200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}}
    | problems(_OF_A_JOB | _OF_A_RESULT),
)
async def job_result(
    id: str,
    jobs: CurrentJobs,
    service: CurrentService,
    format: Annotated[
        str, Query(description="One of the job's `formats`.", json_schema_extra={"enum": _FORMATS})
    ] = "json",
) -> StreamingResponse:
    """A batch gives one table as `clips`, `events` or `curves`, and a ZIP for the other formats."""

    def answer(analyzer: Analyzer) -> StreamingResponse:
        folder = jobs.folder(id)
        suffix, chunks = download(folder, format, analyzer.engine)
        return download_response(PurePosixPath(folder.order.name).stem or id, suffix, chunks)

    if format == "html":  # Only this may use the device.
        with service.places.one():
            return await service.in_turn(answer)
    return await anyio.to_thread.run_sync(answer, service.analyzer)


@router.delete(
    "/{id}",
    summary="Cancel or delete a job",
    status_code=HTTPStatus.NO_CONTENT,
    response_description="Its upload and its results are gone.",
    responses=problems(_OF_A_JOB),
)
def delete_job(id: str, jobs: CurrentJobs) -> None:
    """A job under way stops, and stays listed as `cancelled`. One that has ended is removed."""
    jobs.delete(id)
