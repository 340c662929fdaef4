"""Which of a source's frames the options ask for."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.options import Options


def select(numbers: Sequence[int], options: Options, limits: Limits) -> range:
    """The positions, among rising frame `numbers`, from `start_frame` to `end_frame`."""
    if not numbers:
        raise InputError(Code.EMPTY, "The clip holds no frames.")
    check_bounds(numbers[0], numbers[-1], options)
    start = 0 if options.start_frame is None else bisect_left(numbers, options.start_frame)
    stop = len(numbers) if options.end_frame is None else bisect_right(numbers, options.end_frame)
    count = stop - start
    check_enough(count)
    limits.check("frames", count, f"There are {count:,} frames to analyse")
    return range(start, stop)


def check_bounds(first_frame: int, last_frame: int, options: Options) -> None:
    """Refuse a range that reaches outside the clip."""
    for field, frame in (("start_frame", options.start_frame), ("end_frame", options.end_frame)):
        if frame is not None and not first_frame <= frame <= last_frame:
            raise InputError(
                Code.BAD_OPTION,
                f"{field}: {frame} is outside the clip, whose frames are numbered "
                f"{first_frame} to {last_frame}.",
                field,
            )


def check_enough(count: int) -> None:
    """Refuse a range too short to show motion."""
    if count < 2:
        raise InputError(
            Code.TOO_FEW_FRAMES,
            f"There is {'only one' if count else 'no'} frame to analyse, and motion needs at "
            "least 2. Give a video, a folder or ZIP of frames, or a wider range.",
        )


def required_fps(options: Options, subject: str) -> float:
    """The caller's rate, for a source that has none of its own."""
    if options.fps is None:
        raise InputError(
            Code.FPS_REQUIRED,
            f"{subject} no frame rate. Give the camera's as `fps`, such as 200 for CASME II.",
            "fps",
        )
    return options.fps
