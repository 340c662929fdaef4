"""A first, coarse alignment of the head: the similarity that takes the canvas onto each frame.

It only has to bring the face within reach of the flow. Whatever it gets wrong is measured by
the flow, and sorted into head motion and expression afterwards.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from microexpr.core.anatomy.layout import transform
from microexpr.core.flow.filters import blur, gradients, halve, in_cache, sample, shrink
from microexpr.core.media.clip import Pixels
from microexpr.core.records import Floats
from microexpr.core.tracking.canvas import HEIGHT, WIDTH, Canvas, pixels_to_grid
from microexpr.core.upload import upload

_STEPS = ((16, 4), (8, 3), (4, 2))  # canvas pixels to a template pixel, and iterations there
_MARGIN_PX = 14  # of the canvas: room for the head to move within a block
_OUTLIER = 0.5  # in standard deviations of the face's brightness


class Crop(NamedTuple):
    """The face and its surroundings in a batch of frames, with maps from source pixels."""

    sums: Tensor  # blurred enough for the canvas, and `gain` times too bright
    gain: int
    to_sums: Floats
    small: Tensor  # as coarse as the finest template
    to_small: Floats


class _Template:
    """The reference at one coarseness, with the least-squares step from residuals to motion."""

    def __init__(self, canvas: Canvas, step_px: int, image: Tensor, to_grid: Tensor) -> None:
        pixels = transform(canvas.face_to_canvas, canvas.lattice(step_px))
        points = np.concatenate([pixels, np.ones_like(pixels[..., :1])], -1)
        self._points = canvas.tensor(points).permute(2, 0, 1)
        weights = shrink(canvas.tensor(canvas.steady_skin), step_px // 2)
        self._weights = (weights / weights.sum()).flatten()
        self._values = self._seen(image, to_grid)[0]

        along_x, along_y = gradients(self._values.view(1, *weights.shape))[0].flatten(1) / step_px
        x, y = self._points[:2].flatten(1)
        outwards, around = along_x * x + along_y * y, along_y * x - along_x * y
        columns = [outwards, around, along_x, along_y, self._values, torch.ones_like(x)]
        jacobian = torch.stack(columns).double()
        weighted = jacobian * self._weights
        normal = weighted @ jacobian.T + 1e-9 * torch.eye(6, device=canvas.device)
        scale, turn, right, down, *_ = torch.linalg.solve_ex(normal, weighted).result.float()
        zero = torch.zeros_like(scale)
        self._step = torch.stack([scale, -turn, right, turn, scale, down, zero, zero, zero], 1)

    def _seen(self, images: Tensor, to_grid: Tensor) -> Tensor:
        """The face in each image, standardised so that lighting doesn't count."""
        grid = to_grid[:, :2].flatten(0, 1) @ self._points.flatten(1)
        values = sample(images, grid.view(-1, 2, *self._points.shape[1:])).flatten(1)
        values = values - (values @ self._weights)[:, None]
        return values * (values.square() @ self._weights + 1e-12).rsqrt()[:, None]

    def refine(self, images: Tensor, to_grid: Tensor, poses: Tensor) -> Tensor:
        residuals = (self._seen(images, to_grid @ poses) - self._values).clamp(-_OUTLIER, _OUTLIER)
        return poses - poses @ (residuals @ self._step).view(-1, 3, 3)

    def correlation(self, images: Tensor, to_grid: Tensor) -> Tensor:
        return self._seen(images, to_grid) @ (self._values * self._weights)


class PoseSolver:
    """Robust inverse-compositional alignment with the reference frame."""

    def __init__(self, canvas: Canvas, reference: Crop) -> None:
        self._canvas = canvas
        pose = canvas.tensor(canvas.to_source)[None]
        self._templates = [
            _Template(canvas, step_px, image, to_grid @ pose)
            for (step_px, _), (image, to_grid) in zip(_STEPS, self._levels(reference), strict=True)
        ]

    def _levels(self, crop: Crop) -> list[tuple[Tensor, Tensor]]:
        """Small copies of the crop, coarsest first, each with its map from source pixels."""
        pyramid = [blur(functional.pad(crop.small, [1] * 4, mode="replicate"), 2)]
        while len(pyramid) < len(_STEPS):
            pyramid.append(halve(pyramid[-1]))
        levels = []
        for index, images in enumerate(pyramid):
            height, width = (size * 2**index for size in images.shape[1:])
            to_grid = pixels_to_grid(height, width) @ crop.to_small
            levels.append((images, self._canvas.tensor(to_grid)))
        return levels[::-1]

    def __call__(self, crop: Crop, guess: Floats) -> tuple[Tensor, Tensor]:
        """Poses `(T, 3, 3)` from canvas to source pixels, and how well each fits, up to 1."""
        poses = self._canvas.tensor(guess).expand(len(crop.sums), 3, 3)
        stages = zip(self._templates, _STEPS, self._levels(crop), strict=True)
        for template, (_, iterations), (images, to_grid) in stages:
            for _ in range(iterations):
                poses = template.refine(images, to_grid, poses)
        return poses, template.correlation(images, to_grid @ poses)


