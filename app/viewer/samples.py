"""Simulated footage for someone who has none at hand."""

from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from microexpr.core.face.backend import Landmarker
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.sample import stage
from microexpr.core.simulation.scene import Course, Movement, Scene, blink, expression

_CLIP = SimulationOptions(width=352, height=400)
_RECORDING_FPS, _RECORDING_FRAMES = 60, 360
_MOVEMENTS = (
    ("12", 2.0, Course(30, 38, 52)),
    ("4", 1.5, Course(120, 127, 140)),
    ("1+2", 2.5, Course(200, 208, 222)),
    ("L14", 1.5, Course(300, 309, 324)),
)
_BLINK_FRAMES = (80, 255)


class Sample(StrEnum):
    """A `clip` of one faint smile, or a `recording` of four movements and two blinks."""

    CLIP = "clip"
    RECORDING = "recording"


def sample_video(sample: Sample, landmarker: Landmarker) -> bytes:
    """As an MP4 file."""
    portrait = Portrait.load(None, landmarker, colour=True)
    simulation = stage(_CLIP, portrait) if sample is Sample.CLIP else _recording(portrait)
    with TemporaryDirectory() as folder:
        path = Path(folder, "sample.mp4")
        write_video(path, simulation.frames(), fps=simulation.scene.fps, preset="veryfast")
        return path.read_bytes()


def _recording(portrait: Portrait) -> Simulation:
    rng = np.random.default_rng(0)
    movements = tuple(
        Movement(expression(code, portrait.landmarks, rng), peak_px, course)
        for code, peak_px, course in _MOVEMENTS
    )
    scene = Scene(
        frames=_RECORDING_FRAMES,
        fps=_RECORDING_FPS,
        width=_CLIP.width,
        height=_CLIP.height,
        movements=movements,
        blinks=tuple(blink(frame, _RECORDING_FPS) for frame in _BLINK_FRAMES),
    )
    return Simulation(portrait, scene)
