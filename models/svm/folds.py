"""Dividing clips into folds, so that no subject is on both sides of a split."""

import numpy as np

from microexpr.core.records import Integers

INNER_FOLDS = 5


def deal(groups: Integers, folds: int) -> Integers:
    """Each clip's fold (N,), from its group (N,). With too few groups, each is its own fold.

    Labels play no part, so a held-out subject's labels can't shape the folds of the others.
    """
    distinct, ranks = np.unique(groups, return_inverse=True)
    # Shuffled, since subjects are often numbered by session or condition.
    return np.random.default_rng(0).permutation(len(distinct))[ranks] % folds
