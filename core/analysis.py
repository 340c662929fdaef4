"""The pipeline from a source to an analysis, short of the emotion, which `models` adds."""

from dataclasses import asdict
from importlib.metadata import version
from itertools import pairwise
from time import perf_counter

import numpy as np
import torch
from scipy import ndimage

from microexpr.core.engine import Engine
from microexpr.core.errors import Code, InputError
from microexpr.core.events.blinks import eye_closure, find_blinks
from microexpr.core.events.describe import describe
from microexpr.core.events.evidence import Evidence
from microexpr.core.events.search import find_movements
from microexpr.core.features.curves import Features
from microexpr.core.measurement import Measurement, measure
from microexpr.core.media.source import Source, open_clip
from microexpr.core.options import Options
from microexpr.core.quality import quality_warnings
from microexpr.core.records import Flags
from microexpr.core.results import Analysis, Blink, ClipInfo, FaceInfo, OtherFace, Provenance
from microexpr.core.tracking.reference import Reference, choose_reference

_BLINK_MARGIN_SECONDS = 0.02  # the lids creep before and after what can be seen of a blink
_STAGES = ("face", "flow", "events")


@torch.inference_mode()
def analyze_motion(source: Source, options: Options, engine: Engine) -> Analysis:
    """Measure one clip. Raises `InputError` if the clip or the options are at fault."""
    clock = [perf_counter()]
    clip = open_clip(source, options, engine.limits)
    reference = choose_reference(clip, options, lambda: engine.landmarker(options.landmark_backend))
    clock.append(perf_counter())
    measurement = measure(clip, reference, options, engine)
    _require_motion(measurement, reference)
    clock.append(perf_counter())

    closure = eye_closure(measurement)
    blinks = find_blinks(closure)
    blinking = _widened(blinks, measurement)
    clear = measurement.measured & ~blinking
    evidence = Evidence(measurement, closure, blinking)
    movements, intensity = find_movements(evidence, measurement.measured, clear)
    features = Features(measurement, blinking)
    events = [describe(each, measurement, features, evidence.actions, clear) for each in movements]
    clock.append(perf_counter())

    numbers = measurement.frame_numbers
    height, width = reference.frame.pixels.shape
    return Analysis(
        clip=ClipInfo(
            frames=len(numbers),
            fps=measurement.fps,
            width=width,
            height=height,
            frame_numbers=numbers,
            times_seconds=measurement.times_seconds,
        ),
        face=FaceInfo(
            index=options.face,
            reference_frame=reference.frame.number,
            landmarks=reference.face.landmarks,
            interocular_px=reference.face.interocular_px,
            region_noise_px=features.region_noise_px,
            others=[OtherFace(index=i, box_px=face.box_px) for i, face in reference.others.items()],
        ),
        mdmo=features.mdmo(slice(0, len(numbers))),
        curves=features.curves(intensity, with_xy=options.clm_xy),
        events=events,
        event=max(events, key=lambda event: event.score, default=None),
        blinks=[Blink(onset_frame=numbers[b][0], offset_frame=numbers[b][-1]) for b in blinks],
        warnings=[*clip.warnings, *quality_warnings(measurement, reference, blinking)],
        provenance=Provenance(
            version=version("microexpr"),
            device=str(engine.device),
            settings=options.model_dump(mode="json") | asdict(measurement.method),
            input_sha256=clip.sha256(),
            timings_ms={
                stage: round(1000 * (end - start), 1)
                for stage, (start, end) in zip(_STAGES, pairwise(clock), strict=True)
            },
        ),
    )


def _require_motion(measurement: Measurement, reference: Reference) -> None:
    if measurement.measured.sum() < 2:
        detail = (
            f"The face of frame {reference.frame.number} could not be followed into any other "
            "frame, and motion needs two. Check the range, or choose another reference_frame."
        )
        raise InputError(Code.TOO_FEW_FRAMES, detail)


def _widened(blinks: list[slice], measurement: Measurement) -> Flags:
    blinking = np.zeros(len(measurement.measured), bool)
    for rows in blinks:
        blinking[rows] = True
    margin = round(_BLINK_MARGIN_SECONDS * measurement.fps)
    return np.asarray(ndimage.maximum_filter1d(blinking, 2 * margin + 1))
