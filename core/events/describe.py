"""Turning a movement into the event that a caller sees."""

import numpy as np

from microexpr.core.anatomy.layout import depth_inside, squared_distances
from microexpr.core.anatomy.regions import lips_polygon
from microexpr.core.events.action_units import name_actions
from microexpr.core.events.search import Movement
from microexpr.core.events.series import bridged, smoothed
from microexpr.core.events.timing import peak_row
from microexpr.core.features.curves import Features
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats, Integers
from microexpr.core.results import ApexByMethod, Event, Kind

LONGEST_MICRO_SECONDS = 0.5
_BASELINE_SECONDS = 0.03  # frames this long before the onset are averaged into its baseline
_MOVING = 0.5  # the share of the leading region's or landmark's motion from which one is moving


def describe(
    movement: Movement, measurement: Measurement, features: Features, clear: Flags
) -> Event:
    """`clear` frames are measured and free of blinks."""
    timing, numbers, times = movement.timing, measurement.frame_numbers, measurement.times_seconds
    seen_seconds = float(times[timing.last] - times[timing.first])
    is_whole = timing.has_onset and timing.has_offset
    neutral = timing.first if timing.has_onset or not timing.has_offset else timing.last
    lead = round(_BASELINE_SECONDS * measurement.fps) * measurement.method.smooth
    baseline = slice(neutral - lead * (neutral == timing.first), neutral + 1)
    regions = _moving_regions(movement, measurement)
    course = smoothed(movement.curve[timing.rows], timing.smoothing_frames / 2)
    speed = np.abs(np.diff(course) / np.diff(times[timing.rows])).max(initial=0)
    return Event(
        kind=kind_of(seen_seconds, is_whole=is_whole),
        onset_frame=numbers[timing.first] if timing.has_onset else None,
        apex_frame=numbers[timing.apex],
        offset_frame=numbers[timing.last] if timing.has_offset else None,
        duration_seconds=round(seen_seconds, 6) if is_whole else None,
        peak_px=movement.peak * measurement.px_per_unit,
        peak_speed_px_per_second=speed * measurement.px_per_unit,
        score=movement.score,
        apex_by_method=ApexByMethod(
            flow=numbers[timing.apex],
            clm=numbers[_clm_apex(movement, measurement, features, clear)],
            lbp=numbers[_lbp_apex(movement, measurement, clear, regions)],
        ),
        regions=(regions + 1).tolist(),
        action_units=name_actions(movement.pattern, movement.variance, measurement.canvas),
        mdmo=features.mdmo(timing.rows, baseline),
    )


def kind_of(seen_seconds: float, *, is_whole: bool) -> Kind:
    """A movement that is cut off may have lasted longer than was seen."""
    if seen_seconds > LONGEST_MICRO_SECONDS + 1e-6:
        return Kind.MACRO
    return Kind.MICRO if is_whole else Kind.UNKNOWN


def _moving_regions(movement: Movement, measurement: Measurement) -> Integers:
    """0-based: those whose skin moves both far and clearly, as a share of the leading region's."""
    size = np.linalg.norm(movement.pattern, axis=1)
    sure = np.maximum(size - np.sqrt(movement.variance.sum(1)), 0)
    motion = measurement.canvas.by_region(sure)
    return np.flatnonzero(motion >= _MOVING * motion.max())


def _apex(curve: Floats, movement: Movement, measurement: Measurement, clear: Flags) -> int:
    """The peak of a curve `(T,)` within the movement; by default, blurred and less its drift."""
    timing = movement.timing
    if measurement.method.smooth:
        curve = smoothed(bridged(curve, clear), timing.smoothing_frames)
        if timing.has_onset and timing.has_offset:
            ends = [timing.first, timing.last]
            curve = curve - np.interp(np.arange(len(curve)), ends, curve[ends])
    return peak_row(curve, timing.rows, clear)


def _clm_apex(
    movement: Movement, measurement: Measurement, features: Features, clear: Flags
) -> int:
    """From the landmarks that move most, along the way that each moves."""
    landmarks, canvas = features.landmarks_px, measurement.canvas
    nearest = squared_distances(canvas.landmarks, canvas.sites).argmin(1)
    size = (movement.pattern**2 / movement.variance).sum(1)[nearest]
    moving = size >= _MOVING * size.max()
    curve = np.tensordot(landmarks[:, moving], movement.pattern[nearest[moving]], 2)
    return _apex(curve, movement, measurement, clear)


def _lbp_apex(movement: Movement, measurement: Measurement, clear: Flags, regions: Integers) -> int:
    """From the moving regions, and the lips if they move; each counts by its usual level."""
    size = np.linalg.norm(movement.pattern, axis=1)
    on_lips = depth_inside(lips_polygon(measurement.canvas.landmarks), measurement.canvas.sites) > 0
    lips_move = size[on_lips].max(initial=0) >= _MOVING * movement.peak
    curves = measurement.lbp[:, [*regions, -1] if lips_move else regions]
    level = np.nanmean(curves, 0) + 1e-12
    # Noise lifts every frame but the reference, whose zero would pass for a steep drift.
    noisy = clear.copy()
    noisy[measurement.reference_rows] = False
    return _apex((curves / level).mean(1), movement, measurement, noisy if noisy.any() else clear)
