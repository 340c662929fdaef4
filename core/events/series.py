"""Small operations on series whose first axis is time."""

import numpy as np
from scipy import ndimage

from microexpr.core.records import Flags, Floats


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

    It comes from the median third difference, which a smooth movement hardly reaches.
    """
    order = min(3, len(series) - 1)
    gain = np.sqrt([1, 2, 6, 20][order])
    steps = np.abs(np.diff(series, order, axis=0))
    return np.asarray(np.median(steps[:: max(1, len(steps) // 200)], axis=0) / (0.6745 * gain))
