"""The work that is done on every pixel of every frame, in batches on the device."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from microexpr.core.features.lbp import LbpCurves
from microexpr.core.flow.filters import halve, sample_at
from microexpr.core.flow.solver import FlowSettings, FlowSolver, hampel
from microexpr.core.flow.texture import texture
from microexpr.core.presets import Method
from microexpr.core.tracking.appearance import Appearance, Eyes
from microexpr.core.tracking.canvas import HEIGHT, WIDTH, Canvas
from microexpr.core.tracking.relay import Relay, pulled_back

PAPER_FLOW = FlowSettings(iterations=(2, 3, 4, 4), influence=hampel, outlier=0.2)


class Reading(NamedTuple):
    """All that is kept of a batch of frames."""

    flow: Tensor  # (T, N, 2) at the canvas's points, in face units
    lbp: Tensor  # (T, 36 + areas)
    appearance: Tensor  # (T, 2, 8)
    eyes: Tensor  # (T, 2, 2)


class Reader:
    """Measures stabilised frames, in order, against one reference.

    Only the relay waits for the device, once a batch, to learn whether it is needed.
    """

    def __init__(self, canvas: Canvas, reference: Tensor, method: Method) -> None:
        self._canvas, self._method = canvas, method
        skin, steady = (
            functional.interpolate(
                canvas.tensor(mask)[None, None], (HEIGHT, WIDTH), mode="bilinear"
            )[0, 0]
            for mask in (canvas.skin, canvas.steady_skin)
        )
        self._weights = (steady / steady.sum()).flatten()
        relative = reference.flatten() / (reference.flatten() @ self._weights + 1e-6)
        self._contrast = ((relative - 1).square() @ self._weights).sqrt().clamp(min=0.02)
        first = self._levelled(reference[None])
        matched = texture(first) if method.texture_flow else first
        if method.texture_flow:
            self._solver = FlowSolver(matched, PAPER_FLOW)
        else:
            # Coarse levels steer whole neighbourhoods, so a blink is kept out of them.
            self._solver = FlowSolver(matched, masks=[skin, skin, steady, steady])
        self._appearance = Appearance(canvas, halve(matched))
        half = halve(first)[0]
        self._eyes, self._lbp = Eyes(canvas, half), LbpCurves(canvas, half)
        self._relay = Relay(canvas.tensor(canvas.steady_skin)) if method.relay else None
        self._points = canvas.grid(canvas.points)
        information = self._solver.information.flatten(0, 1)[None]
        self.information = sample_at(information, self._points)[0].reshape(-1, 2, 2)
        self._spread = _spread_of_landmarks(canvas) if method.lbp_follows_landmarks else None

    def _levelled(self, images: Tensor) -> Tensor:
        """Each frame with the reference's brightness, which undoes flicker, at unit contrast."""
        level = (images.flatten(1) @ self._weights + 1e-6) * self._contrast
        return (images / level[:, None, None]).sub_(1 / self._contrast)

    def __call__(self, images: Tensor) -> Reading:
        frames = self._levelled(images)
        half = halve(frames)
        matched = (texture(frames),) if self._method.texture_flow else (frames, half)
        cells, aligned = self._solver(*matched)
        likeness, appearance = self._appearance(halve(aligned))
        if self._relay and (rows := self._relay(half, cells, likeness)):
            appearance[rows] = self._appearance(pulled_back(half[rows, None], cells[rows])[:, 0])[1]
        flow = sample_at(cells, self._points) / self._canvas.px_per_unit
        shifts = None
        if self._spread is not None:
            shifts = torch.einsum(
                "tkc,chwk->tchw", flow[:, self._canvas.landmark_rows], self._spread
            )
        return Reading(flow, self._lbp(half, shifts), appearance, self._eyes(half))


def _spread_of_landmarks(canvas: Canvas) -> Tensor:
    """`(2, h, w, 66)`: how far each part of the canvas moves, in grid units, with each landmark."""
    squared = ((canvas.lattice(8)[..., None, :] - canvas.landmarks) ** 2).sum(-1)
    weights = (squared + 1e-3) ** -2
    weights *= canvas.px_per_unit / weights.sum(-1, keepdims=True)
    return canvas.tensor(np.stack([weights * 2 / WIDTH, weights * 2 / HEIGHT]))
