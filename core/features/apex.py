"""Features of one flow field, from the onset to the apex: Bi-WOOF and a coarse grid.

A field is `(H, W, 2)`, with x right and y down, and NaN off the skin.
"""

import numpy as np

from microexpr.core.features.hoof import as_shares, weighted_counts
from microexpr.core.records import Floats, Integers


def optical_strain(field: Floats) -> Floats:
    """`(H, W)`: the size of the symmetric part of the field's gradient. Rigid motion has none."""
    (du_dy, du_dx), (dv_dy, dv_dx) = (np.gradient(field[..., axis]) for axis in range(2))
    return np.asarray(np.sqrt(du_dx**2 + dv_dy**2 + (du_dy + dv_dx) ** 2 / 2))


def bi_woof(field: Floats, blocks: int, bins: int) -> Floats:
    """Bi-Weighted Oriented Optical Flow, `(blocks², bins)`, scaled to a sum of 1.

    In a block's histogram of directions each vector counts by its length, and the whole histogram
    by the block's mean strain. Bins run anticlockwise, the first centred on image right.
    """
    x, y = np.nan_to_num(field).reshape(-1, 2).T
    directions = np.round(np.arctan2(-y, x) * bins / (2 * np.pi)).astype(int) % bins
    slots = _block_numbers(field, blocks) * bins + directions
    histograms = weighted_counts(slots, np.hypot(x, y), blocks**2 * bins).reshape(-1, bins)
    weighted = histograms * _block_means(optical_strain(field), blocks)[:, None]
    return as_shares(weighted.ravel()).reshape(-1, bins)


def flow_grid(field: Floats, blocks: int) -> Floats:
    """Each block's mean vector, `(blocks², 2)`, over the length of the longest."""
    means = np.stack([_block_means(field[..., axis], blocks) for axis in range(2)], -1)
    return np.asarray(means / (np.linalg.norm(means, axis=-1).max() or 1))


def _block_numbers(field: Floats, blocks: int) -> Integers:
    """`(H × W,)`: each point's block, counted along the rows."""
    down, across = (np.arange(size) * blocks // size for size in field.shape[:2])
    return np.ravel(down[:, None] * blocks + across)


def _block_means(values: Floats, blocks: int) -> Floats:
    """Of `(H, W)`. What lies off the skin counts as still, so a sliver of skin can't lead."""
    numbers = _block_numbers(values, blocks)
    return weighted_counts(numbers, np.nan_to_num(values).ravel(), blocks**2) / np.bincount(numbers)
