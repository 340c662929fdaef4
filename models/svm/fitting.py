"""Fitting a classifier with given settings: the SVM, its calibration and its reach."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from microexpr.core.records import Floats, Integers
from microexpr.models.svm.classifier import Classifier
from microexpr.models.svm.encoding import Encoder
from microexpr.models.svm.folds import INNER_FOLDS, deal
from microexpr.models.svm.kernels import Gram, kernel_matrix, part_grams, weighted_gram
from microexpr.models.svm.settings import SvmSettings
from microexpr.models.svm.solver import held_out_margins, solve

# The share of a new subject's clips, of the kinds trained on, that should pass as familiar.
FAMILIAR_SHARE = 0.99
_LOG_SHARPNESS_RANGE = (-7.0, 7.0)


def fit_classifier(
    vectors: Floats, targets: Integers, subjects: Integers, settings: SvmSettings
) -> Classifier:
    """Fit to vectors (N, D) of two or more subjects. `targets` hold each of 0 to K − 1."""
    encoder = Encoder.fit(settings.encoding, vectors)
    parts = encoder.parts(vectors)
    gram = weighted_gram(part_grams(parts, parts), settings.magnitude_weight)
    kernel = kernel_matrix(gram, settings)
    machine = solve(kernel, targets, settings)

    margins = np.empty((len(targets), machine.classes))
    folds = deal(subjects, INNER_FOLDS)
    for fold in np.unique(folds):
        held, kept = folds == fold, folds != fold
        margins[held] = held_out_margins(
            kernel[np.ix_(kept, kept)],
            kernel[np.ix_(held, kept)],
            targets[kept],
            machine.classes,
            settings,
        )
    return Classifier(
        settings,
        encoder,
        vectors,
        machine,
        sharpness=_sharpness(margins, targets, settings.balanced),
        familiar_distance=_familiar_distance(encoder.points(vectors), subjects),
    )


def _sharpness(margins: Floats, targets: Integers, balanced: bool) -> float:
    """Temperature scaling: the factor whose softmax best predicts the held-out classes."""
    clips, classes = margins.shape
    known = np.isfinite(margins)
    usable = known[np.arange(clips), targets]
    weights = usable / np.bincount(targets)[targets] if balanced else usable
    # As in Platt's method, a finite sample never justifies certainty.
    truth = (clips * np.eye(classes)[targets] + 1) / (clips + classes)

    def loss(log_sharpness: float) -> float:
        logs = log_softmax(np.exp(log_sharpness) * margins, axis=1)
        return -float(weights @ (truth * np.where(known, logs, 0.0)).sum(axis=1))

    if not (usable & (known.sum(axis=1) > 1)).any():
        return 1.0
    return float(np.exp(minimize_scalar(loss, bounds=_LOG_SHARPNESS_RANGE, method="bounded").x))


def _familiar_distance(points: Floats, subjects: Integers) -> float:
    """How far nearly every training clip is, at most, from its nearest of another subject."""
    squares = Gram.between(points, points).squared_distances
    nearest = np.where(subjects[:, None] == subjects, np.inf, squares).min(axis=1)
    return float(np.sqrt(np.quantile(nearest, FAMILIAR_SHARE)))
