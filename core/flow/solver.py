"""Robust pyramidal local flow, in inverse-compositional form.

Every frame is compared with one reference, so gradients and normal matrices are computed once.
Residuals are taken at each pixel and solved on a grid of cells, each of which moves as a whole.
The unknowns of a cell are its motion and a change of brightness. Nothing here waits for the
device or depends on the data's values, and no frame affects another.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from microexpr.core.flow.filters import (
    gradients,
    halve,
    in_cache,
    locate,
    patches,
    resize,
    shrink,
    window,
)
from microexpr.core.instrument import Instrument

CELL_PX = 4
_MARGIN_PX = 4  # how far a cell on the border can follow its content out of the picture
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
    window_cells: float = 1.05  # the Gaussian window's standard deviation
    prior: float = 5e-4  # the finest level's pull towards the coarser one, as a squared gradient
    prior_growth: float = 4.0  # from one level to the next coarser
    outlier: float = 0.1  # a residual beyond this, plus one pixel's worth, is an outlier
    influence: Influence = huber
    read_share: float = 1  # of the finest cells: those that the mask weighs least are not read


class _Level(Instrument):
    """What the reference fixes at one level of the pyramid.

    Pixels are kept cell by cell, as `(..., 16, cells)`, for the cells that are read.
    """

    def __init__(self, reference: Tensor, mask: Tensor, settings: FlowSettings, index: int) -> None:
        super().__init__()
        self.cells = (reference.shape[1] // CELL_PX, reference.shape[2] // CELL_PX)
        self.down, self.across = (window(n, settings.window_cells, reference) for n in self.cells)
        count = math.ceil(math.prod(self.cells) * (1 if index else settings.read_share))
        self.reads_all = count == math.prod(self.cells)
        self.order = _by_cell(mask).sum(0).topk(count).indices.sort().values

        x, y = (CELL_PX * torch.arange(n, device=reference.device) for n in self.cells[::-1])
        corners = torch.stack(torch.meshgrid(x, y, indexing="xy")).flatten(1).to(reference)
        self.corners = self._read(corners) + _MARGIN_PX
        self.reference, self.influence = self._read(_by_cell(reference)), settings.influence
        slopes = self._read(_by_cell(gradients(reference)))
        self.limit = slopes.square().sum(1).sqrt_() + settings.outlier
        jacobian = torch.cat([slopes, -torch.ones_like(slopes[:, :1])], 1)
        self.weighted = jacobian * (self._read(_by_cell(mask)) / CELL_PX**2)
        self.normal = self._pooled((self.weighted[:, :, None] * jacobian[:, None]).sum(3))
        pull = settings.prior * settings.prior_growth**index
        prior = reference.new_tensor([pull, pull, _BRIGHTNESS_PRIOR])
        self.prior = prior[:, None, None]
        self.inverse = _inverse_3x3(self.normal + prior.diag()[..., None, None])

    def _read(self, by_cell: Tensor) -> Tensor:
        if self.reads_all:
            return by_cell
        return by_cell.gather(-1, self.order.expand(*by_cell.shape[:-1], -1))

    def _pooled(self, by_cell: Tensor) -> Tensor:
        """From values `(..., cells)` to the sum `(..., h, w)` under every cell's window."""
        if not self.reads_all:
            everywhere = by_cell.new_zeros(*by_cell.shape[:-1], math.prod(self.cells))
            by_cell = everywhere.scatter(-1, self.order.expand_as(by_cell), by_cell)
        return self.down @ torch.unflatten(by_cell, -1, self.cells) @ self.across.T

    def _places(self, state: Tensor) -> tuple[Tensor, ...]:
        """Where the flow of `state (T, 3, cells)` leads, in frames with a margin."""
        shape = [CELL_PX * count + 2 * _MARGIN_PX for count in self.cells]
        return locate(self.corners + state[:, :2], shape, CELL_PX)

    def aligned(self, frames: Tensor, state: Tensor) -> Tensor:
        """The frames, with each cell taken from where its flow leads. All cells must be read."""
        moved = in_cache(_moved, frames, *self._places(state.flatten(2)))
        # This takes a third of the time of `pixel_shuffle`.
        by_place = moved.view(len(frames), CELL_PX, CELL_PX, *self.cells).permute(0, 3, 1, 4, 2)
        return by_place.reshape(len(frames), *(CELL_PX * count for count in self.cells))

    def _slopes(self, frames: Tensor, *others: Tensor) -> Tensor:
        """`(T, 3, cells)`: the slope of each cell's own cost."""
        *places, brightness, reference, limit, weighted = others
        residuals = _moved(frames, *places).sub_(reference).sub_(brightness)
        return (self.influence(residuals, limit)[:, None] * weighted).sum(2)

    def refine(self, frames: Tensor, state: Tensor, prior: Tensor) -> Tensor:
        """One Gauss–Newton step from `state (T, 3, h, w)`."""
        own = self._read(state.flatten(2))
        fixed = (self.reference, self.limit, self.weighted)
        by_frame = (each.expand(len(frames), *each.shape[1:]) for each in fixed)
        slopes = in_cache(self._slopes, frames, *self._places(own), own[:, 2:], *by_frame)
        slope = torch.addcmul(self._pooled(slopes), self.prior, state - prior)
        return state - (self.inverse * slope[:, None]).sum(2)


