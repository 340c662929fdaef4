"""Face Mesh's 468 vertices: where the 66 landmarks lie on them, and which mirror which."""

import numpy as np

from microexpr.core.records import Floats

# A landmark is a vertex, or (a, b, share): that share of the way from vertex a to vertex b.
_Place = int | tuple[int, int, float]

# Equal steps along the outline of the mean of the London Set's 68 neutral faces.
_JAW: list[_Place] = [
    127, (234, 93, 0.2), (93, 132, 0.37), (132, 58, 0.45),
    (58, 172, 0.61), (136, 150, 0.07), (150, 149, 0.68), (176, 148, 0.5),
    152,
    (400, 377, 0.5), (379, 378, 0.68), (365, 379, 0.07), (288, 397, 0.61),
    (361, 288, 0.45), (323, 361, 0.37), (454, 323, 0.2), 356,
]  # fmt: skip
# The mesh outlines a brow with two rows. These shares meet the London Set's centre line.
_BROWS: list[_Place] = [
    (70, 124, 0.5), (63, 53, 0.7), (105, 52, 0.7), (66, 65, 0.7), (107, 55, 0.7),
    (336, 285, 0.7), (296, 295, 0.7), (334, 282, 0.7), (293, 283, 0.7), (300, 353, 0.5),
]  # fmt: skip
_NOSE: list[_Place] = [(168, 6, 0.5), (197, 195, 0.15), 5, (4, 1, 0.35), 98, 97, 2, 326, 327]
_EYES: list[_Place] = [33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380]
_OUTER_LIPS: list[_Place] = [
    61, (40, 39, 0.5), 37, 0, 267, (270, 269, 0.5),
    291, (321, 405, 0.5), 314, 17, 84, (91, 181, 0.5),
]  # fmt: skip
_INNER_LIPS: list[_Place] = [82, 13, 312, 317, 14, 87]

_STARTS, _ENDS, _SHARES = np.transpose(
    [
        (place, place, 0) if isinstance(place, int) else place
        for place in _JAW + _BROWS + _NOSE + _EYES + _OUTER_LIPS + _INNER_LIPS
    ]
)

# The mesh numbers its midline and one side first, then the other side in the same order.
_MIDLINE = [0, 1, 2, 4, 5, 6, *range(8, 20), 94, 151, 152, 164, 168, 175, 195, 197, 199, 200]
_ONE_SIDE, _OTHER_SIDE = np.setdiff1d(np.arange(248), _MIDLINE), np.arange(248, 468)
_TWINS = np.arange(468)
_TWINS[_ONE_SIDE], _TWINS[_OTHER_SIDE] = _OTHER_SIDE, _ONE_SIDE


def mirrored(surface: Floats) -> Floats:
    """A `(468, 3)` mesh reflected about x = 0, renumbered so that left is still left."""
    return np.asarray(surface[_TWINS] * [-1, 1, 1])


def landmarks_on(surface: Floats) -> Floats:
    """The `(66, 2)` landmarks of a `(468, 3)` mesh."""
    starts, ends = surface[_STARTS.astype(int), :2], surface[_ENDS.astype(int), :2]
    return np.asarray(starts + _SHARES[:, None] * (ends - starts))
