"""A row's onset, apex and offset, checked against each other and against the clip."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from microexpr.core.errors import Code, InputError
from microexpr.models.datasets.clips import Clip
from microexpr.models.datasets.coding import Column, Row

MISSING = frozenset({"", "/", "\\", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null"})
# `46.0` is 46, but `1.000` may be a thousand and `1.250` may be seconds.
_WHOLE_NUMBER = re.compile(r"([0-9]{1,15})(?:[.,]00?)?")
_THOUSANDS_GAP = re.compile(r"(?<=[0-9])[ '](?=[0-9]{3}\b)")


@dataclass(frozen=True)
class Frames:
    """The coded frames, the range to analyse, and what was doubtful, by warning code."""

    onset: int | None
    apex: int | None
    offset: int | None
    start: int | None
    end: int | None
    doubts: dict[str, str]


def read_frames(row: Row, clip: Clip, first_frame_number: int, *, long_video: bool) -> Frames:
    """Raises an `InputError` if the row leaves no range to analyse."""
    onset = _frame(row, Column.ONSET)
    # Sheets write 0 for an apex or offset that the coder could not place.
    apex, offset = _frame(row, Column.APEX) or None, _frame(row, Column.OFFSET) or None
    if onset is not None and offset is not None and offset <= onset:
        raise _bad(f"The offset, {offset}, is not after the onset, {onset}.")
    if onset is None and long_video:
        raise _bad("It has no onset, so its start in the video is unknown.")

    doubts = {}
    if onset is None and offset is not None:
        doubts["no_onset"] = "It has an offset but no onset, so it is analysed from the start."
    if apex is not None and not (onset or 0) <= apex <= (offset or apex):
        doubts["apex_out_of_range"] = (
            f"The apex, {apex}, is not between the onset and the offset, so it was ignored."
        )
        apex = None
    end = offset
    if long_video and offset is None:
        if apex is None or apex == onset:
            raise _bad("It has no offset and no later apex, so its end in the video is unknown.")
        doubts["no_offset"] = f"It has no offset, so it is analysed up to its apex, {apex}."
        end = apex

    start, clamped_end = _within(clip, onset, end, first_frame_number)
    if (start, clamped_end) != (onset, end):
        doubts["frames_missing"] = (
            f"It is coded as {_span(onset, end)}, but the clip has only "
            f"{_span(start, clamped_end)} of those, which were used."
        )
    return Frames(onset, apex, offset, start, clamped_end, doubts)


def _frame(row: Row, column: Column) -> int | None:
    if row[column].casefold() in MISSING | {"none"}:
        return None
    number = _WHOLE_NUMBER.fullmatch(_THOUSANDS_GAP.sub("", row[column]))
    if not number:
        raise _bad(
            f"The {column} {row[column]!r} is not a frame number. Write it in digits alone, "
            "with no point or comma, or leave it empty."
        )
    return int(number[1])


def _within(
    clip: Clip, start: int | None, end: int | None, first_frame_number: int
) -> tuple[int | None, int | None]:
    """The range, drawn in to the frames that the clip is known to have."""
    if not clip.is_folder:
        first = first_frame_number if clip.is_video else 0
        if end is not None and end <= first:
            raise _bad(f"The offset, {end}, is not after the video's first frame, {first}.")
        return None if start is None else max(start, first), end
    numbers = clip.frame_numbers
    inside = numbers[bisect_left(numbers, start or 0) : bisect_right(numbers, end or numbers[-1])]
    if len(inside) < 2:
        raise _bad(
            f"Fewer than 2 frames lie in {_span(start, end)}: the files of {clip.place} are "
            f"numbered {numbers[0]} to {numbers[-1]}."
        )
    return None if start is None else inside[0], None if end is None else inside[-1]


def _span(start: int | None, end: int | None) -> str:
    return f"frames {'from the first' if start is None else start} to {end or 'the last'}"


def _bad(reason: str) -> InputError:
    return InputError(Code.BAD_DATASET, reason)
