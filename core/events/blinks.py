"""Blinks: both upper lids drop, or both irises vanish, and come back."""

import numpy as np
from scipy import ndimage

from microexpr.core.anatomy.layout import UPPER_LIDS
from microexpr.core.events.series import bridged, runs, smoothed
from microexpr.core.measurement import Measurement
from microexpr.core.records import Floats

_LONGEST_SECONDS = 0.8
_HIDDEN = 0.55  # a blink hides this share of the iris's edges,
_DROP = 0.02  # or lowers the lids this far in face units, or does some of each
_BESIDE_EYES = [[19, 1], [24, 15]]  # landmarks that move with an eye's socket, but not its lid


def eye_closure(measurement: Measurement) -> Floats:
    """`(T,)`: how far both eyes are closed beyond their state around that time. 1 is a blink."""
    down = measurement.flow[:, :66, 1]
    sockets = np.maximum(down[:, _BESIDE_EYES].mean(-1), 0)
    iris, lashes = measurement.eyes.transpose(1, 0, 2)
    signs = np.stack([iris, lashes - sockets, down[:, UPPER_LIDS].mean(-1) - sockets], 1)
    signs = smoothed(bridged(signs, measurement.measured), 0.005 * measurement.fps)
    iris, heights = signs[:, 0], signs[:, 1:]
    span = 2 * round(_LONGEST_SECONDS * measurement.fps / 2) + 1
    hidden = 1 - iris / np.maximum(-_when_open(-iris, span), 1e-9)
    fallen = heights - _when_open(heights, span)
    return np.asarray((fallen.max(1) / _DROP + hidden / _HIDDEN).min(1) * measurement.measured)


def _when_open(closing: Floats, span: int) -> Floats:
    """A sign of closing without its peaks narrower than `span`, those cut by an end included."""
    size = (min(span, 2 * len(closing) - 1), *[1] * (closing.ndim - 1))
    without_peaks = ndimage.grey_opening(closing, size, mode="mirror")
    # Eyes that widen for a moment must not make the usual state beside it look like a blink.
    usual = np.maximum(np.minimum(closing[0], closing[-1]), np.median(closing, 0))
    return np.asarray(np.maximum(without_peaks, np.minimum(closing, usual)))


def find_blinks(closure: Floats) -> list[slice]:
    """The rows of each blink, from where the lids start to close to where they are open again."""
    found = np.zeros(len(closure), bool)
    for closed in runs(closure >= 1):
        floor = 0.05 * closure[closed].max()
        first, last = closed.start, closed.stop - 1
        while first > 0 and _goes_on(closure[first], closure[first - 1], floor):
            first -= 1
        while last < len(closure) - 1 and _goes_on(closure[last], closure[last + 1], floor):
            last += 1
        found[first : last + 1] = True
    return runs(found)


def _goes_on(here: float, outwards: float, floor: float) -> bool:
    return here > floor and (outwards < here or here > 0.6)
