"""What is stored about a job, and what is shown of it."""

from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import Field

from microexpr.app.problem import Problem
from microexpr.core.exports.formats import Format
from microexpr.core.options import Checked, Options
from microexpr.core.records import Record
from microexpr.core.results import Analysis
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.results import Spotting
from microexpr.models.experiments.evaluate import DatasetEvaluation
from microexpr.models.experiments.train import Training
from microexpr.models.options import EvaluateOptions, TrainOptions

_now = partial(datetime.now, UTC)


class JobKind(StrEnum):
    """What a job does."""

    ANALYZE = "analyze"
    SPOT = "spot"
    BATCH = "batch"
    EVALUATE = "evaluate"
    TRAIN = "train"


class Status(StrEnum):
    """A job is `running` from when a worker first takes it, even while it waits for another."""

    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class BatchClip(Record):
    """One clip of a batch, with either its analysis or its error."""

    name: str = Field(description="Its path in the ZIP, or in the datasets folder.")
    analysis: Analysis | None = None
    error: Problem | None = None


class Batch(Record):
    """The result of a batch."""

    clips: list[BatchClip] = Field(description="Every clip that was found, by folder and name.")


Result = Analysis | Spotting | Batch | DatasetEvaluation | Training


class Shape(NamedTuple):
    """What a kind of job takes, what it gives, and in which formats."""

    options: type[Checked]
    result: type[Result]
    formats: list[str]


SHAPES = {
    JobKind.ANALYZE: Shape(Options, Analysis, ["json", "html", *Format]),
    JobKind.SPOT: Shape(SpotOptions, Spotting, ["json", "html", *Format]),
    JobKind.BATCH: Shape(Options, Batch, ["json", "clips", *Format]),
    JobKind.EVALUATE: Shape(EvaluateOptions, DatasetEvaluation, ["json", "html"]),
    JobKind.TRAIN: Shape(TrainOptions, Training, ["json", "html"]),
}


class Order(Record):
    """What was asked for."""

    kind: JobKind
    name: str = Field(description="The upload's file name, or else `dataset`.")
    uploaded: bool = Field(description="Whether the input came as a file.")
    dataset: str | None = Field(description="The folder named, in the ZIP or on the server.")
    keep: bool = Field(description="Whether the upload stays until the job is deleted.")
    options: dict[str, Any] = Field(description="Every option that has a value.")
    created_at: datetime = Field(default_factory=_now)
    format_version: Literal[1] = Field(default=1, description="Of the job's stored files.")

    @property
    def checked_options(self) -> Any:
        """An instance of the kind's own class of options."""
        return SHAPES[self.kind].options.checked(**self.options)


def formats_of(order: Order) -> list[str]:
    """What its result can be fetched as. Spotting has curves only if they were asked for."""
    has_curves = order.options.get("curves", True)
    return [form for form in SHAPES[order.kind].formats if has_curves or form != Format.CURVES]


class Advance(Record):
    """How far the work has come."""

    progress: float = Field(description="From 0 to 1. It never falls.")
    stage: str | None = Field(description="What is being done, while the job runs.")


class Ending(Record):
    """How a job ended."""

    status: Status
    ended_at: datetime | None = Field(default_factory=_now, description="Null until it ends.")
    error: Problem | None = Field(default=None, description="Why it failed, if it did.")


class Identity(Record):
    """A job's address."""

    id: str = Field(description="As in `/v1/jobs/{id}`.")


class Job(Order, Advance, Ending, Identity):
    """A piece of long work. Ask for it again until `ended_at` is set."""

    formats: list[str] = Field(description="What its result's `format` may be.")
