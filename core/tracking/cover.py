"""Telling the frames that show the reference's face from those that show a hand or a stranger."""

import numpy as np

from microexpr.core.records import Flags, Floats

# The least likeness of the brows, cheeks, jaw and lips on either side. In real smiles and speech
# the first three stayed above 0.8, 0.55 and 0.4; parted lips may look like anything but a blank.
_LEAST_LIKENESS = np.repeat([0.6, 0.4, 0.3, -1], 2)
_LEAST_DETAIL = 0.15
_SUDDEN_LOSS = 0.08  # of likeness, in every part of the upper face at once
_IDENTICAL = 0.9999  # the reference and its copies, which set no standard for noisy frames
_FRINGE_SECONDS = 0.3  # how long a hand may take to arrive or leave
_FRINGE_LOSS = 0.1


def shows_the_face(appearance: Floats, held: Flags, fps: float, *, relayed: bool) -> Flags:
    """`(T,)`, from `Appearance`'s summaries `(T, 2, 8)` of the frames that the tracker `held`.

    Without the relay a broad smile is left unaligned, so far less likeness can be asked for.
    """
    likeness, detail = appearance[:, 0], appearance[:, 1]
    least = _LEAST_LIKENESS if relayed else _LEAST_LIKENESS / 4
    shown: Flags = held & ((likeness > least) & (detail > _LEAST_DETAIL)).all(1)
    _drop_strangers(shown, likeness[:, :4].max(1))
    if shown.any() and not shown.all():
        _drop_fringes(shown, likeness[:, :6].min(1), round(_FRINGE_SECONDS * fps))
    return shown


def _drop_strangers(shown: Flags, likeness: Floats) -> None:
    """Another face in the same place is fairly alike, but becomes so in one step."""
    last = -1.0
    for row in np.flatnonzero(shown & (likeness < _IDENTICAL)):
        if likeness[row] < last - max(_SUDDEN_LOSS, 2 * (1 - last)):
            shown[row] = False
        else:
            last = likeness[row]


def _drop_fringes(shown: Flags, likeness: Floats, most_frames: int) -> None:
    """A hand on its way drags the flow along before it covers enough to be noticed."""
    doubtful = shown & (likeness < np.median(likeness[shown]) - _FRINGE_LOSS)
    for _ in range(most_frames):
        beside_a_gap = np.append(~shown[1:], False) | np.append(False, ~shown[:-1])
        shown &= ~(doubtful & beside_a_gap)
