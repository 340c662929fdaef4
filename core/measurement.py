"""One pass over a clip, which leaves the motion of the skin with the head's taken out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy.layout import NOSE_BASE, transform
from microexpr.core.engine import Engine
from microexpr.core.media.clip import Frame
from microexpr.core.options import Alignment, Options
from microexpr.core.presets import Method
from microexpr.core.records import Flags, Floats, Integers
from microexpr.core.stages import ahead, batched, mapped
from microexpr.core.tracking.canvas import Canvas
from microexpr.core.tracking.cover import shows_the_face
from microexpr.core.tracking.head_motion import ALIGNMENT_LANDMARKS, affine_alignment
from microexpr.core.tracking.reading import Reader, Reading
from microexpr.core.tracking.reference import Reference
from microexpr.core.tracking.relay import Relay
from microexpr.core.tracking.tracker import Tracked, Tracker

MOST_TURN_RADIANS = 0.35  # since the reference; beyond it the skin no longer matches
_BATCHES_AHEAD = 2
_READING_THREADS = 2  # it is the slowest stage, and alone would leave a core idle at the end
_AS_READ = ("lbp", "turn_radians", "eyes", "shading", "appearance")


@dataclass(frozen=True, eq=False)
class Measurement:
    """A row for every frame. Lengths are in face units; rows not `measured` hold NaN."""

    canvas: Canvas
    method: Method
    reference_row: int
    fps: float
    frame_numbers: Integers
    times_seconds: Floats
    measured: Flags
    flow: Floats  # (T, N, 2) at the canvas's points
    information: Floats  # (N, 2, 2): how firmly the texture fixes the flow there
    responses: Floats  # (T, 66, 2): where each landmark's patch went, for the CLM
    lbp: Floats  # (T, 36 + areas)
    turn_radians: Floats  # (T, 2): the head's yaw and pitch since the reference
    poses: Floats  # (T, 3, 3): face units to source pixels
    shift: Floats  # (T, 2): how far the face has moved across the picture
    eyes: Floats  # (T, 2, 2): the signs of a blink
    shading: Floats  # (T, 6): the logarithm of the brightness of parts of the face

    @property
    def reference_rows(self) -> slice:
        """The reference's row, or none if a recording's window has left it behind."""
        return slice(self.reference_row, self.reference_row + 1)

    @property
    def px_per_unit(self) -> float:
        """Source pixels to a face unit."""
        return self.canvas.face.interocular_px

    def landmarks_px(self, row: int) -> Floats:
        """The reference's landmarks, carried by head and skin into that row's frame."""
        canvas = self.canvas
        return transform(self.poses[row], canvas.landmarks + self.flow[row, canvas.landmark_rows])


class Meter:
    """Measures frames against one reference. Make it and use it while the engine is `computing`."""

    def __init__(self, reference: Reference, options: Options, engine: Engine) -> None:
        self._reference, self._engine, self._method = reference, engine, Method.of(options)
        self._by_landmarks = self._method.alignment is Alignment.IMAGE_DOMAIN
        needs_network = options.landmarks is None or self._by_landmarks
        landmarker = engine.landmarker(options.landmark_backend) if needs_network else None
        self._canvas = canvas = Canvas(reference.face, reference.frame.pixels.shape, engine.device)
        self._tracker = Tracker(canvas, reference.frame, [*reference.others.values()], landmarker)
        self._relay = Relay(canvas) if self._method.relay else None
        self._anchors = canvas.landmarks
        if self._by_landmarks:
            self._anchors = self._tracker.landmarks_in(reference.frame)

    def measure(self, frames: Iterable[Frame], fps: float) -> Measurement:
        """Stream the frames through the tracker, on a thread of its own, and the flow.

        Only a few batches are held at once. Another call carries on where this one ended.
        """
        canvas, engine = self._canvas, self._engine
        tracked = self._tracker.follow(frames, with_landmarks=self._by_landmarks)
        batches = batched(tracked, engine.batch_frames)
        with ahead(batches, _BATCHES_AHEAD, engine.computing) as stabilised:
            reader = self._reader
            readings = mapped(self._read, stabilised, _READING_THREADS, engine.computing)
            parts = [self._rows(batch, self._relayed(reading)) for batch, reading in readings]
        columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in [*parts[0]]}
        held = columns.pop("held") & (np.hypot(*columns["turn_radians"].T) < MOST_TURN_RADIANS)
        measured = shows_the_face(columns.pop("appearance"), held, fps, relayed=self._method.relay)
        for name in columns.keys() - {"frame_numbers", "times_seconds"}:
            columns[name][~measured] = np.nan
        return Measurement(
            canvas=canvas,
            method=self._method,
            reference_row=int(
                np.searchsorted(columns["frame_numbers"], self._reference.frame.number)
            ),
            fps=fps,
            measured=measured,
            information=reader.information[: len(canvas.points)].cpu().numpy(),
            **columns,
        )

    @cached_property
    def _reader(self) -> Reader:
        """Made on first use, while the tracker is already at work."""
        return Reader(self._canvas, self._tracker.reference, self._method)

    def _read(self, batch: list[Tracked]) -> Reading:
        images = torch.stack([frame.image for frame in batch])
        return Reading(*self._engine.run(self._reader, images))

    def _relayed(self, reading: Reading) -> Reading:
        """Batches must come here in order. It is where the host waits for the device."""
        if self._relay and (rows := self._relay(reading.halves, reading.cells, reading.likeness)):
            self._reader.revise(reading, rows)
        points = slice(len(self._canvas.points))
        return reading._replace(flow=reading.flow[:, points], own_flow=reading.own_flow[:, points])

    def _rows(self, batch: list[Tracked], reading: Reading) -> dict[str, Any]:
        """A batch's share of each of the measurement's columns."""
        canvas, method = self._canvas, self._method
        flow = reading.own_flow
        if method.alignment is not Alignment.RIGID:
            flow = _aligned_by_13_points(canvas, reading.flow, batch, self._anchors)
            # The papers search for no events, and 13 points leave too much parallax to do so.
            flow[:, canvas.site_rows] = reading.own_flow[:, canvas.site_rows]
        rows: dict[str, Any] = {name: getattr(reading, name).cpu().numpy() for name in _AS_READ}
        rows["flow"] = flow.cpu().numpy()
        poses = np.array([frame.pose for frame in batch])
        rows["poses"] = poses @ canvas.face_to_canvas
        to_face = canvas.source_to_face @ rows["poses"]
        rows["shift"] = to_face[:, :2] @ [0, 0.5, 1] - [0, 0.5]
        rows["responses"] = rows["flow"][:, canvas.landmark_rows]
        if method.subtract_nose_base:
            unaligned = reading.flow[:, canvas.landmark_rows].cpu().numpy()
            rows["responses"] = _from_nose_base(canvas.landmarks, unaligned, to_face)
        return rows | {
            "held": canvas.keeps_sites_in_picture(poses) & [frame.held for frame in batch],
            "frame_numbers": [frame.number for frame in batch],
            "times_seconds": [frame.time_seconds for frame in batch],
        }


def _aligned_by_13_points(
    canvas: Canvas, flow: Tensor, batch: list[Tracked], reference_landmarks: Floats
) -> Tensor:
    """The points are followed by the flow or, in the image domain, found anew in each frame."""
    anchors = canvas.tensor(reference_landmarks[ALIGNMENT_LANDMARKS])
    if batch[0].landmarks is None:
        moved = anchors + flow[:, ALIGNMENT_LANDMARKS]
    else:
        moved = canvas.tensor(np.array([each.landmarks for each in batch])[:, ALIGNMENT_LANDMARKS])
    return affine_alignment(canvas.tensor(canvas.points), flow, anchors, moved)


def _from_nose_base(landmarks: Floats, flow: Floats, to_face: Floats) -> Floats:
    """The landmarks' motion in the picture, less the nose base's, as Yan et al. have it."""
    motion = (landmarks + flow) @ to_face[:, :2, :2].transpose(0, 2, 1) - landmarks
    return np.asarray(motion - motion[:, NOSE_BASE, None])
