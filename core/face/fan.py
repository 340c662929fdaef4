"""The second back end: Bulat and Tzimiropoulos's FAN, on faces that the mesh has found."""

import pickle
from pathlib import Path

import numpy as np
import torch
from torch import nn

from microexpr.core.errors import Code, InputError, SetupError
from microexpr.core.face.landmarks import INNER_LIP_CORNERS, Face
from microexpr.core.face.mesh import MeshLandmarker, head_bounds
from microexpr.core.face.window import GreyImage, Window
from microexpr.core.records import Floats

_HOURGLASSES = 4
_INPUT_PX = 256
# How face-alignment frames a detector's box: in its width plus its height, and in its height.
_WINDOW_SIDE = 200 / 195
_WINDOW_RAISE = 0.12


def load_fan() -> nn.Module:
    """The 2-D network with its author's weights, which PyTorch's hub downloads and caches.

    The package's `FaceAlignment` wrapper is passed over: it rounds landmarks to whole pixels and
    switches on cuDNN's benchmark mode for the whole process.
    """
    try:
        from face_alignment.api import models_urls
        from face_alignment.models import FAN
    except ImportError as error:
        raise InputError(
            Code.BAD_OPTION,
            f"landmark_backend: `fan` is not installed ({error}). "
            "Install it with `pip install 'microexpr[fan]'`, or use `mesh`.",
            "landmark_backend",
        ) from error

    url = models_urls[f"2DFAN-{_HOURGLASSES}"]
    checkpoint = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])
    network: nn.Module = FAN(_HOURGLASSES)
    try:
        if not checkpoint.exists():
            # `load_state_dict_from_url` would announce this on standard output, among results.
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            torch.hub.download_url_to_file(url, str(checkpoint), progress=False)
        network.load_state_dict(torch.load(checkpoint, map_location="cpu", weights_only=True))
    except (OSError, EOFError, RuntimeError, pickle.UnpicklingError) as error:
        raise SetupError(
            Code.UNAVAILABLE,
            f"FAN's weights could not be loaded ({error}). On a connected machine download {url}, "
            f"and copy it to {checkpoint}.",
        ) from error
    return network.eval().requires_grad_(False)


class FanLandmarker:
    """A `Landmarker` without depth. It keeps no state between calls."""

    def __init__(self, network: nn.Module, finder: MeshLandmarker, device: torch.device) -> None:
        self._network = network.to(device)
        self._finder = finder
        self._device = device

    def find(self, image: GreyImage) -> list[Face]:
        """Every face in the image, in the mesh's order, so both back ends number them alike."""
        faces = (self._refit(image, face) for face in self._finder.find(image))
        return [face for face in faces if face is not None]

    def follow(self, image: GreyImage, near: Face) -> Face | None:
        """The face that was last seen at `near`, or `None` if no face is there now."""
        face = self._finder.follow(image, near)
        return None if face is None else self._refit(image, face)

    @torch.inference_mode()
    def _refit(self, image: GreyImage, face: Face) -> Face | None:
        centre_px, (width_px, height_px) = head_bounds(face)
        window = Window(
            centre_px - _WINDOW_RAISE * height_px * face.axes[1],
            _WINDOW_SIDE * (width_px + height_px),
            face.axes,
        )
        crop = window.crop(image, _INPUT_PX)
        if crop is None:
            return None
        heatmaps = self._network(crop.to(self._device).expand(1, 3, -1, -1))[-1][0]
        points = window.to_source(heatmap_peaks(heatmaps.cpu().numpy()))
        return Face(np.delete(points, INNER_LIP_CORNERS, axis=0))


def heatmap_peaks(heatmaps: Floats) -> Floats:
    """The `(K, 2)` peaks of `(K, S, S)` maps, in sides from the centre.

    Each is the top of a parabola through the highest cell and its neighbours, along x and along y.
    """
    count, size, _ = heatmaps.shape
    rows, columns = np.divmod(heatmaps.reshape(count, -1).argmax(axis=1), size)
    padded = np.pad(heatmaps, ((0, 0), (1, 1), (1, 1)), mode="reflect")

    def beside(dx: int, dy: int) -> Floats:
        return np.asarray(padded[np.arange(count), rows + 1 + dy, columns + 1 + dx])

    before = np.column_stack([beside(-1, 0), beside(0, -1)])
    after = np.column_stack([beside(1, 0), beside(0, 1)])
    curvature = np.maximum(2 * beside(0, 0)[:, None] - before - after, 1e-12)
    cells = np.column_stack([columns, rows]) + (after - before) / (2 * curvature)
    return np.asarray((cells + 0.5) / size - 0.5)
