from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image
from skimage import data

from microexpr.core.face.backend import load_landmarker
from microexpr.core.face.landmarks import Face
from microexpr.core.options import LandmarkBackend
from tests.face.scenes import ASTRONAUT, PUPILS, cut, distance, scene, unmirrored

NOISE = np.random.default_rng(0).integers(0, 256, ASTRONAUT.shape, dtype=np.uint8)


def test_the_eyes_are_found_on_the_pupils(astronaut):
    assert astronaut.landmarks.shape == (66, 2)
    assert distance(astronaut.eye_centres, PUPILS) < 1.5
    assert astronaut.interocular_px == pytest.approx(44, abs=2)


def test_the_nose_is_nearer_than_the_cheeks_by_about_half_a_face(astronaut):
    nose, left, right = astronaut.surface[[4, 234, 454]]
    assert 0.4 < ((left[2] + right[2]) / 2 - nose[2]) / (right[0] - left[0]) < 0.8


def test_a_mirrored_image_gives_mirrored_landmarks(mesh, astronaut):
    (face,) = mesh.find(ASTRONAUT[:, ::-1])
    assert distance(unmirrored(face, ASTRONAUT), astronaut.landmarks) < 0.4


def test_8_and_16_bits_give_the_same_face(mesh, astronaut):
    (face,) = mesh.find(ASTRONAUT.astype(np.uint16) * 257)
    np.testing.assert_array_equal(face.surface, astronaut.surface)


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(ASTRONAUT.astype(np.uint16) * 16, id="12 bits in 16"),
        pytest.param(ASTRONAUT.astype(np.uint16), id="8 bits in 16"),
        pytest.param(ASTRONAUT // 12, id="dark"),
        pytest.param(ASTRONAUT // 8 + 180, id="washed out"),
        pytest.param(np.asfortranarray(ASTRONAUT), id="column-major"),
    ],
)
def test_exposure_and_storage_do_not_move_the_face(mesh, astronaut, image):
    (face,) = mesh.find(image)
    assert distance(face.landmarks, astronaut.landmarks) < 0.4


@pytest.mark.parametrize(
    ("box", "size"), [((178, 66, 273, 181), (280, 340)), ((187, 80, 263, 172), (150, 190))]
)
def test_a_tight_crop_gives_the_same_features(mesh, astronaut, box, size):
    crop, to_image = cut(ASTRONAUT, box, size)
    (face,) = mesh.find(crop)
    assert distance(to_image(face.landmarks[17:]), astronaut.landmarks[17:]) < 2


@pytest.mark.parametrize("degrees", [-45, -20, 45])
def test_a_tilted_face_is_found_with_its_tilt(mesh, astronaut, degrees):
    tilted = Image.fromarray(ASTRONAUT).rotate(degrees, Image.BICUBIC, center=(225.5, 130.5))
    (face,) = mesh.find(np.asarray(tilted))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    expected = (astronaut.landmarks - [225, 130]) @ [[cos, -sin], [sin, cos]] + [225, 130]
    assert distance(face.landmarks, expected) < 1


@pytest.mark.parametrize(
    ("size", "head"),
    [
        ((640, 480), (320, 240, 60)),
        ((1920, 1080), (1700, 200, 120)),
        ((1080, 1920), (540, 960, 120)),
        ((3840, 2160), (700, 1500, 120)),
    ],
)
def test_a_small_face_is_found_in_a_large_frame(mesh, size, head):
    (face,) = mesh.find(scene(size, head))
    assert face.size_px == pytest.approx(head[2], rel=0.1)
    assert distance(face.landmarks.mean(axis=0), head[:2]) < 0.1 * head[2]


def test_faces_come_largest_first(mesh):
    faces = mesh.find(scene((960, 540), (80, 100, 60), (650, 270, 250), (250, 380, 110)))
    assert [face.size_px for face in faces] == pytest.approx([250, 110, 60], rel=0.1)


@pytest.mark.parametrize(
    "image",
    [
        pytest.param(np.zeros((480, 640), np.uint8), id="black"),
        pytest.param(np.full((480, 640), 65535, np.uint16), id="white"),
        pytest.param(NOISE, id="noise"),
        pytest.param(NOISE // 64, id="dark noise"),
        pytest.param(NOISE[:1, :1], id="one pixel"),
        pytest.param(NOISE[:1], id="one row"),
        pytest.param(data.coins(), id="coins"),
        pytest.param(ASTRONAUT[::-1][:300], id="spacesuit"),
    ],
)
def test_no_face_is_invented(mesh, astronaut, image):
    assert mesh.find(image) == []
    assert mesh.follow(image, astronaut) is None


def test_following_recovers_a_shift(mesh, astronaut):
    face = mesh.follow(np.roll(ASTRONAUT, (-9, 20), axis=(0, 1)), astronaut)
    assert distance(face.landmarks - [20, -9], astronaut.landmarks) < 0.5


def test_following_starts_from_a_callers_points(mesh, astronaut):
    face = mesh.follow(ASTRONAUT, Face.from_points(astronaut.landmarks.round()))
    assert distance(face.surface, astronaut.surface) < 0.5


def test_following_keeps_to_its_own_face(mesh):
    neighbour, followed = (200, 240, 130), (400, 240, 90)
    both = scene((640, 480), neighbour, followed)
    _, smaller = mesh.find(both)
    assert distance(mesh.follow(both, smaller).landmarks, smaller.landmarks) < 0.5
    assert mesh.follow(scene((640, 480), neighbour), smaller) is None


def test_a_covered_face_is_lost(mesh, astronaut):
    covered = ASTRONAUT.copy()
    covered[80:175, 175:275] = 170
    assert mesh.follow(covered, astronaut) is None


def test_threads_get_what_one_caller_would(mesh):
    images = [np.roll(ASTRONAUT, 15 * step, axis=1) for step in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(mesh.find, images))
    for image, (face,) in zip(images, together, strict=True):
        np.testing.assert_allclose(face.landmarks, mesh.find(image)[0].landmarks, atol=1e-3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_cuda_agrees_with_the_cpu(weights_dir, astronaut):
    on_gpu = load_landmarker(
        LandmarkBackend.MESH, device=torch.device("cuda"), weights_dir=weights_dir
    )
    (face,) = on_gpu.find(ASTRONAUT)
    assert distance(face.landmarks, astronaut.landmarks) < 0.2
