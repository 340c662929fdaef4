"""The whole of spotting: the segments, and a model's reading of each event."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import count

import numpy as np

from microexpr.core.engine import Engine
from microexpr.core.errors import InputError
from microexpr.core.features.catalogue import Feature
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.records import Floats
from microexpr.core.results import FaceInfo
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.recording import Recording
from microexpr.core.spotting.results import Segment, SpottedEvent, Spotting
from microexpr.models.emotions import EmotionReader
from microexpr.models.evaluation.work import Progress, unreported
from microexpr.models.store import ModelStore
from microexpr.models.windows import Windows

_STAGE = "Spotting frames"
_SAME_PLACE = 0.5  # face units


def spot(
    source: Source,
    options: SpotOptions,
    *,
    engine: Engine,
    store: ModelStore,
    progress: Progress = unreported,
    keep: Callable[[Segment], object] | None = None,
    kept: Sequence[Segment] = (),
) -> Spotting:
    """Find the events of one recording. Raises `InputError` if it or the options are at fault.

    `keep` is given each segment as it becomes final. To resume a run that was stopped, pass those
    segments as `kept`, with the same source and options.
    """
    reader = EmotionReader(store.get(options.model), options)
    recording = Recording(source, options, engine)

    def with_emotion(event: SpottedEvent, face: FaceInfo) -> SpottedEvent:
        measure = partial(_measured_alone, source, options, engine, event, face)
        # One event that can't be measured by itself must not cost the whole recording.
        with suppress(InputError):
            emotion, is_familiar = reader.read(event, measure)
            return event.model_copy(update={"emotion": emotion, "unfamiliar": not is_familiar})
        return event

    segments, total = list(kept), recording.frame_count
    done = sum(segment.clip.frames for segment in segments)
    progress(_STAGE, done, total)
    with closing(recording.segments(segments[-1] if segments else None)) as found:
        for segment in found:
            events = [with_emotion(event, segment.face) for event in segment.events]
            segments.append(segment.model_copy(update={"events": events}))
            if keep:
                keep(segments[-1])
            done += segment.clip.frames
            progress(_STAGE, total if segment.lead_in_frame is None else done, total)
    result = recording.result(segments)
    warnings = reader.warnings([event.mdmo for event in result.events if event.unfamiliar])
    return result.model_copy(update={"warnings": result.warnings + warnings})


def _measured_alone(
    source: Source,
    options: SpotOptions,
    engine: Engine,
    event: SpottedEvent,
    face: FaceInfo,
    feature: Feature,
    trained: Options,
) -> Floats:
    """The feature of the event as a clip of its own, on the face that it was found on."""
    alone = options.model_copy(
        update={
            "start_frame": event.mdmo.start_frame,
            "end_frame": event.mdmo.end_frame,
            "reference_frame": None,
            "preset": trained.preset,
            "alignment": trained.alignment,
        }
    )
    return on_its_face(source, alone, engine, event, face).vector(feature, None)


def on_its_face(
    source: Source, options: Options, engine: Engine, event: SpottedEvent, face: FaceInfo
) -> Windows:
    """Examine the range of `options` on the face that lies where the event's did."""
    corner = np.array(event.box_px[:2])
    if options.landmarks is None:
        # Sizes may have changed since `face` chose one, so each rank is tried until none is left.
        with suppress(InputError):
            for rank in count():
                windows = Windows(source, options.model_copy(update={"face": rank}), engine)
                apart_px = np.abs(windows.analysis.face.landmarks.min(0) - corner).max()
                if apart_px < _SAME_PLACE * face.interocular_px:
                    return windows
    followed = face.landmarks - face.landmarks.min(0) + corner
    return Windows(source, options.model_copy(update={"landmarks": followed.tolist()}), engine)
