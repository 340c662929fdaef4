"""What is not an expression, and following one face through it."""

import numpy as np
import pytest
from scipy import ndimage

from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.scene import Course
from tests.spotting.interview import apexes

SMILE = ("12", 2, Course(20, 24, 30))


def gaps(result):
    return [(gap.start_frame, gap.end_frame, gap.reason) for gap in result.unmeasured]


def test_a_quiet_recording_has_no_events(still, spot):
    assert spot(still).events == []


def test_sensitivity_decides_whether_a_faint_movement_counts(film, spot):
    frames = film(45, ("12", 0.8, Course(20, 24, 30)))
    assert spot(frames, sensitivity=0.25).events == []
    assert 24 in [pytest.approx(frame, abs=1) for frame in apexes(spot(frames, sensitivity=1.5))]


def test_a_restless_region_needs_more_than_a_calm_one(film, spot):
    starts = np.cumsum(np.random.default_rng(0).integers(7, 11, 16)) - 6
    tremor = [("4", 1.2, Course(start, start + 3, start + 8)) for start in starts]
    result = spot(film(125, ("12", 1.2, Course(60, 64, 70)), *tremor))
    assert apexes(result) == pytest.approx([64], abs=1)


def test_the_relaxation_of_an_expression_in_the_reference_is_no_event(film, spot):
    result = spot(
        film(90, ("12", 3, Course(-20, -10, 30, hold_frames=30)), ("12", 1.6, Course(60, 64, 70)))
    )
    assert apexes(result) == pytest.approx([64], abs=1)


def test_a_cut_is_listed_and_is_no_event(film, still, spot):
    elsewhere = np.roll(film(30, ("1+2", 2, Course(-9, -1, 99, hold_frames=90))), 12, axis=2)
    result = spot(np.concatenate([still[:40], elsewhere]))
    assert result.events == []
    assert gaps(result) == [(39, 40, "cut")]


@pytest.mark.parametrize("course", [Course(30, 31, 99, hold_frames=60), Course(30, 35, 42)])
def test_a_lamp_at_one_side_is_no_event(still, spot, course):
    lamp = 0.5 / (1 + np.exp((np.arange(still.shape[2]) - 128) / 6))
    dimmed = still * (1 - course(np.arange(len(still)))[:, None, None] * lamp)
    assert spot(dimmed.astype(np.uint8)).events == []


def test_a_glance_is_no_event(analyzer, film, spot):
    frames = film(50, head_px=0)
    y, x = np.indices(frames.shape[1:])
    eyes = analyzer.engine.landmarker().find(frames[0])[0].eye_centres
    irises = sum(np.exp(-(((x - ex) / 9) ** 2) - ((y - ey) / 4) ** 2) for ex, ey in eyes)
    for frame in range(20, 29):
        frames[frame] = ndimage.map_coordinates(frames[frame], [y, x - 3 * irises], order=1)
    assert spot(frames).events == []


def test_a_face_that_leaves_is_found_again_elsewhere(film, still, spot):
    wide = ((0, 0), (0, 0), (0, 200))
    before, after = np.pad(still[:20], wide), np.roll(np.pad(film(45, SMILE), wide), 190, axis=2)
    result = spot(np.concatenate([before, np.zeros_like(before[:12]), after]), curves=True)
    assert gaps(result) == [(20, 31, "face_lost")]
    assert apexes(result) == pytest.approx([32 + 24], abs=1)
    assert np.isnan(result.curves.flow[20:32]).all()


def test_somebody_else_in_the_same_seat_is_not_followed(analyzer, film, spot, shared_data):
    paths = sorted((shared_data / "portraits").glob("*_neutral.jpg"))[:5:4]  # they look alike
    subject, stranger = (
        film(40, SMILE, portrait=Portrait.load(path, analyzer.engine.landmarker()))
        for path in paths
    )
    result = spot(np.concatenate([subject[:32], stranger, subject]))
    assert gaps(result) == [(32, 71, "face_lost")]
    assert apexes(result) == pytest.approx([24, 96], abs=1)
    assert "tracking_lost" in [warning.code for warning in result.warnings]


def test_a_real_head_is_followed_through_a_wide_turn(spot, shared_data):
    result = spot(shared_data / "video" / "webcam.mp4", start_frame=485, end_frame=620)
    assert "face_lost" not in [gap.reason for gap in result.unmeasured]
    assert result.segments[0].reference_frame > 485


def test_real_speech_is_marked_and_a_real_smile_is_not(spot, shared_data):
    speaking = spot(shared_data / "video" / "speech-bbaf2n.mpg", sensitivity=2)
    (stretch,) = speaking.speech
    inside = [stretch.start_frame <= frame <= stretch.end_frame for frame in apexes(speaking)]
    assert any(inside)
    assert [event.during_speech for event in speaking.events] == inside
    smiling = spot(shared_data / "video" / "smile.mp4", fps=None)
    assert [(event.kind, event.during_speech) for event in smiling.events] == [("macro", False)]
