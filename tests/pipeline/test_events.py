import numpy as np
import pytest

from microexpr.core.anatomy.actions import Deformation
from microexpr.core.anatomy.regions import region_polygons
from microexpr.core.simulation.scene import Course, Movement, blink


def units(event):
    return [(unit.name, unit.side) for unit in event.action_units]


def test_a_faint_smile_is_timed_sized_and_named(clean):
    (event,) = clean.events
    assert (event.kind, units(event)[0]) == ("micro", ("AU12", "both"))
    assert event.onset_frame == pytest.approx(6, abs=2)
    assert event.offset_frame == pytest.approx(26, abs=2)
    assert event.apex_frame == pytest.approx(14, abs=1)
    assert event.apex_by_method.clm == pytest.approx(14, abs=2)
    assert event.duration_seconds == pytest.approx(0.2, abs=0.03)
    assert event.peak_px == pytest.approx(1.5, rel=0.2)
    assert event.peak_speed_px_per_second == pytest.approx(1.5 * np.pi / 2 / 0.08, rel=0.3)
    assert {21, 24, 28} <= set(event.regions) <= set(range(15, 37))
    assert clean.curves.intensity_px.argmax() == pytest.approx(14, abs=2)


def test_pressed_lips_show_in_the_lips_lbp_curve(studio):
    analysis = studio.analyze(studio.film(studio.movement("24", peak_px=4), head_px=0))
    lips, brow = (analysis.curves.lbp_areas[area] for area in ("lips", "inner_brow"))
    assert lips[14] > 2 * max(lips[3], brow[14])
    assert analysis.event.apex_by_method.lbp == pytest.approx(14, abs=3)


@pytest.mark.parametrize(
    ("code", "expected", "image_side"),
    [("L2", ("AU2", "left"), {5, 6, 13, 14}), ("R4", ("AU4", "right"), {1, 2, 3, 4, 8, 9, 10})],
)
def test_sides_are_the_subjects_own(studio, code, expected, image_side):
    event = studio.analyze(studio.film(studio.movement(code))).event
    assert units(event)[0] == expected
    assert set(event.regions) <= image_side


@pytest.mark.parametrize("eighth", range(8))
def test_mdmo_points_the_way_that_the_skin_moved(studio, eighth):
    angle = eighth * np.pi / 4
    centre = region_polygons(studio.portrait.landmarks)[26:27].mean(1)
    shape = Deformation(centre, np.array([[np.cos(angle), -np.sin(angle)]]), np.full((1, 2), 0.18))
    analysis = studio.analyze(studio.film(Movement(shape, 1, studio.course)))
    for mdmo in (analysis.mdmo, analysis.event.mdmo):
        assert mdmo.vector[26] > 0.8
        assert abs(np.angle(np.exp(1j * (mdmo.vector[36 + 26] - angle)))) < np.radians(25)


def test_a_raise_of_both_brows_is_not_taken_for_head_motion(studio):
    simulation = studio.stage(studio.movement("1+2"))
    analysis = studio.analyze(np.stack(list(simulation.frames())), clm_xy=True)
    truth = simulation.motion_px(analysis.face.landmarks)[14]
    measured = analysis.curves.clm_xy[14]
    assert measured[17:27, 1].mean() == pytest.approx(truth[17:27, 1].mean(), rel=0.2)
    assert np.linalg.norm(measured[48:60], axis=1).mean() < 0.15
    np.testing.assert_allclose(analysis.mdmo.vector[[37, 40]], np.pi / 2, atol=np.radians(25))


@pytest.mark.parametrize("scene", [{}, {"head_px": 5}, {"head_px": 0, "flicker": 0.06}])
def test_head_motion_and_flicker_are_no_event(studio, scene):
    analysis = studio.analyze(studio.film(**scene))
    assert (analysis.event, analysis.events, analysis.blinks) == (None, [], [])
    assert np.quantile(analysis.mdmo.magnitudes_px, 0.9) < analysis.mdmo.noise_floor_px


def test_identical_frames_give_a_vector_of_zeros(studio, smile):
    analysis = studio.analyze(smile[[0] * 5])
    assert analysis.event is None
    assert not analysis.mdmo.vector.any()
    assert analysis.mdmo.noise_floor_px > 0


