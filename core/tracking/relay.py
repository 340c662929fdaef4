"""Following skin that no longer looks like the reference, from one frame to the next.

Comparing each frame with the reference doesn't drift, and is right for a faint expression. A
broad one brings wrinkles and teeth that the reference lacks. There, and only there, the flow is
carried on from the frame before.
"""

import torch
from torch import Tensor
from torch.nn import functional

from microexpr.core.flow.filters import resize, unit_grid
from microexpr.core.flow.solver import CELL_PX, FlowSettings, FlowSolver
from microexpr.core.tracking.canvas import HEIGHT, WIDTH, Canvas

_LOST, _MATCHED = 0.6, 0.88  # the local likeness below and above which only one flow counts
_STEP_FLOW = FlowSettings(iterations=(2, 4, 4), prior=1e-3, prior_growth=1)


def pulled_back(fields: Tensor, flow: Tensor) -> Tensor:
    """Fields `(T, C, h, w)` over the canvas, read where `flow`, in canvas pixels, leads."""
    flow = resize(flow, fields.shape[2:])
    x, y = unit_grid(fields.shape, flow)
    grid = torch.stack([x + flow[:, 0] * (2 / WIDTH), y + flow[:, 1] * (2 / HEIGHT)], -1)
    return functional.grid_sample(fields, grid, padding_mode="border", align_corners=False)


class Relay:
    """Remembers the last frame, so batches must arrive in order. Their size doesn't matter."""

    def __init__(self, canvas: Canvas) -> None:
        self._masks = [canvas.tensor(canvas.steady_skin)] * len(_STEP_FLOW.iterations)
        self._last: tuple[Tensor, Tensor] | None = None

    def __call__(self, halves: Tensor, flow: Tensor, likeness: Tensor) -> list[int]:
        """Mend `flow (T, 2, h, w)` in place, and return the rows that needed it.

        `halves` are the frames at half size, and `likeness (T, h', w')` their local match with
        the reference after that flow.
        """
        last_half, last_flow = self._last or (halves[0], flow[0])
        rows: list[int] = (likeness.amin((1, 2)) < _MATCHED).nonzero()[:, 0].tolist()
        if rows:
            earlier = torch.cat([last_half[None], halves[:-1]])[rows]
            steps = 2 * FlowSolver(earlier, _STEP_FLOW, self._masks)(halves[rows])[0]
            cells = (HEIGHT // CELL_PX, WIDTH // CELL_PX)
            steps = resize(steps, cells)
            shares = resize(likeness[rows, None], cells)
            shares = ((_MATCHED - shares) / (_MATCHED - _LOST)).clamp(0, 1)
            for row, step, share in zip(rows, steps, shares, strict=True):
                before = flow[row - 1] if row else last_flow
                flow[row].lerp_(before + pulled_back(step[None], before[None])[0], share)
        self._last = halves[-1], flow[-1]
        return rows
