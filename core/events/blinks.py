"""Blinks: both upper lids drop, or both irises vanish, and come back."""

import numpy as np
from scipy import ndimage

from microexpr.core.events.series import bridged, runs, smoothed
from microexpr.core.measurement import Measurement
from microexpr.core.records import Floats

_LONGEST_SECONDS = 0.8
_HIDDEN = 0.55  # the share of the iris's edges that a blink hides at least
_DROP = 0.017  # or how far the lashes fall at least, in face units
_BESIDE_EYES = [[19, 1], [24, 15]]  # landmarks that move with an eye's socket, but not its lid


def eye_closure(measurement: Measurement) -> Floats:
    """`(T,)`: how far both eyes are closed beyond their state around that time. 1 is a blink."""
    fps, measured = measurement.fps, measurement.measured
    eyes = smoothed(bridged(measurement.eyes, measured), 0.005 * fps)
    sockets = bridged(measurement.flow[:, _BESIDE_EYES, 1].mean(-1), measured)
    iris, lashes = eyes[:, 0], eyes[:, 1] - np.maximum(sockets, 0)
    span = 2 * round(_LONGEST_SECONDS * fps / 2) + 1
    hidden = 1 - iris / np.maximum(-_without_peaks(-iris, span), 1e-9)
    # Lids that widen for a moment must not make the level stretches beside them look like blinks.
    usual = np.maximum(np.minimum(lashes[0], lashes[-1]), np.median(lashes, 0))
    fallen = lashes - np.maximum(_without_peaks(lashes, span), np.minimum(lashes, usual))
    return np.asarray(np.maximum(fallen / _DROP, hidden / _HIDDEN).min(1) * measured)


def _without_peaks(series: Floats, span: int) -> Floats:
    """The series without its peaks narrower than `span`, those cut off by an end included."""
    return np.asarray(ndimage.grey_opening(series, (min(span, 2 * len(series)), 1), mode="mirror"))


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
