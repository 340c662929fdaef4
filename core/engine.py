"""What analyses share: a device, the landmark networks loaded on it, and the limits on input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import torch
from torch import Tensor

from microexpr.core.batching import Batcher, Execution, Outputs
from microexpr.core.errors import Code, SetupError
from microexpr.core.face.backend import Landmarker, load_landmarker
from microexpr.core.instrument import Instrument
from microexpr.core.limits import Limits
from microexpr.core.options import LandmarkBackend
from microexpr.core.switches import Switches, own_threads

_SWITCHES = Switches()


class Engine:
    """Make one and keep it: it loads each network once. Threads may share it.

    `device` is `auto` (a GPU where there is one), `cpu`, `cuda` or `cuda:N`. `batch_frames` trades
    memory for speed, and doesn't change results. `execution` is how a GPU runs the batches.
    """

    def __init__(
        self,
        device: str = "auto",
        *,
        weights_dir: Path | None = None,
        limits: Limits | None = None,
        batch_frames: int | None = None,
        execution: Execution = Execution.EAGER,
    ) -> None:
        self.device = _device(device)
        self.limits = limits or Limits()
        on_cpu = self.device.type == "cpu"
        self.batch_frames = batch_frames or (32 if on_cpu else 256)
        # On the CPU a second clip fills the gaps that the first leaves; more only add memory.
        self.clips_at_once = 2 if on_cpu else 16
        # The CPU is fastest on batches that fit its cache, so there each clip runs its own.
        self.batcher = None if on_cpu else Batcher(batch_frames or 1024, execution)
        self._stage_threads = max(1, torch.get_num_threads() // 2)
        self._weights_dir = weights_dir
        self._landmarkers: dict[LandmarkBackend, Landmarker] = {}
        self._loading = Lock()
        # glibc hands freed memory back until it has seen one large block freed. Faulting it in
        # again for every batch would take a fifth of the time on the CPU.
        torch.empty(31 * 2**20, dtype=torch.uint8)

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Inference in full float32, whatever the calling program has switched on.

        Each thread that enters takes half the cores, since the pipeline's stages run side by side.
        """
        no_autocast = torch.autocast(self.device.type, enabled=False)
        with torch.inference_mode(), no_autocast, _SWITCHES, own_threads(self._stage_threads):
            try:
                yield
            except torch.OutOfMemoryError as error:
                detail = f"{self.device} has no memory left. Stop other programs that use it."
                raise SetupError(Code.UNAVAILABLE, detail) from error

    def run(self, instrument: Instrument, images: Tensor) -> Outputs:
        """`instrument(images)`, in a batch with other clips' frames where that is faster."""
        return self.batcher(instrument, images) if self.batcher else instrument(images)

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
