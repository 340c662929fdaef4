"""An analysis as a person reads it in a terminal."""

from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from microexpr.app.cli.text import printable
from microexpr.core.anatomy.regions import REGIONS
from microexpr.core.results import Analysis, Emotion, Event

_Row = tuple[str, str]

_NAMED_REGIONS = 6
_STYLES = {"Event": "bold", "Emotion": "bold", "Warning": "yellow"}


def print_summary(clip: Path, analysis: Analysis) -> None:
    """Print the clip's name, and under it a row for each finding."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", no_wrap=True)
    table.add_column(overflow="fold")
    # As `Text`, a name is never read as markup.
    for label, value in _rows(analysis):
        table.add_row(label, Text(printable(value), _STYLES.get(label, "")))
    console = Console()
    console.print(Text(printable(str(clip)), "bold"), soft_wrap=True)
    console.print(Padding(table, (0, 0, 1, 2), expand=False))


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
        yield "Warning", f"{warning.message} [{warning.code}]"
    yield "Device", provenance.device


def _event_rows(event: Event) -> Iterator[_Row]:
    yield "Event", f"{event.kind}, {event.peak_px:.2f} px at its peak, {event.score:.0f}× the noise"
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
