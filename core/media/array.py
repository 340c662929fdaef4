"""Frames that are already in memory."""

from __future__ import annotations

import hashlib
from collections.abc import Generator

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.clip import Clip, Frame, Pixels
from microexpr.core.media.grey import to_grey
from microexpr.core.media.ranges import required_fps, select
from microexpr.core.options import Options


class ArrayClip(Clip):
    """`(T, H, W)` grey or `(T, H, W, 3 | 4)` RGB(A) frames: uint8, uint16 or float."""

    def __init__(self, array: Pixels, options: Options, limits: Limits) -> None:
        _check_layout(array)
        limits.check_frame_size(array.shape[2], array.shape[1])
        self._array = array
        self._numbers = range(options.first_frame_number, options.first_frame_number + len(array))
        self._positions = select(self._numbers, options, limits)
        self.fps = required_fps(options, "An array has")
        self.warnings = []
        self._white = _float_white(array) if array.dtype.kind == "f" else None

    def frames(self) -> Generator[Frame]:
        for position in self._positions:
            pixels = to_grey(self._as_integers(self._array[position]))
            yield Frame(self._numbers[position], position / self.fps, pixels)

    def sha256(self) -> str:
        digest = hashlib.sha256(f"{self._array.dtype.str}{self._array.shape}".encode())
        for pixels in self._array:
            digest.update(pixels.tobytes())
        return digest.hexdigest()

    def _as_integers(self, pixels: Pixels) -> Pixels:
        if self._white is None:
            return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
        levels: Pixels = pixels.astype(np.float32) * (65535 / self._white)
        return levels.round().clip(0, 65535).astype(np.uint16)


def _check_layout(array: Pixels) -> None:
    if array.size == 0:
        raise InputError(Code.EMPTY, f"The array of shape {array.shape} is empty.")
    if array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4)):
        raise InputError(
            Code.TOO_FEW_FRAMES,
            f"The array of shape {array.shape} is a single image. Stack frames on a first axis.",
        )
    if array.ndim != 3 and array.shape[3:] not in ((3,), (4,)):
        raise InputError(
            Code.UNDECODABLE,
            f"The array has shape {array.shape}. Give (T, H, W), or (T, H, W, 3 or 4) in RGB(A).",
        )
    if array.dtype.kind != "f" and array.dtype.type not in (np.uint8, np.uint16):
        raise InputError(
            Code.UNDECODABLE, f"The array holds {array.dtype}. Give uint8, uint16 or floats."
        )


def _float_white(array: Pixels) -> int:
    """Whether floats run to 1 or to 255. Noise and resampling may overshoot either scale."""
    low, high = float(array.min()), float(array.max())
    for white in (1, 255):
        if -white / 2 <= low and high <= white * 2:
            return white
    raise InputError(
        Code.UNDECODABLE,
        f"The array's values run from {low:g} to {high:g}. Give floats from 0 to 1 or to 255.",
    )
