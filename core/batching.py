"""Sharing a GPU's batches between the clips that are being measured at the same time."""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from enum import StrEnum
from threading import Lock
from typing import Any

import torch
from torch import Tensor

from microexpr.core.instrument import Instrument

_SLOT_FRAMES = 32

Outputs = tuple[Tensor, ...]


class Execution(StrEnum):
    """How the same source is run."""

    EAGER = "eager"
    GRAPHS = "graphs"  # CUDA graphs of the same kernels
    COMPILED = "compiled"  # fused by `torch.compile`, in CUDA graphs


@dataclass(eq=False)
class _Slot:
    """A fixed number of one clip's frames, waiting for a place in a batch."""

    state: dict[str, Tensor]
    kind: Hashable
    images: Tensor
    outputs: Outputs | None = None


class Batcher:
    """Call it from any thread, in place of an instrument. Frames must not affect one another.

    Each batch takes everybody's waiting frames, up to `most_frames`. That number halves whenever
    the device runs out of memory.
    """

    def __init__(self, most_frames: int, execution: Execution = Execution.EAGER) -> None:
        self.most_frames = most_frames
        self._slot_frames = min(_SLOT_FRAMES, most_frames)
        self._waiting: list[_Slot] = []
        # A batch lends its tensors to an instrument for a moment, so that can't be a caller's.
        self._stand_ins: dict[Hashable, Instrument] = {}
        self._queue = Lock()
        # CUDA graphs belong to the thread that captured them.
        self._runner = ThreadPoolExecutor(1, "microexpr-batches")
        self._side_by_side = _executed(_side_by_side, execution)

    def __call__(self, instrument: Instrument, images: Tensor) -> Outputs:
        """What `instrument(images)` gives."""
        state = dict(instrument.named_buffers(remove_duplicate=False))
        kind = (type(instrument), instrument.settings, *(each.shape for each in state.values()))
        filler = images[-1:].expand(-len(images) % self._slot_frames, -1, -1)
        parts = torch.split(torch.cat([images, filler]), self._slot_frames)
        slots = [_Slot(state, kind, part) for part in parts]
        with self._queue:
            if kind not in self._stand_ins:
                self._stand_ins[kind] = deepcopy(instrument)
            self._waiting += slots
        outputs = self._runner.submit(self._serve, slots).result()
        return tuple(torch.cat(column)[: len(images)] for column in zip(*outputs, strict=True))

    @torch.inference_mode()
    def _serve(self, slots: list[_Slot]) -> list[Outputs]:
        try:
            return [self._outputs(slot) for slot in slots]
        finally:
            with self._queue:
                self._waiting = [slot for slot in self._waiting if slot not in slots]

    def _outputs(self, own: _Slot) -> Outputs:
        while own.outputs is None:
            with self._queue:
                others = [s for s in self._waiting if s.outputs is None and s is not own]
            batch = [own, *(slot for slot in others if slot.kind == own.kind)]
            # Powers of two leave a compiler few shapes to learn.
            room = min(len(batch), max(1, self.most_frames // self._slot_frames))
            batch = batch[: 2 ** (room.bit_length() - 1)]
            try:
                self._run(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.most_frames = len(batch) // 2 * self._slot_frames
        return own.outputs

    def _run(self, batch: list[_Slot]) -> None:
        states = {
            name: torch.stack([slot.state[name] for slot in batch]) for name in batch[0].state
        }
        images = torch.stack([slot.images for slot in batch])
        stand_in = self._stand_ins[batch[0].kind]
        # A CUDA graph writes over its outputs when it is next replayed.
        outputs = [each.clone() for each in self._side_by_side(stand_in, states, images)]
        for slot, own in zip(batch, zip(*outputs, strict=True), strict=True):
            slot.outputs = own


def _side_by_side(like: Instrument, states: dict[str, Tensor], images: Tensor) -> Outputs:
    def one(state: dict[str, Tensor], images: Tensor) -> Outputs:
        return tuple(torch.func.functional_call(like, state, images))

    outputs: Outputs = torch.vmap(one)(states, images)
    return outputs


def _executed(function: Callable[..., Any], execution: Execution) -> Callable[..., Outputs]:
    if execution is Execution.GRAPHS:
        return torch.compile(function, backend="cudagraphs", dynamic=False)
    if execution is Execution.COMPILED:
        return torch.compile(function, mode="reduce-overhead", dynamic=False)
    return function
