"""The pipeline from a source to an analysis, short of the emotion, which `models` adds."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain, pairwise
from time import perf_counter

import numpy as np

from microexpr import __version__
from microexpr.core.engine import Engine
from microexpr.core.errors import Code, InputError
from microexpr.core.findings import Findings, find
from microexpr.core.measurement import Measurement, Meter
from microexpr.core.media.clip import Clip
from microexpr.core.media.source import Source, open_clip
from microexpr.core.options import Options
from microexpr.core.presets import Method
from microexpr.core.quality import clip_warnings, own_landmarks_warnings, quality_warnings
from microexpr.core.results import Analysis, ClipInfo, FaceInfo, OtherFace, Provenance
from microexpr.core.stages import read_ahead
from microexpr.core.tracking.reference import Reference, choose_reference

_STAGES = ("face", "flow", "events")


@dataclass(frozen=True, eq=False)
class Study:
    """An analysis with the evidence behind it, for further features and for pictures."""

    clip: Clip
    reference: Reference
    measurement: Measurement
    findings: Findings
    analysis: Analysis


def examine(source: Source, options: Options, engine: Engine) -> Study:
    """Measure one clip. Raises `InputError` if the clip or the options are at fault."""
    clock = [perf_counter()]
    clip = open_clip(source, options, engine.limits)
    with engine.computing():
        with read_ahead(clip) as frames:
            landmarker = partial(engine.landmarker, options.landmark_backend)
            first = next(frames)
            reference = choose_reference(clip, first, options, landmarker)
            clock.append(perf_counter())
            measurement = Meter(reference, options, engine).measure(
                chain([first], frames), clip.fps
            )
        # Damage that ends a pass early can change the mean rate.
        measurement = replace(measurement, fps=clip.fps)
        _require_motion(measurement, reference)
        clock.append(perf_counter())
        findings = find(measurement)
    clock.append(perf_counter())

    numbers, features = measurement.frame_numbers, findings.features
    timings_ms = {
        stage: round(1000 * (end - start), 1)
        for stage, (start, end) in zip(_STAGES, pairwise(clock), strict=True)
    }
    analysis = Analysis(
        event=max(findings.events, key=lambda event: event.score, default=None),
        events=findings.events,
        blinks=findings.blinks,
        warnings=[
            *clip.warnings,
            *quality_warnings(measurement, reference, findings.blinking),
            *clip_warnings(measurement, findings.events),
            *(own_landmarks_warnings(reference, engine) if options.landmarks else ()),
        ],
        clip=clip_info(measurement),
        face=face_info(reference, options, findings),
        mdmo=features.mdmo(slice(0, len(numbers))),
        curves=features.curves(findings.intensity, with_xy=options.clm_xy),
        provenance=provenance(clip, options, engine, timings_ms),
    )
    return Study(clip, reference, measurement, findings, analysis)


def clip_info(measurement: Measurement) -> ClipInfo:
    """The frames that were measured."""
    height, width = measurement.canvas.source_shape
    return ClipInfo(
        frames=len(measurement.frame_numbers),
        fps=measurement.fps,
        width=width,
        height=height,
        frame_numbers=measurement.frame_numbers.copy(),
        times_seconds=measurement.times_seconds.copy(),
    )


def face_info(reference: Reference, options: Options, findings: Findings | None) -> FaceInfo:
    """The face in the reference frame. Without findings, its noise is unknown."""
    return FaceInfo(
        index=options.face,
        reference_frame=reference.frame.number,
        landmarks=reference.face.landmarks,
        interocular_px=reference.face.interocular_px,
        region_noise_px=findings.features.region_noise_px if findings else np.full(36, np.nan),
        others=[OtherFace(index=i, box_px=face.box_px) for i, face in reference.others.items()],
    )


def provenance(
    clip: Clip, options: Options, engine: Engine, timings_ms: dict[str, float]
) -> Provenance:
    """What is needed to repeat the work."""
    return Provenance(
        version=__version__,
        device=str(engine.device),
        settings=options.model_dump(mode="json") | asdict(Method.of(options)),
        input_sha256=clip.sha256(),
        timings_ms=timings_ms,
    )


def _require_motion(measurement: Measurement, reference: Reference) -> None:
    if measurement.measured.sum() < 2:
        detail = (
            f"The face of frame {reference.frame.number} could not be followed into any other "
            "frame, and motion needs two. Check the range, or choose another reference_frame."
        )
        raise InputError(Code.TOO_FEW_FRAMES, detail)
