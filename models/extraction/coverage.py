"""What became of every row of a dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from pydantic import Field

from microexpr.core.records import Notice, Record
from microexpr.models.datasets.records import Dataset, Sample, Skipped
from microexpr.models.extraction.clip import Measured


class Failure(Record):
    """A sound row whose clip could not be measured."""

    clip: str
    line: int | None = Field(description="In the sheet, from 1.")
    code: str = Field(description="As `analyze` would give it, such as `no_face`.")
    reason: str


class ClipWarning(Notice):
    """A kind of warning that clips got, in the words of the first."""

    clips: list[str]


class Coverage(Record):
    """Each of the `rows` is among the `clips`, the `skipped` or the `failed`."""

    database: str | None = Field(description="The database recognised, if any.")
    folder: Path
    sheet: Path | None
    rows: int
    clips: int = Field(description="Those measured, which all results are of.")
    cached: int = Field(description="How many of them an earlier run had measured.")
    subjects: int
    class_counts: dict[str, int]
    no_event: list[str] = Field(description="The clips in which `analyze` would find no event.")
    no_event_share: float = Field(description="Their share. They are still used and scored.")
    skipped: list[Skipped]
    failed: list[Failure]
    warnings: list[Notice] = Field(description="From reading the dataset.")
    clip_warnings: list[ClipWarning] = Field(description="From measuring its clips.")

    @classmethod
    def of(
        cls, dataset: Dataset, clips: Sequence[tuple[Sample, Measured]], failed: list[Failure]
    ) -> Self:
        """From the one or more `clips` that were measured, and those that were not."""
        no_event = [sample.name for sample, measured in clips if not measured.observation.events]
        return cls(
            database=dataset.database,
            folder=dataset.folder,
            sheet=dataset.sheet,
            rows=len(dataset.samples) + len(dataset.skipped),
            clips=len(clips),
            cached=sum(measured.cached for _, measured in clips),
            subjects=len({sample.subject for sample, _ in clips}),
            class_counts=Counter(sorted(sample.label for sample, _ in clips if sample.label)),
            no_event=no_event,
            no_event_share=len(no_event) / len(clips),
            skipped=dataset.skipped,
            failed=failed,
            warnings=dataset.warnings,
            clip_warnings=list(_by_code(dataset, clips)),
        )


def _by_code(dataset: Dataset, clips: Sequence[tuple[Sample, Measured]]) -> Iterator[ClipWarning]:
    messages: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for sample, measured in clips:
        rate = dataset.rate_warning(sample, measured.observation.fps)
        for notice in filter(None, [rate, *measured.observation.warnings]):
            messages[notice.code][sample.name] = notice.message
    for code, by_clip in messages.items():
        yield ClipWarning(code=code, message=next(iter(by_clip.values())), clips=list(by_clip))
