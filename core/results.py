"""An analysis: the one object that HTTP, the command line and Python return."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import numpy as np
from pydantic import Field

from microexpr.core.records import Cube, IntegerVector, Matrix, Notice, Record, Vector


class Kind(StrEnum):
    """`micro` lasts at most 0.5 s, `macro` longer; `unknown` if the clip is too short to tell."""

    MICRO = "micro"
    MACRO = "macro"
    UNKNOWN = "unknown"


class Side(StrEnum):
    """The subject's own side: their left is on the image's right."""

    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"


class ClipInfo(Record):
    """The frames that were analysed. Every curve has one row for each."""

    frames: int = Field(description="The number of frames.")
    fps: float = Field(description="Frames a second.")
    width: int = Field(description="Of the upright image, in pixels.")
    height: int = Field(description="Of the upright image, in pixels.")
    frame_numbers: IntegerVector = Field(description="Each frame's number.")
    times_seconds: Vector = Field(description="Each frame's time, from the file's first frame.")

    def seconds_at(self, frames: Sequence[int]) -> list[float]:
        """The times of these frames."""
        return [float(time) for time in np.interp(frames, self.frame_numbers, self.times_seconds)]

    def count(self, start_frame: int, end_frame: int) -> int:
        """How many frames lie in this range, both ends included."""
        start, stop = np.searchsorted(self.frame_numbers, [start_frame, end_frame + 1])
        return int(stop - start)


class OtherFace(Record):
    """A face in the reference frame that was not analysed."""

    index: int = Field(description="Pass this as `face` to analyse it.")
    box_px: tuple[float, float, float, float] = Field(description="Left, top, right, bottom.")


class FaceInfo(Record):
    """The face that was analysed, as it is in the reference frame."""

    index: int = Field(description="Its rank by size: 0 is the largest.")
    reference_frame: int = Field(description="The frame that motion is measured from.")
    landmarks: Matrix = Field(description="66 × 2: x right and y down, in pixels.")
    interocular_px: float = Field(description="The distance between the centres of the eyes.")
    region_noise_px: Vector = Field(description="36: the noise of each region's flow curve.")
    others: list[OtherFace] = Field(description="The other faces in that frame.")


class Mdmo(Record):
    """The Main Directional Mean Optical-flow feature (Liu et al. 2016) of a range of frames."""

    start_frame: int = Field(description="The range's first frame.")
    end_frame: int = Field(description="The range's last frame, included.")
    vector: Vector = Field(
        description="72: the 36 magnitudes over their maximum, then the 36 angles in radians "
        "(0 is image right along the line of the eyes, π/2 is up). Zeros if nothing moved at all."
    )
    magnitudes_px: Vector = Field(description="36: the magnitudes before that division.")
    noise_floor_px: float = Field(
        description="What three regions in four stay below when nothing moves."
    )


class Curves(Record):
    """One row a frame. A frame that could not be measured is filled with `null`."""

    clm: Matrix = Field(
        description="frames × 66: each landmark's distance from the reference, "
        "head motion removed, in pixels."
    )
    clm_xy: Cube | None = Field(
        description="frames × 66 × 2: the same as x (right) and y (down), if `clm_xy` was set."
    )
    lbp: Matrix = Field(
        description="frames × 36: each region's LBP difference from the reference, "
        "1 − d of Yan et al.'s equation 1."
    )
    lbp_areas: dict[str, Vector] = Field(description="The same for that paper's named areas.")
    flow: Matrix = Field(description="frames × 36: the size of each region's main motion, px.")
    intensity_px: Vector = Field(
        description="frames: the motion of the moving regions, which events are read from."
    )


class ActionUnit(Record):
    """A FACS action that would explain the movement. It is a lead for a coder, not a code."""

    name: str = Field(description="Such as `AU12`.")
    side: Side
    score: float = Field(description="From 0 to 1: how well the action matches where it acts.")


class Emotion(Record):
    """A classifier's reading of a movement. It says nothing of what a person feels or intends."""

    label: str = Field(description="The most probable class.")
    probabilities: dict[str, float] = Field(description="Each class's probability.")
    model: str = Field(description="The model's name.")
    trained_on: str = Field(description="What the model was trained on.")
    validated: bool = Field(
        description="True only for a model scored on held-out subjects of real, labelled clips."
    )


class ApexByMethod(Record):
    """The apex frame as each kind of curve has it. Flow and CLM share their evidence."""

    flow: int = Field(description="From the moving regions' flow; the event's `apex_frame`.")
    clm: int = Field(description="From the moving landmarks' CLM curves.")
    lbp: int = Field(description="From the moving regions' LBP curves.")


class Event(Record):
    """One facial movement."""

    kind: Kind
    onset_frame: int | None = Field(description="Where it leaves its baseline; null if unseen.")
    apex_frame: int = Field(description="Where it is largest.")
    offset_frame: int | None = Field(description="Where it is back at it; null if unseen.")
    duration_seconds: float | None = Field(description="From onset to offset.")
    peak_px: float = Field(description="How far the skin that moves most has moved at the apex.")
    peak_speed_px_per_second: float = Field(description="That skin's highest speed.")
    score: float = Field(description="The movement's size over the noise.")
    apex_by_method: ApexByMethod
    regions: list[int] = Field(description="The regions that move, 1 to 36.")
    action_units: list[ActionUnit] = Field(description="Likely actions, the strongest first.")
    mdmo: Mdmo = Field(description="From onset to offset, measured from the onset.")
    features: dict[str, Vector] = Field(
        default={}, description="Those asked for by `features`, over the same frames as `mdmo`."
    )
    emotion: Emotion | None = Field(None, description="The model's reading of those frames.")

    @property
    def neutral_frame(self) -> int:
        """Its first frame or, if only its offset was seen, its last."""
        ends_at_rest = self.onset_frame is None and self.offset_frame is not None
        return self.mdmo.end_frame if ends_at_rest else self.mdmo.start_frame


class Blink(Record):
    """A closing and opening of the eyes."""

    onset_frame: int = Field(description="Where the lids start to close.")
    offset_frame: int = Field(description="Where they are open again.")


class Provenance(Record):
    """What is needed to repeat the analysis."""

    version: str = Field(description="Of microexpr.")
    device: str = Field(description="Where it ran, such as `cpu` or `cuda:0`.")
    settings: dict[str, Any] = Field(description="Every option, and what the preset stood for.")
    input_sha256: str = Field(description="Of the file, or of the frames of a folder or array.")
    timings_ms: dict[str, float] = Field(description="Wall time of each stage.")


class Analysis(Record):
    """Everything measured in one clip."""

    event: Event | None = Field(description="The strongest; null if nothing rose above the noise.")
    emotion: Emotion | None = Field(
        None, description="That event's, or with `force_emotion` and no event the whole range's."
    )
    events: list[Event] = Field(description="Every movement, in time order.")
    blinks: list[Blink] = Field(description="Blinks, which are never events.")
    warnings: list[Notice] = Field(description="Read these before trusting the rest.")
    clip: ClipInfo
    face: FaceInfo
    mdmo: Mdmo = Field(description="Of the whole requested range.")
    features: dict[str, Vector] = Field(
        default={}, description="Those asked for by `features`, of the whole requested range."
    )
    curves: Curves
    provenance: Provenance
