"""Histograms of oriented optical flow (HOOF): the MDMO paper's reference 22."""

import numpy as np

from microexpr.core.records import Floats, Integers


def weighted_counts(slots: Integers, weights: Floats, size: int) -> Floats:
    """The sum of the `weights (..., N)` that fall in each of `size` slots, as `(..., size)`."""
    groups = np.arange(slots[..., 0].size).reshape(*slots.shape[:-1], 1)
    counts = np.bincount((groups * size + slots).ravel(), weights.ravel(), groups.size * size)
    return counts.reshape(*slots.shape[:-1], size).astype(np.float64)


def as_shares(counts: Floats) -> Floats:
    """Histograms along the last axis that sum to 1. An empty one stays empty."""
    totals = counts.sum(-1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))


def hoof(flow: Floats, bins: int) -> Floats:
    """From `(T, regions, samples, 2)` to each region's mean histogram, `(regions, bins)`.

    A vector counts by its length. Bins run from straight down to straight up, and hold a
    direction together with its mirror image. A NaN vector counts for nothing.
    """
    x, y = np.moveaxis(np.nan_to_num(flow), -1, 0)
    elevation = np.arctan2(-y, np.abs(x))
    slots = ((elevation / np.pi + 0.5) * bins).astype(int).clip(0, bins - 1)
    by_frame = as_shares(weighted_counts(slots, np.hypot(x, y), bins))
    return as_shares(by_frame.sum(0))
