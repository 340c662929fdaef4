"""Rendering a scene on a portrait, frame by frame."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional

from microexpr.core.anatomy.depth import generic_depth, mesh_depth
from microexpr.core.anatomy.layout import EYES, JAW, depth_inside, face_to_image, transform
from microexpr.core.flow.filters import unit_grid
from microexpr.core.records import Floats
from microexpr.core.simulation.head import HeadPath
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.scene import Scene

_FIELD_STEP_PX = 4  # motion is smooth, so it is worked out on a coarse grid
_LID_REACH = 0.09  # face units of skin above the lashes that stretch in a blink


class Simulation:
    """A scene played on a portrait: a head that moves before a still background."""

    def __init__(self, portrait: Portrait, scene: Scene) -> None:
        self.scene = scene
        self._still, to_frame = _framed(portrait, scene)
        self.landmarks_px = transform(to_frame, portrait.face.landmarks)
        self._to_image = face_to_image(self.landmarks_px)
        self._to_face = np.linalg.inv(self._to_image)
        self._landmarks = transform(self._to_face, self.landmarks_px)
        self._shapes = [
            movement.shape.scaled_to(movement.peak_px / scene.interocular_px)
            for movement in scene.movements
        ]
        numbers = np.arange(scene.frames, dtype=float)
        self._shares = [movement.course(numbers) for movement in scene.movements]
        self._closure = sum((blink(numbers) for blink in scene.blinks), 0 * numbers)

        rng = np.random.default_rng(scene.seed)
        self._surface, self._surface_to_face = portrait.face.surface, self._to_face @ to_frame
        self._mesh_share = rng.uniform(0.3, 1)
        times = numbers / scene.fps
        size = scene.head_px / scene.interocular_px
        self._head = HeadPath(times, self._in_depth(self._landmarks), size, rng)
        self._gains = 1 + scene.flicker * np.sin(rng.uniform(0.1, 3) * numbers + rng.uniform(0, 7))

    def motion_px(self, points_px: Floats) -> Floats:
        """The true motion `(T, N, 2)` of these points by the movements, without head or blinks."""
        points = transform(self._to_face, points_px)
        motion = np.zeros((self.scene.frames, *points.shape))
        for shape, shares in zip(self._shapes, self._shares, strict=True):
            motion += shares[:, None, None] * shape(points)
        return np.asarray(motion @ self._to_image[:2, :2].T)

    def flow_px(self, points_px: Floats, frame: int) -> Floats:
        """The true motion `(N, 2)` of points on the face by `frame`, head motion included."""
        points = self._in_depth(transform(self._to_face, points_px))
        head = self._head.shift(points, frame) @ self._to_image[:2, :2].T
        return np.asarray(head + self.motion_px(points_px)[frame])

    def frames(self) -> Iterator[NDArray[np.uint8]]:
        """The pictures, `(H, W)` or `(H, W, 3)` like the portrait."""
        size = (self.scene.height, self.scene.width)
        coarse = unit_grid([side // _FIELD_STEP_PX for side in size], self._still)
        grid = unit_grid(size, self._still)
        points = self._in_depth(self._face_units(coarse).reshape(-1, 2)).astype(np.float32)
        on_head = self._head_mask(points[:, :2])[:, None]
        fields = [shape(points[:, :2]) for shape in self._shapes]
        lids = self._lids(self._face_units(grid)) if self.scene.blinks else None
        generator = torch.Generator().manual_seed(self.scene.seed)
        for frame in range(self.scene.frames):
            picture = self._still
            if lids is not None and self._closure[frame] > 0:
                lift = _lid_lift(*lids, closure=self._closure[frame])
                picture = _resample(picture, grid + self._grid_units(lift[..., None] * [0, -1]))
            motion = self._head.shift(points, frame)
            for field, shares in zip(fields, self._shares, strict=True):
                motion += shares[frame] * field
            forward = self._grid_units((motion * on_head).reshape(*coarse.shape[1:], 2))
            # Each pixel looks back to where it came from, which takes the field's inverse.
            backward = _resample(forward, coarse - _resample(forward, coarse - forward))
            backward = functional.interpolate(backward[None], size, mode="bilinear")[0]
            picture = _resample(picture, grid - backward) * self._gains[frame]
            picture += self.scene.noise * torch.randn(size, generator=generator)
            yield picture.round().clamp(0, 255).byte().permute(1, 2, 0).squeeze(2).numpy()

    def _in_depth(self, points: Floats) -> Floats:
        """Points `(N, 2)` with a depth that no analysis knows exactly, as with a real head."""
        depth = generic_depth(self._landmarks, points)
        if self._surface is not None:
            meshed = mesh_depth(self._surface, self._surface_to_face, points)
            depth += self._mesh_share * (meshed - depth)
        return np.column_stack([points, depth])

    def _head_mask(self, points: Floats) -> Floats:
        jaw = self._landmarks[JAW]
        angles = np.linspace(0, np.pi, 12)[1:-1]
        crown = (jaw[0] + jaw[-1]) / 2 + 1.3 * np.stack([np.cos(angles), -1.3 * np.sin(angles)], 1)
        inside = depth_inside(np.concatenate([jaw, crown]), points)
        return np.asarray(np.clip((inside + 0.1) / 0.06, 0, 1))

    def _lids(self, points: Floats) -> tuple[Floats, Floats]:
        """How far each point lies below the upper lid, and how wide the eye is open there."""
        x, y = points[..., 0], points[..., 1]
        below, opening = np.zeros_like(x), np.zeros_like(x)
        for eye in (self._landmarks[eye] for eye in EYES):
            near = (x > eye[0, 0]) & (x < eye[3, 0])
            upper = np.interp(x[near], *eye[:4].T) - 0.01
            below[near] = y[near] - upper
            opening[near] = np.interp(x[near], *eye[[0, 5, 4, 3]].T) - upper - 0.01
        return below, opening

    def _face_units(self, grid: Tensor) -> Floats:
        pixels = (grid.permute(1, 2, 0).numpy() + 1) * [self.scene.width, self.scene.height] / 2
        return transform(self._to_face, pixels - 0.5)

    def _grid_units(self, motion: Floats) -> Tensor:
        scaled = motion @ (self._to_image[:2, :2].T * 2 / [self.scene.width, self.scene.height])
        return torch.from_numpy(scaled).float().permute(2, 0, 1)


def _lid_lift(below: Floats, opening: Floats, closure: float) -> Floats:
    """How far up each pixel looks, so that the lid's skin stretches over a still eyeball."""
    drop = closure * opening
    stretched = (below + _LID_REACH) / (drop + _LID_REACH)
    return np.asarray(np.where((stretched > 0) & (stretched < 1), stretched * drop, 0))


