"""HOOF, Bi-WOOF, the flow grid and the interpolation, against slow literal readings."""

import math

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline

from microexpr.core.features.apex import bi_woof, flow_grid, optical_strain
from microexpr.core.features.hoof import hoof
from microexpr.core.features.interpolation import with_frame_count


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def literal_hoof(frames, bins):
    histograms = np.zeros((len(frames), bins))
    for histogram, vectors in zip(histograms, frames, strict=True):
        for x, y in vectors:
            angle = math.atan(-y / abs(x))
            for b in range(bins):
                if (
                    -math.pi / 2 + math.pi * b / bins
                    <= angle
                    < -math.pi / 2 + math.pi * (b + 1) / bins
                ):
                    histogram[b] += math.hypot(x, y)
    return (histograms / histograms.sum(1, keepdims=True)).mean(0)


@pytest.mark.parametrize("bins", range(4, 11))
def test_hoof_is_the_mean_of_each_frames_histogram(bins):
    flow = noise(5, 3, 20, 2)
    expected = [literal_hoof(flow[:, region], bins) for region in range(3)]
    np.testing.assert_allclose(hoof(flow, bins), expected)


def test_hoof_runs_from_down_to_up_and_passes_over_still_and_unmeasured_frames():
    flow = np.zeros((3, 2, 1, 2))
    flow[1, :, 0], flow[2] = [[0, 1], [0, -1]], np.nan
    assert hoof(flow, 4).tolist() == [[1, 0, 0, 0], [0, 0, 0, 1]]


def test_strain_measures_stretch_and_shear_but_not_rigid_motion():
    y, x = np.mgrid[:6, :8].astype(float)
    np.testing.assert_allclose(optical_strain(np.dstack([3 - 0.1 * y, 0.1 * x])), 0, atol=1e-12)
    np.testing.assert_allclose(optical_strain(np.dstack([0.3 * x, 0.4 * y])), 0.5)
    np.testing.assert_allclose(optical_strain(np.dstack([0.2 * y, 0 * y])), math.hypot(0.1, 0.1))


def test_bi_woof_weighs_each_vector_by_its_size_and_each_block_by_its_strain():
    field, expected = noise(12, 9, 2), np.zeros((3, 3, 8))
    strain = optical_strain(field)
    centres = np.exp(2j * np.pi * np.arange(8) / 8)
    for row, column in np.ndindex(3, 3):
        block = np.s_[4 * row : 4 * row + 4, 3 * column : 3 * column + 3]
        for x, y in field[block].reshape(-1, 2):
            nearest = np.abs(centres - complex(x, -y)).argmin()
            expected[row, column, nearest] += math.hypot(x, y) * strain[block].mean()
    np.testing.assert_allclose(bi_woof(field, 3, 8), expected.reshape(9, 8) / expected.sum())


def test_the_grid_is_each_blocks_mean_over_the_longest():
    field = noise(12, 9, 2)
    means = field.reshape(3, 4, 3, 3, 2).mean((1, 3)).reshape(9, 2)
    np.testing.assert_allclose(flow_grid(field, 3), means / np.hypot(*means.T).max())


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_still_or_unmeasured_field_gives_zeros(value):
    field = np.full((12, 9, 2), value, float)
    assert not flow_grid(field, 3).any()
    assert not bi_woof(field, 3, 8).any()


@pytest.mark.parametrize("count", [2, 5, 70])
def test_frames_are_interpolated_in_time_across_a_gap(count):
    series, times = noise(5, 4, 2), np.array([3.0, 4, 5, 9, 10])
    expected = make_interp_spline(times, series, k=1)(np.linspace(3, 10, count))
    np.testing.assert_allclose(with_frame_count(series, times, count), expected)
