"""A constrained local model of the 66 landmarks.

Each landmark's expert is its own patch in the reference frame. The flow solver has already found
where that patch matches best, and its normal matrix says how sharp the match is in each
direction. A point-distribution model holds the patches together: a landmark on blank skin, or
sliding along an edge, follows its neighbours, while a well-seen one goes its own way.
"""

import numpy as np

from microexpr.core.anatomy.layout import squared_distances
from microexpr.core.records import Floats

_ACTIONS, _SMOOTH, _OWN = 1.0, 0.3, 0.05  # variances of the three kinds of variation
_SMOOTH_REACH = 0.25  # face units
_EVIDENCE = 2e4  # turns a normal matrix into a precision on that scale


def shape_covariance(landmarks: Floats, actions: Floats) -> Floats:
    """The point-distribution model `(132, 132)`, whose eigenvectors are its modes.

    It varies by each of the `actions (..., 66, 2)` alone, by any smooth warp, and a little by each
    landmark on its own.
    """
    actions = actions.reshape(-1, landmarks.size)
    squared = squared_distances(landmarks, landmarks)
    free = _SMOOTH * np.exp(-0.5 * squared / _SMOOTH_REACH**2) + _OWN * np.eye(len(landmarks))
    return np.asarray(_ACTIONS * actions.T @ actions + np.kron(free, np.eye(2)))


def fit_shapes(covariance: Floats, responses: Floats, information: Floats) -> Floats:
    """The most probable displacements `(T, 66, 2)`, given the patches' `responses (T, 66, 2)`.

    `information (66, 2, 2)` is the sharpness of each response.
    """
    size = len(covariance)
    precision = np.einsum("kl,kij->kilj", np.eye(len(information)), _EVIDENCE * information)
    gain = covariance @ precision.reshape(size, size)
    fit = np.linalg.solve(gain + np.eye(size), gain)
    return np.asarray((responses.reshape(-1, size) @ fit.T).reshape(responses.shape))
