"""Speech, as it looks: the mouth opens and closes several times in quick succession."""

import numpy as np

from microexpr.core.events.series import bridged, smoothed
from microexpr.core.measurement import Measurement
from microexpr.core.records import Flags

_LOWER_LIP, _UPPER_LIP = [56, 57, 58], [50, 51, 52]
_SWING = 0.015  # face units: about a millimetre
_SYLLABLE_SECONDS = 0.45  # the longest that one opening or one closing takes
_LEAST_TURNS = 4  # one expression turns once, and two turn three times
_MARGIN_SECONDS = 0.2


def find_speech(measurement: Measurement) -> Flags:
    """`(T,)`: the frames in which the person seems to speak. Chewing and laughter count too."""
    down, fps = measurement.flow[:, :66, 1], measurement.fps
    opening = down[:, _LOWER_LIP].mean(1) - down[:, _UPPER_LIP].mean(1)
    opening = smoothed(bridged(opening, measurement.measured), 0.015 * fps)
    if np.ptp(opening) < _SWING:
        return np.zeros(len(opening), bool)
    # Importing it takes most of a second, which a cold command on a still mouth is spared.
    from scipy.signal import find_peaks

    span = 2 * max(1, round(_SYLLABLE_SECONDS * fps)) + 1
    peaks = [find_peaks(sign * opening, prominence=_SWING, wlen=span)[0] for sign in (1, -1)]
    turns = np.sort(np.concatenate(peaks))
    speaking, margin = np.zeros(len(opening), bool), round(_MARGIN_SECONDS * fps)
    for phrase in np.split(turns, np.flatnonzero(np.diff(turns) > _SYLLABLE_SECONDS * fps) + 1):
        if len(phrase) >= _LEAST_TURNS:
            speaking[max(0, phrase[0] - margin) : phrase[-1] + margin + 1] = True
    return speaking
