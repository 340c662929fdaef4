"""Reading the findings out of a stream of measured pieces, some seconds at a time."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from microexpr.core.analysis import clip_info, face_info
from microexpr.core.events.search import THRESHOLD
from microexpr.core.events.series import runs
from microexpr.core.events.speech import find_speech
from microexpr.core.findings import find
from microexpr.core.measurement import Measurement
from microexpr.core.quality import quality_warnings
from microexpr.core.records import Flags, Integers
from microexpr.core.results import Event
from microexpr.core.spotting.curves import curve_rows
from microexpr.core.spotting.cuts import find_cuts
from microexpr.core.spotting.following import Piece
from microexpr.core.spotting.noise import RecordingEvidence
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.relaxation import as_relaxation
from microexpr.core.spotting.renewal import tracked_face
from microexpr.core.spotting.results import Bookmark, Gap, Reason, Segment, SpottedEvent, Stretch
from microexpr.core.spotting.seams import seam_row
from microexpr.core.spotting.stitching import carried, joined, nearest_row, rows_of, without
from microexpr.core.spotting.turns import is_head_turn
from microexpr.core.tracking.reference import Reference

WINDOW_SECONDS = 12.0
_LEAD_IN_SECONDS = 1.5  # of the segment before, which a movement at the seam is compared with
_LEAST_MEASURED_FRAMES = 4
# The others concern a single reference, which spotting replaces.
_LASTING_WARNINGS = ("several_faces", "small_face", "low_frame_rate")


def read_segments(
    pieces: Iterable[Piece], options: SpotOptions, previous: Segment | None
) -> Iterator[Segment]:
    """The segments that follow `previous`, at whose `bookmark` the pieces start."""
    waiting: list[Measurement] = []
    bookmarks = [previous.bookmark] if previous else []
    for piece in pieces:
        numbers, number = piece.measurement.frame_numbers, piece.reference.frame.number
        if previous and numbers[-1] < (previous.lead_in_frame or 0):
            continue
        if waiting and waiting[-1].canvas is not piece.measurement.canvas:
            is_new = number in waiting[-1].frame_numbers
            waiting = [carried(joined(waiting, number), piece.origin, is_new=is_new)]
        waiting.append(piece.measurement)
        bookmarks.append(piece.bookmark)
        is_replayed = previous is not None and numbers[-1] <= previous.read_to_frame
        seconds = waiting[-1].times_seconds[-1] - waiting[0].times_seconds[0]
        if not is_replayed and seconds >= WINDOW_SECONDS:
            window = joined(waiting, number)
            previous = _segment(window, piece.reference, options, previous, bookmarks)
            bookmarks = bookmarks[bookmarks.index(previous.bookmark) :]
            yield previous
        if previous and numbers[-1] == previous.read_to_frame:
            window = joined(waiting, number)
            lead_in = np.searchsorted(window.frame_numbers, previous.lead_in_frame or 0)
            waiting = [rows_of(window, slice(int(lead_in), None))]
    yield _segment(joined(waiting, number), piece.reference, options, previous, [], is_last=True)


def _segment(
    window: Measurement,
    reference: Reference,
    options: SpotOptions,
    previous: Segment | None,
    bookmarks: Sequence[Bookmark | None],
    *,
    is_last: bool = False,
) -> Segment:
    """What happens in the window from the end of `previous` to a new seam."""
    numbers, times = window.frame_numbers, window.times_seconds
    gaps = {Reason.FACE_LOST: ~window.measured, Reason.CUT: find_cuts(window)}
    window = without(window, gaps[Reason.CUT])
    findings = None
    if window.measured.sum() >= _LEAST_MEASURED_FRAMES:
        findings = find(window, THRESHOLD / options.sensitivity, RecordingEvidence)

    start = (
        int(np.searchsorted(numbers, previous.clip.frame_numbers[-1], "right")) if previous else 0
    )
    rows = slice(start, len(numbers) if is_last else seam_row(window, findings, start))
    lead_in = None if is_last else np.searchsorted(times, times[rows.stop] - _LEAD_IN_SECONDS)
    own, speaking = range(numbers[start], numbers[rows.stop - 1] + 1), find_speech(window)
    movements = _unreported(findings.events, own, previous) if findings else []
    movements = [movement for movement in movements if not is_head_turn(movement, window)]
    relaxations = [as_relaxation(movement, window) for movement in movements]
    warnings = quality_warnings(window, reference, findings.blinking) if findings else ()
    return Segment(
        clip=clip_info(rows_of(window, rows)),
        face=face_info(reference, options, findings),
        events=[
            _spotted(event, window, speaking)
            for event, relaxation in zip(movements, relaxations, strict=True)
            if relaxation is None
        ],
        relaxations=[*filter(None, relaxations)],
        blinks=[b for b in findings.blinks if b.onset_frame in own] if findings else [],
        speech=_stretches(speaking[rows], numbers[rows]),
        unmeasured=[
            Gap(**dict(stretch), reason=reason)
            for reason, flags in gaps.items()
            for stretch in _stretches(flags[rows], numbers[rows])
        ],
        curves=curve_rows(findings, rows) if findings and options.curves else None,
        warnings=[warning for warning in warnings if warning.code in _LASTING_WARNINGS],
        lead_in_frame=None if lead_in is None else numbers[lead_in],
        read_to_frame=numbers[-1],
        bookmark=next(
            (each for each in reversed(bookmarks) if each and each.after_frame < numbers[lead_in]),
            None,
        ),
    )


def _unreported(events: list[Event], own: range, previous: Segment | None) -> list[Event]:
    """Those that start before the seam, less any that the segment before has had."""
    earlier = previous.events if previous else []
    taken = max((min(event.mdmo.end_frame, own.start) for event in earlier), default=-1)
    return [
        event
        for event in events
        if event.apex_frame >= own.start and taken <= event.mdmo.start_frame < own.stop
    ]


def _spotted(event: Event, window: Measurement, speaking: Flags) -> SpottedEvent:
    row = nearest_row(window, event.apex_frame)
    box_px = tracked_face(window, row).box_px
    return SpottedEvent(**dict(event), during_speech=bool(speaking[row]), box_px=box_px)


def _stretches(flags: Flags, numbers: Integers) -> list[Stretch]:
    return [Stretch(start_frame=numbers[r][0], end_frame=numbers[r][-1]) for r in runs(flags)]
