"""A dataset's features as a table, for other programs."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from microexpr.core.errors import Code, InputError
from microexpr.core.features.catalogue import Feature
from microexpr.core.tables import csv_bytes
from microexpr.models.experiments.outcome import Outcome
from microexpr.models.extraction.dataset import Extraction, Extractor, read_dataset
from microexpr.models.options import FeatureOptions


class Export(Outcome):
    """A table that was written, with what it was made from."""

    path: Path
    sizes: dict[str, int] = Field(description="The number of values in each feature.")


def export_features(
    folder: Path, output: Path, options: FeatureOptions, extractor: Extractor
) -> Export:
    """Write a row for each clip, as CSV or NPZ by the suffix of `output`. Labels are optional."""
    write = _WRITERS.get(output.suffix.lower())
    if write is None:
        detail = f"output: {output} must end in {' or '.join(_WRITERS)}."
        raise InputError(Code.BAD_OPTION, detail, "output")
    dataset, features = read_dataset(folder, options, need_labels=False), options.variants
    if dataset.sheet and output.exists() and output.samefile(dataset.sheet):
        detail = f"output: {output} is the coding sheet. Choose another name."
        raise InputError(Code.BAD_OPTION, detail, "output")
    extraction = extractor.extract(dataset, options, features)
    output.write_bytes(write(extraction, features))
    return Export(
        path=output,
        sizes={str(feature): extraction.vectors(feature).shape[1] for feature in features},
        data=extraction.coverage,
        settings=options.model_dump(mode="json"),
    )


def _descriptions(extraction: Extraction) -> dict[str, list[Any]]:
    clips = extraction.clips
    return {
        "clip": [sample.name for sample, _ in clips],
        "subject": [sample.subject for sample, _ in clips],
        "label": [sample.label or "" for sample, _ in clips],
        "event_found": [bool(measured.observation.events) for _, measured in clips],
    }


def _csv(extraction: Extraction, features: Sequence[Feature]) -> bytes:
    columns = _descriptions(extraction)
    for feature in features:
        values = extraction.vectors(feature).T
        columns |= {f"{feature}[{index}]": list(own) for index, own in enumerate(values)}
    return csv_bytes(list(columns), zip(*columns.values(), strict=True))


def _npz(extraction: Extraction, features: Sequence[Feature]) -> bytes:
    vectors = {str(feature): extraction.vectors(feature) for feature in features}
    contents = io.BytesIO()
    np.savez_compressed(contents, allow_pickle=False, **_descriptions(extraction), **vectors)
    return contents.getvalue()


_WRITERS: dict[str, Callable[[Extraction, Sequence[Feature]], bytes]] = {".csv": _csv, ".npz": _npz}
