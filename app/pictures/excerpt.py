"""One event of a recording, measured again as a clip of its own so that it can be shown."""

from dataclasses import replace

import numpy as np

from microexpr.app.pictures.view import ClipView, clip_view
from microexpr.core.analysis import Study
from microexpr.core.engine import Engine
from microexpr.core.media.source import Source, open_clip
from microexpr.core.options import Options
from microexpr.core.records import Notice
from microexpr.core.spotting.results import SpottedEvent, Spotting
from microexpr.models.spotting.spot import on_its_face

_CONTEXT_SECONDS, _LEAST_CONTEXT_FRAMES = 0.25, 10  # either side
_MOST_HELD_PIXELS = 2**27  # 64 frames of 1920×1080
_SPEECH = Notice(
    code="during_speech", message="The person seems to speak, so the mouth's motion means little."
)
_UNFAMILIAR = Notice(
    code="unfamiliar_movement",
    message="This is unlike any movement that the model was trained on. Its emotion means little.",
)


def event_view(
    source: Source,
    result: Spotting,
    event: SpottedEvent,
    options: Options,
    engine: Engine,
    span: tuple[int, int] | None = None,
) -> ClipView:
    """The event with some frames either side of it, and of the frames of `span` if given.

    Raises `InputError` if it can't be measured by itself.
    """
    study = event_study(source, result, event, options, engine, span)
    needless = {warning.code for warning in result.warnings}
    if event.duration_seconds is not None:
        # Spotting saw this movement return, though the excerpt may be too short to show it.
        needless.add("reference_in_movement")
    warnings = [_SPEECH] * event.during_speech + [_UNFAMILIAR] * event.unfamiliar
    warnings += [warning for warning in study.analysis.warnings if warning.code not in needless]
    shown = {"events": [event], "event": event, "emotion": event.emotion, "warnings": warnings}
    return clip_view(study, study.analysis.model_copy(update=shown), engine)


def event_study(
    source: Source,
    result: Spotting,
    event: SpottedEvent,
    options: Options,
    engine: Engine,
    span: tuple[int, int] | None = None,
) -> Study:
    """The study of the event with its context, measured from its neutral frame."""
    frames = event.mdmo.start_frame, event.mdmo.end_frame, *(span or ())
    start, end = _with_context(result, event, min(frames), max(frames))
    narrowed = {"start_frame": start, "end_frame": end, "reference_frame": event.neutral_frame}
    options = options.model_copy(update=narrowed)
    if (end + 1 - start) * result.clip.width * result.clip.height <= _MOST_HELD_PIXELS:
        source, options = _held(source, options, engine)
    study = on_its_face(source, options, engine, event, result.face).study
    clip = study.analysis.clip
    times = np.array(result.clip.seconds_at(clip.frame_numbers.tolist()))
    timed = {"clip": clip.model_copy(update={"times_seconds": times})}
    return replace(study, analysis=study.analysis.model_copy(update=timed))


def _held(source: Source, options: Options, engine: Engine) -> tuple[Source, Options]:
    """The range as an array, whose times start at 0, unless it has gaps or an uneven rate.

    Showing it takes three passes, and in a video each would decode from the keyframe before it.
    """
    clip = open_clip(source, options, engine.limits)
    frames = [] if clip.warnings else list(clip.frames())
    if clip.warnings:  # Damage shows only in a pass.
        return source, options
    numbered = {"first_frame_number": frames[0].number, "fps": clip.fps}
    return np.stack([frame.pixels for frame in frames]), options.model_copy(update=numbered)


def _with_context(result: Spotting, event: SpottedEvent, first: int, last: int) -> tuple[int, int]:
    """A wider range, which stops at the recording's ends and at the gaps around the event."""
    numbers, gaps, apex = result.clip.frame_numbers, result.unmeasured, event.apex_frame
    context = max(_LEAST_CONTEXT_FRAMES, round(_CONTEXT_SECONDS * result.clip.fps))
    starts = [gap.end_frame + 1 for gap in gaps if gap.end_frame < apex]
    ends = [gap.start_frame - 1 for gap in gaps if gap.start_frame > apex]
    return (
        min(event.mdmo.start_frame, max([first - context, int(numbers[0]), *starts])),
        max(event.mdmo.end_frame, min([last + context, int(numbers[-1]), *ends])),
    )
