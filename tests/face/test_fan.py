import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

from microexpr.core.errors import Code, InputError, SetupError
from microexpr.core.face.backend import load_landmarker
from microexpr.core.face.fan import FanLandmarker, heatmap_peaks
from microexpr.core.options import LandmarkBackend
from tests.face.scenes import ASTRONAUT, distance

CPU = torch.device("cpu")


class BrightestSpot(torch.nn.Module):
    """Has FAN's shapes, and puts every landmark on the crop's brightest patch."""

    def forward(self, crops):
        cells = torch.nn.functional.avg_pool2d(crops[0, :1], 4)
        return [torch.from_numpy(gaussian_filter(cells.numpy(), 3)).expand(1, 68, 64, 64)]


class KnownFace:
    def __init__(self, face):
        self.find = lambda image: [face]


@pytest.fixture
def load(weights_dir):
    return lambda: load_landmarker(LandmarkBackend.FAN, device=CPU, weights_dir=weights_dir)


@pytest.fixture
def package():
    return pytest.importorskip("face_alignment.api", reason="the extra `fan` is not installed")


@pytest.fixture
def local_checkpoint(package, monkeypatch, tmp_path):
    checkpoint = tmp_path / "fan.pth.tar"
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setitem(package.models_urls, "2DFAN-4", checkpoint.as_uri())
    return checkpoint


def gaussians(centres, size, sigma):
    y, x = np.mgrid[:size, :size]
    return np.exp([-((x - cx) ** 2 + (y - cy) ** 2) / (2 * sigma**2) for cx, cy in centres])


def test_peaks_are_read_between_cells():
    centres = np.array([[20.3, 41.8], [5.5, 7.1], [0, 63]])
    peaks = heatmap_peaks(gaussians(centres, 64, 1.5))
    np.testing.assert_allclose((peaks + 0.5) * 64 - 0.5, centres, atol=0.05)


def test_peaks_map_back_to_source_pixels(astronaut):
    spot = np.array([210.4, 141.7])
    image = (255 * gaussians([spot], 512, 3)[0]).astype(np.uint8)
    (face,) = FanLandmarker(BrightestSpot(), KnownFace(astronaut), CPU).find(image)
    assert distance(face.landmarks, spot) < 0.5


def test_a_missing_extra_says_how_to_install_it(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "face_alignment.api", None)
    with pytest.raises(InputError, match=r"microexpr\[fan\]") as refusal:
        load()
    assert (refusal.value.code, refusal.value.field) == (Code.BAD_OPTION, "landmark_backend")


@pytest.mark.parametrize("content", [None, b"", b"<html>Sign in</html>"])
def test_unreachable_or_damaged_weights_give_the_offline_way(load, local_checkpoint, content):
    if content is not None:
        local_checkpoint.write_bytes(content)
    with pytest.raises(SetupError, match="checkpoints") as failure:
        load()
    assert failure.value.code == Code.UNAVAILABLE


def test_the_real_network_runs_with_random_weights(load, package, local_checkpoint, astronaut):
    torch.save(package.FAN(4).state_dict(), local_checkpoint)
    fan = load()
    face = fan.follow(ASTRONAUT, astronaut)
    assert face.landmarks.shape == (66, 2)
    assert face.surface is None
    assert distance(face.landmarks, astronaut.landmarks) < 3 * astronaut.size_px
    assert fan.find(np.zeros_like(ASTRONAUT)) == []
    assert fan.follow(np.zeros_like(ASTRONAUT), astronaut) is None


def test_the_authors_weights_agree_with_the_mesh(load, package, astronaut):
    checkpoint = Path(torch.hub.get_dir(), "checkpoints", Path(package.models_urls["2DFAN-4"]).name)
    if not checkpoint.is_file():
        pytest.skip("FAN's weights have not been downloaded")
    (face,) = load().find(ASTRONAUT)
    assert distance(face.landmarks, astronaut.landmarks) < 0.1 * astronaut.interocular_px
