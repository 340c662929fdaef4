"""What analyses share: a device, the landmark networks loaded on it, and the limits on input."""

from pathlib import Path
from threading import Lock

import torch

from microexpr.core.errors import Code, SetupError
from microexpr.core.face.backend import Landmarker, load_landmarker
from microexpr.core.limits import Limits
from microexpr.core.options import LandmarkBackend


class Engine:
    """Make one and keep it: it loads each network once. Threads may share it.

    `device` is `auto` (a GPU where there is one), `cpu`, `cuda` or `cuda:N`. `batch_frames` trades
    memory for speed, and doesn't change results.
    """

    def __init__(
        self,
        device: str = "auto",
        *,
        weights_dir: Path | None = None,
        limits: Limits | None = None,
        batch_frames: int | None = None,
    ) -> None:
        self.device = _device(device)
        self.limits = limits or Limits()
        self.batch_frames = batch_frames or (8 if self.device.type == "cpu" else 256)
        self._weights_dir = weights_dir
        self._landmarkers: dict[LandmarkBackend, Landmarker] = {}
        self._loading = Lock()

    def landmarker(self, backend: LandmarkBackend = LandmarkBackend.MESH) -> Landmarker:
        """The back end, loaded on first use."""
        with self._loading:
            if backend not in self._landmarkers:
                self._landmarkers[backend] = load_landmarker(
                    backend, device=self.device, weights_dir=self._weights_dir
                )
            return self._landmarkers[backend]


def _device(name: str) -> torch.device:
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    known = {"auto": "cuda:0" if gpus else "cpu", "cpu": "cpu"}
    known |= {f"cuda:{index}": f"cuda:{index}" for index in range(gpus)}
    known |= {"cuda": "cuda:0"} if gpus else {}
    if name not in known:
        detail = f"The device {name!r} is not available here. Choose one of {', '.join(known)}."
        raise SetupError(Code.UNAVAILABLE, detail)
    return torch.device(known[name])
