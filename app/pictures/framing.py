"""The upright rectangle around a face that every picture of it shows."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from microexpr.core.anatomy.layout import transform
from microexpr.core.media.clip import Pixels
from microexpr.core.records import Floats, Integers

_ASPECT = 8 / 7  # height over width
_MARGIN = 0.14  # face units, around the skin
_CELLS = 42, 48  # across and down: twice as fine as the sites at which motion is kept


class Framing:
    """`box` is left, top, width and height in face units; `size_px` is width and height."""

    def __init__(self, outline: Floats, width_px: int) -> None:
        low, high = outline.min(0) - _MARGIN, outline.max(0) + _MARGIN
        extent = ((high - low) / [1, _ASPECT]).max() * np.array([1, _ASPECT])
        self.box = np.concatenate([(low + high - extent) / 2, extent])
        self.size_px = width_px, round(width_px * _ASPECT)
        self.px_per_unit = float(width_px / extent[0])
        self.cells = self._centres(*_CELLS)
        self._corners = self.cells[[0, 0, -1, -1], [0, -1, 0, -1]]
        self._pixels = planes(self._centres(*self.size_px))

    def _centres(self, columns: int, rows: int) -> Floats:
        shares = np.meshgrid(*((np.arange(count) + 0.5) / count for count in (columns, rows)))
        return np.asarray(self.box[:2] + np.stack(shares, -1) * self.box[2:], np.float32)

    def in_pixels(self, points: Floats) -> Floats:
        """Points `(..., 2)` in face units, as places in the picture."""
        return np.asarray((points - self.box[:2]) * self.px_per_unit)

    def resampled(self, source: Pixels, pose: Floats, shifts: Floats | None = None) -> Floats:
        """The picture's grey levels, given the `pose (3, 3)` from face units to the source.

        With `shifts`, in face units at the `cells`, each pixel is taken from that far away.
        """
        points = self._pixels
        if shifts is not None:
            coarse = planes(shifts)[None]
            points = points + functional.interpolate(coarse, points.shape[1:], mode="bilinear")[0]
        step = max(1, round(float(np.hypot(*pose[:2, 0])) / self.px_per_unit))
        crop, corner = _crop(source, transform(pose, self._corners), step)
        scale = 2 / step / np.array(crop.shape[:1:-1])[:, None]
        to_grid = torch.tensor(scale * pose[:2], dtype=torch.float32)
        to_grid[:, 2:] += torch.from_numpy(scale * (0.5 - corner[:, None]) - 1)
        grid = torch.addmm(to_grid[:, 2:], to_grid[:, :2], points.flatten(1)).view_as(points)
        grid = grid.permute(1, 2, 0)[None]
        return functional.grid_sample(crop, grid, "bicubic", "zeros", False)[0, 0].numpy()


def planes(points: Floats) -> Tensor:
    """`(2, H, W)` from `(H, W, 2)`: arithmetic on whole planes is several times faster."""
    return torch.tensor(points, dtype=torch.float32).permute(2, 0, 1).contiguous()


def _crop(source: Pixels, places: Floats, step: int) -> tuple[Tensor, Integers]:
    """The part of the source around `places`, in means of `step` × `step`, and its corner."""
    size = np.array(source.shape[::-1])
    room = 0.1 * np.ptp(places, axis=0) + 2 * step
    # Whole blocks of the source, so that a pixel's value doesn't depend on where the cut falls.
    low = np.clip(places.min(0) - room, 0, size - 1).astype(int) // step * step
    high = np.clip(places.max(0) + room, low + 1, size).astype(int)
    crop = torch.from_numpy(source[low[1] : high[1], low[0] : high[0]].astype(np.float32))
    crop = crop[None, None]
    return functional.avg_pool2d(crop, step, ceil_mode=True) if step > 1 else crop, low
