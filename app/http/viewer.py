"""The viewer's page, its files and its samples."""

import mimetypes
from importlib.resources import files

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

from microexpr.app.http import displays, review
from microexpr.app.http.errors import problems
from microexpr.app.http.service import CurrentService
from microexpr.app.viewer.samples import Sample, sample_video

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; "  # Plotly writes styles of its own.
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# A file is asked after at each use, so that an upgrade never runs a mix of old and new scripts.
_HEADERS = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"}
_OURS = StaticFiles(directory=str(files("microexpr.app.viewer") / "static"))
_PLOTLY = StaticFiles(directory=str(files("plotly") / "package_data"))

# Windows' registry may call it text/plain, which a browser won't run as a module.
mimetypes.add_type("text/javascript", ".js")

router = APIRouter(tags=["Viewer"])
router.include_router(displays.router)
router.include_router(review.router)


@router.get("/", include_in_schema=False)
async def page(request: Request) -> Response:
    return await static_file("index.html", request)


@router.get("/static/{path:path}", include_in_schema=False)
async def static_file(path: str, request: Request) -> Response:
    folder = _PLOTLY if path == "plotly.min.js" else _OURS
    response = await folder.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response


@router.get(
    "/v1/samples/{sample}",
    summary="Make a simulated sample",
    response_class=Response,
    responses={
        200: {"description": "A video to upload.", "content": {"video/mp4": {}}},
        **problems({422: "There is no such sample.", 503: "The installation is at fault."}),
    },
)
async def make_sample(sample: Sample, service: CurrentService) -> Response:
    """A public-domain portrait, moved by the simulator."""
    with service.places.one():
        video = await service.in_turn(lambda own: sample_video(sample, own.engine.landmarker()))
    return Response(video, media_type="video/mp4")
