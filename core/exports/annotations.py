"""A result as labelled stretches of time, for tools that show them beside the video."""

from typing import NamedTuple

from microexpr.core.exports.columns import Result, facs_code
from microexpr.core.results import Event
from microexpr.core.spotting.results import SpottedEvent, Spotting


class Annotation(NamedTuple):
    """It lasts until its last frame gives way to the next."""

    start_ms: int
    end_ms: int
    tier: str
    text: str


def annotations(result: Result) -> list[Annotation]:
    """In time order. An event's tier is its kind; the others are blink, speech and unmeasured."""
    spans: list[tuple[int, int, str, str]] = [
        (e.mdmo.start_frame, e.offset_frame or e.mdmo.end_frame, e.kind.value, _described(e))
        for e in result.events
    ]
    spans += [(each.onset_frame, each.offset_frame, "blink", "blink") for each in result.blinks]
    if isinstance(result, Spotting):
        spans += [(each.start_frame, each.end_frame, "speech", "speech") for each in result.speech]
        spans += [
            (gap.start_frame, gap.end_frame, "unmeasured", f"not measured: {gap.reason}")
            for gap in result.unmeasured
        ]
    found = []
    for first, last, tier, text in spans:
        start, end = result.clip.seconds_at([first, last])
        start_ms, end_ms = round(1000 * start), round(1000 * (end + 1 / result.clip.fps))
        found.append(Annotation(start_ms, max(end_ms, start_ms + 1), tier, text))
    return sorted(found)


def on_one_line(text: str) -> str:
    """With a replacement mark for line breaks, and for whatever XML or UTF-8 can't hold."""
    return "".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in text)


def _described(event: Event) -> str:
    parts = [f"{event.kind} {facs_code(event.action_units)}".strip()]
    if emotion := event.emotion:
        parts.append(f"{emotion.label} ({'' if emotion.validated else 'not '}validated)")
    parts += [f"apex frame {event.apex_frame}", f"score {event.score:.1f}"]
    if isinstance(event, SpottedEvent):
        parts += [f"rank {event.rank}", *(["during speech"] if event.during_speech else [])]
    return on_one_line(", ".join(parts))
