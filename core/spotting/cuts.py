"""Cuts: the head or the light changes between two frames as nothing in a steady shot can."""

import numpy as np
from scipy import ndimage

from microexpr.core.events.series import bridged
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats

_HEAD_JUMP = 0.03  # face units or radians
_LIGHT_JUMP = 0.06  # as a share of the brightness
_SUDDEN = 3  # times any other step within `_NEAR_FRAMES`
_NEAR_FRAMES = 3  # more than one, for videos that repeat each frame
_MARGIN_SECONDS = 0.04  # on either side: the gap must be too long for a movement to bridge


def find_cuts(measurement: Measurement) -> Flags:
    """`(T,)`: the measured frames on either side of each cut."""
    measured = measurement.measured
    head = np.hstack([measurement.shift, measurement.turn_radians])
    jumps = _jumps(head, measured, _HEAD_JUMP) | _jumps(measurement.shading, measured, _LIGHT_JUMP)
    margin = max(1, round(_MARGIN_SECONDS * measurement.fps))
    return np.asarray(ndimage.maximum_filter1d(jumps, 2 * margin, origin=-1) & measured)


def _jumps(series: Floats, measured: Flags, least: float) -> Flags:
    """The rows of `(T, N)` that lie far from the row before, for what goes on around them."""
    series = np.nan_to_num(bridged(series, measured))
    steps = np.abs(np.diff(series, axis=0, prepend=series[:1])).max(1)
    others = np.arange(-_NEAR_FRAMES, _NEAR_FRAMES + 1) != 0
    around = ndimage.maximum_filter(steps, footprint=others, mode="constant")
    return np.asarray(steps > np.maximum(least, _SUDDEN * around))
