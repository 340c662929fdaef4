"""Reading a source to its end, as an analysis does."""

from dataclasses import dataclass

import numpy as np
import pytest

from microexpr.core.errors import InputError
from microexpr.core.limits import Limits
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from tests.media.files import index_of


@dataclass
class Reading:
    numbers: list
    times: list
    pixels: np.ndarray
    fps: float
    warnings: dict

    @property
    def indices(self):
        """What each frame spells, if they came from `numbered_frames`."""
        return [index_of(pixels) for pixels in self.pixels]


def read(source, limits=None, **options):
    clip = open_clip(source, Options(**options), limits or Limits())
    frames = list(clip.frames())
    return Reading(
        [frame.number for frame in frames],
        [frame.time_seconds for frame in frames],
        np.stack([frame.pixels for frame in frames]),
        clip.fps,
        {notice.code: notice.message for notice in clip.warnings},
    )


def refusal(source, limits=None, **options):
    with pytest.raises(InputError) as caught:
        read(source, limits, **options)
    return caught.value