def _resample(image: Tensor, grid: Tensor) -> Tensor:
    return functional.grid_sample(
        image[None], grid.permute(1, 2, 0)[None], "bicubic", "border", align_corners=False
    )[0]


def _framed(portrait: Portrait, scene: Scene) -> tuple[Tensor, Floats]:
    """The portrait `(C, H, W)` with its face centred at the scene's size, and the map to it."""
    height, width = portrait.pixels.shape[:2]
    scale = scene.interocular_px / portrait.face.interocular_px
    size = np.round(np.array([width, height]) * scale).astype(int)
    resized = np.asarray(
        Image.fromarray(portrait.pixels).resize(size.tolist(), Image.Resampling.LANCZOS)
    )
    scales = size / [width, height]
    left, top, right, bottom = portrait.face.box_px
    centre = np.array([left + right, top + bottom]) / 2 * scales - [0, 0.15 * scene.interocular_px]
    corner = np.round(centre - [scene.width / 2, scene.height / 2]).astype(int)
    columns = np.clip(np.arange(scene.width) + corner[0], 0, size[0] - 1)
    rows = np.clip(np.arange(scene.height) + corner[1], 0, size[1] - 1)
    still = torch.from_numpy(np.atleast_3d(resized[rows][:, columns])).permute(2, 0, 1)
    to_frame = np.diag([*scales, 1.0])
    to_frame[:2, 2] = (scales - 1) / 2 - corner
    return still.float().contiguous(), to_frame
