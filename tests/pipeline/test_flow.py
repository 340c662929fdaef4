import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, signal
from skimage import data, restoration
from torch.nn import functional

from microexpr.core.flow.filters import blur, halve, locate, patches, shrink
from microexpr.core.flow.solver import FlowSettings, FlowSolver, hampel
from microexpr.core.flow.texture import structure

GRAVEL = ndimage.gaussian_filter(data.gravel()[:128, :128] / 40, 1)


def moved(right, down):
    return torch.tensor(ndimage.shift(GRAVEL, (down, right), mode="reflect")).float()[None]


def error_px(flow, right, down):
    return np.hypot(flow[0, 0, 4:-4, 4:-4] - right, flow[0, 1, 4:-4, 4:-4] - down).mean()


@settings(max_examples=15)
@given(st.floats(-4, 4), st.floats(-4, 4))
def test_a_known_shift_is_measured_to_a_twentieth_of_a_pixel(right, down):
    flow, _ = FlowSolver(moved(0, 0))(moved(right, down))
    assert error_px(flow.numpy(), right, down) < 0.05


def test_a_shadow_is_not_motion():
    shadow = torch.linspace(-0.1, 0.1, 128)
    flow, _ = FlowSolver(moved(0, 0))(moved(0.5, 0) + shadow)
    assert error_px(flow.numpy(), 0.5, 0) < 0.05


def test_stuck_pixels_hardly_disturb_the_flow():
    frame = moved(0.5, 0)
    frame[:, ::11, ::13] = 12
    flow, _ = FlowSolver(moved(0, 0))(frame)
    assert error_px(flow.numpy(), 0.5, 0) < 0.15


def test_a_blank_picture_has_no_flow():
    flow, _ = FlowSolver(torch.ones(1, 64, 64))(torch.ones(2, 64, 64))
    assert flow.abs().max() < 1e-4


def test_each_frame_may_have_its_own_reference():
    references, frames = torch.cat([moved(0, 0), moved(1, 1)]), moved(1, 0).expand(2, -1, -1)
    flow, _ = FlowSolver(references)(frames)
    assert error_px(flow[:1].numpy(), 1, 0) < 0.05
    assert error_px(flow[1:].numpy(), 0, -1) < 0.05


def test_cells_that_the_mask_leaves_out_need_not_be_read():
    mask = functional.pad(torch.ones(80, 96), [8, 24, 32, 16])
    every, _ = FlowSolver(moved(0, 0), masks=[mask] * 4)(moved(0.5, -1))
    half, _ = FlowSolver(moved(0, 0), FlowSettings(read_share=0.5), [mask] * 4)(moved(0.5, -1))
    torch.testing.assert_close(half, every)


def test_hampel_is_linear_then_level_then_falls_to_nothing():
    residuals = torch.tensor([0.5, -1.5, 3.0, -5.0])
    assert hampel(residuals, torch.tensor(1.0)).tolist() == [0.5, -1, 0.5, 0]


def test_structure_is_scikit_images_total_variation_denoising():
    expected = restoration.denoise_tv_chambolle(GRAVEL, weight=0.4, eps=0, max_num_iter=21)
    found = structure(torch.tensor(GRAVEL)[None], weight=0.4, iterations=20)[0]
    np.testing.assert_allclose(found, expected, atol=1e-9)


IMAGES = torch.rand(2, 18, 20, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_shrinking_is_average_pooling(factor):
    torch.testing.assert_close(shrink(IMAGES, factor), functional.avg_pool2d(IMAGES, factor))


def test_halving_is_a_binomial_blur_at_every_second_pixel():
    taps = np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64
    expected = signal.convolve2d(np.pad(IMAGES[0], 1, "edge"), taps, "valid")[::2, ::2]
    np.testing.assert_allclose(halve(IMAGES)[0], expected, rtol=1e-5)


def test_the_blur_is_binomial():
    expected = signal.convolve2d(IMAGES[0], np.outer([1, 3, 3, 1], [1, 3, 3, 1]), "valid")
    np.testing.assert_allclose(blur(IMAGES, 3)[0], expected, rtol=1e-5)


@settings(max_examples=25)
@given(st.floats(-30, 30), st.floats(-30, 30))
def test_a_patch_is_bilinear_and_stays_inside(x, y):
    corners = torch.tensor([x, y]).view(1, 2, 1).expand(2, -1, -1)
    found = patches(IMAGES, *locate(corners, IMAGES.shape, 4))
    corner = np.clip([y, x], 0, [14, 16])[:, None, None]
    expected = ndimage.map_coordinates(IMAGES[1], np.mgrid[:4, :4] + corner, order=1)
    np.testing.assert_allclose(found[1].view(4, 4), expected, atol=2e-3)
