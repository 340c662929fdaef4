"""Measuring a recording about a second at a time, against references that are renewed."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from microexpr.core.engine import Engine
from microexpr.core.events.series import runs
from microexpr.core.measurement import Measurement, Meter
from microexpr.core.media.clip import Frame
from microexpr.core.options import Options
from microexpr.core.spotting.identity import misfit, unrecognised
from microexpr.core.spotting.renewal import has_turned, next_reference_row, reference_at
from microexpr.core.spotting.stitching import rows_of, without
from microexpr.core.tracking.reference import Reference

_PIECE_SECONDS = 1.0
_PIECE_BYTES = 2**26  # a piece's frames are held, since any may become a reference
_FRAMES_IN_STEP = 16  # pieces are whole multiples of the tracker's blocks
_REMEMBERED = 3  # recent references that a lost face is compared with, besides the first


class Piece(NamedTuple):
    """Consecutive frames against one reference, whose own row is `origin`."""

    measurement: Measurement
    reference: Reference
    origin: Measurement


class _Anchor(NamedTuple):
    reference: Reference
    meter: Meter
    origin: Measurement


class Follower:
    """Follows one person. Make it and use it while the engine is `computing`.

    A new reference is only ever a frame that matched the one before it, and a face that was lost
    must match an earlier reference, so that somebody else doesn't take its place.
    """

    def __init__(self, reference: Reference, fps: float, options: Options, engine: Engine) -> None:
        self._fps, self._options, self._engine = fps, options, engine
        self._first = self._anchor = self._anchored(reference)
        self._earlier: deque[_Anchor] = deque(maxlen=_REMEMBERED)
        self._attempts = 0
        fitting = min(_PIECE_SECONDS * fps, _PIECE_BYTES / reference.frame.pixels.nbytes)
        self._piece_frames = _FRAMES_IN_STEP * max(1, round(fitting / _FRAMES_IN_STEP))

    def pieces(self, frames: Iterator[Frame]) -> Generator[Piece]:
        """Every frame once, in order."""
        held: list[Frame] = []
        last_misfit = math.nan
        while held or (held := [*islice(frames, 1)]):
            anchor = self._anchor
            piece = self._recognised(anchor, self._topped_up(held, frames), last_misfit)
            done = self._move_on(held, piece)
            yield Piece(rows_of(piece, slice(done)), anchor.reference, anchor.origin)
            last_misfit = misfit(rows_of(piece, slice(done - 1, done)))[0]
            del held[:done]

    def _recognised(self, anchor: _Anchor, frames: Iterable[Frame], before: float) -> Measurement:
        piece = anchor.meter.measure(frames, self._fps)
        return without(piece, unrecognised(piece, before))

    def _topped_up(self, held: list[Frame], frames: Iterator[Frame]) -> Iterator[Frame]:
        """The held frames and then new ones, which are held too, until they make a piece."""
        yield from held
        for frame in islice(frames, self._piece_frames - len(held)):
            held.append(frame)
            yield frame

    def _move_on(self, frames: list[Frame], piece: Measurement) -> int:
        """Change the reference if need be, and say how many frames needn't be measured again."""
        if not piece.measured.any():
            self._try_an_earlier_reference(frames[-1])
            return len(frames)
        # A head that has turned out of the old reference's reach may be within a new one's.
        before_loss = rows_of(piece, slice(runs(piece.measured)[0].stop))
        if has_turned(before_loss) and self._renew(frames, before_loss):
            return len(before_loss.measured)
        self._renew(frames, piece)
        return len(frames)

    def _renew(self, frames: list[Frame], piece: Measurement) -> bool:
        anchor, options = self._anchor, self._options
        # The caller's own landmarks hold for their frame alone.
        if options.landmarks or (row := next_reference_row(piece, anchor.origin)) is None:
            return False
        landmarker = self._engine.landmarker(options.landmark_backend)
        reference = reference_at(row, frames, piece, anchor.reference, landmarker)
        if reference is None:
            return False
        self._switch_to(self._anchored(reference))
        return True

    def _try_an_earlier_reference(self, frame: Frame) -> None:
        """One at a time, as each may search the whole picture."""
        others = [each for each in (self._first, *self._earlier) if each is not self._anchor]
        if others:
            self._attempts += 1
            anchor = others[self._attempts % len(others)]
            if self._recognised(anchor, [frame], math.nan).measured[0]:
                self._switch_to(anchor)

    def _switch_to(self, anchor: _Anchor) -> None:
        if not any(each is self._anchor for each in (self._first, *self._earlier)):
            self._earlier.append(self._anchor)
        self._anchor = anchor

    def _anchored(self, reference: Reference) -> _Anchor:
        meter = Meter(reference, self._options, self._engine)
        return _Anchor(reference, meter, meter.measure([reference.frame], self._fps))
