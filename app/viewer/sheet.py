"""The accepted events as a coding sheet, which `models.datasets` reads."""

from collections.abc import Callable, Iterator
from pathlib import PurePath

from microexpr.app.viewer.review import Decision, Review, Verdict
from microexpr.core.exports.columns import Result, facs_code
from microexpr.core.results import Event
from microexpr.core.tables import Cell, csv_bytes

# The same for every result, so that sheets can be joined. The loader reads no `model_` column.
_HEADER = (
    *("subject", "file", "label", "onset", "apex", "offset", "notes"),
    *("first_frame_number", "fps", "face_index"),
    *("model_onset", "model_apex", "model_offset", "model_action_units"),
    *("model_label", "model_probability", "model_name", "model_validated"),
)

FaceRank = Callable[[Event, int], int | None]
"""The rank by size, in some frame, of the face that an event was found on. None if it is lost."""


def coding_sheet(name: str, result: Result, review: Review, face_rank: FaceRank) -> bytes:
    """`name` is the file's. Frames keep the numbers that the coder saw."""
    settings = result.provenance.settings
    subject = review.subject or PurePath(name).stem

    def row(event: Event, decision: Decision) -> list[Cell]:
        frames = decision.frames(event)
        # Training finds the face anew at the onset, where it may have another rank.
        rank = face_rank(event, frames[0])
        notes = [*_unseen_ends(event, decision), *["face not found at onset"] * (rank is None)]
        return [
            *(subject, name, decision.label, *frames, "; ".join(notes)),
            *(settings["first_frame_number"], settings["fps"], rank),
            *_guesses(event),
        ]

    rows = (
        row(result.events[index], decision)
        for index, decision in sorted(review.decisions.items())
        if decision.verdict is Verdict.ACCEPTED
    )
    return csv_bytes(_HEADER, rows)


def _unseen_ends(event: Event, decision: Decision) -> Iterator[str]:
    """An empty cell would make training read from the recording's start, or to its end."""
    if event.onset_frame is None and decision.onset_frame is None:
        yield "onset unseen"
    if event.offset_frame is None and decision.offset_frame is None:
        yield "offset unseen"


def _guesses(event: Event) -> list[Cell]:
    seen = [event.onset_frame, event.apex_frame, event.offset_frame, facs_code(event.action_units)]
    if (emotion := event.emotion) is None:
        return [*seen, None, None, None, False]
    probability = round(emotion.probabilities[emotion.label], 3)
    return [*seen, emotion.label, probability, emotion.model, emotion.validated]
