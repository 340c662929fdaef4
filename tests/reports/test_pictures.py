"""Known motion shows in the right frame, place, direction and colour."""

import zipfile

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from microexpr.app.figures.charts import clip_charts
from microexpr.app.pictures import view as views
from microexpr.app.pictures.colours import colour_key, flow_colours
from microexpr.app.pictures.framing import Framing
from microexpr.app.pictures.view import clip_view
from microexpr.core.anatomy.layout import transform
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.scene import Course
from tests.reports.known import BLINK_FRAME, BROWS, COVERED, FPS, PEAK_PX, SMIRK, decoded

LEFT_CORNER, RIGHT_CORNER, LEFT_BROW, NOSE_ROOT = 54, 48, 24, 27  # the subject's sides


@pytest.fixture(scope="module")
def view(eventful, analyzer):
    return clip_view(eventful, eventful.analysis, analyzer.engine)


@pytest.fixture(scope="module")
def view_of(study_of, analyzer):
    def made(source, **options):
        study = study_of(source, **options)
        return clip_view(study, study.analysis, analyzer.engine)

    return made


def place(view, picture, landmark):
    """Its row and column."""
    box = view.geometry.box
    share = (view.geometry.landmarks[landmark] - box[:2]) / box[2:]
    return tuple((share[::-1] * picture.shape[:2]).astype(int))


def seen_motion_px(view, layer, row, landmark, interocular_px=120):
    """How far the picture around a landmark has moved since the reference, by OpenCV's flow."""
    first, later = (decoded(getattr(view.pictures[r], layer)).astype(np.uint8) for r in (0, row))
    solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow = solver.calc(first, later, None)
    return flow[place(view, first, landmark)] * view.geometry.box[2] / len(first.T) * interocular_px


def true_motion_px(staged, study, row, landmark):
    """Along the line of the eyes and down from it."""
    canvas = study.measurement.canvas
    motion = staged.motion_px(canvas.face.landmarks)[row, landmark]
    return canvas.source_to_face[:2, :2] @ motion * canvas.face.interocular_px


def test_the_key_has_the_colours_of_the_flow():
    key = colour_key(101)
    for x, y in (0, 0), (0.6, 0), (0, 0.6), (-0.4, -0.4):
        shown = key[round(50 + 50 * y), round(50 + 50 * x)]
        assert np.abs(shown[:3].astype(int) - flow_colours(np.array([x, y]))).max() <= 1
    assert (key[0, 0, 3], key[50, 50, 3]) == (0, 255)


@pytest.mark.parametrize(("row", "moving"), [(SMIRK[1], LEFT_CORNER), (BROWS[1], LEFT_BROW)])
def test_moving_skin_has_the_colour_of_its_motion(view, staged, eventful, row, moving):
    flow = decoded(view.pictures[row].flow)
    expected = flow_colours(true_motion_px(staged, eventful, row, moving) / view.scale_px)
    assert expected.min() < 150
    assert np.abs(flow[place(view, flow, moving)] - expected).max() < 50
    assert flow[place(view, flow, RIGHT_CORNER)].min() > 215


def test_a_smirks_longest_arrow_is_on_its_side_and_points_up_and_out(view):
    arrows = view.geometry.arrows[SMIRK[1]]
    longest = np.linalg.norm(arrows, axis=1).argmax()
    assert longest + 1 in (24, 27, 28)
    assert arrows[longest][0] > 0 > arrows[longest][1]
    assert np.linalg.norm(view.geometry.arrows[2], axis=1).max() < np.hypot(*arrows[longest]) / 4


def test_the_magnified_face_moves_ten_times_as_far(view, staged, eventful):
    row = SMIRK[1]
    truth = true_motion_px(staged, eventful, row, LEFT_CORNER)
    plain, magnified = (seen_motion_px(view, x, row, LEFT_CORNER) for x in ("face", "magnified"))
    assert view.pictures[row].gain == 10
    assert np.hypot(*(plain - truth)) < 0.4 * PEAK_PX
    assert np.hypot(*(magnified - 10 * truth)) < 0.3 * np.hypot(*10 * truth)
    assert np.hypot(*seen_motion_px(view, "magnified", row, RIGHT_CORNER)) < PEAK_PX


def test_a_broad_expression_is_magnified_less_and_a_blink_sets_no_scale(view, view_of, studio):
    broad = view_of(studio.film(studio.movement("12", 8, Course(1, 5, 9)), frames=11, fps=FPS))
    assert 2 < broad.pictures[5].gain < 6
    assert view.pictures[BLINK_FRAME + 3].gain == 10
    assert 0.7 * PEAK_PX < view.scale_px < 1.3 * PEAK_PX


def test_a_face_that_slides_across_the_picture_is_held_still(view_of, frames):
    sliding = np.stack([np.roll(frames[0], (step, 2 * step), (0, 1)) for step in range(8)])
    view = view_of(sliding)
    for layer in "face", "magnified":
        assert np.hypot(*seen_motion_px(view, layer, 7, NOSE_ROOT)) < 0.3


