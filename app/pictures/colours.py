"""Flow in the colours of the Middlebury benchmark (Baker et al. 2011)."""

import numpy as np

from microexpr.core.media.clip import Pixels
from microexpr.core.records import Floats

# Red, yellow, green, cyan, blue, magenta and red, at their places among the wheel's 55 hues.
_CORNERS = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1], [1, 0, 1], [1, 0, 0]])
_PLACES = np.cumsum([0, 15, 6, 4, 11, 13, 6])
_BEYOND = 0.75  # the benchmark's dimming of what is off the scale


def flow_colours(flow: Floats) -> Pixels:
    """RGB for vectors `(..., 2)`, x right and y down: white at rest, and pure at length 1.

    >>> flow_colours(np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]])).tolist()
    [[255, 255, 255], [255, 0, 0], [255, 230, 0], [0, 209, 255], [88, 0, 255]]
    """
    x, y = flow[..., 0], flow[..., 1]
    place = np.arctan2(y, x) / (2 * np.pi) % 1 * (_PLACES[-1] - 1)
    hue = np.stack([np.interp(place, _PLACES, channel) for channel in _CORNERS.T], -1)
    length = np.hypot(x, y)[..., None]
    colours = np.where(length <= 1, 1 - length * (1 - hue), _BEYOND * hue)
    return np.asarray(np.rint(255 * colours), np.uint8)


def colour_key(size_px: int) -> Pixels:
    """RGBA: a disc in which each point has the colour of the flow from the centre to it."""
    steps = np.linspace(-1, 1, size_px)
    flow = np.stack(np.meshgrid(steps, steps), -1)
    length = np.linalg.norm(flow, axis=-1, keepdims=True)
    opacity = (255 * np.clip((1 - length) * size_px / 2, 0, 1)).astype(np.uint8)
    return np.concatenate([flow_colours(flow / np.maximum(1.001 * length, 1)), opacity], -1)
