"""The work that is done on every pixel of every frame, in batches on the device."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from microexpr.core.features.lbp import LbpCurves
from microexpr.core.flow.filters import halve, resize, sample_at
from microexpr.core.flow.solver import FlowSettings, FlowSolver, hampel
from microexpr.core.flow.texture import texture
from microexpr.core.instrument import Instrument
from microexpr.core.presets import Method
from microexpr.core.tracking.appearance import Appearance, Eyes
from microexpr.core.tracking.canvas import HEIGHT, WIDTH, Canvas, padded
from microexpr.core.tracking.head_motion import RigidHead
from microexpr.core.tracking.relay import pulled_back
from microexpr.core.tracking.shading import Shading

PAPER_FLOW = FlowSettings(iterations=(2, 3, 4, 4), influence=hampel, outlier=0.2)
# Of the fullest faces this leaves out a few cells at the rim, with 0.02% of the mask's weight.
_SKIN_FLOW = FlowSettings(read_share=0.75)


class Reading(NamedTuple):
    """What is read from a batch of frames. Flow is in face units, at the `padded` points."""

    flow: Tensor  # (T, N, 2)
    own_flow: Tensor  # the same, less the rigid head's
    turn_radians: Tensor  # (T, 2)
    lbp: Tensor  # (T, 36 + areas)
    appearance: Tensor  # (T, 2, 8)
    eyes: Tensor  # (T, 2, 2)
    shading: Tensor  # (T, 6)
    # For the relay:
    halves: Tensor
    cells: Tensor
    likeness: Tensor


class Reader(Instrument):
    """Measures stabilised frames against one reference, without ever waiting for the device."""

    def __init__(self, canvas: Canvas, reference: Tensor, method: Method) -> None:
        super().__init__()
        self.settings = self._method = method
        skin, steady = (
            resize(canvas.tensor(mask)[None, None], (HEIGHT, WIDTH))[0, 0]
            for mask in (canvas.skin, canvas.steady_skin)
        )
        weights = canvas.tensor(canvas.steady_skin).flatten()
        self._weights = weights / weights.sum()
        half = halve(reference[None])
        relative = reference / self._brightness(half)[0]
        variance = ((relative - 1).square() * steady).sum() / steady.sum()
        self._contrast = variance.sqrt().clamp(min=0.02)
        first, half = self._levelled(reference[None], half)
        matched = texture(first) if method.texture_flow else first
        if method.texture_flow:
            self._solver = FlowSolver(matched, PAPER_FLOW)
        else:
            # Coarse levels steer whole neighbourhoods, so a blink is kept out of them.
            self._solver = FlowSolver(matched, _SKIN_FLOW, [skin, skin, steady, steady])
        self._appearance, self._shading = Appearance(canvas, halve(matched)), Shading(canvas)
        self._eyes, self._lbp = Eyes(canvas, half[0]), LbpCurves(canvas, half[0])
        self._points = canvas.grid(padded(canvas.points))
        self._units_per_px = canvas.tensor(np.array(1 / canvas.px_per_unit))
        self._landmark_rows = canvas.landmark_rows
        information = self._solver.information.flatten(0, 1)[None]
        self.information = sample_at(information, self._points)[0].reshape(-1, 2, 2)
        self._head = RigidHead(canvas, self.information)
        if method.lbp_follows_landmarks:
            self._spread = _spread_of_landmarks(canvas)

    def _brightness(self, halves: Tensor) -> Tensor:
        return (halves.flatten(1) @ self._weights + 1e-6)[:, None, None]

    def _levelled(self, images: Tensor, halves: Tensor) -> tuple[Tensor, Tensor]:
        """Both sizes with the reference's brightness, which undoes flicker, at unit contrast."""
        gain = 1 / (self._brightness(halves) * self._contrast)
        return images * gain, halves * gain

    def _motion(self, cells: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        flow = sample_at(cells, self._points).contiguous() * self._units_per_px
        return flow, *self._head(flow)

    def __call__(self, images: Tensor) -> Reading:
        halves = halve(images)
        shading = self._shading(halves)
        frames, halves = self._levelled(images, halves)
        matched = (texture(frames),) if self._method.texture_flow else (frames, halves)
        cells, aligned = self._solver(*matched)
        likeness, appearance = self._appearance(aligned)
        flow, own_flow, turn = self._motion(cells)
        shifts = None
        if self._method.lbp_follows_landmarks:
            shifts = torch.einsum("tkc,chwk->tchw", flow[:, self._landmark_rows], self._spread)
        looks = self._lbp(halves, shifts), appearance, self._eyes(halves), shading
        return Reading(flow, own_flow, turn, *looks, halves, cells, likeness)

    def revise(self, reading: Reading, rows: list[int]) -> None:
        """Bring those rows into line with their `cells`, which the relay has changed."""
        cells = reading.cells[rows]
        aligned = pulled_back(reading.halves[rows, None], cells)[:, 0]
        reading.appearance[rows] = self._appearance(aligned)[1]
        reading.flow[rows], reading.own_flow[rows], reading.turn_radians[rows] = self._motion(cells)


def _spread_of_landmarks(canvas: Canvas) -> Tensor:
    """`(2, h, w, 66)`: how far each part of the canvas moves, in grid units, with each landmark."""
    squared = ((canvas.lattice(8)[..., None, :] - canvas.landmarks) ** 2).sum(-1)
    weights = (squared + 1e-3) ** -2
    weights *= canvas.px_per_unit / weights.sum(-1, keepdims=True)
    return canvas.tensor(np.stack([weights * 2 / WIDTH, weights * 2 / HEIGHT]))
