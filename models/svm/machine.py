"""A solved one-against-one SVM, as a function of kernel values."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from microexpr.core.records import Floats, Integers


@cache
def rivals(classes: int) -> tuple[Integers, Integers]:
    """For each class and each of its rivals, (K, K − 1): the pair's column and its sign.

    Pairs run (0, 1), (0, 2), ..., (1, 2), ... as in LIBSVM, and the sign is 1 for a pair's first.
    """
    columns = np.zeros((classes, classes), np.int64)
    columns[np.triu_indices(classes, 1)] = np.arange(classes * (classes - 1) // 2)
    own, rank = np.indices((classes, classes - 1))
    rival = rank + (rank >= own)
    return (columns + columns.T)[own, rival], np.sign(rival - own)


@dataclass(frozen=True, eq=False)
class Machine:
    """`coefficients` (N, pairs) weigh the N training vectors; `intercepts` are (pairs,)."""

    classes: int
    coefficients: Floats
    intercepts: Floats

    def decision_values(self, kernel: Floats) -> Floats:
        """From kernel values (M, N) to (M, pairs). Positive favours a pair's first class."""
        return kernel @ self.coefficients + self.intercepts

    def margins(self, kernel: Floats) -> Floats:
        """(M, K): how each class fares against its strongest rival.

        A class that wins all its pairs has the only positive margin, so the largest margin agrees
        with LIBSVM's vote. Unlike votes, margins don't tie, and they can be calibrated.
        """
        columns, signs = rivals(self.classes)
        margins: Floats = (self.decision_values(kernel)[:, columns] * signs).min(axis=2)
        return margins
