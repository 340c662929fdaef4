"""All that a page needs to show one clip, as one record."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from microexpr.app.figures.charts import Chart, clip_charts
from microexpr.app.pictures.film import Film
from microexpr.app.pictures.uris import colour_key_uri, data_uri
from microexpr.core.analysis import Study
from microexpr.core.anatomy.regions import REGIONS, Region
from microexpr.core.engine import Engine
from microexpr.core.records import Cube, IntegerVector, Matrix, Notice, Record, Vector
from microexpr.core.results import Analysis, Blink, Emotion, Event

_WIDTH_PX, _LEAST_WIDTH_PX = 392, 112
_FULL_SIZE_FRAMES = 400  # a longer clip shares out the pixels of this many


class FramePictures(Record):
    """One frame, as `data:` URIs."""

    measured: bool = Field(description="If not, `face` shows where the face was last seen.")
    face: str = Field(description="Stabilised.")
    magnified: str = Field(description="The same, with the skin's motion multiplied by `gain`.")
    gain: float = Field(description="10, or less where that would fold the skin.")
    flow: str = Field(description="In the Middlebury colours, to be stretched over `face`.")


class Geometry(Record):
    """What is drawn over the pictures, in face units."""

    box: Vector = Field(description="The pictures' left, top, width and height.")
    polygons: Cube = Field(description="36 × 4 × 2: the regions.")
    arrows: Cube = Field(description="frames × 36 × 2: each region's main motion, to `scale_px`.")
    landmarks: Matrix = Field(description="66 × 2: in the reference frame.")
    landmark_shifts: Cube = Field(description="frames × 66 × 2: their motion since then.")


class ClipView(Record):
    """What `mountClip` in the viewer's scripts takes."""

    format_version: Literal[1] = 1
    frame_numbers: IntegerVector
    times_seconds: Vector
    fps: float
    reference_frame: int
    pictures: list[FramePictures]
    geometry: Geometry
    scale_px: float = Field(description="The motion that has the purest colour and a full arrow.")
    colour_key: str
    charts: list[Chart]
    regions: list[Region]
    region_noise_px: Vector
    noise_floor_px: float
    events: list[Event]
    emotion: Emotion | None = Field(description="Of the strongest event, or a forced one.")
    blinks: list[Blink]
    warnings: list[Notice]


def clip_view(study: Study, analysis: Analysis, engine: Engine) -> ClipView:
    """The study's pictures and curves, with the events, emotions and warnings of `analysis`."""
    measured = study.analysis
    film = Film(study, analysis.events, engine, picture_width_px(measured.clip.frames))
    return ClipView(
        frame_numbers=measured.clip.frame_numbers,
        times_seconds=measured.clip.times_seconds,
        fps=measured.clip.fps,
        reference_frame=measured.face.reference_frame,
        pictures=[
            FramePictures(
                measured=study.measurement.measured[row],
                gain=round(float(film.motion.gains[row]), 2),
                **{name: data_uri(picture) for name, picture in layers._asdict().items()},
            )
            for row, layers in enumerate(film.layers())
        ],
        geometry=_geometry(film),
        scale_px=film.motion.scale_px,
        colour_key=colour_key_uri(),
        charts=clip_charts(study, analysis.events),
        regions=list(REGIONS),
        region_noise_px=measured.face.region_noise_px,
        noise_floor_px=measured.mdmo.noise_floor_px,
        events=analysis.events,
        emotion=analysis.emotion,
        blinks=analysis.blinks,
        warnings=analysis.warnings,
    )


def picture_width_px(frames: int) -> int:
    """Narrower for a long clip, so that its record doesn't grow in step with it.

    >>> [picture_width_px(frames) for frames in (100, 1_000, 10_000)]
    [392, 247, 112]
    """
    return max(_LEAST_WIDTH_PX, int(_WIDTH_PX * min(1, math.sqrt(_FULL_SIZE_FRAMES / frames))))


def _geometry(film: Film) -> Geometry:
    measurement = film.study.measurement
    shifts = film.study.findings.features.landmarks_px / measurement.px_per_unit
    return Geometry(
        box=film.framing.box,
        polygons=measurement.canvas.polygons.round(3),
        arrows=film.motion.arrows.astype(float).round(3),
        landmarks=measurement.canvas.landmarks.round(3),
        landmark_shifts=np.nan_to_num(shifts).astype(float).round(4),
    )
