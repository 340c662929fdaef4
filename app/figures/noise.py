"""Noise as it is drawn. An analysis states no floor for its CLM and LBP curves, so they get one."""

from collections.abc import Sequence

import numpy as np

from microexpr.core.analysis import Study
from microexpr.core.records import Flags, Floats
from microexpr.core.results import Analysis, Event

QUIET_SHARE = 0.95
_FEW_FRAMES = 8
_FLOORS_IN_AXIS, _FLOORS_AT_REST = 2, 8


def telling_frames(study: Study, events: Sequence[Event]) -> Flags:
    """`(T,)`: the measured frames without a blink; those within these events, if there are any."""
    clear = study.measurement.measured & ~study.findings.blinking
    return clear & _within(study, events) if events else clear


def quiet_frames(study: Study, events: Sequence[Event]) -> Flags:
    """`(T,)`: measured, with no blink, and outside both these events and the study's own."""
    quiet = telling_frames(study, []) & ~_within(study, [*events, *study.analysis.events])
    quiet[study.measurement.reference_rows] = False  # It differs from itself by nothing.
    return quiet


def _within(study: Study, events: Sequence[Event]) -> Flags:
    numbers = study.measurement.frame_numbers
    within = np.zeros(len(numbers), bool)
    for event in events:
        within |= (numbers >= event.mdmo.start_frame) & (numbers <= event.mdmo.end_frame)
    return within


def quiet_level(curves: Floats, quiet: Flags) -> Floats:
    """What each of `(T, N)` stays below in most quiet frames; NaN if there are too few."""
    if quiet.sum() < _FEW_FRAMES:
        return np.full(curves.shape[1], np.nan)
    return np.asarray(np.quantile(curves[quiet], QUIET_SHARE, axis=0))


def axis_top_px(motion_px: Floats, analysis: Analysis, events: Sequence[Event]) -> float:
    """Room for all of that motion and for the noise, which without events must look small."""
    least_px = analysis.mdmo.noise_floor_px * (_FLOORS_IN_AXIS if events else _FLOORS_AT_REST)
    return float(np.nanmax(motion_px, initial=least_px))
