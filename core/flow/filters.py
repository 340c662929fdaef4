"""Blurring, shrinking and sampling batches of images `(T, H, W)`.

Pixel centres lie at integer coordinates.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import torch
from torch import Tensor
from torch.nn import functional

_CACHED_BYTES = 2**19


def in_cache(work: Callable[..., Tensor], images: Tensor, *others: Tensor) -> Tensor:
    """`work` on a batch, whose frames don't affect one another; on the CPU, a few at a time.

    Sampling is twice as fast from an image that the step before has left in the core's cache.
    """
    count = max(1, _CACHED_BYTES // (math.prod(images.shape[1:]) * images.element_size()))
    if not images.is_cpu or len(images) <= count:
        return work(images, *others)
    parts = zip(*(torch.split(batch, count) for batch in (images, *others)), strict=True)
    return torch.cat([work(*part) for part in parts])


def blur(images: Tensor, passes: int) -> Tensor:
    """Sums under a binomial blur of variance `passes / 4`, where it fits inside the images.

    They are `4**passes` times the means, and each side is `passes` shorter. Integers stay exact.
    """
    for _ in range(passes):
        images = images[:, 1:] + images[:, :-1]
        images = images[..., 1:] + images[..., :-1]
    return images


def shrink(images: Tensor, factor: int) -> Tensor:
    """The mean of each `factor` × `factor` block; a ragged edge is dropped."""
    if factor == 1:
        return images
    height, width = (size // factor * factor for size in images.shape[-2:])
    # Adding whole rows first leaves the slow strided pass a fraction of the pixels.
    rows = reduce(torch.add, (images[..., row:height:factor, :] for row in range(factor)))
    return reduce(torch.add, (rows[..., i:width:factor] for i in range(factor))) / factor**2


def halve(images: Tensor) -> Tensor:
    """The next level of a pyramid: every second pixel under the binomial blur 1, 3, 3, 1."""

    def halved(part: Tensor) -> Tensor:
        part = functional.pad(part, [1] * 4, mode="replicate")
        rows = (part[:, :-3:2] + part[:, 3::2]).add_(part[:, 1:-2:2] + part[:, 2:-1:2], alpha=3)
        inner = rows[..., 1:-2:2] + rows[..., 2:-1:2]
        return (rows[..., :-3:2] + rows[..., 3::2]).add_(inner, alpha=3).div_(64)

    return in_cache(halved, images)


def resize(fields: Tensor, shape: Sequence[int]) -> Tensor:
    """Fields `(T, C, h, w)` bilinearly. Taking them as one image's channels halves the time."""
    resized = functional.interpolate(fields.flatten(0, 1)[None], tuple(shape), mode="bilinear")
    return resized.view(*fields.shape[:2], *shape)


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


def locate(corners: Tensor, shape: Sequence[int], size: int) -> tuple[Tensor, Tensor, Tensor]:
    """For `patches`: squares with their first pixels at `corners (T, 2, N)`, kept in the image.

    Each is the flat index of a whole pixel, and the fractions right of it and below it.
    """
    height, width = shape[-2:]
    x, y = corners.nan_to_num()[:, :, None, None].unbind(1)
    x, y = x.clamp(0, width - size - 1e-3), y.clamp(0, height - size - 1e-3)
    left, top = x.floor(), y.floor()
    starts = torch.add(left, top, alpha=width).long()
    return starts.expand(-1, size + 1, size + 1, -1), x - left, y - top


def patches(images: Tensor, starts: Tensor, right: Tensor, down: Tensor) -> Tensor:
    """`(T, size², N)`: each image's squares, as `locate` gives them.

    The pixels of one share their bilinear weights and most of their neighbours, so this reads a
    third of what `sample` would.
    """
    width, size = images.shape[2], starts.shape[1] - 1
    # A view of the square that starts at every pixel, so that one index fetches it whole.
    squares = images.flatten(1).unfold(1, (width + 1) * size + 1, 1).unfold(2, size + 1, width)
    around = squares.permute(0, 2, 3, 1).gather(3, starts)
    rows = torch.lerp(around[:, :-1], around[:, 1:], down)
    return torch.lerp(rows[:, :, :-1], rows[:, :, 1:], right).flatten(1, 2)


def sample_at(fields: Tensor, points: Tensor) -> Tensor:
    """Fields `(T, C, H, W)` at the same points `(N, 2)` of `unit_grid`, as `(T, N, C)`."""
    values = functional.grid_sample(
        fields.flatten(0, 1)[None], points[None, None], padding_mode="border", align_corners=False
    )
    return values.view(*fields.shape[:2], -1).transpose(1, 2)
