"""A clip's head-free motion as it is drawn: one scale, arrows, a dense field and a warp."""

from collections.abc import Sequence

import numpy as np
from torch.nn import functional

from microexpr.app.figures.noise import axis_top_px, telling_frames
from microexpr.app.pictures.framing import planes
from microexpr.core.analysis import Study
from microexpr.core.anatomy.layout import squared_distances
from microexpr.core.events.evidence import LID_ZONE
from microexpr.core.events.series import bridged, smoothed
from microexpr.core.features.curves import SMOOTHING_SECONDS
from microexpr.core.records import Floats
from microexpr.core.results import Event

_GAIN = 10
# Lengths are in face units.
_MOST_ADDED = 0.16  # magnified further than this, skin folds over itself
_ARROW = 0.3  # of an arrow at the full scale
_BLEND, _COLOUR_FADE, _WARP_FADE = 0.05, 0.07, 0.2
_ROUND_SCALES = (
    np.outer(10.0 ** np.arange(-1, 4), [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8]).ravel().round(2)
)
_PULL_BACK_STEPS = 8
_CLEAR_OF_NOISE = 2  # times a region's noise, from which it has an arrow


class Motion:
    """Smoothed over time as the curves are, and zero in frames that were not measured.

    `scale_px` gets the purest colour and a full arrow, and suits the `events`. `gains (T,)` is
    each frame's magnification. `arrows (T, 36, 2)` are in face units, and zero within the noise.
    """

    def __init__(self, study: Study, events: Sequence[Event], cells: Floats) -> None:
        findings, measurement = study.findings, study.findings.cleaned
        canvas, self._cells = measurement.canvas, cells
        self._px_per_unit = measurement.px_per_unit

        def steadied(series: Floats) -> Floats:
            known = bridged(series, measurement.measured)
            smooth = smoothed(known, SMOOTHING_SECONDS * measurement.fps)
            shown = measurement.measured.copy()
            shown[measurement.reference_rows] = False
            return smooth * shown[:, None, None]

        self._flow = steadied(measurement.flow[:, canvas.site_rows])
        # A blink needs no magnifying, and would dwarf everything else.
        blinks = findings.blinking[:, None] & (canvas.sites_from_eyes < 2 * LID_ZONE)
        self._unblinking = np.where(blinks[..., None], 0, self._flow)

        squared = squared_distances(cells.reshape(-1, 2), canvas.sites)
        weights = np.exp(-0.5 * (squared - squared.min(1, keepdims=True)) / _BLEND**2)
        weights = np.where(weights > 1e-4, weights, 0) / weights.sum(1, keepdims=True)
        self._weights = weights.astype(np.float32)
        self._off_skin = (np.sqrt(squared.min(1).clip(0)) - 0.07).clip(0)[:, None]

        peaks = np.quantile(np.linalg.norm(self._unblinking, axis=-1), 0.98, axis=1)
        self.gains = np.minimum(_GAIN, 1 + _MOST_ADDED / np.maximum(peaks, 1e-9))
        peaks_px = peaks[telling_frames(study, events)] * self._px_per_unit
        least_px = axis_top_px(peaks_px, study.analysis, events)
        self.scale_px = float(_ROUND_SCALES[np.searchsorted(_ROUND_SCALES[:-1], least_px)])

        main_px = steadied(findings.features.main_px)
        size_px = np.linalg.norm(main_px, axis=-1, keepdims=True)
        noise_px = _CLEAR_OF_NOISE * study.analysis.face.region_noise_px[:, None]
        # A clip of a few frames overstates its noise, and must still show its event.
        above_noise = size_px > np.minimum(noise_px, self.scale_px / 4)
        self.arrows = above_noise * main_px * _ARROW / np.maximum(size_px, self.scale_px)

    def field(self, row: int) -> Floats:
        """The flow at the cells, as a share of the full scale."""
        return self._dense(self._flow[row], _COLOUR_FADE) * (self._px_per_unit / self.scale_px)

    def warp(self, row: int) -> Floats:
        """For each cell of the magnified frame, the way to the frame's own picture of it.

        Skin that rests at x lies at x + u in the frame, and is to be shown at x + gain · u.
        """
        flow, gain = planes(self._dense(self._unblinking[row], _WARP_FADE)), float(self.gains[row])
        cells, found = planes(self._cells), flow
        first, last = cells[:, :1, :1], cells[:, -1:, -1:]
        for _ in range(_PULL_BACK_STEPS):
            rest = cells - gain * found
            grid = (2 * (rest - first) / (last - first) - 1).permute(1, 2, 0)
            there = functional.grid_sample(flow[None], grid[None], "bilinear", "border", True)[0]
            # Half steps, since whole ones swing to and fro where the skin is stretched.
            found = (found + there) / 2
        return ((1 - gain) * found).permute(1, 2, 0).numpy()

    def _dense(self, at_sites: Floats, fade: float) -> Floats:
        blended = self._weights @ at_sites.astype(np.float32)
        faded = blended * np.exp(-((self._off_skin / fade) ** 2))
        return np.asarray(faded.reshape(self._cells.shape))
