"""The order and times of a video's frames, read from its packets without decoding them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.video.stream import VideoStream

from microexpr.core.media.container import packets
from microexpr.core.records import Floats, Integers, Notice

HIDDEN = -1


class _Header(NamedTuple):
    pts: int | None
    dts: int | None
    keyframe: bool
    discard: bool


@dataclass(frozen=True)
class Timeline:
    """Packets are indexed in stored order. A packet's slot is its place in display order."""

    slots: Integers
    """Each packet's slot, or HIDDEN for one that the file does not show."""
    keyframes: list[int]
    """The packets at which decoding can begin."""
    times_seconds: Floats | None
    """Each slot's time from the first; None if the file has neither times nor a rate."""
    slots_known: bool
    """False if only the decoder knows the display order, as for H.264 in AVI."""
    damaged: bool
    """Whether the packets ended at one that is incomplete or unreadable."""
    notices: list[Notice]

    def __len__(self) -> int:
        return int((self.slots != HIDDEN).sum())


def read_timeline(stream: VideoStream, max_packets: int) -> Timeline:
    """Read the headers of at most `max_packets` packets."""
    headers, damaged = _read_headers(stream, max_packets)
    keyframes = [index for index, header in enumerate(headers) if header.keyframe] or [0]
    timed = _has_usable_times(headers)
    stamps = np.array([header.pts for header in headers] if timed else range(len(headers)), float)
    reordered = bool((np.diff(stamps) < 0).any())

    wanted = np.array([not header.discard for header in headers], bool)
    # A stream cut from a longer one may open with pictures whose references were cut away.
    entry = keyframes[0]
    decodable = (np.arange(len(headers)) >= entry) & (stamps >= stamps[entry : entry + 1])
    shown = np.flatnonzero(wanted & decodable)
    shown = shown[np.argsort(stamps[shown], kind="stable")]
    slots = np.full(len(headers), HIDDEN)
    slots[shown] = np.arange(len(shown))

    notices = []
    if skipped := int((wanted & ~decodable).sum()):
        message = (
            f"The first {skipped} pictures depend on others that the file lacks. "
            "Frames are numbered from the first that can be shown."
        )
        notices.append(Notice(code="leading_frames_skipped", message=message))

    times: Floats | None = None
    if timed and stream.time_base:
        times = _times(stamps[shown], stream.time_base, stream.guessed_rate)
    elif rate := stream.codec_context.framerate:
        times = np.arange(len(shown)) / float(rate)
    slots_known = reordered or not stream.codec_context.has_b_frames
    return Timeline(slots, keyframes, times, slots_known and timed, damaged, notices)


def _read_headers(stream: VideoStream, max_packets: int) -> tuple[list[_Header], bool]:
    headers: list[_Header] = []
    try:
        for packet in packets(stream):
            if packet.is_corrupt:
                return headers, True
            headers.append(_Header(packet.pts, packet.dts, packet.is_keyframe, packet.is_discard))
            if len(headers) >= max_packets:
                break
    except (av.FFmpegError, OSError):
        return headers, True
    return headers, False


def _has_usable_times(headers: list[_Header]) -> bool:
    """Every packet has a time, and the clock runs on, which it doesn't in joined recordings."""
    shown_at = {header.pts for header in headers}
    decoded_at = [header.dts for header in headers if header.dts is not None]
    return None not in shown_at and len(shown_at) > 1 and decoded_at == sorted(decoded_at)


def _times(stamps: Floats, tick_seconds: Fraction, rate: Fraction | None) -> Floats:
    """Strictly rising seconds from sorted stamps, which count whole ticks."""
    ticks = stamps - stamps[:1]
    if rate:
        # Matroska rounds to milliseconds and GIF to hundredths. Undo that where the rate is steady.
        ticks_per_frame = float(1 / (rate * tick_seconds))
        periods = np.floor(ticks / ticks_per_frame + 0.5)
        if (abs(ticks - periods * ticks_per_frame) <= 1).all() and (np.diff(periods) > 0).all():
            return periods / float(rate)
    # Browsers give several frames one stamp. Spread those out up to the next.
    distinct, positions = np.unique(ticks, return_index=True)
    step = distinct[-1] / positions[-1] if len(distinct) > 1 else 1
    end = distinct[-1:] + step * (len(ticks) - positions[-1:])
    spread = np.interp(range(len(ticks)), [*positions, len(ticks)], [*distinct, *end])
    return spread * float(tick_seconds)
