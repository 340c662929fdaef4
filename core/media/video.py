"""Video files as clips."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import av
import numpy as np
from av.video.stream import VideoStream

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media import notices
from microexpr.core.media.clip import Clip, Frame, file_sha256
from microexpr.core.media.container import Track, open_stream
from microexpr.core.media.decoding import DamageError, decode, slots_count_frames
from microexpr.core.media.picture import PictureConverter
from microexpr.core.media.ranges import (
    check_bounds,
    check_enough,
    required_fps,
    select,
    too_few_frames,
)
from microexpr.core.media.timeline import Timeline, read_timeline
from microexpr.core.media.truncation import DAMAGE, find_break
from microexpr.core.options import Options
from microexpr.core.records import Floats

# Packets read past the range: enough to settle its order, and to give a long recording's length.
_SPARE_PACKETS = 20_000
# Nearly three hours at 200 fps. It bounds the memory that the timeline takes.
_LATEST_START = 2_000_000


class VideoClip(Clip):
    """A video's frames, numbered as a decoder shows them. Reading stops at the first damage."""

    def __init__(self, path: Path, options: Options, limits: Limits) -> None:
        self._path, self._options, self._limits = path, options, limits
        with open_stream(path, limits) as stream:
            timeline = self._read_timeline(stream)
            stated_fps = float(stream.codec_context.framerate or 0)
            self._pixel_aspect = stream.sample_aspect_ratio
            self._track = Track(stream.index, stream.codec_context.reorder_depth)
        with self._reopened() as stream:
            skipped, picture = _first_picture(stream, timeline)
            limits.check_frame_size(picture.width, picture.height)
            self._slots_count_frames = slots_count_frames(stream, timeline, picture)
        self._timeline = timeline.from_slot(skipped)

        first = options.first_frame_number
        numbers = range(first, first + len(self._timeline))
        self._positions = select(numbers, options, limits, DAMAGE if timeline.damaged else None)
        self._times_seconds = self._choose_times(stated_fps)
        self._entry = self._choose_entry()
        # With this at hand, the search for a face needn't wait for the file to be opened again.
        self._first_pixels = None
        if self._slots_count_frames and self._positions.start == 0:
            self._first_pixels = PictureConverter(picture, self._pixel_aspect, limits)(picture)

        untimed = timeline.times_seconds is None and options.fps is None
        self._opening_notices = [
            *([notices.leading_frames_skipped(skipped)] if skipped else []),
            *([notices.INTERLACED] if picture.interlaced_frame else []),
            *([notices.no_frame_times(stated_fps)] if untimed else []),
        ]
        self._summarise(self._times_seconds[self._positions].tolist(), timeline.damaged)

    def frames(self) -> Generator[Frame]:
        if self._first_pixels is not None:
            yield Frame(self._options.first_frame_number, 0.0, self._first_pixels.copy())
        times_seconds = []
        damaged = self._timeline.damaged
        with self._reopened() as stream:
            convert = None
            try:
                for position, slot, picture in self._pictures(stream):
                    convert = convert or PictureConverter(picture, self._pixel_aspect, self._limits)
                    time = float(self._times_seconds[position if self._options.fps else slot])
                    times_seconds.append(time)
                    if position or self._first_pixels is None:
                        number = self._options.first_frame_number + position
                        yield Frame(number, time, convert(picture))
            except DamageError:
                damaged = True
        self._summarise(times_seconds, damaged)

    def sha256(self) -> str:
        return file_sha256(self._path)

    def _reopened(self) -> AbstractContextManager[VideoStream]:
        return open_stream(self._path, self._limits, self._track)

    def _read_timeline(self, stream: VideoStream) -> Timeline:
        """The timeline as far as the range needs it, however long the recording."""
        options, limits = self._options, self._limits
        start = max(0, (options.start_frame or 0) - options.first_frame_number)
        max_packets = min(start, _LATEST_START) + limits.frames + _SPARE_PACKETS
        timeline = read_timeline(stream, max_packets, find_break(self._path))
        last = len(timeline) + options.first_frame_number - 1
        runs_on = options.end_frame is None or options.end_frame > last
        if len(timeline.slots) == max_packets and runs_on:
            count = len(timeline) - start
            limits.check("frames", count, f"There are at least {count:,} frames to analyse")
            raise InputError(
                Code.TOO_LARGE,
                f"The range lies beyond the file's first {max_packets:,} frames, which are all "
                "that can be indexed. Split the recording.",
            )
        return timeline

    def _choose_times(self, stated_fps: float) -> Floats:
        """Each slot's time: by the caller's rate, else the file's times, else the codec's rate."""
        if self._options.fps is None and self._timeline.times_seconds is not None:
            return self._timeline.times_seconds
        fps = self._options.fps or stated_fps or required_fps(self._options, "The file has")
        return np.arange(len(self._timeline)) / fps

    def _choose_entry(self) -> int:
        """The packet that passes begin at: the keyframe before the range, where that is exact."""
        timeline = self._timeline
        nearest = timeline.keyframe_before(self._positions.start)
        if self._slots_count_frames and nearest != timeline.keyframes[0]:
            # With gradual refresh, a packet marked as a keyframe is not a whole picture.
            with self._reopened() as stream, suppress(DamageError):
                slot, _ = next(decode(stream, timeline, nearest), (None, None))
                if slot == timeline.slots[nearest]:
                    return nearest
        return timeline.keyframes[0]

    def _pictures(self, stream: VideoStream) -> Generator[tuple[int, int, av.VideoFrame]]:
        """The range's pictures, each with its position among the frames and its slot."""
        timeline, wanted, exact = self._timeline, self._positions, self._slots_count_frames
        position, slot = wanted.start if exact else 0, -1
        for packet_slot, picture in decode(stream, timeline, self._entry):
            if exact and packet_slot < wanted.start:
                continue
            slot = max(slot + 1, packet_slot if timeline.slots_known else 0)
            if (exact and packet_slot != position) or slot >= len(self._times_seconds):
                raise DamageError
            if position >= wanted.start:
                yield position, slot, picture
            position += 1
            if position == wanted.stop:
                return
        if exact or timeline.damaged:
            raise DamageError
        first = self._options.first_frame_number
        check_bounds(self._options, first, first + position - 1)

    def _summarise(self, times_seconds: Sequence[float], damaged: bool) -> None:
        """Set `fps` and `warnings` from the times of the range's frames."""
        count = len(times_seconds)
        check_enough(count, DAMAGE if damaged else None)
        first = self._options.first_frame_number + self._positions.start
        mean_fps = (count - 1) / (times_seconds[-1] - times_seconds[0])
        self.fps = self._options.fps or round(mean_fps, 6)
        self.warnings = [
            *([notices.truncated(DAMAGE, first, first + count - 1)] if damaged else []),
            *self._opening_notices,
            *notices.variable_frame_rate(times_seconds, first, self._timeline.tick_seconds),
        ]


def _first_picture(stream: VideoStream, timeline: Timeline) -> tuple[int, av.VideoFrame]:
    """The first picture that can be shown, and the number of slots before it."""
    entry = timeline.keyframes[0]
    with suppress(DamageError):
        for slot, picture in decode(stream, timeline, entry):
            skipped = slot if timeline.slots_known else entry
            if 0 <= skipped < len(timeline):
                return skipped, picture
    raise too_few_frames(0, DAMAGE)
