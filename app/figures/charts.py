"""The four charts of a clip, and what each shows for an event or for a region."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from microexpr.app.figures.change_map import LANDMARK_NAMES, change_map
from microexpr.app.figures.choices import Choices, chart_choices
from microexpr.app.figures.curves import Series, add_curves
from microexpr.app.figures.frames import frames_figure
from microexpr.app.figures.noise import (
    QUIET_SHARE,
    axis_top_px,
    quiet_frames,
    quiet_level,
    telling_frames,
)
from microexpr.app.figures.theme import figure_json
from microexpr.core.analysis import Study
from microexpr.core.anatomy.regions import REGIONS
from microexpr.core.records import Record
from microexpr.core.results import Event

_HEIGHT_PX = 124
_HEADROOM = 1.2  # for the names of the marks

_FLOW = (
    "How far a region's skin has moved since the reference frame, with the head's motion removed. "
    "Grey reaches the noise that the analysis estimates for the noisiest of these regions. "
    "It is a typical error, not a limit: a still region often crosses it."
)
_MAP = "How far each of the 66 landmarks has moved since the reference frame."
_CLM = "Single rows of the map. They rest on the same evidence as the regions' motion."
_LBP = (
    "How much the skin's texture differs from the reference frame's, where d is the correlation "
    "of their LBP histograms. Camera noise and compression lift it too."
)
_QUIET = (
    f" Grey is what the noisiest of these curves stays below in {QUIET_SHARE:.0%} of this clip's "
    "frames without an event or a blink."
)
_NO_QUIET = " No noise floor is drawn, since too few frames are free of events and blinks."


class Chart(Record):
    """A Plotly figure of which a page shows a few traces at a time."""

    title: str
    note: str = Field(description="What it shows, and what its noise floor is.")
    figure: dict[str, Any]
    choices: Choices | None = Field(description="Each choice's traces; null if there is no choice.")


def clip_charts(study: Study, events: Sequence[Event]) -> list[Chart]:
    """Regions' motion, the CLM change map, CLM curves and LBP curves."""
    flow, clm, lbp = _series(study, events)
    regions, landmarks, areas = chart_choices(study, events)
    noise = _QUIET if np.isfinite(clm.floors).any() else _NO_QUIET
    # One axis for all regions and landmarks, so that a still one looks still.
    telling = np.hstack([flow.curves, clm.curves])[telling_frames(study, events)]
    top_px = axis_top_px(telling, study.analysis, events)

    def chart(title: str, note: str, series: Series, choices: Choices) -> Chart:
        figure = frames_figure(study, y=series.axis, height_px=_HEIGHT_PX)
        figure.update_yaxes(
            rangemode="tozero", range=[0, _HEADROOM * top_px] if series.unit else None
        )
        shown = add_curves(figure, study.measurement.frame_numbers, series, choices)
        return Chart(title=title, note=note, figure=figure_json(figure), choices=shown)

    heat = figure_json(change_map(study, top_px))
    return [
        chart("Motion of regions", _FLOW, flow, regions),
        Chart(title="CLM change map", note=_MAP, figure=heat, choices=None),
        chart("CLM curves", _CLM + noise, clm, landmarks),
        chart("LBP curves", _LBP + noise, lbp, areas),
    ]


def _series(study: Study, events: Sequence[Event]) -> tuple[Series, Series, Series]:
    curves, quiet = study.analysis.curves, quiet_frames(study, events)
    regions = [f"#{region.number}" for region in REGIONS]
    landmarks = [name for _, name in sorted(LANDMARK_NAMES.items())]
    areas = [area.replace("_", " ") for area in curves.lbp_areas]
    lbp = np.column_stack([curves.lbp, *curves.lbp_areas.values()])
    return (
        Series(regions, curves.flow, study.analysis.face.region_noise_px),
        Series(landmarks, curves.clm, quiet_level(curves.clm, quiet)),
        Series(regions + areas, lbp, quiet_level(lbp, quiet), axis="1 − d", unit=""),
    )
