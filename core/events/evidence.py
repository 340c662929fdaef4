"""How surprising a change in the skin's position is, given the noise and what else has moved.

Sensor noise averages out over frames. What doesn't is what a codec does to smooth skin, the
parallax that an inexact depth leaves behind, and the tug of a blink or a glance. The sizes
below, in face units, were fitted to part 0.5 px movements from still faces on simulated clips.
"""

import numpy as np

from microexpr.core.anatomy.layout import LOWER_LIDS, UPPER_LIDS, squared_distances
from microexpr.core.events.series import bridged, frame_noise
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats

LID_ZONE = 0.17  # sites this near an eye's opening move with its lids
_POOLING = 0.07  # the reach over which neighbouring sites are averaged
_HALF_TRUST = 0.015  # the information at which a site gets half its weight in that average
_FLOOR, _FLOOR_PX = 3.3e-4, 0.04  # error that no averaging removes, whichever is larger
_SMOOTH_SKIN = 4.8e-5  # more of it, over the square root of the information
_CODEC_LAG = 1.5e-3  # the same, for each face unit by which the head shifts
_LINGERING = 6  # a codec's errors outlast a frame, so their jitter understates their variance
_DEPTH, _DEPTH_AT_RIM = 0.02, 0.3  # error for each radian by which it turns
_DRIFT = 1e-4  # over one second
_BLINK_TUG = 0.006  # at the lids
_NOT_CLOSING = 0.35  # closure that noise and faint actions can mimic
_IMMOBILE = 1.2  # extra variance where no action reaches
_LEADING_SITES = 8
_QUIET = 0.4  # the z² that the quietest 30% of the sites stay under on a well-behaved clip
_SLIGHT_TURN = 0.05  # radians; beyond it, shading and perspective add to the parallax


class Evidence:
    """The motion of the sites, and the variance that a change in it has when nothing happens.

    `flow` and `pooled` are `(T, sites, 2)`. Unmeasured frames, and the lids during blinks, are
    bridged. `context (T, 9)` holds the other things that move.
    """

    def __init__(self, measurement: Measurement, closure: Floats, blinking: Flags) -> None:
        canvas, measured = measurement.canvas, measurement.measured
        self.fps, sites = measurement.fps, canvas.sites
        from_eyes = canvas.sites_from_eyes
        self.lids = from_eyes < LID_ZONE
        flow = bridged(measurement.flow[:, : canvas.site_rows.stop], measured)
        self.flow = flow[:, canvas.site_rows].copy()
        self.flow[:, self.lids] = bridged(self.flow[:, self.lids], ~blinking)

        sharpness = _sharpness(measurement.information[canvas.site_rows])
        squared = squared_distances(sites, sites) / _POOLING**2
        near = (
            np.exp(-0.5 * squared.clip(max=16)) * (squared < 16) * (self.lids[:, None] == self.lids)
        )
        weights = near * (sharpness / (sharpness + _HALF_TRUST))[:, :, None]
        weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
        self.pooled = np.stack([self.flow[..., axis] @ weights[axis] for axis in (0, 1)], -1)

        self.noise = frame_noise(self.pooled[measured])
        self._smoothness = np.einsum("akl,ak->la", weights, 1 / (sharpness + 1e-3))
        least = max(_FLOOR, _FLOOR_PX / measurement.px_per_unit)
        self.floor = least**2 + _SMOOTH_SKIN**2 * self._smoothness
        self._prejudice = (1 + _IMMOBILE * (1 - canvas.mobility) ** 2)[:, None]
        depth = _DEPTH + _DEPTH_AT_RIM * np.exp(-canvas.sites_from_rim / 0.15)
        tug = _BLINK_TUG * np.exp(-from_eyes / 0.2)
        couplings = [depth[:, None] ** 2, _CODEC_LAG**2 * self._smoothness, tug[:, None] ** 2]
        self._couplings = np.stack(np.broadcast_arrays(*couplings, self.lids[:, None] * 1.0))

        head = bridged(np.hstack([measurement.turn_radians, measurement.shift]), measured)
        eyes = bridged(_eye_motion(flow), ~blinking)
        closing = 1.5 * np.maximum(closure - _NOT_CLOSING, 0)
        self.context = np.column_stack([head, closing, eyes]).astype(np.float32)

    def lasting_error(self) -> Floats:
        """`(sites,)`: the error that averaging over frames leaves, for this clip's head motion."""
        head = np.zeros_like(self.context[:1])
        head[0, :4] = np.sqrt(np.square(self.context[:, :4]).mean(0))
        return np.asarray(np.sqrt((self.variance(head, np.inf, 0) / self._prejudice)[0].sum(1)))

    def variance(self, context: Floats, averaged_frames: float, span_frames: float) -> Floats:
        """`(C, sites, 2)`, for changes during which the context changed by `(C, 9)`."""
        yaw, pitch, right, down, closure, gaze, iris, upper, lower = context.T
        # In an expression the upper lid rises, or the lower one does, and outruns the iris.
        unlike_expression = 3 * np.maximum(np.abs(iris) + 0.9 * np.minimum(upper, lower), 0)
        glance = np.abs(gaze) + unlike_expression + np.maximum(upper + np.minimum(lower, 0), 0)
        turn = yaw**2 + pitch**2
        causes = np.stack(
            [turn * (1 + turn / _SLIGHT_TURN**2), right**2 + down**2, closure**2, glance**2], 1
        )
        passing = (self.floor + _LINGERING * self.noise**2) / averaged_frames
        steady = self.floor + passing + _DRIFT**2 * span_frames / self.fps
        couplings = (self._couplings * self._prejudice).astype(np.float32)
        steady = (steady * self._prejudice).astype(np.float32)
        return np.asarray(np.tensordot(causes, couplings, 1) + steady)


def score(surprise: Floats, everywhere: Floats) -> Floats:
    """The size over the noise of the few sites that move most, from their z² `(C, sites, 2)`.

    An expression leaves much of the face still. If even the quiet sites of `everywhere` are
    restless, the noise is larger than was thought, as when the light or the view changes.
    """
    leading = np.partition(surprise[..., 0] + surprise[..., 1], -_LEADING_SITES, axis=-1)
    quiet = everywhere.shape[1] * 3 // 10
    unrest = np.partition(everywhere[..., 0] + everywhere[..., 1], quiet, axis=-1)[:, quiet]
    return np.asarray(
        np.sqrt(leading[:, -_LEADING_SITES:].mean(-1) / np.maximum(unrest / _QUIET, 1))
    )


def _sharpness(information: Floats) -> Floats:
    """`(2, sites)`: the information about x and about y, each with the other unknown."""
    (xx, xy), (_, yy) = information.transpose(1, 2, 0)
    return np.stack([xx - xy**2 / (yy + 2e-3), yy - xy**2 / (xx + 2e-3)]).clip(1e-5)


def _eye_motion(flow: Floats) -> Floats:
    """`(T, 4)`: the x and y of the eyes as a whole, and the y of the upper and the lower lids."""
    upper, lower = (flow[:, np.ravel(lids)].mean(1) for lids in (UPPER_LIDS, LOWER_LIDS))
    return np.column_stack([(upper + lower) / 2, upper[:, 1], lower[:, 1]])
