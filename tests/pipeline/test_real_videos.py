import numpy as np
import pytest

import microexpr
from microexpr.core.anatomy.regions import MIRRORED_REGIONS
from microexpr.core.features.mdmo import mirrored
from microexpr.core.limits import Limits
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options


@pytest.fixture(scope="module")
def real_smile(shared_data):
    return microexpr.analyze(shared_data / "video" / "smile.mp4")


def test_a_real_smile_is_positive_au12_and_its_blink_is_apart(real_smile):
    event, (blink,) = real_smile.event, real_smile.blinks
    assert real_smile.emotion.label == "positive"
    assert (real_smile.emotion.trained_on, real_smile.emotion.validated) == (
        "simulated facial actions",
        False,
    )
    assert (event.kind, event.action_units[0].name) == ("macro", "AU12")
    assert "AU26" not in {unit.name for unit in event.action_units}
    assert {warning.code for warning in real_smile.warnings} == {"low_frame_rate"}
    assert event.onset_frame == pytest.approx(17, abs=2)
    assert blink.onset_frame <= 26 <= 28 <= blink.offset_frame
    assert not blink.onset_frame <= event.apex_frame <= blink.offset_frame


def test_its_mirror_image_gives_mirrored_regions(shared_data, real_smile):
    clip = open_clip(shared_data / "video" / "smile.mp4", Options(), Limits())
    seen = microexpr.analyze(np.stack([f.pixels[:, ::-1] for f in clip.frames()]), fps=30)
    regions = [MIRRORED_REGIONS[number - 1] + 1 for number in seen.event.regions]
    assert sorted(regions) == real_smile.event.regions
    found, expected = (
        vector[:36] * np.exp(1j * vector[36:])
        for vector in (mirrored(seen.mdmo.vector), real_smile.mdmo.vector)
    )
    np.testing.assert_allclose(found, expected, atol=0.1)


def test_the_title_card_after_a_face_is_null(shared_data):
    analysis = microexpr.analyze(shared_data / "video" / "face-leaves.mov", end_frame=90)
    assert np.isnan(analysis.curves.intensity_px[72:]).all()
    assert np.isfinite(analysis.curves.intensity_px[:71]).all()
    assert analysis.emotion.label == "positive"


def test_a_real_still_face_has_no_event(shared_data):
    assert microexpr.analyze(shared_data / "video" / "same-clip.avi").event is None


def test_speech_is_said_to_be_unlike_the_models_training(shared_data):
    analysis = microexpr.analyze(shared_data / "video" / "speech-bbaf2n.mpg")
    assert "unfamiliar_movement" in {warning.code for warning in analysis.warnings}


def test_an_opening_mouth_is_a_jaw_drop(shared_data):
    analysis = microexpr.analyze(
        shared_data / "video" / "webcam.mp4", start_frame=365, end_frame=410
    )
    assert analysis.event.action_units[0].name == "AU26"
    assert "unfamiliar_movement" in {warning.code for warning in analysis.warnings}
