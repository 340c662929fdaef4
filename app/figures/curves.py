"""A few curves at a time above their noise floor, out of all that one figure holds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from plotly.graph_objects import Figure

from microexpr.app.figures.theme import MUTED
from microexpr.core.records import Floats, Integers

_NO_FLOOR: dict[str, object] = {"y": [None], "name": "noise unknown", "mode": "none"}


class Series(NamedTuple):
    """Named curves `(T, N)`, and the noise floor `(N,)` of each, which is NaN if unknown."""

    names: Sequence[str]
    curves: Floats
    floors: Floats
    axis: str = "Motion (px)"
    unit: str = " px"


def add_curves(
    figure: Figure, numbers: Integers, series: Series, choices: Mapping[str, Sequence[int]]
) -> dict[str, list[int]]:
    """Add each curve that some choice names, and for each choice the highest of its floors.

    Returns the traces that make up each choice.
    """
    columns = sorted({column for chosen in choices.values() for column in chosen})
    traces: list[dict[str, object]] = [
        {
            "x": numbers,
            "y": series.curves[:, column].astype(np.float32),
            "name": series.names[column],
            "mode": "lines",
            "line": {"width": 1.8},
            "hovertemplate": f"{series.names[column]}: %{{y:.3~r}}{series.unit}<extra></extra>",
        }
        for column in columns
    ]
    shown = {name: [*map(columns.index, chosen)] for name, chosen in choices.items()}
    for name, chosen in choices.items():
        floor = np.fmax.reduce(series.floors[[*chosen]])
        shown[name].append(len(traces))
        traces.append(_floor(numbers, floor, series.unit) if np.isfinite(floor) else _NO_FLOOR)
    figure.add_traces(traces).update_layout(hovermode="x unified")
    return shown


def _floor(numbers: Integers, level: float, unit: str) -> dict[str, object]:
    return {
        "x": [numbers[0] - 0.5, numbers[-1] + 0.5],
        "y": [level, level],
        "name": f"noise {np.format_float_positional(level, 2, fractional=False, trim='-')}{unit}",
        "mode": "lines",
        "line": {"color": MUTED, "width": 0.8, "dash": "solid"},
        "fill": "tozeroy",
        "fillcolor": "rgba(86, 97, 112, 0.2)",
        "hoverinfo": "skip",
    }
