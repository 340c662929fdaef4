"""A face in one image: its 66 landmarks and what follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from microexpr.core.errors import Code, InputError
from microexpr.core.records import Floats

INNER_LIP_CORNERS = [60, 64]

_EYES = np.arange(36, 48).reshape(2, 6)
_JAW_SIDES = np.array([[0, 1, 2], [16, 15, 14]])
_NOSE_BRIDGE = [27, 28, 29]
_MOUTH = slice(48, 66)
_MESH_OUTER_EYE_CORNERS_AND_TEMPLES = np.array([[33, 127, 234], [263, 356, 454]])

# How far the nose's bridge stands before the sides of the jaw, in half widths of the face.
_BRIDGE_DEPTH = 1.25


@dataclass(frozen=True, eq=False)
class Face:
    """A face in source pixels: x right, y down, pixel centres at whole numbers.

    Attributes:
        landmarks: `(66, 2)`, the 68-point scheme less its inner lip corners.
        surface: `(N, 3)`, the mesh's vertices with z growing away from the camera, or `None`
            where the landmarks came without depth.
    """

    landmarks: Floats
    surface: Floats | None = None

    @classmethod
    def from_points(cls, points: ArrayLike) -> Self:
        """Take a caller's 66 or 68 points, or raise an `InputError` if they cannot be a face."""
        try:
            landmarks = np.array(points, dtype=np.float64)
        except (TypeError, ValueError):
            raise _refusal("these are not pairs of numbers") from None
        if landmarks.shape not in ((66, 2), (68, 2)):
            raise _refusal(f"an array of shape {landmarks.shape} arrived")
        if not np.isfinite(landmarks).all():
            raise _refusal("a coordinate is not finite")
        if len(landmarks) == 68:
            landmarks = np.delete(landmarks, INNER_LIP_CORNERS, axis=0)

        face = cls(landmarks)
        extent_px = np.ptp(landmarks, axis=0).max()
        if face.interocular_px < max(2, 0.1 * extent_px):
            raise _refusal(
                f"the eyes are {face.interocular_px:.3g} px apart "
                f"in points that span {extent_px:.3g} px"
            )
        mouth = landmarks[_MOUTH].mean(axis=0) - face.eye_centres.mean(axis=0)
        if mouth @ face.axes[1] < 0.2 * face.interocular_px:
            raise _refusal("the mouth is not below the eyes, or left and right are swapped")
        return face

    @cached_property
    def eye_centres(self) -> Floats:
        """`(2, 2)`: the eye on the image's left, then the other."""
        return np.asarray(self.landmarks[_EYES].mean(axis=1))

    @cached_property
    def interocular_px(self) -> float:
        """The distance between the eyes' centres."""
        left, right = self.eye_centres
        return float(np.linalg.norm(right - left))

    @property
    def axes(self) -> Floats:
        """`(2, 2)`: unit vectors along the line of the eyes, and down the face."""
        left, right = self.eye_centres
        x, y = (right - left) / self.interocular_px
        return np.array([[x, y], [-y, x]])

    @property
    def box_px(self) -> tuple[float, float, float, float]:
        """The landmarks' left, top, right and bottom. They may lie outside a tight crop."""
        (left, top), (right, bottom) = self.landmarks.min(axis=0), self.landmarks.max(axis=0)
        return float(left), float(top), float(right), float(bottom)

    @property
    def size_px(self) -> float:
        """The geometric mean of the face's width and height, whatever its tilt."""
        return float(np.sqrt(np.ptp(self.landmarks @ self.axes.T, axis=0).prod()))

    @property
    def yaw_radians(self) -> float:
        """The head's rough turn: positive when the nose points to the image's right."""
        if self.surface is not None:
            left, right = self.surface[_MESH_OUTER_EYE_CORNERS_AND_TEMPLES].mean(axis=1)
            across = right - left
            return float(np.arctan2(across[2], np.hypot(across[0], across[1])))
        x = self.landmarks @ self.axes[0]
        left, right = x[_JAW_SIDES].mean(axis=1)
        off_centre = x[_NOSE_BRIDGE].mean() - (left + right) / 2
        return float(np.arctan2(off_centre, _BRIDGE_DEPTH * abs(right - left) / 2))

    def is_at(self, other: "Face") -> bool:
        """Whether `other` has about this place and size, as two people's faces cannot."""
        smaller, larger = sorted((self.size_px, other.size_px))
        apart_px = np.linalg.norm(self.landmarks.mean(axis=0) - other.landmarks.mean(axis=0))
        return bool(apart_px < 0.6 * larger and larger < 2 * smaller)


def _refusal(reason: str) -> InputError:
    return InputError(
        Code.BAD_OPTION,
        f"landmarks: {reason}; give a face's 66 or 68 [x, y] points in pixels, "
        "in the order of the 68-point scheme",
        "landmarks",
    )
