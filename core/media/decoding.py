"""Decoding a video so that no picture is ever given another's place."""

from __future__ import annotations

from collections.abc import Generator
from itertools import islice

import av
from av.video.stream import VideoStream

from microexpr.core.media.container import packets
from microexpr.core.media.timeline import Timeline

# Not so in VP8, MPEG-4 or VC-1, which have packets that show nothing.
_ONE_PICTURE_A_PACKET = {"av1", "ffv1", "h264", "hevc", "mpeg1video", "mpeg2video", "vp9"}


class DamageError(Exception):
    """Every picture so far was sound, and the next can't be trusted."""


def decode(
    stream: VideoStream, timeline: Timeline, entry: int
) -> Generator[tuple[int, av.VideoFrame]]:
    """Pictures in display order from the keyframe `entry`, each with its packet's slot."""
    slots = timeline.slots
    midway = entry != timeline.keyframes[0]
    try:
        for index, packet in islice(enumerate(packets(stream)), entry, len(slots)):
            if midway and 0 <= slots[index] < slots[entry]:
                continue
            # A decoder hands a packet's pts on to its picture, so that can carry the slot.
            packet.pts = int(slots[index])
            yield from _checked(stream.decode(packet))
        # Pictures still held for reordering may belong after ones that were lost.
        if not timeline.damaged:
            yield from _checked(stream.decode(None))
    except (av.FFmpegError, OSError) as error:
        raise DamageError from error


def slots_count_frames(stream: VideoStream, timeline: Timeline, first: av.VideoFrame) -> bool:
    """Whether each shown packet is exactly one frame, so that a slot is a frame's position."""
    codec = stream.codec_context.codec
    # Camcorders give each field of an interlaced frame its own packet.
    whole_frames = codec.canonical_name in _ONE_PICTURE_A_PACKET and not first.interlaced_frame
    return timeline.slots_known and (whole_frames or codec.intra_only)


def _checked(pictures: list[av.VideoFrame]) -> Generator[tuple[int, av.VideoFrame]]:
    for picture in pictures:
        if picture.is_corrupt:
            raise DamageError
        yield picture.pts or 0, picture
