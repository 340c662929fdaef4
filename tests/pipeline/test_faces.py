"""Faces as labs really film them."""

import json

import numpy as np
import pytest
from PIL import Image
from skimage import data

from microexpr.core.errors import InputError


def codes(analysis):
    return {warning.code for warning in analysis.warnings}


def unmeasured(analysis):
    return analysis.clip.frame_numbers[np.isnan(analysis.curves.clm).all(1)].tolist()


def assert_is_the_smile(analysis, delay=0):
    (event,) = analysis.events
    assert event.apex_frame == pytest.approx(14 + delay, abs=2)
    assert (event.action_units[0].name, event.action_units[0].side) == ("AU12", "both")


def each(frames, change):
    return np.stack([change(Image.fromarray(frame)) for frame in frames])


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda image: image.crop((36, 40, 316, 380)), id="casme-crop"),
        pytest.param(lambda image: image.crop((66, 85, 286, 345)).resize((150, 178)), id="smic"),
        pytest.param(lambda image: image.resize((1408, 1600)), id="large"),
        pytest.param(lambda image: image.point(lambda value: 30 + value // 4), id="dim"),
    ],
)
def test_crops_sizes_and_contrasts_give_the_same_event(studio, smile, change):
    assert_is_the_smile(studio.analyze(each(smile, change)))


def test_a_small_face_in_4k_gives_the_same_event(studio, smile):
    frames = np.full((len(smile), 2160, 3840), 110, np.uint8)
    frames[:, 1500:1900, 3000:3352] = smile
    analysis = studio.analyze(frames)
    assert_is_the_smile(analysis)
    assert (analysis.face.landmarks > [3000, 1500]).all()


def test_angles_follow_the_line_of_the_eyes_of_a_tilted_face(studio, smile, clean):
    tilted = studio.analyze(each(smile, lambda image: image.rotate(30, Image.BICUBIC, True)))
    assert_is_the_smile(tilted)
    np.testing.assert_allclose(tilted.mdmo.vector[61:63], clean.mdmo.vector[61:63], atol=0.15)


def test_a_face_that_crosses_the_picture_is_followed(studio, smile):
    wide = np.pad(smile, ((0, 0), (0, 0), (0, 120)), "edge")
    analysis = studio.analyze(np.stack([np.roll(f, 3 * i, 1) for i, f in enumerate(wide)]))
    assert_is_the_smile(analysis)
    assert unmeasured(analysis) == []


def test_black_frames_at_the_start_keep_their_rows_as_null(studio, smile):
    analysis = studio.analyze(np.concatenate([0 * smile[:11], smile]))
    assert analysis.face.reference_frame == 11
    assert unmeasured(analysis) == list(range(11))
    assert "tracking_lost" in codes(analysis)
    assert_is_the_smile(analysis, delay=11)
    curves = json.loads(analysis.model_dump_json())["curves"]
    firsts = [curves[name][0][0] for name in ("clm", "lbp", "flow")]
    assert [*firsts, curves["intensity_px"][0], curves["lbp_areas"]["lips"][0]] == [None] * 5


def test_frames_without_the_face_stay_out_of_mdmo(studio, smile, clean):
    gone = np.tile(data.brick()[:400, :352], (20, 1, 1))
    analysis = studio.analyze(np.concatenate([smile, gone]))
    assert unmeasured(analysis) == list(range(32, 52))
    np.testing.assert_allclose(analysis.mdmo.magnitudes_px, clean.mdmo.magnitudes_px, atol=0.01)


def test_a_face_that_returns_elsewhere_is_taken_up_again(studio, smile):
    left, right = (np.pad(smile, ((0, 0), (0, 0), sides)) for sides in ((0, 300), (300, 0)))
    analysis = studio.analyze(np.concatenate([left[:5], 0 * left[:9], right]))
    assert unmeasured(analysis) == list(range(5, 14))
    assert_is_the_smile(analysis, delay=14)


@pytest.mark.parametrize("texture", [0, 0.5])
@pytest.mark.parametrize(
    "area", [np.s_[245:350, 90:260], np.s_[90:190, 70:290], np.s_[150:330, 180:320]]
)
def test_a_hand_over_part_of_the_face_is_a_gap_and_no_event(studio, area, texture):
    frames = studio.film()
    hand = 170 + texture * (data.brick()[:400, :352] - 110.0)
    frames[(slice(10, 20), *area)] = hand[area]
    analysis = studio.analyze(frames)
    assert unmeasured(analysis) == list(range(10, 20))
    assert analysis.event is None


@pytest.fixture(scope="module")
def pair(studio, smile):
    return np.concatenate([smile, studio.film(interocular_px=90, seed=1)], axis=2)


