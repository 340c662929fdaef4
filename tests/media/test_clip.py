"""The contract that every kind of source keeps."""

import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from microexpr.core.limits import Limits
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from tests.media import files
from tests.media.reading import read, refusal

FRAMES = files.numbered_frames(12)
KINDS = ["array", "video", "folder", "zip", "tiff"]


def store(kind, frames, path):
    """The frames, losslessly, under a name that says nothing of their kind."""
    if kind == "video":
        layout = "bgr0" if frames.ndim == 4 else "gray" if frames.itemsize == 1 else "gray16le"
        return files.write_video(path, frames, **files.LOSSLESS | {"pixel_format": layout})
    if kind == "tiff":
        return files.write_tiff(path, frames)
    if kind == "array":
        return frames
    write = files.write_folder if kind == "folder" else files.write_zip
    return write(path, files.image_files(frames))


@pytest.fixture(params=KINDS, scope="module")
def source(request, tmp_path_factory):
    return store(request.param, FRAMES, tmp_path_factory.mktemp("clip") / "upload")


@settings(max_examples=20)
@given(start=st.integers(0, 10), length=st.integers(2, 12), fps=st.floats(0.1, 100_000))
def test_a_range_gives_its_frames_timed_by_the_given_rate(source, start, length, fps):
    end = min(start + length - 1, 11)
    clip = read(source, fps=fps, start_frame=start, end_frame=end)
    assert clip.numbers == list(range(start, end + 1))
    assert clip.times == pytest.approx(np.arange(start, end + 1) / fps)
    assert clip.fps == fps
    assert clip.warnings == {}
    np.testing.assert_array_equal(clip.pixels, FRAMES[start : end + 1])


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(height=st.integers(8, 70), width=st.integers(8, 70))
def test_colour_becomes_the_same_grey_at_any_size(kind, tmp_path_factory, height, width):
    colour = np.random.default_rng(0).integers(0, 256, (2, height, width, 3), np.uint8)
    clip = read(store(kind, colour, tmp_path_factory.mktemp("clip") / "upload"), fps=25)
    grey = (colour @ [19595, 38470, 7471] + 2**15) // 2**16
    np.testing.assert_array_equal(clip.pixels, grey.astype(np.uint8), strict=True)


@pytest.mark.parametrize("kind", KINDS)
def test_sixteen_bits_are_kept(kind, tmp_path):
    deep = np.random.default_rng(0).integers(0, 2**16, (3, 17, 23), np.uint16)
    clip = read(store(kind, deep, tmp_path / "upload"), fps=25)
    np.testing.assert_array_equal(clip.pixels, deep, strict=True)


def test_passes_are_independent_across_threads(source):
    clip = open_clip(source, Options(fps=25), Limits())
    paused, abandoned = clip.frames(), clip.frames()
    next(paused)
    next(abandoned)
    abandoned.close()
    with ThreadPoolExecutor(3) as pool:
        passes = list(pool.map(list, [clip.frames(), clip.frames(), paused]))
    for frames, expected in zip(passes, [FRAMES, FRAMES, FRAMES[1:]], strict=True):
        np.testing.assert_array_equal([frame.pixels for frame in frames], expected)


def test_pixels_are_the_callers_to_change(source):
    clip = open_clip(source, Options(fps=25), Limits())
    for frame in clip.frames():
        assert frame.pixels.flags.c_contiguous
        frame.pixels[:] = 0
    assert [files.index_of(frame.pixels) for frame in clip.frames()] == list(range(12))


def test_changing_a_frame_spoils_none_that_is_predicted_from_it(tmp_path):
    path, taken = files.write_video(tmp_path / "clip", FRAMES), []
    for frame in open_clip(path, Options(), Limits()).frames():
        taken.append(frame.pixels.copy())
        frame.pixels[:] = 0
    np.testing.assert_array_equal(taken, read(path).pixels)


