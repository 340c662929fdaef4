"""Routes for what the viewer draws. Each is made when it is asked for, and none is stored."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from microexpr.app.figures.confusion import confusion_figure
from microexpr.app.figures.theme import figure_json
from microexpr.app.figures.timeline import timeline_figure
from microexpr.app.http.errors import problems
from microexpr.app.http.footage import FOOTAGE_PROBLEMS, CurrentFootage, wrong_kind
from microexpr.app.http.jobs import CurrentJobs
from microexpr.app.http.models import show_model
from microexpr.app.http.service import CurrentService, Service
from microexpr.app.jobs.records import BatchClip, JobKind
from microexpr.app.jobs.reports import report_of
from microexpr.app.pictures.excerpt import event_view
from microexpr.app.pictures.view import ClipView, clip_view
from microexpr.app.reports.cards import card_sections
from microexpr.app.viewer.layout import Layout, batch_section
from microexpr.app.viewer.review import Decision, event_at
from microexpr.core.analysis import examine
from microexpr.core.engine import Engine
from microexpr.core.results import Analysis
from microexpr.core.spotting.results import Spotting
from microexpr.models.experiments.evaluate import DatasetEvaluation
from microexpr.models.experiments.train import Training

router = APIRouter(prefix="/v1", responses=problems(FOOTAGE_PROBLEMS))


@router.get("/jobs/{id}/view", summary="Draw a clip", response_model=ClipView)
async def draw_clip(footage: CurrentFootage, request: Request, service: CurrentService) -> Response:
    """The pictures and curves of an `analyze` job that kept its upload."""
    analysis, options = footage.result_as(Analysis), footage.options
    source = footage.folder.kept_upload()

    def draw(engine: Engine) -> ClipView:
        return clip_view(examine(source, options, engine), analysis, engine)

    return await _in_turn(draw, request, service)


@router.get("/jobs/{id}/events/{index}/view", summary="Draw an event", response_model=ClipView)
async def draw_event(
    index: int, footage: CurrentFootage, request: Request, service: CurrentService
) -> Response:
    """The same for one of a `spot` job's `events`, counted from 0, with some frames either side.

    The frames include those to which a coder has moved its onset and its offset.
    """
    result, source = footage.result_as(Spotting), footage.folder.kept_upload()
    event = event_at(result.events, index)

    def draw(engine: Engine) -> ClipView:
        onset, _, offset = footage.review_file.read().decisions.get(index, Decision()).frames(event)
        return event_view(source, result, event, footage.options, engine, (onset, offset))

    return await _in_turn(draw, request, service)


@router.get("/jobs/{id}/timeline", summary="Draw a recording's timeline")
def draw_timeline(footage: CurrentFootage) -> dict[str, Any]:
    """A `spot` job's events, blinks, speech and gaps, as Plotly's JSON."""
    return figure_json(timeline_figure(footage.result_as(Spotting), height_px=128))


@router.get("/jobs/{id}/report", summary="Lay out a job's report")
def lay_out_job(id: str, jobs: CurrentJobs) -> Layout:
    """The tables and figures of a `batch`, `evaluate` or `train` job."""
    folder = jobs.folder(id)
    if folder.order.kind is JobKind.BATCH:
        return Layout.of([batch_section(map(BatchClip.model_validate_json, folder.parts()))], [])
    result = folder.result()
    if not isinstance(result, DatasetEvaluation | Training):
        raise wrong_kind(folder)
    report = report_of(result)
    return Layout.of(report.sections, report.figures)


@router.get("/models/{name}/report", summary="Lay out a model's card")
def lay_out_model(name: str, service: CurrentService) -> Layout:
    """Its card as tables, and its confusion matrix."""
    card = show_model(name, service)
    return Layout.of(card_sections(card), [confusion_figure(card.score)])


async def _in_turn(
    draw: Callable[[Engine], ClipView], request: Request, service: Service
) -> Response:
    with service.places.one():
        return await service.answer(request, lambda analyzer: draw(analyzer.engine))
