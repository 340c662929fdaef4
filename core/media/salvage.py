"""Reading as much of a clip as can be read."""

from collections.abc import Generator
from contextlib import closing

from microexpr.core.errors import Code, InputError
from microexpr.core.media.clip import Clip, Frame
from microexpr.core.records import Notice


class SalvagedClip(Clip):
    """A fault midway, such as a change of size, ends a pass with a warning and not an error."""

    def __init__(self, clip: Clip) -> None:
        self._clip, self._positions = clip, range(clip.frame_count)
        self.fps, self.warnings = clip.fps, clip.warnings

    def frames(self) -> Generator[Frame]:
        count, last_frame, stopped = 0, 0, []
        try:
            with closing(self._clip.frames()) as frames:
                for frame in frames:
                    count, last_frame = count + 1, frame.number
                    yield frame
        except InputError as error:
            # A failed decoder says nothing of where the file ends.
            if count < 2 or error.code is Code.DECODER_FAILED:
                raise
            message = f"Reading stopped after frame {last_frame}. {error.detail}"
            stopped = [Notice(code=error.code.value, message=message)]
        self.fps, self.warnings = self._clip.fps, [*stopped, *self._clip.warnings]

    def sha256(self) -> str:
        return self._clip.sha256()
