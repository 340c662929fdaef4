"""A head that turns and shifts in three dimensions, seen in perspective."""

import numpy as np
from scipy.spatial.transform import Rotation

from microexpr.core.records import Floats

_CAMERA_DISTANCE = 12.0  # face units: about 75 cm


class HeadPath:
    """A random smooth path from rest, which moves `points (N, 3)` by `size` at most (RMS)."""

    def __init__(
        self, times_seconds: Floats, points: Floats, size: float, rng: np.random.Generator
    ) -> None:
        self._pivot = np.array([0, rng.uniform(0.4, 1.4), rng.uniform(0.4, 1.4)])
        hertz, phases = rng.uniform(0.2, 2, (3, 6)), rng.uniform(0, 2 * np.pi, (3, 6))
        waves = np.sin(2 * np.pi * hertz * times_seconds[:, None, None] + phases).sum(1)
        # Pitch, yaw and roll in radians, then x, y and z; small enough to scale linearly.
        self._path = (waves - waves[0]) * [1, 1, 0.5, 0.6, 0.6, 1.5] * 1e-4
        shifts = np.array([self.shift(points, frame) for frame in range(len(waves))])
        self._path *= size / max(np.sqrt((shifts**2).sum(-1).mean(-1)).max(), 1e-12)

    def shift(self, points: Floats, frame: int) -> Floats:
        """How far points `(..., 3)` have moved across the image by `frame`, as `(..., 2)`."""
        turn, move = np.split(self._path[frame], 2)
        rotation = Rotation.from_rotvec(turn).as_matrix() - np.eye(3)
        step = points @ rotation.T.astype(points.dtype)
        step += move - rotation @ self._pivot
        nearer = points[..., :2] * step[..., 2:] / _CAMERA_DISTANCE
        return np.asarray(step[..., :2] - nearer)
