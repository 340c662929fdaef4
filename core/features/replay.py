"""A second pass over a studied clip, for what its measurement doesn't keep: pixels and poses."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from microexpr.core.anatomy.layout import transform
from microexpr.core.engine import Engine
from microexpr.core.flow.filters import halve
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


def _replay(study: Study, options: Options, engine: Engine) -> Generator[tuple[int, Tracked]]:
    """Each measured frame with its row."""
    reference, measurement = study.reference, study.measurement
    landmarker = None if options.landmarks else engine.landmarker(options.landmark_backend)
    tracker = Tracker(measurement.canvas, reference.frame, [*reference.others.values()], landmarker)
    with closing(study.clip.frames()) as frames:
        for row, tracked in enumerate(tracker.follow(frames, with_landmarks=False)):
            if measurement.measured[row]:
                yield row, tracked
