"""What every kind of input becomes: a stream of numbered, timed, grey frames."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from microexpr.core.records import Notice

Pixels = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture, with its time from the source's first frame.

    `pixels` is `(H, W)`: grey, upright, with square pixels and in full range. It is `uint8`, or
    `uint16` for a source deeper than 8 bits. It is contiguous, and the caller's to keep or change.
    """

    number: int
    time_seconds: float
    pixels: Pixels


class Clip(ABC):
    """The requested range of a source. It holds no file open between passes.

    `fps` and `warnings` are final once a pass of `frames()` has run to its end.
    """

    fps: float
    warnings: list[Notice]

    @abstractmethod
    def frames(self) -> Generator[Frame]:
        """Stream the range in display order. All frames have one shape and dtype.

        Each call is an independent pass, which may run in any thread and be closed early.
        """

    @abstractmethod
    def sha256(self) -> str:
        """The digest of the file, or of all frames of a folder or an array."""


def file_sha256(path: Path) -> str:
    """A file's digest, as `sha256sum` prints it."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
