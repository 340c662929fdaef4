"""Small operations on series whose first axis is time."""

import math

import numpy as np
from scipy import ndimage

from microexpr.core.records import Flags, Floats

_REPEATED = 5e-5  # a frame that differs less from the last is its copy, and shows no noise
_FEW_FRAMES = 10


def runs(flags: Flags) -> list[slice]:
    """The stretches in which `flags` is set."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def bridged(series: Floats, known: Flags) -> Floats:
    """The series with straight lines across the rows that are not `known`, and level ends."""
    if known.all() or not known.any():
        return series
    rows = np.flatnonzero(known)
    place = np.interp(np.arange(len(known)), rows, np.arange(len(rows)))
    before = place.astype(int)
    share = (place - before).reshape(-1, *[1] * (series.ndim - 1)).astype(series.dtype)
    after = np.minimum(before + 1, len(rows) - 1)
    return np.asarray(series[rows[before]] * (1 - share) + series[rows[after]] * share)


def smoothed(series: Floats, sigma_frames: float) -> Floats:
    """A Gaussian blur over time."""
    if sigma_frames < 0.3:
        return series
    return np.asarray(ndimage.gaussian_filter1d(series, sigma_frames, axis=0, mode="nearest"))


def frame_noise(series: Floats) -> Floats:
    """The standard deviation of each column's frame-to-frame noise.

    It comes from the median third difference, which a smooth movement hardly reaches. In a few
    frames no movement is smooth, so there the quiet columns speak for the rest.
    """
    flat = series.reshape(len(series), -1)
    is_new = np.append(True, _median(np.abs(np.diff(flat, axis=0)).T) > _REPEATED)
    series = series[is_new]
    order = min(3, len(series) - 1)
    if order == 0:
        return np.zeros(series.shape[1:], series.dtype)
    steps = np.abs(np.diff(series, order, axis=0))
    median = _median(steps[:: max(1, len(steps) // 200)])
    noise = median / (0.6745 * math.sqrt(math.comb(2 * order, order)))
    if len(series) < _FEW_FRAMES:
        noise = np.minimum(noise, 4 * np.quantile(noise, 0.3))
    # Averaging over copies gains nothing, so each frame counts as that much noisier.
    return np.asarray(noise / math.sqrt(is_new.mean()))


def _median(values: Floats) -> Floats:
    """Along the first axis. For so few values, sorting is several times faster than `np.median`."""
    ranked = np.sort(values, 0)
    return np.asarray((ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2)
