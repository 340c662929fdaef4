"""Process-wide switches that an analysis needs, set while one runs and then put back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import torch
from threadpoolctl import ThreadpoolController


@cache
def _thread_pools(api: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=api)


@contextmanager
def own_threads(count: int) -> Iterator[None]:
    """Limit the threads behind this thread's tensor operations. Other threads are unaffected."""
    torch.get_num_threads()  # torch sets a new thread's count on first use, which must come first
    with _thread_pools("openmp").limit(limits=count):
        yield


class Switches:
    """Holds the switches while any thread is inside.

    TF32 and bfloat16 are off, as their rounding is a tenth of a faint movement. NumPy keeps to
    one thread: its products here are small, and idle BLAS threads spin on the pipeline's cores.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._inside = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._inside == 0:
                self._undo.enter_context(_thread_pools("blas").limit(limits=1))
                backends = torch.backends
                for switch in (backends.cudnn.conv, backends.cuda.matmul, backends.mkldnn.matmul):  # type: ignore[attr-defined]
                    self._undo.callback(setattr, switch, "fp32_precision", switch.fp32_precision)
                    switch.fp32_precision = "ieee"
            self._inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._inside -= 1
            if self._inside == 0:
                self._undo.close()
