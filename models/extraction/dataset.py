"""Measuring every clip of a dataset, on every core."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from microexpr.core.engine import Engine
from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import Feature
from microexpr.core.options import Options
from microexpr.core.records import Floats
from microexpr.models.datasets.loading import load_dataset
from microexpr.models.datasets.records import Dataset, Sample
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.evaluation.work import Progress, run_steps, unreported
from microexpr.models.extraction.cache import FeatureCache, Observation
from microexpr.models.extraction.clip import Measured, measure_clip
from microexpr.models.extraction.coverage import Coverage, Failure
from microexpr.models.options import DatasetOptions


@dataclass(frozen=True, eq=False)
class Extraction:
    """The clips that could be measured, and an account of all rows."""

    clips: list[tuple[Sample, Measured]]
    coverage: Coverage

    def vectors(self, feature: Feature) -> Floats:
        """`(clips, D)`."""
        return np.stack([measured.vectors[feature] for _, measured in self.clips])

    def table(self, variants: Sequence[Feature]) -> FeatureTable:
        """Those features of the clips, which must all have labels."""
        samples = [sample for sample, _ in self.clips]
        return table_of(samples, {str(each): self.vectors(each) for each in variants})


@dataclass(frozen=True)
class Extractor:
    """What work on a dataset needs: an engine, a cache, and someone to tell of its progress."""

    engine: Engine
    cache: FeatureCache
    progress: Progress = unreported

    def extract(
        self,
        dataset: Dataset,
        options: DatasetOptions,
        features: Sequence[Feature],
        *,
        whole_clips: bool = False,
    ) -> Extraction:
        """Measure each sample from onset to offset, or whole. A bad clip doesn't stop the rest."""
        base = Options.checked(preset=options.preset, alignment=options.alignment)

        def attempt(sample: Sample) -> Measured | Failure:
            try:
                own = sample.options(base, whole_clip=whole_clips)
                measured = measure_clip(sample.path, own, features, self.engine, self.cache)
                if whole_clips:
                    _require_apex_inside(sample, measured.observation)
                return measured
            except InputError as error:
                return Failure(
                    clip=sample.name, line=sample.line, code=error.code, reason=error.detail
                )

        at_once = self.engine.clips_at_once
        outcomes = run_steps(
            "Measuring clips", attempt, dataset.samples, self.progress, threads=at_once
        )
        pairs = zip(dataset.samples, outcomes, strict=True)
        clips = [(sample, outcome) for sample, outcome in pairs if isinstance(outcome, Measured)]
        failed = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
        if not clips:
            reasons = " ".join(f"{each.clip}: {each.reason}" for each in failed[:3])
            detail = f"None of the {len(failed)} clips could be measured. {reasons}"
            raise InputError(Code.BAD_DATASET, detail, "dataset")
        return Extraction(clips, Coverage.of(dataset, clips, failed))


def _require_apex_inside(sample: Sample, clip: Observation) -> None:
    apex = sample.apex_frame
    if apex is not None and not clip.first_frame <= apex <= clip.last_frame:
        detail = f"The apex {apex} lies outside frames {clip.first_frame} to {clip.last_frame}."
        raise InputError(Code.BAD_DATASET, detail)


def read_dataset(folder: Path, options: DatasetOptions, *, need_labels: bool = True) -> Dataset:
    """`load_dataset`, as the options ask."""
    reading = options.model_dump(include={"classes", "fps", "first_frame_number", "keep_macro"})
    return load_dataset(folder, options.labels, need_labels=need_labels, **reading)


def table_of(samples: Sequence[Sample], variants: dict[str, Floats]) -> FeatureTable:
    """Vectors `(samples, D)` with their labels, subjects and names."""
    return FeatureTable(
        variants,
        [str(sample.label) for sample in samples],
        [sample.subject for sample in samples],
        [sample.name for sample in samples],
    )
