"""The four charts of a clip, and what each shows for an event or for a region."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from microexpr.app.figures.change_map import LANDMARK_NAMES, change_map
from microexpr.app.figures.curves import Series, add_curves
from microexpr.app.figures.frames import frames_figure
from microexpr.app.figures.noise import QUIET_SHARE, quiet_frames, quiet_level
from microexpr.app.figures.theme import figure_json
from microexpr.core.analysis import Study
from microexpr.core.anatomy.layout import squared_distances
from microexpr.core.anatomy.regions import MIRRORED_REGIONS, REGIONS
from microexpr.core.records import Floats, Record
from microexpr.core.results import Event

_AT_ONCE = 3  # curves
_HEIGHT_PX = 118
_OVER_NOISE = 4  # an axis spans at least this many noise floors, so that noise looks small

_FLOW = (
    "How far a region's skin has moved since the reference frame, with the head's motion removed. "
    "Noise is the level that the analysis estimates for these regions when nothing moves."
)
_MAP = "How far each of the 66 landmarks has moved since the reference frame."
_CLM = "Single rows of the map. They rest on the same evidence as the skin's motion."
_LBP = "How much the skin's texture differs from the reference frame's. Camera noise lifts it too."
_QUIET = (
    f" Noise is what these curves stay below in {QUIET_SHARE:.0%} of the frames without an event "
    "or a blink."
)
_NO_QUIET = " No noise floor is drawn, since too few frames are free of events and blinks."


class Chart(Record):
    """A Plotly figure of which a page shows a few traces at a time."""

    title: str
    note: str = Field(description="What it shows, and what its noise floor is.")
    figure: dict[str, Any]
    choices: dict[str, list[int]] | None = Field(
        description="The traces to show for `event 0`, `region 26` and so on, or for the `clip` "
        "if it has no event. Null if all are always shown."
    )


def clip_charts(study: Study, events: Sequence[Event]) -> list[Chart]:
    """Regions' motion, the CLM change map, CLM curves and LBP curves."""
    flow, clm, lbp = _series(study, events)
    canvas, clear = study.measurement.canvas, ~study.findings.blinking
    with_mirror = [[own, mirror] for own, mirror in enumerate(MIRRORED_REGIONS)]
    nearest = squared_distances(canvas.polygons.mean(1), canvas.landmarks).argsort(1)[:, :_AT_ONCE]
    noise = _QUIET if np.isfinite(clm.floors).any() else _NO_QUIET
    # One axis for all regions, so that a still one looks still.
    tops = [
        np.fmax.reduce([*each.curves[clear].flat, *_OVER_NOISE * each.floors[each.floors < np.inf]])
        for each in (flow, clm)
    ]
    top_px = 1.05 * float(np.fmax.reduce([*tops, 0.5]))

    def chart(title: str, note: str, series: Series, by_region: list[list[int]]) -> Chart:
        is_texture = series is lbp
        # Areas differ in their usual level of texture change, so each is ranked against its own.
        level = np.nanmedian(np.nan_to_num(series.curves), 0) + 1e-9 if is_texture else 1
        ranked = np.nan_to_num(series.curves / level)
        ranked[:, : len(REGIONS) * is_texture] = -np.inf
        choices = _leading(study, events, ranked)
        choices |= {f"region {index + 1}": own for index, own in enumerate(by_region)}
        figure = frames_figure(study, y="1 − d" if is_texture else "Pixels", height_px=_HEIGHT_PX)
        figure.update_yaxes(rangemode="tozero", range=None if is_texture else [0, top_px])
        shown = add_curves(figure, study.measurement.frame_numbers, series, choices)
        return Chart(title=title, note=note, figure=figure_json(figure), choices=shown)

    heat = figure_json(change_map(study, top_px))
    return [
        chart("Skin motion", _FLOW, flow, with_mirror),
        Chart(title="CLM change map", note=_MAP, figure=heat, choices=None),
        chart("CLM curves", _CLM + noise, clm, nearest.tolist()),
        chart("LBP curves", _LBP + noise, lbp, with_mirror),
    ]


def _series(study: Study, events: Sequence[Event]) -> tuple[Series, Series, Series]:
    curves, quiet = study.analysis.curves, quiet_frames(study, events)
    regions = [f"region {region.number}" for region in REGIONS]
    landmarks = [name for _, name in sorted(LANDMARK_NAMES.items())]
    areas = [area.replace("_", " ") for area in curves.lbp_areas]
    lbp = np.column_stack([curves.lbp, *curves.lbp_areas.values()])
    return (
        Series(regions, curves.flow, study.analysis.face.region_noise_px, " px"),
        Series(landmarks, curves.clm, quiet_level(curves.clm, quiet), " px"),
        Series(regions + areas, lbp, quiet_level(lbp, quiet), ""),
    )


def _leading(study: Study, events: Sequence[Event], curves: Floats) -> dict[str, list[int]]:
    """The columns that change most in each event or, with none, in the clip."""
    measurement = study.measurement
    numbers, clear = measurement.frame_numbers, measurement.measured & ~study.findings.blinking
    spans = {f"event {i}": (e.mdmo.start_frame, e.mdmo.end_frame) for i, e in enumerate(events)}
    choices = {}
    for name, (first, last) in (spans or {"clip": (numbers[0], numbers[-1])}).items():
        seen = curves[clear & (numbers >= first) & (numbers <= last)]
        choices[name] = np.argsort(-seen.max(0, initial=-1e9))[:_AT_ONCE].tolist()
    return choices
