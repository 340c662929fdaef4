"""The pictures of each frame of a studied clip, from a second pass over its source."""

from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from microexpr.app.pictures.colours import flow_colours
from microexpr.app.pictures.framing import Framing
from microexpr.app.pictures.motion import Motion
from microexpr.core.analysis import Study
from microexpr.core.engine import Engine
from microexpr.core.features.replay import posed_frames
from microexpr.core.media.clip import Pixels
from microexpr.core.records import Floats
from microexpr.core.results import Event
from microexpr.core.stages import mapped

_WHITE = 240  # for the face's brightest skin, whatever the exposure and the bit depth
_THREADS = 2
_PALE = [128 + level // 2 for level in range(256)]


class Layers(NamedTuple):
    """One frame. `flow` is coarse, and is enlarged when it is shown."""

    face: Image.Image
    magnified: Image.Image
    flow: Image.Image

    def coloured(self) -> Image.Image:
        """The flow's colours on a pale copy of the face."""
        pale = self.face.point(_PALE).convert("RGB")
        return ImageChops.multiply(pale, self.flow.resize(pale.size, Image.Resampling.BICUBIC))


class Film:
    """The face held still, with scales that suit the `events`."""

    def __init__(
        self, study: Study, events: Sequence[Event], engine: Engine, width_px: int
    ) -> None:
        self.study, self._engine = study, engine
        canvas = study.measurement.canvas
        self.framing = Framing(canvas.outline, width_px)
        self.motion = Motion(study, events, self.framing.cells)
        reference = self.framing.resampled(study.reference.frame.pixels, canvas.face_to_source)
        middle = tuple(slice(size // 5, -size // 5) for size in reference.shape)
        self._exposure = _WHITE / max(float(np.quantile(reference[middle], 0.995)), 1)

    def layers(self, rows: set[int] | None = None) -> Generator[Layers]:
        """Of every frame, or of those `rows`, in order.

        A frame that was not measured shows the place where the face was last seen.
        """
        with closing(posed_frames(self.study)) as frames:
            numbered = ((row, *frame) for row, frame in enumerate(frames))
            wanted = (frame for frame in numbered if rows is None or frame[0] in rows)
            for _, layers in mapped(self._layers, wanted, _THREADS, self._engine.computing):
                yield layers

    def _layers(self, frame: tuple[int, Pixels, Floats]) -> Layers:
        row, pixels, pose = frame
        return Layers(
            self._picture(pixels, pose),
            self._picture(pixels, pose, self.motion.warp(row)),
            Image.fromarray(flow_colours(self.motion.field(row))),
        )

    def _picture(self, source: Pixels, pose: Floats, shifts: Floats | None = None) -> Image.Image:
        levels = self.framing.resampled(source, pose, shifts) * self._exposure
        return Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
