"""Onset, apex and offset, read from one curve of a movement's size."""

from typing import NamedTuple

import numpy as np

from microexpr.core.events.candidates import Candidate
from microexpr.core.events.series import smoothed
from microexpr.core.records import Flags, Floats

_FOOT_POWERS = (1.0, 1.4, 1.8)  # a straight flank, up to a raised cosine's lower half
_PEAK_POWERS = (1.0, 1.8)
_NEAR_THE_TOP = 0.93
_UNFINISHED = 0.3  # a flank that is cut off this far above the baseline has no foot in view


class Timing(NamedTuple):
    """A movement's rows. Where `has_onset` or `has_offset` is false, it is only cut off there."""

    first: int
    apex: int
    last: int
    has_onset: bool
    has_offset: bool
    smoothing_frames: float  # a blur that suits a movement this fast

    @property
    def rows(self) -> slice:
        return slice(self.first, self.last + 1)


class _Flank(NamedTuple):
    length: int  # rows from the half-way point to the foot
    base: float
    is_cut: bool


def peak_row(curve: Floats, rows: slice, allowed: Flags) -> int:
    """The highest of the `allowed` rows, or of all if none is."""
    values = np.where(allowed[rows], curve[rows], -np.inf) if allowed[rows].any() else curve[rows]
    return int(rows.start + values.argmax())


def time_movement(curve: Floats, seed: Candidate, free: slice, clear: Flags) -> Timing:
    """Time the movement that `seed` found in `curve`, on which its size is 1.

    It lies within the `free` rows, and its apex on a `clear` one.
    """
    smooth = curve.copy()
    smooth[free] = smoothed(curve[free], seed.width / 3)
    floor = float(smooth[seed.top]) - 1
    top = peak_row(smooth, _above(smooth, floor + 0.5, seed.top, free), clear)
    height = float(smooth[top]) - floor
    body = _above(smooth, floor + 0.5 * height, top, free)
    crown = np.flatnonzero(smooth[body] > floor + 0.8 * height)
    if not len(crown):
        crown = np.array([top - body.start])
    # From half way to 80% is about a quarter of a flank.
    climb, descent = int(crown[0]) + 1, body.stop - body.start - int(crown[-1])
    rise = _flank(curve[free.start : body.start + 1][::-1], climb, floor, height)
    fall = _flank(curve[body.stop - 1 : free.stop], descent, floor, height)
    first, last = body.start - rise.length, body.stop - 1 + fall.length

    lowest = min(rise.base, fall.base)
    has_onset, has_offset = (
        not flank.is_cut or flank.base - lowest < _UNFINISHED * (smooth[top] - lowest)
        for flank in (rise, fall)
    )
    sigma = min(rise.length, fall.length) / 4 if has_onset and has_offset else seed.width / 3
    smooth[free] = smoothed(curve[free], sigma)
    allowed = clear
    if has_onset and has_offset and last > first:
        baseline = np.interp(np.arange(len(curve)), [first, last], [rise.base, fall.base])
        smooth -= baseline
        allowed = clear & (smooth >= _NEAR_THE_TOP * smooth[body].max())
        smooth[body] = _fit_of_a_peak((curve - baseline)[body], smooth[body])
    apex = peak_row(smooth, body, allowed if allowed[body].any() else clear)
    return Timing(first, apex, last, bool(has_onset), bool(has_offset), sigma)


def _fit_of_a_peak(crest: Floats, smooth: Floats) -> Floats:
    """How well a peak at each row, with a steepness of its own on either side, fits the crest.

    The blurred curve's own peak leans towards the slower flank. It serves if the crest is too
    short to fit, or too long to be one peak.
    """
    if not 6 <= len(crest) <= 400:
        return smooth
    rows = np.linspace(0, 1, len(crest))
    sides = np.stack([rows[:, None] - rows, rows - rows[:, None]], -1).clip(0)
    design = sides ** np.array(_PEAK_POWERS)[:, None, None, None]
    design -= design.mean(2, keepdims=True)
    shared = crest @ design
    sizes = np.linalg.solve(design.mT @ design + 1e-9 * np.eye(2), shared[..., None])[..., 0]
    return np.asarray(np.where((sizes <= 0).all(-1), (sizes * shared).sum(-1), 0).max(0))


def _above(curve: Floats, level: float, row: int, free: slice) -> slice:
    """The stretch around `row` in which the curve stays above `level`."""
    below = np.flatnonzero(curve[free] <= level) + free.start
    start = below[below < row].max(initial=free.start - 1) + 1
    return slice(int(start), int(below[below > row].min(initial=free.stop)))


def _flank(outwards: Floats, steepness_frames: int, floor: float, height: float) -> _Flank:
    """Fit a foot and a level baseline to the samples that run outwards from half way up."""
    if len(outwards) < 2:
        return _Flank(0, float(outwards[0]), is_cut=True)
    low = np.flatnonzero(outwards < floor + 0.25 * height)
    reach = max(steepness_frames, int(low[0]) if len(low) else 0)
    samples = outwards[: 5 * reach + 2].astype(float)
    # Stop short of the next movement.
    rebound = np.flatnonzero(samples - np.minimum.accumulate(samples) > 0.4 * height)
    samples = samples[: max(2, rebound[0])] if len(rebound) else samples
    rows = np.arange(len(samples))
    feet = np.unique(np.linspace(1, len(samples) - 1, 100).round())
    ramps = np.maximum(1 - rows / feet[:, None], 0) ** np.array(_FOOT_POWERS)[:, None, None]
    centred = ramps - ramps.mean(-1, keepdims=True)
    match = centred @ samples / np.linalg.norm(centred, axis=-1)
    best = np.unravel_index(match.argmax(), match.shape)
    size = match[best] / np.linalg.norm(centred[best])
    foot = int(feet[best[1]])
    base = float(samples.mean() - size * ramps[best].mean())
    is_cut = foot >= len(outwards) - 1 - reach // 2
    return _Flank(len(outwards) - 1 if is_cut else foot, base, is_cut)
