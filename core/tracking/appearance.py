"""What a stabilised face looks like: whether it is uncovered, and whether its eyes are open."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.layout import NOSE_BASE, OUTER_LIPS, depth_inside
from microexpr.core.flow.filters import shrink, window
from microexpr.core.instrument import Instrument
from microexpr.core.tracking.canvas import Canvas
from microexpr.core.upload import upload

_BLOCK_PX = 4
_EYE_PIXELS = 768  # enough for the widest eyes, and the same for all
_NEIGHBOURHOOD_BLOCKS = 1.5
_SMOOTH_SKIN = 0.01  # squared edge strength too faint to tell a match from a mismatch


def _edges(images: Tensor) -> tuple[Tensor, Tensor]:
    """Central differences along x and y. They wrap around, at a border that is never skin."""
    return images.roll(-1, 2) - images.roll(1, 2), images.roll(-1, 1) - images.roll(1, 1)


class Appearance(Instrument):
    """Compares frames with the reference after the flow. Images are half the canvas's size."""

    def __init__(self, canvas: Canvas, reference: Tensor) -> None:
        super().__init__()
        points = canvas.lattice(2 * _BLOCK_PX)
        x, y = points[..., 0] - canvas.landmarks[29, 0], points[..., 1]
        lips = depth_inside(canvas.landmarks[OUTER_LIPS], points) > -0.05
        part = np.where(lips, 3, np.digitize(y, [0.2, canvas.landmarks[NOSE_BASE, 1] + 0.1]))
        parts = [(part == row) * side * 1.0 for row in range(4) for side in (x < 0, x >= 0)]
        self._parts = canvas.tensor(np.array(parts)).flatten(1).T
        self._down, self._across = (window(n, _NEIGHBOURHOOD_BLOCKS, reference) for n in part.shape)
        self._skin = canvas.tensor(canvas.steady_skin)
        self._edges_x, self._edges_y = edges = _edges(reference)
        self._detail = self._product(edges, edges)

    def _product(self, first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> Tensor:
        products = torch.addcmul(first[0] * second[0], first[1], second[1])
        return shrink(products.mul_(self._skin), _BLOCK_PX)

    def __call__(self, aligned: Tensor) -> tuple[Tensor, Tensor]:
        """The correlation of edges around each block `(T, h, w)`, and a summary `(T, 2, 8)`.

        The summary holds each part's correlation, and its detail as a share of the reference's.
        """
        edges, known = _edges(aligned), (self._edges_x, self._edges_y)
        sums = (self._product(edges, known), self._product(edges, edges), self._detail)
        shared, own, expected = (self._down @ x @ self._across.T + _SMOOTH_SKIN for x in sums)
        local = shared * (own * expected).rsqrt()
        shared, own, expected = (each.flatten(1) @ self._parts + 1e-6 for each in sums)
        return local, torch.stack([shared * (own * expected).rsqrt(), own / expected], 1)


class Eyes(Instrument):
    """Two signs of a blink, read from images half the canvas's size."""

    def __init__(self, canvas: Canvas, reference: Tensor) -> None:
        super().__init__()
        distance = canvas.eye_distance.ravel()
        near = np.sort(np.argpartition(distance, _EYE_PIXELS)[:_EYE_PIXELS])
        x, y = canvas.lattice(2).reshape(-1, 2)[near].T
        sides = np.stack([x < 0, x >= 0], 1) & (distance[near, None] < 0.1)
        beside = (near + np.array([[-1], [0], [1]])).clip(0, len(distance) - 1)
        self._pixels = upload(beside.ravel(), canvas.device)
        self._openings = canvas.tensor(sides * (distance[near, None] < 0.02))
        self._around, self._heights = canvas.tensor(sides), canvas.tensor(sides * y[:, None])
        self._skin = (self._near(reference[None])[1] @ self._around).sum() / self._around.sum()

    def _near(self, images: Tensor) -> tuple[Tensor, ...]:
        """The pixels around the eyes `(T, n)`, between those to their left and right."""
        return images.flatten(1).index_select(1, self._pixels).chunk(3, 1)

    def __call__(self, images: Tensor) -> Tensor:
        """`(T, 2, 2)`: for each eye, the iris's upright edges, and the height of its dark mass."""
        left, near, right = self._near(images)
        dark = (self._skin - near).relu().square()
        height = dark @ self._heights / (dark @ self._around + 1e-6)
        return torch.stack([(right - left).square() @ self._openings, height], 1)
