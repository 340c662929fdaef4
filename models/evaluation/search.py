"""Choosing a variant of the feature and the SVM's settings, by subjects held out of training."""

from dataclasses import dataclass
from itertools import combinations, groupby, product

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Flags, Floats, Integers
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.results import Choice
from microexpr.models.evaluation.scores import confusion_matrices
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import Progress, run_steps, unreported
from microexpr.models.svm.encoding import Encoder
from microexpr.models.svm.folds import INNER_FOLDS, deal
from microexpr.models.svm.grids import Grid
from microexpr.models.svm.kernels import kernel_matrix, part_grams, weighted_gram
from microexpr.models.svm.solver import held_out_margins


@dataclass(frozen=True, eq=False)
class Trials:
    """Each clip's held-out prediction under every choice: (variants, settings, N)."""

    table: FeatureTable
    grid: Grid
    predicted: Integers

    def figures(self, metric: Metric, among: Flags | None = None) -> Floats:
        """(variants, settings): each choice's score on all the clips, or `among` some."""
        rows = slice(None) if among is None else among
        targets, classes = self.table.targets[rows], len(self.table.classes)
        return np.stack(
            [metric.of(confusion_matrices(targets, v[:, rows], classes)) for v in self.predicted]
        )

    def best(self, metric: Metric, among: Flags | None = None) -> Choice:
        """The choice that scores highest, and the earliest of equals."""
        variant, setting = divmod(int(self.figures(metric, among).argmax()), len(self.grid))
        return Choice(variant=list(self.table.variants)[variant], settings=self.grid[setting])

    def best_of_each(self, metric: Metric, among: Flags | None = None) -> dict[str, int]:
        """For each variant, the index in the grid of its best settings."""
        indices = self.figures(metric, among).argmax(axis=1).tolist()
        return dict(zip(self.table.variants, indices, strict=True))


def search(
    table: FeatureTable,
    grid: Grid,
    *,
    metric: Metric = Metric.UAR,
    progress: Progress = unreported,
) -> Choice:
    """The best choice over five folds of subjects."""
    folds = deal(table.subject_numbers, INNER_FOLDS)
    return cross_validate(table, grid, folds, "Choosing settings", progress).best(metric)


def cross_validate(
    table: FeatureTable, grid: Grid, folds: Integers, stage: str, progress: Progress
) -> Trials:
    """Predict each fold from the others, under every choice."""
    held_out = [folds == fold for fold in np.unique(folds)]
    predicted = _blank(table, grid)
    for held, part in zip(held_out, _try(table, grid, held_out, stage, progress), strict=True):
        predicted[..., held] = part
    return Trials(table, grid, predicted)


def nested_trials(
    table: FeatureTable, grid: Grid, blocks: Integers, progress: Progress
) -> list[Trials]:
    """For each block of subjects, trials whose SVMs learned from no clip of that block.

    An outer fold inside a block chooses by that block's trials, leaving its own clips out of the
    score. The other blocks are its inner folds, and the rest of its own block joins one of them.
    An SVM trained without two blocks serves both, so six blocks take 15 fits a setting, where
    five fresh inner folds for each of 26 subjects would take 130.
    """
    count = int(blocks.max()) + 1
    pairs = list(combinations(range(count), 2))
    held_out = [np.isin(blocks, pair) for pair in pairs]
    parts = _try(table, grid, held_out, "Searching within the training subjects", progress)
    predicted = [_blank(table, grid) for _ in range(count)]
    for pair, held, part in zip(pairs, held_out, parts, strict=True):
        for block in pair:
            predicted[block][..., held] = part
    return [Trials(table, grid, own) for own in predicted]


def predict_held_out(table: FeatureTable, variant: str, grid: Grid, held: Flags) -> Integers:
    """(settings, M): the classes of the `held` clips, with scaling and SVM fitted to the rest."""
    targets = table.targets[~held]
    # With the training clips first, each kernel matrix splits in two without a copy.
    order, size = np.argsort(held, kind="stable"), len(targets)
    predicted = []
    for encoding, same_encoding in groupby(grid, lambda settings: settings.encoding):
        vectors = (table.compacted if encoding.is_isotropic else table.variants)[variant][order]
        parts = Encoder.fit(encoding, vectors[:size]).parts(vectors)
        grams = part_grams(parts, tuple(part[:size] for part in parts))
        for weight, same_weight in groupby(same_encoding, lambda s: s.magnitude_weight):
            gram = weighted_gram(grams, weight)
            for settings in same_weight:
                kernel = kernel_matrix(gram, settings)
                margins = held_out_margins(
                    kernel[:size], kernel[size:], targets, len(table.classes), settings
                )
                predicted.append(margins.argmax(axis=1))
    return np.array(predicted, np.int16)


def _try(
    table: FeatureTable, grid: Grid, held_out: list[Flags], stage: str, progress: Progress
) -> list[Integers]:
    """For each set of held-out clips, their predictions (variants, settings, M)."""
    _require_fit(table, grid)
    parts = run_steps(
        stage,
        lambda step: predict_held_out(table, step[1], grid, step[0]),
        product(held_out, table.variants),
        progress,
    )
    variants = len(table.variants)
    return [np.stack(parts[start : start + variants]) for start in range(0, len(parts), variants)]


def _require_fit(table: FeatureTable, grid: Grid) -> None:
    if not grid:
        raise InputError(Code.BAD_OPTION, "The grid has no settings to choose from.", "grid")
    for name, vectors in table.variants.items():
        if vectors.shape[1] % 2 and any(settings.encoding.is_polar for settings in grid):
            raise InputError(
                Code.BAD_OPTION,
                f"The grid is for magnitudes and their angles, but {name} has an odd number of "
                f"values, {vectors.shape[1]}. Use a grid for plain vectors.",
                "grid",
            )


def _blank(table: FeatureTable, grid: Grid) -> Integers:
    return np.zeros((len(table.variants), len(grid), len(table.clips)), np.int16)
