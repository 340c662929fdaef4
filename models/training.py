"""From labelled feature vectors to a model with an honest score on its card."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

from numpy.typing import ArrayLike

from microexpr.models.card import Card, FeatureSpec
from microexpr.models.evaluation.metric import Metric
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.evaluation.results import NestedScores
from microexpr.models.evaluation.search import search
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import Progress, unreported
from microexpr.models.model import Model
from microexpr.models.options import Search
from microexpr.models.svm.fitting import fit_classifier
from microexpr.models.svm.grids import Grid, named_grid


def train(
    vectors: ArrayLike,
    labels: Sequence[str],
    subjects: Sequence[str],
    *,
    name: str,
    trained_on: str,
    real_clips: bool,
    feature: FeatureSpec | None = None,
    credit: str = "",
    notes: str = "",
    grid: Grid | None = None,
    folds: int | None = None,
    metric: Metric = Metric.UAR,
    progress: Progress = unreported,
) -> Model:
    """Choose settings by held-out subjects, and fit them to all the vectors (N, D).

    The card's score is that of this whole procedure on subjects that it never saw, held out one
    at a time or in `folds` groups. It makes the model `validated` if these are `real_clips`, and
    not simulated ones. The feature is by default MDMO, and the grid that feature's default.
    """
    feature = feature or FeatureSpec()
    if grid is None:
        grid = named_grid(Search.ALL, feature.name)
    table = FeatureTable({feature.name: vectors}, labels, subjects)
    evaluation = evaluate(table, grid, folds=folds, metric=metric, progress=progress)
    settings = search(table, grid, metric=metric, progress=progress).settings
    card = Card(
        name=name,
        trained_on=trained_on,
        credit=credit,
        notes=notes,
        validated=real_clips,
        classes=Counter(sorted(table.labels)),
        subjects=len(set(table.subjects)),
        feature=feature,
        svm=settings,
        score=NestedScores.model_validate(dict(evaluation)),
        library_version=version("microexpr"),
    )
    vectors = table.variants[feature.name]
    return Model(card, fit_classifier(vectors, table.targets, table.subject_numbers, settings))
