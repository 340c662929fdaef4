"""Bringing arrays to the device without making anybody wait."""

from functools import cache
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def upload(array: NDArray[Any], device: torch.device) -> Tensor:
    """The array on the device. On the CPU the two share their memory.

    A GPU fetches it from pinned memory on a stream of its own, while earlier work computes.
    """
    host = torch.from_numpy(array)
    if device.type != "cuda":
        return host.to(device)
    copying, computing = _copying_stream(device), torch.cuda.current_stream(device)
    with torch.cuda.stream(copying):
        tensor = host.pin_memory().to(device, non_blocking=True)
    computing.wait_stream(copying)
    tensor.record_stream(computing)
    return tensor


@cache
def _copying_stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
