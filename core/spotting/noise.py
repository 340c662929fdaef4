"""The noise that only a long recording reveals: how much each part of the face wanders.

A real face is never as still as a sensor's noise would suggest. It breathes, swallows and
trembles, more in some places and at some times than in others, and its light changes.
"""

import numpy as np
from scipy import ndimage

from microexpr.core.events.evidence import Evidence
from microexpr.core.events.series import bridged, runs, smoothed
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats
from microexpr.core.spotting.direction import lets_go

_REACH_SECONDS = 0.17  # from flank to centre in a typical micro-expression
_LEAST_SECONDS = 1.5  # of measured frames; in less, one movement would pass for the usual
_WANDER = 3.3  # its tails are heavier than its median suggests; more loses 1 px movements
_LIGHT = 0.026  # face units of error, for a change in shading as large as the brightness
_MOMENT_SECONDS = 0.1
_DRIFT_SECONDS = 1.0
_MOST_DRIFT = 0.01  # face units in all; a busy face has no slope worth following


class RecordingEvidence(Evidence):
    """Evidence whose variance also covers each site's own unrest, and changes in the light.

    Positions count from where the skin rests, and not from the reference, which may
    have been caught in a movement.
    """

    def __init__(self, measurement: Measurement, closure: Floats, blinking: Flags) -> None:
        super().__init__(measurement, closure, blinking)
        measured = measurement.measured
        self.pooled = self.pooled - _rest(self.pooled, measurement)
        self._wander = _wander(self.pooled, measured, self.fps)
        shading = bridged(measurement.shading, measured)
        self._own_columns = self.context.shape[1]
        # The engine undoes a change in the whole face's brightness, but not one in its shading.
        self.context = np.hstack([self.context, shading - shading.mean(1, keepdims=True)])

    def variance(self, context: Floats, averaged_frames: float, span_frames: float) -> Floats:
        context, shading = np.hsplit(context, [self._own_columns])
        variance = super().variance(context, averaged_frames, span_frames)
        # As in a random walk, the variance grows with time.
        spans = max(1.0, span_frames / (2 * _REACH_SECONDS * self.fps))
        light = _LIGHT**2 * np.square(shading).max(1)
        return np.asarray(np.maximum(variance, spans * self._wander) + light[:, None, None])


def _rest(skin: Floats, measurement: Measurement) -> Floats:
    """For each row, the more relaxed of the skin's first and its usual position between gaps.

    Both follow the skin's drift.
    """
    rest, moment = np.zeros_like(skin), max(2, round(_MOMENT_SECONDS * measurement.fps))
    for rows in runs(ndimage.maximum_filter1d(measurement.measured, moment)):
        drift = _drift(skin[rows], round(_DRIFT_SECONDS * measurement.fps))
        steady = skin[rows] - drift
        first, usual = steady[:moment].mean(0), np.median(steady[::moment], 0)
        rest[rows] = drift + (first if lets_go(first - usual, measurement.canvas) else usual)
    return rest


def _drift(skin: Floats, lag: int) -> Floats:
    """A straight line from zero, with the median slope, which movements and holds hardly reach."""
    if len(skin) < 4 * lag or not lag:
        return np.zeros_like(skin)
    slope = np.median((skin[lag:] - skin[:-lag])[:: 1 + lag // 10], 0) / lag
    slope = slope.clip(-_MOST_DRIFT / len(skin), _MOST_DRIFT / len(skin))
    return np.asarray(np.arange(len(skin), dtype=skin.dtype)[:, None, None] * slope)


def _wander(skin: Floats, measured: Flags, fps: float) -> Floats:
    """`(sites, 2)`: the variance of a rise and return, from the median over the recording."""
    reach = max(1, round(_REACH_SECONDS * fps))
    tops = np.flatnonzero(ndimage.minimum_filter1d(measured, 2 * reach + 1, mode="constant"))
    if len(tops) < _LEAST_SECONDS * fps:
        return np.zeros(skin.shape[1:], skin.dtype)
    tops = tops[:: max(1, reach // 4)]
    skin = smoothed(skin, reach / 10)
    pulses = skin[tops] - (skin[tops - reach] + skin[tops + reach]) / 2
    return np.asarray(_WANDER * (np.median(np.abs(pulses), 0) / 0.6745) ** 2)
