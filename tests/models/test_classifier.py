import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from microexpr.models.svm.encoding import Encoder
from microexpr.models.svm.fitting import fit_classifier
from microexpr.models.svm.grids import mdmo_grid
from microexpr.models.svm.settings import Encoding, Kernel, SvmSettings
from tests.models.tables import SMALL_GRID, mdmo_of, mdmo_table


def fitted(table, settings=SMALL_GRID[0]):
    return fit_classifier(table.variants["mdmo"], table.targets, table.subject_numbers, settings)


def as_documented(vectors, training, settings):
    size, angle, weight = vectors[:, :36], vectors[:, 36:], settings.magnitude_weight
    match settings.encoding:
        case Encoding.RAW_ANGLES:
            return np.hstack([weight * size, (1 - weight) * angle])
        case Encoding.CARTESIAN | Encoding.SHARPENED:
            if settings.encoding is Encoding.SHARPENED:
                size = 2 * size**2 / np.sqrt((size**4).sum(axis=1, keepdims=True))
            across, up = size * np.cos(angle), size * np.sin(angle)
            return np.hstack([weight * size, (1 - weight) * across, (1 - weight) * up])
        case Encoding.UNSCALED:
            return vectors
        case Encoding.SCALED:
            return (vectors - training.mean(axis=0)) / np.sqrt(training.var(axis=0).sum())
        case Encoding.STANDARDISED:
            return StandardScaler().fit(training).transform(vectors) / np.sqrt(72)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", Kernel)
@pytest.mark.parametrize("encoding", Encoding)
@pytest.mark.parametrize("balanced", [True, False])
def test_decision_values_are_scikit_learns(classes, kernel, encoding, balanced):
    shares = np.arange(1, classes + 1) / sum(range(classes + 1))
    table = mdmo_table(classes=classes, signal=2, shares=shares)
    training, new = table.variants["mdmo"], mdmo_table(seed=1, signal=2).variants["mdmo"]
    settings = SvmSettings(
        encoding=encoding,
        magnitude_weight=0.8 if encoding.is_polar else None,
        kernel=kernel,
        c=2,
        gamma=0.1,
        coef=1,
        degree=3,
        balanced=balanced,
    )
    classifier = fitted(table, settings)
    # LIBSVM stops at a tolerance, so a kernel that differs in its last bit can end 1e-3 away.
    # The kernel is therefore checked first, and then both solvers are given the very same one.
    among_training, to_new = classifier._kernel(training), classifier._kernel(new)
    documented = pairwise_kernels(
        as_documented(new, training, settings),
        as_documented(training, training, settings),
        metric=kernel.value,
        filter_params=True,
        gamma=0.1,
        coef0=1,
        degree=3,
    )
    np.testing.assert_allclose(to_new, documented, atol=1e-9)
    reference = SVC(
        kernel="precomputed",
        C=2,
        class_weight="balanced" if balanced else None,
        decision_function_shape="ovo",
    ).fit(among_training, table.targets)
    expected = reference.decision_function(to_new)
    if classes == 2:  # scikit-learn turns LIBSVM's sign round for two classes only.
        expected = -expected[:, None]

    assert classifier.decision_values(new) == pytest.approx(expected, abs=1e-9)


def test_a_class_that_wins_every_pair_is_the_most_probable():
    classifier = fitted(mdmo_table(signal=1.5))
    new = mdmo_table(signal=1.5, seed=1).variants["mdmo"]
    first, second = np.triu_indices(4, 1)
    winners = np.where(classifier.decision_values(new) > 0, first, second)
    votes = np.eye(4)[winners].sum(axis=1)
    clear = votes.max(axis=1) == 3

    assert clear.sum() > 60
    assert (classifier.probabilities(new).argmax(axis=1) == votes.argmax(axis=1))[clear].all()


@pytest.mark.parametrize("signal", [0.0, 1.3, 6.0])
def test_confidence_matches_accuracy_on_new_subjects(signal):
    classifier = fitted(mdmo_table(signal=signal, subjects=20, clips=300))
    new = mdmo_table(signal=signal, subjects=50, clips=1000, seed=1)
    probabilities = classifier.probabilities(new.variants["mdmo"])
    accuracy = (probabilities.argmax(axis=1) == new.targets).mean()

    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)


def test_a_rare_class_is_recalled_when_classes_are_balanced():
    table = mdmo_table(classes=2, clips=200, signal=1.2, shares=[0.9, 0.1])
    new = mdmo_table(classes=2, clips=400, signal=1.2, seed=1)

    def rare_recall(balanced):
        settings = SvmSettings(encoding="cartesian", magnitude_weight=0.5, c=0.1, balanced=balanced)
        predicted = fitted(table, settings).probabilities(new.variants["mdmo"]).argmax(axis=1)
        return predicted[new.targets == 1].mean()

    assert rare_recall(False) < 0.1
    assert rare_recall(True) > 0.5


def test_cartesian_angles_do_not_jump_at_pi():
    below, above = (np.r_[np.ones(36), np.full(36, angle)] for angle in (-np.pi + 1e-9, np.pi))
    values = fitted(mdmo_table()).decision_values(np.stack([below, above]))

    assert values[0] == pytest.approx(values[1], abs=1e-6)


@pytest.mark.parametrize("settings", [SMALL_GRID[0], SMALL_GRID[-1]])
def test_new_subjects_are_familiar_and_a_new_movement_is_not(settings):
    classifier = fitted(mdmo_table(clips=200, subjects=20), settings)
    chin_drop = mdmo_of(np.where(np.arange(36) >= 28, -1j, 0.01)[None])

    assert classifier.familiar(mdmo_table(clips=200, seed=1).variants["mdmo"]).mean() > 0.95
    assert not classifier.familiar(chin_drop)[0]


def test_a_value_that_was_constant_in_training_is_not_blown_up():
    vectors = np.c_[np.linspace(-1, 1, 30), np.full(30, 0.1)]
    encoder = Encoder.fit(Encoding.STANDARDISED, vectors)

    assert np.abs(encoder.points(np.array([[0.0, 0.2]]))).max() < 1


def test_lambda_belongs_to_mdmo_alone():
    with pytest.raises(ValidationError, match="needs magnitude_weight"):
        SvmSettings(encoding="cartesian")
    with pytest.raises(ValidationError, match="takes no magnitude_weight"):
        SvmSettings(encoding="scaled", magnitude_weight=0.5)


def test_the_default_grid_spans_the_papers_ranges():
    paper = {settings for settings in mdmo_grid() if settings.encoding is Encoding.RAW_ANGLES}

    def span(field):
        values = [getattr(settings, field) for settings in paper]
        return min(values), max(values)

    assert len(paper) >= 200
    assert span("magnitude_weight") == span("coef") == (0, 1)
    assert span("gamma") == (0.01, 1)
    assert span("degree") == (1, 10)


def test_predicting_does_not_import_scikit_learn():
    script = "import sys, microexpr.models.store; sys.exit('sklearn' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
