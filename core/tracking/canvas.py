"""The canvas: one fixed, upright picture size to which every face is resampled."""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from microexpr.core.anatomy import layout
from microexpr.core.anatomy.actions import action_fields
from microexpr.core.anatomy.depth import generic_depth, mesh_depth
from microexpr.core.anatomy.regions import region_polygons, region_samples
from microexpr.core.face.landmarks import Face
from microexpr.core.records import Flags, Floats, Integers
from microexpr.core.upload import upload

HEIGHT, WIDTH = 224, 192
REGION_SAMPLES = 32
_POINTS_IN_STEP = 850
_SITE_SPACING = 0.1  # face units, as are the other lengths here
_EDGE = 0.02  # nearer the picture's edge than this, a site's window is half made up


def pixels_to_grid(height: int, width: int) -> Floats:
    """The map `(3, 3)` from an image's pixels to coordinates with its edges at −1 and 1."""
    return np.array([[2 / width, 0, 1 / width - 1], [0, 2 / height, 1 / height - 1], [0, 0, 1]])


def padded(by_point: Floats) -> Floats:
    """The rows, repeated up to a number that nearly all faces share, as they then can a batch."""
    count = math.ceil(len(by_point) / _POINTS_IN_STEP) * _POINTS_IN_STEP
    return np.resize(by_point, (count, *by_point.shape[1:]))


