"""Blurring, shrinking and sampling batches of images `(T, H, W)`.

Pixel centres lie at integer coordinates. Filters treat a batch as the channels of one image,
which the CPU runs several times faster than a batch of one-channel images.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional


def blur(images: Tensor, sigma_px: float) -> Tensor:
    """A Gaussian blur that repeats the border."""
    radius = max(1, math.ceil(2 * sigma_px - 0.25))
    taps = torch.arange(-radius, radius + 1, device=images.device, dtype=images.dtype)
    taps = torch.softmax(-0.5 * (taps / sigma_px) ** 2, 0)
    kernel = torch.outer(taps, taps).expand(len(images), 1, -1, -1)
    padded = functional.pad(images[None], [radius] * 4, mode="replicate")
    return functional.conv2d(padded, kernel, groups=len(images))[0]


def shrink(images: Tensor, factor: int) -> Tensor:
    """The mean of each `factor` × `factor` block; a ragged edge is dropped."""
    if factor == 1:
        return images
    height, width = (size // factor * factor for size in images.shape[-2:])
    # Adding whole rows first leaves the slow strided pass a fraction of the pixels.
    rows = torch.unflatten(images[..., :height, :width], -2, (-1, factor)).sum(-2)
    total = rows[..., ::factor] + rows[..., 1::factor]
    for column in range(2, factor):
        total += rows[..., column::factor]
    return total.div_(factor**2)


class Enlarger:
    """Bilinear enlargement of `(T, C, h, width)` by an even factor, as `interpolate` gives it.

    One small product and one pass over whole rows are eight times faster on the CPU.
    """

    def __init__(self, width: int, factor: int, like: Tensor) -> None:
        unit = torch.eye(width, device=like.device, dtype=like.dtype)
        self._across = functional.interpolate(unit[None], width * factor, mode="linear")[0]
        self._down = (torch.arange(factor, device=like.device)[:, None] + 0.5) / factor

    def __call__(self, fields: Tensor) -> Tensor:
        rows = functional.pad(fields, [0, 0, 1, 1], mode="replicate") @ self._across
        between = torch.lerp(rows[:, :, :-1, None], rows[:, :, 1:, None], self._down)
        margin = len(self._down) // 2
        return between.flatten(2, 3)[:, :, margin:-margin]


def halve(images: Tensor) -> Tensor:
    """The next level of a pyramid: a binomial blur and every second pixel, in one pass."""
    taps = (4 - torch.arange(-3, 4, 2, device=images.device, dtype=images.dtype).abs()) / 8
    kernel = torch.outer(taps, taps).expand(len(images), 1, -1, -1)
    padded = functional.pad(images[None], [1] * 4, mode="replicate")
    return functional.conv2d(padded, kernel, stride=2, groups=len(images))[0]


def window(size: int, sigma: float, like: Tensor) -> Tensor:
    """A Gaussian blur along one axis, as a matrix: the fastest form for a small grid."""
    index = torch.arange(size, device=like.device, dtype=like.dtype)
    distance = (index[:, None] - index).abs() / sigma
    weights = torch.exp(-0.5 * distance.clamp(max=4) ** 2) * (distance < 3.5)
    return weights / weights.sum(1, keepdim=True)


def gradients(images: Tensor) -> Tensor:
    """`(T, 2, H, W)`: the five-point derivatives along x and y."""
    padded = functional.pad(images[None], [2] * 4, mode="replicate")[0]
    x, y = padded[:, 2:-2], padded[:, :, 2:-2]
    along_x = 8 * (x[..., 3:-1] - x[..., 1:-3]) - (x[..., 4:] - x[..., :-4])
    along_y = 8 * (y[:, 3:-1] - y[:, 1:-3]) - (y[:, 4:] - y[:, :-4])
    return torch.stack([along_x, along_y], 1) / 12


def unit_grid(shape: Sequence[int], like: Tensor) -> Tensor:
    """`(2, H, W)`: the pixel centres' x and y, with the image's edges at −1 and 1."""
    x, y = (
        (2 * torch.arange(size, device=like.device, dtype=like.dtype) + 1) / size - 1
        for size in (shape[-1], shape[-2])
    )
    return torch.stack(torch.meshgrid(x, y, indexing="xy"))


def sample(images: Tensor, grid: Tensor) -> Tensor:
    """Each image at its own points `(T, 2, h, w)`, given as in `unit_grid`."""
    return functional.grid_sample(
        images[:, None], grid.permute(0, 2, 3, 1), padding_mode="border", align_corners=False
    )[:, 0]


def sample_at(fields: Tensor, points: Tensor) -> Tensor:
    """Fields `(T, C, H, W)` at the same points `(N, 2)` of `unit_grid`, as `(T, N, C)`."""
    values = functional.grid_sample(
        fields.flatten(0, 1)[None], points[None, None], padding_mode="border", align_corners=False
    )
    return values.view(*fields.shape[:2], -1).transpose(1, 2)