def test_unmeasured_frames_keep_their_place_and_show_what_hid_the_face(view):
    unmeasured = [row for row, picture in enumerate(view.pictures) if not picture.measured]
    assert unmeasured == list(range(COVERED.start, COVERED.stop))
    hidden = decoded(view.pictures[COVERED.start].face)
    assert hidden[150:300, 100:300].std() < 1
    assert not view.geometry.arrows[COVERED].any()
    assert "null" not in view.geometry.model_dump_json()


@pytest.mark.parametrize("form", ["mp4", "mkv", "avi", "folder", "zip", "tif", "16-bit", "large"])
def test_each_picture_is_of_its_own_frame(view_of, frames, tmp_path, form):
    """Frame n has a mark of grey level 30 n beside the chin."""
    marked = np.repeat(frames[:1], 8, 0)
    marked[:, 300:, :90] = 30 * np.arange(8)[:, None, None]
    images, source = [*map(Image.fromarray, marked)], tmp_path / f"clip.{form}"
    if form in ("folder", "zip"):
        (tmp_path / "frames").mkdir()
        with zipfile.ZipFile(source, "w") as archive:
            for number, image in enumerate(images):
                image.save(path := tmp_path / "frames" / f"img{number}.png")
                archive.write(path, path.name)
        source = source if form == "zip" else path.parent
    elif form == "tif":
        images[0].save(source, save_all=True, append_images=images[1:])
    elif form == "16-bit":
        source = marked.astype(np.uint16) * 16
    elif form == "large":
        source = marked.repeat(3, 1).repeat(3, 2)
    else:
        write_video(source, marked, fps=FPS, preset="veryfast")
    view = view_of(source, start_frame=2, end_frame=6, reference_frame=4)
    faces = np.array([decoded(picture.face) for picture in view.pictures])
    marks = faces[:, -60:-50, 15:25].mean((1, 2))
    assert view.frame_numbers.tolist() == [2, 3, 4, 5, 6]
    assert marks / marks[2] * 4 == pytest.approx([2, 3, 4, 5, 6], abs=0.2)
    assert 200 < np.quantile(faces[0], 0.99) <= 255


@pytest.mark.parametrize("width_px", [112, 392])
def test_a_picture_lies_exactly_under_what_is_drawn_on_it(eventful, width_px):
    canvas = eventful.measurement.canvas
    framing, source = Framing(canvas.outline, width_px), np.zeros(canvas.source_shape, np.uint8)
    source[194:207, 144:157] = 255
    seen = np.add(ndimage.center_of_mass(framing.resampled(source, canvas.face_to_source)), 0.5)
    expected = framing.in_pixels(transform(canvas.source_to_face, np.array([150.0, 200.0])))
    assert seen[::-1] == pytest.approx(expected, abs=0.15)


def test_a_long_clip_gets_smaller_pictures_of_every_frame(view_of, frames, monkeypatch):
    monkeypatch.setattr(views, "_FULL_SIZE_FRAMES", 2)
    shapes = [decoded(picture.face).shape for picture in view_of(frames[:8]).pictures]
    assert shapes == [(224, 196)] * 8


def names(chart, choice):
    return [chart.figure["data"][index]["name"] for index in chart.choices[choice]]


def test_each_event_and_region_has_its_own_curves_above_a_floor(view):
    flow, _, clm, lbp = view.charts
    assert all(name.startswith(("brow", "noise")) for name in names(clm, "event 0"))
    assert names(clm, "event 1")[0] in ("lip 53", "lip 54")
    assert all("brow" in name for name in names(lbp, "event 0")[:2])
    *curves, floor = (flow.figure["data"][index] for index in flow.choices["region 27"])
    assert [curve["name"] for curve in curves] == ["#27", "#26"]
    assert floor["y"] == pytest.approx([view.region_noise_px[[25, 26]].max()] * 2)


def test_the_landmarks_floor_parts_rest_from_movement(view, eventful):
    clm, curves = view.charts[2], eventful.analysis.curves.clm
    shown = [int(name.split()[1]) for name in names(clm, "event 1")[:-1]]
    floor = clm.figure["data"][clm.choices["event 1"][-1]]["y"][0]
    at_rest = curves[[*range(1, 5), *range(56, 62), *range(67, 72)]][:, shown]
    assert (at_rest < floor).mean() > 0.8
    assert curves[SMIRK[1], shown].min() > 3 * floor


def test_a_clip_with_no_rest_gets_no_floor_and_says_so(study_of, frames):
    study = study_of(frames[BROWS[0] : BROWS[2] + 1])
    for chart in clip_charts(study, study.analysis.events)[2:]:
        assert names(chart, "event 0")[-1] == "noise unknown"
        assert "No noise floor" in chart.note
