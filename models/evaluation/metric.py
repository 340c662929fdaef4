"""The figures by which recognisers are scored. The command line lists them without NumPy."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from microexpr.core.records import Floats, Integers


class Metric(StrEnum):
    """UAR and UF1 are the unweighted means of the classes' recalls and F1 scores."""

    ACCURACY = "accuracy"
    UAR = "uar"
    UF1 = "uf1"

    def of(self, confusion: Integers) -> Floats:
        """From confusion matrices (..., true, predicted) to (...). Absent classes don't count."""
        hits = confusion.diagonal(axis1=-2, axis2=-1)
        true, predicted = confusion.sum(axis=-1), confusion.sum(axis=-2)
        match self:
            case Metric.ACCURACY:
                return _mean_ratio(hits.sum(axis=-1, keepdims=True), true.sum(-1, keepdims=True))
            case Metric.UAR:
                return _mean_ratio(hits, true)
            case Metric.UF1:
                return _mean_ratio(2 * hits, true + predicted)


def _mean_ratio(counts: Integers, totals: Integers) -> Floats:
    ratios: Floats = (counts / totals.clip(1)).sum(axis=-1) / (totals > 0).sum(axis=-1)
    return ratios
