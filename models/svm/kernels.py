"""Kernels as functions of inner products, which a search computes once for all its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from microexpr.core.records import Floats
from microexpr.models.svm.encoding import Parts
from microexpr.models.svm.settings import Kernel, SvmSettings


@dataclass(frozen=True, eq=False)
class Gram:
    """The inner products (R, C) of two sets of vectors, and each set's squared lengths."""

    products: Floats
    row_squares: Floats
    column_squares: Floats

    @classmethod
    def between(cls, rows: Floats, columns: Floats) -> Self:
        """Of vectors (R, D) and (C, D)."""
        return cls(rows @ columns.T, np.vecdot(rows, rows), np.vecdot(columns, columns))

    @cached_property
    def squared_distances(self) -> Floats:
        """(R, C)."""
        squares = self.row_squares[:, None] + self.column_squares
        return np.maximum(squares - 2 * self.products, 0.0)


def part_grams(rows: Parts, columns: Parts) -> list[Gram]:
    """One Gram matrix for each part."""
    return [Gram.between(*pair) for pair in zip(rows, columns, strict=True)]


def weighted_gram(grams: Sequence[Gram], magnitude_weight: float | None) -> Gram:
    """That of equation 15's (λP, (1 − λ)Θ), from those of P and Θ. A plain vector has one part."""
    if magnitude_weight is None:
        return grams[0]
    magnitudes, directions = grams
    first, second = magnitude_weight**2, (1 - magnitude_weight) ** 2
    return Gram(
        first * magnitudes.products + second * directions.products,
        first * magnitudes.row_squares + second * directions.row_squares,
        first * magnitudes.column_squares + second * directions.column_squares,
    )


def kernel_matrix(gram: Gram, settings: SvmSettings) -> Floats:
    """The kernel's values, (R, C)."""
    match settings.kernel:
        case Kernel.LINEAR:
            return gram.products
        case Kernel.RBF:
            return np.asarray(np.exp(-settings.gamma * gram.squared_distances))
        case Kernel.POLYNOMIAL:
            return _power(settings.gamma * gram.products + settings.coef, settings.degree)


def _power(base: Floats, degree: int) -> Floats:
    # NumPy's ** calls pow() for each value, which can cost more than fitting the SVM.
    if degree == 1:
        return base
    even = _power(base * base, degree // 2)
    return even * base if degree % 2 else even
