"""Evaluation within one database, with every choice nested inside the training clips."""

from dataclasses import dataclass

import numpy as np

from microexpr.core.records import Flags, Integers
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.paper import paper_protocol
from microexpr.models.evaluation.predictions import predict, score_predictions
from microexpr.models.evaluation.results import Choice, Evaluation, Prediction
from microexpr.models.evaluation.scores import Scores, score
from microexpr.models.evaluation.search import Trials, nested_trials, predict_held_out
from microexpr.models.evaluation.splits import outer_folds
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import Progress, run_steps, unreported
from microexpr.models.options import Split
from microexpr.models.svm.folds import INNER_FOLDS, deal
from microexpr.models.svm.grids import Grid


@dataclass(frozen=True, eq=False)
class _Fold:
    """Clips held out together, and trials whose SVMs never saw them."""

    number: int
    held: Flags
    trials: Trials


def evaluate(
    table: FeatureTable,
    grid: Grid,
    *,
    split: Split = Split.SUBJECT,
    folds: int | None = None,
    metric: Metric = Metric.UAR,
    optimistic: bool = False,
    progress: Progress = unreported,
) -> Evaluation:
    """Hold out each subject or video in turn, and predict it as a stored model would.

    The variant, settings, scaling and calibration all come from the remaining clips; `metric` is
    what their search maximises. `folds` holds out subjects in that many groups, and six or more
    leave five inner folds. `optimistic` adds the MDMO paper's protocol beside the nested scores.
    """
    table.require_learnable()
    outer = outer_folds(table, split, folds)
    blocks = deal(table.subject_numbers if split is Split.VIDEO else outer, INNER_FOLDS + 1)
    trials = nested_trials(table, grid, blocks, progress)
    held_out = [
        _Fold(number, held, trials[blocks[held][0]])
        for number, held in enumerate(outer == np.unique(outer)[:, None])
    ]

    def serve(fold: _Fold) -> tuple[Choice, list[Prediction]]:
        choice = fold.trials.best(metric, among=~fold.held)
        return choice, predict(table, ~fold.held, table, fold.held, choice, fold.number)

    served = run_steps("Predicting the held-out clips", serve, held_out, progress)
    by_fold = [iter(predictions) for _, predictions in served]
    predictions = [next(by_fold[number]) for number in outer]
    scores = score_predictions(predictions, table.classes)
    return Evaluation(
        **dict(scores),
        split=split,
        folds=len(held_out),
        chosen_by=metric,
        settings_searched=len(grid),
        choices=[choice for choice, _ in served],
        predictions=predictions,
        variants=_score_variants(table, held_out, metric, progress)
        if len(table.variants) > 1
        else dict.fromkeys(table.variants, scores),
        optimistic=paper_protocol(table, grid, outer, progress) if optimistic else None,
    )


def _score_variants(
    table: FeatureTable, held_out: list[_Fold], metric: Metric, progress: Progress
) -> dict[str, Scores]:
    """What each variant would have scored alone, from the trials already run."""

    def predict_each(fold: _Fold) -> Integers:
        best = fold.trials.best_of_each(metric, among=~fold.held)
        return np.vstack(
            [
                predict_held_out(table, variant, [fold.trials.grid[index]], fold.held)
                for variant, index in best.items()
            ]
        )

    predicted = np.zeros((len(table.variants), len(table.clips)), np.int64)
    parts = run_steps("Scoring each variant", predict_each, held_out, progress)
    for fold, part in zip(held_out, parts, strict=True):
        predicted[:, fold.held] = part
    return {
        variant: score(table.targets, own, table.subject_numbers, table.classes)
        for variant, own in zip(table.variants, predicted, strict=True)
    }
