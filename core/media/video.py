"""Video files, decoded by PyAV."""

from __future__ import annotations

import hashlib
from collections.abc import Generator
from pathlib import Path

import av
import numpy as np
from av.video.stream import VideoStream

from microexpr.core.limits import Limits
from microexpr.core.media.clip import Clip, Frame
from microexpr.core.media.container import open_stream, packets
from microexpr.core.media.picture import PictureConverter
from microexpr.core.media.ranges import required_fps, select
from microexpr.core.media.timeline import read_timeline
from microexpr.core.options import Options


class VideoClip(Clip):
    """A video's frames, numbered in display order."""

    def __init__(self, path: Path, options: Options, limits: Limits) -> None:
        self._path, self._options, self._limits = path, options, limits
        with open_stream(path, limits) as stream:
            timeline = read_timeline(stream, 10**6)
        first = options.first_frame_number
        self._range = select(range(first, first + len(timeline)), options, limits)
        times = timeline.times_seconds
        if options.fps or times is None:
            times = np.arange(len(timeline)) / required_fps(options, "The file has")
        self._times = times
        span = times[self._range[-1]] - times[self._range[0]]
        self.fps = round(float((len(self._range) - 1) / span), 6)
        self.warnings = timeline.notices

    def frames(self) -> Generator[Frame]:
        with open_stream(self._path, self._limits) as stream:
            convert = None
            for position, picture in zip(range(self._range.stop), _decode(stream), strict=False):
                convert = convert or PictureConverter(picture, stream.sample_aspect_ratio)
                if position in self._range:
                    number = self._options.first_frame_number + position
                    yield Frame(number, float(self._times[position]), convert(picture))

    def sha256(self) -> str:
        with self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def _decode(stream: VideoStream) -> Generator[av.VideoFrame]:
    for packet in packets(stream):
        yield from stream.decode(packet)
    yield from stream.decode(None)
