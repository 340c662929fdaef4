"""The default back end: BlazeFace proposes faces, and Face Mesh confirms and fits them."""

import numpy as np
import torch
from torch import Tensor

from microexpr.core.face.detection import detect
from microexpr.core.face.landmarks import Face
from microexpr.core.face.networks import FaceNetworks
from microexpr.core.face.scheme import landmarks_on, mirrored
from microexpr.core.face.window import GreyImage, Window
from microexpr.core.records import Floats

# Settled faces score about 15 to 30, tight crops included, and look-alikes below 0. A face that is
# still badly framed scores in between, so it may be refitted.
_PRESENT_LOGIT = 5.0
_ABSENT_LOGIT = 0.0
_MOST_FITS = 6
_SETTLED_IN_SIDES = 0.02
# The mesh was trained on crops 1.5 times the size of its own vertices, which include a forehead.
_WINDOW_IN_FACES = 1.5
_FOREHEAD_IN_HEIGHTS = 0.25


class MeshLandmarker:
    """A `Landmarker` that also gives depth. It keeps no state between calls."""

    def __init__(self, networks: FaceNetworks, device: torch.device) -> None:
        # PyTorch's stubs lack `memory_format`, though depthwise convolutions prefer this one.
        networks.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._networks = networks.to(device)
        self._device = device

    @torch.inference_mode()
    def find(self, image: GreyImage) -> list[Face]:
        """Every face in the image, the largest first."""
        faces: list[Face] = []
        for window in detect(self._networks.detector, image, self._device):
            if any(_is_centred_on(window, known) for known in faces):
                continue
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
            crop = window.crop(image, self._networks.mesh.INPUT_PX)
            if crop is None:
                return None
            vertices, presence = self._fit(crop)
            if presence < _ABSENT_LOGIT:
                return None
            depth_px = window.side_px * vertices[:, 2]
            surface = np.column_stack([window.to_source(vertices[:, :2]), depth_px])
            face = Face(landmarks_on(surface), surface)
            previous, window = window, _window_around(face)
            if _change_in_sides(previous, window) < _SETTLED_IN_SIDES:
                break
        return face if presence >= _PRESENT_LOGIT else None

    def _fit(self, crop: Tensor) -> tuple[Floats, float]:
        """Average over the crop and its mirror image: the network alone is not even-handed."""
        pair = torch.stack([crop, crop.flip(-1)]).to(self._device)
        vertices, presence = self._networks.mesh(pair)
        direct, reflected = vertices.cpu().double().numpy()
        return (direct + mirrored(reflected)) / 2, presence.mean().item()


def head_bounds(face: Face) -> tuple[Floats, Floats]:
    """The centre, and the width and height, of a box from forehead to chin along a face's axes."""
    upright = face.landmarks @ face.axes.T
    low, high = upright.min(axis=0), upright.max(axis=0)
    low[1] -= _FOREHEAD_IN_HEIGHTS * (high[1] - low[1])
    return (low + high) / 2 @ face.axes, high - low


def _window_around(face: Face) -> Window:
    centre_px, extent_px = head_bounds(face)
    return Window(centre_px, _WINDOW_IN_FACES * float(extent_px.max()), face.axes)


def _is_centred_on(window: Window, face: Face) -> bool:
    apart_px = np.linalg.norm(window.centre_px - face.landmarks.mean(axis=0))
    return bool(apart_px < face.size_px / 2)


def _change_in_sides(before: Window, after: Window) -> float:
    corners = np.array([[-0.5, -0.5], [0.5, 0.5]])
    moved_px = np.linalg.norm(after.to_source(corners) - before.to_source(corners), axis=1)
    return float(moved_px.max() / after.side_px)
