"""Making sure that a face which appears out of nowhere is the one that was being followed.

The flow can bend a similar face onto the reference. But then all of the skin is displaced,
which no expression brings about from one frame to the next.
"""

import math

import numpy as np

from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags, Floats

_OWN_SHAPE = 0.01  # face units: the misfit of every stranger among the tuning portraits was larger
_SUDDEN = 0.007  # face units from one frame to the next


def misfit(piece: Measurement) -> Floats:
    """`(T,)`: how far even the stillest skin lies from the reference's. NaN if not measured."""
    distances = np.linalg.norm(piece.flow[:, piece.canvas.site_rows], axis=-1)
    return np.asarray(np.quantile(distances, 0.25, axis=1))


def unrecognised(piece: Measurement, misfit_before: float) -> Flags:
    """The rows that neither resemble the reference closely nor carry on from one that is known.

    `misfit_before` is that of the frame before the piece, or NaN if its face was not known.
    """
    misfits = misfit(piece)
    known = misfits < _OWN_SHAPE
    for row, value in enumerate(misfits.tolist()):
        known[row] |= value - misfit_before < _SUDDEN
        misfit_before = value if known[row] else math.nan
    return np.asarray(piece.measured & ~known)
