"""A second pass over a studied clip, for the pixels that its measurement doesn't keep."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import numpy as np

from microexpr.core.flow.filters import halve
from microexpr.core.media.clip import Pixels
from microexpr.core.records import Floats
from microexpr.core.stages import batched, read_ahead
from microexpr.core.tracking.pose import crop_around, stabilise

if TYPE_CHECKING:
    from microexpr.core.analysis import Study

_AT_ONCE = 16


def posed_frames(study: Study) -> Generator[tuple[Pixels, Floats]]:
    """Each row's source frame, and the map `(3, 3)` onto it from face units.

    A frame that was not measured has the pose in which the face was last seen.
    """
    measurement = study.measurement
    pose = measurement.canvas.face_to_source
    with read_ahead(study.clip) as frames:
        for row, is_measured in enumerate(measurement.measured):
            pose = measurement.poses[row] if is_measured else pose
            yield next(frames).pixels, pose


def stabilised_frames(study: Study) -> Floats:
    """The measured frames `(T, H/2, W/2)` on the canvas, each over its skin's mean brightness.

    Without that division, flicker would decide every pattern that reaches across time.
    """
    canvas, parts = study.measurement.canvas, []
    for batch in batched(posed_frames(study), _AT_ONCE):
        pixels, from_face = zip(*batch, strict=True)
        poses = np.array(from_face) @ np.linalg.inv(canvas.face_to_canvas)
        crop = crop_around(canvas, pixels, poses[0], reaching=poses)
        parts.append(halve(stabilise(canvas, crop, canvas.tensor(poses))).cpu().numpy())
    frames = np.concatenate(parts)[study.measurement.measured]
    skin = canvas.steady_skin.astype(np.float32)
    frames /= np.tensordot(frames, skin / skin.sum())[:, None, None] + 1e-6
    return frames
