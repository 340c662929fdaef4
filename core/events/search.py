"""Picking movements out of the candidates, the strongest first."""

from dataclasses import dataclass

import numpy as np

from microexpr.core.events.candidates import Candidate, Contrasts
from microexpr.core.events.evidence import Evidence
from microexpr.core.events.series import runs, smoothed
from microexpr.core.events.timing import Timing, time_movement
from microexpr.core.records import Flags, Floats

THRESHOLD = 5.0  # between the still faces and the 1 px movements of the simulated tuning clips
_BRIDGED_SECONDS = 0.05  # a longer gap in the measured frames ends a movement
_PLATEAU_SECONDS = 0.5  # a movement that is held this long is searched for others on top of it


@dataclass(frozen=True, eq=False)
class Movement:
    """Something the skin did. Lengths are in face units."""

    score: float
    timing: Timing
    curve: Floats  # (T,): its size over the whole clip, at the skin that moves most
    pattern: Floats  # (sites, 2): the change from its baseline to its apex
    variance: Floats  # (sites, 2): of that change
    peak: float


def find_movements(
    evidence: Evidence, measured: Flags, clear: Flags, threshold: float
) -> list[Movement]:
    """The movements in time order or, if none reaches `threshold`, whatever came closest.

    Apexes lie on `clear` frames.
    """
    usable = measured.copy()
    for gap in runs(~measured):
        is_inside = gap.start > 0 and gap.stop < len(measured)
        usable[gap] = is_inside and gap.stop - gap.start <= max(1, _BRIDGED_SECONDS * evidence.fps)
    nothing = np.zeros_like(evidence.pooled[0])
    found: list[Movement] = []
    for rows in runs(usable):
        if rows.stop - rows.start >= 2:
            found += _search(evidence, rows, clear, threshold, rest=nothing, unrest=nothing)
    movements = [movement for movement in found if movement.score >= threshold] or found
    return sorted(movements, key=lambda movement: movement.timing.first)


def _search(
    evidence: Evidence, rows: slice, clear: Flags, threshold: float, rest: Floats, unrest: Floats
) -> list[Movement]:
    """The movements in these rows or, if there is none, the strongest candidate."""
    contrasts = Contrasts(evidence, rows, rest, unrest)
    free = [rows]
    found: list[Movement] = []
    for seed in contrasts.candidates():
        if seed.score < threshold and found:
            break
        slack = seed.width
        room = [r for r in free if r.start - slack <= seed.before and seed.after < r.stop + slack]
        room = [r for r in room if r.start <= seed.top < r.stop]
        if not room or (unrest.any() and not seed.is_pulse):
            continue
        movement = _movement(evidence, seed, *contrasts.change(seed), room[0], clear)
        found.append(movement)
        free.remove(room[0])
        timing = movement.timing
        sides = slice(room[0].start, timing.first + 1), slice(timing.last, room[0].stop)
        free += [side for side in sides if side.stop - side.start > 2]
        if seed.score >= threshold and not unrest.any():
            found += _on_top_of(movement, evidence, clear, threshold)
    return found


def _on_top_of(
    held: Movement, evidence: Evidence, clear: Flags, threshold: float
) -> list[Movement]:
    """Pulses during a held expression, whose own skin is never quite still."""
    high = np.zeros(len(clear), bool)
    rows = held.timing.rows
    high[rows] = held.curve[rows] > held.curve[held.timing.apex] - 0.3 * held.peak
    plateau = max(runs(high), key=lambda run: run.stop - run.start, default=slice(0, 0))
    if plateau.stop - plateau.start < max(3, _PLATEAU_SECONDS * evidence.fps):
        return []
    unrest = (0.1 * np.linalg.norm(held.pattern, axis=1, keepdims=True) + 0.01 * held.peak) ** 2
    return _search(
        evidence, plateau, clear, threshold, np.median(evidence.pooled[plateau], 0), unrest
    )


def _movement(
    evidence: Evidence, seed: Candidate, change: Floats, variance: Floats, room: slice, clear: Flags
) -> Movement:
    """Follow the skin that the seed moves, with a filter matched to its change."""
    surprise = (change**2 / variance).sum(1, keepdims=True)
    leading = surprise >= 0.25 * surprise.max()
    matched = leading * change / variance
    matched /= max((matched * change).sum(), 1e-12)
    curve = np.tensordot(evidence.pooled, matched.astype(np.float32), 2)
    timing = time_movement(curve, seed, room, clear)

    smooth = smoothed(curve[timing.rows], timing.smoothing_frames / 2)
    course = smooth - smooth.mean()
    height = smooth[timing.apex - timing.first] - smooth.min()
    scale = height / max(course @ course, 1e-12)
    pattern = scale * np.tensordot(course, evidence.flow[timing.rows], 1)
    peak = float(np.linalg.norm(pattern[leading[:, 0]], axis=1).max())
    return Movement(seed.score, timing, curve * peak / max(height, 1e-12), pattern, variance, peak)


def intensity_curve(movements: list[Movement], count: int) -> Floats:
    """`(count,)`: in each frame, the size of the nearest movement's own curve."""
    intensity, nearest = np.zeros(count), np.full(count, np.inf)
    rows = np.arange(count)
    for movement in sorted(movements, key=lambda each: -each.score):
        distance = np.maximum(movement.timing.first - rows, rows - movement.timing.last).clip(0)
        intensity = np.where(distance < nearest, np.abs(movement.curve), intensity)
        nearest = np.minimum(nearest, distance)
    return intensity
