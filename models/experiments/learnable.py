"""Refusing a dataset that can't be learned from, and as early as that can be known."""

from collections.abc import Sequence

import numpy as np

from microexpr.core.errors import InputError
from microexpr.core.features.catalogue import Feature
from microexpr.models.datasets.records import Dataset, Sample
from microexpr.models.evaluation.splits import outer_folds
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.extraction.dataset import Extraction, Extractor, table_of
from microexpr.models.options import SearchOptions, Split


def labels_only(samples: Sequence[Sample]) -> FeatureTable:
    """A table for the checks that need no vectors."""
    return table_of(samples, {"blank": np.zeros((len(samples), 1))})


def extract_learnable(
    dataset: Dataset,
    options: SearchOptions,
    features: Sequence[Feature],
    extractor: Extractor,
    split: Split = Split.SUBJECT,
) -> Extraction:
    """Check the sheet before any clip is measured, and afterwards the clips that are left."""

    def require(samples: Sequence[Sample], lost: Sequence[str]) -> None:
        table = labels_only(samples)
        try:
            table.require_learnable()
        except InputError as error:
            why = f" Rows that could not be used: {len(lost)}, such as {lost[0]}" if lost else ""
            raise InputError(error.code, error.detail + why, error.field) from None
        outer_folds(table, split, options.folds)

    require(dataset.samples, [f"line {row.line}: {row.reason}" for row in dataset.skipped])
    extraction = extractor.extract(dataset, options, features)
    failures = [f"{each.clip}: {each.reason}" for each in extraction.coverage.failed]
    require([sample for sample, _ in extraction.clips], failures)
    return extraction
