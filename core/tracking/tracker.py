"""Following one face through a stream of frames."""

from collections.abc import Iterable, Iterator
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from torch import Tensor

from microexpr.core.anatomy.layout import transform
from microexpr.core.face.backend import Landmarker
from microexpr.core.face.landmarks import Face
from microexpr.core.media.clip import Frame
from microexpr.core.records import Floats
from microexpr.core.tracking.canvas import Canvas
from microexpr.core.tracking.pose import Crop, PoseSolver, crop_around, outruns_the_crop, stabilise

_HELD = 0.7  # the least correlation with the reference at which a pose is believed
_SURE = 0.9  # below this, a block's poses are tried again from a better guess
# The same on every device, since where a block starts leaves a trace in its poses.
_LEAST_BLOCK_FRAMES, _MOST_BLOCK_FRAMES = 16, 32
_BLOCK_BYTES = 2**26
_BLOCK_SECONDS = 0.5
_SEARCH_SECONDS = 0.25  # how often the whole picture is searched for a face that was lost


class Tracked(NamedTuple):
    """One frame on the canvas. Its pixels mean nothing unless the face was `held`."""

    number: int
    time_seconds: float
    image: Tensor
    pose: Floats  # (3, 3): canvas pixels to source pixels
    held: bool
    landmarks: Floats | None = None  # the network's own, in face units on the canvas


class Tracker:
    """Aligns blocks of frames at once, each starting from where the block before it ended.

    Blocks are cut by frame count, size and time alone, so the batch size can't change a pose.
    """

    def __init__(
        self, canvas: Canvas, reference: Frame, others: list[Face], landmarker: Landmarker | None
    ) -> None:
        self._canvas, self._others, self._landmarker = canvas, others, landmarker
        crop = crop_around(canvas, [reference.pixels], canvas.to_source)
        self.reference = stabilise(canvas, crop, canvas.tensor(canvas.to_source)[None])[0]
        self._solver = PoseSolver(canvas, crop)
        self._pose = canvas.to_source
        self._searched_seconds = -np.inf
        fitting = _BLOCK_BYTES // reference.pixels.nbytes
        self._block_frames = min(max(fitting, _LEAST_BLOCK_FRAMES), _MOST_BLOCK_FRAMES)

    def follow(self, frames: Iterable[Frame], *, with_landmarks: bool) -> Iterator[Tracked]:
        """Every frame in order; `with_landmarks` also runs the landmark network on each."""
        for block in _blocks(iter(frames), self._block_frames):
            for frame, tracked in zip(block, self._align(block), strict=True):
                yield self._landmarked(frame, tracked) if with_landmarks else tracked

    def _align(self, block: list[Frame]) -> list[Tracked]:
        count = len(block)
        images: dict[int, Tensor] = {}
        poses, fits = np.tile(self._pose, (count, 1, 1)), np.full(count, -1.0)
        for guess in self._guesses(block, poses, fits):
            doubtful = np.flatnonzero(fits < _SURE)
            stabilised, new_poses, new_fits = self._attempt([block[row] for row in doubtful], guess)
            better = new_fits > fits[doubtful]
            rows = doubtful[better]
            poses[rows], fits[rows] = new_poses[better], new_fits[better]
            images |= dict(zip(rows.tolist(), compress(stabilised, better), strict=True))
        held = fits >= _HELD
        if held.any():
            self._pose = poses[held][-1]
        return [
            Tracked(
                f.number, f.time_seconds, images.get(row, self.reference), poses[row], held[row]
            )
            for row, f in enumerate(block)
        ]

    def _attempt(self, frames: list[Frame], guess: Floats) -> tuple[Tensor, Floats, Floats]:
        """The frames on the canvas, their poses and their fits, starting from one guess."""
        pixels = [frame.pixels for frame in frames]
        crop = crop_around(self._canvas, pixels, guess)
        poses, fits = self._solve(crop, guess, start=guess)
        if outruns_the_crop(believed := poses[fits >= _HELD], guess):
            crop = crop_around(self._canvas, pixels, guess, reaching=believed)
            poses, fits = self._solve(crop, guess, start=poses)
        return stabilise(self._canvas, crop, self._canvas.tensor(poses)), poses, fits

    def _solve(self, crop: Crop, guess: Floats, start: Floats) -> tuple[Floats, Floats]:
        poses, fits = (each.cpu().numpy() for each in self._solver(crop, start))
        zoom = np.hypot(*poses[:, :2, 0].T) / np.hypot(*guess[:2, 0])
        is_sane = (zoom > 0.7) & (zoom < 1.4)
        return np.where(is_sane[:, None, None], poses, guess), np.where(is_sane, fits, -1)

    def _guesses(self, block: list[Frame], poses: Floats, fits: Floats) -> Iterator[Floats]:
        """Starting poses, the cheapest first, for as long as `fits` leaves a frame in doubt."""
        yield self._pose
        tried = -1
        while (fits < _SURE).any() and (fits >= _HELD).any():
            latest = int(np.flatnonzero(fits >= _HELD)[-1])
            if latest <= tried:
                break
            tried = latest
            yield poses[latest].copy()
        if fits[-1] < _HELD and (face := self._look_for_face(block[-1])):
            yield _similarity(transform(self._canvas.face_to_canvas, self._canvas.landmarks), face)

    def _expected_face(self, pose: Floats) -> Face:
        canvas = self._canvas
        return Face(transform(pose @ canvas.face_to_canvas, canvas.landmarks))

    def _look_for_face(self, frame: Frame) -> Face | None:
        if self._landmarker is None:
            return None
        expected = self._expected_face(self._pose)
        face = self._landmarker.follow(frame.pixels, expected)
        # With company in the picture, a face found elsewhere could be somebody else's.
        due = frame.time_seconds - self._searched_seconds >= _SEARCH_SECONDS
        if face is None and due and not self._others:
            self._searched_seconds = frame.time_seconds
            faces = self._landmarker.find(frame.pixels)
            return faces[0] if len(faces) == 1 else None
        return face

    def _network_landmarks(self, frame: Frame, pose: Floats) -> Floats | None:
        face = self._landmarker and self._landmarker.follow(frame.pixels, self._expected_face(pose))
        to_face = np.linalg.inv(pose @ self._canvas.face_to_canvas)
        return transform(to_face, face.landmarks) if face else None

    def landmarks_in(self, reference: Frame) -> Floats:
        """The landmarks as `follow` will report them for the reference frame."""
        found = self._network_landmarks(reference, self._canvas.to_source)
        return self._canvas.landmarks if found is None else found

    def _landmarked(self, frame: Frame, tracked: Tracked) -> Tracked:
        found = self._network_landmarks(frame, tracked.pose) if tracked.held else None
        if found is None:
            return tracked._replace(held=False, landmarks=self._canvas.landmarks)
        return tracked._replace(landmarks=found)


def _blocks(frames: Iterator[Frame], most: int) -> Iterator[list[Frame]]:
    for first in frames:
        block = [first]
        for frame in islice(frames, most - 1):
            block.append(frame)
            if frame.time_seconds - first.time_seconds >= _BLOCK_SECONDS:
                break
        yield block


def _similarity(points: Floats, face: Face) -> Floats:
    """The least-squares similarity `(3, 3)` from `points` to the face's landmarks."""
    source, target = points @ [1, 1j], face.landmarks @ [1, 1j]
    turn, shift = np.polyfit(source, target, 1)
    return np.array(
        [[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]]
    )
