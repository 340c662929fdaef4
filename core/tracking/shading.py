"""How the light falls on a stabilised face."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.instrument import Instrument
from microexpr.core.tracking.canvas import Canvas

_BANDS = [0.1, 0.8]  # face units down from the eyes: they part forehead, cheeks and jaw


class Shading(Instrument):
    """The brightness of the skin in three bands, on either side of the face."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        x, y = canvas.lattice(2).reshape(-1, 2).T
        parts = np.eye(6)[2 * np.digitize(y, _BANDS) + (x > 0)]
        weights = canvas.tensor(parts * canvas.steady_skin.reshape(-1, 1))
        self._weights = weights / weights.sum(0).clamp(min=1e-6)

    def __call__(self, halves: Tensor) -> Tensor:
        """`(T, 6)` of half-size frames, as logarithms, so that a difference is a share."""
        return torch.log1p(halves.flatten(1) @ self._weights)
