"""A model is given what it was trained on, and `features` returns the same."""

from types import SimpleNamespace

import numpy as np
import pytest

from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import CATALOGUE, FlowGrid, HoofRois, LbpTop, MainDirections
from microexpr.core.options import Options
from microexpr.models.card import FeatureSpec
from microexpr.models.extraction.cache import FeatureCache
from microexpr.models.extraction.clip import measure_clip
from microexpr.models.recognition import analyze
from microexpr.models.store import ModelStore
from microexpr.models.windows import Windows

EVERY_KIND = [kind() for kind in CATALOGUE.values()]


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path)


def served(clip, options, spec, engine, store):
    """The analysis, and the vectors that a model with this `spec` was given."""
    given, card = [], store.get("starter").card.model_copy(update={"feature": spec})
    model = SimpleNamespace(card=card, classify=given.append, is_familiar=lambda _: True)
    return analyze(clip, options, engine=engine, store={"starter": model}), given


@pytest.mark.parametrize(
    ("feature", "preset"),
    [
        (MainDirections(), "default"),
        (HoofRois(bins=5, frames=20), "paper"),
        (LbpTop(radius=1), "default"),
        (FlowGrid(), "default"),
    ],
    ids=str,
)
def test_an_event_is_measured_as_a_coded_clip_is(dataset, engine, store, feature, preset):
    clip = dataset / "positive1.mp4"
    spec = FeatureSpec(
        name=feature.name, settings=feature.model_dump(), preset=preset, measured_alone=True
    )
    analysis, (given,) = served(clip, Options(), spec, engine, store)

    event = analysis.event
    coded = Options(start_frame=event.onset_frame, end_frame=event.offset_frame, preset=preset)
    trained = measure_clip(clip, coded, [feature], engine, FeatureCache(store.folder))
    assert event.onset_frame > 0
    np.testing.assert_allclose(given, trained.vectors[feature], atol=1e-4)


def test_the_starter_reads_the_events_own_mdmo(dataset, engine, store):
    spec = store.get("starter").card.feature
    analysis, (given,) = served(dataset / "positive1.mp4", Options(), spec, engine, store)
    assert given is analysis.event.mdmo.vector


def test_a_clip_with_no_coded_frames_is_trained_on_its_event(dataset, engine, store):
    clip = dataset / "surprise1.mp4"
    analysis = analyze(clip, Options(features="flow_grid"), engine=engine, store=store)
    trained = measure_clip(clip, Options(), [FlowGrid()], engine, FeatureCache(store.folder))
    np.testing.assert_array_equal(trained.vectors[FlowGrid()], analysis.event.features["flow_grid"])


def test_a_callers_landmarks_are_carried_from_the_reference_to_the_onset(film, engine):
    scene = film(head_px=0, frames=25, onset_frame=11, apex_frame=16, offset_frame=21)
    still = np.stack(list(scene.frames()))
    drifting = np.stack([np.roll(frame, 2 * min(n, 6), 1) for n, frame in enumerate(still)])
    options = Options(fps=60, landmarks=scene.landmarks_px.tolist())

    def grid(frames):
        windows = Windows(frames, options, engine)
        return windows.vector(FlowGrid(), windows.analysis.event)

    assert np.corrcoef(grid(still), grid(drifting))[0, 1] > 0.97


def test_an_event_is_never_measured_on_another_face(film, engine):
    own = np.stack(list(film(actions="1+2").frames()))
    larger = np.stack([next(film(interocular_px=96).frames())] * len(own))
    larger[0] = 128  # It arrives after the reference frame, and is then face 0.
    windows = Windows(np.concatenate([own, larger], 2), Options(fps=60), engine)
    grid = windows.vector(FlowGrid(), windows.analysis.event).reshape(8, 8, 2)
    assert windows.analysis.event.onset_frame > 0
    assert grid[:3, :, 1].min() < -0.9


def test_the_grid_and_hoof_see_brows_rise(dataset, engine):
    windows = Windows(dataset / "surprise1.mp4", Options(), engine)
    event = windows.analysis.event
    grid = windows.vector(FlowGrid(), event).reshape(8, 8, 2)

    assert grid[:3, :, 1].min() < -0.9
    assert np.abs(grid[5:]).max() < 0.3
    assert windows.vector(HoofRois(bins=4), event).reshape(36, 4)[[1, 4], -1].min() > 0.8


def test_mdmo_is_insensitive_to_the_frame_count(dataset, engine):
    windows = Windows(dataset / "positive1.mp4", Options(), engine)
    original, same, more = (windows.vector(MainDirections(frames=n), None) for n in (None, 17, 70))
    np.testing.assert_allclose(same[:36], original[:36], atol=0.02)
    np.testing.assert_allclose(more[:36], original[:36], atol=0.1)


def test_two_identical_frames_give_finite_features_and_no_flow(film, engine):
    windows = Windows(np.stack([next(film().frames())] * 2), Options(fps=60), engine)
    vectors = {feature.name: windows.vector(feature, None) for feature in EVERY_KIND}
    assert vectors.pop("lbp_top").sum() == pytest.approx(36 * 3)
    assert not np.concatenate(list(vectors.values())).any()


def test_a_model_of_an_unknown_feature_is_refused(dataset, engine, store):
    with pytest.raises(InputError, match="can't measure: 'hog' is no feature") as raised:
        served(dataset / "positive1.mp4", Options(), FeatureSpec(name="hog"), engine, store)
    assert raised.value.code is Code.BAD_MODEL
