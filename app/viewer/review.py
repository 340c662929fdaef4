"""What a coder made of a result's events. It is kept apart from what was measured and guessed."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Final, Self, TypeVar

from pydantic import ConfigDict, Field, StringConstraints

from microexpr.core.errors import Code, InputError
from microexpr.core.exports.columns import Result
from microexpr.core.options import FrameNumber
from microexpr.core.records import Record
from microexpr.core.results import Event

FORMAT_VERSION: Final = 1

_Event = TypeVar("_Event", bound=Event)
Words = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^\P{Cc}*$"),
]


class Verdict(StrEnum):
    """Only `accepted` events go into the sheet."""

    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Decision(Record):
    """A coder's word on one event. What is null is undecided, or stands as it was measured."""

    model_config = ConfigDict(extra="forbid")

    verdict: Verdict | None = None
    label: Words | None = Field(default=None, description="The coder's, never the model's.")
    onset_frame: FrameNumber | None = None
    apex_frame: FrameNumber | None = None
    offset_frame: FrameNumber | None = None

    def frames(self, event: Event) -> tuple[int, int, int]:
        """Onset, apex and offset. An end that nobody has seen is the last that was measured."""
        return (
            event.mdmo.start_frame if self.onset_frame is None else self.onset_frame,
            event.apex_frame if self.apex_frame is None else self.apex_frame,
            event.mdmo.end_frame if self.offset_frame is None else self.offset_frame,
        )


class Change(Record):
    """Only the fields that are present are replaced, so that two coders' changes both stay."""

    model_config = ConfigDict(extra="forbid")

    subject: Words | None = Field(default=None, description="Who was filmed.")
    decisions: dict[int, Decision] = Field(
        default={}, description="By the event's index in the result's `events`."
    )


class Review(Change):
    """All that has been decided about one clip or recording."""

    format_version: int = FORMAT_VERSION
    revision: int = Field(default=0, description="The number of changes so far.")

    def after(self, change: Change, result: Result) -> Self:
        """Raises an `InputError` if the change doesn't fit the result."""
        decisions = dict(self.decisions)
        for index, decision in change.decisions.items():
            fields = decision.model_dump(exclude_unset=True)
            decisions[index] = decisions.get(index, Decision()).model_copy(update=fields)
            _check_frames(decisions[index], event_at(result.events, index), result)
        merged = {"decisions": decisions, "revision": self.revision + 1}
        return self.model_copy(update=change.model_dump(exclude_unset=True) | merged)


def event_at(events: Sequence[_Event], index: int) -> _Event:
    """Raises an `InputError` if there is none."""
    if not 0 <= index < len(events):
        detail = f"There is no event {index}. The result has {len(events)}, counted from 0."
        raise InputError(Code.NOT_FOUND, detail)
    return events[index]


def _check_frames(decision: Decision, event: Event, result: Result) -> None:
    onset, apex, offset = frames = decision.frames(event)
    numbers = result.clip.frame_numbers
    for field, frame in zip(("onset_frame", "apex_frame", "offset_frame"), frames, strict=True):
        if frame not in numbers:
            detail = f"There is no frame {frame} among {numbers[0]} to {numbers[-1]}."
            raise InputError(Code.BAD_OPTION, detail, field)
    if not onset <= apex <= offset or onset == offset:
        raise InputError(
            Code.BAD_OPTION,
            f"That would give onset {onset}, apex {apex} and offset {offset}. The offset must "
            "come after the onset, with the apex between them.",
        )
