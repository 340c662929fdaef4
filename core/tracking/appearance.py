"""What a stabilised face looks like: whether it can still be seen, and whether its eyes are open."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.layout import NOSE_BASE, OUTER_LIPS, depth_inside
from microexpr.core.records import Flags, Floats
from microexpr.core.tracking.canvas import Canvas

# The least likeness of the brows, cheeks, jaw and lips on either side. A broad smile brings the
# cheeks down to 0.3 and the jaw to 0.2, and parted lips may look like anything but a blank.
_LEAST_LIKENESS = np.repeat([0.45, 0.2, 0.08, -1], 2)
_LEAST_DETAIL = 0.15


def _edges(images: Tensor) -> tuple[Tensor, Tensor]:
    """Central differences along x and y without the border, each `(T, P)`."""
    across = images[:, 1:-1, 2:] - images[:, 1:-1, :-2]
    down = images[:, 2:, 1:-1] - images[:, :-2, 1:-1]
    return across.flatten(1), down.flatten(1)


class Appearance:
    """Compares frames with the reference, part by part. All images are half the canvas's size."""

    def __init__(self, canvas: Canvas, reference: Tensor) -> None:
        points = canvas.lattice(2)
        x, y = points[..., 0] - canvas.landmarks[29, 0], points[..., 1]
        lips = depth_inside(canvas.landmarks[OUTER_LIPS], points) > -0.05
        part = np.where(lips, 3, np.digitize(y, [0.2, canvas.landmarks[NOSE_BASE, 1] + 0.1]))
        sides = (x < 0, x >= 0)
        parts = [canvas.steady_skin * (part == row) * side for row in range(4) for side in sides]
        self._parts = canvas.tensor(np.array(parts)[:, 1:-1, 1:-1]).flatten(1).T
        self._reference = _edges(reference[None])
        self._detail = self._product(self._reference, self._reference)

    def _product(self, first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> Tensor:
        return (first[0] * second[0]).addcmul_(first[1], second[1]) @ self._parts + 1e-6

    def __call__(self, aligned: Tensor) -> Tensor:
        """`(T, 2, 8)`: each part's correlation of edges after the flow, and its share of detail."""
        edges = _edges(aligned)
        detail = self._product(edges, edges)
        likeness = self._product(edges, self._reference) * (detail * self._detail).rsqrt()
        return torch.stack([likeness, detail / self._detail], 1)


def is_uncovered(appearance: Floats) -> Flags:
    """`(T,)`: whether every part still shows the reference's face, and not a hand or a stranger."""
    likeness, detail = appearance[:, 0], appearance[:, 1]
    return np.asarray(((likeness > _LEAST_LIKENESS) & (detail > _LEAST_DETAIL)).all(1))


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
