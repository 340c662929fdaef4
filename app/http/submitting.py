"""Routes that take jobs in: one for each kind."""

from http import HTTPStatus

import anyio.to_thread
from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field

from microexpr.app.http.admission import room_for_a_job
from microexpr.app.http.errors import problems
from microexpr.app.http.form import form_options, form_schema
from microexpr.app.http.uploads import UPLOAD_PROBLEMS, Upload, received_upload
from microexpr.app.jobs.jobs import Jobs
from microexpr.app.jobs.records import SHAPES, Job, JobKind, Order
from microexpr.core.options import Checked

_FOOTAGE = "A video, a ZIP of frames or a multi-page TIFF."
_DATABASE = "A ZIP of the clips and their coding sheet. Leave it out to use the server's."
_LONGEST_NAME = 200


class _Keeping(Checked):
    keep: bool = Field(False, description="Keep the upload until the job is deleted.")


class _Naming(_Keeping):
    dataset: str | None = Field(
        None,
        max_length=1000,
        description="The clips' folder. Like every path here it lies in the ZIP, or with no "
        "`file` in the server's MICROEXPR_DATASETS_DIR.",
    )


def _database_answers(request: Request) -> None:
    """So that nobody sends gigabytes in vain."""
    request.state.jobs.check()


router = APIRouter(dependencies=[Depends(room_for_a_job), Depends(_database_answers)])


def _add_route(kind: JobKind, extras: type[_Keeping], summary: str, about: str, file: str) -> None:
    form: type[Checked] = type("Form", (SHAPES[kind].options, extras), {"__module__": __name__})
    file_required = extras is _Keeping

    @router.post(
        f"/{kind}",
        name=f"submit_{kind}",
        summary=summary,
        description=about,
        status_code=HTTPStatus.ACCEPTED,
        response_description="The job, which is now safely stored. Follow it at `Location`.",
        responses=problems(UPLOAD_PROBLEMS | {422: "The option named by `field` is at fault."}),
        openapi_extra=form_schema(form, file=file, file_required=file_required),
    )
    async def submit(request: Request, response: Response) -> Job:
        jobs: Jobs = request.state.jobs
        async with received_upload(request, jobs.settings, file_required=file_required) as upload:
            order = _order(kind, form_options(form, upload.fields), upload, file_required)
            path = upload.path if order.uploaded else None
            job = await anyio.to_thread.run_sync(jobs.submit, order, path)
        response.headers["Location"] = request.url_for("show_job", id=job.id).path
        return job


def _order(kind: JobKind, form: Checked, upload: Upload, file_required: bool) -> Order:
    options = form.model_dump(mode="json", exclude_none=True)
    keep, dataset = options.pop("keep"), options.pop("dataset", None)
    # A form whose file was left blank sends neither a name nor a byte.
    uploaded = file_required or bool(upload.filename) or upload.path.stat().st_size > 0
    name = upload.filename.replace("\\", "/").rpartition("/")[2][-_LONGEST_NAME:]
    return Order(
        kind=kind,
        name=(name if uploaded else dataset) or "upload",
        uploaded=uploaded,
        dataset=dataset,
        keep=keep,
        options=options,
    )


_add_route(
    JobKind.ANALYZE,
    _Keeping,
    "Analyse a clip, and keep the result",
    "As `/v1/analyze`, with exports. It doesn't wait behind the other kinds of job.",
    _FOOTAGE,
)
_add_route(
    JobKind.SPOT,
    _Keeping,
    "Spot the movements in a recording",
    "The recording may be of any length. After a crash the work resumes where it was.",
    _FOOTAGE,
)
_add_route(
    JobKind.BATCH,
    _Naming,
    "Analyse many clips",
    "Every video, ZIP and folder of frames, at any depth. A bad clip doesn't fail the others.",
    "A ZIP of the clips. Leave it out to use the server's.",
)
_add_route(
    JobKind.EVALUATE,
    _Naming,
    "Score emotion recognition on a database",
    "As `microexpr evaluate`. Send a `file`, or name a `dataset`.",
    _DATABASE,
)
_add_route(
    JobKind.TRAIN,
    _Naming,
    "Train a model on a database",
    "As `microexpr train`. The model is then listed at `/v1/models`.",
    _DATABASE,
)
