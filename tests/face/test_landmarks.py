import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from microexpr.core.errors import Code, InputError
from microexpr.core.face.landmarks import Face
from microexpr.core.face.scheme import landmarks_on
from tests.face.scenes import TWINS


def test_68_points_lose_their_inner_lip_corners(astronaut):
    points = np.insert(astronaut.landmarks, [60, 63], [[1, 2], [3, 4]], axis=0)
    assert points[[60, 64]].tolist() == [[1, 2], [3, 4]]
    face = Face.from_points(points.tolist())
    np.testing.assert_array_equal(face.landmarks, astronaut.landmarks)
    assert face.surface is None


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda points: points[:60], id="too few"),
        pytest.param(lambda points: [*points.tolist()[:65], [1]], id="ragged"),
        pytest.param(lambda points: points * np.nan, id="not finite"),
        pytest.param(lambda points: points * 0 + 7, id="one point"),
        pytest.param(lambda points: points * [1, 0], id="one line"),
        pytest.param(lambda points: points / 512, id="shares of the image"),
        pytest.param(lambda points: points[np.r_[:42, 36:42, 48:66]], id="coincident eyes"),
        pytest.param(lambda points: points[TWINS], id="sides swapped"),
    ],
)
def test_points_that_cannot_be_a_face_are_refused(astronaut, spoil):
    with pytest.raises(InputError) as refusal:
        Face.from_points(spoil(astronaut.landmarks))
    assert (refusal.value.code, refusal.value.field) == (Code.BAD_OPTION, "landmarks")


def test_the_box_is_left_top_right_bottom(astronaut):
    x, y = astronaut.landmarks.T
    assert astronaut.box_px == (x.min(), y.min(), x.max(), y.max())


@pytest.mark.parametrize("yaw", [-0.5, 0, 0.3])
@pytest.mark.parametrize("roll", [0, 0.7])
def test_yaw_follows_a_turn_with_or_without_depth(astronaut, yaw, roll):
    surface = Rotation.from_euler("yz", [-yaw, roll]).apply(astronaut.surface)
    face = Face(landmarks_on(surface), surface)
    assert face.yaw_radians == pytest.approx(yaw, abs=0.05)
    assert Face(face.landmarks).yaw_radians == pytest.approx(yaw, abs=0.1)
