"""Writing frames as ordinary H.264 video."""

import os
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain

import av
from av.video.reformatter import ColorRange, VideoReformatter

from microexpr.core.media.clip import Pixels


def write_video(
    path: str | os.PathLike[str],
    frames: Iterable[Pixels],
    *,
    fps: float,
    crf: int = 14,
    preset: str = "medium",
) -> None:
    """Encode uint8 `(H, W)` or RGB `(H, W, 3)` frames as H.264 in yuv420p, one at a time.

    The path's extension picks the container. H and W must be even, as yuv420p requires.
    """
    remaining = iter(frames)
    first = next(remaining, None)
    if first is None:
        raise ValueError("there are no frames to write")
    height, width = first.shape[:2]
    if height % 2 or width % 2:
        raise ValueError(f"yuv420p needs an even width and height, not {width}×{height}")

    reformatter = VideoReformatter()
    with av.open(f"file:{os.fspath(path)}", "w") as container:
        stream = container.add_stream(
            "libx264",
            rate=Fraction(fps).limit_denominator(1001),
            options={"crf": str(crf), "preset": preset},
        )
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        for pixels in chain([first], remaining):
            picture = av.VideoFrame.from_ndarray(pixels, "gray" if pixels.ndim == 2 else "rgb24")
            picture = reformatter.reformat(
                picture,
                format="yuv420p",
                src_color_range=ColorRange.JPEG,
                dst_color_range=ColorRange.MPEG,
            )
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
