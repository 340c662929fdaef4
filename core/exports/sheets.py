"""Tidy CSV: a row for each event, or a row for each frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from microexpr.core.errors import Code, InputError
from microexpr.core.exports.columns import Result, curve_arrays, event_columns, is_validated
from microexpr.core.tables import Cell, csv_bytes

_REGIONS = range(1, 37)


def events_csv(result: Result, source: Path) -> bytes:
    """Each event's fields, and then its MDMO."""
    columns = event_columns(result)
    mdmo = [f"mdmo_{part}_{region}" for part in ("magnitude", "angle") for region in _REGIONS]
    rows = (
        [str(source), *cells, *event.mdmo.vector.round(6).tolist()]
        for event, *cells in zip(result.events, *columns.values(), strict=True)
    )
    return csv_bytes(["source", *columns, *mdmo], rows)


def curves_csv(result: Result, source: Path) -> bytes:
    """Regions count from 1 and landmarks from 0, as everywhere."""
    if result.curves is None:
        detail = "curves: this result has none. Spot with `curves` set to export them."
        raise InputError(Code.BAD_OPTION, detail, "curves")
    arrays, clip = curve_arrays(result.curves), result.clip
    numbers = {1: [""], 36: [f"_{n}" for n in _REGIONS], 66: [f"_{n}" for n in range(66)]}
    headings = [name + n for name, array in arrays.items() for n in numbers[array[0].size]]
    values = np.column_stack([clip.times_seconds, *arrays.values()]).round(9)
    validated = is_validated(result)
    rows: Iterator[list[Cell]] = (
        [str(source), int(frame), *row.tolist(), validated]
        for frame, row in zip(clip.frame_numbers, values, strict=True)
    )
    return csv_bytes(["source", "frame", "time_seconds", *headings, "validated"], rows)
