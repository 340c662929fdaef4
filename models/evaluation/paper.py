"""The experiments of Liu et al.'s section 4, which choose settings on the clips that they score."""

from collections.abc import Sequence

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Integers
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.results import Choice, Optimistic, WeightCurve
from microexpr.models.evaluation.scores import score
from microexpr.models.evaluation.search import cross_validate
from microexpr.models.evaluation.splits import outer_folds
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import Progress, unreported
from microexpr.models.options import Split
from microexpr.models.svm.grids import Grid
from microexpr.models.svm.settings import SvmSettings

PAPER_WEIGHTS = tuple(percent / 100 for percent in range(101))


def paper_protocol(
    table: FeatureTable, grid: Grid, folds: Integers, progress: Progress
) -> Optimistic:
    """Step 20 of Algorithm 1: cross-validate every choice, and report the most accurate."""
    trials = cross_validate(table, grid, folds, "Following the paper's protocol", progress)
    best = trials.best_of_each(Metric.ACCURACY)
    variants = {
        variant: score(table.targets, predicted[index], table.subject_numbers, table.classes)
        for (variant, index), predicted in zip(best.items(), trials.predicted, strict=True)
    }
    choice = trials.best(Metric.ACCURACY)
    return Optimistic(**dict(variants[choice.variant]), choice=choice, variants=variants)


def weight_curve(
    table: FeatureTable,
    choice: Choice,
    *,
    split: Split = Split.SUBJECT,
    folds: int | None = None,
    weights: Sequence[float] = PAPER_WEIGHTS,
    progress: Progress = unreported,
) -> WeightCurve:
    """Figure 6: the scores as λ goes from 0 to 1, with the rest of `choice` fixed."""
    if not choice.settings.encoding.is_polar:
        raise InputError(
            Code.BAD_OPTION,
            f"Only MDMO has a λ to vary, and {choice.variant} is read as a plain vector.",
            "features",
        )
    table.require_learnable()
    grid = [SvmSettings(**dict(choice.settings) | {"magnitude_weight": w}) for w in weights]
    outer = outer_folds(table, split, folds)
    trials = cross_validate(table.only(choice.variant), grid, outer, "Varying λ", progress)
    return WeightCurve(
        choice=choice,
        split=split,
        magnitude_weights=list(weights),
        **{metric.value: trials.figures(metric)[0].tolist() for metric in Metric},
    )
