"""A whole recording: its events, its seams, and stopping and resuming."""

from copy import copy

import numpy as np
import pytest
from PIL import Image

from microexpr import InputError
from microexpr.core.limits import Limits
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from microexpr.core.simulation.scene import Course
from microexpr.core.spotting import renewal, segments
from microexpr.core.spotting.following import Follower
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.results import Segment
from microexpr.core.tracking.reference import choose_reference
from microexpr.models.emotions import EmotionReader
from tests.spotting.interview import APEXES, BLINK_FRAMES, FPS, FRAMES, STARTS, apexes


def test_each_movement_is_one_timed_and_ranked_event(spotted):
    events = spotted.events
    assert apexes(spotted) == pytest.approx(APEXES, abs=1)
    assert [event.onset_frame for event in events] == pytest.approx([*STARTS], abs=2)
    assert [event.offset_frame - 10 for event in events] == pytest.approx([*STARTS], abs=2)
    assert {event.kind for event in events} == {"micro"}
    assert [event.emotion.validated for event in events] == [False] * len(events)
    assert events[0].action_units[0].name == "AU12"
    by_score = sorted(events, key=lambda event: -event.score)
    assert [event.rank for event in by_score] == [1, 2, 3, 4, 5, 6, 7]


def test_blinks_are_listed_apart(spotted):
    assert [blink.onset_frame for blink in spotted.blinks] == pytest.approx(BLINK_FRAMES, abs=1)
    assert spotted.unmeasured == spotted.speech == []


def test_every_frame_has_one_row_and_progress_counts_them(run):
    result, (first, _), reports = run
    assert result.clip.frame_numbers.tolist() == [*range(FRAMES)]
    assert result.curves.flow.shape == (FRAMES, 36)
    assert np.isfinite(result.curves.clm).all()
    assert reports == [(0, FRAMES), (first.clip.frames, FRAMES), (FRAMES, FRAMES)]


@pytest.fixture(scope="module")
def pieces_renewed_every_second(analyzer, interview):
    engine, options = analyzer.engine, SpotOptions()
    clip = open_clip(interview, options, Limits())
    with pytest.MonkeyPatch.context() as patch, engine.computing():
        patch.setattr(renewal, "_DUE_SECONDS", 0)
        reference = choose_reference(clip, next(clip.frames()), options, engine.landmarker)
        return list(Follower(reference, FPS, options, engine).pieces(clip.frames()))


def test_a_reference_is_never_taken_in_a_blink(pieces_renewed_every_second):
    references = {piece.reference.frame.number for piece in pieces_renewed_every_second}
    assert len(references) > 10
    assert not references & {start + step for start in BLINK_FRAMES for step in (1, 2, 3, 4)}


@pytest.mark.parametrize("window_seconds", [4, 5, 6, 7.5, 10])
def test_no_event_is_lost_or_doubled_wherever_the_seams_fall(
    pieces_renewed_every_second, monkeypatch, window_seconds
):
    monkeypatch.setattr(segments, "WINDOW_SECONDS", window_seconds)
    found = list(segments.read_segments(pieces_renewed_every_second, SpotOptions(), None))
    assert len(found) > 1
    assert [event.apex_frame for each in found for event in each.events] == pytest.approx(
        APEXES, abs=1
    )
    assert sum(len(each.blinks) for each in found) == len(BLINK_FRAMES)
    assert [number for each in found for number in each.clip.frame_numbers] == [*range(FRAMES)]


def test_spotting_resumes_exactly_from_any_stored_segment(analyzer, film, monkeypatch):
    monkeypatch.setattr(segments, "WINDOW_SECONDS", 6)
    monkeypatch.setattr(renewal, "_DUE_SECONDS", 2)
    smiles = np.concatenate([film(60, ("12", 1.6, Course(20, 24, 30)))] * 5)
    smiles[115:150] = 0  # so that earlier references are recalled
    options = SpotOptions(fps=FPS, curves=True)

    def run(kept):
        made = []
        analyzer.spot(smiles, options, kept=kept, keep=made.append)
        return [segment.model_dump_json() for segment in made]

    undisturbed = run([])
    stored = [*map(Segment.model_validate_json, undisturbed)]
    assert len(stored) > 2
    assert all(segment.bookmark for segment in stored[:-1])
    for count in range(1, len(stored) + 1):
        assert run(stored[:count]) == undisturbed[count:]


def test_an_expression_held_across_segments_is_one_event(film, spot, monkeypatch):
    monkeypatch.setattr(segments, "WINDOW_SECONDS", 6)
    result = spot(film(250, ("12", 4, Course(30, 38, 220, hold_frames=172))))
    (event,) = result.events
    assert result.segments[0].end_frame < 200
    assert event.kind == "macro"
    assert (event.onset_frame, event.offset_frame) == pytest.approx((30, 220), abs=4)


def test_time_scales_hold_at_240_frames_a_second(film, spot):
    (event,) = spot(film(200, ("12", 1.6, Course(60, 90, 132)), fps=240), fps=240).events
    assert event.duration_seconds == pytest.approx(0.3, abs=0.05)


def test_damage_keeps_what_came_before_it(interview, spot, tmp_path):
    cut = tmp_path / "cut.mkv"
    cut.write_bytes(interview.read_bytes()[: interview.stat().st_size // 4])
    result = spot(cut)
    last = result.clip.frame_numbers[-1]
    assert apexes(result) == pytest.approx(APEXES[:2], abs=1)
    assert result.warnings[0].code == "truncated"
    assert f"0 to {last} were read" in result.warnings[0].message


def test_a_change_of_size_ends_the_recording_and_keeps_its_events(film, spot, tmp_path):
    frames = [*film(40, ("12", 2, Course(10, 14, 20))), np.zeros((64, 64), np.uint8)]
    for number, pixels in enumerate(frames):
        Image.fromarray(pixels).save(tmp_path / f"{number}.bmp")
    result = spot(tmp_path)
    assert apexes(result) == pytest.approx([14], abs=1)
    assert "stopped after frame 39" in result.warnings[0].message


def test_what_is_too_long_to_analyse_can_be_spotted(analyzer, interview):
    strict = copy(analyzer)
    strict.engine = copy(analyzer.engine)
    strict.engine.limits = Limits(frames=10)
    options = SpotOptions(end_frame=19)
    with pytest.raises(InputError, match="microexpr spot"):
        strict.analyze(interview, options)
    assert strict.spot(interview, options).clip.frames == 20


def test_a_model_that_needs_other_settings_has_each_event_measured_again(analyzer, interview, spot):
    usual, other = (spot(interview, end_frame=45, alignment=a) for a in (None, "flow_domain"))
    assert other.events[0].emotion.label == usual.events[0].emotion.label == "positive"
    own = EmotionReader(analyzer.store.get("starter"), Options()).read(other.events[0], None)[0]
    assert other.events[0].emotion.probabilities != own.probabilities


def test_a_recording_without_a_face_is_refused(spot):
    with pytest.raises(InputError) as refusal:
        spot(np.full((10, 96, 128), 128, np.uint8))
    assert refusal.value.code == "no_face"
