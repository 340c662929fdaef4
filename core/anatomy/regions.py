"""The MDMO paper's 36 regions, and the CLM/LBP paper's named areas."""

import numpy as np
from pydantic import Field

from microexpr.core.anatomy.layout import OUTER_LIPS
from microexpr.core.records import Floats, Record

# A number is a landmark, `Un` is landmark n raised by `_RAISE`, and a letter is a midpoint.
_RAISE = 0.16
_MIDPOINTS = {
    "T": "U21 U22",
    "A": "2 41",
    "B": "3 29",
    "C": "4 33",
    "D": "5 59",
    "E": "6 58",
    "F": "8 57",
    "a": "14 46",
    "b": "13 29",
    "c": "12 33",
    "d": "11 55",
    "e": "10 56",
}
_MOUTH_CORNER = (10, 12, 13, 14, 15, 18, 23, 24)
# In the order of the paper's Table 1, with that table's action units.
_TABLE = (
    ("above the right outer brow", "17 U17 U19 19", (2,)),
    ("above the right inner brow", "19 U19 U21 21", (1, 4)),
    ("right glabella", "21 U21 T 27", (1, 4)),
    ("left glabella", "27 T U22 22", (1, 4)),
    ("above the left inner brow", "22 U22 U24 24", (1, 4)),
    ("above the left outer brow", "24 U24 U26 26", (2,)),
    ("right temple", "1 0 17 36", (6,)),
    ("right outer lid", "36 17 19 38", (2, 5)),
    ("right inner lid", "38 19 21 39", (1, 4)),
    ("right nose root", "39 21 27 28", (9,)),
    ("left nose root", "28 27 22 42", (9,)),
    ("left inner lid", "42 22 24 43", (1, 4)),
    ("left outer lid", "43 24 26 45", (2, 5)),
    ("left temple", "45 26 16 15", (6,)),
    ("right cheekbone", "3 2 A B", (6,)),
    ("under the right eye", "B A 41 39", (6, 7)),
    ("right side of the nose", "B 39 28 29", (9,)),
    ("left side of the nose", "29 28 42 b", (9,)),
    ("under the left eye", "b 42 46 a", (6, 7)),
    ("left cheekbone", "b a 14 13", (6,)),
    ("right cheek", "4 3 B C", (6,)),
    ("right nostril", "C B 29 33", (10, 11, 12)),
    ("left nostril", "33 29 b c", (10, 11, 12)),
    ("left cheek", "c b 13 12", (6,)),
    ("right lower cheek", "5 4 C D", (12, 15)),
    ("right mouth corner", "D C 33 59", _MOUTH_CORNER),
    ("left mouth corner", "55 33 c d", _MOUTH_CORNER),
    ("left lower cheek", "d c 12 11", (12, 15)),
    ("under the right mouth corner", "E D 59 58", (16, 18, 20, 23, 24)),
    ("under the right lip", "F E 58 57", (18, 23, 24)),
    ("under the left lip", "e F 57 56", (18, 23, 24)),
    ("under the left mouth corner", "d e 56 55", (16, 18, 20, 23, 24)),
    ("right jaw", "6 5 D E", (16, 20)),
    ("right chin", "8 6 E F", (17,)),
    ("left chin", "10 8 F e", (17,)),
    ("left jaw", "11 10 e d", (16, 20)),
)
_ROWS = ((1, 6), (7, 14), (15, 20), (21, 24), (25, 28), (29, 32), (33, 36))
# Each region's counterpart on the other side of the face, 0-based.
MIRRORED_REGIONS = [number - 1 for first, last in _ROWS for number in range(last, first - 1, -1)]
LID_REGIONS = (8, 9, 12, 13, 16, 19, 10, 11)  # upper lids, lower lids, and where they meet

# The CLM/LBP paper names its areas without drawing them; these are the regions that they cover.
_AREA_REGIONS = {
    "inner_brow": (2, 9, 5, 12),
    "outer_brow": (1, 8, 6, 13),
    "nose_root": (3, 4, 10, 11),
    "lower_lid": (16, 19),
    "cheek": (15, 21, 20, 24),
    "nose_side": (17, 22, 18, 23),
    "mouth_corner": (26, 27),
    "jaw": (30, 31, 34, 35),
}
AREAS = (*_AREA_REGIONS, "lips")


