"""A dataset as it was read: the clips that can be used, and every row that can't."""

import math
from collections import Counter
from enum import StrEnum
from pathlib import Path

from pydantic import Field, computed_field

from microexpr.core.options import Options
from microexpr.core.records import Notice, Record
from microexpr.core.results import Kind


class Sample(Record):
    """One coded movement. Its frames are numbered as the sheet numbers them."""

    name: str = Field(description="Unique in its dataset, such as `01/EP02_01f`.")
    subject: str
    label: str | None = Field(description="After any class mapping.")
    path: Path = Field(description="A video, a ZIP of frames or a folder of frames.")
    fps: float | None = Field(description="Null where the video's own rate stands.")
    first_frame_number: int = Field(description="Of a video. Image files keep their own numbers.")
    face: int = Field(0, description="Its rank by size: 0 is the largest.")
    start_frame: int | None = Field(description="The onset, or the nearest frame that exists.")
    end_frame: int | None = Field(description="The offset, or the nearest frame that exists.")
    onset_frame: int | None = Field(description="As coded.")
    apex_frame: int | None = Field(description="As coded.")
    offset_frame: int | None = Field(description="As coded.")
    action_units: str = Field(description="As written, such as `4+L10`.")
    kind: Kind = Field(description="`unknown` unless the sheet says micro or macro.")
    line: int | None = Field(description="In the sheet, from 1.")

    def options(self, base: Options | None = None, *, whole_clip: bool = False) -> Options:
        """`base`, set to analyse `path` from onset to offset, or as a whole."""
        own = {
            "fps": self.fps,
            "first_frame_number": self.first_frame_number,
            "face": self.face,
            "start_frame": None if whole_clip else self.start_frame,
            "end_frame": None if whole_clip else self.end_frame,
        }
        return Options.checked(**(dict(base) if base else {}) | own)


class Cause(StrEnum):
    """A `bad_row` is at fault; one that is `left_out` was not asked for."""

    BAD_ROW = "bad_row"
    LEFT_OUT = "left_out"


class Skipped(Record):
    """A row that gave no sample."""

    line: int | None = Field(description="In the sheet, from 1.")
    subject: str
    clip: str
    cause: Cause
    reason: str


class Dataset(Record):
    """Every row below the sheet's header is among the `samples` or the `skipped`."""

    database: str | None = Field(description="The database recognised, if any.")
    database_fps: float | None = Field(description="That database's rate.")
    folder: Path
    sheet: Path | None = Field(description="Null for SMIC, whose folders are its labels.")
    samples: list[Sample]
    skipped: list[Skipped]
    warnings: list[Notice]

    @computed_field(description="The samples in each class.")  # type: ignore[prop-decorator]
    @property
    def class_counts(self) -> dict[str, int]:
        return dict(Counter(sorted(s.label for s in self.samples if s.label is not None)))

    def rate_warning(self, sample: Sample, video_fps: float) -> Notice | None:
        """A warning if a video, once opened, turns out not to have its database's rate."""
        expected = self.database_fps
        if sample.fps or expected is None or math.isclose(video_fps, expected, rel_tol=0.01):
            return None
        return Notice(
            code="unexpected_frame_rate",
            message=f"{sample.name} plays at {video_fps:g} fps, but {self.database} was recorded "
            f"at {expected:g}. The video's rate was used; give fps={expected:g} to override it.",
        )
