"""Every stretch of a clip, at every time scale, scored as a possible movement."""

from typing import NamedTuple

import numpy as np

from microexpr.core.events.evidence import Evidence, score
from microexpr.core.records import Flags, Floats, Integers

_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.045, 2.0  # from a flank to the centre
_SCALE_STEP = 1.35
_STEP_DISCOUNT = 0.55  # a step can't be told from drift by its shape, so it needs more evidence
_VALLEY_DISCOUNT = 0.5  # the lull between two movements must lose to both of them
_AT_ONCE = 128  # stretches; it bounds the memory for long clips


class Candidate(NamedTuple):
    """The skin at row `top` against the skin at the rows `before` and `after`.

    A pulse rises and returns, and is immune to steady drift. In a step, `top` is one of the ends.
    """

    score: float
    before: int
    top: int
    after: int
    width: int  # how many frames are averaged at each of the three

    @property
    def is_pulse(self) -> bool:
        return self.before < self.top < self.after


class Contrasts:
    """Compares averages over a few frames, within one unbroken run of rows.

    `rest` is where the skin lies when nothing moves, and `unrest` any variance beyond the usual.
    """

    def __init__(self, evidence: Evidence, rows: slice, rest: Floats, unrest: Floats) -> None:
        self._evidence, self._rows, self._rest, self._unrest = evidence, rows, rest, unrest
        self._sums = [
            np.cumsum(np.concatenate([0 * series[:1], series[rows]]), 0)
            for series in (evidence.pooled, evidence.context)
        ]

    def candidates(self) -> list[Candidate]:
        """All of them, the strongest first."""
        first, last, fps = self._rows.start, self._rows.stop - 1, self._evidence.fps
        longest = max(1, min(_LONGEST_SECONDS * fps, 0.7 * (last - first)))
        shortest = max(1, min(_SHORTEST_SECONDS * fps, longest / 2))
        count = 1 + int(np.ceil(np.log(longest / shortest) / np.log(_SCALE_STEP)))
        found = []
        for reach in np.unique(np.geomspace(shortest, longest, count).round().astype(int)).tolist():
            width = max(1, round(reach / 2))
            centres = np.arange(first + reach // 2, last - reach // 2 + 1, width)
            for start in range(0, len(centres), _AT_ONCE):
                middle = np.tile(centres[start : start + _AT_ONCE], 2)  # as pulses, then as steps
                before, after = np.maximum(middle - reach, first), np.minimum(middle + reach, last)
                top = np.where(np.arange(len(middle)) < len(middle) // 2, middle, after)
                sizes, outwards = self._compare(before, top, after, width)[2:]
                is_pulse = (before < top) & (top < after)
                pulse = np.where(outwards, 1, _VALLEY_DISCOUNT)
                scores = sizes * np.where(is_pulse, pulse, _STEP_DISCOUNT)
                # A step's top is whichever end lies further from rest.
                top = np.where(is_pulse | outwards, top, before + after - top)
                columns = (each.tolist() for each in (scores, before, top, after))
                found += [Candidate._make((*row, width)) for row in zip(*columns, strict=True)]
        return sorted(found, reverse=True)

    def change(self, candidate: Candidate) -> tuple[Floats, Floats]:
        """The candidate's change of each site `(sites, 2)`, and its variance."""
        before, top, after = np.array([[candidate.before], [candidate.top], [candidate.after]])
        change, variance, *_ = self._compare(before, top, after, candidate.width)
        return change[0], variance[0]

    def _means(self, rows: Integers, width: int) -> list[Floats]:
        count = self._rows.stop - self._rows.start
        low = rows - self._rows.start - width // 2
        low, high = np.maximum(low, 0), np.minimum(low + width, count)
        frames = (high - low).astype(np.float32)
        return [((sums[high] - sums[low]).T / frames).T for sums in self._sums]

    def _compare(
        self, before: Integers, top: Integers, after: Integers, width: int
    ) -> tuple[Floats, Floats, Floats, Flags]:
        """The changes, their variances and sizes, and whether each leads away from rest."""
        (first, first_context), (skin, context), (last, last_context) = (
            self._means(rows, width) for rows in (before, top, after)
        )
        # The baseline runs between a pulse's flanks, and is the other end of a step.
        share = ((top - before) / (after - before)).astype(np.float32)
        is_pulse = (share > 0) & (share < 1)
        share = np.where(is_pulse, share, 1 - share)
        change = skin - first - share[:, None, None] * (last - first)
        context = context - first_context - share[:, None] * (last_context - first_context)
        span = float((after - before).max())
        variance = self._evidence.variance(context, width, span) + self._unrest
        # A pulse counts only as far as the skin both leaves and returns.
        returning = np.maximum((skin - first) * (skin - last), 0)
        everywhere = change**2 / variance
        surprise = np.where(is_pulse[:, None, None], returning / variance, everywhere)
        from_rest = np.sign(change) * (2 * (skin - self._rest) - change)
        outwards = (surprise * from_rest).sum((1, 2)) > 0
        return change, variance, score(surprise, everywhere), outwards
