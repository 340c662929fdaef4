"""Train and evaluate on a simulated database of CASME II's layout and size.

    python -m benchmarks.database PORTRAITS FOLDER             # features, evaluation and controls
    python -m benchmarks.database PORTRAITS FOLDER --compare   # also `compare` with its sweeps

PORTRAITS holds the Face Research Lab London Set as `NNN_neutral.jpg`. The database is made in
FOLDER once and kept. Features are always measured anew. `benchmarks.search` times GridSearchCV.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.search import timed
from benchmarks.simulated_database import write_database
from microexpr.core.engine import Engine
from microexpr.core.features.catalogue import MainDirections
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.experiments.compare import compare_features
from microexpr.models.extraction.cache import FeatureCache
from microexpr.models.extraction.dataset import Extractor, read_dataset
from microexpr.models.options import CompareOptions
from microexpr.models.svm.grids import mdmo_grid

OPTIONS = CompareOptions(classes="paper")
DRAWS = 5


def measure_mdmo(folder: Path, extractor: Extractor) -> FeatureTable:
    extraction = extractor.extract(read_dataset(folder, OPTIONS), OPTIONS, [MainDirections()])
    data = extraction.coverage
    print(
        f"{data.clips} simulated clips of {data.subjects} subjects, {data.cached} cached, "
        f"{len(data.failed)} failed, {data.no_event_share:.1%} with no event"
    )
    return extraction.table([MainDirections()])


def controls(table: FeatureTable) -> None:
    """Labels that no movement predicts must score no better than chance."""
    rng, classes = np.random.default_rng(0), table.classes
    subjects = table.subject_numbers
    labellings = {
        "Shuffled labels": lambda: rng.permutation(table.labels),
        "Labels by subject": lambda: rng.permutation(np.resize(classes, subjects.max() + 1))[
            subjects
        ],
    }
    for name, draw in labellings.items():
        tables = [FeatureTable(table.variants, draw(), table.subjects) for _ in range(DRAWS)]
        uars = [evaluate(each, mdmo_grid()).uar for each in tables]
        print(
            f"{name}: UAR {np.mean(uars):.3f} ({min(uars):.3f} to {max(uars):.3f} in {DRAWS} "
            f"draws); chance is {1 / len(classes):.3f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("portraits", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--compare", action="store_true", help="also run compare (slow)")
    arguments = parser.parse_args()
    folder, engine = arguments.folder, Engine()
    write_database(folder, arguments.portraits, engine.landmarker())
    print(f"{os.cpu_count()} cores, on {engine.device}, {len(mdmo_grid())} settings")

    with TemporaryDirectory() as scratch:
        extractor = Extractor(engine, FeatureCache(Path(scratch, "mdmo")))
        _, table = timed("Features", lambda: measure_mdmo(folder, extractor))
        timed("Features, from the cache", lambda: measure_mdmo(folder, extractor))
        _, scores = timed("Nested evaluation", lambda: evaluate(table, mdmo_grid()))
        low, high = scores.intervals["uar"]
        print(
            f"UAR {scores.uar:.3f} ({low:.3f} to {high:.3f}), accuracy {scores.accuracy:.3f}, "
            f"UF1 {scores.uf1:.3f}"
        )
        controls(table)
        if arguments.compare:
            fresh = replace(extractor, cache=FeatureCache(Path(scratch, "compare")))
            _, comparison = timed("Compare", lambda: compare_features(folder, OPTIONS, fresh))
            for title, each in comparison.features.items():
                print(f"  {title:<20} UAR {each.uar:.3f}, accuracy {each.accuracy:.3f}")


if __name__ == "__main__":
    main()
