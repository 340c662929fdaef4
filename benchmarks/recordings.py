"""Recordings with known movements: simulated ones, real ones with movements added, long ones."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
from scipy import ndimage

from microexpr.core.anatomy.layout import face_to_image, transform
from microexpr.core.face.backend import Landmarker
from microexpr.core.face.landmarks import Face
from microexpr.core.limits import Limits
from microexpr.core.media.clip import Pixels
from microexpr.core.media.encode import write_video
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from microexpr.core.records import Floats
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, blink, expression
from microexpr.models.starter import CLASSES, one_sided

CODES = [code for codes in CLASSES.values() for code in codes]


def micro_courses(frames: int, fps: float, rng: np.random.Generator) -> list[Course]:
    """Movements of 0.2 to 0.5 s, with 1 to 3 s between them."""
    courses, onset = [], round(rng.uniform(0.4, 2) * fps)
    while (offset := onset + round(rng.uniform(0.2, 0.5) * fps)) < frames - 0.3 * fps:
        courses.append(Course(onset, onset + rng.uniform(0.3, 0.5) * (offset - onset), offset))
        onset = offset + round(rng.uniform(1, 3) * fps)
    return courses


def _any_code(rng: np.random.Generator) -> str:
    return one_sided(str(rng.choice(CODES)), str(rng.choice(["", "", "L", "R"])))


def simulate(path: Path, portrait: Portrait, scene: Scene) -> list[Course]:
    """Write the scene with events of 1 to 2 px, unless it is there already, and return those.

    The head moves by 3 to 6 px in 3-D. Three actions drift by 1 px over the whole length, and
    blinks come every 2 to 6 s, whatever else is happening.
    """
    rng, frames, fps = np.random.default_rng(scene.seed), scene.frames, scene.fps
    courses = micro_courses(frames, fps, rng)
    sized = [(rng.uniform(1, 2), course) for course in courses]
    sized += 3 * [(1.0, Course(0, frames, 2 * frames))]
    movements = [Movement(expression(_any_code(rng), portrait.landmarks, rng), *s) for s in sized]
    onsets = np.cumsum(rng.uniform(2, 6, frames)) * fps
    blinks = [blink(onset, fps, rng.uniform(0.15, 0.3)) for onset in onsets[onsets < frames]]
    scene = replace(
        scene, movements=tuple(movements), blinks=tuple(blinks), head_px=rng.uniform(3, 6)
    )
    if not path.exists():
        write_video(path, Simulation(portrait, scene).frames(), fps=fps, preset="veryfast")
    return courses


def inject(path: Path, video: Path, size: float, seed: int, landmarker: Landmarker) -> list[Course]:
    """Write a real video with movements of `size` face units added, and return those."""
    clip, rng = open_clip(video, Options(), Limits()), np.random.default_rng(seed)
    courses = micro_courses(clip.frame_count, clip.fps, rng)

    def frames() -> Iterator[Pixels]:
        for frame in clip.frames():
            course = next(
                (c for c in courses if c.onset_frame < frame.number < c.offset_frame), None
            )
            if course is None:
                yield frame.pixels
                continue
            if frame.number == course.onset_frame + 1:
                face = landmarker.find(frame.pixels)[0]
                landmarks = transform(np.linalg.inv(face_to_image(face.landmarks)), face.landmarks)
                shape = expression(_any_code(rng), landmarks, rng).scaled_to(size)
            face = landmarker.follow(frame.pixels, face) or face
            points = _around(face, frame.pixels)
            to_image = face_to_image(face.landmarks)
            motion = shape(transform(np.linalg.inv(to_image), points)) @ to_image[:2, :2].T
            yield _moved(frame.pixels, points, motion * course(np.array(frame.number)))

    if not path.exists():
        write_video(path, frames(), fps=clip.fps, preset="veryfast")
    return courses


def _around(face: Face, pixels: Pixels) -> Floats:
    """`(N, 2)`: every pixel of the face and its surroundings."""
    margin, size = 0.6 * face.interocular_px, pixels.shape[::-1]
    low = np.maximum(face.landmarks.min(0) - margin, 0).astype(int)
    high = np.minimum(face.landmarks.max(0) + margin, size).astype(int)
    return np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1).T.astype(float)


def _moved(pixels: Pixels, points: Floats, motion: Floats) -> Pixels:
    moved = pixels.copy()
    values = ndimage.map_coordinates(pixels, (points - motion).T[::-1], float, mode="nearest")
    moved[*points.astype(int).T[::-1]] = values.round().clip(0, 255)
    return moved


def repeat(path: Path, video: Path, times: int) -> None:
    """Write a video's packets over and over. Each join is a cut."""
    with av.open(path, "w") as output:
        for turn in range(times):
            with av.open(video) as source:
                stream = source.streams.video[0]
                if not turn:
                    copy = output.add_stream_from_template(stream)
                for packet in source.demux(stream):
                    if packet.dts is not None:
                        packet.pts += turn * stream.duration
                        packet.dts += turn * stream.duration
                        packet.stream = copy
                        output.mux(packet)
