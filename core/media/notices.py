"""The warnings that reading a clip can give."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from microexpr.core.errors import Code
from microexpr.core.records import Notice

INTERLACED = Notice(
    code="interlaced",
    message="The video is interlaced. Each frame holds two fields taken at different times, "
    "which blurs fast motion. Record progressively if you can.",
)
DEPTH_REDUCED = Notice(
    code="depth_reduced",
    message="The images are 16-bit colour, of which only the upper 8 bits were read. "
    "Save them as 16-bit grey to keep their depth.",
)


def truncated(damage: str, first_frame: int, last_frame: int) -> Notice:
    """A damaged file, of which an unbroken run of frames was read."""
    return Notice(
        code=Code.TRUNCATED.value,
        message=f"{damage}. Frames {first_frame} to {last_frame} were read. Copy it again.",
    )


def unreadable_images(names: Sequence[str]) -> Notice:
    """Damaged images among sound ones."""
    return Notice(
        code=Code.TRUNCATED.value,
        message=f"These images are cut short or damaged, so their rows are null: {listed(names)}. "
        "The others keep their numbers.",
    )


def unnumbered_images(names: Sequence[str]) -> Notice:
    """Images that can't be placed in the sequence."""
    return Notice(
        code="unnumbered_images",
        message=f"These images have no frame number in their name, and were passed over: "
        f"{listed(names)}.",
    )


def leading_frames_skipped(count: int) -> Notice:
    """A stream that was cut from a longer one between keyframes."""
    return Notice(
        code="leading_frames_skipped",
        message=f"The first {count} pictures depend on others that the file lacks. "
        "Frames are numbered from the first that can be shown.",
    )


def no_frame_times(fps: float) -> Notice:
    """A video timed by its codec's nominal rate."""
    return Notice(
        code="no_frame_times",
        message=f"The file's frame times are absent or out of order, so its stated rate of "
        f"{fps:g} a second was used. Give `fps` if that is not the camera's.",
    )


def frame_gaps(numbers: Sequence[int]) -> list[Notice]:
    """A warning if rising image numbers skip any."""
    gaps = [(before + 1, after - 1) for before, after in pairwise(numbers) if after - before > 1]
    if not gaps:
        return []
    spans = [str(first) if first == last else f"{first}–{last}" for first, last in gaps]
    message = f"These frame numbers have no image: {listed(spans)}. Time runs on across them."
    return [Notice(code="frame_gaps", message=message)]


def variable_frame_rate(
    times_seconds: Sequence[float], first_frame: int, tick_seconds: float
) -> list[Notice]:
    """A warning if the steps between frames differ by more than jitter and rounding explain."""
    steps = np.diff(times_seconds)
    usual = float(np.median(steps))
    tolerance = max(0.1 * usual, min(1.01 * tick_seconds, 0.5 * usual))
    if abs(steps - usual).max() <= tolerance:
        return []
    message = (
        f"Frames lie {1000 * steps.min():.1f} to {1000 * steps.max():.1f} ms apart, the longest "
        f"step coming after frame {first_frame + steps.argmax()}. Their own times were used, and "
        "`fps` is the mean. If the camera's rate was steady, frames were lost, and the numbers "
        "count only those that remain."
    )
    return [Notice(code="variable_frame_rate", message=message)]


def listed(items: Sequence[str], most: int = 8) -> str:
    """The first few items, for a message."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
