"""A second pass over a studied clip, for what its measurement doesn't keep: pixels and poses."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from microexpr.core.anatomy.layout import transform
from microexpr.core.engine import Engine
from microexpr.core.flow.filters import halve
from microexpr.core.media.clip import Frame
from microexpr.core.options import Options
from microexpr.core.records import Floats
from microexpr.core.tracking.tracker import Tracked, Tracker

if TYPE_CHECKING:
    from microexpr.core.analysis import Study


def stabilised_frames(study: Study, options: Options, engine: Engine) -> Floats:
    """The measured frames `(T, H/2, W/2)` on the canvas, each over its skin's mean brightness.

    Without that division, flicker would decide every pattern that reaches across time.
    """
    with engine.computing(), closing(_replay(study, options, engine)) as replay:
        frames = np.stack([halve(tracked.image[None])[0].cpu().numpy() for _, tracked in replay])
    skin = study.measurement.canvas.steady_skin.astype(np.float32)
    frames /= np.tensordot(frames, skin / skin.sum())[:, None, None] + 1e-6
    return frames


def landmarks_by_frame(study: Study, options: Options, engine: Engine) -> dict[int, Floats]:
    """The reference's landmarks, carried by head and skin into each measured frame, in pixels."""
    canvas, flow = study.measurement.canvas, study.measurement.flow
    with engine.computing(), closing(_replay(study, options, engine)) as replay:
        return {
            tracked.number: transform(
                tracked.pose @ canvas.face_to_canvas,
                canvas.landmarks + flow[row, canvas.landmark_rows],
            )
            for row, tracked in replay
        }


def followed(study: Study, options: Options, engine: Engine) -> Generator[tuple[Frame, Tracked]]:
    """Every frame of the source with its pose. Advance it while the engine is `computing`."""
    reference, measurement = study.reference, study.measurement
    landmarker = None if options.landmarks else engine.landmarker(options.landmark_backend)
    tracker = Tracker(measurement.canvas, reference.frame, [*reference.others.values()], landmarker)
    # `itertools.tee` would hold on to dozens of frames that both sides have had.
    waiting: deque[Frame] = deque()

    def noted(frame: Frame) -> Frame:
        waiting.append(frame)
        return frame

    with closing(study.clip.frames()) as frames:
        for tracked in tracker.follow(map(noted, frames), with_landmarks=False):
            yield waiting.popleft(), tracked


def _replay(study: Study, options: Options, engine: Engine) -> Generator[tuple[int, Tracked]]:
    """Each measured frame with its row."""
    with closing(followed(study, options, engine)) as frames:
        for row, (_, tracked) in enumerate(frames):
            if study.measurement.measured[row]:
                yield row, tracked
