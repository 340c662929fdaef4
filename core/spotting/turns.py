"""Head turns, whose parallax and changing shadows can pass for an expression."""

import numpy as np

from microexpr.core.measurement import Measurement
from microexpr.core.results import Event
from microexpr.core.spotting.stitching import nearest_row

_FOLLOWED_RADIANS = 0.12  # the engine's own allowance for a turn holds up to here
_LEFT_PER_RADIAN = 1.0  # face units: the most that larger turns were seen to leave on real video


def is_head_turn(event: Event, measurement: Measurement) -> bool:
    """Whether the head turns so far while the movement rises that this alone could explain it."""
    rows = [nearest_row(measurement, frame) for frame in (event.mdmo.start_frame, event.apex_frame)]
    turn = np.linalg.norm(np.diff(measurement.turn_radians[rows], axis=0))
    size = event.peak_px / measurement.px_per_unit
    return bool(turn > _FOLLOWED_RADIANS and size < _LEFT_PER_RADIAN * turn)
