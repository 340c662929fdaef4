"""Onset, apex and offset, read from one curve of a movement's size."""

from typing import NamedTuple

import numpy as np

from microexpr.core.events.candidates import Candidate
from microexpr.core.events.series import smoothed
from microexpr.core.records import Flags, Floats

_FOOT_POWERS = (1.0, 1.4, 1.8)  # a straight flank, up to a raised cosine's lower half
_PEAK_POWERS = (1.0, 1.8)
_NEAR_THE_TOP = 0.93
# A flank that is cut off above the baseline has no foot in view, unless drift could explain the
# gap: so many times the noise, within these shares of the movement's height.
_DRIFT, _UNFINISHED = 2.5, (0.12, 0.3)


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
    smooth[free] = smoothed(curve[free], seed.width / 4.5)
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
    drift = np.clip(_DRIFT / max(seed.score, 1), *_UNFINISHED) * (smooth[top] - lowest)
    has_onset, has_offset = (not end.is_cut or end.base - lowest < drift for end in (rise, fall))
    if has_onset and has_offset and last > first:
        sigma = min(rise.length, fall.length) / 4
        baseline = np.interp(np.arange(len(curve)), [first, last], [rise.base, fall.base])
        apex = _fitted_apex(curve - baseline, sigma, body, clear)
    else:
        sigma, apex = seed.width / 4.5, peak_row(smooth, body, clear)
    return Timing(first, apex, last, bool(has_onset), bool(has_offset), sigma)


def _fitted_apex(curve: Floats, sigma_frames: float, body: slice, clear: Flags) -> int:
    """Of the rows near the top of a whole pulse, the one at which a peak fits best."""
    smooth = smoothed(curve, sigma_frames)
    near_the_top = clear & (smooth >= _NEAR_THE_TOP * smooth[body].max())
    fits = np.zeros(len(curve))
    fits[body] = _fit_of_a_peak(curve[body], smooth[body])
    return peak_row(fits, body, near_the_top if near_the_top[body].any() else clear)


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
