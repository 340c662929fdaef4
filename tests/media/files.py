"""Builders of real encoded files from any frames, and frames that say which they are."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import ColorRange
from PIL import Image

# Each form's muxer, encoder, pixel format and encoder options, as keywords of `write_video`.
VIDEO_FORMS = {
    name: {"container": container, "codec": codec, "pixel_format": pixels, "options": options}
    for name, (container, codec, pixels, options) in {
        "h264.mp4": ("mp4", "libx264", "yuv420p", {"crf": "14"}),
        "h264-10bit.mp4": ("mp4", "libx264", "yuv420p10le", {"crf": "14"}),
        "h264-full-range.mp4": ("mp4", "libx264", "yuvj420p", {"crf": "14"}),
        "h264.avi": ("avi", "libx264", "yuv420p", {"crf": "14"}),
        "h264.mkv": ("matroska", "libx264", "yuv420p", {"crf": "14"}),
        "h264.mts": ("mpegts", "libx264", "yuv420p", {"crf": "14"}),
        "h264.flv": ("flv", "libx264", "yuv420p", {"crf": "14"}),
        "hevc.mov": ("mov", "libx265", "yuv420p", {"crf": "14"}),
        "vp8.webm": ("webm", "libvpx", "yuv420p", {"crf": "4", "b": "20M"}),
        "vp9.webm": ("webm", "libvpx-vp9", "yuv420p", {"crf": "10", "b": "0", "cpu-used": "5"}),
        "av1.mkv": ("matroska", "libsvtav1", "yuv420p", {"crf": "10", "preset": "10"}),
        "mjpeg.avi": ("avi", "mjpeg", "yuvj422p", {"qmax": "2"}),
        "mpeg4.avi": ("avi", "mpeg4", "yuv420p", {"qmax": "2", "bf": "2"}),
        "raw.avi": ("avi", "rawvideo", "bgr24", {}),
        "prores.mov": ("mov", "prores", "yuv422p10le", {}),
        "ffv1-grey.mkv": ("matroska", "ffv1", "gray", {"level": "3"}),
        "mpeg1.mpg": ("mpeg", "mpeg1video", "yuv420p", {"qmax": "2"}),
        "mpeg2.mxf": ("mxf", "mpeg2video", "yuv420p", {"qmax": "2", "bf": "2"}),
        "wmv2.wmv": ("asf", "wmv2", "yuv420p", {"qmax": "2"}),
        "sorenson.flv": ("flv", "flv", "yuv420p", {"qmax": "2"}),
        "grey.gif": ("gif", "gif", "gray", {}),
    }.items()
}
LOSSLESS = {"container": "matroska", "codec": "ffv1", "pixel_format": "gray"}

_BITS = 12


def numbered_frames(count, width=96, height=64):
    """Grey frames whose upper half spells their index in stripes, which outlast lossy coding."""
    texture = np.random.default_rng(0).integers(96, 160, (height, width), np.uint8)
    frames = np.stack([np.roll(texture, index, axis=1) for index in range(count)])
    stripe = np.arange(width) * _BITS // width
    frames[:, : height // 2] = 255 * (np.arange(count)[:, None, None] >> stripe & 1)
    return frames


def index_of(pixels):
    """The index that a frame of `numbered_frames` spells."""
    height, width = pixels.shape
    centres = (2 * np.arange(_BITS) + 1) * width // (2 * _BITS)
    lit = pixels[height // 4, centres] > np.iinfo(pixels.dtype).max // 2
    return int(lit @ 2 ** np.arange(_BITS))


def write_video(
    path,
    frames,
    *,
    fps=25,
    container="mp4",
    codec="libx264",
    pixel_format="yuv420p",
    options=None,
    container_options=None,
    times_ms=None,
    rotation=0,
    mirrored=False,
    pixel_aspect=None,
    sound_seconds=0,
):
    """Encode grey or RGB frames of 8 or 16 bits, and return the path.

    A player turns them by `rotation` degrees anticlockwise, then mirrors them if `mirrored`.
    """
    quiet = {"x265-params": "log-level=none:pools=none"} if codec == "libx265" else {}
    with (
        path.open("wb") as file,
        av.open(file, "w", container, container_options=container_options) as output,
    ):
        stream = output.add_stream(codec, Fraction(fps), options=quiet | (options or {}))
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt, stream.codec_context.thread_count = pixel_format, 1
        if times_ms is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        if sound_seconds:
            _add_silence(output, sound_seconds)
        # Under root, SVT-AV1 gives its caller's thread real-time priority for good. Every later
        # test's server would inherit it, and two that spin would never let go of the cores.
        with ThreadPoolExecutor(1) as aside:
            aside.submit(_encode, stream, frames, pixel_format, times_ms).result()
    return path


def _encode(stream, frames, pixel_format, times_ms):
    for index, pixels in enumerate(frames):
        picture = _picture(pixels, pixel_format)
        picture.pts = index if times_ms is None else times_ms[index]
        stream.container.mux(stream.encode(picture))
    stream.container.mux(stream.encode())


def image_bytes(pixels, suffix=".png", **save_options):
    """One frame as the bytes of an image file."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, Image.registered_extensions()[suffix], **save_options)
    return file.getvalue()


def image_files(frames, pattern="img{}.png", numbers=None, **save_options):
    """File names and contents, numbered from 0 unless `numbers` are given."""
    suffix = pattern[pattern.rindex(".") :].lower()
    return {
        pattern.format(number): image_bytes(pixels, suffix, **save_options)
        for number, pixels in zip(numbers or range(len(frames)), frames, strict=True)
    }


def write_folder(path, files):
    """Write `files`, such as those of `image_files`, and return the folder."""
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def write_zip(path, files, compression=zipfile.ZIP_DEFLATED):
    """Pack `files`, such as those of `image_files`, and return the path."""
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_tiff(path, frames, **save_options):
    """Write one page a frame, and return the path."""
    first, *rest = (Image.fromarray(pixels) for pixels in frames)
    first.save(path, "TIFF", save_all=True, append_images=rest, **save_options)
    return path


def cut_short(path, fraction):
    """Keep the first part of a file, as an interrupted copy does."""
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * fraction)])
    return path


def _picture(pixels, pixel_format):
    layouts = {(2, 1): "gray", (2, 2): "gray16le", (3, 1): "rgb24", (3, 2): "rgb48le"}
    layout = layouts[pixels.ndim, pixels.itemsize]
    limited = pixel_format.startswith("yuv") and not pixel_format.startswith("yuvj")
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), layout).reformat(
        format=pixel_format,
        src_color_range=ColorRange.JPEG,
        dst_color_range=ColorRange.MPEG if limited else ColorRange.JPEG,
        threads=1,
    )


def _add_silence(output, seconds):
    stream = output.add_stream("mp2", 48_000, layout="mono")
    samples = np.zeros((1, int(48_000 * seconds)), np.int16)
    sound = av.AudioFrame.from_ndarray(samples, "s16", "mono")
    sound.sample_rate, sound.pts = 48_000, 0
    output.mux([*stream.encode(sound), *stream.encode()])
