"""Where one segment ends and the next begins, so that each movement belongs to exactly one."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from microexpr.core.findings import Findings
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Integers

_LOOK_AHEAD_SECONDS = 1.0  # a movement is judged with at least this much after it in view
_MOST_PUT_OFF_SECONDS = 4.0
_MARGIN_SECONDS = 0.1  # more than two views of one movement differ by


def seam_row(window: Measurement, findings: Findings | None, first_row: int) -> int:
    """The next segment's first row: the latest that is clear of blinks and movements.

    Failing that it may lie in an expression that is held, whose relaxation comes later.
    """
    times = window.times_seconds
    earliest, latest = np.searchsorted(
        times, times[-1] - np.array([_MOST_PUT_OFF_SECONDS, _LOOK_AHEAD_SECONDS])
    ).clip(first_row + 1, len(times) - 1)
    if findings is None:
        return int(latest)
    blinks = [(blink.onset_frame, blink.offset_frame) for blink in findings.blinks]
    spans = [(event.mdmo.start_frame, event.mdmo.end_frame) for event in findings.events]
    whole = [span for span, event in zip(spans, findings.events, strict=True) if event.offset_frame]
    margin = 2 * round(_MARGIN_SECONDS * window.fps) + 1
    for avoided in (spans + blinks, whole + blinks, whole):
        busy = ndimage.maximum_filter1d(_within(window.frame_numbers, avoided), margin)
        if len(free := np.flatnonzero(~busy[earliest : latest + 1])):
            return int(earliest + free[-1])
    return int(latest)


def _within(numbers: Integers, spans: Sequence[tuple[int, int]]) -> Flags:
    first, last = np.reshape(spans, (-1, 2)).T[..., None]
    return np.asarray(((numbers >= first) & (numbers <= last)).any(0))