class Canvas:
    """Where one face lies on the canvas, and the points at which its motion is kept.

    `points` are the 66 `landmarks`, then the `sites` (an even lattice over the skin, for head
    motion and events), then each region's samples (for MDMO). All are in face units.
    """

    def __init__(self, face: Face, source_shape: tuple[int, int], device: torch.device) -> None:
        self.face, self.source_shape, self.device = face, source_shape, device
        self.face_to_source = layout.face_to_image(face.landmarks)
        self.source_to_face = np.linalg.inv(self.face_to_source)
        self.landmarks = layout.transform(self.source_to_face, face.landmarks)
        self.outline = layout.outline(self.landmarks)
        self.polygons = region_polygons(self.landmarks)

        low, high = self.outline.min(0), self.outline.max(0)
        size = np.array([WIDTH, HEIGHT])
        self.px_per_unit = float((size / (high - low + 0.1)).min())
        self.face_to_canvas = np.diag([self.px_per_unit, self.px_per_unit, 1])
        self.face_to_canvas[:2, 2] = (size - 1 - (low + high) * self.px_per_unit) / 2
        self.to_source = self.face_to_source @ np.linalg.inv(self.face_to_canvas)

        steps = (np.arange(-30, 30) + 0.5) * _SITE_SPACING
        lattice = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
        from_rim = self.depth_in_skin(lattice)
        self.sites, self.sites_from_rim = lattice[from_rim > 0.1], from_rim[from_rim > 0.1]
        samples = region_samples(self.polygons, REGION_SAMPLES).reshape(-1, 2)
        self.points = np.concatenate([self.landmarks, self.sites, samples])
        self.landmark_rows = slice(66)
        self.site_rows = slice(66, 66 + len(self.sites))
        self.region_rows = slice(self.site_rows.stop, None)

    def tensor(self, array: Floats) -> Tensor:
        """The array in float32 on the device."""
        return upload(array.astype(np.float32, order="C"), self.device)

    def lattice(self, step_px: int) -> Floats:
        """`(H/step, W/step, 2)`: the centres of the canvas's square blocks, in face units."""
        x, y = (
            (np.arange(0, size, step_px) + (step_px - 1) / 2 - origin_px) / self.px_per_unit
            for size, origin_px in zip((WIDTH, HEIGHT), self.face_to_canvas[:2, 2], strict=True)
        )
        return np.stack(np.meshgrid(x, y), -1)

    def grid(self, points: Floats) -> Tensor:
        """Points in face units, as the canvas's sampling coordinates."""
        to_grid = pixels_to_grid(HEIGHT, WIDTH) @ self.face_to_canvas
        return self.tensor(layout.transform(to_grid, points))

    def depth_in_skin(self, points: Floats) -> Floats:
        """How far points lie inside both the face's outline and the source picture."""
        in_picture = self.depth_in_picture(layout.transform(self.face_to_source, points))
        return np.asarray(np.minimum(layout.depth_inside(self.outline, points), in_picture))

    def depth_in_picture(self, pixels: Floats) -> Floats:
        """How far source pixels `(..., 2)` lie inside the picture, in face units."""
        (x, y), (height, width) = np.moveaxis(pixels, -1, 0), self.source_shape
        to_edges = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
        return np.asarray(to_edges / self.face.interocular_px)

    def keeps_sites_in_picture(self, poses: Floats) -> Flags:
        """`(T,)`: whether each pose `(T, 3, 3)` keeps every site off the picture's edge."""
        to_source = poses[:, :2] @ self.face_to_canvas
        pixels = to_source[..., :2] @ self.sites.T + to_source[..., 2:]
        extremes = np.stack([pixels.min(2), pixels.max(2)])
        return np.asarray(self.depth_in_picture(extremes).min(0) > _EDGE)

    @cached_property
    def cut_off(self) -> tuple[Flags, Flags]:
        """The landmarks `(66,)` and the regions `(36,)` that the reference doesn't show."""
        depth = self.depth_in_picture(layout.transform(self.face_to_source, self.points))
        shown = (depth[self.region_rows] > 0).reshape(-1, REGION_SAMPLES).mean(1)
        return depth[self.landmark_rows] < -_SITE_SPACING, shown < 0.25

    @cached_property
    def depth(self) -> Floats:
        """`(N,)`: the best estimate of each point's depth."""
        if self.face.surface is None:
            return generic_depth(self.landmarks, self.points)
        return mesh_depth(self.face.surface, self.source_to_face, self.points)

    @property
    def actions(self) -> Floats:
        """`(units, 2, sites, 2)`: each action on each side, at the sites."""
        return self._actions[:, :, self.site_rows]

    @property
    def landmark_actions(self) -> Floats:
        """`(units, 2, 66, 2)`: the same at the landmarks."""
        return self._actions[:, :, self.landmark_rows]

    @cached_property
    def _actions(self) -> Floats:
        return action_fields(self.landmarks, self.points[: self.site_rows.stop])

    @cached_property
    def mobility(self) -> Floats:
        """`(sites,)`: from 0 where no action reaches, to 1 at the centre of one."""
        return np.asarray(np.linalg.norm(self.actions, axis=-1).max((0, 1)).clip(max=1))

    def by_region(self, at_sites: Floats) -> Floats:
        """`(36,)`: each region's mean of values `(sites,)`."""
        return np.asarray(at_sites[self._region_sites].mean(1))

    @cached_property
    def _region_sites(self) -> Integers:
        """`(36, samples)`: the site nearest each region's samples."""
        nearest = layout.squared_distances(self.points[self.region_rows], self.sites).argmin(1)
        return np.asarray(nearest.reshape(-1, REGION_SAMPLES))

    @cached_property
    def sites_from_eyes(self) -> Floats:
        """`(sites,)`: the distance from the nearer eye's opening."""
        return layout.eye_distance(self.landmarks, self.sites)

    @cached_property
    def skin(self) -> Floats:
        """`(H/2, W/2)`: 1 on the face, fading to 0 before the silhouette, which stays behind."""
        return np.clip((self.depth_in_skin(self.lattice(2)) - 0.04) / 0.06, 0, 1)

    @cached_property
    def eye_distance(self) -> Floats:
        """`(H/2, W/2)`: the distance from the nearer eye's opening."""
        return layout.eye_distance(self.landmarks, self.lattice(2))

    @cached_property
    def steady_skin(self) -> Floats:
        """`(H/2, W/2)`: the skin less the eyes and lids, which blinks and glances move."""
        return np.asarray(self.skin * np.clip((self.eye_distance - 0.1) / 0.06, 0, 1))
