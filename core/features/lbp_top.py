"""Local binary patterns on three orthogonal planes (LBP-TOP): the MDMO paper's reference 23."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from microexpr.core.features.catalogue import LbpTop
from microexpr.core.features.hoof import as_shares
from microexpr.core.features.lbp import lbp_codes, uniform_bins
from microexpr.core.records import Floats

_Axes = tuple[int, int, int]

# A volume's axes (T, H, W), as the batch, the rows and the columns of each plane.
_XY, _XT, _YT = (0, 1, 2), (1, 0, 2), (2, 0, 1)
_CODES = 256
_PIXELS_AT_ONCE = 2**17  # it keeps the work in the processor's cache, and bounds the memory


class Planes:
    """One clip's histograms. Variants share all that they can: Table 5's 64 take 36 passes.

    `volume` is `(T, H, W)`. `labels (H, W)` give each pixel's region, or `regions` for none.
    """

    def __init__(self, volume: Tensor, labels: Tensor, regions: int) -> None:
        self._volume, self._regions = volume, regions
        self._offsets = (labels * _CODES).expand_as(volume)
        self._counts: dict[tuple[_Axes, int, int], Floats] = {}

    def histograms(self, feature: LbpTop) -> Floats:
        """`(regions, 3, bins)`: the XY, XT and YT histograms, each with a sum of 1."""
        space, time = feature.radius, feature.time_radius
        passes = (_XY, space, space), (_XT, space, time), (_YT, space, time)
        self._counts |= {each: self._count(*each) for each in passes if each not in self._counts}
        counts = np.stack([self._counts[each] for each in passes], 1)
        return as_shares(counts @ _merging(feature.neighbours, feature.uniform))

    def _count(self, axes: _Axes, radius: int, down_radius: int) -> Floats:
        """`(regions, 256)`: how often each pattern of 8 neighbours occurs."""
        planes, offsets = self._volume.permute(axes), self._offsets.permute(axes)
        step = max(1, _PIXELS_AT_ONCE // planes[0].numel())
        counts = offsets.new_zeros((self._regions + 1) * _CODES)
        for images, own in zip(torch.split(planes, step), torch.split(offsets, step), strict=True):
            codes = lbp_codes(images.contiguous(), radius=radius, down_radius=down_radius)
            counts += torch.bincount(codes.add_(own).flatten(), minlength=len(counts))
        return counts.view(-1, _CODES)[:-1].cpu().numpy().astype(np.float32)


@cache
def _merging(neighbours: int, uniform: bool) -> Floats:
    """`(256, bins)`: each pattern's bin. The 4 neighbours are every second one of the 8."""
    bits = (np.arange(_CODES)[:, None] >> np.arange(0, 8, 8 // neighbours)) & 1
    bins = bits @ 2 ** np.arange(neighbours)
    if uniform:
        bins = np.array(uniform_bins(neighbours))[bins]
    return np.eye(bins.max() + 1, dtype=np.float32)[bins]
