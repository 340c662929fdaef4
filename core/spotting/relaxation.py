"""Telling an expression from the face's return to neutral, and pairing the two."""

from collections.abc import Iterable

import numpy as np

from microexpr.core.events.describe import kind_of
from microexpr.core.measurement import Measurement
from microexpr.core.results import ClipInfo, Event, Kind
from microexpr.core.spotting.direction import lets_go
from microexpr.core.spotting.results import Relaxation, SpottedEvent
from microexpr.core.spotting.stitching import nearest_row

_NEARLY_DONE = 0.9
_SHARED_REGIONS = 0.5
_LIKE_SIZE = 2.5


def as_relaxation(event: Event, measurement: Measurement) -> Relaxation | None:
    """The event, if it is only seen to end, or is a slow movement that undoes facial actions."""
    end_frame = event.mdmo.end_frame
    if event.onset_frame is not None:
        onset, apex = (nearest_row(measurement, f) for f in (event.onset_frame, event.apex_frame))
        skin = measurement.flow[onset : apex + 1, measurement.canvas.site_rows]
        change = skin[-1] - skin[0]
        if event.kind is Kind.MICRO or not lets_go(change, measurement.canvas):
            return None
        # Its apex may lie anywhere in the rest that follows.
        done = np.tensordot(skin - skin[0], change) >= _NEARLY_DONE * np.vdot(change, change)
        end_frame = measurement.frame_numbers[onset + done.argmax()]
    return Relaxation(
        start_frame=event.mdmo.start_frame,
        end_frame=end_frame,
        peak_px=event.peak_px,
        regions=event.regions,
    )


def finished(
    events: list[SpottedEvent], relaxations: Iterable[Relaxation], clip: ClipInfo
) -> list[SpottedEvent]:
    """Give each held expression the offset of the next relaxation of its size, in its regions."""
    events = list(events)
    for relaxation in relaxations:
        held = [index for index, event in enumerate(events) if _is_ended_by(event, relaxation)]
        if held:
            event, offset = events[held[-1]], relaxation.end_frame
            seconds = round(float(np.ptp(clip.seconds_at([event.mdmo.start_frame, offset]))), 6)
            kind = kind_of(seconds, is_whole=True)
            ending = {"offset_frame": offset, "duration_seconds": seconds, "kind": kind}
            events[held[-1]] = event.model_copy(update=ending)
    return events


def _is_ended_by(event: Event, relaxation: Relaxation) -> bool:
    shared = len({*event.regions} & {*relaxation.regions})
    return (
        event.offset_frame is None
        and event.apex_frame < relaxation.end_frame
        and 1 / _LIKE_SIZE < relaxation.peak_px / event.peak_px < _LIKE_SIZE
        and shared >= _SHARED_REGIONS * min(len(event.regions), len(relaxation.regions))
    )
