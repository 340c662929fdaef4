"""Frames from memory."""

import numpy as np
import pytest

from tests.media.reading import read, refusal

GREY = np.random.default_rng(0).integers(0, 256, (3, 10, 12), np.uint8)


@pytest.mark.parametrize(
    "array",
    [GREY / 255, GREY.astype(np.float32), (GREY * np.uint16(257)).astype(">u2")],
    ids=["to 1", "to 255", "big-endian"],
)
def test_deep_arrays_fill_sixteen_bits(array):
    np.testing.assert_array_equal(read(array, fps=25).pixels, GREY * np.uint16(257), strict=True)


def test_floats_that_overshoot_are_clipped_not_rescaled():
    array = np.broadcast_to([-0.1, 0, 0.2, 1, 1.1], (2, 5, 5))
    assert read(array, fps=25).pixels[0, 0].tolist() == [0, 0, 13107, 65535, 65535]


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_alpha_is_ignored(scale):
    grey = GREY * scale
    rgba = np.stack([grey, grey, grey, grey // 7], axis=-1)
    np.testing.assert_array_equal(read(rgba, fps=25).pixels, grey, strict=True)


def test_deep_colour_follows_the_same_rule_as_eight_bits():
    colour = np.random.default_rng(0).integers(0, 256, (2, 9, 9, 3), np.uint8)
    deep = read(colour * np.uint16(257), fps=25).pixels
    np.testing.assert_allclose(deep / 257, read(colour, fps=25).pixels, atol=0.51)


@pytest.mark.parametrize(
    ("array", "code", "named"),
    [
        (GREY[:0], "empty", "(0, 10, 12)"),
        (GREY[0], "too_few_frames", "single image"),
        (np.zeros((10, 12, 3), np.uint8), "too_few_frames", "single image"),
        (np.zeros((5, 3, 10, 12), np.uint8), "undecodable", "(5, 3, 10, 12)"),
        (GREY.astype(np.int64), "undecodable", "int64"),
        (GREY * np.nan, "undecodable", "nan"),
        (GREY * 100.0, "undecodable", "25500"),
    ],
)
def test_an_unusable_array_is_described(array, code, named):
    error = refusal(array, fps=25)
    assert error.code == code
    assert named in error.detail
