"""Time the settings search against scikit-learn's GridSearchCV, on the same grid and cores.

    python -m benchmarks.search            # one search each way, and our nested evaluation
    python -m benchmarks.search --nested   # also GridSearchCV inside each subject's fold (slow)

The vectors are synthetic, with CASME II's size and class shares, and classes that overlap.
"""

import argparse
import os
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from microexpr.core.records import Floats
from microexpr.models.evaluation.nested import evaluate
from microexpr.models.evaluation.search import search
from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.svm.folds import INNER_FOLDS
from microexpr.models.svm.grids import Grid, mdmo_grid
from microexpr.models.svm.settings import Encoding, Kernel
from microexpr.models.svm.solver import MAX_ITERATIONS
from tests.models.tables import mdmo_table

Outcome = TypeVar("Outcome")
SVC_KERNELS = {Kernel.POLYNOMIAL: "poly", Kernel.LINEAR: "linear", Kernel.RBF: "rbf"}


def equation_15(vectors: Floats, weight: float, encoding: Encoding) -> Floats:
    magnitudes, directions = np.hsplit(vectors, 2)
    if encoding is Encoding.CARTESIAN:
        directions = np.hstack([magnitudes * np.cos(directions), magnitudes * np.sin(directions)])
    return np.hstack([weight * magnitudes, (1 - weight) * directions])


def grid_search(grid: Grid) -> Any:
    svm = SVC(class_weight="balanced", max_iter=MAX_ITERATIONS)
    points = [
        {
            "weigh__kw_args": [{"weight": point.magnitude_weight, "encoding": point.encoding}],
            "svm__kernel": [SVC_KERNELS[point.kernel]],
            "svm__C": [point.c],
            "svm__gamma": [point.gamma],
            "svm__coef0": [point.coef],
            "svm__degree": [point.degree],
        }
        for point in grid
    ]
    pipeline = Pipeline([("weigh", FunctionTransformer(equation_15)), ("svm", svm)])
    folds = GroupKFold(INNER_FOLDS)
    return GridSearchCV(pipeline, points, scoring="balanced_accuracy", cv=folds, n_jobs=-1)


def nested_grid_search(table: FeatureTable, grid: Grid) -> float:
    vectors, targets, subjects = table.variants["mdmo"], table.targets, table.subject_numbers
    predicted = np.empty_like(targets)
    for kept, held in LeaveOneGroupOut().split(vectors, groups=subjects):
        fitted = grid_search(grid).fit(vectors[kept], targets[kept], groups=subjects[kept])
        predicted[held] = fitted.predict(vectors[held])
    return float(balanced_accuracy_score(targets, predicted))


def timed(name: str, work: Callable[[], Outcome]) -> tuple[float, Outcome]:
    start = perf_counter()
    outcome = work()
    seconds = perf_counter() - start
    print(f"{name:<34}{seconds:8.2f} s", flush=True)
    return seconds, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nested", action="store_true", help="also nest GridSearchCV")
    nested = parser.parse_args().nested

    table = mdmo_table(subjects=26, clips=250, signal=1.2, shares=[0.28, 0.5, 0.13, 0.09])
    grid = mdmo_grid()
    print(f"250 clips, 26 subjects, {len(grid)} settings, {os.cpu_count()} cores")

    def their_search() -> Any:
        vectors = table.variants["mdmo"]
        return grid_search(grid).fit(vectors, table.targets, groups=table.subject_numbers)

    # The first run starts GridSearchCV's worker processes, which is not charged to it.
    grid_search(grid[:4]).fit(table.variants["mdmo"], table.targets, groups=table.subject_numbers)
    ours, _ = timed("One search, microexpr", lambda: search(table, grid))
    theirs, _ = timed("One search, GridSearchCV", their_search)
    print(f"  {theirs / ours:.1f} times faster")

    ours, evaluation = timed("Nested evaluation, microexpr", lambda: evaluate(table, grid))
    print(f"  UAR {evaluation.uar:.3f}")
    if nested:
        theirs, uar = timed("Nested, GridSearchCV", lambda: nested_grid_search(table, grid))
        print(f"  UAR {uar:.3f}; microexpr is {theirs / ours:.1f} times faster")


if __name__ == "__main__":
    main()
