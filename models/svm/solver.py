"""Solving an SVM for a kernel matrix, with scikit-learn's LIBSVM."""

import numpy as np

# `SVC.fit` spends longer checking its arguments than solving a problem of this size, and a search
# solves thousands. The tests hold this binding's results to those of `SVC`.
from sklearn.svm import _libsvm

from microexpr.core.records import Floats, Integers
from microexpr.models.svm.machine import Machine, rivals
from microexpr.models.svm.settings import SvmSettings

# Ends the ill-conditioned problems at the edges of a grid, which can otherwise run for minutes.
MAX_ITERATIONS = 100_000


def solve(kernel: Floats, targets: Integers, settings: SvmSettings) -> Machine:
    """Fit to kernel values (N, N) and class numbers (N,), among which each of 0 to K − 1 occurs."""
    counts = np.bincount(targets)
    classes = len(counts)
    _libsvm.set_verbosity_wrap(0)
    support, _, _, duals, intercepts, *_ = _libsvm.fit(
        np.ascontiguousarray(kernel),
        targets.astype(np.float64),
        kernel="precomputed",
        C=settings.c,
        class_weight=counts.mean() / counts if settings.balanced else np.ones(classes),
        max_iter=MAX_ITERATIONS,
    )
    # LIBSVM packs a support vector's coefficients by rival; here each pair has its own column.
    columns, _ = rivals(classes)
    coefficients = np.zeros((len(targets), len(intercepts)))
    coefficients[support[:, None], columns[targets[support]]] = duals.T
    return Machine(classes, coefficients, intercepts)


def held_out_margins(
    training_kernel: Floats,
    held_out_kernel: Floats,
    targets: Integers,
    classes: int,
    settings: SvmSettings,
) -> Floats:
    """Fit to one fold (N, N) and return the margins (M, K) of the rest (M, N).

    A class that the fold lacks has a margin of −∞.
    """
    present = np.flatnonzero(np.bincount(targets))
    margins = np.full((len(held_out_kernel), classes), -np.inf)
    if len(present) == 1:
        margins[:, present] = 0.0
    else:
        machine = solve(training_kernel, np.searchsorted(present, targets), settings)
        margins[:, present] = machine.margins(held_out_kernel)
    return margins
