"""Which clips are held out together."""

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Integers
from microexpr.models.evaluation.table import MIN_SUBJECTS, FeatureTable
from microexpr.models.options import Split
from microexpr.models.svm.folds import deal


def outer_folds(table: FeatureTable, split: Split, folds: int | None = None) -> Integers:
    """Each clip's fold (N,), from 0. `folds` holds out subjects in that many groups, not singly."""
    if split is Split.DATABASE:
        raise InputError(
            Code.BAD_OPTION, "Scoring across databases needs a second one to test on.", "split"
        )
    if folds is None:
        return table.subject_numbers if split is Split.SUBJECT else np.arange(len(table.clips))
    if split is Split.VIDEO or folds < MIN_SUBJECTS:
        raise InputError(
            Code.BAD_OPTION,
            f"{folds} folds by {split} were asked for; give {MIN_SUBJECTS} or more, by subject.",
            "folds",
        )
    dealt = deal(table.subject_numbers, folds)
    for target, label in enumerate(table.classes):
        if len(set(dealt[table.targets == target])) == 1:
            raise InputError(
                Code.BAD_OPTION,
                f"With {folds} folds, every subject of the class {label!r} is held out at once, "
                "which leaves none to learn it from. Use more folds, or hold out subjects singly.",
                "folds",
            )
    return dealt
