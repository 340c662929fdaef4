"""A clip's coded and measured frames, and the part of the face that moved."""

import re
from enum import StrEnum
from typing import Self

from pydantic import Field

from microexpr.core.records import Record
from microexpr.core.results import ApexByMethod, Event
from microexpr.models.datasets.records import Sample

_BROW_ACTIONS = frozenset({1, 2, 4})
_MOUTH_ACTIONS = frozenset({8, *range(10, 19), 20, *range(22, 29)})


class FacialArea(StrEnum):
    """The rows of the paper's Table 1. `mix` is both the eyebrows and the mouth."""

    EYEBROW = "eyebrow"
    MOUTH = "mouth"
    MIX = "mix"
    OTHERS = "others"


class Timing(Record):
    """One clip's frames, as coded and as measured."""

    clip: str
    area: FacialArea | None = Field(description="Null if no action units were coded.")
    coded_onset_frame: int | None = None
    coded_apex_frame: int | None = None
    coded_offset_frame: int | None = None
    onset_frame: int | None = None
    apex_by_method: ApexByMethod | None = Field(default=None, description="Null with no event.")
    offset_frame: int | None = None

    @classmethod
    def of(cls, sample: Sample, event: Event | None) -> Self:
        """From a dataset's sample and the event found in its clip."""
        return cls(
            clip=sample.name,
            area=facial_area(sample.action_units),
            coded_onset_frame=sample.onset_frame,
            coded_apex_frame=sample.apex_frame,
            coded_offset_frame=sample.offset_frame,
            onset_frame=event.onset_frame if event else None,
            apex_by_method=event.apex_by_method if event else None,
            offset_frame=event.offset_frame if event else None,
        )


def facial_area(action_units: str) -> FacialArea | None:
    """Where coded action units, such as `4+L10`, move the face. The grouping is our reading."""
    actions = {int(number) for number in re.findall("[0-9]+", action_units)}
    if not actions:
        return None
    if actions & _BROW_ACTIONS:
        return FacialArea.MIX if actions & _MOUTH_ACTIONS else FacialArea.EYEBROW
    return FacialArea.MOUTH if actions & _MOUTH_ACTIONS else FacialArea.OTHERS
