"""Files from real cameras, phones and browsers."""

import numpy as np
import pytest

from microexpr.core.limits import Limits
from microexpr.core.media.source import open_clip
from microexpr.core.options import Options
from tests.media.files import cut_short
from tests.media.reading import read

# Frames, upright width and height, and whether the rate varies.
FILES = {
    "formats/100_0306.AVI": (41, 320, 240, False),
    "formats/av1_video.mkv": (125, 640, 360, False),
    "formats/chrome57.webm": (185, 640, 480, True),
    "formats/discard_first_keyframe.mp4": (25, 64, 64, False),
    "formats/h264_10bits.mp4": (30, 200, 200, False),
    "formats/h265_10bits.mp4": (30, 200, 200, False),
    "formats/nasa_13013_hdr.mp4": (325, 320, 180, False),
    "formats/nasa_13013_rotated.mp4": (17, 270, 480, False),
    "formats/test_non_zero_start.mp4": (12, 199, 112, False),
    "formats/testsrc2_odd_height_and_width_vp9.mp4": (25, 321, 241, False),
    "formats/testsrc2_vp9.webm": (30, 1280, 720, False),
    "formats/video_0.mov": (3, 568, 320, False),
    "formats/video_90.mov": (3, 320, 568, False),
    "formats/video_180.mov": (3, 568, 320, False),
    "formats/video_270.mov": (3, 320, 568, False),
    "video/face-leaves.mov": (169, 960, 540, True),
    "video/no-face.mp4": (95, 960, 540, False),
    "video/small-face.mkv": (65, 640, 480, False),
    "video/smile.mp4": (72, 640, 360, False),
    "video/speech-bbaf2n.mpg": (75, 360, 288, False),
    "video/two-faces.gif": (56, 480, 270, False),
}


@pytest.mark.parametrize("name", FILES)
def test_a_sound_file_is_read_whole_and_its_end_can_be_read_alone(shared_data, name):
    count, width, height, variable = FILES[name]
    clip = read(shared_data / name)
    assert clip.pixels.shape == (count, height, width)
    assert clip.times[0] == 0
    assert (np.diff(clip.times) > 0).all()
    assert list(clip.warnings) == ["variable_frame_rate"] * variable
    end = read(shared_data / name, start_frame=count - 2)
    assert end.times == clip.times[-2:]
    np.testing.assert_array_equal(end.pixels, clip.pixels[-2:])


def test_one_clip_in_three_containers_is_the_same(shared_data):
    clips = [
        open_clip(shared_data / f"video/same-clip.{suffix}", Options(), Limits())
        for suffix in ("mp4", "mts", "avi")
    ]
    times = []
    for frames in zip(*(clip.frames() for clip in clips), strict=True):
        assert all(np.array_equal(frame.pixels, frames[0].pixels) for frame in frames)
        times.append([frame.time_seconds for frame in frames])
    assert times == [[number / 30] * 3 for number in range(30)]
    assert [(clip.fps, clip.warnings) for clip in clips] == [(30, [])] * 3


@pytest.mark.parametrize(
    "name",
    ["formats/100_0306.AVI", "formats/chrome57.webm", "video/small-face.mkv", "video/webcam.mp4"],
)
def test_half_of_a_real_file_is_truncated(shared_data, tmp_path, name):
    (tmp_path / "upload").write_bytes((shared_data / name).read_bytes())
    clip = read(cut_short(tmp_path / "upload", 0.5))
    assert "truncated" in clip.warnings
    whole = read(shared_data / name, end_frame=clip.numbers[-1])
    np.testing.assert_array_equal(clip.pixels, whole.pixels)
