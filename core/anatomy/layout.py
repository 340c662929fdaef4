"""The 66 landmarks by name, and face units.

Face units put the origin midway between the eyes, x along the line of the eyes towards image
right, y down and z away from the camera. One unit is the distance between the eyes' centres.
"""

import numpy as np

from microexpr.core.records import Floats

JAW = list(range(17))
BROWS = list(range(17, 27))
NOSE = list(range(27, 36))
EYES = (list(range(36, 42)), list(range(42, 48)))
UPPER_LIDS = ([37, 38], [43, 44])
LOWER_LIDS = ([40, 41], [46, 47])
OUTER_LIPS = list(range(48, 60))
NOSE_BASE = 33

# Each landmark's counterpart on the other side of the face.
MIRROR = [
    *range(16, -1, -1),
    *range(26, 16, -1),
    *(27, 28, 29, 30, 35, 34, 33, 32, 31),
    *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),
    *(54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55),
    *(62, 61, 60, 65, 64, 63),
]


def face_to_image(landmarks_px: Floats) -> Floats:
    """The similarity `(3, 3)` that takes face units to the pixels of these landmarks."""
    left, right = (landmarks_px[eye].mean(0) for eye in EYES)
    (cos, sin), (x, y) = right - left, (left + right) / 2
    return np.array([[cos, -sin, x], [sin, cos, y], [0, 0, 1]])


def transform(matrix: Floats, points: Floats) -> Floats:
    """Points `(..., 2)` under an affine map `(2 or 3, 3)`."""
    moved: Floats = points @ matrix[:2, :2].T + matrix[:2, 2]
    return moved


def squared_distances(points: Floats, others: Floats) -> Floats:
    """`(N, M)` in float32, between `(N, 2)` and `(M, 2)` in face units."""
    first, second = points.astype(np.float32), others.astype(np.float32)
    return np.asarray((first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T)


def outline(landmarks: Floats) -> Floats:
    """The polygon of the face's skin: the jaw, closed across the middle of the forehead."""
    forehead = landmarks[[26, 25, 23, 20, 18, 17]] - [0, 0.32]
    return np.concatenate([landmarks[JAW], forehead])


def depth_inside(polygon: Floats, points: Floats) -> Floats:
    """How far each point `(..., 2)` lies inside the polygon; negative outside it."""
    x, y = (points[..., axis].astype(np.float32) for axis in (0, 1))
    polygon = polygon.astype(np.float32)
    squared = np.full_like(x, np.inf)
    inside = np.zeros(x.shape, bool)
    for start, edge in zip(polygon, np.roll(polygon, -1, 0) - polygon, strict=True):
        dx, dy = x - start[0], y - start[1]
        along = np.clip((dx * edge[0] + dy * edge[1]) / (edge @ edge + 1e-12), 0, 1)
        squared = np.minimum(squared, (dx - along * edge[0]) ** 2 + (dy - along * edge[1]) ** 2)
        straddles = (dy < 0) != (dy < edge[1])
        inside ^= straddles & ((dx * edge[1] < dy * edge[0]) == (edge[1] > 0))
    depth: Floats = np.where(inside, 1, -1) * np.sqrt(squared)
    return depth


def eye_distance(landmarks: Floats, points: Floats) -> Floats:
    """Each point's distance from the nearer eye's opening; negative inside it."""
    left, right = (depth_inside(landmarks[eye], points) for eye in EYES)
    return -np.maximum(left, right)
