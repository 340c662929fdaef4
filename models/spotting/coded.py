"""The movements that a coding sheet lists for one recording."""

from pathlib import Path

from microexpr.core.errors import Code, InputError
from microexpr.core.events.describe import LONGEST_MICRO_SECONDS
from microexpr.core.records import Notice
from microexpr.core.results import Kind
from microexpr.core.spotting.results import Spotting
from microexpr.models.datasets.clips import Clip, ClipIndex
from microexpr.models.datasets.coding import Coding, Column, Row
from microexpr.models.datasets.databases import recognise
from microexpr.models.datasets.frames import read_frames
from microexpr.models.datasets.names import subject_key
from microexpr.models.datasets.row_options import row_options
from microexpr.models.datasets.samples import coded_kind
from microexpr.models.spotting.scores import Interval, Trial


class CodedRecording:
    """A recording's rows. Raises `InputError` if the sheet can't say which those are.

    `sheet_first_frame` is what the sheet calls a video's first frame, unless a row says otherwise.
    Rows that can't be used are left out, each with one of the `warnings`.
    """

    def __init__(self, coding: Coding, recording: Path, sheet_first_frame: int = 1) -> None:
        if not {Column.ONSET, Column.OFFSET} <= coding.columns:
            raise _bad("The sheet needs an onset and an offset column to score spotting.")
        self._clip = _as_clip(recording)
        self._intervals: list[Interval] = []  # with a video's frames counted from 0
        self.warnings: list[Notice] = []
        rows = _rows_of(self._clip, coding)
        if not rows:
            message = "No row of the sheet names this recording, so every event is a false alarm."
            self.warnings.append(Notice(code="not_coded", message=message))
        for row in rows:
            try:
                first = row_options(row, sheet_first_frame).first_frame_number
                frames = read_frames(row, self._clip, first, long_video=True)
            except InputError as error:
                message = f"Line {row.line} of the sheet was left out. {error.detail}"
                self.warnings.append(Notice(code="bad_row", message=message))
            else:
                shift = first if self._clip.is_video else 0
                onset, offset = (frames.start or 0) - shift, (frames.end or 0) - shift
                self._intervals.append(Interval(onset, offset, coded_kind(row)))

    def trial(self, result: Spotting) -> Trial:
        """The coded movements that start in the result's range, numbered as it numbers frames."""
        clip = result.clip
        shift = result.provenance.settings["first_frame_number"] if self._clip.is_video else 0
        coded = []
        for onset, offset, kind in self._intervals:
            if clip.frame_numbers[0] <= onset + shift <= clip.frame_numbers[-1]:
                is_brief = (offset - onset) / clip.fps <= LONGEST_MICRO_SECONDS
                by_length = Kind.MICRO if is_brief else Kind.MACRO
                kind = by_length if kind is Kind.UNKNOWN else kind
                coded.append(Interval(onset + shift, offset + shift, kind))
        return Trial([*map(Interval.of, result.events)], coded, clip.frames / clip.fps)


def _as_clip(recording: Path) -> Clip:
    path = recording.absolute()
    named = path.parent if path.name == "color" else path  # as CAS(ME)³ keeps its frames
    name = named.name if path.is_dir() else named.stem
    return Clip(path, name, named.parent.parts[-3:], is_folder=path.is_dir())


def _rows_of(clip: Clip, coding: Coding) -> list[Row]:
    index, database = ClipIndex(clip.path, [clip]), recognise(coding, [clip])
    subjects = {subject_key(row[Column.SUBJECT]) for row in coding.rows}
    rows = [
        row
        for row in coding.rows
        if any(
            index.find(name, row[Column.SUBJECT], subjects)
            for name in [row[Column.FILE], *(database.names_for(row) if database else [])]
        )
    ]
    if len({subject_key(row[Column.SUBJECT]) for row in rows}) > 1:
        raise _bad(
            f"The sheet lists {clip.name!r} under several subjects. Keep the recording in a "
            "folder named after its subject."
        )
    return rows


def _bad(detail: str) -> InputError:
    return InputError(Code.BAD_DATASET, detail, "labels")
