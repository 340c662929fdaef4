"""Feature vectors with a known structure, shaped like MDMO's."""

import numpy as np

from microexpr.models.evaluation.table import FeatureTable
from microexpr.models.svm.grids import make_grid
from microexpr.models.svm.settings import Encoding, Kernel

CLASSES = ("negative", "others", "positive", "surprise")
SMALL_GRID = [
    *make_grid(Encoding.CARTESIAN, Kernel.RBF, magnitude_weights=[0.5], cs=[10, 1], gammas=[0.3]),
    *make_grid(
        Encoding.RAW_ANGLES, Kernel.POLYNOMIAL, magnitude_weights=[0.9], coefs=[1], degrees=[1, 2]
    ),
]


def mdmo_of(motion):
    """From each region's motion as a complex number, (N, 36), to MDMO vectors."""
    size = np.abs(motion)
    return np.hstack([size / size.max(axis=1, keepdims=True), np.angle(motion)])


def mdmo_table(*, subjects=10, clips=80, classes=4, signal=6.0, quirk=0.5, shares=None, seed=0):
    """Each class moves four regions by `signal` times the noise; each subject adds a `quirk`."""
    rng = np.random.default_rng(seed)

    def noise(rows):
        return rng.normal(size=(rows, 36)) + 1j * rng.normal(size=(rows, 36))

    owners = np.arange(clips) * subjects // clips
    targets = np.arange(clips) % classes if shares is None else rng.choice(classes, clips, p=shares)
    actions = (np.arange(36) // 4 == targets[:, None]) * np.exp(1j * targets[:, None])
    motion = signal * actions + quirk * noise(subjects)[owners] + noise(clips)
    return FeatureTable(
        {"mdmo": mdmo_of(motion)},
        [CLASSES[target] for target in targets],
        [f"s{owner:02}" for owner in owners],
    )


def relabelled(table, labels):
    return FeatureTable(table.variants, labels, table.subjects, table.clips)
