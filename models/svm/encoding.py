"""From feature vectors to the parts that a kernel compares."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from microexpr.core.records import Floats
from microexpr.models.svm.settings import Encoding

Parts = tuple[Floats, ...]


@dataclass(frozen=True, eq=False)
class Encoder:
    """An encoding, with the `centre` and `spread`, each (D,), that it took from training data."""

    encoding: Encoding
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, encoding: Encoding, vectors: Floats) -> Self:
        """Learn the scaling, if the encoding has one, from training vectors (N, D)."""
        size = vectors.shape[1]
        if encoding not in (Encoding.SCALED, Encoding.STANDARDISED):
            return cls(encoding, np.zeros(size), np.ones(size))
        centre = vectors.mean(axis=0, keepdims=True)
        variance = vectors.var(axis=0, mean=centre)
        # Rounding leaves a constant column a trace of variance, which must not be blown up.
        varies = np.ptp(vectors, axis=0) > 0
        if encoding is Encoding.STANDARDISED:
            squares = np.where(varies, variance, variance.max()) * varies.sum()
        else:
            squares = np.full(size, variance[varies].sum())
        return cls(encoding, centre[0], np.sqrt(np.where(squares > 0, squares, 1.0)))

    def parts(self, vectors: Floats) -> Parts:
        """MDMO's magnitudes and directions, which λ weighs, or any other vector in one part."""
        if not self.encoding.is_polar:
            return (self.points(vectors),)
        magnitudes, angles = self._polar(vectors)
        return magnitudes, angles if self.encoding is Encoding.RAW_ANGLES else self.points(vectors)

    def points(self, vectors: Floats) -> Floats:
        """Coordinates in which like movements lie close together, whatever the kernel."""
        if not self.encoding.is_polar:
            centred = vectors - self.centre
            centred /= self.spread
            return centred
        magnitudes, angles = self._polar(vectors)
        return np.hstack([magnitudes * np.cos(angles), magnitudes * np.sin(angles)])

    def _polar(self, vectors: Floats) -> tuple[Floats, Floats]:
        magnitudes, angles = np.hsplit(vectors, 2)
        if self.encoding is Encoding.SHARPENED:
            squares = magnitudes**2
            magnitudes = 2 * squares / np.linalg.norm(squares, axis=1, keepdims=True).clip(1e-12)
        return magnitudes, angles
