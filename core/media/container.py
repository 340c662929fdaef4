"""Opening a video file so that FFmpeg reads that file and nothing else."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.media import pulse
from microexpr.core.media.ranges import too_few_frames
from microexpr.core.media.truncation import DAMAGE, find_break

# Demuxers that hold their own pictures. Playlists (hls, dash, concat) name other files instead.
_FORMATS = "mov,avi,matroska,mpeg,mpegts,flv,asf,mxf,gif,ogg,dv,yuv4mpegpipe,h264,hevc,mpegvideo"
# These share out one picture's independent slices. With threads, H.264, HEVC, VP9 and AV1 now and
# then pass over damage that one thread reports.
_EXACT_WITH_THREADS = {"ffv1", "prores"}
SLICE_THREADS = max(1, min(8, (os.cpu_count() or 1) // 2))


class Track(NamedTuple):
    """What the first opening of a file found out, by decoding its first pictures."""

    stream_index: int
    reorder_depth: int


@contextmanager
def open_stream(path: Path, limits: Limits, known: Track | None = None) -> Iterator[VideoStream]:
    """The file's main video stream, with a decoder that reports damage rather than hiding it.

    A track that is `known` opens sooner, and is then fit for decoding alone.
    """
    # FFmpeg counts padded rows, so its own cap on pixels is a backstop above our exact check.
    cap = {"max_pixels": str(min(2 * limits.pixels + 2**16, 2**31 - 1))}
    probing = cap if known is None else {**cap, "skip_frame": "all"}
    with _open_container(path, probing) as container:
        stream = _main_stream(container, known)
        if known is None:
            # A decoder that met the cap has forgotten the size.
            size = (stream.width, stream.height) if stream.width else _declared_size(path)
            limits.check_frame_size(*size)
        else:
            stream.codec_context.reorder_depth = known.reorder_depth
        stream.codec_context.options = {**cap, "err_detect": "crccheck+explode"}
        threaded = stream.codec_context.codec.canonical_name in _EXACT_WITH_THREADS
        stream.codec_context.thread_type = "SLICE"
        stream.codec_context.thread_count = SLICE_THREADS if threaded else 1
        yield stream


def packets(stream: VideoStream) -> Generator[av.Packet[VideoStream]]:
    """The stream's packets in stored order, less the empty ones that pad a timeline."""
    assert isinstance(stream.container, InputContainer)
    for packet in stream.container.demux(stream):
        if packet.size:
            pulse.beat()
            yield packet


@contextmanager
def _open_container(path: Path, options: dict[str, str]) -> Iterator[InputContainer]:
    # A file object without a name keeps FFmpeg from reading meaning into the path.
    with path.open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        try:
            container = av.open(
                file,
                "r",
                options=options,
                container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "none"},
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError) as error:
            if find_break(path) is not None:
                raise too_few_frames(0, DAMAGE) from error
            raise InputError(
                Code.UNDECODABLE,
                "The file is not a video, a ZIP of frames or a TIFF that can be read. "
                "Check that it plays, and that it was copied whole.",
            ) from error
        with container:
            yield container


def _declared_size(path: Path) -> tuple[int, int]:
    with _open_container(path, {"codec_whitelist": "none"}) as container:
        stream = _main_stream(container)
        return stream.width, stream.height


def _main_stream(container: InputContainer, known: Track | None = None) -> VideoStream:
    # Which of several is best depends on how the file was probed.
    stream = container.streams[known.stream_index] if known else container.streams.best("video")
    if not isinstance(stream, VideoStream):
        raise InputError(Code.UNDECODABLE, "The file has no video track. Give a video of a face.")
    if stream.codec_context is None:
        raise InputError(
            Code.UNDECODABLE, "The file's video codec is unknown. Convert it to H.264 or FFV1."
        )
    return stream
