import numpy as np
import pytest

from microexpr.core.errors import Code, InputError
from microexpr.models.card import FeatureSpec
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.training import train
from tests.models.tables import CLASSES, SMALL_GRID, mdmo_table


def test_the_card_says_what_was_learned_from_and_how_well(model):
    evaluation = evaluate(mdmo_table(signal=2.5), SMALL_GRID)

    assert model.card.classes == dict.fromkeys(CLASSES, 20)
    assert model.card.subjects == 10
    assert model.card.svm in SMALL_GRID
    assert model.card.score.confusion == evaluation.confusion
    assert not model.card.validated


def test_a_model_reads_new_subjects_and_says_what_it_was_trained_on(model):
    new = mdmo_table(seed=1, clips=12, signal=4)
    emotions = [model.classify(vector) for vector in new.variants["mdmo"]]

    assert [emotion.label for emotion in emotions] == new.labels
    assert all(e.label == max(e.probabilities, key=e.probabilities.get) for e in emotions)
    assert {(e.model, e.trained_on, e.validated) for e in emotions} == {
        ("lab", "random vectors", False)
    }


def test_a_plain_feature_is_scaled_and_keeps_its_measuring_settings():
    rng = np.random.default_rng(0)
    targets = np.arange(36) % 2
    vectors = np.c_[1e-3 * (targets + 0.1 * rng.normal(size=36)), 1e3 * rng.normal(size=(36, 2))]
    feature = FeatureSpec(name="hoof", settings={"bins": 3}, preset="paper")
    model = train(
        vectors,
        np.array(["no", "yes"])[targets],
        np.arange(36) // 6,
        name="plain",
        trained_on="clips",
        real_clips=True,
        feature=feature,
        folds=3,
    )

    assert model.card.svm.encoding == "standardised"
    assert (model.card.score.uar, model.card.score.folds) == (1, 3)
    assert model.card.feature == feature
    assert model.classify([1e-3, 0, 0]).validated


@pytest.mark.parametrize("vector", [np.zeros(71), np.zeros((1, 72)), np.full(72, np.nan)])
def test_a_vector_of_another_feature_is_refused(model, vector):
    with pytest.raises(InputError, match="reads 72 finite values of mdmo") as raised:
        model.classify(vector)
    assert raised.value.code is Code.BAD_MODEL
