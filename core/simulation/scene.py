"""What happens in a simulated clip. This is its ground truth."""

import re
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from microexpr.core.anatomy.actions import PULLS, Deformation, action
from microexpr.core.anatomy.layout import face_to_image, transform
from microexpr.core.errors import Code, InputError
from microexpr.core.face.landmarks import Face
from microexpr.core.records import Floats
from microexpr.core.results import Side

_SIDES = {"": Side.BOTH, "L": Side.LEFT, "R": Side.RIGHT}


@dataclass(frozen=True)
class Course:
    """A smooth rise and fall, in frames. It stays at its apex for `hold_frames`."""

    onset_frame: float
    apex_frame: float
    offset_frame: float
    hold_frames: float = 0

    def __call__(self, frames: Floats) -> Floats:
        """The share of the full movement at each frame."""
        corners = [self.onset_frame, self.apex_frame, self.apex_frame + self.hold_frames]
        phase = np.interp(frames, [*corners, self.offset_frame], [0, 1, 1, 0])
        return np.asarray(np.sin(phase * np.pi / 2) ** 2)


def blink(onset_frame: float, fps: float, seconds: float = 0.2) -> Course:
    """The lids close in a third of the time, and open in the rest."""
    return Course(onset_frame, onset_frame + seconds * fps / 3, onset_frame + seconds * fps)


@dataclass(frozen=True)
class Movement:
    """A deformation whose farthest point moves by `peak_px`."""

    shape: Deformation
    peak_px: float
    course: Course


@dataclass(frozen=True)
class Scene:
    """The defaults are the conditions under which accuracy is reported."""

    frames: int = 100
    fps: float = 200.0
    width: int = 640
    height: int = 480
    interocular_px: float = 120.0
    movements: tuple[Movement, ...] = ()
    blinks: tuple[Course, ...] = ()
    head_px: float = 2.0  # the landmarks' RMS displacement by head motion, at its largest
    flicker: float = 0.02  # the amplitude of the lighting's gain
    noise: float = 2.0  # the sensor's standard deviation, in grey levels
    seed: int = 0


def parse_actions(code: str) -> list[tuple[int, Side]]:
    """Read a FACS code, in which `L` and `R` are the subject's sides.

    >>> [(unit, str(side)) for unit, side in parse_actions("AU4+L10")]
    [(4, 'both'), (10, 'left')]
    """
    actions = []
    for part in code.upper().split("+"):
        match = re.fullmatch(r"\s*(?:AU)?([LR]?)(\d{1,2})\s*", part)
        if not match or int(match[2]) not in PULLS:
            known = ", ".join(map(str, PULLS))
            detail = f"actions: {part!r} is unknown. Join any of {known} with +, as in 4+L10."
            raise InputError(Code.BAD_OPTION, detail, "actions")
        actions.append((int(match[2]), _SIDES[match[1]]))
    return actions


def expression(
    code: str, landmarks: Floats, rng: np.random.Generator, variety: float = 1
) -> Deformation:
    """One person's way of making these actions: place, reach, direction and strength all vary."""
    shapes = [
        _varied(action(unit, side, landmarks), rng, variety).scaled_to(rng.uniform(0.7, 1))
        for unit, side in parse_actions(code)
    ]
    return reduce(add, shapes)


def _varied(shape: Deformation, rng: np.random.Generator, variety: float) -> Deformation:
    count = len(shape.centres)

    def spread(sigma: float, *size: int) -> Floats:
        return rng.normal(0, sigma * variety, size)

    turns = np.exp(spread(0.15, count) + 1j * spread(0.14, count))
    vectors = (shape.vectors @ [1, 1j]) * turns
    return Deformation(
        centres=shape.centres + spread(0.15, count, 2) * shape.spreads,
        vectors=np.stack([vectors.real, vectors.imag], -1),
        spreads=shape.spreads * np.exp(spread(0.12, 1) + spread(0.08, count, 2)),
    )


def photographed(neutral: Face, expressive: Face) -> Deformation:
    """A real person's expression, from the meshes of two photographs, less the head's pose."""
    if neutral.surface is None or expressive.surface is None:
        raise ValueError("both faces need a mesh")
    to_face = np.linalg.inv(face_to_image(neutral.landmarks))
    points = transform(to_face, neutral.surface[:, :2])
    # The forehead, the eyes' corners and the nose's bridge fix an affine camera for the second.
    bony = (points[:, 1] < 0.05) | ((np.abs(points[:, 0]) < 0.1) & (points[:, 1] < 0.5))
    seen = np.column_stack([expressive.surface, np.ones(len(points))])
    motion = seen @ np.linalg.lstsq(seen[bony], points[bony])[0] - points
    centres = np.stack(np.meshgrid(np.linspace(-1, 1, 11), np.linspace(-0.4, 1.8, 12)), -1)
    centres = centres.reshape(-1, 2)
    patches = Deformation(centres, 0 * centres, np.full_like(centres, 0.16))
    weights = patches.weights(points)
    vectors = np.linalg.solve(weights.T @ weights + 0.1 * np.eye(len(centres)), weights.T @ motion)
    return Deformation(centres, vectors, patches.spreads)
