import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data, feature, measure

from microexpr.core.anatomy.actions import action_fields
from microexpr.core.anatomy.layout import MIRROR
from microexpr.core.anatomy.regions import region_polygons, region_samples
from microexpr.core.features.clm import fit_shapes, shape_covariance
from microexpr.core.features.lbp import difference, lbp_codes, uniform_bins
from microexpr.core.features.mdmo import main_directions, mean_polar, normalised
from microexpr.core.tracking.head_motion import affine_alignment


def mdmo(flow):
    return normalised(*mean_polar(main_directions(torch.tensor(flow)).numpy()))


def literal_mdmo(flow):
    """Equations 9 to 14, one vector at a time."""
    magnitudes, angles = [], []
    for region in range(flow.shape[1]):
        mains = []
        for frame in flow:
            bins = [[] for _ in range(8)]
            for x, down in frame[region]:
                bins[int((math.degrees(math.atan2(-down, x)) + 22.5) % 360 // 45)].append(
                    (x, -down)
                )
            fullest = max(bins, key=lambda b: (len(b), np.linalg.norm(np.sum(b, 0))))
            mains.append(np.mean(fullest, 0))
        x, y = np.mean(mains, 0)
        magnitudes.append(math.hypot(x, y))
        angles.append(math.atan2(y, x))
    return [size / max(magnitudes) for size in magnitudes] + angles


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.integers(1, 5), st.integers(1, 12))
def test_mdmo_is_the_papers_equations(seed, frames, samples):
    flow = np.random.default_rng(seed).normal(0.3, 1, (frames, 36, samples, 2))
    np.testing.assert_allclose(mdmo(flow), literal_mdmo(flow), atol=1e-9)


def test_directions_either_side_of_the_wrap_average_to_image_left():
    flow = np.array([[[[-1, 0.1], [-1, -0.1]]]])
    assert mdmo(flow).tolist() == [1, math.pi]


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
@pytest.mark.parametrize(("radius", "neighbours"), [(1, 8), (2, 8), (3, 4), (4, 8)])
def test_lbp_is_scikit_images(radius, neighbours):
    image = data.camera()[200:264, 200:280] + np.random.default_rng(0).random((64, 80))
    inside = np.s_[radius:-radius, radius:-radius]
    codes = lbp_codes(torch.tensor(image)[None], radius=radius, neighbours=neighbours)[0].numpy()
    expected = feature.local_binary_pattern(image, neighbours, radius)
    np.testing.assert_array_equal(codes[inside], expected[inside])

    ours = np.array(uniform_bins(neighbours))[codes[inside]].ravel()
    theirs = feature.local_binary_pattern(image, neighbours, radius, "nri_uniform")[inside].ravel()
    assert len(set(zip(ours, theirs, strict=True))) == len(set(ours)) == len(set(theirs))


def test_the_lbp_difference_is_one_less_equation_1():
    first, second = np.random.default_rng(0).integers(0, 50, (2, 59)).astype(float)
    d = (first * second).sum() / math.sqrt((first**2).sum() * (second**2).sum())
    assert difference(torch.tensor(first), torch.tensor(second)) == pytest.approx(1 - d)


def test_the_13_point_alignment_removes_any_affine_motion_and_keeps_the_rest():
    points = torch.rand(20, 2, generator=torch.Generator().manual_seed(0)).double()
    expression = torch.zeros_like(points)
    expression[19] = torch.tensor([0.01, -0.02])
    moved = (points + expression) @ torch.tensor([[1.1, 0.2], [-0.1, 0.9]]).double() + 0.3
    flow = affine_alignment(points, (moved - points)[None], points[:13], moved[None, :13])
    torch.testing.assert_close(flow[0], expression)


def test_in_the_clm_a_blind_landmark_follows_its_neighbours_and_the_other_side_stays(studio):
    landmarks = studio.portrait.landmarks
    responses, information = np.zeros((1, 66, 2)), np.tile(0.1 * np.eye(2), (66, 1, 1))
    responses[0, 17:22, 1] = -1
    responses[0, 19], information[19] = 5, 0
    covariance = shape_covariance(landmarks, action_fields(landmarks, landmarks))
    fitted = fit_shapes(covariance, responses, information)[0]
    np.testing.assert_allclose(fitted[17:22], np.tile([0, -1], (5, 1)), atol=0.2)
    assert np.abs(fitted[22:27]).max() < 0.1


def test_region_samples_fill_their_region_evenly(studio):
    polygons = region_polygons(studio.portrait.landmarks)
    for polygon, samples in zip(polygons, region_samples(polygons, 200), strict=True):
        corners = np.linspace(polygon.min(0), polygon.max(0), 150).T
        lattice = np.stack(np.meshgrid(*corners), -1).reshape(-1, 2)
        centroid = lattice[measure.points_in_poly(lattice, polygon)].mean(0)
        assert measure.points_in_poly(samples, polygon).mean() > 0.97
        np.testing.assert_allclose(samples.mean(0), centroid, atol=0.005)


def test_the_mirror_map_swaps_the_sides_of_a_face(studio):
    landmarks = studio.portrait.landmarks
    np.testing.assert_allclose(landmarks[MIRROR] * [-1, 1], landmarks, atol=0.2)
    assert sorted(MIRROR) == list(range(66))
