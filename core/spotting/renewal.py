"""When a reference has served its time, and which frame takes its place."""

import numpy as np
from scipy import ndimage

from microexpr.core.anatomy.layout import transform
from microexpr.core.events.blinks import eye_closure
from microexpr.core.events.evidence import LID_ZONE
from microexpr.core.face.landmarks import Face
from microexpr.core.measurement import MOST_TURN_RADIANS, Measurement
from microexpr.core.records import Flags

_DUE_SECONDS, _OVERDUE_SECONDS = 10, 20
_TURNED_RADIANS = 0.1
_NEARLY_LOST_RADIANS = 0.8 * MOST_TURN_RADIANS
_MOVED = 0.3  # face units across the picture, in which light and perspective change
_NEUTRAL = 0.02  # face units: nine tenths of the skin lies this near the reference's
_OPEN = 0.4  # the closure below which the eyes are open,
_OPEN_SECONDS = 0.06  # if they stay so this long on either side
_HIDDEN_IRIS = 0.6  # eyes are shut while the iris has less than this share of its edges


def has_turned(piece: Measurement, radians: float = _TURNED_RADIANS) -> bool:
    """Whether the head, when it was last seen, had turned well away from the reference."""
    turns = piece.turn_radians[piece.measured]
    return bool(len(turns) and np.linalg.norm(turns[-1]) > radians)


def next_reference_row(piece: Measurement, origin: Measurement) -> int | None:
    """The row that should become the reference, if any. `origin` is the present one's own row.

    A reference that is merely old waits for a neutral face. One that no longer suits the head's
    pose, or that shows shut eyes, gives way to any frame with open ones. One that is about to lose
    the face can't wait for that.
    """
    if not piece.measured.any():
        return None
    if has_turned(piece, _NEARLY_LOST_RADIANS):
        return int(np.flatnonzero(piece.measured)[-1])
    iris, own_iris = piece.eyes[:, 0].mean(1), origin.eyes[0, 0].mean()
    age_seconds = piece.times_seconds[-1] - origin.times_seconds[0]
    is_urgent = (
        age_seconds > _OVERDUE_SECONDS
        or has_turned(piece)
        or np.linalg.norm(piece.shift[piece.measured][-1]) > _MOVED
        or own_iris < _HIDDEN_IRIS * np.nanmedian(iris)
    )
    if not is_urgent and age_seconds < _DUE_SECONDS:
        return None
    is_open = piece.measured & (eye_closure(piece) < _OPEN) & (iris > _HIDDEN_IRIS * own_iris)
    is_open = ndimage.minimum_filter1d(is_open, 2 * round(_OPEN_SECONDS * piece.fps) + 1)
    rows = np.flatnonzero(is_open & _is_neutral(piece))
    if is_urgent and (has_turned(piece) or not len(rows)):
        rows = np.flatnonzero(is_open)
    return int(rows[-1]) if len(rows) else None


def _is_neutral(piece: Measurement) -> Flags:
    canvas = piece.canvas
    skin = piece.flow[:, canvas.site_rows][:, canvas.sites_from_eyes > LID_ZONE]
    return np.asarray(np.quantile(np.linalg.norm(skin, axis=-1), 0.9, axis=1) < _NEUTRAL)


def tracked_face(measurement: Measurement, row: int) -> Face:
    """The reference's landmarks, shifted to where the face is in that row."""
    canvas = measurement.canvas
    return Face(transform(canvas.face_to_source, canvas.landmarks + measurement.shift[row]))
