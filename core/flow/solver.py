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

from microexpr.core.flow.filters import gradients, halve, sample, shrink, unit_grid

CELL_PX = 4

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
    window_cells: float = 1.0  # the Gaussian window's standard deviation
    priors: tuple[float, ...] = (
        1.5e-3,
        4e-3,
        1.5e-2,
        4e-2,
    )  # each level's pull towards the coarser one
    outlier: float = 0.1  # a residual beyond this, plus one pixel's worth, is an outlier
    influence: Influence = huber


class _Level:
    """What the reference fixes at one level of the pyramid."""

    def __init__(
        self, reference: Tensor, mask: Tensor, settings: FlowSettings, prior: float
    ) -> None:
        height, width = reference.shape
        self.reference, self.settings = reference, settings
        self.prior = reference.new_tensor([prior, prior, 1e-3])[:, None, None]
        self.grid = unit_grid(height, width, reference)
        self.grid_per_px = reference.new_tensor([2 / width, 2 / height])[:, None, None]
        self.cells = (height // CELL_PX, width // CELL_PX)
        self.windows = [_window(size, settings.window_cells, reference) for size in self.cells]
        self.slopes = gradients(reference)
        self.limit = settings.outlier + torch.hypot(*self.slopes)
        jacobian = torch.cat([self.slopes, -torch.ones_like(reference)[None]])
        self.weighted = jacobian * mask
        self.normal = self.pool(self.weighted[:, None] * jacobian)
        self.inverse = _inverse_3x3(
            self.normal + self.prior * torch.eye(3, device=mask.device)[..., None, None]
        )

    def pool(self, images: Tensor) -> Tensor:
        """The mean over each cell's window."""
        return self.windows[0] @ shrink(images, CELL_PX) @ self.windows[1].T

    def refine(self, frames: Tensor, state: Tensor, prior: Tensor) -> tuple[Tensor, Tensor]:
        """One Gauss–Newton step from `state (T, 3, h, w)`, and the frames as `state` aligns them."""
        dense = functional.interpolate(state, self.reference.shape, mode="bilinear")
        moved = sample(frames, torch.addcmul(self.grid, dense[:, :2], self.grid_per_px))
        residuals = (moved - self.reference).sub_(dense[:, 2])
        # Solving for the whole motion, not an increment, keeps repeated steps from sharpening noise.
        target = self.settings.influence(residuals, self.limit).add_(dense[:, 2]).neg_()
        target.addcmul_(dense[:, 0], self.slopes[0]).addcmul_(dense[:, 1], self.slopes[1])
        evidence = self.pool(target[:, None] * self.weighted) + self.prior * prior
        return (self.inverse * evidence[:, None]).sum(2), moved


class FlowSolver:
    """Flow from one reference `(H, W)`, whose sides are multiples of `2 * 2**levels`.

    `masks` holds, for each level from the finest, the weight `(H, W)` of each pixel's evidence.

    >>> x = torch.arange(64.0)
    >>> waves = lambda shift: torch.sin((x - shift) / 4) + torch.sin(x / 5)[:, None]
    >>> flow, _ = FlowSolver(waves(0.0))(waves(0.5)[None])
    >>> round(float(flow[0, 0, 8, 8]), 1)
    0.5
    """

    def __init__(
        self,
        reference: Tensor,
        settings: FlowSettings | None = None,
        masks: Sequence[Tensor] | None = None,
    ) -> None:
        self.settings = settings or FlowSettings()
        images = self.pyramid(reference[None])
        masks = masks or [torch.ones_like(reference)] * len(images)
        self._levels = [
            _Level(image[0], shrink(mask, 2**index), self.settings, self.settings.priors[index])
            for index, (image, mask) in enumerate(zip(images, masks, strict=True))
        ]

    def pyramid(self, frames: Tensor) -> list[Tensor]:
        """The frames at each level, the finest first."""
        images = [frames]
        for _ in self.settings.iterations[1:]:
            images.append(halve(images[-1]))
        return images

    @property
    def information(self) -> Tensor:
        """`(2, 2, h, w)`: how firmly each cell's window fixes its motion, whatever the brightness."""
        normal = self._levels[0].normal
        return normal[:2, :2] - normal[:2, 2:] * normal[2:, :2] / (normal[2, 2] + 1e-9)

    def __call__(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        """Each cell's flow `(T, 2, H/4, W/4)` in pixels, and the frames moved back by it."""
        state = frames.new_zeros(len(frames), 3, *self._levels[-1].cells)
        stages = zip(self._levels, self.pyramid(frames), self.settings.iterations, strict=True)
        for level, images, iterations in reversed(list(stages)):
            prior = state = functional.interpolate(state, level.cells, mode="bilinear")
            state[:, :2] *= 2
            for _ in range(iterations):
                state, moved = level.refine(images, state, prior)
        return state[:, :2], moved


def _window(size: int, sigma: float, like: Tensor) -> Tensor:
    """A Gaussian blur along one axis, as a matrix: the fastest form for a grid this small."""
    index = torch.arange(size, device=like.device, dtype=like.dtype)
    distance = (index[:, None] - index).abs() / sigma
    weights = torch.exp(-0.5 * distance.clamp(max=4) ** 2) * (distance < 3.5)
    return weights / weights.sum(1, keepdim=True)


def _inverse_3x3(matrices: Tensor) -> Tensor:
    """Inverses of symmetric `(3, 3, h, w)` by cofactors; `linalg.inv` waits for the device."""
    a, b, c = matrices.double()
    cofactors = torch.stack([b.cross(c, dim=0), c.cross(a, dim=0), a.cross(b, dim=0)])
    return (cofactors / (a * cofactors[0]).sum(0)).to(matrices.dtype)
