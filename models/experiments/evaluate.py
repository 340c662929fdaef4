"""Scoring a feature on a dataset, or from one dataset to another."""

from pathlib import Path

from pydantic import Field

from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import Feature, MainDirections
from microexpr.models.evaluation.across import evaluate_across, require_comparable
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.evaluation.paper import weight_curve
from microexpr.models.evaluation.results import Evaluation, WeightCurve
from microexpr.models.experiments.learnable import extract_learnable, labels_only
from microexpr.models.experiments.outcome import Outcome
from microexpr.models.extraction.coverage import Coverage
from microexpr.models.extraction.dataset import Extraction, Extractor, read_dataset
from microexpr.models.options import EvaluateOptions
from microexpr.models.svm.grids import named_grid


class DatasetEvaluation(Outcome, Evaluation):
    """An evaluation, with what it was made from."""

    test_data: Coverage | None = Field(default=None, description="The other database, if any.")
    weight_curve: WeightCurve | None = Field(
        default=None, description="For MDMO with `optimistic`: the paper's Figure 6."
    )


def evaluate_dataset(
    folder: Path, options: EvaluateOptions, extractor: Extractor
) -> DatasetEvaluation:
    """Hold out each subject, each video, or the whole of `test_dataset`."""
    if options.test_dataset is not None:
        return _across(folder, options.test_dataset, options, extractor)
    variants, split, progress = options.variants, options.split, extractor.progress
    dataset = read_dataset(folder, options)
    extraction = extract_learnable(dataset, options, variants, extractor, split)
    table = extraction.table(variants)
    evaluation = evaluate(
        table,
        named_grid(options.search, variants[0].name),
        **options.model_dump(include={"split", "folds", "metric", "optimistic"}),
        progress=progress,
    )
    curve = None
    if evaluation.optimistic and isinstance(variants[0], MainDirections):
        choice = evaluation.optimistic.choice
        curve = weight_curve(table, choice, split=split, folds=options.folds, progress=progress)
    return DatasetEvaluation(
        **dict(evaluation),
        weight_curve=curve,
        data=extraction.coverage,
        settings=options.model_dump(mode="json"),
    )


def _across(
    folder: Path, test_folder: Path, options: EvaluateOptions, extractor: Extractor
) -> DatasetEvaluation:
    variants = options.variants
    of_test = options.model_copy(update={"labels": options.test_labels, "fps": options.test_fps})
    dataset, test_dataset = read_dataset(folder, options), read_dataset(test_folder, of_test)
    require_comparable(labels_only(dataset.samples), labels_only(test_dataset.samples))
    training = extract_learnable(dataset, options, variants, extractor)
    test = extractor.extract(test_dataset, of_test, variants)
    _require_apart(training, test, variants[0])
    evaluation = evaluate_across(
        training.table(variants),
        test.table(variants),
        named_grid(options.search, variants[0].name),
        metric=options.metric,
        progress=extractor.progress,
    )
    return DatasetEvaluation(
        **dict(evaluation),
        data=training.coverage,
        test_data=test.coverage,
        settings=options.model_dump(mode="json"),
    )


def _require_apart(training: Extraction, test: Extraction, feature: Feature) -> None:
    """Only the same footage gives the same vector to the last digit."""
    seen = {vector.tobytes() for vector in training.vectors(feature) if vector.any()}
    shared = [sample.name for sample, clip in test.clips if clip.vectors[feature].tobytes() in seen]
    if shared:
        detail = (
            f"{len(shared)} of the test clips, such as {shared[0]}, are also training clips, which "
            "would inflate the score. Remove them from one of the two."
        )
        raise InputError(Code.BAD_DATASET, detail, "test_dataset")