@pytest.mark.parametrize("field", ["start_frame", "end_frame"])
def test_a_range_past_the_end_names_its_field(source, field):
    error = refusal(source, fps=25, **{field: 12})
    assert (error.code, error.field) == ("bad_option", field)
    assert "last frame, 11" in error.detail


def test_a_range_of_one_frame_is_too_few(source):
    assert refusal(source, fps=25, start_frame=11).code == "too_few_frames"


@pytest.mark.parametrize("kind", KINDS)
def test_a_single_frame_is_too_few_even_without_a_rate(kind, tmp_path):
    assert refusal(store(kind, FRAMES[:1], tmp_path / "upload")).code == "too_few_frames"


@pytest.mark.parametrize("kind", ["array", "folder", "zip", "tiff"])
def test_a_rate_is_never_guessed(kind, tmp_path):
    error = refusal(store(kind, FRAMES, tmp_path / "upload"))
    assert (error.code, error.field) == ("fps_required", "fps")


@pytest.mark.parametrize("kind", ["array", "video", "tiff"])
def test_first_frame_number_moves_the_numbers_and_the_range(kind, tmp_path):
    source = store(kind, FRAMES, tmp_path / "upload")
    clip = read(source, fps=10, first_frame_number=100, start_frame=102, end_frame=103)
    assert (clip.numbers, clip.indices, clip.times) == ([102, 103], [2, 3], [0.2, 0.3])
    assert refusal(source, fps=10, first_frame_number=100, start_frame=99).field == "start_frame"


def test_the_frame_limit_applies_to_the_range(source):
    error = refusal(source, Limits(frames=11), fps=25)
    assert error.code == "too_large"
    assert all(part in error.detail for part in ("12 frames", "`frames` is 11", "start_frame"))
    assert len(read(source, Limits(frames=11), fps=25, start_frame=1).numbers) == 11


def test_the_pixel_limit_is_exact(source):
    error = refusal(source, Limits(pixels=96 * 64 - 1), fps=25)
    assert error.code == "too_large"
    assert "6,144 pixels, and the limit `pixels` is 6,143" in error.detail
    assert len(read(source, Limits(pixels=96 * 64), fps=25).numbers) == 12


@pytest.mark.parametrize("kind", ["video", "zip", "tiff"])
def test_a_files_digest_is_that_of_its_bytes(kind, tmp_path):
    path = store(kind, FRAMES, tmp_path / "upload")
    digest = open_clip(path, Options(fps=25), Limits()).sha256()
    assert digest == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("kind", ["array", "folder"])
def test_the_digest_of_frames_follows_their_content(kind, tmp_path):
    first, same, other = (
        open_clip(store(kind, frames, tmp_path / name), Options(fps=25), Limits()).sha256()
        for name, frames in {"a": FRAMES, "b": FRAMES.copy(), "c": FRAMES[::-1]}.items()
    )
    assert first == same != other


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty"),
        (b"BMI and age of the subjects\n" * 9, "undecodable"),
        (np.random.default_rng(0).bytes(5000), "undecodable"),
        *[
            (files.image_bytes(FRAMES[0], suffix), "too_few_frames")
            for suffix in (".jpg", ".png", ".bmp", ".gif")
        ],
    ],
    ids=["empty", "text", "noise", "jpeg", "png", "bmp", "gif"],
)
def test_a_file_that_is_no_clip_is_refused_without_its_path(tmp_path, content, code):
    (tmp_path / "upload.mp4").write_bytes(content)
    error = refusal(tmp_path / "upload.mp4", fps=25)
    assert error.code == code
    assert "upload" not in error.detail


def test_a_missing_path_is_not_found(tmp_path):
    assert refusal(tmp_path / "absent.mp4").code == "not_found"


def test_arrays_are_read_without_loading_pyav():
    script = (
        "import sys, numpy; sys.modules['av'] = None\n"
        "from microexpr.core.media.source import Limits, Options, open_clip\n"
        "clip = open_clip(numpy.zeros((3, 8, 8), 'uint8'), Options(fps=1), Limits())\n"
        "print(len(list(clip.frames())))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3\n"
