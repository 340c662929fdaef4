"""What every landmark back end offers, and the way to load one."""

from pathlib import Path
from typing import Protocol

import torch

from microexpr.core.face.fan import FanLandmarker, load_fan
from microexpr.core.face.landmarks import Face
from microexpr.core.face.mesh import MeshLandmarker
from microexpr.core.face.weights import load_networks
from microexpr.core.face.window import GreyImage
from microexpr.core.options import LandmarkBackend


class Landmarker(Protocol):
    """Places landmarks in grey `(H, W)` images of 8 or 16 bits. Threads may share one."""

    def find(self, image: GreyImage) -> list[Face]:
        """Every face in the image, the largest first."""

    def follow(self, image: GreyImage, near: Face) -> Face | None:
        """The face that was last seen at `near`, or `None` if no face is there now."""


def load_landmarker(
    backend: LandmarkBackend, *, device: torch.device, weights_dir: Path | None
) -> Landmarker:
    """Load a back end onto `device`, fetching its weights if this is their first use."""
    mesh = MeshLandmarker(load_networks(weights_dir), device)
    return FanLandmarker(load_fan(), mesh, device) if backend == LandmarkBackend.FAN else mesh
