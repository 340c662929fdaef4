"""Learning a clip's own errors from its quiet frames.

Two errors don't average out over time. The reference frame's noise enters every frame alike,
and a wrong depth leaves motion in step with the head's. Frames in which nothing happens show
both. A clip trimmed to its movement has no such frames, and stays as it is.
"""

from dataclasses import replace

import numpy as np

from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats

# The usual size, over the noise, of the offset and of the error for each radian of yaw and pitch
# and each face unit of shift. Tuned on simulated clips.
_USUAL = np.array([1.5, 250, 250, 80, 80])
_MEMORY_SECONDS = 0.03  # a codec's errors last about this long, so frames within it count as one
_MOST_EXTRAPOLATION = 2
_MOST_OFFSET = 0.003  # face units; anything larger is no error of the reference, but a movement


def settled(measurement: Measurement, quiet: Flags) -> Measurement:
    """The measurement less what a ridge regression on its `quiet` frames takes for error."""
    causes = np.column_stack([np.ones(len(quiet)), measurement.turn_radians, measurement.shift])
    rows = np.flatnonzero(quiet)
    rows = rows[rows != measurement.reference_row]
    frames_per_sample = max(1, _MEMORY_SECONDS * measurement.fps)
    seen = causes[rows]
    # What small turns taught is not stretched to large ones.
    reach = _MOST_EXTRAPOLATION * np.abs(seen).max(0, initial=0)
    causes = causes.clip(-reach, reach)
    hat = np.linalg.solve(seen.T @ seen + np.diag(frames_per_sample / _USUAL**2), seen.T)

    def without_errors(series: Floats) -> Floats:
        errors = np.tensordot(hat.astype(series.dtype), series[rows], 1)
        errors[0] = errors[0].clip(-_MOST_OFFSET, _MOST_OFFSET)
        cleaned = np.tensordot(-causes.astype(series.dtype), errors, 1)
        cleaned += series
        cleaned[measurement.reference_rows] = series[measurement.reference_rows]
        return np.asarray(cleaned)

    flow, responses = (without_errors(each) for each in (measurement.flow, measurement.responses))
    return replace(measurement, flow=flow, responses=responses)
