"""Turning a coding table's rows into samples, with a reason for each row that gives none."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Notice
from microexpr.core.results import Kind
from microexpr.models.datasets.clips import Clip, ClipIndex
from microexpr.models.datasets.coding import Coding, Column, Row
from microexpr.models.datasets.databases import Database, best_copy
from microexpr.models.datasets.frames import MISSING, read_frames
from microexpr.models.datasets.names import label_key, subject_key
from microexpr.models.datasets.records import Cause, Sample, Skipped
from microexpr.models.datasets.row_options import row_options


@dataclass(frozen=True)
class Reading:
    """How the caller wants the rows read; `load_dataset` describes each."""

    mapping: Mapping[str, str] | None
    fps: float | None
    first_frame_number: int
    need_labels: bool
    keep_macro: bool


class _LeftOutError(Exception):
    """A sound row that the caller did not ask for."""


class Sampler:
    """Reads every row into `samples`, with their `clips`, or `skipped`, and keeps `warnings`."""

    def __init__(
        self, coding: Coding, index: ClipIndex, database: Database | None, reading: Reading
    ) -> None:
        self.samples: list[Sample] = []
        self.skipped: list[Skipped] = []
        self.warnings: list[Notice] = []
        self.clips: list[Clip] = []
        self._matches: list[list[Clip]] = []
        self._names: set[str] = set()
        self._index, self._database, self._reading = index, database, reading
        self._long_videos = database is not None and database.long_videos
        self._subjects = _spellings((row[Column.SUBJECT] for row in coding.rows), subject_key)
        self._labels = _spellings((row[Column.LABEL] for row in coding.rows), label_key)
        self._lines: dict[tuple[Clip, int | None], int | None] = {}
        for row in coding.rows:
            try:
                self._add(row)
            except InputError as error:
                self._skip(row, Cause.BAD_ROW, error.detail)
            except _LeftOutError as error:
                self._skip(row, Cause.LEFT_OUT, str(error))
        self._warn_of_unused_clips()

    def _add(self, row: Row) -> None:
        clip = self._clip(row)
        label, kind = self._label(row), coded_kind(row)
        if kind is Kind.MACRO and self._long_videos and not self._reading.keep_macro:
            raise _LeftOutError("It is a macro-expression.")
        own = row_options(row, self._reading.first_frame_number)
        first = own.first_frame_number
        frames = read_frames(row, clip, first, long_video=self._long_videos)
        if (earlier := self._lines.setdefault((clip, frames.onset), row.line)) != row.line:
            raise _bad(f"It repeats the clip and the onset of line {earlier}.")

        subject = self._subjects[subject_key(row[Column.SUBJECT])]
        name = self._unique_name(f"{subject}/{clip.name}", frames.onset, row)
        self.warnings += [
            Notice(code=code, message=f"Line {row.line}, {name}: {doubt}")
            for code, doubt in frames.doubts.items()
        ]
        self.clips.append(clip)
        self.samples.append(
            Sample(
                name=name,
                subject=subject,
                label=label,
                path=clip.path,
                fps=self._reading.fps or own.fps or self._known_fps(clip),
                first_frame_number=first if clip.is_video else 0,
                face=own.face,
                start_frame=frames.start,
                end_frame=frames.end,
                onset_frame=frames.onset,
                apex_frame=frames.apex,
                offset_frame=frames.offset,
                action_units=row[Column.ACTION_UNITS],
                kind=kind,
                line=row.line,
            )
        )

    def _clip(self, row: Row) -> Clip:
        for column in (Column.SUBJECT, Column.FILE):
            if row[column].casefold() in MISSING:
                raise _bad(f"It has no {column}.")
        subject = row[Column.SUBJECT]
        names = self._database.names_for(row) if self._database else [row[Column.FILE]]
        found = next(
            filter(None, (self._index.find(n, subject, self._subjects) for n in names)), []
        )
        self._matches.append(found)
        if not found:
            raise _bad(f"No clip named {names[0]!r} was found for subject {subject}.")
        if len(found) > 1 and self._database is None:
            raise _bad(
                f"{names[0]!r} could be {found[0].path} or {found[1].path}. "
                "Give its folder or its extension too."
            )
        return best_copy(found)

    def _label(self, row: Row) -> str | None:
        written, mapping = row[Column.LABEL], self._reading.mapping
        if label_key(written) in MISSING:
            if self._reading.need_labels:
                raise _bad("It has no label.")
            return None
        if mapping is None:
            return self._labels[label_key(written)]
        if label_key(written) not in mapping:
            raise _LeftOutError(f"The class mapping has no class for the label {written!r}.")
        return mapping[label_key(written)]

    def _known_fps(self, clip: Clip) -> float | None:
        return None if clip.is_video or self._database is None else self._database.rate(clip)

    def _unique_name(self, name: str, onset: int | None, row: Row) -> str:
        if self._long_videos:
            name = f"{name}@{onset}"
        taken = name in self._names
        self._names.add(name)
        return f"{name} (line {row.line})" if taken else name

    def _warn_of_unused_clips(self) -> None:
        copied = [copies for copies in self._matches if len(copies) > 1]
        if copied and self._database:
            message = (
                "Clips exist in several copies, and those used are like "
                f"{best_copy(copied[0]).place}. To use others, give their folder as the dataset."
            )
            self.warnings.append(Notice(code="several_copies", message=message))
        named = {clip for copies in self._matches for clip in copies}
        if unlisted := [clip for clip in self._index.clips if clip not in named]:
            message = f"Clips that no row names: {len(unlisted)}, such as {unlisted[0].place}."
            self.warnings.append(Notice(code="unlisted_clips", message=message))

    def _skip(self, row: Row, cause: Cause, reason: str) -> None:
        subject, clip = row[Column.SUBJECT], row[Column.FILE]
        self.skipped.append(
            Skipped(line=row.line, subject=subject, clip=clip, cause=cause, reason=reason)
        )


def _spellings(written: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """For each key, its commonest spelling."""
    return {key(text): text for text, _ in reversed(Counter(written).most_common())}


def coded_kind(row: Row) -> Kind:
    """`unknown` unless the row says micro or macro."""
    written = row[Column.KIND].casefold()
    return next((kind for kind in Kind if written.startswith(kind)), Kind.UNKNOWN)


def _bad(reason: str) -> InputError:
    return InputError(Code.BAD_DATASET, reason)
