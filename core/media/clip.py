"""What every kind of input becomes: a stream of numbered, timed, grey frames."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from microexpr.core.media import pulse
from microexpr.core.records import Notice

Pixels = NDArray[Any]

_CHUNK_BYTES = 2**21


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
    _positions: range  # of the range's frames, among all of the source's

    @property
    def frame_count(self) -> int:
        """How many frames the range holds by the headers. Damage can leave a pass with fewer."""
        return len(self._positions)

    @abstractmethod
    def frames(self) -> Generator[Frame]:
        """Stream the range in display order. All frames have one shape and dtype.

        Each call is an independent pass, which may run in any thread and be closed early.
        """

    def chunks(self) -> Generator[list[Frame]]:
        """A pass in short lists, for waking another thread or process costs as much as a frame.

        The first frame comes at once and alone. Frames before an error come before it.
        """
        chunk: list[Frame] = []
        room_bytes = 0
        try:
            with closing(self.frames()) as frames:
                for frame in frames:
                    pulse.beat()
                    chunk.append(frame)
                    room_bytes -= frame.pixels.nbytes
                    if room_bytes <= 0:
                        yield chunk
                        chunk, room_bytes = [], _CHUNK_BYTES
        except Exception:
            yield chunk
            raise
        yield chunk

    @abstractmethod
    def sha256(self) -> str:
        """The digest of the file, or of all frames of a folder or an array."""


def file_sha256(path: Path) -> str:
    """A file's digest, as `sha256sum` prints it. It is remembered while the file is unchanged."""
    stat = path.stat()
    return _sha256(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


# Each event of a long recording may be examined as a clip, and must not read the whole file.
@lru_cache(maxsize=1)
def _sha256(path: Path, state: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
