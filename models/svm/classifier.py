"""A fitted classifier: arrays, and the NumPy that predicts from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from microexpr.core.records import Flags, Floats
from microexpr.models.svm.encoding import Encoder, Parts
from microexpr.models.svm.kernels import Gram, kernel_matrix, part_grams, weighted_gram
from microexpr.models.svm.machine import Machine
from microexpr.models.svm.settings import SvmSettings


@dataclass(frozen=True, eq=False)
class Classifier:
    """An SVM with its scaling, its calibration and the reach of its training data.

    `vectors` (N, D) are the training vectors. `sharpness` turns margins into probabilities; being
    one positive factor, it never changes which class comes first. A vector is familiar within
    `familiar_distance` of a training vector.
    """

    settings: SvmSettings
    encoder: Encoder
    vectors: Floats
    machine: Machine
    sharpness: float
    familiar_distance: float

    def decision_values(self, vectors: Floats) -> Floats:
        """From (M, D) to LIBSVM's values for each pair of classes, (M, pairs)."""
        return self.machine.decision_values(self._kernel(vectors))

    def probabilities(self, vectors: Floats) -> Floats:
        """From (M, D) to (M, K). With balanced classes, each is taken as equally likely before."""
        logits = self.sharpness * self.machine.margins(self._kernel(vectors))
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def familiar(self, vectors: Floats) -> Flags:
        """Whether each of (M, D) is as near the training data as a new subject's clips are."""
        gram = Gram.between(self.encoder.points(vectors), self._points)
        nearest: Floats = np.sqrt(gram.squared_distances.min(axis=1))
        return nearest <= self.familiar_distance

    @cached_property
    def _points(self) -> Floats:
        return self.encoder.points(self.vectors)

    @cached_property
    def _parts(self) -> Parts:
        return self.encoder.parts(self.vectors)

    def _kernel(self, vectors: Floats) -> Floats:
        grams = part_grams(self.encoder.parts(vectors), self._parts)
        return kernel_matrix(weighted_gram(grams, self.settings.magnitude_weight), self.settings)
