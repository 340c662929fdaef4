"""Which of a frame's faces an event was found on."""

from contextlib import closing
from pathlib import Path

import numpy as np

from microexpr.core.engine import Engine
from microexpr.core.exports.columns import Result
from microexpr.core.face.landmarks import Face
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from microexpr.core.results import Event
from microexpr.core.spotting.results import SpottedEvent


def face_rank(
    source: Path, options: Options, engine: Engine, result: Result, event: Event, frame: int
) -> int | None:
    """Its rank by size in that frame, which mustn't be the last. None if it isn't found there."""
    landmarks, numbers = result.face.landmarks, result.clip.frame_numbers
    if isinstance(event, SpottedEvent):
        # The face may have come closer, or gone elsewhere, since it was first seen.
        near, far = np.reshape(event.box_px, (2, 2))
        landmarks = near + (far - near) * (landmarks - landmarks.min(0)) / np.ptp(landmarks, axis=0)
    pair = {"start_frame": frame, "end_frame": int(numbers[numbers > frame][0])}
    clip = open_clip(source, options.model_copy(update=pair), engine.limits)
    with closing(clip.frames()) as frames:
        pixels = next(frames).pixels
    with engine.computing():
        faces = engine.landmarker(options.landmark_backend).find(pixels)
    return next((rank for rank, face in enumerate(faces) if face.is_at(Face(landmarks))), None)