class Region(Record):
    """One of the 36 regions, numbered from image left."""

    number: int = Field(description="1 to 36, as in the MDMO paper.")
    name: str = Field(description="Where it lies. Left and right are the subject's own.")
    vertices: list[str] = Field(
        description="A number is a 0-based landmark, `Un` is landmark n raised by 0.16 of the "
        "distance between the eyes, and `mid(p, q)` lies halfway between two of those."
    )
    action_units: list[str] = Field(description="The actions that move it, by the paper's Table 1.")


def _spelled_out(vertex: str) -> str:
    return f"mid({', '.join(_MIDPOINTS[vertex].split())})" if vertex in _MIDPOINTS else vertex


REGIONS = tuple(
    Region(
        number=number,
        name=name,
        vertices=[_spelled_out(vertex) for vertex in vertices.split()],
        action_units=[f"AU{unit}" for unit in units],
    )
    for number, (name, vertices, units) in enumerate(_TABLE, 1)
)


def _vertex(name: str, landmarks: Floats) -> Floats:
    if name in _MIDPOINTS:
        first, second = (_vertex(end, landmarks) for end in _MIDPOINTS[name].split())
        return (first + second) / 2
    raised = _RAISE if name.startswith("U") else 0.0
    return np.asarray(landmarks[int(name.removeprefix("U"))] - [0, raised])


def region_polygons(landmarks: Floats) -> Floats:
    """The regions' corners `(36, 4, 2)`, from landmarks in face units."""
    return np.array([[_vertex(name, landmarks) for name in row[1].split()] for row in _TABLE])


def lips_polygon(landmarks: Floats) -> Floats:
    """The lips and a rim around them. Their centre lies in no region."""
    lips = landmarks[OUTER_LIPS]
    return np.asarray(lips.mean(0) + (lips - lips.mean(0)) * [1.05, 1.25])


def area_membership() -> Floats:
    """`(len(AREAS), 37)`: which of the 36 regions, and then the lips, make up each area."""
    parts = [*_AREA_REGIONS.values(), (37,)]
    return np.array([[part in numbers for part in range(1, 38)] for numbers in parts], float)


def region_samples(polygons: Floats, count: int) -> Floats:
    """`(36, count, 2)` points that stand for equal areas of each region.

    A fixed count gives every face the same shapes. A region and its mirror image get mirrored
    points, whichever corner the table names first.
    """
    corners = polygons.copy()
    right = corners[:, :, 0].mean(1) > 0
    corners[right, :, 0] *= -1
    for quad in corners:
        _order_corners(quad)
    step = np.arange(count)
    u, v = (step + 0.5) / count, (0.5 + step * (np.sqrt(5) - 1) / 2) % 1
    a, b, c, d = (corners[:, None, corner] for corner in range(4))
    # The patch's area element is linear in u and in v, so each can be evened out in closed form.
    k0, ku, kv = _cross(b - a, d - a), _cross(b - a, c - b), _cross(c - d, d - a)
    u = _linear_quantile(u, (k0 + kv) / 2, (k0 + kv) / 2 + ku - k0)
    v = _linear_quantile(v, k0 + (ku - k0) * u, kv + (ku - k0) * u)
    u, v = u[..., None], v[..., None]
    samples: Floats = (a * (1 - u) + b * u) * (1 - v) + (d * (1 - u) + c * u) * v
    samples[right, :, 0] *= -1
    return samples


def _order_corners(quad: Floats) -> None:
    if _cross(quad[2] - quad[0], quad[3] - quad[1]) < 0:
        quad[:] = quad[::-1].copy()
    quad[:] = np.roll(quad, -int(quad.sum(1).argmin()), 0)


def _cross(p: Floats, q: Floats) -> Floats:
    return np.asarray(p[..., 0] * q[..., 1] - p[..., 1] * q[..., 0])


def _linear_quantile(share: Floats, first: Floats, last: Floats) -> Floats:
    """The quantile of a density on [0, 1] that runs linearly from `first` to `last`."""
    first, last = np.maximum(first, 1e-9), np.maximum(last, 1e-9)
    root = np.sqrt(first**2 + share * (last**2 - first**2))
    return np.asarray(share * (first + last) / (first + root))
