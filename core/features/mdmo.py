"""The Main Directional Mean Optical-flow feature: equations 9 to 15 of Liu et al. (2016).

Vectors are Cartesian, with x right and y down. Only the final angles count y upwards.
"""

import math

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.regions import MIRRORED_REGIONS
from microexpr.core.records import Floats

BINS = 8


def main_directions(flow: Tensor) -> Tensor:
    """Equations 9 and 10: the mean of the vectors in the fullest of eight direction bins.

    `flow` is `(T, regions, samples, 2)` and the result `(T, regions, 2)`. The bins are centred
    on the axes, so that vertical motion lies on no edge. Of equally full bins the one with the
    larger mean wins, which treats a face and its mirror image alike.
    """
    x, y = (axis.contiguous() for axis in flow.unbind(-1))
    bins = (torch.atan2(y, x).nan_to_num_() * (BINS / (2 * math.pi))).round_().long() & (BINS - 1)
    counts, sums_x, sums_y = (
        x.new_zeros(*x.shape[:-1], BINS).scatter_add_(-1, bins, values)
        for values in (torch.ones_like(x), x, y)
    )
    is_fullest = counts == counts.amax(-1, keepdim=True)
    fullest = torch.where(is_fullest, torch.hypot(sums_x, sums_y), -1).argmax(-1, keepdim=True)
    sums = torch.cat([sums_x.gather(-1, fullest), sums_y.gather(-1, fullest)], -1)
    return sums / counts.gather(-1, fullest)


def mean_polar(series: Floats) -> tuple[Floats, Floats]:
    """Equations 11 and 12: the magnitudes and angles of the mean of `(T, regions, 2)` over time.

    NaN marks a frame that is left out of a region's mean.
    """
    measured = np.isfinite(series).sum(0)
    x, y = (np.nansum(series, 0) / np.maximum(measured, 1)).T
    # Subtracting from zero never gives −0.0, whose angle would be −π or −0.
    return np.hypot(x, y), np.arctan2(0.0 - y, x + 0.0)


def normalised(magnitudes: Floats, angles: Floats) -> Floats:
    """Equations 13 and 14, in the order of equation 15, whose λ belongs to the classifier."""
    largest = magnitudes.max()
    return np.concatenate([magnitudes / largest if largest > 0 else magnitudes, angles])


def mirrored(vector: Floats) -> Floats:
    """The feature of the same movement seen in a mirror."""
    magnitudes, angles = vector.reshape(2, -1)[:, MIRRORED_REGIONS]
    return np.concatenate([magnitudes, np.where(angles < 0, -np.pi, np.pi) - angles])
