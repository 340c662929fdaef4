"""Every feature on one dataset: Table 2, Figure 6 and Tables 5 to 8 of Liu et al. (2016)."""

from itertools import product
from pathlib import Path

from pydantic import Field

from microexpr.core.features.catalogue import (
    BiWoof,
    Feature,
    FlowGrid,
    HoofRois,
    HoofWhole,
    LbpTop,
    MainDirections,
)
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.evaluation.paper import weight_curve
from microexpr.models.evaluation.results import Choice, Evaluation, WeightCurve
from microexpr.models.evaluation.work import Progress
from microexpr.models.experiments.learnable import extract_learnable
from microexpr.models.experiments.outcome import Outcome
from microexpr.models.extraction.dataset import Extractor, read_dataset
from microexpr.models.options import CompareOptions
from microexpr.models.svm.grids import named_grid

_CASME_FRAMES, _CASME_II_FRAMES = 70, 150
_RADII, _BINS = range(1, 5), range(4, 11)
_MDMO = "MDMO"


class Comparison(Outcome):
    """Each feature's nested scores, with those of the paper's protocol beside them."""

    frames: int = Field(description="The normalised frame count.")
    features: dict[str, Evaluation] = Field(
        description="The rows of Table 2. The `variants` of each are the sweeps of Tables 5 to 8."
    )
    weight_curves: list[WeightCurve] = Field(
        description="Figure 6: MDMO of the original and the normalised frames, with the SVM that "
        "the paper's protocol picks for the original."
    )


def contenders(frames: int, *, sweeps: bool) -> dict[str, list[Feature]]:
    """Each row of the table, and the variants among which its search chooses."""
    rows: dict[str, list[Feature]] = {
        _MDMO: [MainDirections()],
        f"{_MDMO}, {frames} frames": [MainDirections(frames=frames)],
        "LBP-TOP": [
            LbpTop(frames=frames, radius=r, time_radius=t, uniform=uniform, neighbours=n)
            for r, t, uniform, n in product(_RADII, _RADII, (True, False), (4, 8))
        ],
        "HOOF-whole": [HoofWhole(frames=frames, bins=bins) for bins in _BINS],
        "HOOF-ROIs": [HoofRois(frames=frames, bins=bins) for bins in _BINS],
        "Bi-WOOF": [BiWoof()],
        "Flow grid": [FlowGrid()],
    }
    return {
        title: variants if sweeps or len(variants) == 1 else [variants[0].of({"frames": frames})]
        for title, variants in rows.items()
    }


def compare_features(folder: Path, options: CompareOptions, extractor: Extractor) -> Comparison:
    """Each clip is measured once for all features, and all are scored on the same clips."""
    dataset = read_dataset(folder, options)
    frames = options.frames or (_CASME_FRAMES if dataset.database == "CASME" else _CASME_II_FRAMES)
    rows = contenders(frames, sweeps=options.sweeps)
    features = [feature for variants in rows.values() for feature in variants]
    extraction = extract_learnable(dataset, options, features, extractor, options.split)
    held_out = options.model_dump(include={"split", "folds"})
    evaluations = {
        title: evaluate(
            extraction.table(variants),
            named_grid(options.search, variants[0].name),
            **held_out,
            metric=options.metric,
            optimistic=True,
            progress=_titled(title, extractor.progress),
        )
        for title, variants in rows.items()
    }
    best = evaluations[_MDMO].optimistic
    assert best is not None
    curves = [
        weight_curve(
            extraction.table([feature]),
            Choice(variant=str(feature), settings=best.choice.settings),
            **held_out,
            progress=_titled(title, extractor.progress),
        )
        for title, (feature, *_) in rows.items()
        if isinstance(feature, MainDirections)
    ]
    return Comparison(
        frames=frames,
        features=evaluations,
        weight_curves=curves,
        data=extraction.coverage,
        settings=options.model_dump(mode="json"),
    )


def _titled(title: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{title}: {stage}", done, total)
