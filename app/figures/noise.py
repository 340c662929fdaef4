"""Noise floors for the CLM and LBP curves, of which an analysis states none."""

from collections.abc import Sequence

import numpy as np

from microexpr.core.analysis import Study
from microexpr.core.records import Flags, Floats
from microexpr.core.results import Event

QUIET_SHARE = 0.95
_FEW_FRAMES = 8


def quiet_frames(study: Study, events: Sequence[Event]) -> Flags:
    """`(T,)`: measured, with no blink, and outside both these events and the study's own."""
    measurement = study.measurement
    quiet = measurement.measured & ~study.findings.blinking
    quiet[measurement.reference_rows] = False  # It differs from itself by nothing.
    numbers = measurement.frame_numbers
    for event in (*events, *study.analysis.events):
        quiet &= (numbers < event.mdmo.start_frame) | (numbers > event.mdmo.end_frame)
    return quiet


def quiet_level(curves: Floats, quiet: Flags) -> Floats:
    """What each of `(T, N)` stays below in most quiet frames; NaN if there are too few."""
    if quiet.sum() < _FEW_FRAMES:
        return np.full(curves.shape[1], np.nan)
    return np.asarray(np.quantile(curves[quiet], QUIET_SHARE, axis=0))
