import numpy as np
import pytest

from microexpr.core.face.window import Window


@pytest.mark.parametrize("side_px", [40, 64, 200])
@pytest.mark.parametrize("roll", [0, 0.6])
def test_a_spot_in_a_crop_maps_back_to_its_source_pixel(side_px, roll):
    spot = np.array([153.3, 96.6])
    y, x = np.mgrid[:200, :300]
    blob = np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (2 * (side_px / 16) ** 2))
    axes = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    window = Window(np.array([150.0, 100.5]), side_px, axes)

    crop = window.crop((60_000 * blob).astype(np.uint16), 64)[0].numpy()
    centroid = np.array([(crop * axis).sum() for axis in np.mgrid[:64, :64][::-1]]) / crop.sum()
    np.testing.assert_allclose(window.to_source((centroid + 0.5) / 64 - 0.5), spot, atol=0.05)


def test_the_edge_is_replicated_outwards():
    ramp = np.tile(np.arange(100, 132, dtype=np.uint8), (32, 1))
    crop = Window(np.array([15.5, 15.5]), 64).crop(ramp, 64)[0]
    np.testing.assert_allclose(crop[0], np.clip((np.arange(64) - 16) / 31, 0, 1), atol=1e-4)


@pytest.mark.parametrize("centre", [(-50.0, 10.0), (10.0, 90.0)])
def test_a_window_off_the_image_has_no_crop(centre):
    assert Window(np.array(centre), 20).crop(np.eye(32, dtype=np.uint8), 16) is None
