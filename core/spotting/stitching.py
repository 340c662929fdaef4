"""Making one measurement of pieces that had different references, with no frame measured twice.

The old reference's view of the new one is known, so subtracting it turns the earlier rows into
what the new reference would have given. A movement that spans the change stays whole.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from microexpr.core.anatomy.layout import squared_distances
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags

_SIGNALS = ("flow", "responses", "lbp", "turn_radians", "shift", "eyes", "shading")
_COLUMNS = ("frame_numbers", "times_seconds", "measured", "poses", *_SIGNALS)


def rows_of(measurement: Measurement, rows: slice) -> Measurement:
    """Those rows alone."""
    return replace(measurement, **{name: getattr(measurement, name)[rows] for name in _COLUMNS})


def nearest_row(measurement: Measurement, frame: int) -> int:
    """That frame's row or, if it wasn't measured, the nearest that was."""
    rows = np.flatnonzero(measurement.measured)
    return int(rows[np.abs(measurement.frame_numbers[rows] - frame).argmin()])


def joined(pieces: Sequence[Measurement], reference_frame: int) -> Measurement:
    """Pieces on one canvas, end to end. If the reference is none of their rows, it is past them."""
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in _COLUMNS
    }
    is_reference = np.append(columns["frame_numbers"] == reference_frame, True)
    return replace(pieces[-1], reference_row=int(is_reference.argmax()), **columns)


def carried(old: Measurement, origin: Measurement, *, is_new: bool) -> Measurement:
    """The old rows on the canvas of a new reference, whose own row is `origin`.

    A reference that is recalled, and not new, follows a gap, across which nothing is compared.
    """
    points = np.arange(len(old.canvas.points))
    nearest = squared_distances(origin.canvas.sites, old.canvas.sites).argmin(1)
    sites = points[old.canvas.site_rows][nearest]
    points = np.concatenate(
        [points[old.canvas.landmark_rows], sites, points[old.canvas.region_rows]]
    )
    columns: dict[str, Any] = {name: getattr(old, name) for name in _COLUMNS}
    columns["flow"] = old.flow[:, points]
    is_origin = old.frame_numbers == origin.frame_numbers[0]
    for row in np.flatnonzero(is_origin & old.measured & is_new):
        for name in _SIGNALS:
            columns[name] = columns[name] + np.nan_to_num(
                getattr(origin, name) - columns[name][row]
            )
        # LBP differences have no direction, so for them this is only a lower bound.
        columns["lbp"] = np.abs(columns["lbp"])
    return replace(origin, **columns)


def without(measurement: Measurement, rows: Flags) -> Measurement:
    """The measurement as if those rows had not been measured."""
    if not rows.any():
        return measurement
    signals: dict[str, Any] = {
        name: np.where(rows, np.nan, getattr(measurement, name).T).T for name in _SIGNALS
    }
    return replace(measurement, measured=measurement.measured & ~rows, **signals)
