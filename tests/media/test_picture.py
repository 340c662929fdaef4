"""The quick way to grey gives FFmpeg's own levels."""

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange

from microexpr.core.limits import Limits
from microexpr.core.media.picture import PictureConverter


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuv422p", "yuv444p", "yuvj420p"])
@pytest.mark.parametrize("matrix", [1, 2, 5, 6])
@pytest.mark.parametrize("levels", [ColorRange.UNSPECIFIED, ColorRange.MPEG, ColorRange.JPEG])
def test_every_level_and_colour_becomes_the_scalers_grey(pixel_format, matrix, levels):
    picture, random = av.VideoFrame(101, 67, pixel_format), np.random.default_rng(0)
    picture.colorspace, picture.color_range = matrix, levels
    for plane in picture.planes:
        plane.update(random.bytes(plane.buffer_size))
    scaled = picture.reformat(format="gray", interpolation="BICUBIC", dst_color_range="JPEG")
    grey = PictureConverter(picture, None, Limits())(picture)
    np.testing.assert_array_equal(grey, scaled.to_ndarray())
