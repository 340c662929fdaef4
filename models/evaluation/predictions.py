"""Predictions of held-out clips, by the very classifier that a stored model holds."""

from collections.abc import Sequence

import numpy as np

from microexpr.core.records import Flags
from microexpr.models.evaluation.results import Choice, Prediction
from microexpr.models.evaluation.scores import Scores, score
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.svm.fitting import fit_classifier


def predict(
    training: FeatureTable, kept: Flags, test: FeatureTable, held: Flags, choice: Choice, fold: int
) -> list[Prediction]:
    """Fit to the `kept` clips of one table, and read the `held` clips of the same or another."""
    classifier = fit_classifier(
        training.variants[choice.variant][kept],
        training.targets[kept],
        training.subject_numbers[kept],
        choice.settings,
    )
    vectors = test.variants[choice.variant][held]
    probabilities = classifier.probabilities(vectors)
    return [
        Prediction(
            clip=test.clips[row],
            subject=test.subjects[row],
            label=test.labels[row],
            predicted=training.classes[own.argmax()],
            probabilities=dict(zip(training.classes, own.tolist(), strict=True)),
            familiar=bool(familiar),
            fold=fold,
        )
        for row, own, familiar in zip(
            np.flatnonzero(held), probabilities, classifier.familiar(vectors), strict=True
        )
    ]


def score_predictions(predictions: Sequence[Prediction], classes: Sequence[str]) -> Scores:
    """Score the labels that were served."""
    return score(
        np.array([classes.index(prediction.label) for prediction in predictions]),
        np.array([classes.index(prediction.predicted) for prediction in predictions]),
        np.unique([prediction.subject for prediction in predictions], return_inverse=True)[1],
        classes,
    )
