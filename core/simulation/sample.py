"""Ready-made simulated clips: one to order, and one for a self-test."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from microexpr.core.face.backend import Landmarker
from microexpr.core.media.encode import write_video
from microexpr.core.records import Matrix, Record
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, blink, expression


class Truth(Record):
    """What a simulated clip holds."""

    options: SimulationOptions
    landmarks: Matrix = Field(description="66 × 2: in the first frame, in pixels.")
    apex_motion_px: Matrix = Field(description="66 × 2: their motion at the apex, less the head's.")


def stage(options: SimulationOptions, portrait: Portrait) -> Simulation:
    """The simulation that these options describe."""
    movements: tuple[Movement, ...] = ()
    if options.actions.lower() != "none":
        shape = expression(options.actions, portrait.landmarks, np.random.default_rng(options.seed))
        course = Course(options.onset_frame, options.apex_frame, options.offset_frame)
        movements = (Movement(shape, options.peak_px, course),)
    blinks = () if options.blink_frame is None else (blink(options.blink_frame, options.fps),)
    conditions = options.model_dump(include=set(Scene.__dataclass_fields__))
    return Simulation(portrait, Scene(movements=movements, blinks=blinks, **conditions))


def simulate(path: Path, options: SimulationOptions, landmarker: Landmarker) -> Truth:
    """Write the clip as H.264."""
    simulation = stage(options, Portrait.load(options.portrait, landmarker, colour=True))
    write_video(path, simulation.frames(), fps=options.fps, crf=options.crf)
    landmarks = simulation.landmarks_px
    apex = min(options.apex_frame, options.frames - 1)
    return Truth(
        options=options, landmarks=landmarks, apex_motion_px=simulation.motion_px(landmarks)[apex]
    )


def sample_frames(landmarker: Landmarker) -> NDArray[np.uint8]:
    """A short clip `(T, H, W)` at 200 fps that holds one movement, of AU12."""
    options = SimulationOptions(
        frames=32, onset_frame=4, apex_frame=14, offset_frame=27, width=352, height=400
    )
    return np.stack(list(stage(options, Portrait.load(None, landmarker)).frames()))
