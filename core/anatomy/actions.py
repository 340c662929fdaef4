"""FACS actions as displacements of the skin.

The shapes are our own reading of where each muscle pulls, not measurements of people. The
simulator varies them at random; the shape model and the naming of action units use them as is.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from microexpr.core.anatomy.layout import MIRROR
from microexpr.core.records import Floats
from microexpr.core.results import Side


class Pull(NamedTuple):
    """A Gaussian patch of skin that moves as one, on the image-left half of the face."""

    between: tuple[int, ...]
    offset: tuple[float, float]
    vector: tuple[float, float]
    spread: tuple[float, float]


# Face units: negative x is outwards and negative y is up.
PULLS: dict[int, tuple[Pull, ...]] = {
    1: (Pull((20, 21), (0.02, -0.06), (0.1, -1), (0.17, 0.2)),),
    2: (Pull((18,), (0.0, -0.06), (-0.1, -1), (0.2, 0.19)),),
    4: (
        Pull((21,), (0, -0.02), (0.6, 0.75), (0.16, 0.16)),
        Pull((19,), (0, -0.02), (0.25, 0.35), (0.17, 0.14)),
    ),
    5: (Pull((37, 38), (0, -0.03), (0, -1), (0.14, 0.06)),),
    6: (
        Pull((41,), (-0.08, 0.28), (0.05, -1), (0.22, 0.18)),
        Pull((36,), (-0.14, 0.04), (0.3, -0.2), (0.1, 0.12)),
    ),
    7: (
        Pull((40, 41), (0, 0.04), (0.25, -1), (0.15, 0.07)),
        Pull((37, 38), (0, -0.03), (0.1, 0.3), (0.14, 0.04)),
    ),
    9: (
        Pull((31, 39), (-0.03, 0.07), (0.15, -1), (0.13, 0.19)),
        Pull((21,), (0.03, 0.04), (0.15, 0.4), (0.12, 0.11)),
        Pull((50,), (0, -0.06), (0, -0.3), (0.16, 0.11)),
    ),
    10: (
        Pull((49, 50), (0, -0.06), (-0.05, -1), (0.16, 0.12)),
        Pull((31,), (-0.13, -0.04), (-0.1, -0.45), (0.13, 0.14)),
    ),
    12: (
        Pull((48,), (-0.03, -0.02), (-0.7, -0.7), (0.2, 0.19)),
        Pull((48, 41), (-0.12, 0.08), (-0.2, -0.35), (0.2, 0.2)),
    ),
    14: (Pull((48,), (-0.01, 0), (-1, -0.05), (0.11, 0.11)),),
    15: (Pull((48,), (-0.01, 0.05), (-0.15, 1), (0.15, 0.17)),),
    17: (
        Pull((8, 57), (-0.08, -0.03), (0, -1), (0.2, 0.18)),
        Pull((58,), (0, -0.03), (0, -0.4), (0.16, 0.09)),
    ),
    18: (
        Pull((48,), (0.02, 0), (1, 0), (0.19, 0.19)),
        Pull((50,), (0, 0), (0.1, -0.2), (0.12, 0.07)),
        Pull((58,), (0, 0), (0.1, 0.2), (0.12, 0.07)),
    ),
    20: (
        Pull((48,), (-0.05, 0.05), (-1, 0.25), (0.25, 0.22)),
        Pull((5, 59), (0.05, 0.05), (-0.3, 0.25), (0.2, 0.17)),
    ),
    23: (
        Pull((50,), (-0.03, -0.02), (0.3, 0.8), (0.17, 0.07)),
        Pull((58,), (-0.03, 0.02), (0.3, -0.8), (0.17, 0.07)),
        Pull((48,), (0, 0), (0.5, 0), (0.11, 0.11)),
    ),
    24: (
        Pull((50,), (0, -0.04), (0, 0.8), (0.2, 0.09)),
        Pull((58,), (0, 0.04), (0, -1), (0.2, 0.1)),
    ),
}


@dataclass(frozen=True)
class Deformation:
    """A smooth displacement of the skin: a sum of `K` Gaussian patches, all `(K, 2)`."""

    centres: Floats
    vectors: Floats
    spreads: Floats

    def weights(self, points: Floats) -> Floats:
        """`(..., K)`: how far each patch reaches each point `(..., 2)`."""
        x, y = (
            (points[..., axis, None] - self.centres[:, axis]) / self.spreads[:, axis]
            for axis in (0, 1)
        )
        return np.asarray(np.exp(-0.5 * (x * x + y * y)))

    def __call__(self, points: Floats) -> Floats:
        """The displacement `(..., 2)` of each point."""
        return np.asarray(self.weights(points) @ self.vectors)

    def __add__(self, other: Self) -> "Deformation":
        return Deformation(
            np.concatenate([self.centres, other.centres]),
            np.concatenate([self.vectors, other.vectors]),
            np.concatenate([self.spreads, other.spreads]),
        )

    def scaled_to(self, peak: float) -> "Deformation":
        """The same shape, with its largest displacement equal to `peak`."""
        steps = np.linspace(-1.2, 1.2, 9)
        around = np.stack(np.meshgrid(steps, steps), -1)[:, :, None] * self.spreads
        largest = np.linalg.norm(self(self.centres + around), axis=-1).max()
        return Deformation(self.centres, self.vectors * peak / largest, self.spreads)


def action(unit: int, side: Side, landmarks: Floats) -> Deformation:
    """Action unit number `unit` on a face with these landmarks, in face units."""
    if side is Side.BOTH:
        return action(unit, Side.RIGHT, landmarks) + action(unit, Side.LEFT, landmarks)
    points, flip = (landmarks[MIRROR], [-1, 1]) if side is Side.LEFT else (landmarks, [1, 1])
    pulls = PULLS[unit]
    anchors = np.array([points[list(pull.between)].mean(0) for pull in pulls])
    return Deformation(
        centres=anchors + np.array([pull.offset for pull in pulls]) * flip,
        vectors=np.array([pull.vector for pull in pulls], float) * flip,
        spreads=np.array([pull.spread for pull in pulls]),
    )


def action_fields(landmarks: Floats, points: Floats) -> Floats:
    """`(len(PULLS), 2, N, 2)`: each action at `points`, on the subject's right and then left."""
    sides = (Side.RIGHT, Side.LEFT)
    return np.array([[action(unit, side, landmarks)(points) for side in sides] for unit in PULLS])


def jaw_drop(landmarks: Floats, points: Floats) -> Floats:
    """`(N, 2)`: AU26, which is named but not simulated, as a photograph's mouth can't open."""
    lip_line = landmarks[[61, 64]].mean(0)
    across, below = (points - lip_line).T
    # The lips part sharply, while the cheeks beside them stretch.
    drop = 0.5 + 0.5 * np.tanh(below / (0.05 + 0.8 * across**2))
    return np.column_stack([0 * drop, drop * np.exp(-0.5 * (across / 0.6) ** 2)])
