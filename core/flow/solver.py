"""Robust pyramidal local flow, in inverse-compositional form.

Every frame is compared with one reference, so gradients and normal matrices are computed once.
Residuals are taken at each pixel and solved on a grid of cells. The unknowns of a cell are its
motion and a change of brightness. Nothing here waits for the device or depends on the data's
values, and no frame affects another.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from microexpr.core.flow.filters import (
    Enlarger,
    gradients,
    halve,
    sample,
    shrink,
    unit_grid,
    window,
)

CELL_PX = 4
_BRIGHTNESS_PRIOR = 1e-3

Influence = Callable[[Tensor, Tensor], Tensor]


def huber(residuals: Tensor, limit: Tensor) -> Tensor:
    """Huber's influence function: an outlier counts as much as a residual at the limit."""
    return residuals.clamp(-limit, limit)


def hampel(residuals: Tensor, limit: Tensor) -> Tensor:
    """Hampel's influence function: Huber's, falling to nothing between 2 and 4 limits."""
    return huber(residuals, limit) * (2 - residuals.abs() / (2 * limit)).clamp(0, 1)


@dataclass(frozen=True)
class FlowSettings:
    """The defaults suit images of unit contrast, and were tuned on simulated faces."""

    iterations: tuple[int, ...] = (1, 1, 2, 3)  # for each level, the finest first
    window_cells: float = 1.15  # the Gaussian window's standard deviation
    prior: float = 8e-4  # the finest level's pull towards the coarser one, as a squared gradient
    prior_growth: float = 3.5  # from one level to the next coarser
    outlier: float = 0.1  # a residual beyond this, plus one pixel's worth, is an outlier
    influence: Influence = huber


class _Level:
    """What the reference fixes at one level of the pyramid."""

    def __init__(self, reference: Tensor, mask: Tensor, settings: FlowSettings, index: int) -> None:
        height, width = reference.shape[1:]
        self.reference, self.influence = reference, settings.influence
        self.grid = unit_grid(reference.shape, reference)
        self.grid_per_px = reference.new_tensor([2 / width, 2 / height])[:, None, None]
        self.cells = (height // CELL_PX, width // CELL_PX)
        self.windows = [window(size, settings.window_cells, reference) for size in self.cells]
        self.enlarge = Enlarger(self.cells[1], CELL_PX, reference)
        self.slopes = gradients(reference)
        self.limit = self.slopes.square().sum(1).sqrt_() + settings.outlier
        jacobian = torch.cat([self.slopes, -torch.ones_like(reference)[:, None]], 1)
        self.weighted = jacobian * mask
        self.normal = self.pool(self.weighted[:, :, None] * jacobian[:, None])
        pull = settings.prior * settings.prior_growth**index
        prior = reference.new_tensor([pull, pull, _BRIGHTNESS_PRIOR])
        self.prior = prior[:, None, None]
        self.inverse = _inverse_3x3(self.normal + prior.diag()[..., None, None])

    def pool(self, images: Tensor) -> Tensor:
        """The mean over each cell's window."""
        return self.windows[0] @ shrink(images, CELL_PX) @ self.windows[1].T

    def refine(self, frames: Tensor, state: Tensor, prior: Tensor) -> tuple[Tensor, Tensor]:
        """One Gauss–Newton step from `state (T, 3, h, w)`, and the frames as it aligns them."""
        dense = self.enlarge(state)
        moved = sample(frames, torch.addcmul(self.grid, dense[:, :2], self.grid_per_px))
        residuals = (moved - self.reference).sub_(dense[:, 2])
        slope = self.pool(self.influence(residuals, self.limit)[:, None] * self.weighted)
        slope.addcmul_(self.prior, state - prior)
        return state - (self.inverse * slope[:, None]).sum(2), moved


class FlowSolver:
    """Flow from a `reference (1, H, W)`, or from one for each frame.

    The sides are multiples of `2 * 2**levels`. `masks` holds, for each level from the finest, the
    weight `(H, W)` of each pixel's evidence.

    >>> x = torch.arange(64.0)
    >>> waves = lambda shift: (torch.sin((x - shift) / 4) + torch.sin(x / 5)[:, None])[None]
    >>> flow, _ = FlowSolver(waves(0.0))(waves(0.5))
    >>> round(float(flow[0, 0, 8, 8]), 1)
    0.5
    """

    def __init__(
        self,
        reference: Tensor,
        settings: FlowSettings | None = None,
        masks: Sequence[Tensor] | None = None,
    ) -> None:
        self._settings = settings or FlowSettings()
        images = self._pyramid(reference)
        masks = masks or [torch.ones_like(reference[0])] * len(images)
        self._levels = [
            _Level(image, shrink(mask, 2**index), self._settings, index)
            for index, (image, mask) in enumerate(zip(images, masks, strict=True))
        ]

    def _pyramid(self, frames: Tensor, halves: Tensor | None = None) -> list[Tensor]:
        images = [frames] if halves is None else [frames, halves]
        while len(images) < len(self._settings.iterations):
            images.append(halve(images[-1]))
        return images

    @property
    def information(self) -> Tensor:
        """`(2, 2, h, w)`: how firmly each window fixes its motion, whatever the brightness."""
        normal = self._levels[0].normal[0]
        return normal[:2, :2] - normal[:2, 2:] * normal[2:, :2] / (normal[2, 2] + 1e-9)

    def __call__(self, frames: Tensor, halves: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Each cell's flow `(T, 2, H/4, W/4)` in pixels, and the frames moved back by it.

        `halves` saves work for a caller who already has `halve(frames)`.
        """
        state = frames.new_zeros(len(frames), 3, *self._levels[-1].cells)
        pyramid = self._pyramid(frames, halves)
        stages = zip(self._levels, pyramid, self._settings.iterations, strict=True)
        for level, images, iterations in reversed(list(stages)):
            prior = state = functional.interpolate(state, level.cells, mode="bilinear")
            state[:, :2] *= 2
            for _ in range(iterations):
                state, moved = level.refine(images, state, prior)
        return state[:, :2], moved


def _inverse_3x3(matrices: Tensor) -> Tensor:
    """Inverses of symmetric `(T, 3, 3, h, w)` by cofactors; `linalg.inv` waits for the device."""
    a, b, c = matrices.double().unbind(1)
    cofactors = torch.stack([b.cross(c, dim=1), c.cross(a, dim=1), a.cross(b, dim=1)], 1)
    return (cofactors / (a * cofactors[:, 0]).sum(1)[:, None, None]).to(matrices.dtype)
