"""A named classifier that says what it was trained on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Floats
from microexpr.core.results import Emotion
from microexpr.models.card import Card
from microexpr.models.svm.classifier import Classifier


@dataclass(frozen=True, eq=False)
class Model:
    """A card and its classifier, whose classes are numbered in the sorted order of their names."""

    card: Card
    classifier: Classifier

    def classify(self, vector: ArrayLike) -> Emotion:
        """Read one vector of the feature that `card.feature` describes."""
        classes = sorted(self.card.classes)
        probabilities = self.classifier.probabilities(self._row(vector))[0]
        return Emotion(
            label=classes[probabilities.argmax()],
            probabilities=dict(zip(classes, probabilities.tolist(), strict=True)),
            model=self.card.name,
            trained_on=self.card.trained_on,
            validated=self.card.validated,
        )

    def is_familiar(self, vector: ArrayLike) -> bool:
        """False for a movement unlike any trained on, whose probabilities then mean little."""
        return bool(self.classifier.familiar(self._row(vector))[0])

    def renamed(self, name: str) -> Self:
        """The same model under another name."""
        return replace(self, card=self.card.model_copy(update={"name": name}))

    def _row(self, vector: ArrayLike) -> Floats:
        values = np.asarray(vector, np.float64)
        size = self.classifier.vectors.shape[1]
        if values.shape != (size,) or not np.isfinite(values).all():
            raise InputError(
                Code.BAD_MODEL,
                f"The model {self.card.name!r} reads {size} finite values of "
                f"{self.card.feature.name}, but got the shape {values.shape} with "
                f"{np.isfinite(values).sum()} finite.",
                "model",
            )
        return values[None]
