"""Measuring a recording about a second at a time, against references that are renewed."""

import math
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from microexpr.core.engine import Engine
from microexpr.core.events.series import runs
from microexpr.core.face.landmarks import Face
from microexpr.core.measurement import Measurement, Meter
from microexpr.core.media.clip import Frame
from microexpr.core.options import Options
from microexpr.core.spotting.identity import misfit, unrecognised
from microexpr.core.spotting.renewal import has_turned, next_reference_row, tracked_face
from microexpr.core.spotting.results import Bookmark, Renewal
from microexpr.core.spotting.stitching import rows_of, without
from microexpr.core.tracking.reference import Reference

_PIECE_SECONDS = 1.0
_PIECE_BYTES = 2**26  # a piece's frames are held, since any may become a reference
_FRAMES_IN_STEP = 16  # so that a piece doesn't end in a block of only a few frames
_REMEMBERED = 3  # recent references that a lost face is compared with, besides the first


class Piece(NamedTuple):
    """Consecutive frames against one reference, whose own row is `origin`.

    `bookmark` is the last that was made before them.
    """

    measurement: Measurement
    reference: Reference
    origin: Measurement
    bookmark: Bookmark | None


@dataclass(eq=False)
class _Anchor:
    """A reference. Its meter and its own row are made when they are first needed."""

    reference: Reference
    renewal: Renewal | None = None
    gauge: tuple[Meter, Measurement] | None = None


class Follower:
    """Follows one person. Make it and use it while the engine is `computing`.

    A new reference is only ever a frame that matched the one before it, and a face that was lost
    must match an earlier reference, so that somebody else doesn't take its place.
    """

    def __init__(self, reference: Reference, fps: float, options: Options, engine: Engine) -> None:
        self._fps, self._options, self._engine = fps, options, engine
        self._first = self._anchor = _Anchor(reference)
        self._earlier: deque[_Anchor] = deque(maxlen=_REMEMBERED)
        self._attempts = 0
        fitting = min(_PIECE_SECONDS * fps, _PIECE_BYTES / reference.frame.pixels.nbytes)
        self._piece_frames = _FRAMES_IN_STEP * max(1, round(fitting / _FRAMES_IN_STEP))

    def pieces(self, frames: Iterator[Frame], bookmark: Bookmark | None = None) -> Generator[Piece]:
        """Every frame once, in order, or those after the `bookmark` of an earlier run."""
        held: list[Frame] = []
        last_misfit = self._skip_to(bookmark, frames) if bookmark else math.nan
        while held or (held := [*islice(frames, 1)]):
            anchor = self._anchor
            piece = self._recognised(anchor, self._topped_up(held, frames), last_misfit)
            done = self._move_on(held, piece)
            origin = self._gauge(anchor)[1]
            yield Piece(rows_of(piece, slice(done)), anchor.reference, origin, bookmark)
            last_misfit = float(misfit(rows_of(piece, slice(done - 1, done)))[0])
            if self._anchor.gauge is None:
                bookmark = self._bookmark(held[done - 1], last_misfit)
            del held[:done]

    def _bookmark(self, last: Frame, last_misfit: float) -> Bookmark:
        """The meters are dropped, since what they remember of past frames can't be stored."""
        for anchor in (self._first, *self._earlier):
            anchor.gauge = None
        return Bookmark(
            after_frame=last.number,
            renewals=[each.renewal for each in (*self._earlier, self._anchor) if each.renewal],
            attempts=self._attempts,
            misfit=None if math.isnan(last_misfit) else last_misfit,
        )

    def _skip_to(self, bookmark: Bookmark, frames: Iterator[Frame]) -> float:
        """Pass over frames without measuring them, and return the misfit of the last."""
        wanted = {renewal.frame_number for renewal in bookmark.renewals}
        found = {}
        for frame in frames:
            if frame.number in wanted:
                found[frame.number] = frame
            if frame.number >= bookmark.after_frame:
                break
        for renewal in bookmark.renewals:
            frame, tracked = found[renewal.frame_number], Face(np.array(renewal.tracked_landmarks))
            # Another device may narrowly miss a face that the first one found.
            fallback = _Anchor(Reference(frame, tracked, self._first.reference.others), renewal)
            self._switch_to(self._renewed(frame, tracked) or fallback)
        self._attempts = bookmark.attempts
        return math.nan if bookmark.misfit is None else bookmark.misfit

    def _recognised(self, anchor: _Anchor, frames: Iterable[Frame], before: float) -> Measurement:
        piece = self._gauge(anchor)[0].measure(frames, self._fps)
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
        origin = self._gauge(self._anchor)[1]
        # The caller's own landmarks hold for their frame alone.
        if self._options.landmarks or (row := next_reference_row(piece, origin)) is None:
            return False
        if anchor := self._renewed(frames[row], tracked_face(piece, row)):
            self._switch_to(anchor)
        return anchor is not None

    def _renewed(self, frame: Frame, tracked: Face) -> _Anchor | None:
        """The face is looked for only where it was tracked to, so that it is the same."""
        face = self._engine.landmarker(self._options.landmark_backend).follow(frame.pixels, tracked)
        if face is None:
            return None
        renewal = Renewal(frame_number=frame.number, tracked_landmarks=tracked.landmarks.tolist())
        return _Anchor(Reference(frame, face, self._first.reference.others), renewal)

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

    def _gauge(self, anchor: _Anchor) -> tuple[Meter, Measurement]:
        if anchor.gauge is None:
            meter = Meter(anchor.reference, self._options, self._engine)
            anchor.gauge = meter, meter.measure([anchor.reference.frame], self._fps)
        return anchor.gauge
