import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage import data, restoration
from torch.nn import functional

from microexpr.core.flow.filters import Enlarger, shrink
from microexpr.core.flow.solver import FlowSolver, hampel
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


def test_hampel_is_linear_then_level_then_falls_to_nothing():
    residuals = torch.tensor([0.5, -1.5, 3.0, -5.0])
    assert hampel(residuals, torch.tensor(1.0)).tolist() == [0.5, -1, 0.5, 0]


def test_structure_is_scikit_images_total_variation_denoising():
    expected = restoration.denoise_tv_chambolle(GRAVEL, weight=0.4, eps=0, max_num_iter=21)
    found = structure(torch.tensor(GRAVEL)[None], weight=0.4, iterations=20)[0]
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("factor", [2, 4])
def test_the_fast_resamplers_agree_with_torchs(factor):
    fields = torch.rand(2, 3, 9, 10, generator=torch.Generator().manual_seed(0))
    enlarged = functional.interpolate(fields, scale_factor=factor, mode="bilinear")
    torch.testing.assert_close(Enlarger(10, factor, fields)(fields), enlarged)
    torch.testing.assert_close(shrink(fields, factor), functional.avg_pool2d(fields, factor))
