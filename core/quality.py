"""Warnings about what limits a measurement."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from microexpr.core.engine import Engine
from microexpr.core.errors import SetupError
from microexpr.core.events.series import runs
from microexpr.core.measurement import MOST_TURN_RADIANS, Measurement
from microexpr.core.media.notices import listed
from microexpr.core.records import Flags, Integers, Notice
from microexpr.core.results import Event
from microexpr.core.tracking.reference import Reference

_LEAST_INTEROCULAR_PX = 50
_MOST_YAW_RADIANS = math.radians(25)
_LARGE_TURN_RADIANS = math.radians(8)
_LEAST_FPS = 59
_LEAST_FRAMES = 8
_BESIDE_SECONDS = 0.03
_MOST_DISAGREEMENT = 0.15  # face units


def quality_warnings(
    measurement: Measurement, reference: Reference, blinking: Flags
) -> Iterator[Notice]:
    """Everything about the face and the rate that a reader of the result should know."""
    face, numbers = reference.face, measurement.frame_numbers
    if reference.others:
        yield Notice(
            code="several_faces",
            message=f"Frame {reference.frame.number} shows {len(reference.others) + 1} faces, and "
            "one was analysed. `face.others` lists the rest; `face` chooses (0 is the largest).",
        )
    if face.interocular_px < _LEAST_INTEROCULAR_PX:
        yield Notice(
            code="small_face",
            message=f"The eyes are {face.interocular_px:.0f} px apart. Below "
            f"{_LEAST_INTEROCULAR_PX} px a faint expression is lost in the noise.",
        )
    if abs(face.yaw_radians) > _MOST_YAW_RADIANS:
        yield Notice(
            code="head_turned",
            message=f"The head is turned by about {math.degrees(abs(face.yaw_radians)):.0f}° in "
            "the reference frame, so the far side's regions are unreliable. Use a frontal view.",
        )
    if (turned := np.linalg.norm(measurement.turn_radians, axis=1) > _LARGE_TURN_RADIANS).any():
        yield Notice(
            code="head_turned",
            message=f"The head is turned by more than {math.degrees(_LARGE_TURN_RADIANS):.0f}° "
            f"from the reference in {_spans(turned, numbers)}. Some of that remains in the curves "
            "and can hide an expression. Analyse a shorter range.",
        )
    if not measurement.measured.all():
        yield Notice(
            code="tracking_lost",
            message="The face is absent, covered, partly out of the picture or turned more than "
            f"{math.degrees(MOST_TURN_RADIANS):.0f}° in {_spans(~measurement.measured, numbers)}. "
            "Those rows are null, and are left out of MDMO.",
        )
    if (outside := np.flatnonzero(measurement.canvas.cut_off[1]) + 1).size:
        yield Notice(
            code="face_cut_off",
            message=f"Regions {', '.join(map(str, outside))} lie outside the picture. Their curves "
            "are null and their MDMO is 0, which can mislead a model.",
        )
    if blinking[measurement.reference_rows].any():
        yield Notice(
            code="reference_in_blink",
            message="The reference frame lies in a blink, so the lids' measures are unreliable. "
            "Choose another with `reference_frame`.",
        )
    if measurement.fps < _LEAST_FPS:
        yield Notice(
            code="low_frame_rate",
            message=f"At {measurement.fps:.4g} frames a second, a micro-expression of 0.2 s spans "
            f"{0.2 * measurement.fps:.0f} frames: brief ones may be missed, and timing is coarse. "
            "If this is slow motion, give the camera's rate as `fps`.",
        )


def clip_warnings(measurement: Measurement, events: list[Event]) -> Iterator[Notice]:
    """What limits the search of a clip that has one reference and two ends."""
    if (count := measurement.measured.sum()) < _LEAST_FRAMES:
        yield Notice(
            code="short_clip",
            message=f"Only {count} frames were measured. A faint movement can't be told from "
            "noise in so few, and its timing is coarse.",
        )
    reference = measurement.frame_numbers[measurement.reference_row]
    unfinished = (event for event in events if event.duration_seconds is None)
    ends = (end for e in unfinished for end in (e.onset_frame, e.offset_frame) if end is not None)
    if any(abs(end - reference) <= max(1, _BESIDE_SECONDS * measurement.fps) for end in ends):
        yield Notice(
            code="reference_in_movement",
            message=f"A movement leads away from the reference, frame {reference}, and doesn't "
            "return. If that frame holds an expression, this is its release, and the actions and "
            "emotion are reversed. Choose a neutral `reference_frame`.",
        )


def own_landmarks_warnings(reference: Reference, engine: Engine) -> Iterator[Notice]:
    """A second opinion on a caller's landmarks, where the mesh is at hand and sees a face."""
    with suppress(SetupError):
        given = reference.face
        faces = engine.landmarker().find(reference.frame.pixels)
        apart = [np.linalg.norm(f.landmarks - given.landmarks, axis=1)[17:].mean() for f in faces]
        if apart and min(apart) > _MOST_DISAGREEMENT * given.interocular_px:
            yield Notice(
                code="landmarks_off_the_face",
                message=f"Your landmarks lie {min(apart):.0f} px from those of the nearest face "
                f"found in frame {reference.frame.number}. Check that they belong to that frame, "
                "at its full size: off the face, they give false events.",
            )


def _spans(flags: Flags, numbers: Integers) -> str:
    ends = [(numbers[run.start], numbers[run.stop - 1]) for run in runs(flags)]
    spans = [f"{first}" if first == last else f"{first}–{last}" for first, last in ends]
    return f"frame{'s' if flags.sum() > 1 else ''} {listed(spans)}"
