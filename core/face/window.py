"""Square, possibly tilted parts of an image, and cutting them out for a network."""

from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from microexpr.core.records import Floats

GreyImage = NDArray[np.uint8] | NDArray[np.uint16]

_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
# The share of pixels clipped at each end, so that a glint or a dead pixel does not set the range.
_CLIPPED_SHARE = 0.005
# Four steps of a 16-bit image. A window with less range than this shows nothing.
_LEAST_RANGE = 4 / 65535


@dataclass(frozen=True, eq=False)
class Window:
    """A square of the source image. `axes` holds its rightward and downward unit vectors."""

    centre_px: Floats
    side_px: float
    axes: Floats = field(default_factory=lambda: np.eye(2))

    def to_source(self, points: Floats) -> Floats:
        """Map `(..., 2)` points, given in sides from the window's centre, to source pixels."""
        return self.centre_px + self.side_px * points @ self.axes

    def crop(self, image: GreyImage, size_px: int) -> Tensor | None:
        """The window as `(1, size_px, size_px)`, its contrast stretched to fill [0, 1].

        The image's edge is replicated outwards. A blank window, or one off the image, is `None`.
        """
        corners = self.to_source(_CORNERS)
        start = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
        stop = np.minimum(np.ceil(corners.max(axis=0)) + 1, image.shape[::-1]).astype(int)
        extent_px = stop - start
        if extent_px.min() <= 0:
            return None
        region = image[start[1] : stop[1], start[0] : stop[0]]
        if region.min() == region.max():
            return None

        pixels = _shrunk(_unit_range(region), self.side_px / size_px)
        # Half-extents from the region's centre, which shrinking leaves as they are.
        steps = self.side_px * (2 * torch.arange(size_px) + 1 - size_px) / size_px
        rightward, downward = torch.tensor(self.axes / extent_px, dtype=torch.float32)
        origin = torch.tensor((2 * (self.centre_px - start) + 1) / extent_px - 1).float()
        grid = (origin + steps[:, None] * rightward) + steps[:, None, None] * downward
        crop = functional.grid_sample(
            pixels, grid[None], padding_mode="border", align_corners=False
        )
        return _stretched(crop[0])


def _unit_range(region: GreyImage) -> Tensor:
    pixels = region.astype(np.float32, order="C")
    pixels /= np.iinfo(region.dtype).max
    return torch.from_numpy(pixels)[None, None]


def _shrunk(pixels: Tensor, factor: float) -> Tensor:
    """Reduce with a low-pass filter, so that sampling neither aliases nor keeps all the noise."""
    if factor <= 1:
        return pixels
    size = [max(1, round(length / factor)) for length in pixels.shape[2:]]
    return functional.interpolate(pixels, size, mode="bilinear", antialias=True)


def _stretched(crop: Tensor) -> Tensor | None:
    pixels = crop.numpy().ravel()
    clipped = int(_CLIPPED_SHARE * len(pixels))
    low, high = (float(np.partition(pixels, rank)[rank]) for rank in (clipped, -1 - clipped))
    if high - low < _LEAST_RANGE:
        return None
    return ((crop - low) / (high - low)).clamp_(0, 1)
