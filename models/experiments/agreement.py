"""Comparing the frames that `analyze` finds with a dataset's coded ones."""

from pathlib import Path

from pydantic import Field

from microexpr.core.errors import Code, InputError
from microexpr.core.results import Event
from microexpr.models.agreement.differences import Agreement, agreement
from microexpr.models.agreement.timing import Timing
from microexpr.models.datasets.records import Sample
from microexpr.models.experiments.outcome import Outcome
from microexpr.models.extraction.cache import Observation
from microexpr.models.extraction.dataset import Extractor, read_dataset
from microexpr.models.options import DatasetOptions


class DatasetAgreement(Outcome, Agreement):
    """The agreement, with what it was made from."""

    trimmed_clips: int = Field(
        description="Those that start at the coded onset or end at the coded offset, which "
        "flatters the agreement on these two."
    )


def measure_agreement(
    folder: Path, options: DatasetOptions, extractor: Extractor
) -> DatasetAgreement:
    """Clips are analysed whole, so that the coded frames don't guide the measuring."""
    dataset = read_dataset(folder, options, need_labels=False)
    if not any(map(_coded_frames, dataset.samples)):
        detail = "No row has an onset, apex or offset to agree with. Add a column headed apex."
        raise InputError(Code.BAD_DATASET, detail, "labels")
    extraction = extractor.extract(dataset, options, [], whole_clips=True)
    seen = [(sample, measured.observation) for sample, measured in extraction.clips]
    return DatasetAgreement(
        **dict(agreement([Timing.of(sample, _event(sample, clip)) for sample, clip in seen])),
        trimmed_clips=sum(
            sample.onset_frame == clip.first_frame or sample.offset_frame == clip.last_frame
            for sample, clip in seen
        ),
        data=extraction.coverage,
        settings=options.model_dump(mode="json"),
    )


def _coded_frames(sample: Sample) -> list[int]:
    frames = sample.onset_frame, sample.apex_frame, sample.offset_frame
    return [frame for frame in frames if frame is not None]


def _event(sample: Sample, clip: Observation) -> Event | None:
    """The strongest that overlaps the coded onset to offset: a clip may hold other movements."""
    first = clip.first_frame if sample.start_frame is None else sample.start_frame
    last = clip.last_frame if sample.end_frame is None else sample.end_frame
    near = [e for e in clip.events if e.mdmo.start_frame <= last and e.mdmo.end_frame >= first]
    return max(near, key=lambda event: event.score, default=None)
