"""Naming a movement by the FACS actions that would explain it."""

import numpy as np
from scipy.optimize import nnls

from microexpr.core.anatomy.actions import PULLS, jaw_drop
from microexpr.core.records import Floats
from microexpr.core.results import ActionUnit, Side
from microexpr.core.tracking.canvas import Canvas
from microexpr.core.tracking.head_motion import RIGID_MOTIONS, head_basis

_JAW_DROP = 26
_JAW_SHARE = 0.15  # of the largest motion, by which the jaw must really go down
_UNITS = (*PULLS, _JAW_DROP)
_MOST_ACTIONS = 4
_LEAST_GAIN = 0.07  # the share of the movement that one more action must explain
_OTHER_SIDE = 0.3  # the weaker side's share of the stronger, from which an action is on both


def name_actions(pattern: Floats, variance: Floats, canvas: Canvas) -> list[ActionUnit]:
    """The few actions that add up to `pattern (sites, 2)`, the strongest first.

    They are chosen greedily, by non-negative least squares on both sides at once.
    """
    # No template fits a person exactly, so a large movement's error is not the sensor's.
    weights = (variance + (0.1 * np.abs(pattern).max()) ** 2 + 1e-18) ** -0.5
    jaw = jaw_drop(canvas.landmarks, canvas.sites)
    # With the head's share taken out, rising cheeks would pass for a falling jaw.
    falls = np.average(pattern[:, 1], weights=jaw[:, 1] + 1e-9) > _JAW_SHARE * np.abs(pattern).max()
    actions = np.concatenate([canvas.actions, [[falls * jaw, 0 * jaw]]])
    # What the head's fit took from the expression must not be named as a counter-movement.
    rigid = head_basis(canvas)[canvas.site_rows, :, :RIGID_MOTIONS] * weights[..., None]
    head = np.linalg.qr(rigid.reshape(-1, RIGID_MOTIONS)).Q
    target, columns = (
        each - each @ head @ head.T
        for each in ((pattern * weights).ravel(), (actions * weights).reshape(len(actions), 2, -1))
    )

    def fit(units: list[int]) -> tuple[Floats, float]:
        sizes, left = nnls(np.concatenate(columns[units]).T, target)
        return sizes.reshape(-1, 2), float(left**2)

    chosen: list[int] = []
    total = left = float(target @ target)
    while len(chosen) < _MOST_ACTIONS:
        others = [unit for unit in range(len(actions)) if unit not in chosen]
        best_left, best = min((fit([*chosen, unit])[1], unit) for unit in others)
        if left - best_left <= _LEAST_GAIN * total:
            break
        chosen, left = [*chosen, best], best_left
    if not chosen:
        return []

    sizes = fit(chosen)[0]
    parts = np.einsum("us,usn->un", sizes, columns[chosen])
    misfit = target - parts.sum(0)
    units = []
    for index in np.argsort(-(parts**2).sum(1)):
        part, (right, on_left) = parts[index], sizes[index]
        if not part.any():
            continue
        reach = np.linalg.norm(part.reshape(-1, 2), axis=1).repeat(2)
        seen = (part + misfit) * (reach > 0.2 * reach.max())
        is_both = min(right, on_left) > _OTHER_SIDE * max(right, on_left)
        is_both |= _UNITS[chosen[index]] == _JAW_DROP
        units.append(
            ActionUnit(
                name=f"AU{_UNITS[chosen[index]]}",
                side=Side.BOTH if is_both else Side.RIGHT if right > on_left else Side.LEFT,
                score=round(max(0.0, seen @ part / np.linalg.norm(seen) / np.linalg.norm(part)), 3),
            )
        )
    return units
