"""An event of a recording, shown as a clip."""

import numpy as np
import pytest
from PIL import Image

from microexpr.app.pictures import excerpt
from microexpr.app.pictures.excerpt import event_study, event_view
from microexpr.app.reports.recording import recording_report, strongest_stills
from microexpr.core.media.video import VideoClip
from microexpr.core.spotting.options import SpotOptions
from microexpr.models.evaluation.work import unreported
from tests.reports.known import COVERED, FPS, SMIRK

OPTIONS = SpotOptions(fps=FPS)


@pytest.fixture(scope="module")
def spotted(analyzer, frames):
    return analyzer.spot(frames, OPTIONS)


def test_it_has_the_spotted_event_and_stops_short_of_a_gap(analyzer, frames, spotted):
    event = spotted.events[1].model_copy(update={"unfamiliar": True})
    view = event_view(frames, spotted, event, OPTIONS, analyzer.engine)
    assert (view.events, view.reference_frame) == ([event], event.onset_frame)
    assert view.frame_numbers[0] < SMIRK[0] - 8
    assert SMIRK[2] < view.frame_numbers[-1] < COVERED.start
    assert "unfamiliar_movement" in [warning.code for warning in view.warnings]


def test_it_doubts_a_return_only_if_spotting_saw_none(analyzer, frames, spotted):
    """The excerpt holds the apex, and so by itself sees no return."""
    ended = spotted.events[1]
    unended = ended.model_copy(update={"offset_frame": None, "duration_seconds": None})
    held = frames.copy()
    held[SMIRK[1] :] = frames[SMIRK[1]]
    views = (event_view(held, spotted, e, OPTIONS, analyzer.engine) for e in (ended, unended))
    codes = [[warning.code for warning in view.warnings] for view in views]
    assert ["reference_in_movement" in each for each in codes] == [False, True]


def test_it_reaches_the_frames_that_a_coder_moved_to(analyzer, frames, spotted):
    study = event_study(frames, spotted, spotted.events[1], OPTIONS, analyzer.engine, (5, 50))
    assert study.analysis.clip.frame_numbers[0] == 0


def test_it_shows_the_face_that_the_event_was_found_on(analyzer, frames, spotted):
    """A larger face has come into the picture."""
    larger = frames[0].repeat(4, 0).repeat(4, 1)[::3, ::3][60:460]
    company = np.concatenate([frames, np.broadcast_to(larger, (len(frames), *larger.shape))], 2)
    study = event_study(company, spotted, spotted.events[1], OPTIONS, analyzer.engine)
    assert study.analysis.face.index == 1
    assert study.analysis.face.landmarks[:, 0].max() < frames.shape[2]


def test_a_video_is_decoded_once_for_the_same_view(analyzer, video, spotted, monkeypatch):
    passes, frames_of = [], VideoClip.frames
    monkeypatch.setattr(VideoClip, "frames", lambda clip: passes.append(1) or frames_of(clip))
    held = event_view(video, spotted, spotted.events[1], OPTIONS, analyzer.engine)
    assert len(passes) == 1
    monkeypatch.setattr(excerpt, "_MOST_HELD_PIXELS", 0)
    streamed = event_view(video, spotted, spotted.events[1], OPTIONS, analyzer.engine)
    assert len(passes) > 2
    assert held.pictures == streamed.pictures
    assert held.times_seconds == pytest.approx(streamed.frame_numbers / FPS)


def test_frames_keep_their_numbers_across_a_missing_image(analyzer, frames, spotted, tmp_path):
    missing = SMIRK[0] - 5
    for number in {*range(len(frames))} - {missing}:
        Image.fromarray(frames[number]).save(tmp_path / f"{number}.bmp")
    study = event_study(tmp_path, spotted, spotted.events[1], OPTIONS, analyzer.engine)
    assert {missing - 1, missing, missing + 1} - {*study.analysis.clip.frame_numbers} == {missing}


def test_an_event_that_cannot_be_measured_again_keeps_its_entry(analyzer, frames, spotted):
    stills = strongest_stills(frames[:30], spotted, OPTIONS, analyzer.engine, unreported)
    page = recording_report("cut short", spotted, stills).html()
    assert sorted(map(len, stills)) == [0, 4]
    assert (page.count(b'class="entry"'), page.count(b"It has no pictures")) == (2, 1)
