"""An analysis as a person reads it."""

from collections.abc import Iterator

from microexpr.app.reports.section import WARNING, Section
from microexpr.core.anatomy.regions import REGIONS
from microexpr.core.results import Analysis, Emotion, Event

_Row = tuple[str, str]

_NAMED_REGIONS = 6


def analysis_section(title: str, analysis: Analysis) -> Section:
    """A row for each finding."""
    return Section(title, list(_rows(analysis)))


def _rows(analysis: Analysis) -> Iterator[_Row]:
    clip, face, provenance = analysis.clip, analysis.face, analysis.provenance
    span = f"{clip.frame_numbers[0]}–{clip.frame_numbers[-1]}"
    yield "Clip", f"{clip.frames} frames ({span}) at {clip.fps:.5g} fps, {clip.width}×{clip.height}"
    yield "Face", f"eyes {face.interocular_px:.0f} px apart, reference frame {face.reference_frame}"
    if analysis.event:
        yield from _event_rows(analysis.event)
    else:
        yield "Event", f"none above the noise of {analysis.mdmo.noise_floor_px:.2f} px"
    if analysis.emotion:
        yield from _emotion_rows(analysis.emotion)
    if len(analysis.events) > 1:
        apexes = ", ".join(f"{event.apex_frame} ({event.kind})" for event in analysis.events)
        yield "All events", f"apex frames {apexes}"
    blinks = ", ".join(f"{blink.onset_frame}–{blink.offset_frame}" for blink in analysis.blinks)
    yield "Blinks", f"frames {blinks}" if blinks else "none"
    if analysis.features:
        yield "Features", f"{', '.join(analysis.features)}; --json prints their values"
    for warning in analysis.warnings:
        yield WARNING, f"{warning.message} [{warning.code}]"
    yield "Device", provenance.device


def _event_rows(event: Event) -> Iterator[_Row]:
    yield "Event", f"{event.kind}, {event.peak_px:.2f} px at its peak, score {event.score:.1f}"
    frames = {"onset": event.onset_frame, "apex": event.apex_frame, "offset": event.offset_frame}
    timing = [f"{name} {'unseen' if frame is None else frame}" for name, frame in frames.items()]
    if event.duration_seconds is not None:
        timing.append(f"lasting {event.duration_seconds:.3f} s")
    yield "Frames", ", ".join(timing)
    units = [f"{unit.name} ({unit.side}, {unit.score:.2f})" for unit in event.action_units]
    yield "Action units", ", ".join(units) or "none matches"
    named = len(event.regions) <= _NAMED_REGIONS
    regions = [f"{n} ({REGIONS[n - 1].name})" if named else str(n) for n in event.regions]
    yield "Regions", ", ".join(regions)


def _emotion_rows(emotion: Emotion) -> Iterator[_Row]:
    ranked = sorted(emotion.probabilities.items(), key=lambda entry: -entry[1])
    yield "Emotion", emotion.label
    yield "", ", ".join(f"{label} {probability:.0%}" for label, probability in ranked)
    validity = "validated" if emotion.validated else "not validated"
    yield "Model", f"{emotion.model}, trained on {emotion.trained_on}; {validity} on real clips"