class FlowSolver(Instrument):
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
        super().__init__()
        settings = settings or FlowSettings()
        self._iterations = settings.iterations
        images = self._pyramid(reference)
        masks = masks or [torch.ones_like(reference[0])] * len(images)
        levels = [
            _Level(image, shrink(mask, 2**index), settings, index)
            for index, (image, mask) in enumerate(zip(images, masks, strict=True))
        ]
        self._levels = levels
        self._parts = nn.ModuleList(levels)  # so that their buffers count as ours
        normal = levels[0].normal[0]
        # `(2, 2, h, w)`: how firmly each window fixes its motion, whatever the brightness.
        self.information = normal[:2, :2] - normal[:2, 2:] * normal[2:, :2] / (normal[2, 2] + 1e-9)

    def _pyramid(self, frames: Tensor, halves: Tensor | None = None) -> list[Tensor]:
        images = [frames] if halves is None else [frames, halves]
        while len(images) < len(self._iterations):
            images.append(halve(images[-1]))
        return images

    def __call__(self, frames: Tensor, halves: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Each cell's flow `(T, 2, H/4, W/4)` in pixels, and the halved frames, aligned.

        `halves` saves work for a caller who already has `halve(frames)`.
        """
        state = frames.new_zeros(len(frames), 3, *self._levels[-1].cells)
        stages = zip(self._levels, self._pyramid(frames, halves), self._iterations, strict=True)
        for level, images, iterations in reversed(list(stages)):
            prior = state = resize(state, level.cells)
            state[:, :2] *= 2
            for _ in range(iterations):
                state = level.refine(images, state, prior)
            if level is self._levels[1]:
                aligned = level.aligned(images, state)
        return state[:, :2], aligned


def _moved(frames: Tensor, *places: Tensor) -> Tensor:
    return patches(functional.pad(frames, [_MARGIN_PX] * 4, mode="replicate"), *places)


def _by_cell(images: Tensor) -> Tensor:
    """From `(..., H, W)` to `(..., 16, cells)`."""
    return functional.pixel_unshuffle(images[..., None, :, :], CELL_PX).flatten(-2)


def _inverse_3x3(matrices: Tensor) -> Tensor:
    """Inverses of symmetric `(T, 3, 3, h, w)` by cofactors; `linalg.inv` waits for the device."""
    a, b, c = matrices.double().unbind(1)
    cofactors = torch.stack([b.cross(c, dim=1), c.cross(a, dim=1), a.cross(b, dim=1)], 1)
    return (cofactors / (a * cofactors[:, 0]).sum(1)[:, None, None]).to(matrices.dtype)
