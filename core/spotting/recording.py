"""A recording: the segments that it is read in, and the result that they add up to."""

import sys
from collections.abc import Generator, Iterator, Sequence
from itertools import chain
from time import perf_counter

from microexpr.core.analysis import provenance
from microexpr.core.engine import Engine
from microexpr.core.face.backend import Landmarker
from microexpr.core.media.clip import Clip, Frame
from microexpr.core.media.salvage import SalvagedClip
from microexpr.core.media.source import Source, open_clip
from microexpr.core.spotting.assembly import assemble
from microexpr.core.spotting.following import Follower
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.results import Segment, Spotting
from microexpr.core.spotting.segments import read_segments
from microexpr.core.stages import ahead, read_ahead
from microexpr.core.tracking.reference import Reference, choose_reference

_PIECES_AHEAD = 3


class Recording:
    """Raises `InputError` if the source or the options are at fault."""

    def __init__(self, source: Source, options: SpotOptions, engine: Engine) -> None:
        self._source, self._options, self._engine = source, options, engine
        self._started = perf_counter()
        self._clip = self._open()
        self.frame_count = self._clip.frame_count

    def segments(self, previous: Segment | None = None) -> Generator[Segment]:
        """Every segment in order, or those after `previous`, which an earlier run gave.

        They are the same either way, for measuring resumes at a bookmark, some seconds earlier.
        Decoding, tracking, the flow and the search for events run side by side.
        """
        if previous and previous.lead_in_frame is None:
            return
        clip, engine, options = self._clip, self._engine, self._options
        with read_ahead(clip) as decoded:
            first = next(decoded)
            with engine.computing():
                follower = Follower(self._chosen(first), clip.fps, options, engine)
            bookmark = previous.bookmark if previous else None
            pieces = follower.pieces(chain([first], decoded), bookmark)
            with ahead(pieces, _PIECES_AHEAD, engine.computing) as measured:
                segments = read_segments(measured, options, previous)
                # The engine's switches must not stay on while the caller has the segment.
                while segment := self._next(segments):
                    if segment.lead_in_frame is None:
                        warnings = [*clip.warnings, *segment.warnings]
                        segment = segment.model_copy(update={"warnings": warnings})
                    yield segment

    def result(self, segments: Sequence[Segment]) -> Spotting:
        """Put the segments together."""
        timings_ms = {"spotting": round(1000 * (perf_counter() - self._started), 1)}
        made = provenance(self._clip, self._options, self._engine, timings_ms)
        return assemble(segments, self._options.fps, made)

    def _open(self) -> Clip:
        # Memory doesn't grow with the frames here, which is what their limit guards against.
        limits = self._engine.limits.model_copy(update={"frames": sys.maxsize})
        return SalvagedClip(open_clip(self._source, self._options, limits))

    def _next(self, segments: Iterator[Segment]) -> Segment | None:
        with self._engine.computing():
            return next(segments, None)

    def _landmarker(self) -> Landmarker:
        return self._engine.landmarker(self._options.landmark_backend)

    def _chosen(self, first: Frame) -> Reference:
        return choose_reference(self._clip, first, self._options, self._landmarker)
