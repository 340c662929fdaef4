"""What a stabilised face looks like: whether it is uncovered, and whether its eyes are open."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.layout import NOSE_BASE, OUTER_LIPS, depth_inside
from microexpr.core.flow.filters import shrink, window
from microexpr.core.tracking.canvas import Canvas

_BLOCK_PX = 4
_NEIGHBOURHOOD_BLOCKS = 1.5
_SMOOTH_SKIN = 0.01  # squared edge strength too faint to tell a match from a mismatch


def _edges(images: Tensor) -> tuple[Tensor, Tensor]:
    """Central differences along x and y. They wrap around, at a border that is never skin."""
    return images.roll(-1, 2) - images.roll(1, 2), images.roll(-1, 1) - images.roll(1, 1)


class Appearance:
    """Compares frames with the reference after the flow. Images are half the canvas's size."""

    def __init__(self, canvas: Canvas, reference: Tensor) -> None:
        points = canvas.lattice(2 * _BLOCK_PX)
        x, y = points[..., 0] - canvas.landmarks[29, 0], points[..., 1]
        lips = depth_inside(canvas.landmarks[OUTER_LIPS], points) > -0.05
        part = np.where(lips, 3, np.digitize(y, [0.2, canvas.landmarks[NOSE_BASE, 1] + 0.1]))
        parts = [(part == row) * side * 1.0 for row in range(4) for side in (x < 0, x >= 0)]
        self._parts = canvas.tensor(np.array(parts)).flatten(1).T
        self._windows = [window(size, _NEIGHBOURHOOD_BLOCKS, reference) for size in part.shape]
        self._skin = canvas.tensor(canvas.steady_skin)
        self._reference = _edges(reference)
        self._detail = self._product(self._reference, self._reference)

    def _product(self, first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> Tensor:
        products = (first[0] * second[0]).addcmul_(first[1], second[1])
        return shrink(products.mul_(self._skin), _BLOCK_PX)

    def __call__(self, aligned: Tensor) -> tuple[Tensor, Tensor]:
        """The correlation of edges around each block `(T, h, w)`, and a summary `(T, 2, 8)`.

        The summary holds each part's correlation, and its detail as a share of the reference's.
        """
        edges = _edges(aligned)
        sums = (self._product(edges, self._reference), self._product(edges, edges), self._detail)
        shared, own, expected = (
            self._windows[0] @ x @ self._windows[1].T + _SMOOTH_SKIN for x in sums
        )
        local = shared * (own * expected).rsqrt()
        shared, own, expected = (each.flatten(1) @ self._parts + 1e-6 for each in sums)
        return local, torch.stack([shared * (own * expected).rsqrt(), own / expected], 1)


class Eyes:
    """Two signs of a blink, read from images half the canvas's size."""

    def __init__(self, canvas: Canvas, reference: Tensor) -> None:
        points = canvas.lattice(2)[1:-1, 1:-1].reshape(-1, 2)
        distance = canvas.eye_distance[1:-1, 1:-1].ravel()
        near = np.flatnonzero(distance < 0.1)
        sides = np.stack([points[near, 0] < 0, points[near, 0] >= 0], 1)
        self._near = torch.tensor(near, device=canvas.device)
        self._openings = canvas.tensor(sides * (distance[near, None] < 0.02))
        self._around = canvas.tensor(sides * 1.0)
        self._heights = canvas.tensor(sides * points[near, 1:])
        self._skin = reference[1:-1, 1:-1].flatten()[self._near].mean()

    def __call__(self, images: Tensor) -> Tensor:
        """`(T, 2, 2)`: for each eye, the iris's upright edges, and the height of its dark mass."""
        across = (images[:, 1:-1, 2:] - images[:, 1:-1, :-2]).flatten(1)[:, self._near]
        dark = (self._skin - images[:, 1:-1, 1:-1].flatten(1)[:, self._near]).relu_().square_()
        height = dark @ self._heights / (dark @ self._around + 1e-6)
        return torch.stack([across.square() @ self._openings, height], 1)
