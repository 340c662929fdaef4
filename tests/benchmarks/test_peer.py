"""The pipeline that microexpr is set beside must itself work, or the comparison says nothing."""

import numpy as np
import pytest

from benchmarks import peer
from microexpr.core.anatomy.actions import Deformation
from microexpr.core.anatomy.regions import region_polygons
from microexpr.core.engine import Engine
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene

NOSTRIL = 21  # a 0-based region, far from the 13 points
APEX = 3


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """One nostril rises by 3 px, while the whole picture slides right by 1 px a frame."""
    portrait = Portrait.load(None, Engine("cpu").landmarker())
    centre = region_polygons(portrait.landmarks)[NOSTRIL].mean(0, keepdims=True)
    shape = Deformation(centre, np.array([[0.0, -1]]), np.full((1, 2), 0.25))
    movements = (Movement(shape, 3, Course(0, APEX, 6)),)
    # A face of another size than the crop shows whether results are in source pixels.
    scene = Scene(7, 30, 480, 480, 150, movements, head_px=0, flicker=0, noise=0)
    simulation = Simulation(portrait, scene)
    path = tmp_path_factory.mktemp("peer") / "clip.mp4"
    frames = (np.roll(frame, n, 1) for n, frame in enumerate(simulation.frames()))
    write_video(path, frames, fps=scene.fps)
    return path, simulation


def test_the_peer_recovers_a_known_movement_under_head_motion(filmed):
    path, simulation = filmed
    result = peer.analyze(path, simulation.landmarks_px)
    truth = np.linalg.norm(simulation.motion_px(simulation.landmarks_px), axis=-1)
    leading = truth[APEX] > 1.5

    assert np.sqrt(np.mean((result.clm - truth) ** 2)) < 0.25
    assert result.clm[APEX, leading].sum() == pytest.approx(truth[APEX, leading].sum(), rel=0.15)
    assert result.mdmo[:36].argmax() == NOSTRIL
    assert result.mdmo[36 + NOSTRIL] == pytest.approx(np.pi / 2, abs=0.2)
    assert result.lbp[APEX, NOSTRIL] > 2 * result.lbp[[0, -1], NOSTRIL].max()


@pytest.mark.parametrize("flow", peer.FLOWS)
def test_every_flow_shows_the_direction_of_the_movement(filmed, flow):
    path, simulation = filmed
    result = peer.analyze(path, simulation.landmarks_px, flow)
    assert result.mdmo[36 + NOSTRIL] == pytest.approx(np.pi / 2, abs=np.pi / 8)
