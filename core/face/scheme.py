"""Where the 66 landmarks lie on Face Mesh's 468 vertices."""

from microexpr.core.records import Floats

_VERTICES = [
    *(127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356),
    *(70, 63, 105, 66, 107, 336, 296, 334, 293, 300),
    *(168, 197, 5, 4, 98, 97, 2, 326, 327),
    *(33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380),
    *(61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 81, 13, 311, 402, 14, 178),
]


def landmarks_on(surface: Floats) -> Floats:
    """The `(66, 2)` landmarks of a `(468, 3)` mesh."""
    return surface[_VERTICES, :2]