def test_of_two_faces_the_largest_is_used_and_the_other_is_listed(studio, pair):
    analysis = studio.analyze(pair)
    assert_is_the_smile(analysis)
    assert "several_faces" in codes(analysis)
    assert [(other.index, other.box_px[0] > 352) for other in analysis.face.others] == [(1, True)]


def test_the_other_face_can_be_chosen(studio, pair):
    analysis = studio.analyze(pair, face=1)
    assert (analysis.event, analysis.face.index) == (None, 1)
    with pytest.raises(InputError, match="2 found") as refusal:
        studio.analyze(pair[:2], face=2)
    assert refusal.value.field == "face"


def test_a_face_that_leaves_is_never_swapped_for_its_twin(studio, pair):
    frames = pair.copy()
    frames[5:, :, :352] = 0
    assert unmeasured(studio.analyze(frames)) == list(range(5, 32))


def test_a_stranger_in_the_same_place_is_not_the_face(studio, shared_data):
    paths = sorted((shared_data / "portraits").glob("*_neutral.jpg"))[:7]
    first, *others = (Image.open(path).convert("L").resize((600, 600)) for path in paths)
    frames = np.stack([first, first, *others]) + np.random.default_rng(0).normal(
        0, 2, (8, 600, 600)
    )
    assert unmeasured(studio.analyze(frames.clip(0, 255).astype(np.uint8))) == list(range(2, 8))


def test_ranges_and_the_reference_are_frame_exact(studio, smile):
    analysis = studio.analyze(smile, start_frame=3, end_frame=29, reference_frame=28)
    assert analysis.clip.frame_numbers.tolist() == list(range(3, 30))
    assert (analysis.mdmo.start_frame, analysis.mdmo.end_frame) == (3, 29)
    assert analysis.curves.clm.max(1).argmin() == 28 - 3
    assert_is_the_smile(analysis)


def test_a_reference_outside_the_clip_is_refused(studio, smile):
    with pytest.raises(InputError, match="no frame 32") as refusal:
        studio.analyze(smile, reference_frame=32)
    assert refusal.value.field == "reference_frame"


def test_the_callers_own_landmarks_are_used(studio, smile, clean):
    landmarks = (clean.face.landmarks + 1).tolist()
    analysis = studio.analyze(smile, landmarks=landmarks)
    assert analysis.face.landmarks.tolist() == landmarks
    assert_is_the_smile(analysis)


def test_what_limits_a_result_is_said(studio, smile, clean):
    poor = studio.analyze(each(smile, lambda image: image.reduce(4)), fps=25)
    assert (codes(poor), codes(clean)) == ({"small_face", "low_frame_rate"}, set())


def test_a_head_that_turns_far_is_said_to(studio):
    assert "head_turned" in codes(studio.analyze(studio.film(head_px=30, fps=30)))


def test_two_frames_are_enough_and_one_face_is_not(studio, smile):
    assert studio.analyze(smile[[0, 14]]).mdmo.magnitudes_px.argmax() + 1 in range(21, 29)
    with pytest.raises(InputError, match="could not be followed"):
        studio.analyze(np.stack([smile[0], 0 * smile[0]]))


def test_a_face_that_slides_out_of_the_picture_is_a_gap_and_no_event(studio):
    wide = studio.film(width=640, head_px=0.5)
    frames = np.stack([frame[:, 144 - 4 * i : 496 - 4 * i] for i, frame in enumerate(wide)])
    analysis = studio.analyze(frames)
    assert analysis.event is None
    assert set(range(26, 32)) <= set(unmeasured(analysis)) <= set(range(12, 32))


def test_what_the_picture_cuts_off_is_null(studio):
    analysis = studio.analyze(studio.film(studio.movement("1+2"))[:, :250])
    assert "face_cut_off" in codes(analysis)
    assert np.isnan([analysis.curves.flow[:, 33], analysis.curves.clm[:, 8]]).all()
    assert analysis.mdmo.magnitudes_px[33] == 0
    assert analysis.event.action_units[0].name in {"AU1", "AU2"}


def test_landmarks_from_a_smaller_copy_are_said_to_be_off_the_face(studio, smile, clean):
    good, bad = (
        studio.analyze(smile, landmarks=(clean.face.landmarks * k).tolist()) for k in (1, 0.7)
    )
    assert "landmarks_off_the_face" in codes(bad) - codes(good)


def test_a_clip_that_starts_at_its_apex_is_said_to_be_ambiguous(studio, smile):
    assert "reference_in_movement" in codes(studio.analyze(smile[14:]))
