"""The mesh on real photographs and videos. With `-s` these print the figures of docs/faces.md."""

from itertools import islice

import av
import numpy as np
import pytest
from PIL import Image

from tests.face.scenes import cut, distance, unmirrored

# Our landmarks, and for each the London Set's points whose mean it should meet.
COUNTERPARTS = {
    "eye corners": ({36: [18], 39: [22], 42: [23], 45: [27]}, 0.04),
    "brow centre line": ({19: [73, 83], 20: [74, 84], 23: [79, 85], 24: [80, 86]}, 0.08),
    "nose base": ({33: [55]}, 0.04),
    "mouth corners": ({48: [87], 54: [93]}, 0.04),
    "lip centres": ({51: [90], 57: [106]}, 0.04),
    "chin": ({8: [129]}, 0.06),
}


def frames(path, step=1, count=None):
    with av.open(path) as container:
        for frame in islice(islice(container.decode(video=0), 0, None, step), count):
            yield frame.to_ndarray(format="gray")


@pytest.fixture(scope="module")
def portraits(shared_data, mesh):
    found = []
    for path in sorted(shared_data.glob("portraits/*_neutral.jpg")):
        image = np.asarray(Image.open(path).convert("L"))
        (face,) = mesh.find(image)
        found.append((image, face, np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1)))
    return found


@pytest.mark.parametrize("part", COUNTERPARTS)
def test_landmarks_meet_the_london_sets_points(portraits, part):
    counterparts, limit = COUNTERPARTS[part]
    errors = [
        distance(face.landmarks[ours], points[theirs].mean(axis=0)) / face.interocular_px
        for _, face, points in portraits
        for ours, theirs in counterparts.items()
    ]
    print(f"\n{part}: {np.mean(errors):.1%} on {len(portraits)} faces")
    assert np.mean(errors) < limit


def test_jaw_points_are_evenly_spaced(portraits):
    jaw = np.mean([face.landmarks[:17] for _, face, _ in portraits], axis=0)
    steps = np.linalg.norm(np.diff(jaw, axis=0), axis=1)
    assert steps.max() < 1.1 * steps.min()


def test_mirrored_portraits_give_mirrored_landmarks(mesh, portraits):
    errors = []
    for image, face, _ in portraits[::4]:
        (mirrored,) = mesh.find(image[:, ::-1])
        errors.append(distance(unmirrored(mirrored, image), face.landmarks) / face.interocular_px)
    print(f"\nmirrored: {np.mean(errors):.1%} on {len(errors)} faces")
    assert max(errors) < 0.01


@pytest.mark.parametrize(
    ("margins", "size"), [((0, -60, 0, 5), (280, 340)), ((35, -20, -35, -25), (150, 190))]
)
def test_tight_crops_give_the_same_features(mesh, portraits, margins, size):
    errors = []
    for image, face, _ in portraits[::2]:
        crop, to_image = cut(image, tuple(np.add(face.box_px, margins)), size)
        (cropped,) = mesh.find(crop)
        error_px = distance(to_image(cropped.landmarks[17:]), face.landmarks[17:])
        errors.append(error_px / face.interocular_px)
    print(f"\n{size} crops: {np.mean(errors):.1%} on {len(errors)} faces")
    assert max(errors) < 0.08


@pytest.mark.parametrize(
    ("name", "faces"), [("two-faces.gif", 2), ("small-face.mkv", 1), ("no-face.mp4", 0)]
)
def test_videos_show_their_number_of_faces(mesh, shared_data, name, faces):
    counts = {len(mesh.find(frame)) for frame in frames(shared_data / "video" / name, 6, 10)}
    assert counts == {faces}


def test_a_much_smaller_second_face_is_found(mesh, shared_data):
    frame = Image.fromarray(next(frames(shared_data / "video" / "two-faces.gif")))
    canvas = Image.new("L", (1280, 810), 128)
    canvas.paste(frame.resize((720, 810), box=(0, 0, 240, 270)))
    canvas.paste(frame.crop((240, 0, 480, 270)), (900, 300))
    larger, smaller = mesh.find(np.asarray(canvas))
    assert larger.size_px / smaller.size_px == pytest.approx(3, rel=0.15)


def test_two_tilting_heads_are_followed_without_a_swap(mesh, shared_data):
    first, *rest = frames(shared_data / "video" / "two-faces.gif", count=40)
    left, right = sorted(mesh.find(first), key=lambda face: face.box_px[0])
    for frame in rest:
        left, right = mesh.follow(frame, left), mesh.follow(frame, right)
        assert left.box_px[2] < right.box_px[0]


def test_a_face_that_leaves_is_lost(mesh, shared_data):
    first, *_, last = frames(shared_data / "video" / "face-leaves.mov", 5)
    (face,) = mesh.find(first)
    assert mesh.follow(last, face) is None


def test_the_format_samples_start_without_a_face(mesh, shared_data):
    paths = sorted((shared_data / "formats").iterdir())
    assert paths
    assert [path.name for path in paths if mesh.find(next(frames(path)))] == []
