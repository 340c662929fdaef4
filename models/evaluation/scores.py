"""Accuracy, UAR and UF1, pooled over held-out predictions."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from microexpr.core.records import Integers, Record
from microexpr.models.evaluation.metric import Metric

RESAMPLES = 2000


class Metrics(Record):
    """The three figures by which the field compares recognisers, each from 0 to 1."""

    accuracy: float = Field(description="The share of clips labelled correctly.")
    uar: float = Field(description="Unweighted average recall: the mean of the classes' recalls.")
    uf1: float = Field(description="Unweighted F1: the mean of the classes' F1 scores.")


class Baseline(Metrics):
    """What is scored by giving every clip the commonest label."""

    label: str = Field(description="That label.")


class Scores(Metrics):
    """How held-out predictions compare with the labels."""

    intervals: dict[Metric, tuple[float, float]] = Field(
        description="Each figure's 95% interval, from resampling subjects."
    )
    majority: Baseline
    classes: list[str] = Field(description="The order of the confusion matrix.")
    confusion: list[list[int]] = Field(
        description="Counts of clips: a row for each true class, a column for each predicted."
    )


def confusion_matrices(targets: Integers, predicted: Integers, classes: int) -> Integers:
    """From true classes (N,) and sets of predicted ones (..., N) to (..., true, predicted)."""
    one_hot = np.eye(classes, dtype=np.int64)
    return one_hot[targets].T @ one_hot[predicted]


def score(
    targets: Integers, predicted: Integers, subjects: Integers, classes: Sequence[str]
) -> Scores:
    """Score predicted class numbers (N,) against the true ones."""
    by_subject = np.stack(
        [
            confusion_matrices(targets[own], predicted[own], len(classes))
            for own in subjects == np.unique(subjects)[:, None]
        ]
    )
    confusion = by_subject.sum(axis=0)
    commonest = int(np.bincount(targets).argmax())
    majority = confusion_matrices(targets, np.full_like(targets, commonest), len(classes))
    return Scores(
        **_metrics(confusion),
        intervals=_intervals(by_subject),
        majority=Baseline(**_metrics(majority), label=classes[commonest]),
        classes=list(classes),
        confusion=confusion.tolist(),
    )


def _metrics(confusion: Integers) -> dict[str, float]:
    return {metric.value: float(metric.of(confusion)) for metric in Metric}


def _intervals(by_subject: Integers) -> dict[Metric, tuple[float, float]]:
    # Subjects are drawn whole: one person's clips are alike, and drawing clips would hide that.
    subjects = len(by_subject)
    draws = np.random.default_rng(0).multinomial(subjects, [1 / subjects] * subjects, RESAMPLES)
    resampled = np.tensordot(draws, by_subject, axes=1)
    ends = {metric: np.quantile(metric.of(resampled), [0.025, 0.975]) for metric in Metric}
    return {metric: (float(low), float(high)) for metric, (low, high) in ends.items()}
