"""Every form of footage gives the clean clip's analysis."""

import numpy as np
import pytest

import microexpr
from tests.media import files


@pytest.fixture(scope="module")
def frames(studio):
    return studio.film(studio.movement("12", peak_px=2), frames=28, fps=50)


@pytest.fixture(scope="module")
def plain(frames):
    return microexpr.analyze(frames, fps=50)


@pytest.mark.parametrize("form", files.VIDEO_FORMS)
def test_lossy_coding_keeps_the_emotion_and_the_apex(tmp_path, frames, plain, form):
    path = files.write_video(tmp_path / form, frames, fps=50, **files.VIDEO_FORMS[form])
    analysis = microexpr.analyze(path)
    assert analysis.emotion.label == plain.emotion.label == "positive"
    assert analysis.event.apex_frame == pytest.approx(plain.event.apex_frame, abs=2)


LOSSLESS = {
    "video": lambda path, frames: files.write_video(path, frames, **files.LOSSLESS),
    "sideways": lambda path, frames: files.write_video(
        path, np.rot90(frames, -1, (1, 2)), rotation=90, **files.LOSSLESS
    ),
    "folder": lambda path, frames: files.write_folder(path, files.image_files(frames)),
    "zip": lambda path, frames: files.write_zip(path, files.image_files(frames, "{}.bmp")),
    "tiff": files.write_tiff,
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_the_same_pixels_give_the_same_analysis(tmp_path, frames, plain, form):
    analysis = microexpr.analyze(LOSSLESS[form](tmp_path / "clip", frames), fps=50)
    assert analysis.model_dump_json(exclude={"provenance"}) == plain.model_dump_json(
        exclude={"provenance"}
    )


@pytest.mark.parametrize("gain", [16, 257])
def test_12_and_16_bit_frames_give_the_same_curves(tmp_path, frames, plain, gain):
    deep = files.write_tiff(tmp_path / "clip", frames.astype(np.uint16) * gain)
    analysis = microexpr.analyze(deep, fps=50)
    np.testing.assert_allclose(analysis.curves.clm, plain.curves.clm, atol=0.01)


def test_a_damaged_image_keeps_its_row_as_null(tmp_path, frames, plain):
    images = files.image_files(frames) | {"img3.png": b""}
    analysis = microexpr.analyze(files.write_folder(tmp_path, images), fps=50)
    assert np.flatnonzero(np.isnan(analysis.curves.intensity_px)).tolist() == [3]
    assert analysis.event.apex_frame == pytest.approx(plain.event.apex_frame, abs=1)


def test_missing_images_do_not_shift_the_event(tmp_path, frames, plain):
    kept = [row for row in range(len(frames)) if row not in (2, 3, 9)]
    images = files.image_files(frames[kept], numbers=[100 + row for row in kept])
    event = microexpr.analyze(files.write_folder(tmp_path, images), fps=50).event
    assert event.apex_frame == pytest.approx(100 + plain.event.apex_frame, abs=1)
    assert event.duration_seconds == pytest.approx(plain.event.duration_seconds, abs=0.05)


def test_no_event_spans_seconds_of_missing_images(tmp_path, frames):
    images = files.image_files(frames, numbers=[*range(15), *range(500, 513)])
    events = microexpr.analyze(files.write_folder(tmp_path, images), fps=50).events
    assert [(e.onset_frame is None, e.offset_frame is None) for e in events] == [
        (False, True),
        (True, False),
    ]


def test_a_forced_emotion_is_said_to_be_one(frames):
    plain, forced = (
        microexpr.analyze(frames[:5], fps=50, force_emotion=on) for on in (False, True)
    )
    assert (plain.emotion, forced.event) == (None, None)
    assert sum(forced.emotion.probabilities.values()) == pytest.approx(1)
    assert "forced_emotion" in {warning.code for warning in forced.warnings}
