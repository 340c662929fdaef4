"""The order and times of a video's frames, read from its packets without decoding them."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, Self

import av
import numpy as np
from av.video.stream import VideoStream

from microexpr.core.media.container import packets
from microexpr.core.records import Floats, Integers


class _Header(NamedTuple):
    pts: int | None
    dts: int | None
    keyframe: bool
    discard: bool


@dataclass(frozen=True)
class Timeline:
    """Packets are indexed in stored order. A packet's slot is its place in display order.

    Attributes:
        slots: Each packet's slot; negative for one that is not shown.
        slots_known: False if only the decoder knows the display order, as for H.264 in AVI.
        keyframes: The packets at which decoding can begin.
        times_seconds: Each slot's time from the first; None if the file has no usable times.
        tick_seconds: The resolution of those times.
        damaged: Whether the file is cut short or broken. No packet here lies past the break.
    """

    slots: Integers
    slots_known: bool
    keyframes: list[int]
    times_seconds: Floats | None
    tick_seconds: float
    damaged: bool

    def __len__(self) -> int:
        return int((self.slots >= 0).sum())

    def from_slot(self, slot: int) -> Self:
        """The timeline that begins at `slot`."""
        times = self.times_seconds
        if times is not None:
            times = times[slot:] - times[slot]
        return replace(self, slots=self.slots - slot, times_seconds=times)

    def keyframe_before(self, slot: int) -> int:
        """The last keyframe that is shown no later than `slot`."""
        earlier = (packet for packet in self.keyframes if 0 <= self.slots[packet] <= slot)
        return max(earlier, default=self.keyframes[0])


def read_timeline(stream: VideoStream, max_packets: int, break_offset: int | None) -> Timeline:
    """Read the headers of at most `max_packets` packets, and none past a break in the file."""
    headers, damaged = _read_headers(stream, max_packets, break_offset)
    timed = _has_usable_times(headers)
    stamps = np.array([header.pts for header in headers] if timed else range(len(headers)), float)
    reordered = bool((np.diff(stamps) < 0).any())

    shown = np.flatnonzero([not header.discard for header in headers])
    shown = shown[np.argsort(stamps[shown], kind="stable")]
    slots = np.full(len(headers), -1)
    slots[shown] = np.arange(len(shown))

    tick = stream.time_base or Fraction()
    return Timeline(
        slots=slots,
        slots_known=timed and (reordered or not stream.codec_context.has_b_frames),
        keyframes=[index for index, header in enumerate(headers) if header.keyframe] or [0],
        times_seconds=_times(stamps[shown], tick, stream.guessed_rate) if timed else None,
        tick_seconds=float(tick),
        damaged=damaged,
    )


def _read_headers(
    stream: VideoStream, max_packets: int, break_offset: int | None
) -> tuple[list[_Header], bool]:
    headers: list[_Header] = []
    try:
        for packet in packets(stream):
            if break_offset is not None and (packet.pos or 0) >= break_offset:
                break
            if packet.is_corrupt:
                return headers, True
            headers.append(_Header(packet.pts, packet.dts, packet.is_keyframe, packet.is_discard))
            if len(headers) == max_packets:
                return headers, break_offset is not None
    except (av.FFmpegError, OSError):
        return headers, True
    # The damage may begin inside the last packet before a break.
    return (headers, False) if break_offset is None else (headers[:-1], True)


def _has_usable_times(headers: list[_Header]) -> bool:
    """Every packet has a time, and the clock runs on, which it doesn't in joined recordings."""
    shown_at = {header.pts for header in headers if not header.discard}
    decoded_at = [header.dts for header in headers if header.dts is not None]
    return None not in shown_at and len(shown_at) > 1 and decoded_at == sorted(decoded_at)


def _times(stamps: Floats, tick_seconds: Fraction, rate: Fraction | None) -> Floats:
    """Strictly rising seconds from sorted stamps, which count whole ticks."""
    ticks: Floats = stamps - stamps[0]
    if rate:
        # Matroska rounds to milliseconds and GIF to hundredths. Undo that where the rate is steady.
        ticks_per_frame = float(1 / (rate * tick_seconds))
        periods: Floats = np.floor(ticks / ticks_per_frame + 0.5)
        if (abs(ticks - periods * ticks_per_frame) <= 1).all() and (np.diff(periods) > 0).all():
            return periods / float(rate)
    # Browsers give several frames one stamp. Spread those out up to the next.
    distinct, positions = np.unique(ticks, return_index=True)
    step = distinct[-1] / positions[-1]
    end = distinct[-1] + step * (len(ticks) - positions[-1])
    spread: Floats = np.interp(range(len(ticks)), [*positions, len(ticks)], [*distinct, end])
    return spread * float(tick_seconds)
