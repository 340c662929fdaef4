"""Evaluation across databases: learn from one, and test on another."""

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.predictions import predict, score_predictions
from microexpr.models.evaluation.results import Choice, Evaluation
from microexpr.models.evaluation.search import cross_validate
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import Progress, unreported
from microexpr.models.options import Split
from microexpr.models.svm.folds import INNER_FOLDS, deal
from microexpr.models.svm.grids import Grid


def evaluate_across(
    training: FeatureTable,
    test: FeatureTable,
    grid: Grid,
    *,
    metric: Metric = Metric.UAR,
    progress: Progress = unreported,
) -> Evaluation:
    """Choose and fit on `training` alone, and score on `test`, which may lack some classes."""
    training.require_learnable()
    require_comparable(training, test)
    folds = deal(training.subject_numbers, INNER_FOLDS)
    trials = cross_validate(training, grid, folds, "Choosing settings", progress)
    kept, held = np.ones(len(training.clips), np.bool_), np.ones(len(test.clips), np.bool_)
    predictions = {
        name: predict(training, kept, test, held, Choice(variant=name, settings=grid[index]), 0)
        for name, index in trials.best_of_each(metric).items()
    }
    variants = {name: score_predictions(own, training.classes) for name, own in predictions.items()}
    choice = trials.best(metric)
    return Evaluation(
        **dict(variants[choice.variant]),
        split=Split.DATABASE,
        folds=1,
        chosen_by=metric,
        settings_searched=len(grid),
        choices=[choice],
        predictions=predictions[choice.variant],
        variants=variants,
        optimistic=None,
    )


def require_comparable(training: FeatureTable, test: FeatureTable) -> None:
    """Raise an `InputError` unless what is learned from `training` can be scored on `test`."""
    if unknown := sorted(set(test.classes) - set(training.classes)):
        raise InputError(
            Code.BAD_DATASET,
            f"The test database has classes that the training one lacks: {', '.join(unknown)}. "
            f"Training has {', '.join(training.classes)}. Map both to the same classes.",
        )
    trained, tested = (
        {name: vectors.shape[1] for name, vectors in table.variants.items()}
        for table in (training, test)
    )
    if trained != tested:
        raise InputError(
            Code.BAD_DATASET,
            f"The training features and their sizes are {trained}, but the test's are {tested}. "
            "Measure both databases with the same settings.",
        )
