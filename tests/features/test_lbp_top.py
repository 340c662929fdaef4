"""LBP-TOP, against scikit-image and a slow literal reading."""

import numpy as np
import pytest
import torch
from scipy.ndimage import map_coordinates
from skimage.feature import local_binary_pattern

from microexpr.core.features import lbp_top
from microexpr.core.features.catalogue import LbpTop
from microexpr.core.features.lbp_top import Planes
from microexpr.models.experiments.compare import contenders

VOLUME = np.random.default_rng(0).random((9, 14, 12))
LABELS = np.random.default_rng(1).integers(0, 3, VOLUME.shape[1:])  # two regions, and none


def planes(volume=VOLUME, labels=LABELS):
    return Planes(torch.tensor(volume), torch.tensor(labels), 2)


def literal(feature):
    count, radii = feature.neighbours, [feature.time_radius, feature.radius, feature.radius]
    patterns = [f"{code:0{count}b}" for code in range(2**count)]
    changes = np.array([sum(p[i] != p[i - 1] for i in range(count)) for p in patterns])
    histograms = []
    for down, right in [(1, 2), (0, 2), (0, 1)]:
        codes = np.zeros(VOLUME.shape, int)
        for bit in range(count):
            points, angle = np.indices(VOLUME.shape).astype(float), 2 * np.pi * bit / count
            points[down] -= round(radii[down] * np.sin(angle), 5)
            points[right] += round(radii[right] * np.cos(angle), 5)
            neighbour = map_coordinates(VOLUME, points, order=1, mode="nearest")
            codes += (neighbour >= VOLUME - 1e-12) << bit
        own = np.array([np.bincount(codes[:, r == LABELS].ravel(), None, 2**count) for r in (0, 1)])
        if feature.uniform:
            own = np.column_stack([own[:, changes <= 2], own[:, changes > 2].sum(1)])
        histograms.append(own / own.sum(1, keepdims=True))
    return np.stack(histograms, 1)


def test_every_variant_of_table_5_matches_the_literal_reading_from_36_passes(monkeypatch):
    passes, codes = [], lbp_top.lbp_codes
    monkeypatch.setattr(lbp_top, "lbp_codes", lambda *a, **k: passes.append(k) or codes(*a, **k))
    shared, variants = planes(), contenders(70, sweeps=True)["LBP-TOP"]
    for feature in variants:
        np.testing.assert_allclose(shared.histograms(feature), literal(feature), atol=1e-6)
    assert (len(set(variants)), len(passes)) == (64, 36)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern` to floating-point")
@pytest.mark.parametrize(("radius", "neighbours"), [(1, 4), (2, 8), (4, 8)])
def test_the_xy_plane_matches_scikit_image_away_from_the_border(radius, neighbours):
    labels = np.full_like(LABELS, 2)
    labels[4:-4, 4:-4] = 0
    codes = np.array([local_binary_pattern(frame, neighbours, radius) for frame in VOLUME], int)
    counts = np.bincount(codes[:, labels == 0].ravel(), minlength=2**neighbours)

    feature = LbpTop(radius=radius, neighbours=neighbours, uniform=False)
    histograms = planes(labels=labels).histograms(feature)
    np.testing.assert_allclose(histograms[0, 0], counts / counts.sum(), atol=1e-6)
    assert not histograms[1].any()


def test_working_in_pieces_changes_nothing(monkeypatch):
    whole = planes().histograms(LbpTop())
    monkeypatch.setattr(lbp_top, "_PIXELS_AT_ONCE", 300)
    np.testing.assert_array_equal(planes().histograms(LbpTop()), whole)
