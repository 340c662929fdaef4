"""Which of a source's frames the options ask for."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from microexpr.core.errors import Code, InputError
from microexpr.core.limits import Limits
from microexpr.core.options import Options


def select(
    numbers: Sequence[int], options: Options, limits: Limits, damage: str | None = None
) -> range:
    """The positions, among rising frame `numbers`, from `start_frame` to `end_frame`.

    `damage` says why the numbers end early, if they do. The range may then reach past them.
    """
    start = 0 if options.start_frame is None else bisect_left(numbers, options.start_frame)
    stop = len(numbers) if options.end_frame is None else bisect_right(numbers, options.end_frame)
    count = stop - start
    if numbers:
        check_bounds(options, numbers[0], None if damage else numbers[-1])
    check_enough(count, damage)
    limits.check("frames", count, f"There are {count:,} frames to analyse")
    return range(start, stop)


def check_bounds(options: Options, first_frame: int, last_frame: int | None) -> None:
    """Refuse a range that reaches outside the clip, whose last frame may be unknown."""
    for field, frame in (("start_frame", options.start_frame), ("end_frame", options.end_frame)):
        if frame is not None and frame < first_frame:
            detail = f"{field}: {frame} is before the clip's first frame, {first_frame}."
            raise InputError(Code.BAD_OPTION, detail, field)
        if frame is not None and last_frame is not None and frame > last_frame:
            detail = f"{field}: {frame} is after the clip's last frame, {last_frame}."
            raise InputError(Code.BAD_OPTION, detail, field)


def check_enough(count: int, damage: str | None = None) -> None:
    """Refuse a range too short to show motion, blaming the `damage` if there is any."""
    if count < 2:
        raise too_few_frames(count, damage)


def too_few_frames(count: int, damage: str | None = None) -> InputError:
    """The refusal of a range with one frame or none."""
    if damage:
        return InputError(
            Code.TRUNCATED,
            f"{damage}, and fewer than 2 frames of the range can be read. Copy it again.",
        )
    return InputError(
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
