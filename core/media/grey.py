"""The one rule that turns colour into grey, whatever the source."""

import numpy as np
from PIL import Image

from microexpr.core.media.clip import Pixels

# ITU-R BT.601 luma in 16-bit fixed point, exactly as Pillow computes it.
_WEIGHTS = np.array([19595, 38470, 7471], np.uint32)


def to_grey(pixels: Pixels) -> Pixels:
    """A new `(H, W)` array from `(H, W)` grey or `(H, W, 3 | 4)` RGB(A), uint8 or uint16.

    >>> to_grey(np.array([[[255, 0, 0], [9, 9, 9]]], np.uint8)).tolist()
    [[76, 9]]
    """
    if pixels.ndim == 2:
        return pixels.copy()
    if pixels.dtype == np.uint8:
        return np.array(Image.fromarray(pixels).convert("L"))
    luma: Pixels = (pixels[..., :3] @ _WEIGHTS + 0x8000) >> 16
    return luma.astype(np.uint16, order="C")
