"""From a recording's segments to its result."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from microexpr.core.records import Notice
from microexpr.core.results import ClipInfo, Provenance
from microexpr.core.spotting.curves import whole_curves
from microexpr.core.spotting.relaxation import finished
from microexpr.core.spotting.results import Gap, Origin, Segment, SpottedEvent, Spotting, Stretch

AnyStretch = TypeVar("AnyStretch", bound=Stretch)

_LOST_SHARE = 0.05


def assemble(segments: Sequence[Segment], fps: float | None, provenance: Provenance) -> Spotting:
    """The segments must be consecutive. `fps` is the caller's, if one was given."""
    clip = _whole_clip([segment.clip for segment in segments], fps)
    events = [event for segment in segments for event in segment.events]
    relaxations = (each for segment in segments for each in segment.relaxations)
    unmeasured = _merged((gap for segment in segments for gap in segment.unmeasured), clip)
    # The last segment has the file's own warnings, which matter most.
    warnings: dict[str, Notice] = {}
    for segment in (segments[-1], *segments):
        warnings |= {each.code: each for each in segment.warnings if each.code not in warnings}
    return Spotting(
        events=_ranked(finished(events, relaxations, clip)),
        blinks=[blink for segment in segments for blink in segment.blinks],
        speech=_merged((stretch for segment in segments for stretch in segment.speech), clip),
        unmeasured=unmeasured,
        warnings=[*warnings.values(), *_much_unmeasured(unmeasured, clip)],
        clip=clip,
        face=segments[0].face,
        segments=[
            Origin(
                start_frame=segment.clip.frame_numbers[0],
                end_frame=segment.clip.frame_numbers[-1],
                reference_frame=segment.face.reference_frame,
            )
            for segment in segments
        ],
        curves=whole_curves(segments),
        provenance=provenance,
    )


def _whole_clip(parts: list[ClipInfo], fps: float | None) -> ClipInfo:
    times = np.concatenate([part.times_seconds for part in parts])
    whole = {
        "frames": len(times),
        "fps": fps or round(float((len(times) - 1) / np.ptp(times)), 6),
        "frame_numbers": np.concatenate([part.frame_numbers for part in parts]),
        "times_seconds": times,
    }
    return parts[0].model_copy(update=whole)


def _ranked(events: list[SpottedEvent]) -> list[SpottedEvent]:
    ranks = np.argsort([-event.score for event in events], kind="stable").argsort() + 1
    return [e.model_copy(update={"rank": r}) for e, r in zip(events, ranks.tolist(), strict=True)]


def _merged(stretches: Iterable[AnyStretch], clip: ClipInfo) -> list[AnyStretch]:
    """In time order, and whole again where a seam has parted one."""
    merged: list[AnyStretch] = []
    for stretch in sorted(stretches, key=lambda each: each.start_frame):
        if merged and clip.count(merged[-1].end_frame, stretch.start_frame) == 2:
            longer = stretch.model_copy(update={"start_frame": merged[-1].start_frame})
            if longer == merged[-1].model_copy(update={"end_frame": stretch.end_frame}):
                merged[-1] = longer
                continue
        merged.append(stretch)
    return merged


def _much_unmeasured(gaps: list[Gap], clip: ClipInfo) -> Iterator[Notice]:
    share = sum(clip.count(gap.start_frame, gap.end_frame) for gap in gaps) / clip.frames
    if share > _LOST_SHARE:
        longest = max(gaps, key=lambda gap: gap.end_frame - gap.start_frame)
        yield Notice(
            code="tracking_lost",
            message=f"{share:.0%} of the frames could not be measured, the longest stretch being "
            f"{longest.start_frame}–{longest.end_frame}. The face is absent, covered, turned away "
            "or unlike the one that was followed. To follow whoever is there, spot that stretch "
            "by itself with start_frame and end_frame.",
        )
