import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from microexpr.core.errors import Code, InputError
from microexpr.models.evaluation.across import evaluate_across
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.evaluation.paper import weight_curve
from microexpr.models.evaluation.results import Choice
from microexpr.models.evaluation.scores import score
from microexpr.models.evaluation.search import nested_trials, predict_held_out, search
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import unreported
from microexpr.models.options import Split
from microexpr.models.svm.fitting import fit_classifier
from microexpr.models.svm.folds import deal
from microexpr.models.svm.grids import make_grid, mdmo_grid, paper_grid
from microexpr.models.svm.settings import Encoding, Kernel
from tests.models.tables import CLASSES, SMALL_GRID, mdmo_table, relabelled

PLAIN_GRID = make_grid(Encoding.STANDARDISED, Kernel.LINEAR, cs=[1, 10])


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize(("true_classes", "predicted_classes"), [(4, 4), (4, 2), (3, 4)])
def test_metrics_agree_with_scikit_learns(true_classes, predicted_classes):
    rng = np.random.default_rng(0)
    true, predicted = rng.integers(true_classes, size=90), rng.integers(predicted_classes, size=90)
    scores = score(true, predicted, np.arange(90) % 9, CLASSES)

    assert scores.accuracy == pytest.approx(metrics.accuracy_score(true, predicted))
    assert scores.uar == pytest.approx(metrics.balanced_accuracy_score(true, predicted))
    assert scores.uf1 == pytest.approx(metrics.f1_score(true, predicted, average="macro"))
    assert scores.confusion == metrics.confusion_matrix(true, predicted).tolist()
    assert scores.majority.accuracy == np.bincount(true).max() / 90
    assert scores.majority.uar == pytest.approx(1 / true_classes)


