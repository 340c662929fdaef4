"""Everything that is read from a measurement: blinks, events and the series of features."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from microexpr.core.events.blinks import eye_closure, find_blinks
from microexpr.core.events.describe import describe
from microexpr.core.events.evidence import Evidence
from microexpr.core.events.search import THRESHOLD, find_movements, intensity_curve
from microexpr.core.features.curves import Features
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats
from microexpr.core.results import Blink, Event
from microexpr.core.tracking.settling import settled

_BRIDGED_SECONDS = 0.05  # a longer gap between measured frames ends a movement
_BLINK_MARGIN_SECONDS = 0.02  # the lids creep before and after what can be seen of a blink


@dataclass(frozen=True, eq=False)
class Findings:
    """What happened in a measured clip."""

    events: list[Event]
    blinks: list[Blink]
    blinking: Flags  # (T,): the blinks, with a margin
    intensity: Floats  # (T,), in face units
    features: Features
    cleaned: Measurement  # what the features are read from


def find(
    measurement: Measurement, threshold: float = THRESHOLD, weigh: type[Evidence] = Evidence
) -> Findings:
    """Find the blinks, and then every other movement whose score reaches `threshold`."""
    closure = eye_closure(measurement)
    blinks = find_blinks(closure)
    blinking = np.zeros(len(closure), bool)
    for rows in blinks:
        blinking[rows] = True
    margin = round(_BLINK_MARGIN_SECONDS * measurement.fps)
    blinking = ndimage.maximum_filter1d(blinking, 2 * margin + 1)
    clear = measurement.measured & ~blinking

    evidence = weigh(measurement, closure, blinking)
    candidates = find_movements(evidence, _unbroken(measurement), clear, threshold)
    movements = [movement for movement in candidates if movement.score >= threshold]
    # What came closest to an event may be a faint one, so it is never learned as an error.
    quiet = clear.copy()
    for movement in candidates:
        quiet[movement.timing.rows] = False
    cleaned = settled(measurement, quiet) if measurement.method.settle else measurement
    features = Features(cleaned, blinking, quiet, evidence.lasting_error())
    numbers = measurement.frame_numbers
    return Findings(
        events=[describe(movement, measurement, features, clear) for movement in movements],
        blinks=[Blink(onset_frame=numbers[b][0], offset_frame=numbers[b][-1]) for b in blinks],
        blinking=blinking,
        intensity=intensity_curve(candidates, len(clear)),
        features=features,
        cleaned=cleaned,
    )


def _unbroken(measurement: Measurement) -> list[slice]:
    """The stretches of rows without a long gap, be it of unmeasured frames or of missing ones."""
    rows = np.flatnonzero(measurement.measured)
    steps = np.diff(measurement.times_seconds[rows])
    usual = float(np.median(np.diff(measurement.times_seconds)))
    breaks = np.flatnonzero(steps > usual + max(_BRIDGED_SECONDS, 1.5 * usual) + 1e-6) + 1
    ends = pairwise([0, *breaks, len(rows)])
    return [slice(int(rows[a]), int(rows[b - 1]) + 1) for a, b in ends if b - a >= 2]
