"""Cutting the curves at seams, and joining them again."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from microexpr.core.findings import Findings
from microexpr.core.records import Floats
from microexpr.core.results import Curves
from microexpr.core.spotting.results import Segment


def curve_rows(findings: Findings, rows: slice) -> Curves:
    """Those rows of every curve."""
    curves = findings.features.curves(findings.intensity, with_xy=False)
    return _combined([curves], lambda only: only[0][rows].copy())


def whole_curves(segments: Sequence[Segment]) -> Curves | None:
    """The segments' curves end to end, with null rows for those that have none."""
    known = next((segment.curves for segment in segments if segment.curves), None)
    if known is None:
        return None

    def blank(count: int) -> Curves:
        return _combined([known], lambda only: np.full((count, *only[0].shape[1:]), np.nan))

    parts = [segment.curves or blank(segment.clip.frames) for segment in segments]
    return _combined(parts, np.concatenate)


def _combined(parts: Sequence[Curves], combine: Callable[[list[Floats]], Floats]) -> Curves:
    def merged(values: list[Any]) -> Any:
        if isinstance(values[0], dict):
            return {name: merged([value[name] for value in values]) for name in values[0]}
        return None if values[0] is None else combine(values)

    return Curves(**merged([dict(part) for part in parts]))
