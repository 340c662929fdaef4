"""The base of whatever measures batches of frames against one reference."""

from collections.abc import Hashable
from typing import Any

from torch import Tensor, nn


class Instrument(nn.Module):
    """A module whose tensors are all buffers.

    What a reference fixes lies in those tensors alone, in shapes that faces share. So instruments
    of the same `settings` can be stacked and run as one, and one compiled graph serves them all.
    """

    settings: Hashable = None

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Tensor):
            self.register_buffer(name, value)
        else:
            super().__setattr__(name, value)
