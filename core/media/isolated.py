"""A clip that is decoded in another process, so that a crash or a hang costs only that clip."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial

from microexpr.core.media.clip import Clip, Frame
from microexpr.core.media.pool import DECODERS


class IsolatedClip(Clip):
    """`opener` runs in a decoder. A clip holds no file open, so any decoder can make its passes."""

    def __init__(self, opener: Callable[[], Clip], patience_seconds: float) -> None:
        self._patience_seconds = patience_seconds
        self._clip: Clip
        (self._clip,) = DECODERS.run(partial(_opened, opener), patience_seconds)
        self._positions = range(self._clip.frame_count)
        self.fps, self.warnings = self._clip.fps, self._clip.warnings

    def frames(self) -> Generator[Frame]:
        with closing(DECODERS.run(partial(_pass, self._clip), self._patience_seconds)) as items:
            for item in items:
                if isinstance(item, list):
                    yield from item
                else:
                    self.fps, self.warnings = item

    def sha256(self) -> str:
        return self._clip.sha256()


def _opened(opener: Callable[[], Clip]) -> Generator[Clip]:
    yield opener()


def _pass(clip: Clip) -> Generator[object]:
    yield from clip.chunks()
    yield clip.fps, clip.warnings
