"""Whether skin moves as muscles pull it, or as it does when they let go."""

import numpy as np
from scipy.optimize import nnls

from microexpr.core.anatomy.actions import jaw_drop
from microexpr.core.events.evidence import LID_ZONE
from microexpr.core.records import Floats
from microexpr.core.tracking.canvas import Canvas

_BETTER_REVERSED = 0.85  # the reversed change's misfit, as a share of the change's own


def lets_go(change: Floats, canvas: Canvas) -> bool:
    """Whether facial actions explain `change (sites, 2)` clearly better when it is reversed."""
    pulls = np.concatenate([*canvas.actions, [jaw_drop(canvas.landmarks, canvas.sites)]])
    skin = canvas.sites_from_eyes > LID_ZONE
    columns, target = pulls[:, skin].reshape(len(pulls), -1).T, change[skin].ravel()
    return bool(nnls(columns, -target)[1] < _BETTER_REVERSED * nnls(columns, target)[1])
