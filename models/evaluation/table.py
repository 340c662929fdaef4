"""Labelled feature vectors in memory: what every search and evaluation reads."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Floats

# One to test on, one to choose settings on, and one to learn from.
MIN_SUBJECTS = 3


class FeatureTable:
    """One row a clip, for each variant of a feature (such as HOOF with 4 to 10 bins).

    `classes` are the sorted labels. `targets` and `subject_numbers` number each clip's class and
    subject from 0. Clips that are given no names are named by their row.
    """

    def __init__(
        self,
        variants: Mapping[str, ArrayLike],
        labels: Sequence[str],
        subjects: Sequence[str],
        clips: Sequence[str] | None = None,
    ) -> None:
        self.labels = [str(label) for label in labels]
        self.subjects = [str(subject) for subject in subjects]
        self.clips = [str(clip) for clip in (range(len(labels)) if clips is None else clips)]
        if not self.labels or not variants:
            raise _bad("There are no feature vectors to learn from.")
        if not len(self.labels) == len(self.subjects) == len(self.clips):
            raise _bad(
                f"{len(self.labels)} labels arrived with {len(self.subjects)} subjects and "
                f"{len(self.clips)} clips; give one of each for every clip."
            )
        self.variants = {name: self._checked(name, rows) for name, rows in variants.items()}
        self.classes = sorted(set(self.labels))
        self.targets = np.searchsorted(self.classes, self.labels)
        self.subject_numbers = np.unique(self.subjects, return_inverse=True)[1]

    @cached_property
    def compacted(self) -> dict[str, Floats]:
        """Each variant turned so that it needs at most N values. Inner products are kept."""
        return self.variants | {
            name: np.asarray(np.linalg.qr(vectors.T, mode="r")).T
            for name, vectors in self.variants.items()
            if vectors.shape[1] > len(vectors)
        }

    def only(self, variant: str) -> Self:
        """The same clips with one variant."""
        return type(self)({variant: self.variants[variant]}, self.labels, self.subjects, self.clips)

    def require_learnable(self) -> None:
        """Raise an `InputError` that says what is needed, if subjects can't be held out."""
        subjects = sorted(set(self.subjects))
        if len(subjects) < MIN_SUBJECTS:
            raise _bad(
                f"The clips come from only {_subjects(len(subjects))} ({', '.join(subjects)}). "
                f"At least {MIN_SUBJECTS} are needed: one to test on, one to choose settings on "
                "and one to learn from."
            )
        if len(self.classes) < 2:
            raise _bad(
                f"Every clip has the label {self.classes[0]!r}. At least 2 classes are needed; "
                "check the label column and the class mapping."
            )
        scarce = [
            f"{label!r} has {_subjects(count)}"
            for target, label in enumerate(self.classes)
            if (count := len(set(self.subject_numbers[self.targets == target]))) < MIN_SUBJECTS
        ]
        if scarce:
            raise _bad(
                f"Each class needs clips from at least {MIN_SUBJECTS} subjects, but "
                f"{' and '.join(scarce)}. Add subjects, or use a class mapping to merge such a "
                "class into another or to leave it out."
            )

    def _checked(self, name: str, rows: ArrayLike) -> Floats:
        vectors = np.asarray(rows, np.float64)
        if vectors.ndim != 2 or len(vectors) != len(self.clips) or vectors.size == 0:
            raise _bad(
                f"The {name} vectors have the shape {vectors.shape}; "
                f"give one row for each of the {len(self.clips)} clips."
            )
        unmeasured = np.flatnonzero(~np.isfinite(vectors).all(axis=1))
        if len(unmeasured):
            raise _bad(
                f"{len(unmeasured)} of the {name} vectors hold NaN or infinity, the first being "
                f"that of clip {self.clips[unmeasured[0]]}. Leave those clips out."
            )
        return vectors


def _subjects(count: int) -> str:
    return "1 subject" if count == 1 else f"{count} subjects"


def _bad(detail: str) -> InputError:
    return InputError(Code.BAD_DATASET, detail)
