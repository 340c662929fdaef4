"""Picking movements out of the candidates, the strongest first."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microexpr.core.events.candidates import Candidate, Contrasts
from microexpr.core.events.evidence import Evidence
from microexpr.core.events.series import runs, smoothed
from microexpr.core.events.timing import Timing, time_movement
from microexpr.core.records import Flags, Floats

THRESHOLD = 3.2  # between the still faces and the 0.5 px movements of the simulated tuning clips
_FRINGE = 0.2
_BEYOND_DOUBT = 25  # z²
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


class _Scope(NamedTuple):
    """Where to search, and against what."""

    rows: slice
    rest: Floats  # where the skin lies when nothing moves
    unrest: Floats  # variance beyond the usual
    is_plateau: bool = False


def find_movements(
    evidence: Evidence, stretches: list[slice], clear: Flags, threshold: float
) -> list[Movement]:
    """The movements in time order or, if none reaches `threshold`, whatever came closest.

    Each lies within one of the `stretches` of rows, and has its apex on a `clear` frame.
    """
    nothing = np.zeros_like(evidence.pooled[0])
    scopes = (_Scope(rows, rest=nothing, unrest=nothing) for rows in stretches)
    found = [each for scope in scopes for each in _search(evidence, scope, clear, threshold)]
    movements = [movement for movement in found if movement.score >= threshold] or found
    return sorted(movements, key=lambda movement: movement.timing.first)


def _search(evidence: Evidence, scope: _Scope, clear: Flags, threshold: float) -> list[Movement]:
    """The movements in the scope or, if there is none, the strongest candidate."""
    contrasts = Contrasts(evidence, scope.rows, scope.rest, scope.unrest)
    free = [scope.rows]
    found: list[Movement] = []
    for seed in contrasts.candidates():
        if seed.score < threshold and found:
            break
        room = next((rows for rows in free if _fits(seed, rows)), None)
        if room is None or (scope.is_plateau and not seed.is_pulse):
            continue
        movement = _movement(evidence, seed, *contrasts.change(seed), room, clear)
        free.remove(room)
        timing = movement.timing
        sides = slice(room.start, timing.first + 1), slice(timing.last, room.stop)
        free += [side for side in sides if side.stop - side.start > 2]
        if any(_is_fringe(movement, of=stronger) for stronger in found):
            continue
        found.append(movement)
        if seed.score >= threshold and not scope.is_plateau:
            found += _on_top_of(movement, evidence, clear, threshold)
    return found


def _fits(seed: Candidate, rows: slice) -> bool:
    """A flank may lean a little on a neighbouring movement's foot."""
    flanks_fit = rows.start - seed.width <= seed.before and seed.after < rows.stop + seed.width
    return bool(flanks_fit and rows.start <= seed.top < rows.stop)


def _is_fringe(movement: Movement, *, of: Movement) -> bool:
    """Whether it is a slight stir that merely runs into, or out of, a far larger movement."""
    own, other = movement.timing, of.timing
    runs_in = not own.has_offset and own.last == other.first
    runs_out = not own.has_onset and own.first == other.last
    return (runs_in or runs_out) and movement.peak < _FRINGE * of.peak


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
    scope = _Scope(plateau, np.median(evidence.pooled[plateau], 0), unrest, is_plateau=True)
    return _search(evidence, scope, clear, threshold)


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
    moving = leading | (surprise >= _BEYOND_DOUBT)
    peak = float(np.linalg.norm(pattern[moving[:, 0]], axis=1).max())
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
