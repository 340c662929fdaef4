"""The features of a clip's events: from onset to offset, measured from the onset.

Training and recognition both come here, so a model is given what it was trained on.
"""

from contextlib import suppress

import numpy as np

from microexpr.core.analysis import examine
from microexpr.core.engine import Engine
from microexpr.core.errors import InputError
from microexpr.core.features.catalogue import Feature
from microexpr.core.features.vectors import Vectors
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.presets import Method
from microexpr.core.records import Floats
from microexpr.core.results import Event

_SAME_FACE = 0.5  # face units: how far the landmarks found may lie from those followed


class Windows:
    """Examines a clip, and gives any feature of its whole range or of one of its events."""

    def __init__(self, source: Source, options: Options, engine: Engine) -> None:
        self._source, self.options, self._engine = source, options, engine
        self._whole = self._examine(options)
        self.study = self._whole.study
        self.analysis = self.study.analysis
        # Only the latest is kept, so that memory doesn't grow with the number of events.
        self._latest: tuple[Options, Vectors] | None = None

    def vector(self, feature: Feature, event: Event | None, like: Options | None = None) -> Floats:
        """Of the event, or else the whole range; with the preset and alignment of `like`."""
        options = self.options
        if like is not None and Method.of(like) != Method.of(options):
            options = options.model_copy(
                update={"preset": like.preset, "alignment": like.alignment}
            )
        elif event is None:
            return self._whole(feature)
        if event is not None:
            options = self._narrowed(options, event)
        if self._latest is None or self._latest[0] != options:
            self._latest = options, self._same_face(options) if event else self._examine(options)
        return self._latest[1](feature)

    def _examine(self, options: Options) -> Vectors:
        return Vectors(examine(self._source, options, self._engine), self._engine)

    def _narrowed(self, options: Options, event: Event) -> Options:
        """The event as a clip of its own."""
        start, end = event.mdmo.start_frame, event.mdmo.end_frame
        neutral = event.neutral_frame
        measurement = self.study.measurement
        numbers = measurement.frame_numbers[measurement.measured].tolist()
        reference = min(numbers, key=lambda n: (not start <= n <= end, abs(n - neutral)))
        frames = {"start_frame": start, "end_frame": end, "reference_frame": reference}
        return options.model_copy(update=frames)

    def _same_face(self, options: Options) -> Vectors:
        """The face is found anew, as in training, unless that would lose it or find another's.

        A caller's own landmarks belong to the clip's reference frame, so they are carried along.
        """
        assert options.reference_frame is not None
        measurement = self.study.measurement
        row = measurement.frame_numbers.searchsorted(options.reference_frame)
        followed = measurement.landmarks_px(int(row))
        if options.landmarks is None:
            with suppress(InputError):
                vectors = self._examine(options)
                face = vectors.study.reference.face
                if np.abs(face.landmarks - followed).mean() < _SAME_FACE * face.interocular_px:
                    return vectors
        return self._examine(Options.checked(**dict(options) | {"landmarks": followed.tolist()}))