def _corners(poses: Floats) -> Floats:
    """`(N, 2)`: the canvas's corners in the source, for one pose or several."""
    corners = np.array([[0, WIDTH, 0, WIDTH], [0, 0, HEIGHT, HEIGHT], [1, 1, 1, 1]])
    return np.asarray((poses[..., :2, :] @ corners).swapaxes(-1, -2).reshape(-1, 2))


def outruns_the_crop(poses: Floats, guess: Floats) -> bool:
    """Whether any of `poses` has left the room that a crop around `guess` gives it."""
    found, expected = _corners(poses), _corners(guess)
    room = _MARGIN_PX * np.hypot(*guess[:2, 0])
    return bool(((found < expected.min(0) - room) | (found > expected.max(0) + room)).any())


def crop_around(
    canvas: Canvas, frames: Sequence[Pixels], pose: Floats, reaching: Floats | None = None
) -> Crop:
    """Cut out the canvas at `pose`, with room for the head to move, and bring it to the device.

    With `reaching`, the cut spans those poses instead.
    """
    scale = float(np.hypot(*pose[:2, 0]))
    # Every frame is filtered as the reference was, so that the filter can't pass for a change.
    usual = float(np.hypot(*canvas.to_source[:2, 0]))
    factor = max(1, int(usual / 1.2))
    passes = int(np.clip(round((1.1 * usual / factor) ** 2), 2, 4))
    corners = _corners(pose if reaching is None else reaching)
    size = np.array(frames[0].shape[::-1])
    least = np.minimum(np.ceil(48 * scale), size)
    # Whole blocks of the source, so that a pixel's value doesn't depend on where the cut falls.
    low = (
        np.clip(corners.min(0) - _MARGIN_PX * scale, 0, size - least).astype(int) // factor * factor
    )
    high = np.clip(corners.max(0) + _MARGIN_PX * scale, low + least, size).astype(int)
    cuts = np.stack([frame[low[1] : high[1], low[0] : high[0]] for frame in frames])
    # Short integers halve the traffic, where they can hold the blur's sums.
    is_short = factor == 1 and np.iinfo(cuts.dtype).max * 4**passes < 2**15
    dtype = torch.int16 if is_short else torch.float32
    sums = in_cache(
        lambda part: blur(shrink(part.to(dtype), factor), passes), upload(cuts, canvas.device)
    )
    to_sums = _to_blocks(low + factor * passes / 2, factor)
    # Once blurred, four samples are enough for each pixel of the small copy.
    stride = max(1, round(_STEPS[-1][0] * usual / factor / 2))
    small = shrink(sums[:, ::stride, ::stride].float(), 2)
    to_small = _to_blocks(np.full(2, (1 - stride) / 2), 2 * stride) @ to_sums
    return Crop(sums, 4**passes, to_sums, small, to_small)


def _to_blocks(corner: Floats, size: int) -> Floats:
    """The map `(3, 3)` from pixels to blocks of that size, which start at the pixel `corner`."""
    to_blocks = np.diag([1 / size, 1 / size, 1])
    to_blocks[:2, 2] = (0.5 - corner) / size - 0.5
    return to_blocks


def stabilise(canvas: Canvas, crop: Crop, poses: Tensor) -> Tensor:
    """The frames on the canvas `(T, H, W)`."""
    to_grid = canvas.tensor(pixels_to_grid(*crop.sums.shape[1:]) @ crop.to_sums) @ poses
    across, down, origin = to_grid[:, :2, :, None, None].unbind(2)
    x, y = (torch.arange(size, device=canvas.device) for size in (WIDTH, HEIGHT))

    def resampled(sums: Tensor, top_row: Tensor, downwards: Tensor) -> Tensor:
        return sample(sums.float(), top_row + downwards).div_(crop.gain)

    return in_cache(resampled, crop.sums, across * x + origin, down * y[:, None])
