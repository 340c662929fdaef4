"""Measured less coded frames: by clip, by method and by facial area."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from microexpr.core.records import Record
from microexpr.core.results import ApexByMethod
from microexpr.models.agreement.anova import Anova, repeated_measures_anova
from microexpr.models.agreement.timing import FacialArea, Timing

_METHODS = tuple(ApexByMethod.model_fields)


class Differences(Record):
    """Measured less coded frames. Early and late errors cancel in the mean, so read both means."""

    coded: int = Field(description="The clips in which the coder placed this frame.")
    measured: int = Field(description="Those of them in which it was also measured.")
    mean_frames: float | None = Field(description="The paper's M. Positive is late.")
    standard_error_frames: float | None = Field(description="The paper's SE.")
    mean_absolute_frames: float | None


class Summary(Record):
    """The differences over a set of clips."""

    clips: int
    apex: dict[str, Differences] = Field(description="By method.")
    onset: Differences
    offset: Differences


class ClipDifferences(Record):
    """One clip's measured less coded frames: a column of the paper's Figure 4."""

    clip: str
    area: FacialArea | None
    apex_frames: dict[str, int | None] = Field(description="By method.")
    onset_frames: int | None
    offset_frames: int | None


class Agreement(Summary):
    """Over all clips, by facial area, and clip by clip."""

    by_area: dict[FacialArea, Summary]
    anova: Anova | None = Field(description="Of every method and the coder; null under 2 clips.")
    paper_anova: Anova | None = Field(description="Of CLM, LBP and the coder, as in the paper.")
    differences: list[ClipDifferences]


def agreement(timings: Sequence[Timing]) -> Agreement:
    """Compare measured with coded frames. A clip counts wherever it has both."""
    by_area = {area: [timing for timing in timings if timing.area is area] for area in FacialArea}
    clips = [_clip_differences(timing) for timing in timings]
    return Agreement(
        **dict(_summary(timings)),
        by_area={area: _summary(own) for area, own in by_area.items() if own},
        anova=_apex_anova(clips, _METHODS),
        paper_anova=_apex_anova(clips, ("clm", "lbp")),
        differences=clips,
    )


def _apex_anova(clips: Sequence[ClipDifferences], methods: Sequence[str]) -> Anova | None:
    # Each clip's own level drops out of the test, so differences serve, the coder's being 0.
    rows = [[*(clip.apex_frames[method] for method in methods), 0] for clip in clips]
    complete = np.array([row for row in rows if None not in row], np.float64)
    return repeated_measures_anova(complete, [*methods, "coder"]) if len(complete) > 1 else None


def _clip_differences(timing: Timing) -> ClipDifferences:
    apexes = dict(timing.apex_by_method) if timing.apex_by_method else {}
    return ClipDifferences(
        clip=timing.clip,
        area=timing.area,
        apex_frames={name: _less(apexes.get(name), timing.coded_apex_frame) for name in _METHODS},
        onset_frames=_less(timing.onset_frame, timing.coded_onset_frame),
        offset_frames=_less(timing.offset_frame, timing.coded_offset_frame),
    )


def _summary(timings: Sequence[Timing]) -> Summary:
    clips = [_clip_differences(timing) for timing in timings]
    apexes = [timing.coded_apex_frame for timing in timings]
    onsets = [timing.coded_onset_frame for timing in timings]
    offsets = [timing.coded_offset_frame for timing in timings]
    return Summary(
        clips=len(timings),
        apex={
            name: _describe(apexes, [clip.apex_frames[name] for clip in clips]) for name in _METHODS
        },
        onset=_describe(onsets, [clip.onset_frames for clip in clips]),
        offset=_describe(offsets, [clip.offset_frames for clip in clips]),
    )


def _describe(coded: Sequence[int | None], differences: Sequence[int | None]) -> Differences:
    known = np.array([frames for frames in differences if frames is not None])
    count = len(known)
    return Differences(
        coded=sum(frame is not None for frame in coded),
        measured=count,
        mean_frames=known.mean() if count else None,
        standard_error_frames=known.std(ddof=1) / np.sqrt(count) if count > 1 else None,
        mean_absolute_frames=np.abs(known).mean() if count else None,
    )


def _less(measured: int | None, coded: int | None) -> int | None:
    return None if measured is None or coded is None else measured - coded
