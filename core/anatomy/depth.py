"""The depth of the skin, which turns a small head rotation into parallax."""

import numpy as np

from microexpr.core.anatomy.layout import JAW, squared_distances, transform
from microexpr.core.records import Floats


def generic_depth(landmarks: Floats, points: Floats) -> Floats:
    """The depth at `points (N, 2)` of an ellipsoid with a nose, sized to the landmarks."""
    jaw = landmarks[JAW]
    centre = np.array([(jaw[0, 0] + jaw[-1, 0]) / 2, 0.45])
    radii = np.array([0.56 * np.ptp(jaw[:, 0]), 1.3 * (jaw[:, 1].max() - centre[1])])
    skull = 1 - np.sqrt(np.maximum(1 - (((points - centre) / radii) ** 2).sum(-1), 0.02))
    offset = points - landmarks[30]
    reach = np.where(offset[:, 1] < 0, 0.36, 0.16)
    nose = np.exp(-0.5 * ((offset[:, 0] / 0.16) ** 2 + (offset[:, 1] / reach) ** 2))
    depth: Floats = 1.25 * skull - 0.3 * nose
    return depth


def mesh_depth(surface_px: Floats, image_to_face: Floats, points: Floats) -> Floats:
    """The depth at `points (N, 2)` of a face mesh `(M, 3)`, interpolated smoothly."""
    vertices = transform(image_to_face, surface_px[:, :2])
    depths = surface_px[:, 2] * np.hypot(*image_to_face[0, :2])
    weights = np.square(np.square(1 / (squared_distances(points, vertices) + 0.08**2)))
    depth: Floats = weights @ depths.astype(weights.dtype) / weights.sum(1)
    return depth