def test_intervals_resample_subjects_and_not_clips():
    true = np.arange(200) % 2
    predicted = np.where(np.arange(200) < 100, true, 1 - true)
    few = score(true, predicted, np.arange(200) // 50, "ab").intervals["accuracy"]
    many = score(true, predicted, np.arange(200), "ab").intervals["accuracy"]

    assert few == (0, 1)
    assert many == pytest.approx((0.43, 0.57), abs=0.01)


def test_the_search_chooses_what_grid_search_chooses():
    table = mdmo_table(signal=1.8)
    cs, gammas = [0.3, 3], [0.3, 0.03, 0.003]
    reference = GridSearchCV(
        SVC(class_weight="balanced", break_ties=True),
        {"C": cs, "gamma": gammas},
        scoring="balanced_accuracy",
        cv=PredefinedSplit(deal(table.subject_numbers, 5)),
    ).fit(table.variants["mdmo"], table.targets)
    chosen = search(table, make_grid(Encoding.UNSCALED, Kernel.RBF, cs=cs, gammas=gammas)).settings

    assert {"C": chosen.c, "gamma": chosen.gamma} == reference.best_params_


@pytest.mark.parametrize("encoding", [Encoding.UNSCALED, Encoding.SCALED, Encoding.STANDARDISED])
def test_a_search_of_long_vectors_predicts_as_a_fitted_classifier_does(encoding):
    table = mdmo_table(clips=60, signal=1.5)
    vectors, held = table.variants["mdmo"], table.subject_numbers % 3 == 1
    grid = make_grid(encoding, Kernel.POLYNOMIAL, gammas=[0.1, 1], coefs=[1], degrees=[1, 3])
    training = vectors[~held], table.targets[~held], table.subject_numbers[~held]
    expected = [fit_classifier(*training, s).probabilities(vectors[held]).argmax(1) for s in grid]

    assert table.compacted["mdmo"].shape[1] < vectors.shape[1]
    np.testing.assert_array_equal(predict_held_out(table, "mdmo", grid, held), expected)


@pytest.mark.parametrize(("split", "folds"), [(Split.SUBJECT, 10), (Split.VIDEO, 40)])
def test_distinct_movements_are_recognised_and_each_clip_is_reported(split, folds):
    table = mdmo_table(clips=40)
    evaluation = evaluate(table, SMALL_GRID, split=split)
    report = json.loads(evaluation.model_dump_json())

    assert report["accuracy"] == report["uar"] == report["uf1"] == 1
    assert evaluation.folds == len(evaluation.choices) == folds
    assert [(p.clip, p.subject, p.label) for p in evaluation.predictions] == list(
        zip(table.clips, table.subjects, table.labels, strict=True)
    )
    assert evaluation.optimistic is None


def test_shuffled_labels_score_chance_when_nested_and_more_by_the_papers_protocol():
    table = mdmo_table(subjects=6, clips=48)
    shuffles = [np.random.default_rng(seed).permutation(table.labels) for seed in range(8)]
    grid = mdmo_grid()[::7]
    results = [evaluate(relabelled(table, labels), grid, optimistic=True) for labels in shuffles]
    nested = np.mean([result.uar for result in results])

    assert nested == pytest.approx(0.25, abs=0.06)
    assert np.mean([result.optimistic.uar for result in results]) > nested + 0.05


def test_labels_that_depend_only_on_the_subject_are_not_learned_unless_videos_are_held_out():
    def subjects_as_classes(seed):
        table = mdmo_table(subjects=16, clips=64, signal=0, quirk=3, seed=seed)
        return relabelled(table, [CLASSES[number % 4] for number in table.subject_numbers])

    assert np.mean([evaluate(subjects_as_classes(s), SMALL_GRID).uar for s in range(6)]) <= 0.27
    assert evaluate(subjects_as_classes(0), SMALL_GRID, split=Split.VIDEO).uar > 0.9


@pytest.mark.parametrize("folds", [None, 6])
def test_a_held_out_subject_has_no_say_in_how_it_is_read(folds):
    table = mdmo_table(signal=1.5)
    grid = SMALL_GRID + PLAIN_GRID
    vectors, labels = table.variants["mdmo"].copy(), list(table.labels)
    vectors[1:8] *= 50
    labels[:8] = ["surprise"] * 8
    before = evaluate(table, grid, folds=folds)
    after = evaluate(FeatureTable({"mdmo": vectors}, labels, table.subjects), grid, folds=folds)
    first, same = before.predictions[0], after.predictions[0]

    assert set(table.subjects[:8]) == {first.subject}
    assert after.choices[same.fold] == before.choices[first.fold]
    assert same.probabilities == pytest.approx(first.probabilities, abs=1e-12)


def test_a_blocks_trials_learn_nothing_from_that_block():
    table = mdmo_table(subjects=12, clips=72, signal=1.5)
    blocks = deal(table.subject_numbers, 6)
    vectors = np.where(blocks[:, None] == 2, 7.0, table.variants["mdmo"])
    changed = FeatureTable({"mdmo": vectors}, table.labels, table.subjects)
    before, after = (nested_trials(t, PLAIN_GRID, blocks, unreported) for t in (table, changed))

    def unchanged(block):
        return (before[block].predicted == after[block].predicted)[..., blocks != 2].all()

    assert [unchanged(block) for block in range(6)] == [block == 2 for block in range(6)]


def test_variants_are_chosen_inside_the_nesting_and_each_is_scored_as_if_alone():
    clear, noise = mdmo_table(), mdmo_table(signal=0, seed=1)
    variants = {"noise": noise.variants["mdmo"][:, :9], "clear": clear.variants["mdmo"][:, :36]}
    table = FeatureTable(variants, clear.labels, clear.subjects)
    evaluation = evaluate(table, PLAIN_GRID, optimistic=True)

    assert {choice.variant for choice in evaluation.choices} == {"clear"}
    assert evaluation.optimistic.choice.variant == "clear"
    assert evaluation.optimistic.variants["noise"].uar < 0.5
    for name in variants:
        alone = evaluate(table.only(name), PLAIN_GRID)
        assert evaluation.variants[name].confusion == alone.confusion


def test_the_lambda_curve_and_the_papers_protocol_follow_equation_15():
    table = mdmo_table(classes=2, signal=1.5, clips=40)
    choice = Choice(variant="mdmo", settings=paper_grid()[0])
    weights = [0, 0.9, 1]
    curve = weight_curve(table, choice, weights=weights)
    svm = SVC(kernel="poly", gamma=0.3, coef0=1, degree=2, class_weight="balanced")
    predicted = [
        cross_val_predict(
            svm,
            table.variants["mdmo"] * np.repeat([weight, 1 - weight], 36),
            table.targets,
            cv=PredefinedSplit(table.subject_numbers),
        )
        for weight in weights
    ]
    grid = [choice.settings.model_copy(update={"magnitude_weight": w}) for w in weights]

    assert curve.accuracy == [np.mean(own == table.targets) for own in predicted]
    assert evaluate(table, grid, optimistic=True).optimistic.accuracy == max(curve.accuracy)


def test_another_database_is_scored_even_if_it_lacks_a_class():
    test = mdmo_table(classes=3, subjects=2, clips=12, seed=1)
    evaluation = evaluate_across(mdmo_table(), test, SMALL_GRID)

    assert (evaluation.uar, evaluation.split) == (1, Split.DATABASE)
    assert np.diagonal(evaluation.confusion).tolist() == [4, 4, 4, 0]


def test_databases_must_share_their_classes_and_features():
    table = mdmo_table()
    with pytest.raises(InputError, match="lacks: surprise"):
        evaluate_across(mdmo_table(classes=3), table, SMALL_GRID)
    shorter = FeatureTable({"mdmo": table.variants["mdmo"][:, :8]}, table.labels, table.subjects)
    with pytest.raises(InputError, match=r"72.*8"):
        evaluate_across(table, shorter, SMALL_GRID)


def test_the_smallest_dataset_and_a_rare_class_can_be_evaluated():
    assert evaluate(mdmo_table(subjects=3, clips=6, classes=2), SMALL_GRID).uar == 1
    table = mdmo_table(subjects=18, clips=36, classes=2)
    one_block = deal(table.subject_numbers, 6) == 0
    rare = relabelled(table, np.where(one_block, "rare", "common"))

    assert np.sum(evaluate(rare, SMALL_GRID).confusion, axis=1).tolist() == [30, 6]
    with pytest.raises(InputError, match="'rare' is held out at once"):
        evaluate(rare, SMALL_GRID, folds=6)


@pytest.mark.parametrize(
    ("labels", "subjects", "message"),
    [
        ("ababab", "111111", r"only 1 subject \(1\). At least 3"),
        ("aaaaaa", "112233", "label 'a'. At least 2 classes"),
        ("abaaaa", "112233", "at least 3 subjects, but 'b' has 1 subject"),
        ("ababab", "11223", "6 labels arrived with 5 subjects"),
        ("abab", "1122", r"shape \(6, 72\)"),
    ],
)
def test_a_dataset_that_cannot_be_scored_says_what_is_needed(labels, subjects, message):
    with pytest.raises(InputError, match=message) as raised:
        evaluate(FeatureTable({"mdmo": np.ones((6, 72))}, labels, subjects), SMALL_GRID)
    assert raised.value.code is Code.BAD_DATASET


def test_an_unmeasured_vector_is_named():
    with pytest.raises(InputError, match="clip second"):
        FeatureTable({"mdmo": [[0.0], [np.nan]]}, "ab", "12", ["first", "second"])


def test_progress_counts_each_stage_to_its_end_and_can_stop_the_work():
    calls = []
    evaluate(mdmo_table(), SMALL_GRID, progress=lambda *call: calls.append(call[1:]))
    assert calls == [(done, total) for total in (15, 10) for done in range(total + 1)]

    def cancel(stage, done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluate(mdmo_table(), SMALL_GRID, progress=cancel)
