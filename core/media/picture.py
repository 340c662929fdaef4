"""From a decoded video picture to grey, upright, square pixels."""

from fractions import Fraction

import av
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media.clip import Pixels
from microexpr.core.media.grey import to_grey

_BT601_OR_UNTAGGED = (2, 5, 6)  # Matrix coefficients, as ITU-T H.273 numbers them.


class PictureConverter:
    """Converts the pictures of one pass, all in the way that suits the first."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction | None, limits: Limits) -> None:
        self._stored_size = first.width, first.height
        self._width = max(1, round(first.width * (pixel_aspect or 1)))
        limits.check_frame_size(max(first.width, self._width), first.height)
        self._reformatter = VideoReformatter()
        self._format = _target_format(first.format)
        self._transposed, self._row_step, self._column_step = _orientation(first)

    def __call__(self, picture: av.VideoFrame) -> Pixels:
        if (picture.width, picture.height) != self._stored_size:
            raise InputError(
                Code.UNDECODABLE,
                "The video changes size from {}×{} to {}×{}. Choose a range of one size with "
                "start_frame and end_frame.".format(
                    *self._stored_size, picture.width, picture.height
                ),
            )
        plain = picture.width == self._width and _is_plain_yuv(picture)
        pixels = _stretched_luma(picture) if plain else self._reformatted(picture)
        if self._transposed:
            pixels = pixels.swapaxes(0, 1)
        pixels = pixels[:: self._row_step, :: self._column_step]
        return np.ascontiguousarray(pixels) if plain else to_grey(pixels)

    def _reformatted(self, picture: av.VideoFrame) -> Pixels:
        return self._reformatter.reformat(
            picture,
            width=self._width,
            format=self._format,
            interpolation=Interpolation.BICUBIC,
            dst_color_range=ColorRange.JPEG,
            threads=1,
        ).to_ndarray()


def _is_plain_yuv(picture: av.VideoFrame) -> bool:
    """Whether it holds 8-bit BT.601 luma of limited range, as most untagged video does."""
    return (
        picture.format.name in ("yuv420p", "yuv422p", "yuv444p")
        and picture.colorspace in _BT601_OR_UNTAGGED
        and picture.color_range != ColorRange.JPEG
        and picture.planes[0].line_size > 0
    )


def _stretched_luma(picture: av.VideoFrame) -> Pixels:
    """16–235 as 0–255, rounded. FFmpeg's scaler gives the same levels, more slowly."""
    plane = picture.planes[0]
    luma = np.ndarray(
        (picture.height, picture.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1)
    )
    # A level d above black gains 12 d / 73. In this form that rounds right without leaving 8 bits,
    # which keeps the work within the processor's cache.
    levels: Pixels = luma.clip(np.uint8(16), np.uint8(235))
    levels -= 14
    gain = levels // 73
    np.subtract(levels, gain, out=gain)
    gain //= 6
    gain -= 2
    levels += gain
    return levels


def _target_format(source: av.VideoFormat) -> str:
    """Luma where the video stores it; otherwise RGB, for the rule that images follow too."""
    deep = any(component.bits > 8 for component in source.components)
    if source.is_rgb or source.has_palette:
        return "rgb48le" if deep else "rgb24"
    return "gray16le" if deep else "gray"


def _orientation(picture: av.VideoFrame) -> tuple[bool, int, int]:
    """Whether to transpose, then the steps along rows and columns that make it upright.

    The display matrix is read, since `picture.rotation` takes a mirror for a half turn.
    """
    side_data = picture.side_data.get(SideData.DISPLAYMATRIX)
    if side_data is None:
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    down, right = (b, c) if transposed else (d, a)
    return transposed, -1 if down < 0 else 1, -1 if right < 0 else 1