def test_a_blink_is_listed_apart_and_stays_out_of_mdmo(studio):
    analysis = studio.analyze(studio.film(blinks=(blink(8, 100, 0.15),), head_px=0))
    (found,) = analysis.blinks
    assert analysis.event is None
    assert (found.onset_frame, found.offset_frame) == pytest.approx((8, 23), abs=2)
    assert analysis.mdmo.magnitudes_px.max() < 0.15


def test_a_smile_is_found_through_a_blink(studio):
    analysis = studio.analyze(studio.film(studio.movement("12"), blinks=(blink(16, 100, 0.12),)))
    assert (len(analysis.events), len(analysis.blinks)) == (1, 1)
    assert units(analysis.event)[0] == ("AU12", "both")


def test_a_blink_at_the_apex_of_a_smile_does_not_move_the_apex(studio):
    analysis = studio.analyze(studio.film(studio.movement("12"), blinks=(blink(9, 100, 0.12),)))
    assert analysis.event.apex_frame == pytest.approx(14, abs=1)


@pytest.mark.parametrize("frames", [10, 40])
def test_a_clip_trimmed_to_its_movement_has_onset_and_offset_at_its_ends(studio, frames):
    course = Course(0, 0.4 * frames, frames - 1)
    event = studio.analyze(studio.film(studio.movement("4", 2, course), frames=frames)).event
    assert (event.onset_frame, event.offset_frame) == pytest.approx((0, frames - 1), abs=2)


@pytest.mark.parametrize(("fps", "kind"), [(100, "unknown"), (25, "macro")])
def test_a_held_movement_has_no_offset(studio, fps, kind):
    held = studio.movement("12", course=Course(6, 14, 200, hold_frames=100))
    (event,) = studio.analyze(studio.film(held), fps=fps).events
    assert (event.kind, event.offset_frame, event.duration_seconds) == (kind, None, None)
    assert event.onset_frame == pytest.approx(6, abs=2)


def test_a_movement_under_way_at_the_start_has_no_onset(studio, smile):
    (event,) = studio.analyze(smile, start_frame=13, reference_frame=31).events
    assert (event.onset_frame, event.offset_frame) == (None, pytest.approx(26, abs=2))
    assert units(event)[0] == ("AU12", "both")


def test_two_movements_come_in_time_order_and_the_lull_is_neither(studio):
    movements = [studio.movement("12", 1.2), studio.movement("12", 2.4, Course(30, 38, 48))]
    analysis = studio.analyze(studio.film(*movements, frames=54))
    assert [event.apex_frame for event in analysis.events] == pytest.approx([14, 38], abs=1)
    assert analysis.event is analysis.events[1]


def test_a_brow_flash_is_found_on_top_of_a_held_smile(studio):
    held = studio.movement("12", 5, Course(2, 7, 200, hold_frames=100))
    flash = studio.movement("1+2", 2, Course(18, 22, 27))
    events = studio.analyze(studio.film(held, flash, frames=40, fps=30), fps=30).events
    assert [event.kind for event in events] == ["macro", "micro"]
    assert events[1].apex_frame == pytest.approx(22, abs=1)


def test_a_broad_smile_keeps_its_size(studio):
    event = studio.analyze(studio.film(studio.movement("12", peak_px=15))).event
    assert event.peak_px == pytest.approx(15, rel=0.2)


@pytest.mark.parametrize("rows", [[0, 14], [0, 14, 30], [0, 10, 14, 20, 30]])
def test_a_clear_movement_is_found_in_a_few_frames(studio, rows):
    analysis = studio.analyze(studio.film(studio.movement("12", 6), head_px=0.5)[rows])
    assert analysis.event.apex_frame == rows.index(14)
    assert "short_clip" in {warning.code for warning in analysis.warnings}


def test_the_noise_floor_lies_below_a_faint_movement(clean):
    assert clean.mdmo.magnitudes_px.max() > 2 * clean.mdmo.noise_floor_px


def test_a_blink_in_the_reference_stays_out_of_mdmo(studio):
    frames = studio.film(studio.movement("12", 2), blinks=(blink(-6, 100),), head_px=0.5)
    assert studio.analyze(frames).mdmo.magnitudes_px.argmax() + 1 in range(21, 29)


def test_repeated_frames_do_not_hide_the_noise(studio):
    frames = studio.film(frames=12, noise=12, head_px=0.5)
    assert studio.analyze(np.repeat(frames, 4, 0)).event is None
