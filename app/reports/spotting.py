"""What was spotted in a recording, and how it agrees with a coding sheet, as tables."""

from collections import Counter
from collections.abc import Iterator, Sequence

from microexpr.app.reports.section import ABSENT, WARNING, Section, counted
from microexpr.core.exports.columns import facs_code
from microexpr.core.media.notices import listed
from microexpr.core.spotting.results import SpottedEvent, Spotting, Stretch
from microexpr.models.spotting.scores import SpottingScores

_MOST_EVENTS = 30


def spotting_sections(name: str, result: Spotting) -> Iterator[Section]:
    """An overview, and the strongest events."""
    yield overview_section(name, result)
    if result.events:
        yield ranked_section("Candidates for a coder", result, _MOST_EVENTS)


def overview_section(title: str, result: Spotting) -> Section:
    """The recording's extent, the counts, and the warnings."""
    clip = result.clip
    extent = f"{clip.frames} frames ({_clock(clip.frames / clip.fps)}) at {clip.fps:.5g} fps"
    overview = [
        ("Recording", f"{extent}, {clip.width}×{clip.height}"),
        ("Events", counted(Counter(event.kind for event in result.events)) or "none"),
        ("Blinks", str(len(result.blinks))),
        ("Speech", _frames(result.speech)),
        ("Unmeasured", _frames(result.unmeasured)),
        *((WARNING, f"{warning.message} [{warning.code}]") for warning in result.warnings),
    ]
    return Section(title, overview)


def ranked(result: Spotting) -> list[SpottedEvent]:
    """The events, the strongest first."""
    return sorted(result.events, key=lambda event: event.rank)


def ranked_section(title: str, result: Spotting, most: int) -> Section:
    """A row for each of the strongest events."""
    header = ("Rank", "Time", "Frames", "Kind", "Score", "Actions", "Emotion")
    rows = [_event_row(event, result) for event in ranked(result)[:most]]
    return Section(title, rows, header, _note(result, most))


def score_sections(scores: SpottingScores) -> Iterator[Section]:
    """MEGC's table."""
    tallies = {"micro": scores.micro, "macro": scores.macro, "overall": scores.overall}
    rows = [
        [
            kind,
            *map(str, (tally.coded, tally.spotted, tally.matched)),
            *map(_share, (tally.precision, tally.recall, tally.f1)),
            f"{tally.false_alarms_per_minute:.1f}",
        ]
        for kind, tally in tallies.items()
    ]
    header = ("", "Coded", "Spotted", "Matched", "Precision", "Recall", "F1", "False/min")
    note = f"Over {scores.minutes:.1f} minutes. A match has an IoU of at least 0.5, one to one."
    yield Section("Against the coding sheet", rows, header, note)


def _event_row(event: SpottedEvent, result: Spotting) -> list[str]:
    frames = (event.onset_frame, event.apex_frame, event.offset_frame)
    return [
        str(event.rank),
        _clock(*result.clip.seconds_at([event.apex_frame])),
        " ".join("?" if frame is None else str(frame) for frame in frames),
        f"{event.kind}, in speech" if event.during_speech else event.kind,
        f"{event.score:.1f}",
        facs_code(event.action_units) or ABSENT,
        event.emotion.label + "?" * event.unfamiliar if event.emotion else ABSENT,
    ]


def _note(result: Spotting, most: int) -> str:
    sentences = ["Frames are the onset, apex and offset."]
    if any(event.unfamiliar for event in result.events):
        sentences.append("A ? after an emotion marks a movement unlike the model's training.")
    if (more := len(result.events) - most) > 0:
        sentences.append(f"--export events also lists the {more} weaker ones.")
    if emotion := next((event.emotion for event in result.events if event.emotion), None):
        sentences.append(
            f"The model {emotion.model} was trained on {emotion.trained_on}, and is "
            f"{'' if emotion.validated else 'not '}validated on real clips."
        )
    return " ".join(sentences)


def _frames(stretches: Sequence[Stretch]) -> str:
    spans = listed([f"{each.start_frame}–{each.end_frame}" for each in stretches])
    return f"frames {spans}" if spans else "none"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def _share(value: float | None) -> str:
    return ABSENT if value is None else f"{value:.3f}"
