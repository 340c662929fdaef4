"""The default back end: BlazeFace proposes faces, and Face Mesh confirms and fits them."""

import numpy as np
import torch

from microexpr.core.face.detection import detect
from microexpr.core.face.landmarks import Face
from microexpr.core.face.networks import FaceNetworks
from microexpr.core.face.scheme import landmarks_on
from microexpr.core.face.window import GreyImage, Window

_LEAST_PRESENCE_LOGIT = 0.0
_MOST_FITS = 6
_SETTLED_IN_SIDES = 0.01
# The mesh was trained on crops 1.5 times the size of its own vertices, which include a forehead.
_WINDOW_IN_FACES = 1.5
_FOREHEAD_IN_HEIGHTS = 0.2


class MeshLandmarker:
    """A `Landmarker` that also gives depth. It keeps no state between calls."""

    def __init__(self, networks: FaceNetworks, device: torch.device) -> None:
        self._networks = networks.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._device = device

    @torch.inference_mode()
    def find(self, image: GreyImage) -> list[Face]:
        """Every face in the image, the largest first."""
        faces: list[Face] = []
        for window in detect(self._networks.detector, image, self._device):
            face = self._settle(image, window)
            if face is not None and not any(face.is_at(known) for known in faces):
                faces.append(face)
        return sorted(faces, key=lambda face: face.size_px, reverse=True)

    @torch.inference_mode()
    def follow(self, image: GreyImage, near: Face) -> Face | None:
        """The face that was last seen at `near`, or `None` if no face is there now."""
        face = self._settle(image, _window_around(near))
        return face if face is not None and face.is_at(near) else None

    def _settle(self, image: GreyImage, window: Window) -> Face | None:
        """Refit until the window stops moving, so that the result forgets where it began."""
        for _ in range(_MOST_FITS):
            face = self._fit(image, window)
            if face is None:
                return None
            previous, window = window, _window_around(face)
            if _change_in_sides(previous, window) < _SETTLED_IN_SIDES:
                break
        return face

    def _fit(self, image: GreyImage, window: Window) -> Face | None:
        crop = window.crop(image, self._networks.mesh.INPUT_PX)
        if crop is None:
            return None
        vertices, presence = self._networks.mesh(crop[None].to(self._device))
        if presence.item() < _LEAST_PRESENCE_LOGIT:
            return None
        local = vertices[0].cpu().double().numpy()
        surface = np.column_stack([window.to_source(local[:, :2]), window.side_px * local[:, 2]])
        return Face(landmarks_on(surface), surface)


def _window_around(face: Face) -> Window:
    upright = face.landmarks @ face.axes.T
    low, high = upright.min(axis=0), upright.max(axis=0)
    low[1] -= _FOREHEAD_IN_HEIGHTS * (high[1] - low[1])
    side_px = _WINDOW_IN_FACES * float((high - low).max())
    return Window((low + high) / 2 @ face.axes, side_px, face.axes)


def _change_in_sides(before: Window, after: Window) -> float:
    corners = np.array([[-0.5, -0.5], [0.5, 0.5]])
    moved_px = np.linalg.norm(after.to_source(corners) - before.to_source(corners), axis=1)
    return float(moved_px.max() / after.side_px)
